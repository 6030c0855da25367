/*
 * Writes a task's context into its message. worker/settings.h has the format.
 *
 * The context is packed apart from the task, and lists the handles that it names. So a worker can decode it once for
 * each item, or copy it into another task's message without decoding it.
 */
#ifndef TP_SUBMIT_CONTEXT_H
#define TP_SUBMIT_CONTEXT_H

#include "submit/hold.h"

/* Makes the closure's result the context of each task of the hold. The hold keeps it until tp_context_unset(). */
void tp_context_set(tp_hold *hold, zend_object *closure);
/* Called when the Pool object is freed. It can run destructors. */
void tp_context_unset(tp_hold *hold);

/* Writes the context that another task has, such as tp_running_context(), unchanged. False with an exception. */
bool tp_context_hand_on(tp_draft *draft, tp_text context);

#endif
