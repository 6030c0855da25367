/*
 * Waiting for many futures at once, as await_all() and as_completed() do. A group subscribes to each of its futures,
 * and hands out their places in the order of their ends, so the whole wait costs the same for each future.
 */
#ifndef TP_SUBMIT_GROUP_H
#define TP_SUBMIT_GROUP_H

#include "submit/future.h"

typedef struct tp_group tp_group;

/* `futures` must contain only futures, and the caller keeps them alive. Those that have already ended come first. */
tp_group *tp_group_create(HashTable *futures, uint32_t subscription);
/* The place in `futures`, counted from 0, of the next one to end. False with an exception, such as the timeout's. */
bool tp_group_next(tp_group *group, tp_time deadline, uint32_t *place);
void tp_group_free(tp_group *group);

/* The results under the futures' keys. False, with an exception, as soon as one has failed. */
bool tp_await_all(HashTable *futures, tp_time deadline, zval *results);

#endif
