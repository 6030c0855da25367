/*
 * Worker threads share the script's process. This module keeps them from handling the script's signals, and from
 * passing their blocked signals on to programs that they start.
 */
#ifndef TP_WORKER_SIGNALS_H
#define TP_WORKER_SIGNALS_H

#include "engine/compat.h"

void tp_signals_startup(void);
void tp_signals_shutdown(void);

#endif
