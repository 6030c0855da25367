/*
 * Submits a child's tasks and actor calls in its name, on the supervisor's thread (see child/proxies.h). A task's id is
 * its address in memory. The supervisor keeps it until its record has been handed over, or the task is disowned.
 */
#include "backend/process/parent/supervisor.h"

#include <errno.h>

#include "backend/process/record.h"
#include "sched/guest.h"
#include "sched/lanes.h"
#include "sched/outcome.h"

/* One reply takes no more records once it is this large. The child is then told to ask again. */
#define LARGEST_REPLY ((size_t)1 << 20)

typedef struct {
    tp_task *task;
    tp_address *address;
    /* The run that submitted it. */
    uint32_t run;
    bool is_in_place;
} guest_task;

static uint64_t id_of(const tp_task *task)
{
    return (uintptr_t)task;
}

static void tell_of_completions(void *target)
{
    tp_supervisor *supervisor = target;
    atomic_fetch_add(&supervisor->memory->completions, 1);
    atomic_fetch_add(&supervisor->epoch, 1);
    if (!atomic_load(&supervisor->memory->completion_readers)) {
        tp_supervisor_ring(supervisor, TP_LINK_NEWS_BELL);
    }
}

void tp_guests_init(tp_supervisor *supervisor)
{
    tp_guests *guests = &supervisor->guests;
    guests->completions = (tp_completions){.on_first = tell_of_completions, .target = supervisor};
    tp_mutex_init(&guests->completions.lock);
    guests->submitter.completions = &guests->completions;
    guests->tasks.category = TP_MEM_SCHEDULER;
}

static void release_entry(tp_supervisor *supervisor, guest_task *entry)
{
    tp_address *address = entry->address;
    if (supervisor->seat->pool->awaited_call == entry->task) {
        address->calls->set_awaited(address, NULL, supervisor->seat);
    }
    tp_task_release(entry->task, TP_TASK_KEPT_BY_SUBMITTER);
    tp_handle_release(&address->handle);
    tp_free(TP_MEM_SCHEDULER, entry, sizeof(*entry));
}

static void forget(tp_supervisor *supervisor, tp_task *task)
{
    tp_map *tasks = &supervisor->guests.tasks;
    release_entry(supervisor, tp_map_remove(tasks, id_of(task)));
    if (!tasks->count) {
        tp_map_free(tasks);
    }
}

static void write_records(tp_supervisor *supervisor, tp_draft *reply)
{
    tp_guests *guests = &supervisor->guests;
    for (tp_task *task = NULL;
         reply->bytes.size < LARGEST_REPLY && (task = tp_completions_next(&guests->completions));) {
        uint64_t id = id_of(task);
        TP_BUFFER_PUT_VALUE(&reply->bytes, id);
        tp_record_write(reply, task, tp_task_phase(task));
        tp_task_release(task, TP_TASK_KEPT_BY_COMPLETION);
        forget(supervisor, task);
    }
    if (atomic_load(&guests->completions.has_any)) {
        tell_of_completions(supervisor);
    }
}

static tp_handle *label_for(tp_guests *guests, tp_text text, bool is_given)
{
    tp_label *last = guests->last_label;
    if (!last || last->size != text.size || memcmp(last->text, text.bytes, text.size) != 0) {
        tp_handle_release((tp_handle *)last);
        guests->last_label = tp_label_create(text, is_given);
    }
    return tp_handle_retain(&guests->last_label->handle);
}

/* An input that has ended becomes a task that only the input refers to, and that the caller lists in `ended`. */
static void read_input(tp_guests *guests, tp_cursor *cursor, tp_input *input, tp_task **ended)
{
    tp_submitted_input entry;
    TP_CURSOR_READ_VALUE(cursor, entry);
    input->slot = entry.slot;
    input->origin.timeout = entry.timeout;
    if (entry.id) {
        input->task = ((guest_task *)tp_map_get(&guests->tasks, entry.id))->task;
        return;
    }
    tp_task *source = input->task = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*source));
    source->label = label_for(guests, tp_cursor_text(cursor), false);
    tp_phase phase = tp_record_read(cursor, source);
    source->state |= phase;
    source->next_completion = *ended;
    *ended = source;
}

