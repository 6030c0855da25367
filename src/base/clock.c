#include "base/clock.h"

#include <pthread.h>
#include <time.h>

static tp_time read_clock(clockid_t id)
{
    struct timespec time = {0};
    clock_gettime(id, &time);
    return time.tv_sec * TP_SECOND + time.tv_nsec;
}

tp_time tp_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

tp_time tp_calendar_now(void)
{
    return read_clock(CLOCK_REALTIME);
}

tp_cpu_clock tp_cpu_clock_of_this_thread(void)
{
    clockid_t id = CLOCK_THREAD_CPUTIME_ID;
    pthread_getcpuclockid(pthread_self(), &id);
    return (tp_cpu_clock){id};
}

tp_time tp_cpu_clock_read(tp_cpu_clock clock)
{
    return read_clock((clockid_t)clock.id);
}
