#include "worker/run.h"

#include "main/php_output.h"

#include "engine/heap.h"
#include "observe/meter.h"
#include "observe/text.h"
#include "value/whole.h"
#include "worker/environment.h"
#include "worker/fibers.h"
#include "worker/inner_timeout.h"
#include "worker/output.h"
#include "worker/retry_on.h"
#include "worker/served.h"

#define LONGEST_SUMMARY 2048

void tp_run_init(tp_run *run)
{
    tp_draft_init(&run->outcome, TP_MEM_RESULTS);
    run->summary = tp_buffer_empty(TP_MEM_RESULTS);
    run->output = tp_buffer_empty(TP_MEM_RESULTS);
}

static void reset(tp_run *run)
{
    run->result = (tp_result){.phase = TP_RETURNED};
    run->options = (tp_task_options){0};
    run->context = (tp_text){0};
    run->whole_size = 0;
    run->has_throwable = false;
}

static const char *string_property(zend_object *exception, uint32_t slot)
{
    zval *value = OBJ_PROP_NUM(exception, slot);
    ZVAL_DEREF(value);
    return Z_TYPE_P(value) == IS_STRING ? Z_STRVAL_P(value) : "";
}

static void record_throwable(tp_run *run, zend_object *exception)
{
    zval value;
    const zval *line = OBJ_PROP_NUM(exception, TP_THROWABLE_LINE);
    tp_buffer_printf(&run->summary, "%s: %.*s in %s:" ZEND_LONG_FMT, ZSTR_VAL(exception->ce->name), LONGEST_SUMMARY,
                     string_property(exception, TP_THROWABLE_MESSAGE), string_property(exception, TP_THROWABLE_FILE),
                     Z_TYPE_P(line) == IS_LONG ? Z_LVAL_P(line) : 0);
    ZVAL_OBJ(&value, exception);
    run->result.metrics.is_retried = tp_retry_on_matches(run->options.retry_on, exception->ce);
    tp_encoder encoder;
    run->throwable_offset = run->outcome.bytes.size;
    tp_encoder_init(&encoder, &run->outcome);
    tp_encoder_restart(&encoder);
    run->has_throwable = tp_encode(&encoder, &value, TP_ENCODE_FAILURE);
    run->whole_size = run->has_throwable ? run->outcome.bytes.size : run->whole_size;
    tp_encoder_free(&encoder);
}

/* A failure must belong to an item. So if the cleanup after the last item failed, that item's result is withdrawn. */
static void take_back_last_result(tp_run *run)
{
    if (run->result.metrics.items_done && run->result.metrics.items_done == run->items) {
        run->result.metrics.items_done--;
        run->whole_size = run->size_before_last;
    }
    run->outcome.bytes.size = run->whole_size;
}

/* Records and frees pending exceptions, in a loop because freeing one can throw another. False if one was an exit(). */
static bool absorb_exceptions(tp_worker *worker)
{
    tp_run *run = &worker->run;
    bool can_go_on = true;
    for (zend_object *exception = NULL; (exception = EG(exception));) {
        EG(exception) = NULL;
        take_back_last_result(run);
        if (zend_is_unwind_exit(exception)) {
            run->result.phase = TP_WORKER_DIED;
            run->summary.size = 0;
            /* A failed assertion is reported as a fatal error, and then unwinds as exit() does. */
            tp_buffer_put(&run->summary, worker->fatal.bytes, worker->fatal.size);
            if (!worker->fatal.size) {
                tp_buffer_printf(&run->summary, "exit(%d) was called", EG(exit_status));
            }
            can_go_on = false;
        } else if (zend_is_graceful_exit(exception)) {
            run->result.phase = can_go_on ? TP_CANCELLED : run->result.phase;
        } else if (run->result.phase == TP_RETURNED) {
            run->result.phase = TP_THREW;
            record_throwable(run, exception);
        }
        OBJ_RELEASE(exception);
    }
    return can_go_on;
}

static void end_guest_holds(tp_worker *worker, bool may_run_php)
{
    tp_run *run = &worker->run;
    void (*end)(bool, bool) = run->end_guest_holds;
    run->end_guest_holds = NULL;
    end(run->result.phase != TP_RETURNED || tp_stop_is_wanted(&worker->stopper), may_run_php);
}

static bool conclude(tp_worker *worker)
{
    tp_heap_raise_deferred_error();
    bool can_go_on = absorb_exceptions(worker);
    for (void (*settle)(bool) = NULL; TP_UNLIKELY(settle = worker->end_dropped_pools);) {
        worker->end_dropped_pools = NULL;
        settle(worker->run.result.phase != TP_RETURNED && can_go_on);
        can_go_on = absorb_exceptions(worker) && can_go_on;
    }
    if (TP_UNLIKELY(worker->end_next_job)) {
        worker->run.end_guest_holds = worker->end_next_job;
    }
    while (TP_UNLIKELY(worker->run.end_guest_holds)) {
        end_guest_holds(worker, true);
        can_go_on = absorb_exceptions(worker) && can_go_on;
    }
    return can_go_on;
}

