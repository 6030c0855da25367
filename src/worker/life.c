#include "worker/life.h"

#include "SAPI.h"
#include "php_main.h"

#include "code/files.h"
#include "code/manifest.h"
#include "engine/frames.h"
#include "engine/heap.h"
#include "engine/threads.h"
#include "value/shared.h"
#include "value/whole.h"
#include "worker/actor.h"
#include "worker/environment.h"
#include "worker/lanes.h"
#include "worker/output.h"
#include "worker/run.h"
#include "worker/state_apply.h"

typedef enum {
    RENEW,
    LEAVE,
} ending;

static bool begin_request(void)
{
    /* The script's time limit is a timer of the whole process, and is not ours to set. */
    EG(timeout_seconds) = 0;
    PG(max_input_time) = -1;
    PG(expose_php) = false;
    SG(options) |= SAPI_OPTION_NO_CHDIR;
    /* PHP leaves this to the server, whose start-up a worker skips. */
    SG(sapi_headers).http_response_code = 0;
    /* A bailout from a pcntl handler leaves every signal blocked. */
    tp_thread_reset_signal_mask();
    if (!tp_engine_start_request()) {
        return false;
    }
    PG(during_request_startup) = false;
    SG(request_info).no_headers = true;
    CG(skip_shebang) = true;
    EG(exit_status) = 0;
    php_output_end_all();
    tp_output_open_standard_streams();
    return true;
}

/* Runs the bootstrap or the teardown, given its offset in the pool's settings. */
static void call_setting(tp_worker *worker, size_t offset)
{
    zval value;
    zval result;
    zend_string *problem = NULL;
    tp_cursor cursor = {tp_message_bytes(&worker->link->settings->message) + offset};
    if (!offset || EG(exception)) {
        return;
    }
    if (!tp_unpack(&cursor, &value, &problem)) {
        if (problem) {
            zend_throw_error(NULL, "%s", ZSTR_VAL(problem));
            zend_string_release(problem);
        }
    } else if (Z_TYPE(value) == IS_STRING) {
        tp_file_run(Z_STR(value));
    } else {
        call_user_function(NULL, NULL, &value, &result, 0, NULL);
        zval_ptr_dtor(&result);
    }
    zval_ptr_dtor(&value);
}

static void bootstrap(tp_worker *worker)
{
    tp_environment_apply_first(worker);
    /* A buffer from Composer's files would hold all later output. */
    while (OG(active) && !EG(exception) && tp_output_end_buffer()) {
    }
    tp_state_begin_watch(TP_CODE_IS_BOOTSTRAP);
    call_setting(worker, worker->settings.bootstrap);
    tp_actor_begin(worker);
    tp_state_end_watch();
    tp_manifest_mark_files_included();
    tp_heap_report_usage(zend_memory_usage(false));
}

static void teardown(tp_worker *worker)
{
    tp_environment_leave_root_if_told(worker);
    call_setting(worker, worker->settings.teardown);
    tp_actor_end(worker);
}

/* Hands the failure of a worker that cannot run tasks to its pool, and waits for a reload or the pool's end. */
static ending stay_broken(tp_worker *worker, tp_result *failure)
{
    tp_link *link = worker->link;
    tp_job job;
    link->calls->break_seat(link, &failure->outcome, failure->metrics.result_bytes);
    return link->calls->take(link, &job) == TP_ORDER_LEAVE ? LEAVE : RENEW;
}

static bool has_reached_limit(const tp_worker *worker, int64_t tasks_run)
{
    return (worker->settings.max_tasks && tasks_run >= worker->settings.max_tasks) ||
           (worker->settings.max_heap &&
            tp_shared_unused_exceeds(worker->settings.max_heap - worker->run.result.metrics.heap_bytes));
}

static ending serve(tp_worker *worker, bool *in_good_order)
{
    tp_link *link = worker->link;
    if (worker->lanes) {
        return tp_lanes_serve(worker, in_good_order) == TP_ORDER_LEAVE ? LEAVE : RENEW;
    }
    tp_order order = TP_ORDER_NONE;
    int64_t tasks_run = 0;
    for (tp_job job; (order = link->calls->take(link, &job)) == TP_ORDER_RUN;) {
        *in_good_order = tp_run_job(worker, &job, false);
        tp_worker_exit_if_forked(worker);
        tasks_run += job.items;
        bool restarts = worker->run.result.restarts = !*in_good_order || has_reached_limit(worker, tasks_run);
        link->calls->finish(link, &worker->run.result);
        if (restarts) {
            return RENEW;
        }
    }
    return order == TP_ORDER_LEAVE ? LEAVE : RENEW;
}

static bool is_aborted(const tp_worker *worker)
{
    return atomic_load(&worker->link->control->abort);
}

static void end_request(tp_worker *worker, bool in_good_order)
{
    tp_link *link = worker->link;
    if (in_good_order && !is_aborted(worker) && !tp_run_own_code(worker, teardown, "The worker's teardown failed")) {
        if (is_aborted(worker)) {
            tp_message_free(&worker->run.result.outcome);
        } else {
            link->calls->report_failure(link, &worker->run.result.outcome, worker->run.result.metrics.result_bytes);
        }
    }
    worker->fatal.size = 0;
    tp_stopper_begin(&worker->stopper, 0);
    php_request_shutdown(NULL);
    tp_stopper_end(&worker->stopper);
    tp_stopper_attach(&worker->stopper, false);
    tp_worker_exit_if_forked(worker);
    tp_heap_report_usage(0);
    if (worker->fatal.size && !is_aborted(worker)) {
        tp_message outcome = tp_outcome_of_summary((tp_text){(const char *)worker->fatal.bytes, worker->fatal.size});
        link->calls->report_failure(link, &outcome, 0);
    }
    tp_buffer_free(&worker->fatal);
}

static ending run_one_life(tp_worker *worker)
{
    tp_result failure = {0};
    tp_base_frame base;
    if (is_aborted(worker) || !begin_request()) {
        failure.outcome = tp_outcome_of_summary(tp_text_of("The worker could not start a PHP request"));
        return stay_broken(worker, &failure);
    }
    tp_stopper_attach(&worker->stopper, true);
    tp_frames_push_base(&base);
    if (!tp_run_own_code(worker, bootstrap, "The worker's bootstrap failed")) {
        failure = worker->run.result;
        end_request(worker, false);
        return stay_broken(worker, &failure);
    }
    bool in_good_order = true;
    ending end = serve(worker, &in_good_order);
    end_request(worker, in_good_order);
    return end;
}

void tp_worker_main(tp_worker *worker)
{
    tp_worker_enter(worker);
    tp_run_init(&worker->run);
    tp_sampler_attach(&worker->sampler, true);
    while (run_one_life(worker) == RENEW) {
    }
    tp_sampler_attach(&worker->sampler, false);
}
