#include "base/clock.h"

#ifdef _WIN32

#include <windows.h>

/* A FILETIME counts steps of 100 ns from 1601. */
#define FILETIME_STEP 100
#define FILETIME_OF_1970 116444736000000000

static tp_time steps_in(FILETIME time)
{
    return (tp_time)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
}

tp_time tp_now(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    /* Seconds and the remainder are converted separately, because one product would overflow within an hour. */
    return ticks.QuadPart / rate.QuadPart * TP_SECOND + ticks.QuadPart % rate.QuadPart * TP_SECOND / rate.QuadPart;
}

tp_time tp_calendar_now(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return (steps_in(now) - FILETIME_OF_1970) * FILETIME_STEP;
}

/* The clock holds the thread's id, because a handle would have to be closed. */
tp_cpu_clock tp_cpu_clock_of_this_thread(void)
{
    return (tp_cpu_clock){GetCurrentThreadId()};
}

tp_time tp_cpu_clock_read(tp_cpu_clock clock)
{
    HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)clock.id);
    if (!thread) {
        return 0;
    }
    FILETIME unused;
    FILETIME kernel = {0};
    FILETIME user = {0};
    GetThreadTimes(thread, &unused, &unused, &kernel, &user);
    CloseHandle(thread);
    return (steps_in(kernel) + steps_in(user)) * FILETIME_STEP;
}

#else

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

#ifdef __APPLE__

#include <mach/mach.h>

/* macOS has no pthread_getcpuclockid(). */
tp_cpu_clock tp_cpu_clock_of_this_thread(void)
{
    return (tp_cpu_clock){pthread_mach_thread_np(pthread_self())};
}

tp_time tp_cpu_clock_read(tp_cpu_clock clock)
{
    thread_basic_info_data_t info = {0};
    mach_msg_type_number_t count = THREAD_BASIC_INFO_COUNT;
    thread_info((thread_act_t)clock.id, THREAD_BASIC_INFO, (thread_info_t)&info, &count);
    return (info.user_time.seconds + info.system_time.seconds) * TP_SECOND +
           (info.user_time.microseconds + info.system_time.microseconds) * TP_MICROSECOND;
}

#else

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

#endif

#endif
