#include "sched/inputs.h"

#include "base/chaos.h"

bool tp_input_link(tp_input *input)
{
    tp_task *source = input->task;
    if (!tp_task_mark_unless_ended(source, TP_TASK_KEPT_BY_DEPENDENTS)) {
        return false;
    }
    input->next = source->dependents;
    if (input->next) {
        input->next->link = &input->next;
    }
    input->link = &source->dependents;
    source->dependents = input;
    input->schedule->inputs_missing++;
    return true;
}

void tp_input_unlink(tp_input *input)
{
    if (input->link) {
        *input->link = input->next;
        if (input->next) {
            input->next->link = input->link;
        }
        input->link = NULL;
        input->schedule->inputs_missing--;
    }
    input->task = NULL;
}

/* False if memory ran out. */
static bool add_result(tp_task *dependent, size_t slot, const tp_task *source)
{
    tp_draft result;
    uint64_t offset = tp_message_size(&dependent->arguments);
    TP_ASSERT(slot + sizeof(offset) <= offset);
    tp_draft_init(&result, TP_MEM_ARGUMENTS);
    /* The draft only borrows the bytes, so that they are copied once. */
    result.bytes.bytes = (uint8_t *)tp_message_bytes(&source->outcome);
    result.bytes.size = result.bytes.capacity = tp_message_size(&source->outcome);
    result.bytes.size = TP_MIN(result.bytes.size, (size_t)source->metrics.result_bytes);
    for (size_t i = 0; i < tp_message_handle_count(&source->outcome); i++) {
        tp_draft_hold(&result, tp_message_handle(&source->outcome, i));
    }
    bool is_added = !TP_CHAOS_FAILS("input.alloc") && tp_message_extend(&dependent->arguments, &result);
    if (is_added) {
        memcpy((uint8_t *)tp_message_bytes(&dependent->arguments) + slot, &offset, sizeof(offset));
    }
    tp_draft_clear(&result);
    return is_added;
}

static void copy_failure(tp_task *dependent, const tp_task *source)
{
    tp_draft draft;
    tp_draft_init(&draft, TP_MEM_RESULTS);
    tp_draft_put_message(&draft, &source->outcome);
    dependent->metrics.result_bytes = tp_draft_seal(&draft, &dependent->outcome) ? source->metrics.result_bytes : 0;
}

static tp_origin origin_of(const tp_input *input, const tp_task *source)
{
    if (source->schedule && source->schedule->origin.label) {
        return source->schedule->origin;
    }
    return (tp_origin){source->label, input->origin.item, input->origin.timeout};
}

tp_phase tp_input_receive(tp_input *input, tp_task *source)
{
    tp_schedule *schedule = input->schedule;
    tp_phase phase = tp_task_phase(source);
    TP_ASSERT(phase >= TP_RETURNED && !input->link);
    if (phase == TP_RETURNED) {
        bool is_added = add_result(schedule->task, input->slot, source);
        if ((tp_task_state(source) & TP_TASK_ONLY_PASSED_ON) && !source->dependents &&
            !source->metrics.has_destructors) {
            tp_message_free(&source->outcome);
        }
        /* A failure with an empty outcome says that memory ran out. */
        return is_added ? TP_RETURNED : TP_REFUSED;
    }
    /* A stopped task's error needs no outcome, and its worker may still be writing that. */
    if (phase != TP_CANCELLED && phase != TP_TIMED_OUT) {
        copy_failure(schedule->task, source);
    }
    schedule->origin = origin_of(input, source);
    tp_handle_retain(schedule->origin.label);
    tp_handle_retain(schedule->origin.item);
    return phase;
}
