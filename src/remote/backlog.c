#include "remote/backlog.h"

#include "engine/compat.h"
#include "remote/blobs.h"
#include "sched/guest.h"
#include "sched/outcome.h"
#include "worker/served.h"

/* An account misses its turns while the ENDs that its client has not confirmed cost more than this. */
#define MOST_UNCONFIRMED ((size_t)8 << 20)
/* Nothing tells a guest that a worker has let go of a stopped task, or that a backoff has begun. */
#define CHECK_INTERVAL TP_MILLISECOND
#define LONGEST_LOGGED_SUMMARY 4096

typedef enum {
    AT_GATE,
    IN_QUEUE,
    IN_POOL,
    /* It has ended outside the pool, or its final END has been sent. */
    ENDED,
} stage;

struct tp_account {
    tp_list_node node, turn;
    tp_backlog *backlog;
    /* Null once the account is closed. */
    void *client;
    /* The client's id for a task => its entry. */
    tp_map entries;
    tp_ranking queue;
    /* The entries that are in the pool, and those whose final ENDs the client has not confirmed. */
    tp_list in_pool, unconfirmed;
    size_t cost, unconfirmed_cost;
    uint64_t ends_confirmed;
    bool logs_failures, is_behind;
};

typedef struct {
    /* In one of the account's two lists; and in the backlog's `stopping`. */
    tp_list_node node, stopping;
    tp_rank rank;
    /* Each task has a submitter of its own, which leads from a completion to the entry. */
    tp_submitter submitter;
    tp_account *account;
    tp_task *task;
    uint64_t id;
    stage stage;
    size_t cost;
    /* The client has cancelled it, perhaps too late, and so takes no interest in its failure. */
    bool is_unwanted;
    bool is_withdrawn;
} entry;

static void wake(void *target)
{
    tp_backlog *backlog = target;
    if (atomic_exchange(&backlog->is_asleep, false)) {
        tp_bell_ring(&backlog->bell);
    }
}

static void wake_for_gate(tp_gate *gate)
{
    wake(TP_CONTAINER_OF(gate, tp_backlog, gate));
}

void tp_backlog_init(tp_backlog *backlog)
{
    backlog->completions = (tp_completions){.on_first = wake, .target = backlog};
    backlog->gate.wake = wake_for_gate;
    tp_mutex_init(&backlog->completions.lock);
}

void tp_backlog_free(tp_backlog *backlog)
{
    tp_guest_wait_for_enders();
    tp_mutex_destroy(&backlog->completions.lock);
    tp_handle_release((tp_handle *)backlog->last_label);
}

static entry *entry_of(const tp_task *task)
{
    return TP_CONTAINER_OF(task->submitter, entry, submitter);
}

static bool has_backoff(const tp_task *task)
{
    return task->schedule && task->schedule->options.backoff;
}

static void update_turn(tp_account *account)
{
    tp_list *turns = &account->backlog->turns;
    bool wants_turn = account->queue.first && !account->is_behind && account->unconfirmed_cost <= MOST_UNCONFIRMED;
    if (wants_turn != tp_list_holds(turns, &account->turn)) {
        (wants_turn ? tp_list_append : tp_list_remove)(turns, &account->turn);
    }
}

static void forget(entry *forgotten)
{
    tp_map_remove(&forgotten->account->entries, forgotten->id);
    tp_task_release(forgotten->task, TP_TASK_KEPT_BY_SUBMITTER);
    tp_free(TP_MEM_SCHEDULER, forgotten, sizeof(*forgotten));
}

static void free_if_spent(tp_account *account)
{
    if (!account->client && !account->entries.count) {
        tp_list_remove(&account->backlog->accounts, &account->node);
        tp_map_free(&account->entries);
        tp_free(TP_MEM_SCHEDULER, account, sizeof(*account));
    }
}

