/*
 * The backend whose workers are lanes of the submitting thread (see worker/lanes.h). They run whenever that thread
 * waits, and use its request, so nothing is loaded, inherited or renewed.
 */
#include "backend/backend.h"

#include "engine/heap.h"
#include "sched/lanes.h"
#include "worker/actor.h"
#include "worker/around.h"
#include "worker/lanes.h"

typedef struct {
    tp_link link;
    tp_control control;
    tp_worker worker;
    tp_seat *seat;
} inline_worker;

static inline_worker *worker_of(const tp_seat *seat)
{
    return seat->backend_state;
}

static void wake_owner(tp_waiter *waiter)
{
    tp_pool_wake_owner(TP_CONTAINER_OF(waiter, tp_seat, waiter)->pool);
}

static void leave(tp_worker *worker)
{
    tp_seat *seat = TP_CONTAINER_OF(worker, inline_worker, worker)->seat;
    /* The values are moved out first, because their destructors may join the pool, which frees the worker. */
    tp_worker values = {.host = &values, .around = worker->around, .actor = worker->actor};
    if (!tp_request_worker()) {
        tp_heap_report_usage(0);
    }
    tp_seat_leave(seat);
    tp_around_release(&values);
    tp_actor_end(&values);
}

static int start(tp_seat *seat)
{
    inline_worker *self = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*self));
    self->link = (tp_link){.control = &self->control,
                           .waiter = tp_block_waiter(),
                           .settings = seat->pool->settings,
                           .index = seat->index,
                           .pool = seat->pool,
                           .lanes = &tp_seat_lane_calls};
    self->seat = seat;
    seat->control = &self->control;
    seat->backend_state = self;
    seat->waiter.wake = wake_owner;
    tp_seat_use_stop_slots(seat, NULL);
    tp_worker_init(&self->worker, &self->link);
    self->worker.is_inline = true;
    self->worker.request_worker = tp_request_worker();
    self->worker.settings.max_tasks = self->worker.settings.max_heap = 0;
    tp_lanes_create(&self->worker);
    tp_lanes_serve_inline(&self->worker, leave);
    return 0;
}

static void join(tp_seat *seat)
{
    inline_worker *self = worker_of(seat);
    tp_lanes_free(&self->worker);
    tp_worker_destroy(&self->worker);
    tp_free(TP_MEM_SCHEDULER, self, sizeof(*self));
}

static void nudge(tp_seat *seat)
{
    tp_lanes_nudge(&worker_of(seat)->worker);
}

static bool is_own_thread(const tp_seat *seat)
{
    return worker_of(seat)->link.waiter == tp_block_waiter();
}

static bool is_stuck(tp_seat *seat, tp_stuck_report *report)
{
    bool has_task_to_take = !atomic_load(&seat->wants_news) && atomic_load(&worker_of(seat)->worker.has_free_lane);
    return !has_task_to_take && tp_lanes_are_stuck(&worker_of(seat)->worker, NULL, report) &&
           !(is_own_thread(seat) && tp_suspensions_are_woken());
}

static void abandon(tp_seat *seat, tp_abandon_scope scope)
{
    if (scope == TP_ABANDON_EVERYWHERE && is_own_thread(seat)) {
        tp_suspensions_abandon_waits();
        if (tp_block_is_parking()) {
            tp_lanes_abandon_event_loop(&worker_of(seat)->worker);
        }
    }
}

const tp_backend tp_inline_backend = {.name = "Inline",
                                      .worker_noun = "fiber",
                                      .start = start,
                                      .join = join,
                                      .nudge = nudge,
                                      .is_stuck = is_stuck,
                                      .abandon = abandon};
