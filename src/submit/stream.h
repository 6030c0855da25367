/* stream() and settle(): hands out a flow's results one at a time, as its consumer asks for them. */
#ifndef TP_SUBMIT_STREAM_H
#define TP_SUBMIT_STREAM_H

#include "submit/flow_results.h"
#include "submit/future.h"

typedef struct {
    tp_flow *flow;
    /* The batch whose results are being yielded, one decoded at a time. */
    tp_batch *batch;
    tp_decoder decoder;
    uint32_t yielded, returned;
    bool has_destructors;
} tp_stream;

/* These take a tp_stream, and are as in api/sequence.h. */
bool tp_stream_next(void *state, zval *key, zval *value);
void tp_stream_free(void *state);
void tp_stream_show(void *state, zend_get_gc_buffer *buffer);

/* For settle(): moves the task of an ended batch, which has one item, into a new future, and discards the batch. */
void tp_stream_give_batch(tp_flow *flow, tp_batch *batch, tp_future *future);

#endif
