/*
 * Does the work that needs PHP code after a task has ended without being awaited: the warning for a failure, the
 * destructors of its results, and the release of its originals. An error handler or a destructor can do anything, so
 * this happens only in certain calls: submit(), dispatch(), close(), and those waits that an unnoticed failure could
 * leave hanging.
 */
#ifndef TP_SUBMIT_CLEANUP_H
#define TP_SUBMIT_CLEANUP_H

#include "submit/hold.h"

/* This can raise warnings, and so an error handler can throw. */
void tp_hold_clean_up(tp_hold *hold);
/*
 * For a call that another task's failure must not abort. An error handler's exception is kept, and the next
 * tp_hold_clean_up() throws it.
 */
void tp_hold_clean_up_quietly(tp_hold *hold);
void tp_holds_clean_up(void);
/* Delivers the thread's completions, and says whether any hold has a task to clean up after. It runs no PHP code. */
bool tp_holds_need_cleanup(void);

#endif
