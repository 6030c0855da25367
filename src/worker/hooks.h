/*
 * Installs the engine's callbacks for interrupts, errors and throws. Through them a worker obeys a stop, takes samples,
 * and records a fatal error.
 */
#ifndef TP_WORKER_HOOKS_H
#define TP_WORKER_HOOKS_H

#include "engine/compat.h"

void tp_hooks_startup(void);
void tp_hooks_shutdown(void);

#endif
