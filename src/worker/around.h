/*
 * Calls a pool's $around in place of a task or an item.
 *
 * A worker decodes $around at its first task, and keeps that copy until its request ends. The $task that $around gets
 * holds nothing itself: it finds its call among those that are running, and throws once that call has returned.
 */
#ifndef TP_WORKER_AROUND_H
#define TP_WORKER_AROUND_H

#include "worker/worker.h"

/*
 * Like zend_call_function(), but through $around, which gets a new copy of the running job's context. Returns false if
 * the context or $around could not be decoded; then `*problem` is set, or an exception is thrown.
 */
bool tp_around_call(tp_worker *worker, const zend_fcall_info *info, const zend_fcall_info_cache *cache,
                    zend_string **problem);
/* $around gets the task's callable and arguments only if it declares parameters for both, since they cost an array. */
uint32_t tp_around_argument_count(zend_object *closure);
/* Drops the worker's copy of $around. */
void tp_around_release(tp_worker *worker);
void tp_around_end_request(void);

#endif
