/*
 * An environment is what a task inherits from its submitter. This module applies one in a worker, and
 * submit/environment.h writes it. Both kinds of blob below are immutable.
 *
 * - An environment has the ids of the newest declarations, of the autoloaders and of each kind of state (see state.h).
 *   Then come the time zone, the working directory, and ini pairs up to an empty name.
 * - Declarations are a chain of blobs, each with only what was new. One has the ids of two predecessors, the size of
 *   the constants, constants up to an empty name, and a manifest (see code/manifest.h).
 */
#ifndef TP_WORKER_ENVIRONMENT_H
#define TP_WORKER_ENVIRONMENT_H

#include "worker/worker.h"

void tp_environment_apply_startup(void);
/* The first runs before the bootstrap, and the second before each task. Both may leave an exception pending. */
void tp_environment_apply_first(tp_worker *worker);
void tp_environment_apply(tp_worker *worker, tp_handle *environment, bool with_code);
/* Gives up root at once if the parent has, even if the next task's environment dates from before that. */
void tp_environment_leave_root_if_told(tp_worker *worker);
/* The declarations that this thread has applied, for the workers of its own pools; or null. */
tp_handle *tp_environment_inherited_declarations(void);
/* Whether the warning only says that a file defines a constant that this worker has already inherited. */
bool tp_environment_is_repeated_constant(const zend_string *message);
void tp_environment_end_applying(void);

#endif
