/*
 * The $progress of a flow: a closure that is called, or a bar that is drawn on stderr, ten times a second and once at
 * the end. It has no timer, so the flow calls tp_progress_update() when it can, and waits no longer than until `due`.
 */
#ifndef TP_SUBMIT_PROGRESS_H
#define TP_SUBMIT_PROGRESS_H

#include "base/clock.h"
#include "engine/compat.h"

#define TP_UNKNOWN_TOTAL (-1)

/* A zeroed tp_progress reports nothing. */
typedef struct {
    bool is_on;
    /* Null for the bar. */
    zend_object *closure;
    /* The flow counts `done`, even if nothing is reported. */
    zend_long done, total;
    /* Both are 0 until the first update. */
    tp_time started_at, due;
    /* The length of the bar's line, or 0 if no line is open. */
    size_t drawn;
} tp_progress;

/*
 * `option` is the argument, a closure or a boolean, and may be null. `items` is null if their number is not to be asked
 * for. It throws if their count() does.
 */
void tp_progress_init(tp_progress *progress, const zval *option, zval *items);
/* These two are for a progress that is on. They return false if the closure threw. The first reports only if due. */
bool tp_progress_update(tp_progress *progress);
bool tp_progress_finish(tp_progress *progress);
/* Ends the line of a bar that did not finish. */
void tp_progress_free(tp_progress *progress);

#endif
