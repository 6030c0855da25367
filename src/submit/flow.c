#include "submit/flow.h"

#include "zend_smart_str.h"

#include "submit/task_error.h"
#include "value/destructor.h"
#include "value/whole.h"
#include "submit/originals.h"

/* The time that a batch should take. Handing a batch over then costs about a hundredth of its time. */
#define TARGET_TIME TP_MILLISECOND
/* Each batch decodes the captures again, which costs about a tenth of this many nanoseconds for each byte. */
#define TARGET_TIME_PER_CAPTURED_BYTE 20
#define LARGEST_MAP_BATCH 65536
/* These bound how far a stream reads ahead. An iterator's items cannot be given back, so its batches are small. */
#define LARGEST_STREAM_BATCH 1024
#define LARGEST_ITERATOR_BATCH 128
#define LONGEST_KEY 64

static _Thread_local tp_list flows;

static bool encode_callable(tp_draft *draft, void *context)
{
    tp_flow_options *options = context;
    tp_encoder encoder;
    tp_encoder_init(&encoder, draft);
    bool encoded = tp_callable_encode(&options->callable, options->hold, &encoder);
    if (encoded && options->callable.options.folds && !tp_encode(&encoder, &options->combine, TP_ENCODE_TASK)) {
        tp_throw_transfer_error(tp_encoder_explain(&encoder, "$combine"));
        encoded = false;
    }
    tp_encoder_free(&encoder);
    return encoded;
}

static void list_keys(zval *keys, HashTable *array)
{
    zend_ulong index = 0;
    zend_string *key = NULL;
    array_init_size(keys, zend_hash_num_elements(array));
    ZEND_HASH_FOREACH_KEY (array, index, key) {
        if (key) {
            add_next_index_str(keys, zend_string_copy(key));
        } else {
            add_next_index_long(keys, (zend_long)index);
        }
    }
    ZEND_HASH_FOREACH_END();
}

static void open_array(tp_flow *flow, zval *items)
{
    HashTable *array = Z_ARR_P(items);
    uint32_t count = zend_hash_num_elements(array);
    if (!count || (HT_IS_PACKED(array) && HT_IS_WITHOUT_HOLES(array))) {
        ZVAL_COPY(&flow->source, items);
    } else {
        ZVAL_ARR(&flow->source, zend_array_to_list(array));
        list_keys(&flow->keys, array);
    }
    if (count) {
        tp_batch *all = ecalloc(1, sizeof(*all));
        all->count = count;
        tp_list_append(&flow->batches, &all->node);
    }
    flow->is_source_spent = true;
}

static void choose_sizes(tp_flow *flow, const tp_flow_options *options)
{
    const tp_task_options *limits = &options->callable.options;
    uint32_t workers = flow->hold->worker_count;
    bool is_array = Z_TYPE(flow->source) == IS_ARRAY;
    flow->size = 1;
    flow->target_time = TP_MAX(TP_MAX(TARGET_TIME, flow->hold->batch_time),
                               (tp_time)tp_message_size(&flow->callable) * TARGET_TIME_PER_CAPTURED_BYTE);
    flow->largest_size = !is_array                     ? LARGEST_ITERATOR_BATCH
                         : tp_flow_is_lazy(flow->kind) ? LARGEST_STREAM_BATCH
                                                       : LARGEST_MAP_BATCH;
    /* A limit or a result that applies to each item needs each item to be a task of its own. */
    if (flow->kind == TP_FLOW_SETTLE || limits->timeout || limits->memory_limit || flow->schedule.retries ||
        flow->hold->forbids_batches || (flow->hold->forbids_iterator_batches && !is_array) ||
        (flow->hold->prefers_no_batches && !options->batch_size)) {
        flow->fixed_size = 1;
    } else if (options->batch_size) {
        uint32_t share =
            is_array ? (zend_hash_num_elements(Z_ARR(flow->source)) + workers - 1) / workers : LARGEST_MAP_BATCH;
        flow->fixed_size = (uint32_t)TP_MIN(options->batch_size, TP_MAX(share, 1));
    }
}

tp_flow *tp_flow_create(tp_flow_options *options)
{
    tp_draft draft;
    tp_message callable;
    tp_draft_init(&draft, TP_MEM_ARGUMENTS);
    options->callable.options.is_batch = true;
    options->callable.options.folds = options->kind == TP_FLOW_REDUCE;
    if (!tp_guard_draft(&draft, encode_callable, options) || !tp_draft_seal(&draft, &callable)) {
        tp_draft_clear(&draft);
        tp_throw_out_of_memory();
        return NULL;
    }
    tp_flow *flow = emalloc(sizeof(*flow));
    *flow = (tp_flow){.kind = options->kind,
                      .is_ordered = options->is_ordered,
                      .hold = options->hold,
                      .callable = callable,
                      .channel = options->channel};
    /* The label is moved, since a fatal error would skip the caller's release. */
    flow->label = options->callable.label;
    options->callable.label = NULL;
    flow->originals = options->callable.originals;
    options->callable.originals = NULL;
    flow->timeout = options->callable.options.timeout;
    flow->schedule = options->callable.schedule;
    flow->hold->references++;
    ZVAL_OBJ_COPY(&flow->pool, options->pool);
    tp_list_append(&flows, &flow->node);
    if (Z_TYPE_P(options->items) == IS_ARRAY) {
        open_array(flow, options->items);
    } else {
        ZVAL_COPY(&flow->source, options->items);
    }
    choose_sizes(flow, options);
    /* A channel's count is only what it holds now. */
    tp_progress_init(&flow->progress, options->progress, options->channel ? NULL : options->items);
    if (EG(exception)) {
        tp_flow_free(flow);
        return NULL;
    }
    return flow;
}

