#include "submit/reload.h"

#include "submit/environment.h"
#include "submit/task_error.h"
#include "wait/block.h"

#define DEADLOCK_CHECK_INTERVAL (100 * TP_MILLISECOND)

/* A signal handler may close the pool during the wait. */
static bool has_reloaded(void *context)
{
    tp_hold *hold = context;
    return hold->is_closed || hold->calls->has_reloaded(hold);
}

static void wait_for_new_workers(tp_hold *hold)
{
    static const tp_condition reloaded = {has_reloaded, tp_watch_nothing, TP_BLOCKED_ON_POOL};
    /* While this fiber is suspended, another may serve the channel, so only the event loop can tell of a deadlock. */
    while (
        tp_block_for_now(&reloaded, hold, tp_block_would_suspend() ? TP_NEVER : tp_now() + DEADLOCK_CHECK_INTERVAL) ==
        TP_WAIT_TIMED_OUT) {
        if (!hold->is_closed && !tp_block_would_suspend() && hold->calls->is_stuck(hold) && !has_reloaded(hold)) {
            zend_throw_error(NULL, "reload() would wait forever: a worker waits for a channel that only the caller "
                                   "could serve. That worker starts afresh once its task has ended");
            return;
        }
    }
    tp_failure failure;
    if (!EG(exception) && tp_hold_require_open(hold) && hold->calls->find_broken_worker(hold, &failure)) {
        tp_task_error_throw_failure(&failure);
    }
}

void tp_hold_reload(tp_hold *hold, bool waits)
{
    tp_environment_recheck_autoloaders();
    tp_holds_publish_environment();
    hold->calls->reload(hold);
    if (waits && !EG(exception)) {
        wait_for_new_workers(hold);
    }
}
