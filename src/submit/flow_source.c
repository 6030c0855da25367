#include "submit/flow_source.h"

#include "zend_smart_str.h"

#include "sched/outcome.h"
#include "value/destructor.h"
#include "value/whole.h"
#include "submit/environment.h"

/* Batches in flight for each worker. Ordered results wait for the slowest, and so need more. */
#define WINDOW 3
#define ORDERED_WINDOW 4
#define BATCH_BYTES ((size_t)128 << 10)
/* Batches shrink towards the end so that the workers finish together, but not below this much work. */
#define SHORTEST_TAIL(hold) TP_MAX(50 * TP_MICROSECOND, (hold)->batch_time / 8)
#define SLOW_SOURCE (100 * TP_MICROSECOND)
#define LONGEST_KEY 64

typedef struct {
    tp_flow *flow;
    tp_batch *batch;
    uint32_t wanted, encoded;
    zend_string *problem;
} slice;

static uint32_t window_of(const tp_flow *flow)
{
    return (flow->is_ordered ? ORDERED_WINDOW : WINDOW) * flow->hold->worker_count +
           2 * flow->hold->worker_count * (TP_MAX(flow->hold->concurrency, 1) - 1);
}

static uint32_t batch_size(const tp_flow *flow)
{
    return flow->fixed_size ? flow->fixed_size : flow->size;
}

static size_t byte_limit(const tp_flow *flow)
{
    return BATCH_BYTES + 4 * tp_message_size(&flow->callable);
}

static bool check_room(tp_flow *flow)
{
    flow->waits_for_room = !flow->hold->is_closed && !tp_hold_has_room(flow->hold);
    return !flow->waits_for_room;
}

/* Takes `path`. */
static zend_string *explain(zval *key, zend_string *path)
{
    smart_str text = {0};
    smart_str_appends(&text, "$items[");
    if (Z_TYPE_P(key) <= IS_STRING) {
        smart_str_append_scalar(&text, key, LONGEST_KEY);
    }
    smart_str_appendc(&text, ']');
    smart_str_append(&text, path);
    zend_string_release(path);
    return smart_str_extract(&text);
}

static bool has_thrown(void)
{
    return EG(exception) && instanceof_function(EG(exception)->ce, zend_ce_throwable);
}

/* Takes over `problem`. In settle() only this item fails, and any other flow ends here. */
static bool refuse_item(tp_flow *flow, tp_batch *batch, zend_string *problem)
{
    if (!problem && flow->kind == TP_FLOW_SETTLE && has_thrown()) {
        const zval *message = OBJ_PROP_NUM(EG(exception), TP_THROWABLE_MESSAGE);
        problem =
            zend_strpprintf(0, " cannot be transferred: serializing it threw %s: %s", ZSTR_VAL(EG(exception)->ce->name),
                            Z_TYPE_P(message) == IS_STRING ? Z_STRVAL_P(message) : "");
        zend_clear_exception();
    }
    if (!problem) {
        return false;
    }
    zval key;
    tp_flow_key(flow, batch, 0, &key);
    problem = explain(&key, problem);
    zval_ptr_dtor(&key);
    if (flow->kind != TP_FLOW_SETTLE || !(batch->task = tp_task_create())) {
        tp_throw_transfer_error(problem);
        return false;
    }
    batch->task->state = TP_REFUSED | TP_TASK_KEPT_BY_SUBMITTER;
    batch->task->submitter = &flow->hold->submitter;
    batch->task->label = tp_handle_retain(&flow->label->handle);
    batch->task->outcome = tp_outcome_of_summary(tp_text_of_string(problem));
    zend_string_release(problem);
    return true;
}

static bool submit_draft(tp_flow *flow, tp_batch *batch, tp_draft *draft)
{
    tp_message message;
    bool needs_schedule = tp_schedule_is_needed(&flow->schedule);
    tp_schedule *schedule = needs_schedule ? tp_schedule_create(&flow->schedule, 0) : NULL;
    draft->bytes.failed |= needs_schedule && !schedule;
    if (!tp_draft_seal(draft, &message)) {
        tp_schedule_free(schedule);
        tp_throw_out_of_memory();
        return false;
    }
    bool may_grow = flow->hold->is_connected && Z_TYPE(flow->source) != IS_ARRAY && batch_size(flow) > 1;
    batch->task = tp_hold_submit(flow->hold, &message, schedule, flow->label, batch->count, 0,
                                 may_grow ? TP_GROWING_BATCH : TP_ANY_WORKER);
    return batch->task != NULL;
}

