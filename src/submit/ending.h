/*
 * How a hold ends. Its tasks are finished if the script or the task that made it succeeds, and cancelled if that fails.
 *
 * An exception that is on its way out can drop a Pool before it is known whether anything catches it. Such a hold is
 * undecided: it takes no more tasks, and works on until the script or the task has ended, or makes another pool.
 */
#ifndef TP_SUBMIT_ENDING_H
#define TP_SUBMIT_ENDING_H

#include "submit/hold.h"

/* Before a new hold is made. It can run PHP code. */
void tp_endings_prepare(void);

/* Finishes the queued tasks, or after the deadline cancels them. A signal handler's exception ends the wait. */
void tp_hold_close(tp_hold *hold, tp_time deadline);
void tp_hold_cancel(tp_hold *hold);
/* For a Pool object that is being destroyed: closes or cancels, as the script's state calls for. */
void tp_hold_finish(tp_hold *hold);
/* Closes and leaves, even while an exception is on its way out. It cancels only if the script has failed. */
void tp_hold_finish_now(tp_hold *hold);
/* For a Pool object that is being freed. Takes its reference, and runs no PHP code. */
void tp_hold_drop(tp_hold *hold);
/* Cancels, waits and leaves, and runs no PHP code. */
void tp_hold_abandon(tp_hold *hold);

void tp_holds_end_request(void);

#endif