static void log_if_failed(const entry *ended)
{
    tp_task *task = ended->task;
    /* A task that failed because an input did would only repeat that input's line. */
    if (tp_task_phase(task) < TP_THREW || ended->is_unwanted || (task->schedule && task->schedule->origin.label)) {
        return;
    }
    tp_text label = tp_label_text(task->label);
    tp_text summary =
        tp_task_phase(task) == TP_TIMED_OUT ? tp_text_of("it ran past its timeout") : tp_trailer_of(task).summary;
    /* PHP's snprintf() would look for the end of these texts, which have no NUL. */
    tp_buffer line = tp_buffer_empty(TP_MEM_SCHEDULER);
    tp_buffer_printf(&line, "taskpool: a task whose client had dropped its pool (%.*s) failed: %.*s", (int)label.size,
                     label.bytes, (int)TP_MIN(summary.size, LONGEST_LOGGED_SUMMARY), summary.bytes);
    tp_buffer_put_byte(&line, 0);
    php_log_err(line.failed ? "taskpool: a task whose client had dropped its pool failed" : (char *)line.bytes);
    tp_buffer_free(&line);
}

/* Lists the message's blobs, each once and after those that it needs. Returns why one cannot cross, or null. */
/* NOLINTNEXTLINE(misc-no-recursion): at most TP_DEEPEST_BLOB deep */
static const char *list_blobs(const tp_message *message, tp_map *seen, tp_buffer *list, unsigned depth)
{
    const char *problem = NULL;
    for (size_t i = 0; !problem && i < tp_message_handle_count(message); i++) {
        tp_handle *handle = tp_message_handle(message, i);
        if (!(problem = tp_blob_refusal(handle, depth)) && !tp_map_get(seen, handle->id)) {
            tp_map_add(seen, handle->id, handle);
            problem = list_blobs(&((tp_blob *)handle)->message, seen, list, depth + 1);
            TP_BUFFER_PUT_VALUE(list, handle->id);
        }
    }
    return problem;
}

static void send_with_message(const tp_account *account, tp_envelope *envelope, const tp_message *message)
{
    tp_buffer names = tp_buffer_empty(TP_MEM_SCHEDULER);
    for (size_t i = 0; i < tp_message_handle_count(message); i++) {
        TP_BUFFER_PUT_VALUE(&names, tp_message_handle(message, i)->id);
    }
    envelope->names = tp_buffer_text(&names);
    envelope->bytes = tp_message_text(message);
    account->backlog->send(account->client, envelope);
    tp_buffer_free(&names);
}

/* Returns why the outcome cannot cross, or null. */
static const char *send_blobs(const tp_account *account, const tp_message *outcome)
{
    tp_map seen = {.category = TP_MEM_SCHEDULER};
    tp_buffer list = tp_buffer_empty(TP_MEM_SCHEDULER);
    size_t size = tp_message_size(outcome) + tp_message_handle_count(outcome) * sizeof(uint64_t);
    const char *problem = size > TP_LARGEST_PAYLOAD ? TP_TOO_LARGE : list_blobs(outcome, &seen, &list, 0);
    problem = list.failed ? "memory ran out" : problem;
    for (size_t at = 0; !problem && at < list.size; at += sizeof(uint64_t)) {
        const tp_blob *blob = tp_map_get(&seen, tp_cursor_handle_id(&(tp_cursor){list.bytes + at}));
        tp_envelope envelope = {.kind = TP_ENVELOPE_BLOB, .id = blob->handle.id, .flags = tp_blob_role_of(blob)};
        send_with_message(account, &envelope, &blob->message);
    }
    tp_map_free(&seen);
    tp_buffer_free(&list);
    return problem;
}

static tp_message refusal_of(const char *problem)
{
    char summary[256];
    (void)snprintf(summary, sizeof(summary), "$result cannot be transferred: %s", problem);
    return tp_outcome_of_summary(tp_text_of(summary));
}

