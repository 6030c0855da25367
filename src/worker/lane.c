#include "worker/lane.h"

#include "zend_exceptions.h"
#include "zend_interfaces.h"

#include "base/fork.h"
#include "code/source.h"
#include "engine/frames.h"
#include "engine/heap.h"
#include "worker/fibers.h"
#include "worker/run.h"
#include "worker/served.h"

_Thread_local tp_lane *tp_this_lane;

/* What the thread had when it entered a lane from outside all lanes. */
static _Thread_local struct {
    tp_worker *worker;
    const tp_scheduler *scheduler;
    tp_meter meter;
    bool has_run_fibers;
    size_t fiber_count;
} outside;

static void add_to_woken(tp_lane *lane)
{
    tp_woken_lanes *woken = lane->woken;
    tp_mutex_lock(&woken->lock);
    if (!tp_list_holds(&woken->list, &lane->in_woken)) {
        tp_list_append(&woken->list, &lane->in_woken);
        woken->count++;
    }
    tp_mutex_unlock(&woken->lock);
}

tp_lane *tp_lane_take_woken(tp_woken_lanes *woken)
{
    tp_mutex_lock(&woken->lock);
    tp_list_node *node = woken->list.first;
    if (node) {
        tp_list_remove(&woken->list, node);
        woken->count--;
    }
    tp_mutex_unlock(&woken->lock);
    return node ? TP_CONTAINER_OF(node, tp_lane, in_woken) : NULL;
}

static void wake(tp_waiter *waiter)
{
    tp_lane *lane = TP_CONTAINER_OF(waiter, tp_lane, waiter);
    add_to_woken(lane);
    tp_waiter_wake(lane->worker.host->link->waiter);
}

static tp_time wake_on_time(tp_timer *timer, tp_time now)
{
    (void)now;
    tp_lane *lane = TP_CONTAINER_OF(timer, tp_lane, timer);
    wake(&lane->waiter);
    return TP_NEVER;
}

/*
 * The engine forbids switching fibers in some destructors, for the sake of code that does not expect it. A lane is a
 * worker of its own to the program, so the ban applies to each lane separately.
 */
static unsigned lift_switch_ban(void)
{
    unsigned depth = 0;
    for (; zend_fiber_switch_blocked(); depth++) {
        zend_fiber_switch_unblock();
    }
    return depth;
}

static void restore_switch_ban(unsigned depth)
{
    for (; depth; depth--) {
        zend_fiber_switch_block();
    }
}

static void switch_context(zend_fiber_transfer *transfer)
{
    unsigned ban = lift_switch_ban();
    const zend_op *thrown_at = EG(opline_before_exception);
    zend_fiber_switch_context(transfer);
    EG(opline_before_exception) = thrown_at;
    restore_switch_ban(ban);
}

static void park(tp_lane *lane)
{
    zend_fiber_transfer transfer = {.context = lane->fiber->caller};
    ZVAL_NULL(&transfer.value);
    /* The Fiber keeps its `caller`, so the engine takes it to be running, and lets no program resume it. */
    lane->parked_at = EG(current_fiber_context);
    switch_context(&transfer);
    if (transfer.flags & ZEND_FIBER_TRANSFER_FLAG_BAILOUT) {
        zend_bailout();
    }
}

/* The tasks of a served pool are different clients', so they must not see each other's settings. */
static void park_with_own_settings(tp_lane *lane)
{
    tp_served_settings own = {0};
    if (lane->worker.run.options.is_served) {
        tp_served_pause(&own);
    }
    park(lane);
    tp_served_resume(&own);
}

/* Without a waiter, a task runs Revolt's loop itself, and that loop sleeps in usleep(). Only one task can run it. */
static bool may_be_running_loop(const tp_lane *lane)
{
    return EG(active_fiber) && !lane->worker.loop_fiber &&
           zend_hash_str_exists(EG(class_table), ZEND_STRL("revolt\\eventloop"));
}

static bool accepts(tp_blocked_on blocked_on)
{
    const tp_worker *worker = &tp_this_lane->worker;
    /* Another task would find a class that is being loaded to be missing. */
    bool is_loading = worker->stopper.is_inheriting || (!worker->is_inline && tp_is_autoloading());
    return worker->fork_generation == tp_fork_generation && !EG(exception) && !worker->fatal.size && !is_loading &&
           !(blocked_on == TP_NOT_BLOCKED && may_be_running_loop(tp_this_lane));
}

