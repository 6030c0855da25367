/* Decodes a job, calls its callable (once for each item of a batch), and encodes what that returns. */
#include "worker/run.h"

#include "engine/fold.h"
#include "engine/frames.h"
#include "engine/heap.h"
#include "value/shared.h"
#include "value/whole.h"
#include "worker/actor.h"
#include "worker/around.h"

#define STACK_ARGUMENTS 8

typedef struct {
    tp_worker *worker;
    const tp_job *job;
    /* Cached, because each EG() looks up thread-local storage, which is slow compared with a trivial item. */
    zend_executor_globals *engine;
    tp_decoder decoder;
    tp_encoder encoder;
    zval callable, item, result, few[STACK_ARGUMENTS];
    zend_fcall_info info;
    zend_fcall_info_cache cache;
} call;

/* Takes over `problem`. Null means that user code threw, and that exception is then the task's failure. */
static void refuse(tp_run *run, const char *what, zend_string *problem)
{
    if (problem) {
        run->result.phase = TP_REFUSED;
        tp_buffer_printf(&run->summary, "%s%s", what, ZSTR_VAL(problem));
        zend_string_release(problem);
    }
}

static void refuse_arrival(call *state)
{
    refuse(&state->worker->run, "The task cannot be transferred: ", state->decoder.problem);
    state->decoder.problem = NULL;
}

static void prepare(call *state)
{
    tp_closure *closure = tp_closure_of(Z_OBJ(state->callable));
    state->cache = (zend_fcall_info_cache){.function_handler = &closure->function,
                                           .called_scope = closure->called_scope,
                                           .object = tp_closure_this(closure)};
    state->worker->run.function = &closure->function;
}

/* False if the task could not be called. */
static zend_always_inline bool invoke(call *state)
{
    if (TP_LIKELY(!state->worker->run.uses_around)) {
        zend_call_function(&state->info, &state->cache);
        return true;
    }
    zend_string *problem = NULL;
    bool was_called = tp_around_call(state->worker, &state->info, &state->cache, &problem);
    refuse(&state->worker->run, "", problem);
    return was_called;
}

/* False if it could not be encoded, or if releasing it has thrown. */
static zend_never_inline bool encode_and_release(call *state, zval *result)
{
    tp_run *run = &state->worker->run;
    zval *value = Z_ISREF_P(result) ? Z_REFVAL_P(result) : result;
    bool encoded = !EG(exception) && tp_encode(&state->encoder, value, TP_ENCODE_RESULT);
    if (TP_UNLIKELY(!encoded)) {
        refuse(run, "", tp_encoder_explain(&state->encoder, "$result"));
    }
    if (TP_UNLIKELY(state->encoder.has_destructors) && encoded) {
        run->result.metrics.has_destructors = true;
        tp_encoder_move_result(&state->encoder, result);
    } else {
        tp_encoder_forget(&state->encoder);
        if (Z_REFCOUNTED_P(result)) {
            zval_ptr_dtor(result);
        }
    }
    tp_heap_raise_deferred_error();
    return encoded && !EG(exception);
}

/* Appends `result` to the outcome, and releases it. Returns false if the task has failed. */
static zend_always_inline bool deliver(call *state, zval *result)
{
    tp_run *run = &state->worker->run;
    bool is_plain = !state->engine->exception && !zend_atomic_bool_load_ex(&state->engine->vm_interrupt);
    if (!(is_plain && tp_encode_scalar(&run->outcome.bytes, result)) && !encode_and_release(state, result)) {
        return false;
    }
    run->size_before_last = run->whole_size;
    run->whole_size = run->outcome.bytes.size;
    run->result.metrics.items_done++;
    return true;
}

static void release_callable(call *state)
{
    if (TP_UNLIKELY(TP_PEEK(state->worker->sampler.due))) {
        tp_worker_attend(state->worker, NULL);
    }
    state->worker->run.function = NULL;
    zval_ptr_dtor(&state->callable);
    ZVAL_UNDEF(&state->callable);
}

