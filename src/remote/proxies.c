#include "remote/proxies.h"

#include "observe/label.h"
#include "remote/blobs.h"
#include "remote/names.h"
#include "sched/outcome.h"

void tp_proxy_move(tp_connection *self, tp_proxy *moved, tp_proxy_stage stage)
{
    tp_list_remove(&self->stages[moved->stage], &moved->node);
    self->batches_sent -= moved->may_grow && moved->stage == TP_SENT;
    self->batches_sent += moved->may_grow && stage == TP_SENT;
    moved->stage = stage;
    tp_list_append(&self->stages[stage], &moved->node);
}

/* Does nothing if the task has ended. */
static void end_task(tp_connection *self, tp_task *task, tp_phase phase, uint32_t release)
{
    if (tp_task_has_ended(task)) {
        if (release) {
            tp_task_release(task, release);
            tp_waiter_wake(self->waiter);
        }
        return;
    }
    int64_t done = task->metrics.items_done;
    int64_t failed = phase > TP_CANCELLED;
    self->stats.pending -= task->items;
    self->stats.completed += done;
    self->stats.failed += failed;
    self->stats.cancelled += phase == TP_RETURNED ? 0 : task->items - done - failed;
    tp_task_end(task, TP_QUEUED, phase, release);
}

static void finish(tp_connection *self, tp_proxy *finished, tp_phase phase)
{
    tp_task *task = finished->task;
    tp_list_remove(&self->stages[finished->stage], &finished->node);
    tp_map_remove(&self->proxies, task->sequence);
    self->window_used -= finished->cost;
    self->batches_sent -= finished->may_grow && finished->stage == TP_SENT;
    tp_free(TP_MEM_SCHEDULER, finished, sizeof(*finished));
    tp_message_free(&task->arguments);
    end_task(self, task, phase, TP_TASK_KEPT_BY_WORKER);
    /* This comes after the end, so that a search for deadlocks sees either a busy connection or an ended task. */
    if (!self->proxies.count) {
        self->has_tasks = false;
        self->give_up_at = TP_NEVER;
        tp_waiter_wake(self->waiter);
    }
}

void tp_proxy_fail(tp_connection *self, tp_proxy *failed, tp_phase phase, const char *summary, const char *cause)
{
    tp_task *task = failed->task;
    tp_buffer text = tp_buffer_empty(TP_MEM_RESULTS);
    if (failed->stage == TP_AT_GATE && task->schedule && task->schedule->gate) {
        tp_gate_leave(task);
    }
    if (summary && !tp_task_has_ended(task)) {
        tp_buffer_printf(&text, "%s: %s", summary, cause);
        tp_message_free(&task->outcome);
        task->outcome = tp_outcome_of_summary(tp_buffer_text(&text));
        task->metrics = (tp_metrics){0};
    }
    task->state &= ~(uint32_t)(TP_TASK_STARTED | (self->has_detached ? TP_TASK_WARNS : 0));
    tp_buffer_free(&text);
    finish(self, failed, phase);
}

void tp_proxies_lose(tp_connection *self, const char *cause)
{
    if (self->is_lost) {
        return;
    }
    self->is_lost = true;
    self->carrier->hang_up(self);
    for (size_t i = 0; i < TP_COUNT_OF(self->stages); i++) {
        for (tp_proxy *last = NULL; (last = (tp_proxy *)self->stages[i].last);) {
            tp_proxy_fail(self, last, cause ? TP_DISCONNECTED : TP_CANCELLED,
                          cause ? "The connection to the server was lost" : NULL, cause);
        }
    }
    tp_unpark(&self->parker);
    tp_waiter_wake(self->waiter);
}

/* While every worker has a batch, the newest would only wait at the server. It waits here instead, and can grow. */
static bool is_held_back(const tp_connection *self, const tp_proxy *next)
{
    return next->may_grow && !next->node.next && self->batches_sent >= TP_MAX(self->workers, 1) && !self->is_closing &&
           !self->is_detaching;
}

static bool is_ready_to_send(tp_connection *self, const tp_proxy *next)
{
    return self->window_used < TP_CLIENT_WINDOW && !is_held_back(self, next) &&
           self->carrier->prepare(self, next->task);
}

