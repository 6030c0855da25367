#include "worker/lanes.h"

#include "zend_exceptions.h"

#include "base/fork.h"
#include "engine/frames.h"
#include "value/shared.h"
#include "value/format.h"
#include "worker/lane.h"
#include "worker/run.h"

/* A turn starts no more tasks than this, so that the wait that gave it can end in good time. */
#define MOST_STARTS_PER_TURN 64
/* A task that will time out within this time is not taken to be in a deadlock. */
#define SHORT_WAIT TP_SECOND

typedef struct tp_lanes {
    tp_list_node node;
    tp_worker *worker;
    /* Null unless the host is inline. */
    void (*leave)(tp_worker *host);
    tp_woken_lanes woken;
    tp_lane *first_free;
    unsigned busy_count;
    int64_t tasks_taken;
    uint64_t last_round;
    /* TP_ORDER_NONE while the host takes tasks. */
    tp_order ending;
    /* The next result must tell the pool that the worker starts afresh. */
    bool owes_restart;
    bool is_in_turn, is_in_good_order, has_failed, has_exited, began_after_failure;
    /* Lanes are made as they are needed, and last as long as the host. */
    _Atomic unsigned count;
    tp_lane *all[];
} tp_lanes;

static _Thread_local struct {
    tp_list hosts;
    uint64_t rounds, changes;
} thread;

static size_t size_for(const tp_worker *host)
{
    return sizeof(tp_lanes) + host->settings.concurrency * sizeof(tp_lane *);
}

void tp_lanes_create(tp_worker *host)
{
    host->lanes = tp_alloc_or_abort(TP_MEM_SCHEDULER, size_for(host));
    host->lanes->worker = host;
    tp_mutex_init(&host->lanes->woken.lock);
}

void tp_lanes_free(tp_worker *host)
{
    tp_lanes *self = host->lanes;
    if (self) {
        /* A lane's timer may use the list of woken lanes, so all are cancelled before any lane is freed. */
        for (unsigned i = 0; i < self->count; i++) {
            tp_timer_cancel(&self->all[i]->worker.stopper.timer);
        }
        for (unsigned i = 0; i < self->count; i++) {
            tp_lane_free(self->all[i]);
        }
        tp_mutex_destroy(&self->woken.lock);
        tp_free(TP_MEM_SCHEDULER, self, size_for(host));
        host->lanes = NULL;
    }
}

void tp_lanes_nudge(tp_worker *host)
{
    for (unsigned i = 0; host->lanes && i < host->lanes->count; i++) {
        tp_lane *lane = host->lanes->all[i];
        if (lane->is_busy && tp_stop_is_wanted(&lane->worker.stopper)) {
            tp_stopper_nudge(&lane->worker.stopper);
        }
    }
    if (!host->is_inline) {
        tp_worker_nudge(host);
    }
}

static size_t count_woken(tp_lanes *self)
{
    tp_mutex_lock(&self->woken.lock);
    size_t count = self->woken.count;
    tp_mutex_unlock(&self->woken.lock);
    return count;
}

static bool has_timeout(tp_stopper *stopper)
{
    return stopper->deadline != TP_NEVER || stopper->inner_timeouts;
}

static bool is_lane_stuck(tp_lane *lane, tp_time soon, tp_stuck_report *report)
{
    tp_stopper *stopper = &lane->worker.stopper;
    tp_blocked_on blocked_on = lane->blocked_on;
    tp_stuck_report_add(report, &(tp_stuck_report){.blocked_on = blocked_on,
                                                   .is_polling = lane->is_polling,
                                                   .may_end_by_itself = has_timeout(stopper)});
    return blocked_on != TP_NOT_BLOCKED && stopper->deadline > soon && !tp_stop_is_wanted(stopper);
}

bool tp_lanes_are_stuck(tp_worker *host, tp_waiter *waiter, tp_stuck_report *report)
{
    tp_stuck_report own = {.may_end_by_itself = has_timeout(&host->stopper)};
    bool is_stuck = !waiter || tp_waiter_is_stuck(waiter, &own);
    if (host->lanes) {
        tp_time soon = tp_now() + SHORT_WAIT;
        /* The host's own wait always counts as one for a channel, so only the lanes can say what they wait for. */
        own.blocked_on = TP_BLOCKED_ON_POOL;
        for (unsigned i = 0; is_stuck && i < host->lanes->count; i++) {
            tp_lane *lane = host->lanes->all[i];
            is_stuck = !lane->is_busy || is_lane_stuck(lane, soon, &own);
        }
        is_stuck = is_stuck && !count_woken(host->lanes);
    }
    tp_stuck_report_add(report, &own);
    return is_stuck && !tp_stop_is_wanted(&host->stopper);
}

