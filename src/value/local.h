/*
 * The calling thread's values of Locals. A Local is the blob of its factory. A value goes when its Local has gone
 * everywhere.
 */
#ifndef TP_VALUE_LOCAL_H
#define TP_VALUE_LOCAL_H

#include "engine/compat.h"
#include "sched/message.h"

/* Runs the factory if this thread has no value yet. It may throw. */
void tp_local_get(tp_blob *factory, zval *return_value);
/* Drops this thread's value, if it has one. That can run destructors. */
void tp_local_reset(uint64_t id);
/* The Local's id => its value. May be null. */
HashTable *tp_local_values(void);
void tp_local_forget_if_gone(uint64_t id);
void tp_locals_end_request(void);

#endif
