#include "base/signal_mask.h"

#ifdef _WIN32

void tp_signal_mask_lift(void)
{
}

void tp_signal_mask_restore(void)
{
}

#else

#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "base/clock.h"

#define MOST_WAITS 100
#define WAIT TP_MILLISECOND

static _Thread_local sigset_t saved;
static _Thread_local bool is_lifted;

/* Finds the pending signals that are not ignored, and returns whether there are any. */
static bool find_pending(sigset_t *pending)
{
    bool has_any = false;
    sigpending(pending);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigismember(pending, number) != 1) {
            continue;
        }
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN) {
            sigdelset(pending, number);
        } else {
            has_any = true;
        }
    }
    return has_any;
}

void tp_signal_mask_lift(void)
{
    /*
     * A pending signal is meant for the script's thread, so give that thread a moment to take it. A signal that is
     * still pending after that is blocked there too, and stays blocked here.
     */
    sigset_t pending;
    for (int waits = 0; find_pending(&pending) && waits < MOST_WAITS; waits++) {
        nanosleep(&(struct timespec){.tv_nsec = WAIT}, NULL);
    }
    pthread_sigmask(SIG_SETMASK, &pending, is_lifted ? NULL : &saved);
    is_lifted = true;
}

void tp_signal_mask_restore(void)
{
    if (is_lifted) {
        is_lifted = false;
        pthread_sigmask(SIG_SETMASK, &saved, NULL);
    }
}

#endif