static bool has_seen_bailout(const tp_lanes *self)
{
    return self->has_failed || (CG(unclean_shutdown) && !self->began_after_failure);
}

static void renew(tp_lanes *self)
{
    if (self->ending == TP_ORDER_NONE && !self->leave) {
        self->ending = TP_ORDER_RENEW;
        self->owes_restart = true;
    }
}

static void finish(tp_lanes *self, tp_lane *lane, tp_result *result)
{
    const tp_link *link = self->worker->link;
    int64_t max_heap = self->worker->settings.max_heap;
    if (max_heap && tp_shared_unused_exceeds(max_heap - result->metrics.heap_bytes)) {
        renew(self);
    }
    result->restarts = self->owes_restart;
    self->owes_restart = false;
    link->lanes->finish(link, &lane->job, result);
    lane->is_busy = false;
    lane->next_free = self->first_free;
    self->first_free = lane;
    self->busy_count--;
    if (!self->is_in_turn) {
        tp_waiter_wake(link->waiter);
    }
}

static bool run_job(tp_lane *lane)
{
    tp_worker *worker = &lane->worker;
    tp_worker *host = worker->host;
    tp_lanes *self = host->lanes;
    worker->traces_allocations = !worker->is_inline && tp_ini_flag("taskpool.trace_allocations");
    TP_POKE(host->sampler.in_task, true);
    bool can_go_on = tp_run_job(worker, &lane->job.job, false);
    TP_POKE(host->sampler.in_task, false);
    tp_worker_exit_if_forked(worker);
    bool is_fatal = worker->fatal.size || has_seen_bailout(self);
    if (worker->is_inline && worker->run.result.phase == TP_WORKER_DIED) {
        /* The script ends as the task did, so there is no failure to warn of. */
        self->has_exited = !is_fatal;
        worker->run.result.phase = TP_CANCELLED;
    } else if (!can_go_on) {
        self->is_in_good_order = false;
        renew(self);
    }
    if (is_fatal && !host->fatal.size) {
        tp_buffer_put(&host->fatal, worker->fatal.bytes, worker->fatal.size);
    }
    self->has_failed |= is_fatal;
    finish(self, lane, &worker->run.result);
    if (is_fatal) {
        zend_bailout();
    }
    return can_go_on;
}

/* Null if every lane is busy. */
static tp_lane *find_free_lane(tp_lanes *self)
{
    unsigned count = self->count;
    if (!self->first_free && count < self->worker->settings.concurrency) {
        self->first_free = self->all[count] = tp_lane_create(self->worker, count, &self->woken);
        self->first_free->run = run_job;
        self->count++;
    }
    return self->first_free;
}

static void refuse(tp_lanes *self, tp_lane *lane, const char *summary)
{
    tp_result result = {.phase = TP_WORKER_DIED, .outcome = tp_outcome_of_summary(tp_text_of(summary))};
    finish(self, lane, &result);
}

static void start(tp_lanes *self, tp_lane *lane)
{
    int64_t max_tasks = self->worker->settings.max_tasks;
    self->first_free = lane->next_free;
    self->busy_count++;
    lane->is_busy = true;
    self->tasks_taken += lane->job.job.items;
    if (max_tasks && self->tasks_taken >= max_tasks) {
        renew(self);
    }
    if (self->has_failed) {
        refuse(self, lane, "The script has had a fatal error");
    } else if (!tp_lane_start(lane)) {
        if (!EG(exception) || !instanceof_function(EG(exception)->ce, zend_ce_throwable)) {
            zend_bailout();
        }
        zend_clear_exception();
        refuse(self, lane, "Memory ran out for the task's stack (see fiber.stack_size and vm.max_map_count)");
    }
}

