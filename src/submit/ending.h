/*
 * Decides how a hold ends. Its tasks are finished if the script or task that made it succeeds, and are cancelled if
 * that script or task fails.
 *
 * An exception can drop a Pool while it unwinds, before it is known whether anything will catch it. Such a hold is
 * undecided: it takes no more tasks, and its workers go on until the script or task ends or makes another pool.
 */
#ifndef TP_SUBMIT_ENDING_H
#define TP_SUBMIT_ENDING_H

#include "submit/hold.h"

/* Call this before making a hold. It ends the undecided holds, and so can run PHP code. */
void tp_endings_prepare(void);

/* Finishes the queued tasks, or after the deadline cancels them. A signal handler's exception ends the wait. */
void tp_hold_close(tp_hold *hold, tp_time deadline);
void tp_hold_cancel(tp_hold *hold);
/* Called by a Pool's destructor. Closes or cancels the hold, depending on whether the script or task has failed. */
void tp_hold_finish(tp_hold *hold);
/* Closes and leaves, even while an exception is on its way out. It cancels only if the script has failed. */
void tp_hold_finish_now(tp_hold *hold);
/* Called when a Pool object is freed. Takes over the object's reference to the hold, and runs no PHP code. */
void tp_hold_drop(tp_hold *hold);
/* Cancels the hold's tasks, waits for its workers, and leaves it. Runs no PHP code. */
void tp_hold_abandon(tp_hold *hold);

void tp_holds_end_request(void);

#endif
