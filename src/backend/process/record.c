#include "backend/process/record.h"

#include "backend/process/protocol.h"
#include "observe/label.h"
#include "sched/outcome.h"

/* Then come the ids of the outcome's handles, its bytes, and the label of the input that made the task fail. */
typedef struct {
    tp_phase phase;
    bool has_metrics, has_origin;
    uint16_t worker;
    tp_metrics metrics;
    tp_time origin_timeout;
    size_t handle_count;
} record_start;

void tp_record_write(tp_draft *draft, tp_task *task, tp_phase phase)
{
    static const tp_message nothing;
    /* The worker of a stopped task may still be writing. */
    bool is_readable =
        (phase != TP_CANCELLED && phase != TP_TIMED_OUT) || !(tp_task_state(task) & TP_TASK_KEPT_BY_WORKER);
    const tp_message *outcome = is_readable ? &task->outcome : &nothing;
    const tp_origin *origin = task->schedule && task->schedule->origin.label ? &task->schedule->origin : NULL;
    record_start start = {.phase = phase, .has_origin = origin, .handle_count = tp_message_handle_count(outcome)};
    if (is_readable) {
        start.has_metrics = tp_task_state(task) & TP_TASK_STARTED;
        start.worker = task->worker;
        start.metrics = task->metrics;
    }
    start.origin_timeout = origin ? origin->timeout : 0;
    TP_BUFFER_PUT_VALUE(&draft->bytes, start);
    for (size_t i = 0; i < start.handle_count; i++) {
        tp_draft_put_handle(draft, tp_message_handle(outcome, i));
    }
    tp_buffer_put_text(&draft->bytes, (tp_text){(const char *)tp_message_bytes(outcome), tp_message_size(outcome)});
    if (origin) {
        tp_buffer_put_text(&draft->bytes, tp_label_text(origin->label));
    }
}

static void read_origin(tp_cursor *cursor, tp_task *task, tp_time timeout)
{
    tp_text label = tp_cursor_text(cursor);
    task->schedule = task->schedule ? task->schedule : tp_schedule_create(&(tp_schedule_options){0}, 0);
    if (task->schedule) {
        task->schedule->origin = (tp_origin){.label = &tp_label_create(label, false)->handle, .timeout = timeout};
    }
}

tp_phase tp_record_read(tp_cursor *cursor, tp_task *task)
{
    record_start start;
    tp_draft draft;
    TP_CURSOR_READ_VALUE(cursor, start);
    tp_draft_init(&draft, TP_MEM_RESULTS);
    tp_link_retain_all(&draft, cursor->at, start.handle_count);
    cursor->at += start.handle_count * sizeof(uint64_t);
    tp_text bytes = tp_cursor_text(cursor);
    tp_buffer_put(&draft.bytes, bytes.bytes, bytes.size);
    if (start.has_origin) {
        read_origin(cursor, task, start.origin_timeout);
    }
    if (!tp_draft_seal(&draft, &task->outcome)) {
        task->outcome = tp_outcome_of_summary(tp_text_of("$result cannot be transferred: memory ran out"));
        return TP_REFUSED;
    }
    task->worker = start.worker;
    task->metrics = start.metrics;
    task->state |= start.has_metrics ? TP_TASK_STARTED : 0;
    return start.phase;
}