/* Returns the END's cost. Unless it is final, the worker may still be writing the outcome and the metrics. */
static size_t send_end(const entry *ended, bool is_final)
{
    tp_task *task = ended->task;
    const tp_schedule *schedule = task->schedule;
    tp_metrics metrics = is_final ? task->metrics : (tp_metrics){0};
    tp_envelope end = {.kind = TP_ENVELOPE_END,
                       .id = ended->id,
                       .flags = (is_final ? TP_END_IS_FINAL : 0) |
                                (tp_task_state(task) & TP_TASK_STARTED ? TP_END_HAS_STARTED : 0),
                       .phase = tp_task_phase(task),
                       .worker = is_final && (tp_task_state(task) & TP_TASK_STARTED) ? task->worker : 0,
                       .retries = schedule ? schedule->retries_used : 0,
                       .metrics = {(const char *)&metrics, sizeof(metrics)}};
    if (schedule && schedule->origin.label) {
        end.flags |= TP_END_HAS_ORIGIN;
        end.label = tp_label_text(schedule->origin.label);
        end.timeout = (uint64_t)schedule->origin.timeout;
    }
    tp_message substitute = {0};
    const char *problem = is_final ? send_blobs(ended->account, &task->outcome) : NULL;
    if (problem) {
        substitute = refusal_of(problem);
        end.phase = TP_REFUSED;
        metrics.result_bytes = metrics.items_done = metrics.has_destructors = 0;
    }
    send_with_message(ended->account, &end, is_final && !problem ? &task->outcome : &substitute);
    tp_message_free(&substitute);
    return tp_envelope_cost(&end);
}

static void finish(entry *ended)
{
    tp_account *account = ended->account;
    tp_backlog *backlog = account->backlog;
    if (ended->stage == IN_POOL) {
        tp_list_remove(&account->in_pool, &ended->node);
        backlog->in_pool--;
        backlog->with_backoff -= has_backoff(ended->task);
    }
    ended->stage = ENDED;
    account->cost -= ended->cost;
    backlog->cost -= ended->cost;
    if (account->logs_failures) {
        log_if_failed(ended);
    }
    if (account->client && !ended->is_withdrawn) {
        account->unconfirmed_cost += ended->cost = send_end(ended, true);
        tp_list_append(&account->unconfirmed, &ended->node);
        update_turn(account);
    } else {
        forget(ended);
        free_if_spent(account);
    }
}

static bool is_on_worker(tp_task *task)
{
    uint32_t state = tp_task_state(task);
    return (state & TP_TASK_STARTED) && (state & TP_TASK_KEPT_BY_WORKER);
}

static void collect_ends(tp_backlog *backlog)
{
    for (tp_task *task = NULL; (task = tp_completions_next(&backlog->completions));) {
        entry *ended = entry_of(task);
        tp_task_release(task, TP_TASK_KEPT_BY_COMPLETION);
        if (!is_on_worker(task)) {
            finish(ended);
            continue;
        }
        tp_list_append(&backlog->stopping, &ended->stopping);
        if (ended->account->client) {
            send_end(ended, false);
        }
    }
    for (tp_list_node *node = backlog->stopping.first, *next = NULL; node; node = next) {
        entry *stopped = TP_CONTAINER_OF(node, entry, stopping);
        next = node->next;
        if (!is_on_worker(stopped->task)) {
            tp_list_remove(&backlog->stopping, node);
            finish(stopped);
        }
    }
}

static void end_outside_pool(entry *ended, tp_phase phase)
{
    ended->account->backlog->queued_items -= ended->task->items;
    ended->stage = ENDED;
    tp_message_free(&ended->task->arguments);
    tp_task_end(ended->task, TP_QUEUED, phase, 0);
}

/* `phase` is what the gate gave. */
static void leave_gate(entry *passed, tp_phase phase)
{
    if (phase != TP_RETURNED) {
        end_outside_pool(passed, phase);
        return;
    }
    passed->stage = IN_QUEUE;
    tp_ranking_add(&passed->account->queue, &passed->rank);
    update_turn(passed->account);
}

static void start_next(tp_account *account)
{
    tp_backlog *backlog = account->backlog;
    entry *next = TP_CONTAINER_OF(account->queue.first, entry, rank);
    tp_task *task = next->task;
    tp_ranking_remove(&account->queue, &next->rank);
    tp_list_remove(&backlog->turns, &account->turn);
    update_turn(account);
    task->environment = tp_handle_retain(backlog->environment);
    tp_time queued_at = task->submitted_at;
    if (!tp_served_mark(&task->arguments, queued_at) || tp_pool_submit_as_guest(backlog->pool, task, false) != 0) {
        end_outside_pool(next, backlog->pool->closed ? TP_CANCELLED : TP_REFUSED);
        return;
    }
    next->stage = IN_POOL;
    tp_list_append(&account->in_pool, &next->node);
    backlog->queued_items -= task->items;
    backlog->in_pool++;
    backlog->with_backoff += has_backoff(task);
}

