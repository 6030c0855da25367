/* check_leaks(): runs a task on a pool of its own, and has the worker measure itself in between. */
#include "api/future.h"
#include "api/leak_report.h"
#include "submit/task_wait.h"
#include "value/local.h"
#include "api/pool.h"
#include "api/records.h"
#include "value/destructor.h"
#include "api/task.h"
#include "api/pool_options.h"
#include "submit/call.h"
#include "submit/ending.h"

/* Enough to hide the round trips, and few enough for large arguments. */
#define MOST_IN_FLIGHT 16

enum {
    TASK = 1,
    ARGUMENTS,
    WARMUP,
    WINDOW,
    BOOTSTRAP,
};

typedef struct {
    zval pool, bootstrap;
    tp_callable task, probe;
    /* The task's arguments, and then its named ones. */
    zval *arguments;
    uint32_t count;
    HashTable *named;
    zend_long warmup;
    tp_leak_evidence evidence;
} check;

ZEND_METHOD(TaskPool_LeakReport, measure)
{
    bool walks = false;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "b", &walks) == SUCCESS) {
        tp_buffer census = tp_buffer_empty(TP_MEM_METRICS);
        tp_census_take(&census, walks, tp_local_values);
        tp_return_buffer(&census, return_value);
    }
}

/* Submits the task, or the probe if `probe_argument` is given. */
static bool submit(check *state, zval *probe_argument, zval *future)
{
    tp_call call = {.hold = tp_hold_from(Z_OBJ(state->pool)),
                    .callable = probe_argument ? state->probe : state->task,
                    .arguments = probe_argument ? probe_argument : state->arguments,
                    .count = probe_argument ? 1 : state->count,
                    .named = probe_argument ? NULL : state->named};
    tp_task *task = call.hold ? tp_call_submit(&call) : NULL;
    tp_originals_release(call.callable.originals);
    if (task) {
        tp_future_init(tp_future_create(future), call.hold, task, call.callable.options.timeout);
        /* Only the first failure is thrown, and the others need no warning. */
        tp_future_observe(tp_future_of(future));
    }
    return task != NULL;
}

static bool await(zval *value, zval *result)
{
    tp_future *future = tp_future_from(value);
    ZVAL_UNDEF(result);
    return future && tp_task_wait(future->task, TP_NEVER) == TP_WAIT_READY && tp_future_result(future, result);
}

static bool run_tasks(check *state, zend_long count)
{
    for (; count > 0 && !EG(exception); count -= MOST_IN_FLIGHT) {
        zval futures[MOST_IN_FLIGHT];
        zend_long submitted = 0;
        while (submitted < TP_MIN(count, MOST_IN_FLIGHT) && submit(state, NULL, &futures[submitted])) {
            submitted++;
        }
        /* The last task is awaited first, so that this thread is woken only once. */
        if (!EG(exception)) {
            tp_task_wait(TP_OBJECT_OF(tp_future, Z_OBJ(futures[submitted - 1]))->task, TP_NEVER);
        }
        for (zval *future = futures; future < futures + submitted; future++) {
            zval result;
            if (!EG(exception) && await(future, &result)) {
                zval_ptr_dtor(&result);
            }
            zval_ptr_dtor(future);
        }
    }
    return !EG(exception);
}

static void take_in_census(tp_leak_evidence *evidence, const zend_string *census)
{
    tp_gauge_reading readings[TP_MEM_CATEGORIES + 1];
    tp_read_gauges(readings);
    for (unsigned category = 0; category < TP_MEM_CATEGORIES; category++) {
        evidence->categories[category].at[evidence->growth.census_count] = readings[category].used;
    }
    if (!tp_growth_add(&evidence->growth, (const uint8_t *)ZSTR_VAL(census))) {
        tp_throw_out_of_memory();
    }
}

static bool measure(check *state, int sample, bool walks)
{
    zval argument;
    zval future;
    zval census;
    ZVAL_BOOL(&argument, walks);
    if (!submit(state, &argument, &future)) {
        return false;
    }
    if (await(&future, &census)) {
        tp_census_header header;
        memcpy(&header, Z_STRVAL(census), sizeof(header));
        state->evidence.heap_samples[sample] = header.heap;
        if (walks) {
            take_in_census(&state->evidence, Z_STR(census));
        }
        zval_ptr_dtor(&census);
    }
    zval_ptr_dtor(&future);
    return !EG(exception);
}

static bool run_windows(check *state)
{
    zend_long window = state->evidence.window;
    zend_long each = window / TP_HEAP_SAMPLES_PER_WINDOW;
    zend_long left_over = window % TP_HEAP_SAMPLES_PER_WINDOW;
    /* The probe warms up too. */
    bool goes_on = measure(state, 0, false) && run_tasks(state, state->warmup) && measure(state, 0, true);
    for (int step = 1; goes_on && step <= 2 * TP_HEAP_SAMPLES_PER_WINDOW; step++) {
        bool has_extra = left_over * step % TP_HEAP_SAMPLES_PER_WINDOW < left_over;
        goes_on = run_tasks(state, each + has_extra) && measure(state, step, step % TP_HEAP_SAMPLES_PER_CENSUS == 0);
    }
    return goes_on;
}

