#include "submit/reload.h"

#include "submit/environment.h"
#include "submit/task_error.h"
#include "wait/block.h"

/* A signal handler may close the pool during the wait. */
static bool has_reloaded(void *context)
{
    tp_hold *hold = context;
    return hold->is_closed || hold->calls->has_reloaded(hold);
}

static void wait_for_new_workers(tp_hold *hold)
{
    static const tp_condition reloaded = {has_reloaded, tp_watch_nothing, TP_BLOCKED_ON_POOL};
    tp_failure failure;
    if (tp_block(&reloaded, hold, TP_NEVER) == TP_WAIT_READY && tp_hold_require_open(hold) &&
        hold->calls->find_broken_worker(hold, &failure)) {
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
