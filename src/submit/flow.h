/*
 * A flow is one call of map(), stream(), settle() or reduce(): its items go to the workers in batches, a bounded
 * number at a time.
 *
 * The batches are listed in the items' order. A batch is unsent, then sent (it has a task), then ended, and is
 * discarded once its results have been taken. flow_source.h sends batches, and flow_results.h waits for them.
 */
#ifndef TP_SUBMIT_FLOW_H
#define TP_SUBMIT_FLOW_H

#include "submit/callable.h"
#include "submit/channel.h"
#include "submit/hold.h"
#include "submit/progress.h"
#include "value/decode.h"

typedef enum {
    TP_FLOW_MAP,
    TP_FLOW_STREAM,
    TP_FLOW_SETTLE,
    TP_FLOW_REDUCE,
} tp_flow_kind;

/* Whether a consumer asks for the results one by one. Any other flow begins and ends within one call. */
static inline bool tp_flow_is_lazy(tp_flow_kind kind)
{
    return kind == TP_FLOW_STREAM || kind == TP_FLOW_SETTLE;
}

typedef struct {
    tp_flow_kind kind;
    zend_object *pool;
    tp_hold *hold;
    tp_callable callable;
    /* A closure for reduce(), and otherwise undefined. */
    zval combine;
    zval *items;
    /* A closure or a boolean; or null. */
    zval *progress;
    /* Set if the items are a Channel. */
    tp_channel *channel;
    /* 0 if the size adapts to the items' cost. */
    zend_long batch_size;
    bool is_ordered;
} tp_flow_options;

/* A run of items. */
typedef struct {
    tp_list_node node;
    /* Null while the batch is unsent. */
    tp_task *task;
    uint64_t first;
    uint32_t count;
    bool was_asked_to_split, was_given_back;
    size_t bytes;
    /* The list of the items' keys, if they came from an iterator. */
    zval keys;
    /* The originals of the items (see value/destructor.h), or null. */
    HashTable *originals;
} tp_batch;

typedef struct {
    tp_list_node node;
    tp_flow_kind kind;
    bool is_ordered, is_source_spent, is_source_slow, is_cancelled, waits_for_room;
    tp_hold *hold;
    /* The start of each batch's message. */
    tp_message callable;
    /* The originals of the callable's captures, or null. */
    HashTable *originals;
    tp_label *label;
    tp_schedule_options schedule;
    /* An array is read as two lists, with `keys` undefined if it is a list itself. */
    zval pool, source, keys;
    zend_object_iterator *iterator;
    tp_channel *channel;
    /* Set while the source is a channel that has nothing to give, and results are to come. */
    tp_channel *empty_channel;
    tp_watch item_watch;
    uint64_t items_read;
    /* In the items' order. */
    tp_list batches;
    uint32_t fixed_size, size, largest_size;
    tp_time timeout, target_time, item_time;
    tp_time time_so_far;
    int64_t items_so_far;
    tp_progress progress;
    /* The exception that ended the source early. It is thrown after the earlier batches' results have been yielded. */
    zend_object *failure;
} tp_flow;

/* Returns null, with an exception, on failure. */
tp_flow *tp_flow_create(tp_flow_options *options);
/* Cancels the batches that have not ended, and frees the flow. */
void tp_flow_free(tp_flow *flow);
void tp_flow_discard(tp_flow *flow, tp_batch *batch);
void tp_flow_key(const tp_flow *flow, const tp_batch *batch, uint32_t index, zval *key);
/* Names the item that a batch failed at; or its first and last, if its worker could not tell. */
zend_string *tp_flow_name_failed_item(const tp_flow *flow, const tp_batch *batch);
/* Throws the failure of a batch that did not return. */
void tp_flow_throw(const tp_flow *flow, const tp_batch *batch);
/* Throws the error for a batch's `index`-th result, which could not be decoded. */
void tp_flow_refuse_result(const tp_flow *flow, const tp_batch *batch, uint32_t index, const tp_decoder *decoder);
/*
 * Cancels the hold's flows. At the end of a script, a pool's destructor can run before that of a stream that uses it.
 */
void tp_flows_cancel(const tp_hold *hold);
void tp_flows_end_request(void);

/* The batch that tp_flow_next() could return now, or null. */
tp_batch *tp_flow_ready(const tp_flow *flow);

#endif