/* The pool is a real Pool object, so that it is shut down properly even after a fatal error. */
static bool start_pool(check *state)
{
    zval arguments[3];
    ZVAL_LONG(&arguments[0], 1);
    ZVAL_NULL(&arguments[1]);
    ZVAL_COPY_VALUE(&arguments[2], &state->bootstrap);
    object_init_ex(&state->pool, tp_classes.pool);
    zend_call_known_instance_method(tp_classes.pool->constructor, Z_OBJ(state->pool), NULL, 3, arguments);
    return !EG(exception);
}

static void run_check(check *state, zval *report)
{
    zval probe;
    zend_class_entry *class = tp_classes.leak_report;
    zend_create_fake_closure(&probe, zend_hash_str_find_ptr(&class->function_table, ZEND_STRL("measure")), class, class,
                             NULL);
    tp_callable_parse(&state->probe, &probe, TASK);
    zval_ptr_dtor(&probe);
    if (start_pool(state)) {
        tp_hold *hold = tp_hold_from(Z_OBJ(state->pool));
        if (run_windows(state)) {
            tp_leak_report_create(report, &state->evidence);
        } else {
            tp_hold_abandon(hold);
        }
    }
    zval_ptr_dtor(&state->pool);
    tp_callable_release(&state->probe);
}

/* Splits the array into positional and named arguments, as `...$args` would. */
static bool spread(check *state, HashTable *arguments)
{
    zend_string *name = NULL;
    zval *value = NULL;
    state->arguments = safe_emalloc(zend_hash_num_elements(arguments), sizeof(zval), sizeof(zval));
    state->named = zend_new_array(0);
    ZEND_HASH_FOREACH_STR_KEY_VAL (arguments, name, value) {
        if (!name && zend_hash_num_elements(state->named)) {
            zend_argument_value_error(ARGUMENTS, "cannot have a positional argument after a named one");
            return false;
        }
        zval *slot = name ? zend_hash_lookup(state->named, name) : &state->arguments[state->count++];
        ZVAL_COPY_DEREF(slot, value);
    }
    ZEND_HASH_FOREACH_END();
    return true;
}

static bool set_bootstrap(check *state, zend_object *closure, zend_string *file)
{
    zend_string *path = file ? tp_find_bootstrap_file(BOOTSTRAP, file) : NULL;
    ZVAL_NULL(&state->bootstrap);
    if (closure) {
        ZVAL_OBJ_COPY(&state->bootstrap, closure);
    } else if (path) {
        ZVAL_STR(&state->bootstrap, path);
    }
    return path || !file;
}

static void release(check *state)
{
    zval_ptr_dtor(&state->bootstrap);
    for (uint32_t i = 0; i < state->count; i++) {
        zval_ptr_dtor(&state->arguments[i]);
    }
    efree(state->arguments);
    zend_array_destroy(state->named);
    tp_callable_release(&state->task);
}

static void run_check_and_free_evidence(check *state, zval *report)
{
    tp_growth_init(&state->evidence.growth, state->evidence.window);
    zend_try
    {
        run_check(state, report);
    }
    zend_catch
    {
        tp_growth_free(&state->evidence.growth);
        zend_bailout();
    }
    zend_end_try();
    tp_growth_free(&state->evidence.growth);
}

ZEND_FUNCTION(TaskPool_check_leaks)
{
    check state = {.warmup = 200, .evidence.window = 1000};
    zval *task = NULL;
    HashTable *arguments = (HashTable *)&zend_empty_array;
    zend_object *closure = NULL;
    zend_string *file = NULL;
    ZEND_PARSE_PARAMETERS_START(1, 5)
    Z_PARAM_ZVAL(task)
    Z_PARAM_OPTIONAL
    Z_PARAM_ARRAY_HT(arguments)
    Z_PARAM_LONG(state.warmup)
    Z_PARAM_LONG(state.evidence.window)
    Z_PARAM_OBJ_OF_CLASS_OR_STR_OR_NULL(closure, zend_ce_closure, file)
    ZEND_PARSE_PARAMETERS_END();
    if (!tp_require_live_request() || !tp_require_at_least(WARMUP, state.warmup, false, 0) ||
        !tp_require_at_least(WINDOW, state.evidence.window, false, 1) || !tp_callable_parse(&state.task, task, TASK)) {
        RETURN_THROWS();
    }
    if (spread(&state, arguments) && set_bootstrap(&state, closure, file)) {
        run_check_and_free_evidence(&state, return_value);
    }
    release(&state);
}
