#include "base/fork.h"

#include "base/thread.h"

unsigned tp_fork_generation;

static tp_mutex locks[TP_LOCK_COUNT];

void tp_global_lock(tp_global_lock_id id)
{
    tp_mutex_lock(&locks[id]);
}

bool tp_global_try_lock(tp_global_lock_id id)
{
    return tp_mutex_try_lock(&locks[id]);
}

void tp_global_unlock(tp_global_lock_id id)
{
    tp_mutex_unlock(&locks[id]);
}

static void init_locks_from(unsigned first)
{
    for (unsigned id = first; id < TP_LOCK_COUNT; id++) {
        tp_mutex_init(&locks[id]);
    }
}

#ifdef _WIN32

/* Windows has no fork(). */
void tp_fork_startup(void)
{
    init_locks_from(0);
}

#else

#include <signal.h>
#include <unistd.h>

#define MAX_DESCRIPTORS 65536

/* One bit a descriptor; guarded by TP_LOCK_DESCRIPTORS. */
static uint64_t closed_in_child[MAX_DESCRIPTORS / 64];
static pthread_t first_thread;

void tp_fork_set_closed_in_child(int descriptor, bool closed)
{
    if (descriptor < 0 || descriptor >= MAX_DESCRIPTORS) {
        return;
    }
    uint64_t bit = (uint64_t)1 << (descriptor % 64);
    uint64_t *word = &closed_in_child[descriptor / 64];
    tp_global_lock(TP_LOCK_DESCRIPTORS);
    *word = closed ? *word | bit : *word & ~bit;
    tp_global_unlock(TP_LOCK_DESCRIPTORS);
}

static void before_fork(void)
{
    for (unsigned id = 0; id < TP_LOCK_OPCACHE; id++) {
        tp_global_lock(id);
    }
}

static void after_fork(void)
{
    for (unsigned id = 0; id < TP_LOCK_OPCACHE; id++) {
        tp_global_unlock(id);
    }
}

static void after_fork_in_child(void)
{
    after_fork();
    init_locks_from(TP_LOCK_OPCACHE);
    tp_fork_generation++;
    for (int word = 0; word < MAX_DESCRIPTORS / 64; word++) {
        for (int bit = 0; closed_in_child[word]; bit++, closed_in_child[word] >>= 1) {
            if (closed_in_child[word] & 1) {
                close(word * 64 + bit);
            }
        }
    }
    /* A program that a task starts would otherwise inherit the worker's blocked signals. */
    if (!pthread_equal(pthread_self(), first_thread)) {
        sigset_t none;
        sigemptyset(&none);
        pthread_sigmask(SIG_SETMASK, &none, NULL);
    }
}

void tp_fork_startup(void)
{
    init_locks_from(0);
    first_thread = pthread_self();
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

#endif