static bool read_input(call *state, zval *value)
{
    tp_decoder decoder;
    uint64_t offset = 0;
    TP_CURSOR_READ_VALUE(&state->decoder.cursor, offset);
    TP_ASSERT(offset && offset < state->job->size);
    tp_decoder_init(&decoder, state->job->bytes + offset);
    decoder.is_borrowed = true;
    bool decoded = tp_decode_whole(&decoder, value);
    if (!decoded) {
        tp_decode_refuse(&state->decoder, decoder.problem);
        decoder.problem = NULL;
    }
    tp_decoder_free(&decoder);
    return decoded;
}

/* `value` is to be destroyed even on failure. */
static bool read_argument(call *state, zval *value)
{
    tp_cursor *cursor = &state->decoder.cursor;
    if (TP_LIKELY(*cursor->at != TP_TAG_INPUT && *cursor->at != TP_TAG_SAME_INPUT)) {
        return tp_decode(&state->decoder, value);
    }
    if (tp_cursor_byte(cursor) == TP_TAG_INPUT) {
        return read_input(state, value);
    }
    uint64_t position = tp_cursor_varint(cursor);
    uint32_t count = state->info.param_count;
    ZVAL_COPY(value, position < count ? &state->info.params[position]
                                      : &state->info.named_params->arData[position - count].val);
    return true;
}

static bool read_named_arguments(call *state)
{
    for (uint64_t left = tp_cursor_varint(&state->decoder.cursor); left; left--) {
        zval value;
        tp_text name = tp_cursor_text(&state->decoder.cursor);
        bool decoded = read_argument(state, &value);
        state->info.named_params = state->info.named_params ? state->info.named_params : zend_new_array(0);
        zend_hash_str_add_new(state->info.named_params, name.bytes, name.size, &value);
        if (!decoded) {
            return false;
        }
    }
    return true;
}

static void call_with_arguments(call *state)
{
    uint32_t count = (uint32_t)tp_cursor_varint(&state->decoder.cursor);
    bool arrived = true;
    state->info.params = count <= STACK_ARGUMENTS ? state->few : safe_emalloc(count, sizeof(zval), 0);
    state->info.retval = &state->result;
    while (arrived && state->info.param_count < count) {
        arrived = read_argument(state, &state->info.params[state->info.param_count++]);
    }
    ZVAL_UNDEF(&state->result);
    arrived = arrived && read_named_arguments(state) && tp_decoder_complete(&state->decoder);
    if (arrived && TP_UNLIKELY(Z_TYPE(state->callable) == IS_STRING)) {
        arrived = tp_actor_find_method(state->worker, Z_STR(state->callable), &state->cache) && invoke(state);
    } else if (arrived) {
        prepare(state);
        arrived = invoke(state);
    } else {
        refuse_arrival(state);
    }
    for (uint32_t i = 0; i < state->info.param_count; i++) {
        zval_ptr_dtor(&state->info.params[i]);
    }
    if (state->info.params != state->few) {
        efree(state->info.params);
    }
    if (state->info.named_params) {
        zend_array_release(state->info.named_params);
    }
    release_callable(state);
    if (arrived) {
        deliver(state, &state->result);
    }
}

/* Counting unused Shared values can need a call to the parent, so it is done only after an item has read a new one. */
static bool is_over_memory_bound(const tp_worker *worker)
{
    int64_t room = worker->settings.max_heap - (int64_t)zend_memory_usage(false);
    return room < 0 || (tp_shared_held_has_grown() && tp_shared_unused_exceeds(room));
}

/* What the loop over a batch's items reads for each, gathered beforehand. */
typedef struct {
    /* Its frame is null if the closure needs zend_call_function(), or is called by way of $around. */
    tp_calls calls;
    tp_control *control;
    _Atomic uint32_t *stop_slot;
    uint32_t run;
    bool has_memory_bound;
} batch;

static zend_always_inline bool is_called_off(const tp_worker *worker, const batch *items)
{
    /* A batch that runs in place has the outer job's run, and is never asked to split. */
    return TP_UNLIKELY((TP_PEEK(items->control->split_run) == items->run && !worker->stopper.depth) ||
                       TP_PEEK(*items->stop_slot) == items->run || TP_PEEK(items->control->abort) ||
                       (items->has_memory_bound && is_over_memory_bound(worker)));
}