/* False if memory ran out. */
static bool read_submission(tp_guests *guests, tp_draft *body, size_t argument_size, tp_task *task, tp_task **ended)
{
    tp_submission submission;
    tp_cursor cursor = {body->bytes.bytes + argument_size};
    TP_CURSOR_READ_VALUE(&cursor, submission);
    task->items = submission.items;
    task->label = label_for(guests, tp_cursor_text(&cursor), submission.is_label_given);
    task->label_index = guests->last_label->index;
    if (submission.has_schedule &&
        !(task->schedule = tp_schedule_create(&submission.options, submission.input_count))) {
        return false;
    }
    for (uint32_t i = 0; i < submission.input_count; i++) {
        read_input(guests, &cursor, &task->schedule->inputs[i], ended);
    }
    body->bytes.size = argument_size;
    return tp_draft_seal(body, &task->arguments);
}

static tp_frame_header submit(tp_supervisor *supervisor, tp_address *address, tp_draft *body, size_t argument_size)
{
    tp_guests *guests = &supervisor->guests;
    tp_task *task = body->bytes.failed ? NULL : tp_task_create();
    tp_task *ended = NULL;
    int error = ENOMEM;
    if (task && read_submission(guests, body, argument_size, task, &ended)) {
        task->submitter = &guests->submitter;
        task->state |= TP_TASK_SUBSCRIBED_TO_END;
        error = address->calls->submit(address, task, supervisor->seat);
    }
    for (tp_task *next = NULL; ended; ended = next) {
        next = ended->next_completion;
        tp_task_free(ended);
    }
    if (error) {
        if (task) {
            tp_task_free(task);
        }
        return (tp_frame_header){.detail = (uint32_t)error};
    }
    guest_task *entry = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*entry));
    *entry = (guest_task){.task = task,
                          .address = (tp_address *)tp_handle_retain(&address->handle),
                          .run = supervisor->memory->started_run};
    tp_map_add(&guests->tasks, id_of(task), entry);
    return (tp_frame_header){.id = id_of(task)};
}

static tp_frame_header start_in_place(tp_supervisor *supervisor, guest_task *entry, const tp_message **payload)
{
    tp_job job = {0};
    tp_mutex_lock(&supervisor->lock);
    entry->is_in_place = entry->address->calls->start_in_place(entry->address, entry->task, supervisor->seat, &job);
    tp_mutex_unlock(&supervisor->lock);
    *payload = entry->is_in_place ? &entry->task->arguments : NULL;
    return (tp_frame_header){.flag = entry->is_in_place, .detail = job.run, .number = (uint64_t)job.submitted_at};
}

static void finish_in_place(tp_supervisor *supervisor, guest_task *entry, tp_result *result)
{
    entry->is_in_place = false;
    tp_mutex_lock(&supervisor->lock);
    entry->address->calls->finish_in_place(entry->address, entry->task, supervisor->seat, result);
    tp_mutex_unlock(&supervisor->lock);
}

static tp_result result_in(const tp_draft *body)
{
    if (body->bytes.failed || !body->bytes.size) {
        return (tp_result){.phase = TP_REFUSED,
                           .outcome =
                               tp_outcome_of_summary(tp_text_of("$result cannot be transferred: memory ran out"))};
    }
    tp_task ended = {0};
    tp_phase phase = tp_record_read(&(tp_cursor){body->bytes.bytes}, &ended);
    return (tp_result){.phase = phase, .metrics = ended.metrics, .outcome = ended.outcome};
}

