/* The parent's side of a child that has lanes (see protocol.h). Everything here runs under the supervisor's lock. */
#include "backend/process/parent/supervisor.h"

#include "sched/lanes.h"
#include "sched/outcome.h"

const tp_message *tp_supervisor_give_task(tp_supervisor *supervisor, const tp_frame_header *call)
{
    tp_link_memory *memory = supervisor->memory;
    tp_seat *seat = supervisor->seat;
    tp_job job;
    if (!supervisor->has_started) {
        supervisor->has_started = true;
        tp_seat_restore(seat);
    }
    memory->down.order = tp_seat_try_take_in_lane(seat, call->detail, &job);
    supervisor->was_told_to_leave = memory->down.order == TP_ORDER_LEAVE && call->flag;
    if (memory->down.order != TP_ORDER_RUN) {
        return NULL;
    }
    tp_supervisor_describe_job(supervisor, &job);
    tp_watchdog_watch_lane(supervisor, &job);
    return &seat->task->arguments;
}

void tp_supervisor_finish_task(tp_supervisor *supervisor, const tp_frame_header *call, tp_draft *outcome)
{
    tp_seat_enter_lane(supervisor->seat, call->detail);
    tp_watchdog_watch_lane(supervisor, NULL);
    tp_result result = {0};
    bool is_whole = call->flag && tp_draft_seal(outcome, &result.outcome);
    tp_supervisor_take_result(supervisor, &result, is_whole);
}

void tp_supervisor_fail_lanes(tp_supervisor *supervisor, tp_text cause)
{
    tp_seat *seat = supervisor->seat;
    for (unsigned lane = 0; lane < seat->pool->lane_count; lane++) {
        tp_seat_enter_lane(seat, lane);
        tp_watchdog_watch_lane(supervisor, NULL);
        if (seat->task) {
            tp_result result = {.phase = seat->control->abort ? TP_CANCELLED : TP_WORKER_DIED,
                                .metrics = {.argument_bytes = (int64_t)tp_message_size(&seat->task->arguments)},
                                .outcome = tp_outcome_of_summary(cause)};
            tp_seat_finish(seat, &result);
        }
    }
    supervisor->memory->started_run = 0;
}
