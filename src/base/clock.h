/* The monotonic, calendar and CPU clocks. Every time and duration is in nanoseconds, and TP_NEVER means no limit. */
#ifndef TP_BASE_CLOCK_H
#define TP_BASE_CLOCK_H

#include "base/platform.h"

typedef int64_t tp_time;

#define TP_MICROSECOND ((tp_time)1000)
#define TP_MILLISECOND (1000 * TP_MICROSECOND)
#define TP_SECOND (1000 * TP_MILLISECOND)
#define TP_NEVER INT64_MAX

/* Monotonic, and the same in every process of the machine. */
tp_time tp_now(void);
/* The time since 1970, which can jump when the system's clock is set. */
tp_time tp_calendar_now(void);

/* A thread's CPU clock. Any thread may read it while that thread lives; a reading costs a system call. */
typedef struct {
    intptr_t id;
} tp_cpu_clock;

tp_cpu_clock tp_cpu_clock_of_this_thread(void);
tp_time tp_cpu_clock_read(tp_cpu_clock clock);

static inline double tp_seconds(tp_time time)
{
    return (double)time / (double)TP_SECOND;
}

/* Converts seconds to a duration. More than a century becomes TP_NEVER, so that sums do not overflow. */
static inline tp_time tp_duration(double seconds)
{
    return seconds < 3.2e9 ? (tp_time)(seconds * (double)TP_SECOND) : TP_NEVER;
}

static inline tp_time tp_deadline_after(tp_time duration)
{
    return duration == TP_NEVER ? TP_NEVER : tp_now() + duration;
}

#endif