tp_time tp_backlog_advance(tp_backlog *backlog)
{
    tp_phase phase = TP_RETURNED;
    const tp_pool *pool = backlog->pool;
    collect_ends(backlog);
    for (const tp_task *task = NULL; (task = tp_gate_next(&backlog->gate, &phase));) {
        leave_gate(entry_of(task), phase);
    }
    while (backlog->turns.first &&
           backlog->in_pool < tp_backlog_capacity(backlog) + backlog->lookahead + pool->backoff_count) {
        start_next(TP_CONTAINER_OF(backlog->turns.first, tp_account, turn));
    }
    bool must_check = backlog->stopping.first || (backlog->turns.first && backlog->with_backoff);
    return must_check ? tp_now() + CHECK_INTERVAL : TP_NEVER;
}

static void cancel(entry *cancelled)
{
    tp_account *account = cancelled->account;
    if (cancelled->stage == IN_POOL) {
        tp_pool_cancel(account->backlog->pool, cancelled->task);
    } else if (cancelled->stage == IN_QUEUE) {
        tp_ranking_remove(&account->queue, &cancelled->rank);
        update_turn(account);
        end_outside_pool(cancelled, TP_CANCELLED);
    } else if (cancelled->stage == AT_GATE) {
        tp_gate_leave(cancelled->task);
        end_outside_pool(cancelled, TP_CANCELLED);
    }
}

static void cancel_all(const tp_account *account)
{
    /* The running tasks come first, since a long queue takes a while. */
    TP_LIST_FOREACH (&account->in_pool, node) {
        cancel((entry *)node);
    }
    for (size_t i = 0; i < account->entries.capacity; i++) {
        if (account->entries.slots[i].key) {
            cancel(account->entries.slots[i].value);
        }
    }
}

void tp_backlog_cancel_all(tp_backlog *backlog)
{
    TP_LIST_FOREACH (&backlog->accounts, node) {
        cancel_all((tp_account *)node);
    }
}

tp_account *tp_account_open(tp_backlog *backlog, void *client)
{
    tp_account *account = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*account));
    *account = (tp_account){.backlog = backlog, .client = client, .entries.category = TP_MEM_SCHEDULER};
    tp_list_append(&backlog->accounts, &account->node);
    return account;
}

static void forget_oldest_end(tp_account *account)
{
    entry *oldest = (entry *)account->unconfirmed.first;
    tp_list_remove(&account->unconfirmed, &oldest->node);
    account->unconfirmed_cost -= oldest->cost;
    account->ends_confirmed++;
    forget(oldest);
}

void tp_account_close(tp_account *account, bool cancels)
{
    while (account->unconfirmed.first) {
        forget_oldest_end(account);
    }
    account->client = NULL;
    tp_account_set_behind(account, false);
    if (cancels) {
        cancel_all(account);
    }
    free_if_spent(account);
}

const char *tp_account_confirm(tp_account *account, uint64_t seen)
{
    while (account->ends_confirmed < seen && account->unconfirmed.first) {
        forget_oldest_end(account);
    }
    update_turn(account);
    return account->ends_confirmed == seen ? NULL : "it confirmed results that it had not been sent";
}

static tp_label *label_for(tp_backlog *backlog, tp_text text, bool is_given)
{
    tp_label *last = backlog->last_label;
    if (!last || last->is_given != is_given || last->size != text.size ||
        memcmp(last->text, text.bytes, text.size) != 0) {
        tp_handle_release((tp_handle *)last);
        backlog->last_label = tp_label_create(text, is_given);
    }
    return backlog->last_label;
}

static const char *read_schedule(const tp_account *account, const tp_envelope *envelope, tp_task *task)
{
    tp_schedule_options options = {.priority = (int64_t)envelope->priority,
                                   .backoff = (tp_time)envelope->backoff,
                                   .retries = (uint32_t)envelope->retries,
                                   .retried_phases = (uint32_t)envelope->retried_phases};
    uint32_t count = (uint32_t)(envelope->inputs.size / sizeof(tp_named_input));
    tp_cursor inputs = {(const uint8_t *)envelope->inputs.bytes};
    if ((count || options.retries) && !(task->schedule = tp_schedule_create(&options, count))) {
        return "the server's memory ran out";
    }
    for (uint32_t i = 0; i < count; i++) {
        tp_named_input named;
        TP_CURSOR_READ_VALUE(&inputs, named);
        const entry *source = tp_map_get(&account->entries, named.id);
        if (!source) {
            return "a task's input is unknown";
        }
        task->schedule->inputs[i] =
            (tp_input){.task = source->task, .slot = named.slot, .origin.timeout = named.timeout};
    }
    return NULL;
}

