/* A Task's $retryOn, as it travels in the task's options: the names of the classes, each followed by a newline. */
#ifndef TP_WORKER_RETRY_ON_H
#define TP_WORKER_RETRY_ON_H

#include "base/buffer.h"
#include "engine/compat.h"

/* Whether an instance of the class is an instance of one of those named. It runs no PHP code. */
bool tp_retry_on_matches(tp_text names, const zend_class_entry *class);
/* The `retried_phases` of sched/schedule.h: those failures that the extension reports by an error of its own. */
uint32_t tp_retry_on_phases(tp_text names);

#endif