static void cancel(tp_flow *flow)
{
    if (flow->is_cancelled || !tp_hold_is_alive(flow->hold)) {
        return;
    }
    flow->is_cancelled = true;
    /* The last batch is cancelled first, so that a worker whose batch is stopped does not start the next one. */
    for (tp_list_node *node = flow->batches.last; node; node = node->previous) {
        tp_batch *batch = (tp_batch *)node;
        if (batch->task) {
            flow->hold->calls->cancel(flow->hold, batch->task);
        } else if (!tp_flow_is_lazy(flow->kind)) {
            flow->hold->calls->count_cancelled(flow->hold, batch->count);
        }
    }
}

void tp_flows_cancel(const tp_hold *hold)
{
    TP_LIST_FOREACH (&flows, node) {
        if (((tp_flow *)node)->hold == hold) {
            cancel((tp_flow *)node);
        }
    }
}

void tp_flow_discard(tp_flow *flow, tp_batch *batch)
{
    tp_list_remove(&flow->batches, &batch->node);
    if (batch->task && tp_hold_is_alive(flow->hold)) {
        tp_results_drop(batch->task);
    }
    if (batch->task) {
        tp_task_release(batch->task, TP_TASK_KEPT_BY_SUBMITTER);
    }
    tp_originals_release(batch->originals);
    zval_ptr_dtor(&batch->keys);
    efree(batch);
}

void tp_flow_free(tp_flow *flow)
{
    cancel(flow);
    tp_list_remove(&flows, &flow->node);
    while (flow->batches.first) {
        tp_flow_discard(flow, (tp_batch *)flow->batches.first);
    }
    tp_message_free(&flow->callable);
    tp_handle_release(&flow->label->handle);
    tp_hold_release(flow->hold);
    if (flow->iterator) {
        zend_iterator_dtor(flow->iterator);
    }
    if (flow->failure) {
        OBJ_RELEASE(flow->failure);
    }
    tp_progress_free(&flow->progress);
    tp_originals_release(flow->originals);
    zval_ptr_dtor(&flow->source);
    zval_ptr_dtor(&flow->keys);
    zval_ptr_dtor(&flow->pool);
    efree(flow);
}

void tp_flows_end_request(void)
{
    /* A fatal error cut these flows short. Streams are freed with their objects. */
    for (tp_list_node *node = flows.first, *next = NULL; node; node = next) {
        next = node->next;
        if (!tp_flow_is_lazy(((tp_flow *)node)->kind)) {
            tp_flow_free((tp_flow *)node);
            next = flows.first;
        }
    }
}

tp_batch *tp_flow_ready(const tp_flow *flow)
{
    TP_LIST_FOREACH (&flow->batches, node) {
        tp_batch *batch = (tp_batch *)node;
        if (batch->task && tp_task_has_ended(batch->task)) {
            return batch;
        }
        if (flow->is_ordered) {
            break;
        }
    }
    return NULL;
}

void tp_flow_key(const tp_flow *flow, const tp_batch *batch, uint32_t index, zval *key)
{
    if (!Z_ISUNDEF(batch->keys)) {
        ZVAL_COPY(key, &Z_ARR(batch->keys)->arPacked[index]);
    } else if (!Z_ISUNDEF(flow->keys)) {
        ZVAL_COPY(key, &Z_ARR(flow->keys)->arPacked[batch->first + index]);
    } else {
        ZVAL_LONG(key, (zend_long)(batch->first + index));
    }
}

static void append_key(smart_str *text, const tp_flow *flow, const tp_batch *batch, uint32_t index)
{
    zval key;
    tp_flow_key(flow, batch, index, &key);
    if (Z_TYPE(key) <= IS_STRING) {
        smart_str_append_scalar(text, &key, LONGEST_KEY);
    } else {
        smart_str_appends(text, zend_zval_type_name(&key));
    }
    zval_ptr_dtor(&key);
}

static zend_string *name_items(const tp_flow *flow, const tp_batch *batch, uint32_t first, uint32_t last)
{
    smart_str text = {0};
    smart_str_appends(&text, first == last ? "item: " : "items: ");
    append_key(&text, flow, batch, first);
    if (first != last) {
        smart_str_appends(&text, " to ");
        append_key(&text, flow, batch, last);
    }
    return smart_str_extract(&text);
}

zend_string *tp_flow_name_failed_item(const tp_flow *flow, const tp_batch *batch)
{
    tp_phase phase = tp_task_phase(batch->task);
    uint32_t last = batch->count - 1;
    /* The worker of a stopped task may still be writing the metrics, and one that was killed has sent none. */
    if (phase == TP_CANCELLED || phase == TP_TIMED_OUT || !(batch->task->metrics.wall_time > 0)) {
        return name_items(flow, batch, 0, last);
    }
    uint32_t failed = TP_MIN(batch->task->metrics.items_done, last);
    return name_items(flow, batch, failed, failed);
}

void tp_flow_throw(const tp_flow *flow, const tp_batch *batch)
{
    tp_subject subject = {.task = batch->task, .timeout = flow->timeout, .item = tp_flow_name_failed_item(flow, batch)};
    tp_task_error_throw(&subject);
    zend_string_release(subject.item);
}

void tp_flow_refuse_result(const tp_flow *flow, const tp_batch *batch, uint32_t index, const tp_decoder *decoder)
{
    tp_subject subject = {.task = batch->task, .item = name_items(flow, batch, index, index)};
    tp_task_error_refuse_result(decoder, &subject);
    zend_string_release(subject.item);
}
