#include "submit/map.h"

#include "base/pages.h"
#include "submit/flow_results.h"

#define HUGE_LIST ((size_t)2 << 20)

/*
 * Batches end in any order, so the list is extended with nulls that their results later replace. Room for `total` is
 * reserved at once but touched only as needed, because a long list's page faults would delay an event loop.
 */
static void extend_with_nulls(HashTable *list, uint32_t count, uint32_t total)
{
    if (count <= list->nNumUsed) {
        return;
    }
    zend_hash_extend(list, total, true);
    if ((!list->nNumUsed || count == total) && (total - list->nNumUsed) * sizeof(zval) >= HUGE_LIST) {
        tp_pages_prefer_huge(list->arPacked, total * sizeof(zval));
    }
    for (uint32_t i = list->nNumUsed; i < count; i++) {
        ZVAL_NULL(&list->arPacked[i]);
    }
    list->nNumUsed = list->nNumOfElements = count;
    list->nNextFreeElement = count;
}

static bool take_results(tp_flow *flow, tp_batch *batch, HashTable *results, HashTable *keys)
{
    if (tp_task_phase(batch->task) != TP_RETURNED) {
        tp_flow_throw(flow, batch);
        return false;
    }
    uint32_t end = (uint32_t)batch->first + batch->count;
    extend_with_nulls(results, end,
                      Z_TYPE(flow->source) == IS_ARRAY ? zend_hash_num_elements(Z_ARR(flow->source)) : end);
    tp_decoder decoder;
    batch->task->metrics.has_destructors = false;
    tp_decoder_init(&decoder, tp_message_bytes(&batch->task->outcome));
    zval *places = results->arPacked + batch->first;
    uint32_t taken = tp_read_scalars(&decoder.cursor.at, places, batch->count);
    while (taken < batch->count && tp_decode_whole(&decoder, &places[taken])) {
        taken++;
    }
    bool decoded = taken == batch->count;
    if (!decoded) {
        tp_flow_refuse_result(flow, batch, taken, &decoder);
    }
    tp_decoder_free(&decoder);
    if (!Z_ISUNDEF(batch->keys)) {
        extend_with_nulls(keys, end, end);
        for (uint32_t i = 0; i < batch->count; i++) {
            tp_flow_key(flow, batch, i, &keys->arPacked[batch->first + i]);
        }
    }
    return decoded;
}

/* A repeated key keeps its last result, as in iterator_to_array(). */
static void combine(zval *combined, const HashTable *keys, const HashTable *results)
{
    array_init_size(combined, results->nNumUsed);
    for (uint32_t i = 0; i < results->nNumUsed && !EG(exception); i++) {
        array_set_zval_key(Z_ARR_P(combined), &keys->arPacked[i], &results->arPacked[i]);
    }
}

void tp_flow_map(tp_flow_options *options, zval *mapped)
{
    tp_flow *flow = tp_flow_create(options);
    if (!flow) {
        return;
    }
    HashTable *results = zend_new_array(0);
    HashTable *keys = zend_new_array(0);
    for (tp_batch *batch = NULL; (batch = tp_flow_next(flow)) && take_results(flow, batch, results, keys);) {
        tp_flow_discard(flow, batch);
    }
    if (!EG(exception) && Z_TYPE(flow->source) == IS_ARRAY && Z_ISUNDEF(flow->keys)) {
        GC_ADDREF(results);
        ZVAL_ARR(mapped, results);
    } else if (!EG(exception)) {
        combine(mapped, Z_ISUNDEF(flow->keys) ? keys : Z_ARR(flow->keys), results);
    }
    tp_flow_free(flow);
    zend_array_release(results);
    zend_array_destroy(keys);
}
