/*
 * Keeps the extension safe when the program calls fork(). A forked process has none of our threads, so it must find
 * every process-wide lock free. It must also close the sockets between a pool and its worker processes, because each
 * side learns of the other's death when those close.
 */
#ifndef TP_BASE_FORK_H
#define TP_BASE_FORK_H

#include "base/platform.h"

/* The process-wide locks. A thread that needs several takes them in this order. */
typedef enum {
    TP_LOCK_POOLS,
    TP_LOCK_TIMERS,
    TP_LOCK_SCHEDULES,
    TP_LOCK_GUESTS,
    TP_LOCK_METRICS,
    TP_LOCK_PROCESS_WIDE,
    TP_LOCK_HANDLES,
    TP_LOCK_GAUGE_WINDOW,
    TP_LOCK_DESCRIPTORS,
    TP_LOCK_TURNS,
    /* The locks below are held across calls that can block. fork() does not wait for them, and resets them instead. */
    TP_LOCK_OPCACHE,
    TP_LOCK_COUNT,
} tp_global_lock_id;

/* Call this once, before anything else in base/. */
void tp_fork_startup(void);

void tp_global_lock(tp_global_lock_id id);
bool tp_global_try_lock(tp_global_lock_id id);
void tp_global_unlock(tp_global_lock_id id);

/*
 * Incremented in each forked process. An object that depends on threads records this number, and is unusable once the
 * number differs.
 */
extern unsigned tp_fork_generation;

/* Sets whether a forked process closes this descriptor at once. Not available on Windows. */
void tp_fork_set_closed_in_child(int descriptor, bool closed);

#endif
