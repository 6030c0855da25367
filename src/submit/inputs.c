#include "submit/inputs.h"

#include "submit/future.h"
#include "submit/originals.h"
#include "value/destructor.h"

typedef struct {
    /* The call's arguments keep this future alive. */
    tp_future *future;
    size_t slot;
    uint32_t position;
} input;

struct tp_inputs {
    TP_STACK(input) all;
};

zend_class_entry *tp_future_class;

static zval *result_if_read(const tp_future *future)
{
    bool is_read = future->extras && !Z_ISUNDEF(future->extras->value) && tp_task_phase(future->task) == TP_RETURNED;
    return is_read ? &future->extras->value : NULL;
}

static const input *find_earlier(const tp_inputs *inputs, const tp_future *future)
{
    bool is_listed =
        inputs && future->input_index < inputs->all.count && inputs->all.items[future->input_index].future == future;
    return is_listed ? &inputs->all.items[future->input_index] : NULL;
}

bool tp_inputs_encode(tp_inputs **inputs, tp_encoder *encoder, zval *argument, uint32_t position)
{
    tp_buffer *bytes = &encoder->draft->bytes;
    tp_future *future = tp_future_of(argument);
    const input *earlier = find_earlier(*inputs, future);
    if (earlier) {
        tp_buffer_put_byte(bytes, TP_TAG_SAME_INPUT);
        tp_buffer_put_varint(bytes, earlier->position);
        return true;
    }
    /* The encoder refuses a future that was never constructed. */
    zval *value = future->task ? result_if_read(future) : argument;
    if (value) {
        return tp_encode(encoder, value, TP_ENCODE_ARGUMENT);
    }
    if (!tp_task_has_ended(future->task) && !tp_hold_require_alive(future->hold)) {
        return false;
    }
    uint64_t offset = 0;
    *inputs = *inputs ? *inputs : ecalloc(1, sizeof(tp_inputs));
    tp_buffer_put_byte(bytes, TP_TAG_INPUT);
    future->input_index = (*inputs)->all.count;
    *TP_STACK_PUSH((*inputs)->all) = (input){future, bytes->size, position};
    TP_BUFFER_PUT_VALUE(bytes, offset);
    /* A later argument's __serialize() may await it, which would free the outcome. */
    future->readers++;
    encoder->needs_declarations = true;
    return true;
}

static tp_handle *copy_item_name(const tp_future *future)
{
    if (!future->extras || !future->extras->item) {
        return NULL;
    }
    tp_draft draft;
    tp_draft_init(&draft, TP_MEM_ARGUMENTS);
    tp_buffer_put(&draft.bytes, ZSTR_VAL(future->extras->item), ZSTR_LEN(future->extras->item));
    return tp_blob_handle(tp_draft_seal_blob(&draft, 0));
}

tp_schedule *tp_inputs_create_schedule(const tp_inputs *inputs, const tp_schedule_options *options)
{
    uint32_t count = inputs ? inputs->all.count : 0;
    tp_schedule *schedule = tp_schedule_create(options, count);
    for (uint32_t i = 0; schedule && i < count; i++) {
        const tp_future *future = inputs->all.items[i].future;
        /* A worker that waits for the new task may have to run this subtask of its own first. */
        if (tp_task_state(future->task) & TP_TASK_KEPT_BY_JOB) {
            future->task->state |= TP_TASK_IS_INPUT;
        }
        schedule->inputs[i].task = future->task;
        schedule->inputs[i].slot = inputs->all.items[i].slot;
        schedule->inputs[i].origin = (tp_origin){.item = copy_item_name(future), .timeout = future->timeout};
    }
    return schedule;
}

void tp_inputs_keep(const tp_inputs *inputs, HashTable **originals)
{
    for (uint32_t i = 0; i < inputs->all.count; i++) {
        tp_future *future = inputs->all.items[i].future;
        if (!tp_task_has_ended(future->task) || tp_results_have_destructors(future->task) || result_if_read(future)) {
            tp_originals_add_list(originals, &future->loan);
        }
    }
}

void tp_inputs_free(tp_inputs *inputs, bool were_submitted)
{
    for (uint32_t i = 0; i < inputs->all.count; i++) {
        tp_future *future = inputs->all.items[i].future;
        future->readers--;
        if (were_submitted) {
            tp_future_observe(future);
        }
    }
    TP_STACK_FREE(inputs->all);
    efree(inputs);
}
