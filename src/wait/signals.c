#include "wait/signals.h"

static _Atomic bool has_handlers;

void tp_signals_note_handler(void)
{
    has_handlers = true;
}

bool tp_signals_have_handlers(void)
{
    return has_handlers;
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
