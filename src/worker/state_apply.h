/*
 * The worker's side of state.h. Only the entries that the submitter has changed are applied, so a worker keeps its
 * tasks' changes to the others. An entry that the bootstrap has set is never applied again.
 */
#ifndef TP_WORKER_STATE_APPLY_H
#define TP_WORKER_STATE_APPLY_H

#include "worker/state.h"

/* Call this before any PHP code runs in the worker's request. */
void tp_state_begin_applying(void);
/* Reads what tp_state_write() wrote. The blobs must be alive. */
void tp_state_set_wanted(tp_cursor *cursor);
/*
 * Returns false if entries remain: they need code that the worker lacks, or a stop or an exit() interrupted the work.
 */
bool tp_state_apply(bool has_code);
/* Applies only the user and groups of what tp_state_write() wrote. */
void tp_state_apply_identity(tp_cursor cursor);
/* Applies the wrapper of this path ahead of the rest, since code is to be loaded through it. */
void tp_state_apply_wrapper_of(const zend_string *path);

typedef enum {
    /* What this code sets overrides the submitter's later changes. */
    TP_CODE_IS_BOOTSTRAP,
    /* The submitter ran this code earlier, so the next tp_state_apply() overrides it with the submitter's state. */
    TP_CODE_IS_REPEATED,
} tp_watched_code;

/* Called before and after code that may set state. Watches do not nest. */
void tp_state_begin_watch(tp_watched_code code);
void tp_state_end_watch(void);

void tp_state_end_applying(void);

#endif