static bool disown(const guest_task *entry, bool warns)
{
    entry->task->state |= warns ? TP_TASK_WARNS : 0;
    return entry->address->calls->disown(entry->address, entry->task);
}

static tp_frame_header answer_for_address(tp_supervisor *supervisor, tp_guest_call *call)
{
    tp_address *address = (tp_address *)tp_handle_acquire_local(call->header->id);
    tp_frame_header reply = {0};
    if (call->header->kind == TP_CALL_SUBMIT) {
        reply = submit(supervisor, address, call->body, call->header->number);
    } else if (call->header->kind == TP_CALL_CLOSE_ACTOR) {
        reply.flag = address->calls->close(address);
    } else {
        tp_stats stats = address->calls->stats(address);
        TP_BUFFER_PUT_VALUE(&call->reply->bytes, stats);
    }
    tp_handle_release(&address->handle);
    return reply;
}

tp_frame_header tp_guests_answer(tp_supervisor *supervisor, tp_guest_call *call)
{
    tp_call_kind kind = call->header->kind;
    if (kind < TP_CALL_START_IN_PLACE) {
        return answer_for_address(supervisor, call);
    }
    guest_task *entry = kind == TP_CALL_COLLECT ? NULL : tp_map_get(&supervisor->guests.tasks, call->header->id);
    tp_frame_header reply = {0};
    if (kind == TP_CALL_START_IN_PLACE) {
        return start_in_place(supervisor, entry, &call->borrowed);
    }
    if (kind == TP_CALL_AWAIT) {
        reply.flag = entry->address->calls->set_awaited(entry->address, entry->task, supervisor->seat);
        return reply;
    }
    if (kind == TP_CALL_FINISH_IN_PLACE) {
        tp_result result = result_in(call->body);
        finish_in_place(supervisor, entry, &result);
    } else if (kind == TP_CALL_CANCEL) {
        reply.flag = entry->address->calls->cancel(entry->address, entry->task);
    } else if (kind == TP_CALL_DISOWN && (reply.flag = disown(entry, call->header->flag))) {
        forget(supervisor, entry->task);
    }
    write_records(supervisor, call->reply);
    return reply;
}

static void end_after_death(tp_supervisor *supervisor, guest_task *entry)
{
    tp_address *address = entry->address;
    const tp_seat *seat = supervisor->seat;
    bool has_lost_parent =
        seat->lanes ? tp_seat_has_run(seat, entry->run) : entry->run == supervisor->memory->started_run;
    if (!address->facts.is_actor && has_lost_parent) {
        address->calls->cancel(address, entry->task);
    }
    disown(entry, true);
}

void tp_guests_end(tp_supervisor *supervisor, tp_text cause)
{
    tp_guests *guests = &supervisor->guests;
    const tp_map_slot *end = guests->tasks.slots + guests->tasks.capacity;
    for (const tp_map_slot *slot = guests->tasks.slots; slot < end; slot++) {
        if (slot->key && ((guest_task *)slot->value)->is_in_place) {
            tp_phase phase = supervisor->memory->control.abort ? TP_CANCELLED : TP_WORKER_DIED;
            finish_in_place(supervisor, slot->value,
                            &(tp_result){.phase = phase, .outcome = tp_outcome_of_summary(cause)});
        }
    }
    for (const tp_map_slot *slot = guests->tasks.slots; slot < end; slot++) {
        if (slot->key) {
            end_after_death(supervisor, slot->value);
        }
    }
    tp_guest_wait_for_enders();
    for (tp_task *task = NULL; (task = tp_completions_next(&guests->completions));) {
        tp_task_release(task, TP_TASK_KEPT_BY_COMPLETION);
    }
    for (const tp_map_slot *slot = guests->tasks.slots; slot < end; slot++) {
        if (slot->key) {
            release_entry(supervisor, slot->value);
        }
    }
    tp_map_free(&guests->tasks);
    tp_handle_release((tp_handle *)guests->last_label);
    guests->last_label = NULL;
}
