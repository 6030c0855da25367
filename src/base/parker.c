#include "base/parker.h"

#include <time.h>

enum {
    AWAKE,
    PARKED,
    NOTIFIED,
};

/* Every sleep has a time limit, because the kernel then ends it for a signal even under SA_RESTART. */
#define LONGEST_SLEEP (3600 * TP_SECOND)

#ifndef _WIN32
static struct timespec to_timespec(tp_time time)
{
    return (struct timespec){.tv_sec = time / TP_SECOND, .tv_nsec = time % TP_SECOND};
}
#endif

/* Linux and Windows can wait on the address of `state`, and need no mutex. */
#if defined(TP_LINUX) || defined(_WIN32)

void tp_parker_init(tp_parker *parker)
{
    atomic_init(&parker->state, AWAKE);
}

void tp_parker_destroy(tp_parker *parker)
{
    (void)parker;
}

#endif

#ifdef _WIN32

#include <windows.h>

static void sleep_while_parked(tp_parker *parker, tp_time duration)
{
    uint32_t parked = PARKED;
    /* Rounded up, or the last millisecond would be spent spinning. */
    DWORD milliseconds = (DWORD)((duration + TP_MILLISECOND - 1) / TP_MILLISECOND);
    WaitOnAddress((void *)&parker->state, &parked, sizeof(parked), milliseconds);
}

static void wake(tp_parker *parker)
{
    WakeByAddressSingle((void *)&parker->state);
}

#elif defined(TP_LINUX)

#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's numbers, since musl comes without <linux/futex.h>. */
#define FUTEX_WAIT_PRIVATE 128
#define FUTEX_WAKE_PRIVATE 129

static void sleep_while_parked(tp_parker *parker, tp_time duration)
{
    struct timespec timeout = to_timespec(duration);
    syscall(SYS_futex, &parker->state, FUTEX_WAIT_PRIVATE, PARKED, &timeout, NULL, 0);
}

static void wake(tp_parker *parker)
{
    syscall(SYS_futex, &parker->state, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

#else

void tp_parker_init(tp_parker *parker)
{
    atomic_init(&parker->state, AWAKE);
    pthread_mutex_init(&parker->mutex, NULL);
    pthread_cond_init(&parker->condition, NULL);
}

void tp_parker_destroy(tp_parker *parker)
{
    pthread_cond_destroy(&parker->condition);
    pthread_mutex_destroy(&parker->mutex);
}

static void sleep_while_parked(tp_parker *parker, tp_time duration)
{
    /* The deadline is in calendar time, the only clock that condition variables accept on every system. */
    struct timespec until = to_timespec(tp_calendar_now() + duration);
    pthread_mutex_lock(&parker->mutex);
    if (tp_parker_is_parked(parker)) {
        pthread_cond_timedwait(&parker->condition, &parker->mutex, &until);
    }
    pthread_mutex_unlock(&parker->mutex);
}

static void wake(tp_parker *parker)
{
    pthread_mutex_lock(&parker->mutex);
    pthread_cond_signal(&parker->condition);
    pthread_mutex_unlock(&parker->mutex);
}

#endif

bool tp_park(tp_parker *parker, tp_time deadline)
{
    uint32_t awake = AWAKE;
    if (atomic_compare_exchange_strong(&parker->state, &awake, PARKED)) {
        tp_time duration = deadline == TP_NEVER ? LONGEST_SLEEP : deadline - tp_now();
        if (duration > 0) {
            sleep_while_parked(parker, TP_MIN(duration, LONGEST_SLEEP));
        }
    }
    return atomic_exchange(&parker->state, AWAKE) == NOTIFIED;
}

void tp_unpark(tp_parker *parker)
{
    if (atomic_exchange(&parker->state, NOTIFIED) == PARKED) {
        wake(parker);
    }
}

bool tp_parker_is_parked(tp_parker *parker)
{
    return atomic_load(&parker->state) == PARKED;
}
