#include "backend/process/child/lanes.h"

#include <errno.h>

#include "backend/process/child/parent.h"
#include "base/process.h"

/* The value of `task_news` before the parent last had no order, plus one. Until that changes, asking is in vain. */
static uint64_t asked_in_vain_at;
/* Keeping the last task's environment saves fetching it for the next. */
static tp_handle *environment;

static tp_link_memory *memory_of(const tp_link *link)
{
    return TP_CONTAINER_OF(link->control, tp_link_memory, control);
}

static tp_order try_take(const tp_link *link, tp_lane_job *job, bool is_idle)
{
    tp_link_memory *memory = memory_of(link);
    uint64_t news = memory->task_news + 1;
    if (news == asked_in_vain_at && !is_idle) {
        return TP_ORDER_NONE;
    }
    tp_draft arguments;
    tp_draft_init(&arguments, TP_MEM_ARGUMENTS);
    tp_parent_call((tp_frame_header){.kind = TP_CALL_TAKE, .detail = job->lane, .flag = is_idle}, NULL, &arguments);
    asked_in_vain_at = memory->down.order == TP_ORDER_NONE ? news : 0;
    if (memory->down.order != TP_ORDER_RUN) {
        tp_draft_clear(&arguments);
        return memory->down.order;
    }
    if (!tp_draft_seal(&arguments, &job->arguments)) {
        tp_process_exit(ENOMEM);
    }
    if (!environment || environment->id != memory->down.environment_id) {
        tp_handle *older = environment;
        environment = tp_handle_acquire(memory->down.environment_id);
        tp_handle_release(older);
    }
    job->job = (tp_job){.bytes = tp_message_bytes(&job->arguments),
                        .size = tp_message_size(&job->arguments),
                        .environment = tp_handle_retain(environment),
                        .submitted_at = memory->down.submitted_at,
                        .run = memory->down.run,
                        .items = memory->down.items};
    return TP_ORDER_RUN;
}

static void enter(const tp_link *link, const tp_lane_job *job)
{
    memory_of(link)->started_run = job ? job->job.run : 0;
}

static void finish(const tp_link *link, tp_lane_job *job, tp_result *result)
{
    tp_link_memory *memory = memory_of(link);
    bool is_published = tp_parent_publish(&result->outcome);
    tp_message_free(&job->arguments);
    tp_handle_release(job->job.environment);
    memory->up.phase = result->phase;
    memory->up.restarts = result->restarts;
    memory->up.metrics = result->metrics;
    tp_parent_call((tp_frame_header){.kind = TP_CALL_FINISH, .detail = job->lane, .flag = is_published},
                   is_published ? &result->outcome : NULL, NULL);
    tp_message_free(&result->outcome);
}

static void expire(const tp_link *link, const tp_lane_job *job)
{
    *tp_stop_slot(link->control, job->job.run) = job->job.run;
    tp_parent_call((tp_frame_header){.kind = TP_CALL_EXPIRE, .number = job->job.run}, NULL, NULL);
}

const tp_lane_calls tp_child_lane_calls = {try_take, enter, finish, expire};