static void suspend(tp_suspension *suspension, tp_time until)
{
    tp_lane *lane = suspension->scheduler_state = tp_this_lane;
    tp_time start = tp_now();
    bool has_timer = until > start && until != TP_NEVER;
    TP_POKE(lane->is_polling, suspension->is_polling);
    lane->blocked_on = until == TP_NEVER || suspension->is_polling ? suspension->condition->blocked_on : TP_NOT_BLOCKED;
    if (has_timer) {
        tp_timer_arm(&lane->timer, until);
    } else if (until <= start) {
        wake(&lane->waiter);
    }
    park_with_own_settings(lane);
    lane->blocked_on = TP_BLOCKED_ON_CHANNEL;
    TP_POKE(lane->is_polling, false);
    if (has_timer) {
        tp_timer_cancel(&lane->timer);
    }
    if (suspension->condition->blocked_on != TP_NOT_BLOCKED) {
        tp_meter_add_wait(tp_now() - start);
    }
}

static void resume(tp_suspension *suspension)
{
    add_to_woken(suspension->scheduler_state);
}

static const tp_scheduler scheduler = {.accepts = accepts, .suspend = suspend, .resume = resume, .is_for_lanes = true};

static void leave(tp_lane *lane)
{
    tp_worker *worker = &lane->worker;
    const tp_link *link = worker->host->link;
    link->lanes->enter(link, NULL);
    TP_POKE(worker->stopper.is_away, true);
    TP_POKE(worker->host->sampler.in_task, false);
    lane->left_at = TP_PEEK(worker->stopper.noticed_at) ? tp_now() : 0;
    lane->has_run_fibers = tp_has_run_fibers;
    tp_output_swap(&lane->output);
    tp_builtin_state_swap(&lane->builtins);
    tp_sources_swap(&lane->sources);
    tp_meter_suspend(&lane->meter);
    if (!worker->is_inline && (lane->heap_limit = tp_heap_task_limit())) {
        lane->heap_reserved = zend_memory_usage(true);
        tp_heap_set_task_limit(0);
    }
    if (worker->traces_allocations) {
        tp_heap_trace(NULL);
    }
    /* A waiter that the task has set belongs to the whole thread. */
    if (tp_this_scheduler != &scheduler) {
        outside.scheduler = tp_this_scheduler;
    }
}

/* The time that a stopped task has spent behind other tasks must not count towards the bailout, which fails them all.
 */
static void discount_absence(tp_lane *lane)
{
    tp_stopper *stopper = &lane->worker.stopper;
    tp_time noticed_at = stopper->noticed_at;
    tp_time now = noticed_at ? tp_now() : 0;
    if (now - noticed_at > TP_STOP_GRACE) {
        stopper->noticed_at = TP_MIN(noticed_at + now - lane->left_at, now - TP_STOP_GRACE - 1);
    }
}

static void enter(tp_lane *lane)
{
    tp_worker *worker = &lane->worker;
    const tp_link *link = worker->host->link;
    bool is_in_task = lane->meter.metrics != NULL;
    link->lanes->enter(link, &lane->job);
    discount_absence(lane);
    TP_POKE(worker->stopper.is_away, false);
    TP_POKE(worker->host->sampler.in_task, is_in_task);
    tp_has_run_fibers = lane->has_run_fibers;
    tp_output_swap(&lane->output);
    tp_builtin_state_swap(&lane->builtins);
    tp_sources_swap(&lane->sources);
    tp_meter_continue(&lane->meter);
    if (lane->heap_limit) {
        tp_heap_set_task_limit(lane->heap_limit + zend_memory_usage(true) - lane->heap_reserved);
    }
    if (worker->traces_allocations && is_in_task && !CG(unclean_shutdown)) {
        tp_heap_trace(&worker->run.allocations);
    }
    tp_this_scheduler = &scheduler;
    tp_worker_switch(worker);
}

