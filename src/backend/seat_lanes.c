/* The lanes of a worker that shares the pool's memory call its seat directly. */
#include "backend/backend.h"

#include "sched/lanes.h"

static tp_seat *seat_of(const tp_link *link)
{
    return &link->pool->seats[link->index];
}

static tp_order try_take(const tp_link *link, tp_lane_job *job, bool is_idle)
{
    (void)is_idle;
    tp_order order = tp_seat_try_take_in_lane(seat_of(link), job->lane, &job->job);
    job->task = seat_of(link)->task;
    return order;
}

static void enter(const tp_link *link, const tp_lane_job *job)
{
    if (job) {
        tp_seat_enter_lane(seat_of(link), job->lane);
    }
}

static void finish(const tp_link *link, tp_lane_job *job, tp_result *result)
{
    enter(link, job);
    tp_seat_finish(seat_of(link), result);
}

static void expire(const tp_link *link, const tp_lane_job *job)
{
    *tp_stop_slot(link->control, job->job.run) = job->job.run;
    tp_seat_expire_task(seat_of(link), job->task);
}

const tp_lane_calls tp_seat_lane_calls = {try_take, enter, finish, expire};
