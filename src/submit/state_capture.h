/*
 * The submitter's side of worker/state.h. It keeps one blob for each kind of state, and replaces a blob only when its
 * contents change.
 */
#ifndef TP_SUBMIT_STATE_CAPTURE_H
#define TP_SUBMIT_STATE_CAPTURE_H

#include "sched/message.h"
#include "worker/state.h"

/* Sets `*has_changed` if a blob was replaced. It can run PHP code. False if memory ran out. */
bool tp_state_capture(bool *has_changed);
/* Writes the id of each kind's blob, or 0 for an empty kind. */
void tp_state_write(tp_draft *draft);
void tp_state_end_capture(void);

#endif