static void record_bailout(tp_worker *worker)
{
    tp_run *run = &worker->run;
    if (run->options.captures_output) {
        tp_output_take_buffered(&run->output);
    }
    take_back_last_result(run);
    run->result.phase = TP_WORKER_DIED;
    run->summary.size = 0;
    tp_buffer_put(&run->summary, worker->fatal.bytes, worker->fatal.size);
    if (!worker->fatal.size) {
        tp_buffer_printf(&run->summary, "The engine aborted the request");
    }
}

static void seal(tp_run *run, bool has_allocations)
{
    bool is_whole = !run->output.failed;
    run->outcome.bytes.size = TP_MIN(run->outcome.bytes.size, run->whole_size);
    run->result.metrics.result_bytes = (int64_t)run->outcome.bytes.size;
    if (TP_UNLIKELY(run->summary.size || run->output.size || has_allocations)) {
        tp_trailer_write(&run->outcome.bytes,
                         &(tp_trailer){tp_text_in(&run->summary), tp_text_in(&run->output), run->has_throwable,
                                       has_allocations, run->allocations, run->throwable_offset});
        tp_buffer_free(&run->summary);
        tp_buffer_free(&run->output);
    }
    if (TP_UNLIKELY(!tp_draft_seal(&run->outcome, &run->result.outcome) || !is_whole)) {
        tp_message_free(&run->result.outcome);
        run->result.phase = TP_REFUSED;
        run->result.metrics.result_bytes = run->result.metrics.items_done = 0;
        run->result.outcome = tp_outcome_of_summary(tp_text_of("$result cannot be transferred: memory ran out"));
    }
}

static void set_deadline(tp_stopper *stopper, tp_time deadline)
{
    if (stopper->inner) {
        tp_inner_timeout_set(stopper->inner, deadline);
    } else {
        tp_stopper_set_deadline(stopper, deadline);
    }
}

/* Returns how many output buffers are not the task's. */
static int begin(tp_worker *worker, const tp_job *job, tp_cursor *cursor)
{
    tp_run *run = &worker->run;
    tp_task_options options = tp_task_options_read(cursor);
    if (TP_UNLIKELY(options.has_context)) {
        run->context = tp_cursor_text(cursor);
    }
    if (TP_UNLIKELY(options.captures_output)) {
        tp_output_set_buffers_aside();
    }
    /* The level is read before Composer's files run, or a buffer that they open would hold all later output. */
    int output_level = TP_UNLIKELY(OG(active)) ? php_output_get_level() : 0;
    /*
     * Only this option is set so far. If loading bails out, the error must not name a memory limit that was not in
     * force.
     */
    run->options.captures_output = options.captures_output;
    if (TP_UNLIKELY(worker->is_inline)) {
        options.memory_limit = 0;
    } else {
        tp_environment_apply(worker, job->environment,
                             !options.is_self_contained || options.is_served || run->uses_around);
    }
    run->options = options;
    run->result.metrics.argument_bytes = (int64_t)job->size;
    tp_time now = tp_meter_begin(TP_UNLIKELY(options.is_served) ? tp_served_queued_at(job) : job->submitted_at,
                                 &run->result.metrics);
    if (TP_UNLIKELY(run->options.timeout) && run->options.timeout != TP_NEVER) {
        set_deadline(&worker->stopper, now + run->options.timeout);
    }
    if (TP_UNLIKELY(run->options.memory_limit)) {
        tp_heap_limit_growth((size_t)run->options.memory_limit);
    }
    if (TP_UNLIKELY(worker->traces_allocations)) {
        run->allocations = (tp_allocation_counts){0};
        tp_heap_trace(&run->allocations);
    }
    TP_POKE(worker->sampler.in_task, true);
    return output_level;
}

static void prefix_summary(tp_run *run, const char *what)
{
    tp_buffer cause = run->summary;
    run->summary = tp_buffer_empty(TP_MEM_RESULTS);
    tp_buffer_printf(&run->summary, "%s: ", what);
    tp_buffer_put(&run->summary, cause.bytes, cause.size);
    tp_buffer_free(&cause);
}

/* The exception came from loading the submitter's code, so it is not the task's own. */
static void fail_as_loading_error(tp_run *run)
{
    run->result.phase = TP_WORKER_DIED;
    prefix_summary(run, "The worker could not load the submitter's code");
}

