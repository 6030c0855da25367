#include "base/thread.h"

#include <sched.h>
#include <signal.h>

/* Ignored by default and almost never used, so borrowing it disturbs nobody. */
#define KICK_SIGNAL SIGURG

void tp_mutex_init(tp_mutex *mutex)
{
    pthread_mutex_init(mutex, NULL);
}

void tp_mutex_destroy(tp_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void tp_mutex_lock(tp_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

bool tp_mutex_try_lock(tp_mutex *mutex)
{
    return pthread_mutex_trylock(mutex) == 0;
}

void tp_mutex_unlock(tp_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

static void *enter(void *argument)
{
    tp_thread *thread = argument;
    thread->main(thread->argument);
    return NULL;
}

int tp_thread_start(tp_thread *thread, size_t stack_size, void (*main)(void *), void *argument)
{
    static const int unblocked[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, KICK_SIGNAL};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < TP_COUNT_OF(unblocked); i++) {
        sigdelset(&blocked, unblocked[i]);
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    thread->main = main;
    thread->argument = argument;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int error = pthread_create(&thread->id, &attributes, enter, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

void tp_thread_join(tp_thread *thread)
{
    pthread_join(thread->id, NULL);
}

void tp_thread_yield(void)
{
    sched_yield();
}

tp_thread tp_thread_self(void)
{
    return (tp_thread){.id = pthread_self()};
}

static void on_kick(int signal_number)
{
    (void)signal_number;
}

void tp_thread_kick(const tp_thread *thread)
{
    struct sigaction action;
    sigaction(KICK_SIGNAL, NULL, &action);
    if (action.sa_handler == SIG_DFL) {
        action = (struct sigaction){.sa_handler = on_kick};
        sigaction(KICK_SIGNAL, &action, NULL);
    }
    if (action.sa_handler == on_kick) {
        pthread_kill(thread->id, KICK_SIGNAL);
    }
}

void tp_thread_absorb_kicks(void)
{
    /* Pending signals are delivered on the way out of any system call. */
    sched_yield();
}
