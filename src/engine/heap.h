/*
 * Measures and limits the calling thread's PHP heap. In a worker, passing a memory limit must fail the task that did
 * it, and must never end the process.
 */
#ifndef TP_ENGINE_HEAP_H
#define TP_ENGINE_HEAP_H

#include "engine/compat.h"
#include "sched/outcome.h"

/*
 * Makes this a worker's heap: the worker_heaps gauge counts it, and no limit ends the process. Call between requests.
 */
void tp_heap_start_gauging(void);
/* Call this after the heap has been destroyed. */
void tp_heap_stop_gauging(void);
/* Call before a request. Frees the chunks that the engine has cached, which would count against the next limit. */
void tp_heap_begin_request(void);
/* Tells the gauge how much of the heap is in use. */
void tp_heap_report_usage(size_t usage);

/* Counts allocations into `counts` until the next call with null, which must come before the request ends. */
void tp_heap_trace(tp_allocation_counts *counts);

/* Limits the heap's growth to `bytes` or a little more, since the engine's limit works in whole chunks. */
void tp_heap_limit_growth(size_t bytes);
void tp_heap_restore_limit(void);
/* The limit that tp_heap_limit_growth() has set, or 0. These two save and restore it. */
size_t tp_heap_task_limit(void);
void tp_heap_set_task_limit(size_t limit);
/*
 * Raises the memory limit's fatal error unless `bytes` more would fit. Some builds defer that error until PHP code
 * runs, and end the whole process if native code meanwhile reaches twice the limit.
 */
void tp_heap_require_room(size_t bytes);

void tp_heap_raise_deferred_error_slowly(void);

/*
 * Current patch releases only note that the limit was passed, and raise the error at the next interrupt. That could be
 * in another task, so this raises it now. The error leaves an exception pending, as exit() does.
 */
static inline void tp_heap_raise_deferred_error(void)
{
    if (TP_UNLIKELY(zend_atomic_bool_load_ex(&EG(vm_interrupt)))) {
        tp_heap_raise_deferred_error_slowly();
    }
}

#endif