/* Also for a task that has just got its inputs, whose results may have more blobs. */
static bool refuse_if_unfit(tp_connection *self, tp_proxy *checked)
{
    const tp_task *task = checked->task;
    size_t size = tp_message_size(&task->arguments) + tp_label_text(task->label).size +
                  tp_message_handle_count(&task->arguments) * sizeof(uint64_t) +
                  (task->schedule ? task->schedule->input_count * sizeof(tp_named_input) : 0);
    const char *problem = size > TP_LARGEST_PAYLOAD ? TP_TOO_LARGE : tp_names_give(&task->arguments, self->waiter);
    if (problem) {
        tp_proxy_fail(self, checked, TP_REFUSED, "The task cannot be transferred", problem);
    }
    return problem != NULL;
}

static void send_task(tp_connection *self, tp_proxy *sent, tp_text inputs)
{
    tp_task *task = sent->task;
    tp_schedule_options options = task->schedule ? task->schedule->options : (tp_schedule_options){0};
    tp_envelope envelope = {.kind = TP_ENVELOPE_TASK,
                            .id = task->sequence,
                            .flags = ((tp_label *)task->label)->is_given ? TP_TASK_LABEL_IS_GIVEN : 0,
                            .items = task->items,
                            .priority = (uint64_t)options.priority,
                            .backoff = (uint64_t)options.backoff,
                            .retries = options.retries,
                            .retried_phases = options.retried_phases,
                            .label = tp_label_text(task->label),
                            .inputs = inputs};
    self->carrier->send_task(self, sent, &envelope);
    tp_proxy_move(self, sent, TP_SENT);
    self->window_used += sent->cost = tp_envelope_cost(&envelope);
}

/* `phase` is what the gate gave. */
static void leave_gate(tp_connection *self, tp_proxy *passed, tp_phase phase)
{
    if (phase != TP_RETURNED) {
        finish(self, passed, phase);
    } else if (!refuse_if_unfit(self, passed)) {
        tp_proxy_move(self, passed, TP_UNSENT);
    }
}

void tp_proxies_send(tp_connection *self)
{
    tp_phase phase = TP_RETURNED;
    for (const tp_task *task = NULL; (task = tp_gate_next(&self->gate, &phase));) {
        leave_gate(self, tp_map_get(&self->proxies, task->sequence), phase);
    }
    for (tp_proxy *first = NULL;
         (first = (tp_proxy *)self->stages[TP_UNSENT].first) && is_ready_to_send(self, first);) {
        send_task(self, first, (tp_text){0});
    }
    bool has_sent_all = !self->stages[TP_AT_GATE].first && !self->stages[TP_UNSENT].first;
    if (has_sent_all && self->is_closing && !self->has_sent_last) {
        self->carrier->say(self, TP_ENVELOPE_LAST, 0);
        self->has_sent_last = true;
    }
    if (has_sent_all && self->is_detaching && !self->has_detached) {
        self->carrier->say(self, TP_ENVELOPE_DETACH, 0);
        self->has_detached = true;
    }
}

const char *tp_proxy_end(tp_connection *self, const tp_envelope *end)
{
    tp_proxy *ended = tp_map_get(&self->proxies, end->id);
    if (!ended || ended->stage != TP_SENT) {
        return "it ended a task that it had not been sent";
    }
    tp_task *task = ended->task;
    bool was_stopped = tp_task_has_ended(task);
    tp_metrics metrics;
    memcpy(&metrics, end->metrics.bytes, sizeof(metrics));
    if (metrics.items_done > task->items) {
        return "it returned more results than a task had items";
    }
    if (!was_stopped && (end->flags & TP_END_HAS_ORIGIN) && task->schedule) {
        task->schedule->origin =
            (tp_origin){.label = &tp_label_create(end->label, false)->handle, .timeout = (tp_time)end->timeout};
    }
    task->state |= end->flags & TP_END_HAS_STARTED ? TP_TASK_STARTED : 0;
    task->state &= ~(uint32_t)((end->flags & TP_END_HAS_STARTED ? 0 : TP_TASK_STARTED) |
                               (self->server_logs_failures ? TP_TASK_WARNS : 0));
    if (!(end->flags & TP_END_IS_FINAL)) {
        end_task(self, task, (tp_phase)end->phase, 0);
        return NULL;
    }
    if (!tp_blobs_unpack(&self->received, end, TP_MEM_RESULTS, &task->outcome)) {
        return "memory ran out";
    }
    tp_blobs_release(&self->received);
    metrics.items_done = was_stopped ? 0 : metrics.items_done;
    task->metrics = metrics;
    task->worker = (uint16_t)end->worker;
    self->stats.retries += (int64_t)end->retries;
    finish(self, ended, (tp_phase)end->phase);
    return NULL;
}

