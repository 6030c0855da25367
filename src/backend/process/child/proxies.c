#include "backend/process/child/proxies.h"

#include <errno.h>

#include "backend/process/child/parent.h"
#include "backend/process/record.h"
#include "base/map.h"
#include "base/process.h"
#include "observe/label.h"

/*
 * The lock spans each call to the parent. So a proxy that has not ended has a task in the parent, and no record
 * arrives before its proxy is listed. A proxy's `sequence` is the parent's id for that task.
 */
static tp_mutex lock;
static tp_map proxies = {.category = TP_MEM_SCHEDULER};
static tp_link_memory *memory;
/* The parent's count of announcements when records were last fetched. */
static _Atomic uint64_t completions_seen;

typedef struct {
    bool (*ready)(void *);
    void *context;
} spin_condition;

static void unlist(const tp_task *proxy)
{
    tp_map_remove(&proxies, proxy->sequence);
    if (!proxies.count) {
        tp_map_free(&proxies);
    }
}

static void end_proxy(tp_cursor *cursor)
{
    tp_task *proxy = tp_map_get(&proxies, tp_cursor_handle_id(cursor));
    unlist(proxy);
    tp_task_end(proxy, TP_QUEUED, tp_record_read(cursor, proxy), TP_TASK_KEPT_BY_WORKER);
}

/* Makes a call whose reply has records, and ends those proxies. The caller has the lock. */
static tp_frame_header call_and_collect(tp_frame_header header, const tp_message *message)
{
    tp_draft records;
    tp_draft_init(&records, TP_MEM_RESULTS);
    tp_frame_header reply = tp_parent_call(header, message, &records);
    if (records.bytes.failed) {
        tp_process_exit(ENOMEM);
    }
    for (tp_cursor cursor = {records.bytes.bytes}; cursor.at < records.bytes.bytes + records.bytes.size;) {
        end_proxy(&cursor);
    }
    tp_draft_clear(&records);
    return reply;
}

void tp_proxies_collect(void)
{
    uint64_t completions = atomic_load(&memory->completions);
    if (completions == atomic_load(&completions_seen)) {
        return;
    }
    tp_mutex_lock(&lock);
    if (proxies.count) {
        call_and_collect((tp_frame_header){.kind = TP_CALL_COLLECT}, NULL);
    }
    atomic_store(&completions_seen, completions);
    tp_mutex_unlock(&lock);
}

static bool collect_and_check(void *context)
{
    const spin_condition *condition = context;
    tp_proxies_collect();
    return condition->ready(condition->context);
}

bool tp_proxies_spin(tp_spinner *spinner, bool (*ready)(void *), void *context)
{
    atomic_fetch_add(&memory->completion_readers, 1);
    bool is_ready = tp_spin(spinner, collect_and_check, &(spin_condition){ready, context});
    atomic_fetch_sub(&memory->completion_readers, 1);
    /* The parent rings no bell for a task that ended just before `completion_readers` fell, so look once more. */
    tp_proxies_collect();
    return is_ready;
}

/* False if the input's task is in a pool of this process, where the parent cannot wait for it. */
static bool write_input(tp_draft *draft, tp_input *input)
{
    tp_task *source = input->task;
    tp_phase phase = tp_task_phase(source);
    tp_submitted_input entry = {phase < TP_RETURNED ? source->sequence : 0, input->slot, input->origin.timeout};
    input->task = NULL;
    TP_BUFFER_PUT_VALUE(&draft->bytes, entry);
    if (phase < TP_RETURNED) {
        return entry.id && tp_map_get(&proxies, entry.id) == source;
    }
    tp_buffer_put_text(&draft->bytes, tp_label_text(source->label));
    tp_record_write(draft, source, phase);
    return true;
}

static int append_submission(tp_task *task)
{
    tp_schedule *schedule = task->schedule;
    tp_submission submission = {.items = task->items, .is_label_given = ((tp_label *)task->label)->is_given};
    bool has_inputs_here = false;
    tp_draft draft;
    if (schedule) {
        submission.has_schedule = true;
        submission.options = schedule->options;
        submission.input_count = schedule->input_count;
    }
    tp_draft_init(&draft, TP_MEM_ARGUMENTS);
    TP_BUFFER_PUT_VALUE(&draft.bytes, submission);
    tp_buffer_put_text(&draft.bytes, tp_label_text(task->label));
    for (uint32_t i = 0; i < submission.input_count; i++) {
        has_inputs_here |= !write_input(&draft, &schedule->inputs[i]);
    }
    bool is_appended = tp_message_extend(&task->arguments, &draft);
    tp_draft_clear(&draft);
    if (has_inputs_here) {
        return EXDEV;
    }
    return is_appended && tp_parent_publish(&task->arguments) ? 0 : ENOMEM;
}

static int submit(tp_address *address, tp_task *task, tp_seat *seat)
{
    (void)seat;
    tp_frame_header call = {
        .kind = TP_CALL_SUBMIT, .id = address->handle.id, .number = tp_message_size(&task->arguments)};
    tp_mutex_lock(&lock);
    int error = append_submission(task);
    if (!error) {
        tp_frame_header reply = tp_parent_call(call, &task->arguments, NULL);
        error = (int)reply.detail;
        task->sequence = reply.id;
    }
    if (!error) {
        task->state |= TP_TASK_KEPT_BY_WORKER | TP_TASK_OF_GUEST;
        tp_map_add(&proxies, task->sequence, task);
    }
    tp_mutex_unlock(&lock);
    tp_message_free(&task->arguments);
    return error;
}

