/*
 * What a task inherits from its submitter. An environment is a blob: the ids of the newest declarations, of the
 * autoloaders and of each kind of state (see state.h), the time zone, the working directory, and ini pairs up to an
 * empty name. Declarations are a chain of blobs, each with what was new: the ids of two predecessors, the size of the
 * constants, constants up to an empty name, and a manifest.
 */
#ifndef TP_WORKER_ENVIRONMENT_H
#define TP_WORKER_ENVIRONMENT_H

#include "worker/worker.h"

void tp_environment_apply_startup(void);
/* Before the bootstrap, and before each task. Both may leave an exception. */
void tp_environment_apply_first(tp_worker *worker);
void tp_environment_apply(tp_worker *worker, tp_handle *environment, bool with_code);
/* A worker process follows a submitter that has given up root at once, whatever environment its next task has. */
void tp_environment_leave_root_if_told(tp_worker *worker);
/* The declarations that this thread has applied, for the workers of its own pools; or null. */
tp_handle *tp_environment_inherited_declarations(void);
/* Whether the warning is only that a file defines what the submitter's run of it gave us already. */
bool tp_environment_is_repeated_constant(const zend_string *message);
void tp_environment_end_applying(void);

#endif
