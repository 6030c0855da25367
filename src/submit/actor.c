#include "submit/actor.h"

#include "submit/ending.h"
#include "submit/guest_hold.h"

/* A worker that leaves wakes only its pool's owner, so a guest looks this often. */
#define CLOSE_CHECK_INTERVAL TP_MILLISECOND

static bool is_never_ready(void *context)
{
    (void)context;
    return false;
}

void tp_actor_close(tp_hold *hold)
{
    static const tp_condition pause = {is_never_ready, tp_watch_nothing, TP_BLOCKED_ON_POOL};
    tp_address *address = hold->address;
    if (!hold->is_guest) {
        tp_hold_close(hold, TP_NEVER);
        return;
    }
    while (tp_hold_is_alive(hold) && !address->calls->close(address) && !tp_guest_is_worker_of(address) &&
           tp_block_for_now(&pause, NULL, tp_now() + CLOSE_CHECK_INTERVAL) == TP_WAIT_TIMED_OUT) {
    }
}

void tp_actor_drop(tp_hold *hold, tp_address *address)
{
    if (!hold->is_guest && atomic_load(&address->handle.references) == 1 && !tp_hold_runs_caller(hold)) {
        tp_hold_finish_now(hold);
    }
}

static tp_hold *first_finished(void)
{
    TP_LIST_FOREACH (tp_holds(), node) {
        tp_hold *hold = (tp_hold *)node;
        if (hold->is_actor && !hold->is_guest && tp_hold_is_alive(hold) && hold->calls->has_finished(hold)) {
            return hold;
        }
    }
    return NULL;
}

void tp_actors_leave_finished(void)
{
    /* An error handler may change the list. */
    for (tp_hold *hold = NULL; !EG(exception) && (hold = first_finished());) {
        hold->references++;
        tp_hold_finish_now(hold);
        tp_hold_release(hold);
    }
}
