#include "submit/reduce.h"

#include "engine/fold.h"
#include "submit/flow_results.h"

/*
 * The submitter alone folds the batches' results, so a batch should take this many times as long as one such fold, up
 * to a limit.
 */
#define WORK_PER_FOLD 100
#define LONGEST_TARGET_TIME (100 * TP_MILLISECOND)

static void fold_batch(tp_flow *flow, tp_batch *batch, zend_object *combine, zval *total)
{
    zval result;
    tp_decoder decoder;
    uint32_t last = batch->count - 1;
    batch->task->metrics.has_destructors = false;
    /* Each earlier item has left a null of one byte. */
    tp_decoder_init(&decoder, tp_message_bytes(&batch->task->outcome) + last);
    bool decoded = tp_decode_whole(&decoder, &result);
    if (!decoded) {
        tp_flow_refuse_result(flow, batch, last, &decoder);
    }
    tp_decoder_free(&decoder);
    if (EG(exception)) {
        zval_ptr_dtor(&result);
    } else if (decoded) {
        tp_fold(combine, total, &result);
    }
}

void tp_flow_reduce(tp_flow_options *options, zval *initial, zval *reduced)
{
    zval total = {0};
    tp_flow *flow = tp_flow_create(options);
    if (!flow) {
        return;
    }
    if (initial && Z_TYPE_P(initial) != IS_NULL) {
        ZVAL_COPY(&total, initial);
    }
    tp_time least_target_time = flow->target_time;
    for (tp_batch *batch = NULL; !EG(exception) && (batch = tp_flow_next(flow));) {
        if (tp_task_phase(batch->task) != TP_RETURNED) {
            tp_flow_throw(flow, batch);
            break;
        }
        tp_time start = tp_now();
        fold_batch(flow, batch, Z_OBJ(options->combine), &total);
        flow->target_time = TP_MAX(least_target_time, TP_MIN((tp_now() - start) * WORK_PER_FOLD, LONGEST_TARGET_TIME));
        tp_flow_discard(flow, batch);
    }
    tp_flow_free(flow);
    if (EG(exception)) {
        zval_ptr_dtor(&total);
    } else if (!Z_ISUNDEF(total)) {
        ZVAL_COPY_VALUE(reduced, &total);
    }
}
