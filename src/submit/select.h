/* Waits for the first of some tasks and channels to be ready: a task has ended, or a channel has a value or is closed.
 */
#ifndef TP_SUBMIT_SELECT_H
#define TP_SUBMIT_SELECT_H

#include "submit/channel.h"

typedef struct {
    /* Exactly one of `task` and `channel` is set. */
    tp_task *task;
    tp_channel *channel;
    tp_watch watch;
} tp_candidate;

static inline bool tp_candidate_is_ready(const tp_candidate *candidate)
{
    return candidate->task ? tp_task_has_ended(candidate->task) : tp_channel_is_readable(candidate->channel);
}

/* The first candidate that is ready, or null with an exception. */
const tp_candidate *tp_select(tp_candidate *candidates, size_t count, tp_time deadline);

#endif
