#include "submit/stream.h"

#include "submit/originals.h"
#include "value/whole.h"

static void leave_batch(tp_stream *self)
{
    if (self->batch) {
        if (self->has_destructors && tp_hold_is_alive(self->flow->hold)) {
            tp_drop_values(&self->decoder, self->returned - self->yielded);
        }
        tp_decoder_free(&self->decoder);
        tp_flow_discard(self->flow, self->batch);
        self->batch = NULL;
    }
}

static bool enter_next_batch(tp_stream *self)
{
    leave_batch(self);
    if (!(self->batch = tp_flow_next(self->flow))) {
        return false;
    }
    tp_task *task = self->batch->task;
    /* The worker of a stopped task may still be writing. */
    bool is_stopped = tp_task_phase(task) == TP_CANCELLED || tp_task_phase(task) == TP_TIMED_OUT;
    self->has_destructors = tp_results_have_destructors(task);
    if (self->has_destructors) {
        task->metrics.has_destructors = false;
    }
    self->yielded = 0;
    self->returned = is_stopped ? 0 : task->metrics.items_done;
    tp_decoder_init(&self->decoder, is_stopped ? NULL : tp_message_bytes(&task->outcome));
    return true;
}

bool tp_stream_next(void *state, zval *key, zval *value)
{
    tp_stream *self = state;
    tp_progress *progress = &self->flow->progress;
    if (TP_UNLIKELY(progress->is_on) && !tp_progress_update(progress)) {
        return false;
    }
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
    progress->done++;
    return true;
}

void tp_stream_give_batch(tp_flow *flow, tp_batch *batch, tp_future *future)
{
    tp_future_init(future, flow->hold, batch->task, flow->timeout);
    if (tp_task_phase(batch->task) != TP_RETURNED) {
        tp_future_extras_of(future)->item = tp_flow_name_failed_item(flow, batch);
    }
    if (tp_results_have_destructors(batch->task)) {
        tp_task_keep_originals(batch->task, batch->originals);
    }
    batch->task = NULL;
    tp_flow_discard(flow, batch);
}

void tp_stream_free(void *state)
{
    tp_stream *self = state;
    leave_batch(self);
    tp_flow_free(self->flow);
    efree(self);
}

void tp_stream_show(void *state, zend_get_gc_buffer *buffer)
{
    tp_flow *flow = ((tp_stream *)state)->flow;
    zend_get_gc_buffer_add_zval(buffer, &flow->pool);
    zend_get_gc_buffer_add_zval(buffer, &flow->source);
    TP_LIST_FOREACH (&flow->batches, node) {
        zend_get_gc_buffer_add_zval(buffer, &((tp_batch *)node)->keys);
    }
    if (flow->failure) {
        zend_get_gc_buffer_add_obj(buffer, flow->failure);
    }
    if (flow->progress.closure) {
        zend_get_gc_buffer_add_obj(buffer, flow->progress.closure);
    }
    if (flow->iterator) {
        zend_get_gc_buffer_add_obj(buffer, &flow->iterator->std);
    }
}