/* Stops before an item that cannot cross; that one then comes first in its batch, where it fails. */
static bool encode_slice(tp_draft *draft, void *context)
{
    slice *part = context;
    zval *items = Z_ARR(part->flow->source)->arPacked + part->batch->first;
    size_t limit = part->flow->fixed_size ? SIZE_MAX : byte_limit(part->flow);
    tp_encoder encoder;
    tp_encoder_init(&encoder, draft);
    encoder.originals = &part->batch->originals;
    encoder.destination = part->flow->hold;
    tp_encoder_restart(&encoder);
    for (; part->encoded < part->wanted && draft->bytes.size < limit; part->encoded++) {
        size_t most = TP_MIN((size_t)(part->wanted - part->encoded - 1), (limit - draft->bytes.size) / TP_SCALAR_BYTES);
        part->encoded += (uint32_t)tp_encode_scalars(&draft->bytes, &items[part->encoded], most);
        size_t size = draft->bytes.size;
        zval *item = &items[part->encoded];
        if (TP_UNLIKELY(!tp_encode(&encoder, Z_ISREF_P(item) ? Z_REFVAL_P(item) : item, TP_ENCODE_ARGUMENT))) {
            draft->bytes.size = size;
            if (part->encoded && tp_flow_is_lazy(part->flow->kind) && has_thrown()) {
                zend_clear_exception();
            }
            part->problem = part->encoded ? NULL : tp_encoder_explain(&encoder, "%s", "");
            break;
        }
        tp_encoder_forget(&encoder);
    }
    tp_encoder_free(&encoder);
    return part->encoded && !EG(exception);
}

static uint32_t size_for(const tp_flow *flow, const tp_batch *unsent)
{
    uint32_t size = batch_size(flow);
    if (!flow->fixed_size || unsent->was_given_back) {
        uint32_t parts = 2 * flow->hold->worker_count;
        uint32_t least =
            flow->item_time && !unsent->was_given_back ? (uint32_t)(SHORTEST_TAIL(flow->hold) / flow->item_time) : 1;
        size = TP_MIN(size, TP_MAX((unsent->count + parts - 1) / parts, least));
    }
    return TP_MIN(size, unsent->count);
}

static void cut_after(tp_flow *flow, tp_batch *batch, uint32_t count)
{
    if (count < batch->count) {
        tp_batch *rest = emalloc(sizeof(*rest));
        *rest = *batch;
        rest->originals = NULL;
        rest->first += count;
        rest->count -= count;
        batch->count = count;
        tp_list_insert_before(&flow->batches, batch->node.next, &rest->node);
    }
}

static bool send_slice(tp_flow *flow, tp_batch *batch)
{
    slice part = {.flow = flow, .batch = batch, .wanted = size_for(flow, batch)};
    tp_draft draft;
    tp_draft_init(&draft, TP_MEM_ARGUMENTS);
    tp_draft_put_message(&draft, &flow->callable);
    bool encoded = tp_guard_draft(&draft, encode_slice, &part);
    cut_after(flow, batch, TP_MAX(part.encoded, 1));
    bool sent = encoded ? submit_draft(flow, batch, &draft) : refuse_item(flow, batch, part.problem);
    tp_draft_clear(&draft);
    return sent;
}

/* Returns the batch that could not be sent, if any. */
static tp_batch *fill_from_array(tp_flow *flow)
{
    uint32_t ahead = 0;
    for (tp_list_node *node = flow->batches.first; node && ahead < window_of(flow); node = node->next, ahead++) {
        tp_batch *batch = (tp_batch *)node;
        if (!batch->task && !check_room(flow)) {
            break;
        }
        if (!batch->task && !send_slice(flow, batch)) {
            return batch;
        }
    }
    return NULL;
}

/* This does not wait while batches are in flight, because the channel's sender may be waiting for their results. */
static bool read_from_channel(tp_flow *flow, zval *key, zval *value)
{
    tp_channel *channel = tp_channel_require_usable(flow->channel) ? flow->channel : NULL;
    bool would_block = false;
    bool has_value = channel && (flow->batches.first ? tp_channel_receive_now(channel, value, &would_block)
                                                     : tp_channel_receive(channel, TP_NEVER, value));
    flow->empty_channel = would_block ? channel : NULL;
    ZVAL_LONG(key, (zend_long)flow->items_read);
    return has_value;
}

/* False at the end, with an exception, or with `empty_channel` set. */
static bool read_item(tp_flow *flow, zval *key, zval *value)
{
    if (flow->channel) {
        return read_from_channel(flow, key, value);
    }
    zend_object_iterator *iterator = flow->iterator;
    if (iterator) {
        iterator->index++;
        iterator->funcs->move_forward(iterator);
    } else if ((iterator = flow->iterator =
                    Z_OBJCE(flow->source)->get_iterator(Z_OBJCE(flow->source), &flow->source, 0))) {
        iterator->index = 0;
        if (!EG(exception) && iterator->funcs->rewind) {
            iterator->funcs->rewind(iterator);
        }
    }
    zval *current = iterator && !EG(exception) && iterator->funcs->valid(iterator) == SUCCESS && !EG(exception)
                        ? iterator->funcs->get_current_data(iterator)
                        : NULL;
    if (!current || EG(exception)) {
        return false;
    }
    ZVAL_COPY_DEREF(value, current);
    ZVAL_LONG(key, (zend_long)iterator->index);
    if (iterator->funcs->get_current_key) {
        iterator->funcs->get_current_key(iterator, key);
    }
    if (EG(exception)) {
        zval_ptr_dtor(key);
        zval_ptr_dtor(value);
    }
    return !EG(exception);
}

