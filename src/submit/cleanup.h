/*
 * What the end of a task needs from PHP code when nobody awaits it: the warning for a failure, the destructors of its
 * results, and the release of its originals. An error handler or a destructor can do anything, so this happens only at
 * certain calls: submit(), dispatch(), close(), and the waits that a task which failed unseen could leave hanging.
 */
#ifndef TP_SUBMIT_CLEANUP_H
#define TP_SUBMIT_CLEANUP_H

#include "submit/hold.h"

/* It can raise warnings, and so throw. */
void tp_hold_clean_up(tp_hold *hold);
/* For a call that another task's failure must not abort. What an error handler throws waits for the call above. */
void tp_hold_clean_up_quietly(tp_hold *hold);
void tp_holds_clean_up(void);
/* Delivers the thread's completions, and says whether any hold has a task to clean up after. It runs no PHP code. */
bool tp_holds_need_cleanup(void);

#endif