bool tp_proxies_has_sent(const tp_connection *self, const tp_task *task)
{
    const tp_proxy *found = task->sequence ? tp_map_get(&self->proxies, task->sequence) : NULL;
    return found && found->task == task && found->stage == TP_SENT;
}

/* Whether the server can wait for all the inputs that are missing, so that their results need not travel twice. */
static bool has_inputs_at_server(const tp_connection *self, const tp_schedule *schedule)
{
    for (uint32_t i = 0; schedule && i < schedule->input_count; i++) {
        tp_task *source = schedule->inputs[i].task;
        if (tp_task_has_ended(source)
                ? tp_task_phase(source) == TP_RETURNED && tp_message_handle_count(&source->outcome)
                : !self->carrier->sends_inputs || !tp_proxies_has_sent(self, source)) {
            return false;
        }
    }
    return true;
}

/* Takes the unfinished inputs out of the schedule. */
static void name_inputs(tp_schedule *schedule, tp_buffer *inputs)
{
    for (uint32_t i = 0; schedule && i < schedule->input_count; i++) {
        tp_input *input = &schedule->inputs[i];
        if (!tp_task_has_ended(input->task)) {
            tp_named_input named = {input->task->sequence, input->slot, input->origin.timeout};
            TP_BUFFER_PUT_VALUE(inputs, named);
            input->task = NULL;
        }
    }
}

static void enter(tp_connection *self, tp_proxy *added)
{
    tp_task *task = added->task;
    tp_buffer inputs = tp_buffer_empty(TP_MEM_SCHEDULER);
    bool goes_now =
        !self->stages[TP_UNSENT].first && has_inputs_at_server(self, task->schedule) && is_ready_to_send(self, added);
    if (goes_now) {
        name_inputs(task->schedule, &inputs);
    }
    tp_phase phase = tp_gate_enter(&self->gate, task);
    if (goes_now && phase == TP_RETURNED) {
        if (inputs.failed) {
            tp_proxies_lose(self, "memory ran out");
        } else if (!refuse_if_unfit(self, added)) {
            send_task(self, added, tp_buffer_text(&inputs));
        }
    } else if (phase != TP_WAITING) {
        leave_gate(self, added, phase);
    }
    tp_buffer_free(&inputs);
}

void tp_proxies_add(tp_connection *self, tp_task *task, bool may_grow)
{
    tp_proxy *added = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*added));
    *added = (tp_proxy){.task = task, .stage = TP_AT_GATE, .may_grow = may_grow};
    task->state |= TP_TASK_KEPT_BY_WORKER;
    tp_list_append(&self->stages[TP_AT_GATE], &added->node);
    tp_map_add(&self->proxies, task->sequence, added);
    self->stats.pending += task->items;
    self->has_tasks = true;
    enter(self, added);
}

bool tp_proxies_add_item(tp_connection *self, tp_task *batch, tp_draft *item)
{
    const tp_proxy *last = (tp_proxy *)self->stages[TP_UNSENT].last;
    /* An item that cannot cross, or might make the batch too large, is left to fail in a batch of its own. */
    if (!last || last->task != batch || item->bytes.size + item->handles.size > TP_LARGEST_PAYLOAD / 2 ||
        tp_names_give_in_draft(item, self->waiter) || !tp_message_extend(&batch->arguments, item)) {
        return false;
    }
    batch->items++;
    self->stats.pending++;
    return true;
}

bool tp_proxy_may_retry(const tp_proxy *proxy)
{
    const tp_schedule *schedule = proxy->task->schedule;
    return schedule && schedule->options.retries && (schedule->options.retried_phases >> TP_WORKER_DIED & 1) &&
           !tp_task_has_ended(proxy->task);
}

void tp_proxy_retry(tp_connection *self, tp_proxy *retried)
{
    retried->task->schedule->options.retries--;
    self->stats.retries++;
    self->window_used -= retried->cost;
    retried->cost = 0;
    tp_proxy_move(self, retried, TP_UNSENT);
}

void tp_proxy_cancel(tp_connection *self, tp_proxy *cancelled)
{
    tp_task *task = cancelled->task;
    if (cancelled->stage != TP_SENT) {
        tp_proxy_fail(self, cancelled, TP_CANCELLED, NULL, NULL);
    } else if (!tp_task_has_ended(task)) {
        /* The final END says whether it had started, and so has metrics. */
        task->state |= TP_TASK_STARTED;
        self->carrier->say(self, TP_ENVELOPE_CANCEL, task->sequence);
        end_task(self, task, TP_CANCELLED, 0);
    }
}
