/* Threads and mutexes, on POSIX systems and on Windows. A mutex is not recursive. */
#ifndef TP_BASE_THREAD_H
#define TP_BASE_THREAD_H

#include "base/platform.h"

#ifdef _WIN32
/* An SRWLOCK and a HANDLE, without bringing windows.h into every file. */
typedef void *tp_mutex;
typedef void *tp_thread_id;
#else
#include <pthread.h>

typedef pthread_mutex_t tp_mutex;
typedef pthread_t tp_thread_id;
#endif

void tp_mutex_init(tp_mutex *mutex);
void tp_mutex_destroy(tp_mutex *mutex);
void tp_mutex_lock(tp_mutex *mutex);
bool tp_mutex_try_lock(tp_mutex *mutex);
void tp_mutex_unlock(tp_mutex *mutex);

/* A tp_thread must not be moved between its start and its join. */
typedef struct {
    tp_thread_id id;
    void (*main)(void *argument);
    void *argument;
    char *own_stack;
    size_t stack_size;
} tp_thread;

#define TP_SERVICE_STACK_SIZE ((size_t)8 << 20)

/*
 * Returns 0 or an errno value. The new thread blocks asynchronous signals, so that they reach the script's own thread.
 * If the address space is limited, the stack may be smaller than asked, and ENOMEM means that too little is left.
 */
int tp_thread_start(tp_thread *thread, size_t stack_size, void (*main)(void *), void *argument);
void tp_thread_join(tp_thread *thread);
void tp_thread_yield(void);
/* Blocks the signals that this thread had blocked at its first call, and no others. */
void tp_thread_reset_signal_mask(void);
/* The stack size of a process's first thread, or 8 MB if that is more. */
size_t tp_thread_usual_stack_size(void);

#endif