static void switch_lane(tp_lane *lane)
{
    if (lane == tp_this_lane) {
        return;
    }
    if (tp_this_lane) {
        leave(tp_this_lane);
    } else {
        outside.worker = tp_this_worker;
        outside.scheduler = tp_this_scheduler;
        outside.has_run_fibers = tp_has_run_fibers;
        tp_meter_suspend(&outside.meter);
    }
    tp_this_lane = lane;
    if (lane) {
        enter(lane);
    } else {
        tp_meter_continue(&outside.meter);
        tp_has_run_fibers = outside.has_run_fibers;
        tp_this_scheduler = outside.scheduler;
        tp_worker_switch(outside.worker);
    }
}

static tp_lane *lane_of_function(const zend_function *function)
{
    return TP_CONTAINER_OF((zend_internal_function *)function, tp_lane, function);
}

/* A fiber that an event loop has seen serves one job, since the loop may keep values or wake-ups for it. */
static ZEND_NAMED_FUNCTION(run_jobs)
{
    (void)return_value;
    tp_lane *lane = lane_of_function(EX(func));
    tp_base_frame base;
    tp_frames_push_base(&base);
    while (lane->is_busy) {
        EG(active_fiber) = lane->worker.loop_fiber = outside.scheduler && !tp_block_is_parking() ? lane->fiber : NULL;
        if (!lane->run(lane) || lane->worker.loop_fiber) {
            break;
        }
        park(lane);
    }
    /* The engine may handle an interrupt on the way out, when there is nothing to stop and no frame below the fiber. */
    TP_POKE(lane->worker.stopper.is_away, true);
    lane->fiber->stack_bottom->prev_execute_data = NULL;
    EG(active_fiber) = lane->fiber;
    EG(current_execute_data) = execute_data;
}

void tp_lane_note_switch(const zend_fiber_context *to)
{
    while (outside.fiber_count && to && to->kind == zend_ce_fiber) {
        const zend_fiber *fiber = zend_fiber_from_context((zend_fiber_context *)to);
        const zend_function *function = fiber->fci_cache.function_handler;
        if (function && function->type == ZEND_INTERNAL_FUNCTION && function->internal_function.handler == run_jobs) {
            switch_lane(lane_of_function(function));
            return;
        }
        to = fiber->caller;
    }
    /* Any other context is a further stack for the code that is running. */
    if (to == EG(main_fiber_context)) {
        switch_lane(NULL);
    }
}

/* Takes over the transfer's value. */
static void switch_into(tp_lane *lane, zend_fiber_transfer *transfer)
{
    tp_lane *before = tp_this_lane;
    transfer->context = lane->parked_at ? lane->parked_at : lane->fiber->previous;
    lane->parked_at = NULL;
    lane->fiber->caller = EG(current_fiber_context);
    switch_lane(lane);
    switch_context(transfer);
    switch_lane(before);
    if (transfer->flags & ZEND_FIBER_TRANSFER_FLAG_BAILOUT) {
        zend_bailout();
    }
    zval_ptr_dtor(&transfer->value);
}

static void unpark(tp_lane *lane, uint8_t flags)
{
    zend_fiber_transfer transfer = {.flags = flags};
    ZVAL_NULL(&transfer.value);
    switch_into(lane, &transfer);
}

static void release_fiber(tp_lane *lane)
{
    zend_fiber *fiber = lane->fiber;
    if (fiber) {
        lane->fiber = lane->worker.loop_fiber = NULL;
        lane->meter.metrics = NULL;
        lane->heap_limit = 0;
        outside.fiber_count--;
        /* A program may still have the Fiber, which must not point to the lane any more. */
        fiber->fci_cache = empty_fcall_info_cache;
        tp_output_state_free(&lane->output);
        OBJ_RELEASE(&fiber->std);
    }
}

static void create_fiber(tp_lane *lane)
{
    zval object;
    object_init_ex(&object, zend_ce_fiber);
    lane->fiber = (zend_fiber *)Z_OBJ(object);
    lane->fiber->fci = (zend_fcall_info){.size = sizeof(zend_fcall_info)};
    lane->fiber->fci_cache = (zend_fcall_info_cache){.function_handler = (zend_function *)&lane->function};
    /* At the end of a script the engine would unwind the fiber, while the pool still has its task to finish. */
    GC_ADD_FLAGS(Z_OBJ(object), IS_OBJ_DESTRUCTOR_CALLED);
    tp_output_state_init(&lane->output);
    lane->builtins = (tp_builtin_state){0};
    lane->sources = (tp_text){0};
    tp_stopper_attach(&lane->worker.stopper, true);
    outside.fiber_count++;
}

