#include "base/thread.h"

#include "base/clock.h"
#include "base/kick.h"

#ifdef _WIN32

#include <errno.h>
#include <process.h>
#include <windows.h>

_Static_assert(sizeof(tp_mutex) == sizeof(SRWLOCK), "a tp_mutex holds an SRWLOCK");

void tp_mutex_init(tp_mutex *mutex)
{
    InitializeSRWLock((SRWLOCK *)mutex);
}

void tp_mutex_destroy(tp_mutex *mutex)
{
    (void)mutex;
}

void tp_mutex_lock(tp_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

bool tp_mutex_try_lock(tp_mutex *mutex)
{
    return TryAcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void tp_mutex_unlock(tp_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

static unsigned __stdcall enter(void *argument)
{
    tp_thread *thread = argument;
    thread->main(thread->argument);
    return 0;
}

int tp_thread_start(tp_thread *thread, size_t stack_size, void (*main)(void *), void *argument)
{
    thread->main = main;
    thread->argument = argument;
    thread->id =
        (HANDLE)_beginthreadex(NULL, (unsigned)stack_size, enter, thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->id ? 0 : EAGAIN;
}

void tp_thread_join(tp_thread *thread)
{
    WaitForSingleObject(thread->id, INFINITE);
    CloseHandle(thread->id);
}

void tp_thread_yield(void)
{
    SwitchToThread();
}

/* Windows has no signal masks. */
void tp_thread_reset_signal_mask(void)
{
}

size_t tp_thread_usual_stack_size(void)
{
    return TP_SERVICE_STACK_SIZE;
}

#else

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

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

/* What glibc reserves at a thread's first malloc(). */
#define MALLOC_ARENA_SIZE ((size_t)64 << 20)
/* Bounds the wait for threads that are starting, since in a forked process those threads do not exist. */
#define LONGEST_START (50 * TP_MILLISECOND)
#define SMALL_STACK_SIZE ((size_t)16 << 20)

/* The number of threads that have been created and have not yet reserved their malloc arena. */
static _Atomic size_t starting;

static size_t limit_on(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? (size_t)limit.rlim_cur : SIZE_MAX;
}

size_t tp_thread_usual_stack_size(void)
{
    return TP_MAX(limit_on(RLIMIT_STACK), TP_SERVICE_STACK_SIZE);
}

/* PHP ends the process when it cannot map memory, so the threads must leave some of the address space free. */
static bool has_room_for_thread(size_t stack_size, size_t address_space)
{
    for (tp_time until = tp_now() + LONGEST_START; starting && tp_now() < until;) {
        tp_thread_yield();
    }
    size_t size = stack_size + MALLOC_ARENA_SIZE + address_space / 8;
    void *room = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return room != MAP_FAILED && munmap(room, size) == 0;
}

static void *enter(void *argument)
{
    tp_thread *thread = argument;
    void *volatile first_block = malloc(1);
    free(first_block);
    starting--;
    thread->main(thread->argument);
    return NULL;
}

#define GUARD_SIZE ((size_t)64 << 10)

#ifdef TP_LINUX

/*
 * glibc does not cache a stack this large, and empties its cache when it frees one. So we map such stacks ourselves,
 * and keep one for reuse.
 */
#define OWN_STACK_FROM ((size_t)32 << 20)
#define KEPT_RESIDENT ((size_t)128 << 10)

static _Atomic(char *) spare_stack;

/* Returns null if pthreads should allocate the stack. All large stacks have the same size, so the spare always fits. */
static char *take_stack(size_t size)
{
    char *stack = size < OWN_STACK_FROM ? NULL : atomic_exchange(&spare_stack, NULL);
    if (stack || size < OWN_STACK_FROM) {
        return stack;
    }
    stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED) {
        return NULL;
    }
    mprotect(stack, GUARD_SIZE, PROT_NONE);
    return stack;
}

static void give_back_stack(char *stack, size_t size)
{
    if (stack) {
        madvise(stack, size - KEPT_RESIDENT, MADV_DONTNEED);
        stack = atomic_exchange(&spare_stack, stack);
    }
    if (stack) {
        munmap(stack, size);
    }
}

#else

#define take_stack(size) NULL
#define give_back_stack(stack, size) ((void)0)

#endif

int tp_thread_start(tp_thread *thread, size_t stack_size, void (*main)(void *), void *argument)
{
    size_t address_space = limit_on(RLIMIT_AS);
    if (address_space != SIZE_MAX) {
        stack_size = TP_MIN(stack_size, SMALL_STACK_SIZE);
        if (!has_room_for_thread(stack_size, address_space)) {
            return ENOMEM;
        }
    }
    const int unblocked[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, TP_KICK_SIGNAL, TP_SPARE_KICK_SIGNAL};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < TP_COUNT_OF(unblocked); i++) {
        sigdelset(&blocked, unblocked[i]);
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    thread->stack_size = stack_size;
    thread->own_stack = take_stack(stack_size);
    if (thread->own_stack) {
        /* PHP's stack check treats this whole range as usable, so the guard pages must lie outside it. */
        pthread_attr_setstack(&attributes, thread->own_stack + GUARD_SIZE, stack_size - GUARD_SIZE);
    }
    thread->main = main;
    thread->argument = argument;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    starting++;
    int error = pthread_create(&thread->id, &attributes, enter, thread);
    starting -= error != 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    give_back_stack(error ? thread->own_stack : NULL, stack_size);
    return error;
}

void tp_thread_join(tp_thread *thread)
{
    pthread_join(thread->id, NULL);
    give_back_stack(thread->own_stack, thread->stack_size);
}

void tp_thread_yield(void)
{
    sched_yield();
}

void tp_thread_reset_signal_mask(void)
{
    static _Thread_local sigset_t first;
    static _Thread_local bool is_known;
    pthread_sigmask(SIG_SETMASK, is_known ? &first : NULL, is_known ? NULL : &first);
    is_known = true;
}

#endif
