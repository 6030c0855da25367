#include "base/kick.h"

void (*tp_on_kick_in_generated_code)(void);

static _Atomic uintptr_t generated_to;

bool tp_kick_sees_generated_code(void)
{
    return generated_to != 0;
}

#ifdef _WIN32

/* Windows has no signal with which to end another thread's blocking call. */
tp_thread_id tp_kick_target_of_this_thread(void)
{
    return NULL;
}

void tp_kick(tp_thread_id target)
{
    (void)target;
}

void tp_kick_absorb(void)
{
}

#else

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(TP_LINUX) && defined(__x86_64__)

static _Atomic uintptr_t generated_from;

/* OPcache's JIT buffer is the process's one mapping that is both shared and executable. */
static void find_generated_code(void)
{
    static atomic_flag has_looked = ATOMIC_FLAG_INIT;
    FILE *maps = atomic_flag_test_and_set(&has_looked) ? NULL : fopen("/proc/self/maps", "re");
    for (char line[512]; maps && fgets(line, sizeof(line), maps);) {
        char *rest = NULL;
        uintptr_t from = strtoull(line, &rest, 16);
        uintptr_t to = *rest == '-' ? strtoull(rest + 1, &rest, 16) : 0;
        if (to && strlen(rest) > 4 && rest[3] == 'x' && rest[4] == 's') {
            generated_from = from;
            generated_to = to;
        }
    }
    if (maps) {
        (void)fclose(maps);
    }
}

static bool is_in_generated_code(const ucontext_t *context)
{
    uintptr_t address = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
    return address >= generated_from && address < generated_to;
}

#else

#define find_generated_code() ((void)0)
#define is_in_generated_code(context) ((void)(context), false)

#endif

/* The spare signal's earlier handler, if any. Go's runtime, for example, handles every signal. */
static struct sigaction replaced;

static bool is_kick(const siginfo_t *information)
{
#ifdef SI_TKILL
    return information->si_code == SI_TKILL && information->si_pid == getpid();
#else
    return information->si_pid == getpid();
#endif
}

static void on_signal(int signal_number, siginfo_t *information, void *context)
{
    if (is_kick(information)) {
        if (is_in_generated_code(context) && tp_on_kick_in_generated_code) {
            tp_on_kick_in_generated_code();
        }
    } else if (signal_number != TP_KICK_SIGNAL && replaced.sa_handler != SIG_DFL && replaced.sa_handler != SIG_IGN) {
        if (replaced.sa_flags & SA_SIGINFO) {
            replaced.sa_sigaction(signal_number, information, context);
        } else {
            replaced.sa_handler(signal_number);
        }
    }
}

/* Returns the signal to use. The script can install a handler of its own at any time, so each kick checks again. */
static int take_signal(void)
{
    struct sigaction current;
    int signal_number = TP_KICK_SIGNAL;
    sigaction(signal_number, NULL, &current);
    if (current.sa_handler != SIG_DFL && current.sa_sigaction != on_signal) {
        signal_number = TP_SPARE_KICK_SIGNAL;
        sigaction(signal_number, NULL, &current);
    }
    if (current.sa_sigaction != on_signal) {
        /* SA_NODEFER leaves the signal unblocked, since the handler may never return. Go requires SA_ONSTACK. */
        struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
        find_generated_code();
        replaced = signal_number == TP_KICK_SIGNAL ? replaced : current;
        sigaction(signal_number, &ours, NULL);
    }
    return signal_number;
}

tp_thread_id tp_kick_target_of_this_thread(void)
{
    return pthread_self();
}

void tp_kick(tp_thread_id target)
{
    pthread_kill(target, take_signal());
}

void tp_kick_absorb(void)
{
    /* Pending signals are delivered on the way out of any system call. */
    tp_thread_yield();
}

#endif
