/*
 * A kick is a signal to one thread, with which a stop reaches a task that the VM's interrupt cannot reach. It ends a
 * blocking system call, and it can interrupt JIT-compiled code. On Windows a kick does nothing.
 */
#ifndef TP_BASE_KICK_H
#define TP_BASE_KICK_H

#include <signal.h>

#include "base/thread.h"

/* SIGURG is ignored by default and almost never used, so programs rarely notice that we use it. */
#define TP_KICK_SIGNAL SIGURG
/* Used if the program handles SIGURG itself. Valgrind and QEMU reserve the two highest real-time signals. */
#ifdef SIGRTMAX
#define TP_SPARE_KICK_SIGNAL (SIGRTMAX - 2)
#else
#define TP_SPARE_KICK_SIGNAL SIGIO
#endif

tp_thread_id tp_kick_target_of_this_thread(void);
/* Makes the thread's blocking system call, if any, fail with EINTR. Does nothing where that cannot be done. */
void tp_kick(tp_thread_id target);
/* Receives any kick that is still pending, so that the kick cannot interrupt this thread's next system call. */
void tp_kick_absorb(void);

/* Called from the signal handler when a kick interrupts JIT-compiled code. Such code holds no locks. */
extern void (*tp_on_kick_in_generated_code)(void);
/* Whether the hook above can be called: the JIT is on, and this is x86-64 Linux. Known only after the first kick. */
bool tp_kick_sees_generated_code(void);

#endif