/* The last batch goes on growing for as long as no worker has taken it, so no item waits for the next. */
static tp_batch *open_batch(const tp_flow *flow)
{
    tp_batch *last = (tp_batch *)flow->batches.last;
    /* A later batch may have ended and been discarded already, and a batch's items must be consecutive. */
    if (!last || !flow->hold->calls->add_item || last->first + last->count != flow->items_read) {
        return NULL;
    }
    bool has_space = last->count < batch_size(flow) && last->bytes < byte_limit(flow);
    return has_space && tp_task_phase(last->task) == TP_QUEUED ? last : NULL;
}

static tp_batch *begin_batch(tp_flow *flow, zval *key)
{
    tp_batch *batch = ecalloc(1, sizeof(*batch));
    batch->first = flow->items_read;
    batch->count = 1;
    array_init(&batch->keys);
    add_next_index_zval(&batch->keys, key);
    tp_list_append(&flow->batches, &batch->node);
    return batch;
}

static bool send_first_item(tp_flow *flow, tp_batch *batch, tp_draft *item)
{
    tp_draft draft;
    tp_message message;
    tp_draft_init(&draft, TP_MEM_ARGUMENTS);
    tp_draft_put_message(&draft, &flow->callable);
    batch->bytes = item->bytes.size;
    draft.bytes.failed |= !tp_draft_seal(item, &message);
    tp_draft_put_message(&draft, &message);
    tp_message_free(&message);
    return submit_draft(flow, batch, &draft);
}

/* Takes the key and the value. Returns the batch that could not be sent, if any. */
static tp_batch *send_item(tp_flow *flow, zval *key, zval *value)
{
    HashTable *originals = NULL;
    tp_packing packing = {
        .value = value, .mode = TP_ENCODE_ARGUMENT, .name = "", .originals = &originals, .destination = flow->hold};
    tp_draft item;
    tp_draft_init(&item, TP_MEM_ARGUMENTS);
    bool packed = tp_pack(&item, &packing);
    zval_ptr_dtor(value);
    tp_batch *batch = packed && !EG(exception) ? open_batch(flow) : NULL;
    bool sent = batch && (flow->hold->is_connected || batch->task->environment == tp_environment_current()) &&
                flow->hold->calls->add_item(flow->hold, batch->task, &item);
    if (sent) {
        batch->count++;
        batch->bytes += item.bytes.size;
        add_next_index_zval(&batch->keys, key);
    } else {
        batch = begin_batch(flow, key);
        sent =
            packed ? !EG(exception) && send_first_item(flow, batch, &item) : refuse_item(flow, batch, packing.problem);
    }
    tp_draft_clear(&item);
    if (TP_UNLIKELY(originals)) {
        tp_originals_merge(&batch->originals, originals);
    }
    flow->items_read++;
    return sent ? NULL : batch;
}

static bool may_read(tp_flow *flow, uint32_t in_flight)
{
    if (flow->is_source_spent ||
        (in_flight >= window_of(flow) && !(in_flight == window_of(flow) && open_batch(flow)))) {
        return false;
    }
    /* Results that are ready are handed out first, so that they do not wait for a slow source. */
    return !(flow->is_source_slow && tp_flow_ready(flow)) && check_room(flow);
}

static tp_batch *fill_from_iterator(tp_flow *flow)
{
    uint32_t in_flight = 0;
    TP_LIST_FOREACH (&flow->batches, node) {
        in_flight++;
    }
    for (tp_time before = tp_now(); may_read(flow, in_flight);) {
        zval key;
        zval value;
        const tp_list_node *last = flow->batches.last;
        if (!tp_hold_require_open(flow->hold) || !read_item(flow, &key, &value)) {
            flow->is_source_spent = !flow->empty_channel;
            break;
        }
        tp_batch *unsent = send_item(flow, &key, &value);
        if (unsent) {
            return unsent;
        }
        tp_time now = tp_now();
        flow->is_source_slow = now - before > SLOW_SOURCE;
        before = now;
        in_flight += flow->batches.last != last;
    }
    return NULL;
}

void tp_flow_fill(tp_flow *flow)
{
    flow->waits_for_room = false;
    flow->empty_channel = NULL;
    tp_batch *unsent = Z_TYPE(flow->source) == IS_ARRAY ? fill_from_array(flow) : fill_from_iterator(flow);
    if (!has_thrown() || !tp_flow_is_lazy(flow->kind)) {
        return;
    }
    /* A stream first yields what came before the failure. */
    zend_object *earlier = flow->failure;
    flow->failure = EG(exception);
    GC_ADDREF(flow->failure);
    zend_clear_exception();
    flow->is_source_spent = true;
    for (tp_batch *last = NULL; unsent && last != unsent;) {
        last = (tp_batch *)flow->batches.last;
        if (last->task) {
            flow->hold->calls->cancel(flow->hold, last->task);
        }
        tp_flow_discard(flow, last);
    }
    if (earlier) {
        OBJ_RELEASE(earlier);
    }
}
