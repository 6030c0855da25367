/* stream() and settle(). */
#include "api/flow.h"

#include "api/future.h"
#include "api/originals.h"
#include "api/outcome.h"
#include "api/sequence.h"
#include "value/whole.h"

typedef struct {
    tp_flow *flow;
    /* The batch whose results are being yielded, one decoded at a time. */
    tp_batch *batch;
    tp_decoder decoder;
    uint32_t yielded, returned;
    bool has_destructors;
} stream;

static void leave_batch(stream *self)
{
    if (self->batch) {
        if (self->has_destructors && tp_owner_is_alive(self->flow->owner)) {
            tp_drop_values(&self->decoder, self->returned - self->yielded);
        }
        tp_decoder_free(&self->decoder);
        tp_flow_discard(self->flow, self->batch);
        self->batch = NULL;
    }
}

static bool enter_next_batch(stream *self)
{
    leave_batch(self);
    if (!(self->batch = tp_flow_next(self->flow))) {
        return false;
    }
    tp_task *task = self->batch->task;
    /* The worker of a stopped task may still be writing. */
    bool is_stopped = tp_task_phase(task) == TP_CANCELLED || tp_task_phase(task) == TP_TIMED_OUT;
    self->has_destructors = tp_outcome_has_destructors(task);
    if (self->has_destructors) {
        task->metrics.has_destructors = false;
    }
    self->yielded = 0;
    self->returned = is_stopped ? 0 : task->metrics.items_done;
    tp_decoder_init(&self->decoder, is_stopped ? NULL : tp_message_bytes(&task->outcome));
    return true;
}

static bool next_result(void *state, zval *key, zval *value)
{
    stream *self = state;
    if ((!self->batch || self->yielded == self->batch->count) && !enter_next_batch(self)) {
        return false;
    }
    if (self->yielded == self->returned) {
        tp_flow_throw(self->flow, self->batch);
        return false;
    }
    if (!tp_decode_whole(&self->decoder, value)) {
        tp_flow_refuse_result(self->flow, self->batch, self->yielded, &self->decoder);
        return false;
    }
    tp_flow_key(self->flow, self->batch, self->yielded++, key);
    return true;
}

static bool next_future(void *state, zval *key, zval *value)
{
    tp_flow *flow = ((stream *)state)->flow;
    tp_batch *batch = tp_flow_next(flow);
    if (batch) {
        tp_flow_key(flow, batch, 0, key);
        tp_future *future = tp_future_create(value, flow->owner, batch->task);
        future->timeout = flow->timeout;
        if (tp_task_phase(batch->task) != TP_RETURNED) {
            tp_future_name_item(future, tp_flow_name_failed_item(flow, batch));
        }
        if (tp_outcome_has_destructors(batch->task)) {
            tp_task_keep_originals(batch->task, batch->originals);
        }
        batch->task = NULL;
        tp_flow_discard(flow, batch);
    }
    return batch != NULL;
}

static void free_stream(void *state)
{
    stream *self = state;
    leave_batch(self);
    tp_flow_free(self->flow);
    efree(self);
}

static void show_stream(void *state, zend_get_gc_buffer *buffer)
{
    tp_flow *flow = ((stream *)state)->flow;
    zend_get_gc_buffer_add_zval(buffer, &flow->pool);
    zend_get_gc_buffer_add_zval(buffer, &flow->source);
    TP_LIST_FOREACH (&flow->batches, node) {
        zend_get_gc_buffer_add_zval(buffer, &((tp_batch *)node)->keys);
    }
    if (flow->failure) {
        zend_get_gc_buffer_add_obj(buffer, flow->failure);
    }
    if (flow->iterator) {
        zend_get_gc_buffer_add_obj(buffer, &flow->iterator->std);
    }
}

void tp_flow_stream(tp_flow_options *options, zval *sequence)
{
    static const tp_sequence_source results = {next_result, free_stream, show_stream};
    static const tp_sequence_source futures = {next_future, free_stream, show_stream};
    tp_flow *flow = tp_flow_create(options);
    if (flow) {
        stream *self = ecalloc(1, sizeof(*self));
        self->flow = flow;
        tp_sequence_create(sequence, options->kind == TP_FLOW_SETTLE ? &futures : &results, self);
    }
}
