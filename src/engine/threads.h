/*
 * Gives a new thread a PHP engine of its own, and keeps that thread from restarting OPcache while others use it. Only a
 * thread-safe PHP uses this module.
 */
#ifndef TP_ENGINE_THREADS_H
#define TP_ENGINE_THREADS_H

#include "engine/compat.h"

/* The built-in functions of the script's thread. Every worker thread below it shares them, and ends before it does. */
typedef struct tp_builtins tp_builtins;

void tp_engine_threads_startup(void);
/* Returns the functions that the calling thread's workers must share. They are valid until its request ends. */
const tp_builtins *tp_engine_builtins(void);
void tp_engine_threads_end_request(void);

void tp_engine_attach_thread(const tp_builtins *shared);
void tp_engine_detach_thread(void);

/* Like php_request_startup(), but never restarts OPcache, which would wipe memory that other threads are using. */
bool tp_engine_start_request(void);

#endif
