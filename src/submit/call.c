#include "submit/call.h"

#include "submit/originals.h"

static bool encode(tp_call *call, tp_message *message)
{
    return tp_callable_encode_call(&call->callable, call->hold, call->arguments, call->count, call->named, message);
}

static void forget_inputs(tp_call *call, bool were_submitted)
{
    if (TP_UNLIKELY(call->callable.inputs)) {
        tp_inputs_free(call->callable.inputs, were_submitted);
        call->callable.inputs = NULL;
    }
}

static tp_task *submit_message(tp_call *call, tp_message *message, int worker)
{
    tp_callable *callable = &call->callable;
    tp_schedule *schedule = NULL;
    uint32_t flags = callable->originals ? TP_TASK_FLAGS_FOR_ORIGINALS : 0;
    if (TP_UNLIKELY(callable->inputs || tp_schedule_is_needed(&callable->schedule)) &&
        !(schedule = tp_inputs_create_schedule(callable->inputs, &callable->schedule))) {
        tp_message_free(message);
        tp_throw_out_of_memory();
        return NULL;
    }
    if (TP_UNLIKELY(callable->inputs)) {
        tp_inputs_keep(callable->inputs, &callable->originals);
        flags |= callable->originals ? TP_TASK_FLAGS_FOR_INPUTS : 0;
    }
    tp_task *task = tp_hold_submit(call->hold, message, schedule, callable->label, 1, flags, worker);
    if (task && TP_UNLIKELY(callable->originals)) {
        tp_task_keep_originals(task, callable->originals);
    }
    return task;
}

tp_task *tp_call_submit(tp_call *call)
{
    tp_message message;
    tp_task *task = encode(call, &message) ? submit_message(call, &message, TP_ANY_WORKER) : NULL;
    forget_inputs(call, task != NULL);
    return task;
}

static tp_task *submit_copy(tp_call *call, const tp_message *message, int worker)
{
    tp_draft draft;
    tp_message copy;
    tp_draft_init(&draft, TP_MEM_ARGUMENTS);
    tp_draft_put_message(&draft, message);
    return tp_draft_seal(&draft, &copy) ? submit_message(call, &copy, worker) : NULL;
}

bool tp_call_broadcast(tp_call *call, tp_task **tasks, unsigned *count)
{
    tp_message message;
    tp_hold *hold = call->hold;
    bool has_failed = false;
    *count = 0;
    if (!encode(call, &message)) {
        forget_inputs(call, false);
        return false;
    }
    for (unsigned worker = 0; worker < hold->worker_count && !has_failed; worker++) {
        if (!hold->is_elastic || hold->calls->has_worker(hold, worker)) {
            tasks[*count] = submit_copy(call, &message, (int)worker);
            has_failed = !tasks[*count];
            *count += !has_failed;
        }
    }
    tp_message_free(&message);
    forget_inputs(call, !has_failed && *count);
    if (!has_failed) {
        return true;
    }
    /* Nobody could await or cancel the parts of a broadcast that failed halfway. */
    for (unsigned i = 0; i < *count; i++) {
        hold->calls->cancel(hold, tasks[i]);
        tp_task_release(tasks[i], TP_TASK_KEPT_BY_SUBMITTER);
    }
    tp_throw_out_of_memory();
    return false;
}
