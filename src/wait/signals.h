/* Runs pcntl's signal handlers during a wait, so that a script that is blocked in taskpool still reacts to signals. */
#ifndef TP_WAIT_SIGNALS_H
#define TP_WAIT_SIGNALS_H

#include "engine/compat.h"

/* Records that a script has installed a handler. Until then, waits skip the call into pcntl. */
void tp_signals_note_handler(void);
bool tp_signals_have_handlers(void);
/* Runs the pending handlers. False if one threw. */
bool tp_signals_dispatch(void);

#endif