static bool cancel(tp_address *address, tp_task *task)
{
    (void)address;
    tp_mutex_lock(&lock);
    bool is_cancelled = !tp_task_has_ended(task) &&
                        call_and_collect((tp_frame_header){.kind = TP_CALL_CANCEL, .id = task->sequence}, NULL).flag;
    while (is_cancelled && !tp_task_has_ended(task)) {
        call_and_collect((tp_frame_header){.kind = TP_CALL_COLLECT}, NULL);
    }
    tp_mutex_unlock(&lock);
    return is_cancelled;
}

static bool disown(tp_address *address, tp_task *task)
{
    (void)address;
    tp_mutex_lock(&lock);
    uint32_t state = tp_task_state(task);
    tp_frame_header call = {.kind = TP_CALL_DISOWN, .id = task->sequence, .flag = state & TP_TASK_WARNS};
    /* A task of one of this process's own pools may be waiting for the proxy. */
    bool is_disowned =
        tp_phase_of(state) < TP_RETURNED && !(state & TP_TASK_KEPT_BY_DEPENDENTS) && call_and_collect(call, NULL).flag;
    if (is_disowned) {
        unlist(task);
        tp_task_release(task, TP_TASK_KEPT_BY_WORKER);
    }
    tp_mutex_unlock(&lock);
    return is_disowned;
}

static bool start_in_place(tp_address *address, tp_task *task, tp_seat *seat, tp_job *job)
{
    (void)address;
    (void)seat;
    tp_draft arguments;
    tp_frame_header reply = {0};
    tp_draft_init(&arguments, TP_MEM_ARGUMENTS);
    tp_mutex_lock(&lock);
    if (!tp_task_has_ended(task)) {
        reply =
            tp_parent_call((tp_frame_header){.kind = TP_CALL_START_IN_PLACE, .id = task->sequence}, NULL, &arguments);
    }
    tp_mutex_unlock(&lock);
    if (!reply.flag) {
        return false;
    }
    if (!tp_draft_seal(&arguments, &task->arguments)) {
        tp_process_exit(ENOMEM);
    }
    *job = (tp_job){.bytes = tp_message_bytes(&task->arguments),
                    .size = tp_message_size(&task->arguments),
                    .submitted_at = (tp_time)reply.number,
                    .run = reply.detail,
                    .items = task->items};
    return true;
}

static void finish_in_place(tp_address *address, tp_task *task, tp_seat *seat, tp_result *result)
{
    (void)address;
    (void)seat;
    tp_draft draft;
    tp_message record;
    tp_task ended = {.outcome = result->outcome, .metrics = result->metrics};
    tp_message_free(&task->arguments);
    tp_draft_init(&draft, TP_MEM_RESULTS);
    tp_record_write(&draft, &ended, result->phase);
    tp_message_free(&ended.outcome);
    bool is_whole = tp_draft_seal(&draft, &record) && tp_parent_publish(&record);
    tp_mutex_lock(&lock);
    call_and_collect((tp_frame_header){.kind = TP_CALL_FINISH_IN_PLACE, .id = task->sequence},
                     is_whole ? &record : NULL);
    tp_mutex_unlock(&lock);
    tp_message_free(&record);
}

/* The parent forgets the wait when it hands the call's record over. */
static bool set_awaited(tp_address *address, tp_task *task, tp_seat *seat)
{
    (void)address;
    if (!task || seat) {
        return true;
    }
    tp_mutex_lock(&lock);
    bool may_wait = tp_task_has_ended(task) ||
                    tp_parent_call((tp_frame_header){.kind = TP_CALL_AWAIT, .id = task->sequence}, NULL, NULL).flag;
    tp_mutex_unlock(&lock);
    return may_wait;
}

static bool close_actor(tp_address *address)
{
    return tp_parent_call((tp_frame_header){.kind = TP_CALL_CLOSE_ACTOR, .id = address->handle.id}, NULL, NULL).flag;
}

static tp_stats stats(tp_address *address)
{
    tp_draft reply;
    tp_stats counts = {0};
    tp_draft_init(&reply, TP_MEM_SCHEDULER);
    tp_parent_call((tp_frame_header){.kind = TP_CALL_STATS, .id = address->handle.id}, NULL, &reply);
    memcpy(&counts, reply.bytes.bytes, TP_MIN(reply.bytes.size, sizeof(counts)));
    tp_draft_clear(&reply);
    return counts;
}

void tp_proxies_startup(tp_link_memory *link_memory)
{
    static const tp_guest_calls calls = {submit,          cancel,      disown,      start_in_place,
                                         finish_in_place, set_awaited, close_actor, stats};
    tp_mutex_init(&lock);
    memory = link_memory;
    /* The child before this one may have died while it was spinning. */
    atomic_store(&memory->completion_readers, 0);
    tp_parent_set_guest_calls(&calls);
}
