/*
 * Lets one thread sleep (park) until another wakes (unparks) it. A wake-up that comes before the thread parks is
 * remembered, and costs no system call. Parking may return early, for example for a signal, so callers loop on their
 * own condition.
 */
#ifndef TP_BASE_PARKER_H
#define TP_BASE_PARKER_H

#include "base/clock.h"
#include "base/thread.h"

typedef struct {
    _Atomic uint32_t state;
#if !defined(TP_LINUX) && !defined(_WIN32)
    pthread_mutex_t mutex;
    pthread_cond_t condition;
#endif
} tp_parker;

void tp_parker_init(tp_parker *parker);
void tp_parker_destroy(tp_parker *parker);
/* Returns true if tp_unpark() woke the thread. */
bool tp_park(tp_parker *parker, tp_time deadline);
void tp_unpark(tp_parker *parker);
/* Whether the thread is asleep, with no wake-up pending. */
bool tp_parker_is_parked(tp_parker *parker);

#endif