/* Leaves the result in `state->result`. False if the task could not be called. */
static zend_always_inline bool call_for_next_item(call *state, const batch *items)
{
    if (TP_UNLIKELY(!tp_decode_whole(&state->decoder, &state->item))) {
        refuse_arrival(state);
        return false;
    }
    if (TP_LIKELY(items->calls.frame)) {
        tp_frames_call(&items->calls, &state->item, &state->result);
        return true;
    }
    bool was_called = invoke(state);
    zval_ptr_dtor(&state->item);
    return was_called;
}

static void fold_items(call *state, const batch *items, zend_object *combine)
{
    zval total;
    ZVAL_UNDEF(&total);
    for (uint32_t left = state->job->items; call_for_next_item(state, items); left--) {
        if (TP_UNLIKELY(state->engine->exception)) {
            zval_ptr_dtor(&state->result);
            break;
        }
        tp_fold(combine, &total, &state->result);
        if (left == 1 || is_called_off(state->worker, items)) {
            deliver(state, &total);
            return;
        }
        ZVAL_NULL(&state->result);
        if (!deliver(state, &state->result)) {
            break;
        }
    }
    zval_ptr_dtor(&total);
}

static void map_items(call *state, const batch *items)
{
    for (uint32_t left = state->job->items; left; left--) {
        if (!call_for_next_item(state, items) || !deliver(state, &state->result) ||
            is_called_off(state->worker, items)) {
            return;
        }
    }
}

/* `combine` is null unless the batch is to be folded. */
static void call_for_items(call *state, const tp_job *job, zend_object *combine)
{
    if (!tp_decoder_complete(&state->decoder)) {
        refuse_arrival(state);
        return;
    }
    prepare(state);
    tp_worker *worker = state->worker;
    tp_closure *closure = tp_closure_of(Z_OBJ(state->callable));
    batch items = {.control = worker->link->control,
                   .stop_slot = tp_stop_slot(worker->link->control, job->run),
                   .run = job->run,
                   .has_memory_bound = worker->settings.max_heap != 0};
    if (tp_frames_can_call(closure) && !worker->run.uses_around) {
        items.calls = tp_frames_begin_calls(closure);
    }
    state->info.params = &state->item;
    state->info.param_count = 1;
    state->info.retval = &state->result;
    if (combine) {
        fold_items(state, &items, combine);
    } else {
        map_items(state, &items);
    }
    if (items.calls.frame) {
        tp_frames_end_calls(&items.calls);
    }
}

static void call_for_batch(call *state, const tp_job *job)
{
    zval combine;
    ZVAL_UNDEF(&combine);
    if (!state->worker->run.options.folds) {
        call_for_items(state, job, NULL);
    } else if (tp_decode(&state->decoder, &combine)) {
        call_for_items(state, job, Z_OBJ(combine));
    } else {
        refuse_arrival(state);
    }
    zval_ptr_dtor(&combine);
}

/* A stopped task's results are never delivered, so the objects that were moved into them must destruct here. */
static void drop_results_if_stopped(tp_worker *worker)
{
    tp_run *run = &worker->run;
    if (tp_stop_is_wanted(&worker->stopper) && !run->outcome.bytes.failed) {
        tp_decoder decoder;
        tp_decoder_init(&decoder, run->outcome.bytes.bytes);
        tp_drop_values(&decoder, run->result.metrics.items_done);
        tp_decoder_free(&decoder);
    }
}

void tp_call_job(tp_worker *worker, const tp_job *job, tp_cursor cursor)
{
    call state;
    state.worker = worker;
    state.job = job;
    state.engine = tp_engine_of_this_thread();
    state.info = (zend_fcall_info){.size = sizeof(state.info)};
    tp_decoder_init(&state.decoder, cursor.at);
    tp_encoder_init(&state.encoder, &worker->run.outcome);
    if (!tp_decode_task(&state.decoder, &state.callable)) {
        refuse_arrival(&state);
    } else if (worker->run.options.is_batch) {
        call_for_batch(&state, job);
    } else {
        call_with_arguments(&state);
    }
    release_callable(&state);
    tp_decoder_free(&state.decoder);
    tp_encoder_free(&state.encoder);
    if (TP_UNLIKELY(worker->run.result.metrics.has_destructors)) {
        drop_results_if_stopped(worker);
    }
}
