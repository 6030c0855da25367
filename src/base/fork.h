/*
 * Living beside fork(). A child has none of our threads, so it must find every process-wide lock free, and must
 * not keep the sockets by whose closing a worker and its submitter learn of each other's death.
 */
#ifndef TP_BASE_FORK_H
#define TP_BASE_FORK_H

#include "base/platform.h"

/* The process-wide locks. One may be taken while an earlier one is held, never the other way round. */
typedef enum {
    TP_LOCK_POOLS,
    TP_LOCK_TIMERS,
    TP_LOCK_METRICS,
    TP_LOCK_PROCESS_WIDE,
    TP_LOCK_HANDLES,
    TP_LOCK_GAUGE_WINDOW,
    TP_LOCK_DESCRIPTORS,
    TP_LOCK_TURNS,
    /* From here on they are held across calls that can block, so fork() does not wait: the child gets fresh ones. */
    TP_LOCK_OPCACHE,
    TP_LOCK_COUNT,
} tp_global_lock_id;

/* Once, before anything else in base/ is used. */
void tp_fork_startup(void);

void tp_global_lock(tp_global_lock_id id);
void tp_global_unlock(tp_global_lock_id id);

/* Goes up in each forked child. Whatever has threads behind it is dead under another number. */
extern unsigned tp_fork_generation;

/* Whether a forked child closes this descriptor at once. Not on Windows. */
void tp_fork_set_closed_in_child(int descriptor, bool closed);

#endif
