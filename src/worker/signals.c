#include "worker/signals.h"

#include "base/fork.h"
#include "worker/worker.h"

/* Other scripts are spared the call in each wait. */
static _Atomic bool has_handlers;
static zif_handler original_signal;

static bool shares_the_process(const tp_worker *worker)
{
    return worker && worker->link->pool && worker->fork_generation == tp_fork_generation;
}

static ZEND_NAMED_FUNCTION(noted_signal)
{
    /* It would replace the submitter's handler, and reset the signal when the worker ends. */
    if (shares_the_process(tp_this_worker)) {
        php_error_docref(NULL, E_WARNING, "A worker thread cannot handle signals; use Backend::Processes");
        RETURN_FALSE;
    }
    has_handlers = true;
    original_signal(INTERNAL_FUNCTION_PARAM_PASSTHRU);
}

void tp_signals_startup(void)
{
    original_signal = tp_replace_builtin("pcntl_signal", noted_signal);
}

bool tp_signals_dispatch(void)
{
    zval result;
    if (TP_LIKELY(!TP_PEEK(has_handlers)) || !EG(active) || EG(exception)) {
        return true;
    }
    if (tp_call_builtin("pcntl_signal_dispatch", &result, 0, NULL)) {
        zval_ptr_dtor(&result);
    }
    return !EG(exception);
}
