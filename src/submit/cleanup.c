#include "submit/cleanup.h"

#include "engine/frames.h"
#include "submit/originals.h"
#include "submit/subscription.h"
#include "submit/task_error.h"
#include "value/format.h"

/* At most this many exceptions are deferred, and later ones are logged, so that they cannot pile up without bound. */
#define MOST_DEFERRED 8

static bool needs_cleanup(const tp_hold *hold)
{
    tp_subscriptions_deliver();
    return hold->first_to_clean_up && tp_hold_is_alive(hold);
}

static void clean_up_after(tp_task *task)
{
    uint32_t state = atomic_fetch_and(&task->state, ~(uint32_t)TP_TASK_WARNS);
    if (state & TP_TASK_DROPPED) {
        tp_results_drop(task);
    }
    tp_task_release_originals_unless_needed(task);
    if ((state & TP_TASK_WARNS) && tp_phase_of(state) >= TP_THREW) {
        tp_task_error_warn(task, TP_TASK_KEPT_BY_COMPLETION);
    } else {
        tp_task_release(task, TP_TASK_KEPT_BY_COMPLETION);
    }
}

static void log_exception(zend_object *exception)
{
    zval *message = OBJ_PROP_NUM(exception, TP_THROWABLE_MESSAGE);
    ZVAL_DEREF(message);
    zend_string *line = zend_strpprintf(0, "taskpool: the error handler threw %s: %s", ZSTR_VAL(exception->ce->name),
                                        Z_TYPE_P(message) == IS_STRING ? Z_STRVAL_P(message) : "");
    php_log_err(ZSTR_VAL(line));
    zend_string_release(line);
}

static void defer_exception(tp_hold *hold)
{
    zend_object *exception = EG(exception);
    GC_ADDREF(exception);
    zend_clear_exception();
    if (hold->deferred_count == MOST_DEFERRED) {
        log_exception(exception);
        OBJ_RELEASE(exception);
        return;
    }
    zend_exception_set_previous(exception, hold->deferred);
    hold->deferred = exception;
    hold->deferred_count++;
}

static void throw_deferred(void *context)
{
    tp_hold *hold = context;
    zval exception;
    ZVAL_OBJ(&exception, hold->deferred);
    hold->deferred = NULL;
    hold->deferred_count = 0;
    zend_throw_exception_object(&exception);
}

static zend_never_inline void clean_up_all(tp_hold *hold, bool may_throw)
{
    while (needs_cleanup(hold)) {
        tp_task *task = hold->first_to_clean_up;
        hold->first_to_clean_up = task->next_completion;
        clean_up_after(task);
        /* An exit() and a stop are exceptions too, but are not Throwable, and must go on. */
        if (!may_throw && EG(exception) && instanceof_function(EG(exception)->ce, zend_ce_throwable)) {
            defer_exception(hold);
        }
    }
    if (may_throw && hold->deferred) {
        tp_run_aside_from_exception(throw_deferred, hold);
    }
}

static void clean_up(tp_hold *hold, bool may_throw)
{
    hold->references++;
    zend_try
    {
        clean_up_all(hold, may_throw);
    }
    zend_catch
    {
        tp_hold_release(hold);
        zend_bailout();
    }
    zend_end_try();
    tp_hold_release(hold);
}

void tp_hold_clean_up(tp_hold *hold)
{
    if (TP_UNLIKELY(needs_cleanup(hold) || (hold->deferred && tp_hold_is_alive(hold)))) {
        clean_up(hold, true);
    }
}

void tp_hold_clean_up_quietly(tp_hold *hold)
{
    if (TP_UNLIKELY(hold->first_to_clean_up || atomic_load(&hold->submitter.completions->has_any)) &&
        needs_cleanup(hold)) {
        clean_up(hold, false);
    }
}

static tp_hold *first_to_clean_up(void)
{
    TP_LIST_FOREACH (tp_holds(), node) {
        if (needs_cleanup((tp_hold *)node)) {
            return (tp_hold *)node;
        }
    }
    return NULL;
}

void tp_holds_clean_up(void)
{
    /* The search starts again each time, because an error handler may change the list of holds. */
    for (tp_hold *hold = NULL; (hold = first_to_clean_up());) {
        tp_hold_clean_up(hold);
    }
}

bool tp_holds_need_cleanup(void)
{
    tp_subscriptions_deliver();
    return first_to_clean_up() != NULL;
}
