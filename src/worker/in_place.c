#include "worker/in_place.h"

#include "engine/frames.h"
#include "engine/heap.h"
#include "engine/stack.h"
#include "observe/meter.h"
#include "worker/inner_timeout.h"
#include "worker/output.h"
#include "worker/run.h"

/* A level takes a few kilobytes of the C stack, so this many fit in a fiber's stack too. */
#define LEVELS_PER_STACK 64

typedef struct {
    tp_worker *worker;
    const tp_job *job;
    bool can_go_on;
} inner_job;

/* What the inner job would overwrite. The run points into itself, and is valid again once it is copied back. */
typedef struct {
    tp_run run;
    tp_meter meter;
    tp_inner_timeout timeout;
    tp_outer_output output;
    size_t heap_limit;
    zend_execute_data *frame;
    zend_fiber *fiber;
    void (*end_dropped_pools)(bool has_failed);
} outer_job;

bool tp_in_place_require_room(const tp_worker *worker)
{
    if (worker->stopper.depth == TP_DEEPEST_IN_PLACE) {
        zend_throw_error(NULL,
                         "Tasks that wait for their own tasks are nested %d deep in one worker, which is the limit",
                         TP_DEEPEST_IN_PLACE);
    }
    return !EG(exception);
}

static void put_aside(tp_worker *worker, outer_job *outer)
{
    outer->run = worker->run;
    worker->run = (tp_run){0};
    tp_run_init(&worker->run);
    tp_meter_pause(&outer->meter);
    tp_inner_timeout_begin(&outer->timeout, &worker->stopper);
    outer->output = tp_output_enter_inner();
    outer->heap_limit = tp_heap_task_limit();
    outer->frame = EG(current_execute_data);
    /* The inner job must not suspend a fiber that the outer one made. */
    outer->fiber = EG(active_fiber);
    EG(active_fiber) = outer->fiber == worker->loop_fiber ? outer->fiber : NULL;
    outer->end_dropped_pools = worker->end_dropped_pools;
    worker->end_dropped_pools = NULL;
}

static void put_back(tp_worker *worker, outer_job *outer, tp_result *result)
{
    *result = worker->run.result;
    if (tp_inner_timeout_end(&outer->timeout) && result->phase == TP_CANCELLED) {
        result->phase = TP_TIMED_OUT;
    }
    worker->run = outer->run;
    tp_meter_resume(&outer->meter, &result->metrics);
    tp_output_leave_inner(&outer->output);
    tp_heap_set_task_limit(outer->heap_limit);
    EG(current_execute_data) = outer->frame;
    EG(active_fiber) = outer->fiber;
    worker->end_dropped_pools = outer->end_dropped_pools ? outer->end_dropped_pools : worker->end_dropped_pools;
    TP_POKE(worker->sampler.in_task, true);
    if (worker->traces_allocations && !CG(unclean_shutdown)) {
        tp_heap_trace(&worker->run.allocations);
    }
}

static void run_inner(void *context)
{
    inner_job *inner = context;
    tp_base_frame base;
    tp_frames_push_base(&base);
    inner->can_go_on = tp_run_job(inner->worker, inner->job, true);
}

/* The outer job's WorkerError needs the cause, and the engine has reported none for an exit() or a task's limit. */
static void keep_cause(tp_worker *worker, const tp_result *result)
{
    tp_task inner = {.outcome = result->outcome, .metrics = result->metrics};
    tp_text cause = tp_trailer_of(&inner).summary;
    if (!worker->fatal.size) {
        tp_buffer_put(&worker->fatal, cause.bytes, cause.size);
    }
}

bool tp_run_in_place(tp_worker *worker, const tp_job *job, tp_result *result)
{
    outer_job outer;
    inner_job inner = {worker, job, true};
    put_aside(worker, &outer);
    if (worker->stopper.depth % LEVELS_PER_STACK) {
        run_inner(&inner);
    } else if (!tp_call_on_new_stack(run_inner, &inner)) {
        zend_clear_exception();
        worker->run.result.phase = TP_WORKER_DIED;
        worker->run.result.outcome = tp_outcome_of_summary(tp_text_of("Memory ran out for the task's stack"));
    }
    put_back(worker, &outer, result);
    if (!inner.can_go_on) {
        keep_cause(worker, result);
    }
    return inner.can_go_on;
}

void tp_in_place_fail_outer(void)
{
    if (CG(unclean_shutdown)) {
        zend_bailout();
    }
    zend_throw_unwind_exit();
}
