/* pcntl's signal handlers, which every wait runs. */
#ifndef TP_WORKER_SIGNALS_H
#define TP_WORKER_SIGNALS_H

#include "engine/compat.h"

void tp_signals_startup(void);
void tp_signals_shutdown(void);
/* Runs pending handlers, if the script has any. False if one threw. */
bool tp_signals_dispatch(void);

#endif
