/*
 * Keeps the calling thread's value of each Local. A Local is identified by the blob that has its factory. A thread's
 * value is dropped once the Local no longer exists on any thread.
 */
#ifndef TP_VALUE_LOCAL_H
#define TP_VALUE_LOCAL_H

#include "engine/compat.h"
#include "sched/message.h"

/* Seals a packed factory. Null if memory ran out. */
tp_blob *tp_local_create(tp_draft *factory);
/*
 * Returns a new reference to the oldest live Local that this thread made before this one and that may be like it, or
 * null. It gives each only once.
 */
tp_blob *tp_local_take_older(const tp_blob *local);
/* Runs the factory, which may throw, if this thread has no value yet. */
void tp_local_get(tp_blob *factory, void *caller, zval *return_value);
/* The `caller`, which must not be null, for which that Local's factory is running; or null. */
void *tp_local_maker(uint64_t id);
/* Drops this thread's value, if it has one. That can run destructors. */
void tp_local_reset(uint64_t id);
/* The Local's id => its value. May be null. */
HashTable *tp_local_values(void);
void tp_local_forget_if_gone(uint64_t id);
void tp_locals_end_request(void);

#endif
