/* A kick is a signal to one thread. It ends a blocking system call, and can find the thread in JIT-compiled code. */
#ifndef TP_BASE_KICK_H
#define TP_BASE_KICK_H

#include <signal.h>

#include "base/thread.h"

/* Ignored by default and almost never used, so borrowing it disturbs nobody. */
#define TP_KICK_SIGNAL SIGURG
/* For a process that handles the first. Valgrind and QEMU keep the two highest real-time signals for themselves. */
#ifdef SIGRTMAX
#define TP_SPARE_KICK_SIGNAL (SIGRTMAX - 2)
#else
#define TP_SPARE_KICK_SIGNAL SIGIO
#endif

tp_thread_id tp_kick_target_of_this_thread(void);
/* Makes the thread's blocking system call, if any, fail with EINTR. Does nothing where that cannot be done. */
void tp_kick(tp_thread_id target);
/* Takes delivery of any kick sent so far, so that it cannot disturb what this thread does next. */
void tp_kick_absorb(void);

/* Runs in the signal handler of a kick that found its thread in JIT-compiled code, which holds no locks. */
extern void (*tp_on_kick_in_generated_code)(void);
/* Whether that can happen: the JIT is on, and this is x86-64 Linux. Known from the first kick on. */
bool tp_kick_sees_generated_code(void);

#endif
