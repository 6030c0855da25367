/* The engine's callbacks for interrupts, errors and throws. */
#ifndef TP_WORKER_HOOKS_H
#define TP_WORKER_HOOKS_H

#include "engine/compat.h"

void tp_hooks_startup(void);
void tp_hooks_shutdown(void);
void tp_hooks_begin_request(void);

/* The script is ending by a fatal error or an uncaught exception, even one that an exception handler takes. */
bool tp_script_has_failed(void);
/* The script is submitting, so an exception that seemed bound for its handler was swallowed after all. */
void tp_script_goes_on(void);

#endif
