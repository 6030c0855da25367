/* The backend whose workers are threads. A worker shares the pool's memory, so its link calls the seat directly. */
#include "backend/backend.h"

#include "base/chaos.h"
#include "engine/heap.h"
#include "engine/threads.h"
#include "sched/completion.h"
#include "sched/lanes.h"
#include "worker/lanes.h"
#include "worker/life.h"

/*
 * The stack is only reserved, so its size costs no memory. PHP checks for stack overflow only from 8.3 on; before that,
 * a large stack lets runaway recursion meet the memory limit first.
 */
#define STACK_SIZE ((size_t)256 << 20)

typedef struct {
    tp_link link;
    tp_seat *seat;
    const tp_builtins *builtins;
    tp_thread thread;
    bool has_thread;
    TP_LINE_GAP(before_control);
    tp_control control;
    TP_LINE_GAP(before_worker);
    tp_worker worker;
} worker_thread;

static tp_seat *seat_of(tp_link *link)
{
    return ((worker_thread *)link)->seat;
}

static tp_order take(tp_link *link, tp_job *job)
{
    return tp_seat_take(seat_of(link), job);
}

static void finish(tp_link *link, tp_result *result)
{
    tp_seat_finish(seat_of(link), result);
}

static void expire(tp_link *link)
{
    /* Set before the task ends, so that no channel gives the task a value once its timeout can be seen. */
    link->control->stop_run = seat_of(link)->run;
    tp_seat_expire(seat_of(link));
}

static void report_failure(tp_link *link, tp_message *outcome, int64_t value_bytes)
{
    tp_submitter_report_failure(link->pool->owner, &(tp_failure){*outcome, value_bytes});
}

static void break_seat(tp_link *link, tp_message *outcome, int64_t value_bytes)
{
    tp_seat_break(seat_of(link), &(tp_failure){*outcome, value_bytes}, true);
}

static tp_handle *latest_environment(tp_link *link)
{
    return tp_pool_environment(link->pool);
}

static void sample(tp_link *link, const tp_buffer *taken)
{
    tp_sample_record(seat_of(link), taken->bytes);
}

static void run_thread(void *argument)
{
    worker_thread *self = argument;
    tp_this_worker = &self->worker;
    /* A new thread reads php.ini's settings again. Their warnings are no news, and it has no engine to report them. */
    self->worker.is_quiet = true;
    tp_engine_attach_thread(self->builtins);
    self->worker.is_quiet = false;
    tp_heap_start_gauging();
    tp_worker_main(&self->worker);
    /* The seat is left first, so that the owner can stop the timers while this thread shuts its engine down. */
    tp_seat_leave(self->seat);
    tp_engine_detach_thread();
    tp_heap_stop_gauging();
}

static int fill(tp_seat *seat)
{
    worker_thread *self = seat->backend_state;
    int error = TP_CHAOS_FAILS("thread.start") ? EAGAIN : tp_thread_start(&self->thread, STACK_SIZE, run_thread, self);
    self->has_thread = !error;
    return error;
}

static void vacate(tp_seat *seat)
{
    worker_thread *self = seat->backend_state;
    if (self->has_thread) {
        tp_thread_join(&self->thread);
        self->has_thread = false;
    }
}

static int start(tp_seat *seat)
{
    static const tp_link_calls calls = {take, finish, expire, report_failure, break_seat, latest_environment, sample};
    worker_thread *self = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*self));
    self->link = (tp_link){&calls,      &self->control, &seat->waiter,      seat->pool->settings,
                           seat->index, seat->pool,     &tp_seat_lane_calls};
    self->seat = seat;
    self->builtins = tp_engine_builtins();
    seat->control = &self->control;
    seat->backend_state = self;
    tp_worker_init(&self->worker, &self->link);
    if (seat->lanes) {
        tp_seat_use_stop_slots(seat, NULL);
        tp_lanes_create(&self->worker);
    }
    int error = seat->left ? 0 : fill(seat);
    if (error) {
        tp_lanes_free(&self->worker);
        tp_free(TP_MEM_SCHEDULER, self, sizeof(*self));
    }
    return error;
}

static void join(tp_seat *seat)
{
    worker_thread *self = seat->backend_state;
    vacate(seat);
    tp_lanes_free(&self->worker);
    tp_worker_destroy(&self->worker);
    tp_free(TP_MEM_SCHEDULER, self, sizeof(*self));
}

static void nudge(tp_seat *seat)
{
    tp_lanes_nudge(&((worker_thread *)seat->backend_state)->worker);
}

static bool is_stuck(tp_seat *seat, tp_stuck_report *report)
{
    return tp_lanes_are_stuck(&((worker_thread *)seat->backend_state)->worker, &seat->waiter, report);
}

static void abandon(tp_seat *seat, tp_abandon_scope scope)
{
    if (scope == TP_ABANDON_EVERYWHERE) {
        tp_waiter_abandon(&seat->waiter);
    }
}

const tp_backend tp_thread_backend = {.name = "Threads",
                                      .worker_noun = "thread",
                                      .start = start,
                                      .fill = fill,
                                      .vacate = vacate,
                                      .join = join,
                                      .nudge = nudge,
                                      .is_stuck = is_stuck,
                                      .abandon = abandon};
