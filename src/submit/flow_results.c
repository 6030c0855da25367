#include "submit/flow_results.h"

#include "submit/flow_source.h"
#include "submit/subscription.h"
#include "submit/task_wait.h"

#define GROWTH 8
/* How long workers may idle before the running batches are asked to share. */
#define SPLIT_AFTER TP_MILLISECOND

static bool can_go_on(void *context)
{
    tp_flow *flow = context;
    return tp_flow_ready(flow) || (flow->empty_channel && tp_channel_is_readable(flow->empty_channel)) ||
           (flow->waits_for_room && (tp_hold_has_room(flow->hold) || flow->hold->is_closed));
}

static void watch_for_news(void *context, tp_waiter *waiter)
{
    tp_flow *flow = context;
    flow->hold->calls->watch_room(flow->hold, waiter && flow->waits_for_room);
    TP_LIST_FOREACH (&flow->batches, node) {
        tp_task *task = ((tp_batch *)node)->task;
        if (task) {
            tp_subscribe_waiter(task, waiter);
        }
    }
    if (flow->empty_channel) {
        tp_channel_watch(flow->empty_channel, TP_CHANNEL_PEEK, &flow->item_watch, waiter);
    }
    if (!flow->waits_for_room) {
        tp_ignore_thread_wakes(waiter);
    }
}

/* Uneven items can leave one worker with a long batch while the others have nothing. False if none can be split. */
static bool split_if_workers_idle(tp_flow *flow, bool now)
{
    unsigned unfinished = 0;
    bool can_split = false;
    TP_LIST_FOREACH (&flow->batches, node) {
        tp_batch *batch = (tp_batch *)node;
        bool is_unfinished = batch->task && !tp_task_has_ended(batch->task);
        unfinished += is_unfinished;
        can_split |= is_unfinished && batch->count > 1 && !batch->was_asked_to_split && Z_ISUNDEF(batch->keys);
    }
    TP_LIST_FOREACH (&flow->batches, node) {
        tp_batch *batch = (tp_batch *)node;
        if (now && can_split && unfinished < flow->hold->worker_count && batch->task && Z_ISUNDEF(batch->keys)) {
            batch->was_asked_to_split = flow->hold->calls->split(flow->hold, batch->task);
        }
    }
    return can_split && flow->hold->worker_count > 1 && (unfinished < flow->hold->worker_count || flow->is_ordered);
}

static void adapt_batch_size(tp_flow *flow, tp_batch *batch)
{
    const tp_metrics *metrics = &batch->task->metrics;
    if (tp_task_phase(batch->task) != TP_RETURNED) {
        return;
    }
    flow->item_time = TP_MAX(tp_duration(metrics->wall_time) / metrics->items_done, 1);
    flow->time_so_far += tp_duration(metrics->wall_time);
    flow->items_so_far += metrics->items_done;
    /*
     * The average counts too, because a few cheap items say little after costly ones, and two costly items in one batch
     * cannot run in parallel.
     */
    uint64_t affordable =
        (uint64_t)(flow->target_time / TP_MAX(flow->item_time, flow->time_so_far / flow->items_so_far));
    uint64_t proven = TP_MAX((uint64_t)metrics->items_done * GROWTH, flow->size);
    flow->size = (uint32_t)TP_MAX(TP_MIN(TP_MIN(affordable, proven), flow->largest_size), 1);
    if (metrics->items_done < batch->count) {
        tp_batch *rest = ecalloc(1, sizeof(*rest));
        rest->first = batch->first + metrics->items_done;
        rest->count = batch->count - metrics->items_done;
        rest->was_given_back = true;
        batch->count = metrics->items_done;
        tp_list_insert_before(&flow->batches, batch->node.next, &rest->node);
    }
}

static void throw_failure(tp_flow *flow)
{
    zval failure;
    ZVAL_OBJ(&failure, flow->failure);
    flow->failure = NULL;
    zend_throw_exception_object(&failure);
}

static bool visit_batches(void *context, tp_task_visitor visit, void *visitor_context)
{
    const tp_flow *flow = context;
    TP_LIST_FOREACH (&flow->batches, node) {
        if (((tp_batch *)node)->task && visit(((tp_batch *)node)->task, visitor_context)) {
            return true;
        }
    }
    return false;
}

/* False if the wait was interrupted. */
static bool wait_for_news(tp_flow *flow)
{
    static const tp_condition news = {can_go_on, watch_for_news, TP_BLOCKED_ON_POOL};
    bool may_split = !flow->hold->is_guest && split_if_workers_idle(flow, false);
    tp_wait_result result =
        tp_tasks_block(&(tp_tasks_wait){.condition = &news,
                                        .context = flow,
                                        .visit_tasks = visit_batches,
                                        .deadline = may_split ? tp_now() + SPLIT_AFTER : TP_NEVER,
                                        .pause_at = !may_split && flow->progress.is_on ? flow->progress.due : 0});
    if (result == TP_WAIT_TIMED_OUT && may_split) {
        split_if_workers_idle(flow, true);
    }
    return result == TP_WAIT_READY || result == TP_WAIT_TIMED_OUT;
}

tp_batch *tp_flow_next(tp_flow *flow)
{
    tp_progress *progress = &flow->progress;
    while (tp_block_give_way() && (!progress->is_on || tp_progress_update(progress)) &&
           tp_hold_require_alive(flow->hold)) {
        tp_flow_fill(flow);
        if (flow->failure && !flow->batches.first && !EG(exception)) {
            throw_failure(flow);
        }
        if (EG(exception) || (!flow->batches.first && flow->is_source_spent)) {
            if (!EG(exception) && progress->is_on) {
                tp_progress_finish(progress);
            }
            break;
        }
        tp_batch *batch = tp_flow_ready(flow);
        if (batch) {
            adapt_batch_size(flow, batch);
            /* A stream counts each result as it yields it. */
            progress->done += flow->kind == TP_FLOW_STREAM ? 0 : batch->count;
            return batch;
        }
        if (!wait_for_news(flow)) {
            break;
        }
    }
    return NULL;
}
