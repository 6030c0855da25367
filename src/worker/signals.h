/* Keeps worker threads, which share the script's process, from taking its signals or passing their mask on. */
#ifndef TP_WORKER_SIGNALS_H
#define TP_WORKER_SIGNALS_H

#include "engine/compat.h"

void tp_signals_startup(void);
void tp_signals_shutdown(void);

#endif
