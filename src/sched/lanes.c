#include "sched/lanes.h"

#include "base/alloc.h"

struct tp_seat_lane {
    tp_task *task;
    uint32_t run;
    bool keeps_workers;
};

/* The stop slots follow the lanes. */
static size_t bytes_per_seat(const tp_pool *pool)
{
    return pool->lane_count * (sizeof(tp_seat_lane) + sizeof(uint32_t));
}

void tp_pool_add_lanes(tp_pool *pool, unsigned count)
{
    pool->lane_count = count;
    while (pool->lane_mask < count - 1) {
        pool->lane_mask = 2 * pool->lane_mask + 1;
    }
    for (tp_seat *seat = pool->seats; seat < pool->seats + pool->worker_count; seat++) {
        seat->lanes = tp_alloc_or_abort(TP_MEM_SCHEDULER, bytes_per_seat(pool));
        for (unsigned i = 0; i < count; i++) {
            seat->lanes[i].run = i;
        }
    }
}

void tp_pool_free_lanes(tp_pool *pool)
{
    for (unsigned i = 0; pool->lane_count && i < pool->worker_count; i++) {
        tp_free(TP_MEM_SCHEDULER, pool->seats[i].lanes, bytes_per_seat(pool));
    }
}

void tp_seat_use_stop_slots(tp_seat *seat, _Atomic uint32_t *slots)
{
    if (seat->lanes && seat->pool->lane_mask && !seat->control->lane_mask) {
        uintptr_t start = slots ? (uintptr_t)slots : (uintptr_t)(seat->lanes + seat->pool->lane_count);
        seat->control->stop_slots = start - (uintptr_t)seat->control;
        seat->control->lane_mask = seat->pool->lane_mask;
    }
}

static tp_seat_lane lane_of(const tp_seat *seat, unsigned lane)
{
    return lane == seat->lane ? (tp_seat_lane){seat->task, seat->run, seat->keeps_workers} : seat->lanes[lane];
}

void tp_seat_enter_lane(tp_seat *seat, unsigned lane)
{
    TP_ASSERT(lane < seat->pool->lane_count);
    seat->lanes[seat->lane] = lane_of(seat, seat->lane);
    seat->lane = lane;
    seat->task = seat->lanes[lane].task;
    seat->run = seat->lanes[lane].run;
    seat->keeps_workers = seat->lanes[lane].keeps_workers;
}

tp_order tp_seat_try_take_in_lane(tp_seat *seat, unsigned lane, tp_job *job)
{
    tp_seat_enter_lane(seat, lane);
    /* The flag is set before the queues are read, so either this finds a new task or its submitter finds the flag. */
    atomic_store(&seat->wants_news, true);
    tp_order order = tp_seat_try_take(seat, job);
    if (order == TP_ORDER_RUN) {
        atomic_store(&seat->wants_news, false);
    }
    return order;
}

void tp_seat_expire_lane(tp_seat *seat, unsigned lane)
{
    tp_seat_lane overdue = lane_of(seat, lane);
    if (overdue.task && !tp_run_is_stopped(seat->control, overdue.run)) {
        *tp_stop_slot(seat->control, overdue.run) = overdue.run;
        tp_seat_expire_task(seat, overdue.task);
    }
}

bool tp_seat_has_run(const tp_seat *seat, uint32_t run)
{
    tp_seat_lane lane = lane_of(seat, run & seat->pool->lane_mask);
    return lane.task && lane.run == run;
}

bool tp_seat_has_stopped_run(const tp_seat *seat)
{
    for (unsigned i = 0; i < seat->pool->lane_count; i++) {
        tp_seat_lane lane = lane_of(seat, i);
        if (lane.task && tp_run_is_stopped(seat->control, lane.run)) {
            return true;
        }
    }
    return false;
}
