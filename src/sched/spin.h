/*
 * Spins for a short time before a thread parks, and spins less while that does not pay, as when the other thread is not
 * running. Each thread has its own tp_spinner.
 */
#ifndef TP_SCHED_SPIN_H
#define TP_SCHED_SPIN_H

#include "base/clock.h"

/* A zeroed spinner is ready for use. */
typedef struct {
    /* Spins that failed in a row; each halves the next. */
    unsigned failures;
    /* The last yield ran another thread, so the other side probably shares our CPU. */
    bool crowded;
    /* Whether the process had one CPU when yielding was last suspended. The other side then runs only once we park. */
    bool has_one_cpu;
    tp_time no_yield_until;
} tp_spinner;

/* Returns true as soon as ready() does, or false when the caller should park instead. */
bool tp_spin(tp_spinner *spinner, bool (*ready)(void *), void *context);

#endif
