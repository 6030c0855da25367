#include "api/stream.h"

#include "api/future.h"
#include "api/sequence.h"
#include "submit/stream.h"

static bool next_future(void *state, zval *key, zval *value)
{
    tp_flow *flow = ((tp_stream *)state)->flow;
    tp_batch *batch = tp_flow_next(flow);
    if (batch) {
        tp_flow_key(flow, batch, 0, key);
        tp_stream_give_batch(flow, batch, tp_future_create(value));
    }
    return batch != NULL;
}

void tp_stream_create_sequence(tp_flow_options *options, zval *sequence)
{
    static const tp_sequence_source results = {tp_stream_next, tp_stream_free, tp_stream_show};
    static const tp_sequence_source futures = {next_future, tp_stream_free, tp_stream_show};
    tp_flow *flow = tp_flow_create(options);
    if (flow) {
        tp_stream *stream = ecalloc(1, sizeof(*stream));
        stream->flow = flow;
        tp_sequence_create(sequence, options->kind == TP_FLOW_SETTLE ? &futures : &results, stream);
    }
}
