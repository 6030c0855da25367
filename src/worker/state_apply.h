/*
 * The worker's side of state.h. Only the entries that the submitter has changed are applied, so a worker keeps its
 * tasks' changes to the others. An entry that the bootstrap has set is never applied again.
 */
#ifndef TP_WORKER_STATE_APPLY_H
#define TP_WORKER_STATE_APPLY_H

#include "worker/state.h"

/* Before any PHP code runs in the worker's request. */
void tp_state_begin_applying(void);
/* Reads what tp_state_write() wrote. The blobs must be alive. */
void tp_state_set_wanted(tp_cursor *cursor);
/* False if entries are left: some need code that the worker does not have yet, or a stop or an exit() came between. */
bool tp_state_apply(bool has_code);
/* Applies only the user and groups of what tp_state_write() wrote. */
void tp_state_apply_identity(tp_cursor cursor);
/* Applies the wrapper of this path ahead of the rest, since code is to be loaded through it. */
void tp_state_apply_wrapper_of(const zend_string *path);

typedef enum {
    /* What it sets wins over the submitter's later changes. */
    TP_CODE_IS_BOOTSTRAP,
    /* The submitter has run it before, so what the submitter has now wins, at the next tp_state_apply(). */
    TP_CODE_IS_REPEATED,
} tp_watched_code;

/* Around code that may set state. They do not nest. */
void tp_state_begin_watch(tp_watched_code code);
void tp_state_end_watch(void);

void tp_state_end_applying(void);

#endif