static void enter(tp_account *account, const tp_envelope *envelope, tp_task *task)
{
    tp_backlog *backlog = account->backlog;
    tp_label *label = label_for(backlog, envelope->label, envelope->flags & TP_TASK_LABEL_IS_GIVEN);
    entry *added = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*added));
    *added = (entry){.rank = {.key = ~(int64_t)envelope->priority, .order = envelope->id},
                     .submitter.completions = &backlog->completions,
                     .account = account,
                     .task = task,
                     .id = envelope->id,
                     .stage = AT_GATE,
                     .cost = tp_envelope_cost(envelope)};
    task->state |= TP_TASK_SUBSCRIBED_TO_END | TP_TASK_OF_GUEST;
    task->submitter = &added->submitter;
    task->submitted_at = tp_now();
    task->items = (uint32_t)envelope->items;
    task->label = tp_handle_retain(&label->handle);
    task->label_index = label->index;
    tp_map_add(&account->entries, added->id, added);
    account->cost += added->cost;
    backlog->cost += added->cost;
    backlog->queued_items += task->items;
    tp_phase phase = tp_gate_enter(&backlog->gate, task);
    if (phase != TP_WAITING) {
        leave_gate(added, phase);
    }
}

const char *tp_account_submit(tp_account *account, const tp_envelope *envelope, const tp_map *blobs)
{
    if (account->cost >= TP_CLIENT_WINDOW) {
        return "it sent more unfinished tasks than the limit of 128 MiB";
    }
    if (tp_map_get(&account->entries, envelope->id)) {
        return "it gave two tasks the same number";
    }
    tp_task *task = tp_task_create();
    const char *problem = task ? read_schedule(account, envelope, task) : "the server's memory ran out";
    if (!problem && !tp_blobs_unpack(blobs, envelope, TP_MEM_ARGUMENTS, &task->arguments)) {
        problem = "a task needs a blob that was not sent, or the server's memory ran out";
    }
    if (!problem) {
        enter(account, envelope, task);
    } else if (task) {
        tp_task_free(task);
    }
    return problem;
}

void tp_account_cancel(tp_account *account, uint64_t id)
{
    entry *found = tp_map_get(&account->entries, id);
    if (found) {
        found->is_unwanted = true;
        cancel(found);
    }
}

bool tp_account_withdraw(tp_account *account, uint64_t id)
{
    entry *found = tp_map_get(&account->entries, id);
    if (!found || found->stage != IN_POOL || found->task->schedule ||
        !tp_task_end(found->task, TP_QUEUED, TP_CANCELLED, 0)) {
        return false;
    }
    account->backlog->pool->cancelled_queued += found->task->items;
    tp_message_free(&found->task->arguments);
    found->is_withdrawn = true;
    return true;
}

void tp_account_split(tp_account *account, uint64_t id)
{
    const entry *found = tp_map_get(&account->entries, id);
    if (found && found->stage == IN_POOL) {
        tp_pool_split(account->backlog->pool, found->task);
    }
}

void tp_account_log_failures(tp_account *account)
{
    for (tp_list_node *node = account->unconfirmed.first; node && !account->logs_failures; node = node->next) {
        log_if_failed((entry *)node);
    }
    account->logs_failures = true;
}

void tp_account_set_behind(tp_account *account, bool is_behind)
{
    account->is_behind = is_behind;
    update_turn(account);
}

int64_t tp_account_running_items(const tp_account *account)
{
    int64_t items = 0;
    TP_LIST_FOREACH (&account->in_pool, node) {
        tp_task *task = ((entry *)node)->task;
        items += tp_task_phase(task) == TP_RUNNING ? task->items : 0;
    }
    return items;
}

bool tp_account_has_tasks(const tp_account *account)
{
    return account->cost != 0;
}

bool tp_account_uses_pool(const tp_account *account)
{
    return account->in_pool.first || tp_list_holds(&account->backlog->turns, &account->turn);
}