/* Returns whether there may be more to take. */
static bool take_tasks(tp_lanes *self)
{
    const tp_link *link = self->worker->link;
    for (unsigned left = MOST_STARTS_PER_TURN; left && !self->has_exited; left--) {
        tp_lane *lane = self->ending == TP_ORDER_NONE ? find_free_lane(self) : NULL;
        self->worker->has_free_lane = lane != NULL;
        tp_order order = lane ? link->lanes->try_take(link, &lane->job, !self->busy_count) : TP_ORDER_NONE;
        /* A running task may yet be retried, so the host leaves only when it has none. */
        if (order == TP_ORDER_NONE || (order == TP_ORDER_LEAVE && self->busy_count)) {
            return false;
        }
        if (order == TP_ORDER_RUN) {
            start(self, lane);
        } else if (order == TP_ORDER_LEAVE || !self->leave) {
            self->ending = order;
        }
    }
    return true;
}

static zend_never_inline void end_lane(tp_lane *lane, bool bails_out)
{
    zend_execute_data *frame = EG(current_execute_data);
    zend_try
    {
        tp_lane_end(lane, bails_out);
    }
    zend_catch
    {
        EG(current_execute_data) = frame;
        tp_lane_end(lane, bails_out);
    }
    zend_end_try();
}

/* A lane that is still busy fails with the cause of the host's failure. */
static void end_lanes(tp_lanes *self)
{
    tp_buffer *cause = &self->worker->fatal;
    /* Memory can run out in a new fiber before its job has begun. */
    for (unsigned i = 0; self->has_failed && !cause->size && i < self->count; i++) {
        tp_buffer_put(cause, self->all[i]->worker.fatal.bytes, self->all[i]->worker.fatal.size);
    }
    for (unsigned i = 0; i < self->count; i++) {
        tp_lane *lane = self->all[i];
        if (lane->is_busy && cause->size) {
            tp_buffer_printf(&lane->worker.fatal, "%.*s (in other code that this worker ran at the same time)",
                             (int)cause->size, (const char *)cause->bytes);
        }
        end_lane(lane, self->has_failed);
        /* A fatal error came before the lane's fiber could start. */
        if (lane->is_busy) {
            refuse(self, lane, "The worker's memory limit left no room for one more task at once");
        }
    }
}

static bool has_ended(const tp_lanes *self)
{
    return self->ending != TP_ORDER_NONE && !self->busy_count;
}

static void run_lanes(void *context)
{
    tp_lanes *self = context;
    if (has_seen_bailout(self)) {
        self->has_failed = true;
        end_lanes(self);
    }
    for (size_t left = count_woken(self); left && !self->has_exited; left--) {
        tp_lane_continue(tp_lane_take_woken(&self->woken));
    }
    if (take_tasks(self) || count_woken(self)) {
        tp_waiter_wake(self->worker->link->waiter);
    }
}

static void stop_serving(tp_lanes *self)
{
    end_lanes(self);
    tp_list_remove(&thread.hosts, &self->node);
    thread.changes++;
    if (!thread.hosts.first) {
        tp_suspensions_set_runner(NULL);
    }
}

static void take_turn(tp_lanes *self)
{
    self->is_in_turn = true;
    zend_try
    {
        tp_run_aside_from_exception(run_lanes, self);
    }
    zend_catch
    {
        self->is_in_turn = false;
        self->has_failed = true;
        zend_bailout();
    }
    zend_end_try();
    self->is_in_turn = false;
    bool exits = self->has_exited;
    self->has_exited = false;
    if (self->leave && has_ended(self)) {
        stop_serving(self);
        self->leave(self->worker);
    }
    if (exits && !EG(exception)) {
        zend_throw_unwind_exit();
    }
}

/* A task that blocks its thread keeps its neighbours waiting, but not the inline pools that it may be waiting for. */
static bool may_take_turn(const tp_lanes *self)
{
    return !self->is_in_turn && self->worker->fork_generation == tp_fork_generation &&
           (!tp_this_lane || (self->leave && tp_this_lane->worker.host != self->worker));
}

static void give_turns(void)
{
    uint64_t round = ++thread.rounds;
    const zend_object *pending = EG(exception);
    for (tp_list_node *node = thread.hosts.first; node && EG(exception) == pending;) {
        tp_lanes *host = (tp_lanes *)node;
        uint64_t changes = thread.changes;
        if (host->last_round < round && may_take_turn(host)) {
            host->last_round = round;
            take_turn(host);
        }
        /* A turn can run any code, which may end any host. */
        node = thread.changes == changes ? node->next : thread.hosts.first;
    }
}

