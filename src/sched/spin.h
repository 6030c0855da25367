/* Spinning that backs off by itself when the thread that it waits for is not running. One for each thread. */
#ifndef TP_SCHED_SPIN_H
#define TP_SCHED_SPIN_H

#include "base/clock.h"

/* All zeroes is a good start. */
typedef struct {
    /* Spins that failed in a row; each halves the next. */
    unsigned failures;
    /* The last yield ran another thread, so the other side probably shares our CPU. */
    bool crowded;
    /* As of the last ban on yielding. The other side then cannot run until we park. */
    bool has_one_cpu;
    tp_time no_yield_until;
} tp_spinner;

/* True as soon as ready() is; false when parking has become the better bet. */
bool tp_spin(tp_spinner *spinner, bool (*ready)(void *), void *context);

#endif
