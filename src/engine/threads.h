/* Giving a new thread an engine of its own, and keeping OPcache safe from it. Only a thread-safe PHP gets here. */
#ifndef TP_ENGINE_THREADS_H
#define TP_ENGINE_THREADS_H

#include "engine/compat.h"

/* The built-in functions of the thread at the top of a family of pools, which outlives its workers. */
typedef struct tp_builtins tp_builtins;

void tp_engine_threads_startup(void);
/* The calling thread's, valid until the end of its request. */
const tp_builtins *tp_engine_builtins(void);
void tp_engine_threads_end_request(void);

void tp_engine_attach_thread(const tp_builtins *shared);
void tp_engine_detach_thread(void);

/* php_request_startup(), minus the restart of OPcache that would wipe its memory under the other threads. */
bool tp_engine_start_request(void);

#endif