static void begin_serving(tp_lanes *self)
{
    self->ending = TP_ORDER_NONE;
    self->tasks_taken = 0;
    self->last_round = 0;
    self->is_in_good_order = true;
    self->owes_restart = self->has_failed = self->has_exited = false;
    self->began_after_failure = CG(unclean_shutdown);
    for (unsigned i = 0; i < self->count; i++) {
        self->all[i]->worker.is_half_set_up = false;
    }
    tp_list_append(&thread.hosts, &self->node);
    tp_suspensions_set_runner(give_turns);
    tp_waiter_wake(self->worker->link->waiter);
}

void tp_lanes_serve_inline(tp_worker *host, void (*leave)(tp_worker *host))
{
    host->lanes->leave = leave;
    begin_serving(host->lanes);
}

void tp_lanes_abandon_event_loop(tp_worker *host)
{
    for (unsigned i = 0; i < host->lanes->count; i++) {
        tp_lane *lane = host->lanes->all[i];
        if (lane->is_busy && tp_lane_is_in_event_loop(lane)) {
            *tp_stop_slot(host->link->control, lane->job.job.run) = lane->job.job.run;
        }
    }
    tp_lanes_nudge(host);
}

typedef struct {
    const tp_lanes *host;
    const tp_scheduler *scheduler;
} host_wait;

static bool is_wait_over(void *context)
{
    const host_wait *wait = context;
    return has_ended(wait->host) || tp_this_scheduler != wait->scheduler;
}

/* The event loop has let an exception or an exit() through, and cannot resume the tasks that it has suspended. */
static void fail_with_exception(tp_worker *host)
{
    zend_object *exception = EG(exception);
    if (zend_is_unwind_exit(exception) && !host->fatal.size) {
        tp_buffer_printf(&host->fatal, "exit(%d) was called in a callback of the event loop", EG(exit_status));
    } else if (instanceof_function(exception->ce, zend_ce_throwable)) {
        const zval *message = OBJ_PROP_NUM(exception, TP_THROWABLE_MESSAGE);
        tp_buffer_printf(&host->fatal, "The event loop threw %s: %s", ZSTR_VAL(exception->ce->name),
                         Z_TYPE_P(message) == IS_STRING ? Z_STRVAL_P(message) : "");
    }
    zend_objects_store_mark_destructed(&EG(objects_store));
    zend_clear_exception();
    zend_bailout();
}

static void wait_until_ended(tp_lanes *self)
{
    /* The wait counts as one for a channel, so that a deadlock ends the channel waits of the lanes. */
    static const tp_condition over = {is_wait_over, tp_watch_nothing, TP_BLOCKED_ON_CHANNEL};
    tp_worker *host = self->worker;
    while (!has_ended(self)) {
        tp_block(&over, &(host_wait){self, tp_this_scheduler}, TP_NEVER);
        tp_worker_exit_if_forked(host);
        if (EG(exception) && zend_is_graceful_exit(EG(exception)) && tp_stop_is_wanted(&host->stopper)) {
            /* The pool is aborted. That ends every wait at once, while the lanes have yet to unwind. */
            zend_clear_exception();
            tp_suspensions_dispatch();
            tp_park(&host->link->waiter->parker, has_ended(self) ? 0 : tp_now() + TP_MILLISECOND);
        } else if (EG(exception)) {
            fail_with_exception(host);
        }
    }
}

static void report_unheard_failure(tp_worker *host)
{
    tp_message outcome = tp_outcome_of_summary((tp_text){(const char *)host->fatal.bytes, host->fatal.size});
    host->link->calls->report_failure(host->link, &outcome, 0);
}

tp_order tp_lanes_serve(tp_worker *host, bool *in_good_order)
{
    tp_lanes *self = host->lanes;
    begin_serving(self);
    tp_stopper_begin(&host->stopper, 0);
    zend_try
    {
        wait_until_ended(self);
    }
    zend_catch
    {
        if (self->is_in_good_order && !self->busy_count && host->fatal.size) {
            report_unheard_failure(host);
        }
        self->has_failed = true;
        self->is_in_good_order = false;
        renew(self);
    }
    zend_end_try();
    stop_serving(self);
    tp_stopper_end(&host->stopper);
    *in_good_order = self->is_in_good_order;
    return self->ending;
}
