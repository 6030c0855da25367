#include "sched/outcome.h"

void tp_trailer_write(tp_buffer *out, const tp_trailer *trailer)
{
    if (!trailer->summary.size && !trailer->output.size && !trailer->has_throwable && !trailer->has_allocations) {
        return;
    }
    tp_buffer_put_text(out, trailer->summary);
    tp_buffer_put_text(out, trailer->output);
    tp_buffer_put_byte(out, trailer->has_throwable);
    tp_buffer_put_varint(out, trailer->throwable_offset);
    tp_buffer_put_byte(out, trailer->has_allocations);
    if (trailer->has_allocations) {
        TP_BUFFER_PUT_VALUE(out, trailer->allocations);
    }
}

tp_trailer tp_trailer_of(const tp_task *task)
{
    tp_trailer trailer = {.summary = {"", 0}, .output = {"", 0}};
    if (tp_message_size(&task->outcome) <= (size_t)task->metrics.result_bytes) {
        return trailer;
    }
    tp_cursor cursor = {tp_message_bytes(&task->outcome) + task->metrics.result_bytes};
    trailer.summary = tp_cursor_text(&cursor);
    trailer.output = tp_cursor_text(&cursor);
    trailer.has_throwable = tp_cursor_byte(&cursor);
    trailer.throwable_offset = tp_cursor_varint(&cursor);
    trailer.has_allocations = tp_cursor_byte(&cursor);
    if (trailer.has_allocations) {
        TP_CURSOR_READ_VALUE(&cursor, trailer.allocations);
    }
    return trailer;
}

tp_message tp_outcome_of_summary(tp_text summary)
{
    tp_draft draft;
    tp_message outcome;
    tp_draft_init(&draft, TP_MEM_RESULTS);
    tp_trailer_write(&draft.bytes, &(tp_trailer){.summary = summary});
    tp_draft_seal(&draft, &outcome);
    return outcome;
}