bool tp_lane_start(tp_lane *lane)
{
    if (lane->parked_at) {
        unpark(lane, 0);
        return true;
    }
    tp_lane *before = tp_this_lane;
    release_fiber(lane);
    /* The engine could otherwise defer the memory limit's error, and then refuse to start the fiber. */
    tp_heap_require_room(2 * ZEND_FIBER_VM_STACK_SIZE);
    if (EG(exception)) {
        zend_bailout();
    }
    create_fiber(lane);
    unsigned ban = lift_switch_ban();
    zend_call_method(&lane->fiber->std, zend_ce_fiber, NULL, ZEND_STRL("start"), NULL, 0, NULL, NULL);
    restore_switch_ban(ban);
    switch_lane(before);
    return lane->fiber->context.status != ZEND_FIBER_STATUS_INIT;
}

bool tp_lane_is_in_event_loop(const tp_lane *lane)
{
    return lane->fiber && lane->fiber->context.status == ZEND_FIBER_STATUS_SUSPENDED && !lane->fiber->caller;
}

void tp_lane_continue(tp_lane *lane)
{
    tp_stopper *stopper = &lane->worker.stopper;
    if (lane->is_busy && lane->parked_at) {
        unpark(lane, 0);
    } else if (lane->is_busy && tp_lane_is_in_event_loop(lane) && tp_stop_is_wanted(stopper)) {
        if (!stopper->noticed_at) {
            stopper->noticed_at = lane->left_at = tp_now();
        }
        if (!tp_stopper_spares(stopper, lane->fiber->execute_data)) {
            zend_fiber_transfer transfer = {.flags = ZEND_FIBER_TRANSFER_FLAG_ERROR};
            ZVAL_OBJ(&transfer.value, zend_create_graceful_exit());
            switch_into(lane, &transfer);
        }
    }
}

void tp_lane_end(tp_lane *lane, bool bails_out)
{
    if (lane->parked_at || tp_lane_is_in_event_loop(lane)) {
        unpark(lane, bails_out || lane->is_busy ? ZEND_FIBER_TRANSFER_FLAG_BAILOUT : 0);
    }
    release_fiber(lane);
    tp_timer_cancel(&lane->timer);
    tp_stopper_attach(&lane->worker.stopper, false);
    tp_buffer_free(&lane->worker.fatal);
}

static tp_link *host_link(tp_link *link)
{
    return ((tp_lane *)link)->worker.host->link;
}

static void expire(tp_link *link)
{
    host_link(link)->lanes->expire(host_link(link), &((tp_lane *)link)->job);
}

static tp_handle *latest_environment(tp_link *link)
{
    return host_link(link)->calls->latest_environment(host_link(link));
}

tp_lane *tp_lane_create(tp_worker *host, unsigned number, tp_woken_lanes *woken)
{
    static const tp_link_calls calls = {.expire = expire, .latest_environment = latest_environment};
    tp_lane *lane = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*lane));
    lane->link = *host->link;
    lane->link.calls = &calls;
    lane->link.waiter = &lane->waiter;
    lane->waiter.wake = wake;
    lane->timer.fire = wake_on_time;
    lane->job.lane = number;
    lane->woken = woken;
    lane->blocked_on = TP_BLOCKED_ON_CHANNEL;
    lane->function = (zend_internal_function){
        .type = ZEND_INTERNAL_FUNCTION, .function_name = ZSTR_EMPTY_ALLOC(), .handler = run_jobs};
    tp_worker_init_lane(&lane->worker, &lane->link, host);
    tp_run_init(&lane->worker.run);
    return lane;
}

void tp_lane_free(tp_lane *lane)
{
    tp_worker_destroy(&lane->worker);
    tp_free(TP_MEM_SCHEDULER, lane, sizeof(*lane));
}