static bool execute(tp_worker *worker, const tp_job *job)
{
    tp_cursor cursor = {job->bytes};
    int output_level = begin(worker, job, &cursor);
    bool is_loaded = !EG(exception);
    if (is_loaded && !tp_stop_is_wanted(&worker->stopper) &&
        (TP_LIKELY(!worker->run.options.is_served) || tp_served_begin(worker, job))) {
        tp_call_job(worker, job, cursor);
    }
    bool can_go_on = conclude(worker) && !worker->is_half_set_up;
    if (TP_UNLIKELY(!is_loaded) && worker->run.result.phase == TP_THREW) {
        fail_as_loading_error(&worker->run);
    }
    /* What the task left in its output buffers is its output, not the next task's. */
    while (TP_UNLIKELY(OG(active)) && php_output_get_level() > output_level && tp_output_end_buffer()) {
        can_go_on = absorb_exceptions(worker) && can_go_on;
    }
    return can_go_on && (TP_LIKELY(!worker->run.options.is_served) || tp_served_end());
}

/* A deferred memory error unwinds as exit() does, and cleaning up can cause one, or swallow that unwinding. */
static bool has_unnoticed_fatal(tp_worker *worker)
{
    tp_heap_raise_deferred_error();
    if (TP_UNLIKELY(EG(exception)) && !absorb_exceptions(worker)) {
        return true;
    }
    if (TP_UNLIKELY(worker->fatal.size)) {
        record_bailout(worker);
    }
    return worker->fatal.size != 0;
}

/* The engine's limit works in whole chunks, so the task's measured peak is checked too. */
static bool check_memory_limit(tp_run *run)
{
    tp_heap_restore_limit();
    static const char refusal[] = "Fatal error: Allowed memory size";
    bool was_refused =
        run->summary.size >= strlen(refusal) && memcmp(run->summary.bytes, refusal, strlen(refusal)) == 0;
    if (!was_refused && run->result.metrics.peak_bytes <= run->options.memory_limit) {
        return true;
    }
    if (run->result.phase != TP_WORKER_DIED) {
        run->whole_size = run->summary.size = run->result.metrics.items_done = 0;
        run->has_throwable = false;
        run->result.phase = TP_WORKER_DIED;
        tp_buffer_printf(&run->summary, "Allowed memory size exhausted");
    }
    tp_buffer_printf(&run->summary, " (the task's memory limit is %" PRId64 " bytes)", run->options.memory_limit);
    return false;
}

bool tp_run_job(tp_worker *worker, const tp_job *job, bool is_in_place)
{
    tp_run *run = &worker->run;
    volatile bool can_go_on = false;
    reset(run);
    run->items = job->items;
    run->uses_around = worker->settings.around && !is_in_place;
    if (!is_in_place) {
        tp_has_run_fibers = false;
        tp_stopper_begin(&worker->stopper, job->run);
    }
    zend_try
    {
        can_go_on = execute(worker, job) && !has_unnoticed_fatal(worker);
    }
    zend_catch
    {
        record_bailout(worker);
    }
    zend_end_try();
    if (TP_UNLIKELY(run->end_guest_holds)) {
        end_guest_holds(worker, false);
    }
    run->function = NULL;
    if (TP_UNLIKELY(TP_PEEK(worker->sampler.due))) {
        tp_worker_attend(worker, NULL);
    }
    TP_POKE(worker->sampler.in_task, false);
    if (TP_UNLIKELY(worker->traces_allocations)) {
        tp_heap_trace(NULL);
    }
    tp_meter_end();
    if (TP_UNLIKELY(EG(timeout_seconds)) && !is_in_place && !worker->is_inline) {
        /* A time limit that this task set must not end a later task. */
        zend_unset_timeout();
        EG(timeout_seconds) = 0;
    }
    if (TP_UNLIKELY(run->options.memory_limit) && !check_memory_limit(run)) {
        can_go_on = false;
    }
    if (is_in_place ? tp_stop_is_wanted(&worker->stopper) : tp_stopper_end(&worker->stopper)) {
        run->result.phase = TP_CANCELLED;
        run->whole_size = run->result.metrics.items_done = 0;
        run->has_throwable = false;
        worker->stopper.may_have_cut_loop |= can_go_on && !worker->loop_fiber && tp_fibers_outlive_task();
    }
    /* Half-loaded code or a broken loop calls for a new worker, but need not fail the job in which this one runs. */
    can_go_on = can_go_on && (is_in_place || !(worker->stopper.has_cut_loading || worker->stopper.may_have_cut_loop));
    seal(run, worker->traces_allocations);
    if (TP_UNLIKELY(run->options.captures_output)) {
        run->options.captures_output = false;
        tp_output_put_buffers_back();
    }
    return can_go_on;
}

bool tp_run_own_code(tp_worker *worker, void (*code)(tp_worker *), const char *what)
{
    tp_run *run = &worker->run;
    reset(run);
    tp_stopper_begin(&worker->stopper, 0);
    zend_try
    {
        code(worker);
        conclude(worker);
    }
    zend_catch
    {
        record_bailout(worker);
    }
    zend_end_try();
    tp_stopper_end(&worker->stopper);
    if (run->result.phase == TP_RETURNED) {
        return true;
    }
    prefix_summary(run, what);
    seal(run, false);
    return false;
}
