#include "remote/connection.h"

#include <errno.h>

#include "observe/label.h"
#include "remote/blobs.h"
#include "remote/names.h"
#include "remote/wire.h"
#include "sched/gate.h"
#include "sched/outcome.h"
#include "wait/block.h"

/* A smaller blob is sent at once, since asking whether the server has it would cost more. */
#define SMALLEST_TO_ASK_FOR 4096
/* The server keeps the blobs that count as sent, so they are forgotten beyond these bounds. */
#define MOST_SENT_BLOBS 1024
#define MOST_SENT_BYTES ((size_t)64 << 20)
/* The cost of the ENDs that may be read before the server is told so. */
#define MOST_UNCONFIRMED ((size_t)256 << 10)
/* While the submitter reads for itself, the connection's thread only checks this often whether it still does. */
#define READING_TURN TP_MILLISECOND
#define STATS_PATIENCE TP_SECOND
/* How long a server may take to confirm stops, or to read more of what a script leaves it. */
#define PATIENCE (3 * TP_SECOND)

typedef enum {
    AT_GATE,
    UNSENT,
    SENT,
} stage;

typedef struct {
    /* In the connection's list for its stage. */
    tp_list_node node;
    tp_task *task;
    stage stage;
    size_t cost;
} proxy;

struct tp_connection {
    tp_collector collector;
    /* The submitter's thread. */
    tp_waiter *waiter;
    tp_thread thread;
    /* The connection's thread sleeps on the bell while it reads, and otherwise on the parker. */
    tp_bell bell;
    tp_parker parker;
    tp_gate gate;
    _Atomic bool is_submitter_reading, has_tasks;
    tp_mutex lock;
    tp_wire wire;
    /* A task's `sequence` => its proxy. */
    tp_map proxies;
    tp_list stages[SENT + 1];
    /* The cost of the sent tasks, and of the ENDs that the server does not know to have been read. */
    size_t window_used, unconfirmed;
    uint64_t ends_seen;
    /* The names that count as sent, and the blobs that came for the next END. */
    tp_map sent, received;
    size_t sent_bytes;
    /* The name for which an ANSWER is due, and the one that the server last said it lacks. */
    uint64_t asked, lacked;
    /* `pending` includes the running items. */
    tp_stats stats;
    tp_envelope counts;
    unsigned counts_due;
    tp_time give_up_at;
    bool is_lost, is_closing, has_sent_last, is_dropped, is_detaching, has_detached, watches_for_room;
};

static void wake_thread(tp_connection *self)
{
    tp_bell_ring(&self->bell);
    tp_unpark(&self->parker);
}

static void wake_for_gate(tp_gate *gate)
{
    wake_thread(TP_CONTAINER_OF(gate, tp_connection, gate));
}

static void say(tp_connection *self, tp_envelope_kind kind, uint64_t id)
{
    tp_wire_put(&self->wire, &(tp_envelope){.kind = kind, .id = id, .seen = self->ends_seen});
}

static void move_to(tp_connection *self, proxy *moved, stage stage)
{
    tp_list_remove(&self->stages[moved->stage], &moved->node);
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

static void finish(tp_connection *self, proxy *finished, tp_phase phase)
{
    tp_task *task = finished->task;
    tp_list_remove(&self->stages[finished->stage], &finished->node);
    tp_map_remove(&self->proxies, task->sequence);
    self->window_used -= finished->cost;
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

static void fail(tp_connection *self, proxy *failed, tp_phase phase, const char *summary, const char *cause)
{
    tp_task *task = failed->task;
    tp_buffer text = tp_buffer_empty(TP_MEM_RESULTS);
    if (failed->stage == AT_GATE && task->schedule && task->schedule->gate) {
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

/* A null cause cancels the tasks. */
static void lose(tp_connection *self, const char *cause)
{
    if (self->is_lost) {
        return;
    }
    self->is_lost = true;
    tp_unix_hang_up(self->wire.socket);
    for (size_t i = 0; i < TP_COUNT_OF(self->stages); i++) {
        for (proxy *last = NULL; (last = (proxy *)self->stages[i].last);) {
            fail(self, last, cause ? TP_DISCONNECTED : TP_CANCELLED,
                 cause ? "The connection to the server was lost" : NULL, cause);
        }
    }
    tp_unpark(&self->parker);
    tp_waiter_wake(self->waiter);
}

/* Sends the envelope with the message's bytes, and with names for its ids. */
static void put_with_message(tp_connection *self, tp_envelope *envelope, const tp_message *message)
{
    uint8_t storage[8 * sizeof(uint64_t)];
    tp_buffer names = tp_buffer_over(TP_MEM_SCHEDULER, storage, sizeof(storage));
    tp_names_list(message, &names);
    envelope->names = tp_buffer_text(&names);
    envelope->bytes = tp_message_text(message);
    self->wire.out.failed |= names.failed;
    uint8_t *copy = tp_wire_put(&self->wire, envelope);
    if (copy) {
        tp_names_replace_ids(message, copy);
    }
    tp_buffer_free(&names);
}

/* Sends the message's blobs that the server may lack. False if that has to wait for an ANSWER. */
/* NOLINTNEXTLINE(misc-no-recursion): at most TP_DEEPEST_BLOB deep */
static bool send_blobs(tp_connection *self, const tp_message *message)
{
    for (size_t i = 0; i < tp_message_handle_count(message); i++) {
        const tp_blob *blob = (const tp_blob *)tp_message_handle(message, i);
        uint64_t name = blob->name;
        size_t size = tp_message_size(&blob->message);
        if (tp_map_get(&self->sent, name)) {
            continue;
        }
        if (self->asked || !send_blobs(self, &blob->message)) {
            return false;
        }
        self->sent_bytes += self->lacked == name ? 0 : size;
        if (size >= SMALLEST_TO_ASK_FOR && self->lacked != name) {
            say(self, TP_ENVELOPE_ASK, self->asked = name);
            return false;
        }
        put_with_message(self, &(tp_envelope){.kind = TP_ENVELOPE_BLOB, .id = name, .flags = tp_blob_role_of(blob)},
                         &blob->message);
        tp_map_add(&self->sent, name, self);
    }
    return true;
}

static bool is_ready_to_send(tp_connection *self, const tp_task *task)
{
    return self->window_used < TP_CLIENT_WINDOW && send_blobs(self, &task->arguments);
}

/* Also for a task that has just got its inputs, whose results may have more blobs. */
static bool refuse_if_unfit(tp_connection *self, proxy *checked)
{
    const tp_task *task = checked->task;
    size_t size = tp_message_size(&task->arguments) + tp_label_text(task->label).size +
                  tp_message_handle_count(&task->arguments) * sizeof(uint64_t) +
                  (task->schedule ? task->schedule->input_count * sizeof(tp_named_input) : 0);
    const char *problem = size > TP_LARGEST_PAYLOAD ? TP_TOO_LARGE : tp_names_give(&task->arguments, self->waiter);
    if (problem) {
        fail(self, checked, TP_REFUSED, "The task cannot be transferred", problem);
    }
    return problem != NULL;
}

static void send_task(tp_connection *self, proxy *sent, tp_text inputs)
{
    tp_task *task = sent->task;
    tp_schedule_options options = task->schedule ? task->schedule->options : (tp_schedule_options){0};
    tp_envelope envelope = {.kind = TP_ENVELOPE_TASK,
                            .id = task->sequence,
                            .flags = ((tp_label *)task->label)->is_given ? TP_TASK_LABEL_IS_GIVEN : 0,
                            .seen = self->ends_seen,
                            .items = task->items,
                            .priority = (uint64_t)options.priority,
                            .backoff = (uint64_t)options.backoff,
                            .retries = options.retries,
                            .retried_phases = options.retried_phases,
                            .label = tp_label_text(task->label),
                            .inputs = inputs};
    put_with_message(self, &envelope, &task->arguments);
    tp_message_free(&task->arguments);
    move_to(self, sent, SENT);
    self->window_used += sent->cost = tp_envelope_cost(&envelope);
    self->unconfirmed = self->lacked = 0;
    if (self->sent.count > MOST_SENT_BLOBS || self->sent_bytes > MOST_SENT_BYTES) {
        say(self, TP_ENVELOPE_FORGET, 0);
        tp_map_free(&self->sent);
        self->sent_bytes = 0;
    }
}

/* `phase` is what the gate gave. */
static void leave_gate(tp_connection *self, proxy *passed, tp_phase phase)
{
    if (phase != TP_RETURNED) {
        finish(self, passed, phase);
    } else if (!refuse_if_unfit(self, passed)) {
        move_to(self, passed, UNSENT);
    }
}

static void send_waiting_tasks(tp_connection *self)
{
    tp_phase phase = TP_RETURNED;
    for (const tp_task *task = NULL; (task = tp_gate_next(&self->gate, &phase));) {
        leave_gate(self, tp_map_get(&self->proxies, task->sequence), phase);
    }
    for (proxy *first = NULL; (first = (proxy *)self->stages[UNSENT].first) && is_ready_to_send(self, first->task);) {
        send_task(self, first, (tp_text){0});
    }
    bool has_sent_all = !self->stages[AT_GATE].first && !self->stages[UNSENT].first;
    if (has_sent_all && self->is_closing && !self->has_sent_last) {
        say(self, TP_ENVELOPE_LAST, 0);
        self->has_sent_last = true;
    }
    if (has_sent_all && self->is_detaching && !self->has_detached) {
        say(self, TP_ENVELOPE_DETACH, 0);
        self->has_detached = true;
    }
}

static const char *read_end(tp_connection *self, const tp_envelope *end)
{
    proxy *ended = tp_map_get(&self->proxies, end->id);
    if (!ended || ended->stage != SENT) {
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
    task->state &=
        ~(uint32_t)((end->flags & TP_END_HAS_STARTED ? 0 : TP_TASK_STARTED) | (self->is_dropped ? TP_TASK_WARNS : 0));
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
    self->ends_seen++;
    self->unconfirmed += tp_envelope_cost(end);
    finish(self, ended, (tp_phase)end->phase);
    return NULL;
}

static void read_refusal(tp_connection *self, tp_text reason)
{
    char cause[512];
    (void)snprintf(cause, sizeof(cause), "it refused this client: %.*s", (int)TP_MIN(reason.size, sizeof(cause)),
                   reason.bytes);
    lose(self, cause);
}

/* Returns null, or what the server did wrong. */
static const char *read_envelope(tp_connection *self, const tp_envelope *envelope)
{
    switch (envelope->kind) {
    case TP_ENVELOPE_END:
        return read_end(self, envelope);
    case TP_ENVELOPE_BLOB:
        return tp_blobs_receive(&self->received, envelope) ? NULL : "memory ran out";
    case TP_ENVELOPE_ANSWER:
        if (envelope->flags && !tp_map_get(&self->sent, envelope->id)) {
            tp_map_add(&self->sent, envelope->id, self);
        }
        self->lacked = envelope->flags ? 0 : envelope->id;
        self->asked = 0;
        return NULL;
    case TP_ENVELOPE_COUNTS:
        self->counts = *envelope;
        self->counts_due--;
        tp_waiter_wake(self->waiter);
        return NULL;
    case TP_ENVELOPE_CLOSING:
        self->is_closing = true;
        return NULL;
    case TP_ENVELOPE_REFUSAL:
        read_refusal(self, envelope->bytes);
        return NULL;
    default:
        return "it sent an envelope that only a client sends";
    }
}

static void read_received(tp_connection *self)
{
    const char *problem = NULL;
    for (tp_envelope next; !problem && !self->is_lost && tp_wire_next(&self->wire, &next, &problem);) {
        problem = read_envelope(self, &next);
    }
    if (problem) {
        lose(self, problem);
    } else if (self->unconfirmed >= MOST_UNCONFIRMED) {
        say(self, TP_ENVELOPE_SEEN, 0);
        self->unconfirmed = 0;
    }
}

/* Whether it read anything. */
static bool receive(tp_connection *self)
{
    tp_wire_news news = self->is_lost ? TP_WIRE_IDLE : tp_wire_receive(&self->wire);
    if (news == TP_WIRE_RECEIVED) {
        read_received(self);
    } else if (news == TP_WIRE_ENDED) {
        lose(self, "it has gone");
    }
    return news == TP_WIRE_RECEIVED;
}

/* Each use of the lock that may have left something to send ends with this. */
static void send_and_unlock(tp_connection *self)
{
    send_waiting_tasks(self);
    size_t before = tp_wire_unwritten(&self->wire);
    if (!self->is_lost && !tp_wire_flush(&self->wire)) {
        /* The server's last words may be results, or the reason for a refusal. */
        while (receive(self)) {
        }
        lose(self, self->wire.out.failed ? "memory ran out" : "it has gone");
    }
    size_t left = self->is_lost ? 0 : tp_wire_unwritten(&self->wire);
    if (self->is_detaching && (left < before || !left || self->give_up_at == TP_NEVER)) {
        self->give_up_at = left ? tp_now() + PATIENCE : TP_NEVER;
        tp_waiter_wake(self->waiter);
    }
    if (left && !self->watches_for_room) {
        self->watches_for_room = true;
        wake_thread(self);
    }
    tp_mutex_unlock(&self->lock);
}

static void run_thread(void *argument)
{
    tp_connection *self = argument;
    for (tp_mutex_lock(&self->lock); !self->is_lost; tp_mutex_lock(&self->lock)) {
        bool has_output = self->watches_for_room = tp_wire_unwritten(&self->wire) != 0;
        struct pollfd watches[] = {{.fd = self->wire.socket, .events = has_output ? POLLIN | POLLOUT : POLLIN},
                                   {.fd = self->bell.listen, .events = POLLIN}};
        tp_time give_up_at = self->give_up_at;
        tp_mutex_unlock(&self->lock);
        if (atomic_exchange(&self->is_submitter_reading, false) && !has_output) {
            tp_park(&self->parker, tp_now() + READING_TURN);
        } else if (tp_unix_poll(watches, TP_COUNT_OF(watches), give_up_at) && watches[1].revents) {
            tp_bell_silence(&self->bell);
        }
        tp_mutex_lock(&self->lock);
        receive(self);
        if (self->give_up_at != TP_NEVER && tp_now() >= self->give_up_at) {
            lose(self, "it does not answer");
        }
        send_and_unlock(self);
    }
    tp_mutex_unlock(&self->lock);
}

static void collect(tp_collector *collector)
{
    tp_connection *self = (tp_connection *)collector;
    if (self->has_tasks && tp_mutex_try_lock(&self->lock)) {
        TP_POKE(self->is_submitter_reading, true);
        receive(self);
        send_and_unlock(self);
    }
}

static bool stop_collecting(tp_collector *collector)
{
    tp_connection *self = (tp_connection *)collector;
    self->is_submitter_reading = false;
    tp_unpark(&self->parker);
    return self->has_tasks;
}

static bool await_welcome(tp_wire *wire, tp_time deadline, tp_envelope *welcome, tp_buffer *problem)
{
    const char *fault = NULL;
    while (!tp_wire_next(wire, welcome, &fault) && !fault) {
        bool is_readable = tp_unix_poll(&(struct pollfd){.fd = wire->socket, .events = POLLIN}, 1, deadline);
        if (is_readable ? tp_wire_receive(wire) == TP_WIRE_ENDED : tp_now() >= deadline) {
            tp_buffer_printf(problem, is_readable ? "the server hung up" : "no answer came within the timeout");
            return false;
        }
    }
    if (!fault && welcome->kind == TP_ENVELOPE_REFUSAL) {
        tp_buffer_printf(problem, "the server refused this client: %.*s", (int)welcome->bytes.size,
                         welcome->bytes.bytes);
    } else if (fault || welcome->kind != TP_ENVELOPE_WELCOME) {
        tp_buffer_printf(problem, "what answers there is not a taskpool server");
    }
    wire->largest = TP_LARGEST_ENVELOPE;
    return !fault && welcome->kind == TP_ENVELOPE_WELCOME;
}

static void destroy(tp_connection *self)
{
    tp_wire_close(&self->wire);
    if (self->bell.open) {
        tp_bell_close(&self->bell);
    }
    tp_map_free(&self->proxies);
    tp_map_free(&self->sent);
    tp_blobs_release(&self->received);
    tp_parker_destroy(&self->parker);
    tp_mutex_destroy(&self->lock);
    tp_free(TP_MEM_SCHEDULER, self, sizeof(*self));
}

static tp_connection *create(int socket)
{
    tp_connection *self = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*self));
    self->collector = (tp_collector){.collect = collect, .stop_collecting = stop_collecting};
    self->waiter = tp_block_waiter();
    self->wire = tp_wire_over(socket);
    self->gate.wake = wake_for_gate;
    self->proxies.category = self->sent.category = self->received.category = TP_MEM_SCHEDULER;
    self->give_up_at = TP_NEVER;
    tp_parker_init(&self->parker);
    tp_mutex_init(&self->lock);
    return self;
}

tp_connection *tp_connection_open(const tp_unix_address *address, tp_time deadline, tp_envelope *welcome,
                                  tp_buffer *problem)
{
    char build[128];
    int socket = tp_unix_connect(address, deadline);
    if (socket < 0) {
        tp_buffer_printf(problem, "%s", strerror(errno));
        return NULL;
    }
    tp_connection *self = create(socket);
    tp_describe_build(build);
    tp_wire_put(&self->wire, &(tp_envelope){.kind = TP_ENVELOPE_HELLO, .bytes = tp_text_of(build)});
    /* If this fails, a refusal may still be there to read. */
    tp_wire_flush(&self->wire);
    /* The thread starts while the server answers, and the lock keeps it from reading that answer. */
    tp_mutex_lock(&self->lock);
    int error =
        tp_bell_open(&self->bell) ? tp_thread_start(&self->thread, TP_SERVICE_STACK_SIZE, run_thread, self) : EMFILE;
    if (error) {
        tp_buffer_printf(problem, "%s", strerror(error));
        tp_mutex_unlock(&self->lock);
        destroy(self);
        return NULL;
    }
    tp_block_add_collector(&self->collector);
    bool is_welcome = await_welcome(&self->wire, deadline, welcome, problem);
    if (is_welcome) {
        read_received(self);
        send_and_unlock(self);
        return self;
    }
    tp_mutex_unlock(&self->lock);
    tp_connection_free(self, &(tp_stats){0});
    return NULL;
}

static void add_stats(const tp_connection *self, tp_stats *stats)
{
    int64_t running = TP_MIN((int64_t)self->counts.items, self->stats.pending);
    stats->pending += self->stats.pending - running;
    stats->running += running;
    stats->completed += self->stats.completed;
    stats->failed += self->stats.failed;
    stats->cancelled += self->stats.cancelled;
    stats->retries += self->stats.retries;
    if (self->counts.kind == TP_ENVELOPE_COUNTS) {
        stats->workers = (int64_t)self->counts.workers;
        stats->restarts = (int64_t)self->counts.restarts;
    }
}

void tp_connection_free(tp_connection *connection, tp_stats *stats)
{
    tp_block_remove_collector(&connection->collector);
    tp_mutex_lock(&connection->lock);
    lose(connection, NULL);
    tp_mutex_unlock(&connection->lock);
    tp_thread_join(&connection->thread);
    add_stats(connection, stats);
    destroy(connection);
}

static bool is_at_server(const tp_connection *self, const tp_task *task)
{
    const proxy *found = task->sequence ? tp_map_get(&self->proxies, task->sequence) : NULL;
    return found && found->task == task && found->stage == SENT;
}

/* Whether the server can wait for all the inputs that are missing, so that their results need not travel twice. */
static bool has_inputs_at_server(const tp_connection *self, const tp_schedule *schedule)
{
    for (uint32_t i = 0; schedule && i < schedule->input_count; i++) {
        tp_task *source = schedule->inputs[i].task;
        if (tp_task_has_ended(source)
                ? tp_task_phase(source) == TP_RETURNED && tp_message_handle_count(&source->outcome)
                : !is_at_server(self, source)) {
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

static void enter(tp_connection *self, proxy *added)
{
    tp_task *task = added->task;
    tp_buffer inputs = tp_buffer_empty(TP_MEM_SCHEDULER);
    bool goes_now =
        !self->stages[UNSENT].first && has_inputs_at_server(self, task->schedule) && is_ready_to_send(self, task);
    if (goes_now) {
        name_inputs(task->schedule, &inputs);
    }
    tp_phase phase = tp_gate_enter(&self->gate, task);
    if (goes_now && phase == TP_RETURNED) {
        self->wire.out.failed |= inputs.failed;
        if (!refuse_if_unfit(self, added)) {
            send_task(self, added, tp_buffer_text(&inputs));
        }
    } else if (phase != TP_WAITING) {
        leave_gate(self, added, phase);
    }
    tp_buffer_free(&inputs);
}

bool tp_connection_submit(tp_connection *connection, tp_task *task)
{
    tp_mutex_lock(&connection->lock);
    /* A server that has gone while this client was idle is noticed now, so that the task goes to the next one. */
    if (!connection->proxies.count) {
        receive(connection);
    }
    bool is_open = !connection->is_lost && !connection->is_closing;
    if (is_open) {
        proxy *added = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*added));
        *added = (proxy){.task = task, .stage = AT_GATE};
        task->state |= TP_TASK_KEPT_BY_WORKER;
        tp_list_append(&connection->stages[AT_GATE], &added->node);
        tp_map_add(&connection->proxies, task->sequence, added);
        connection->stats.pending += task->items;
        connection->has_tasks = true;
        enter(connection, added);
    }
    send_and_unlock(connection);
    return is_open;
}

static void cancel(tp_connection *self, proxy *cancelled)
{
    tp_task *task = cancelled->task;
    if (cancelled->stage != SENT) {
        fail(self, cancelled, TP_CANCELLED, NULL, NULL);
    } else if (!tp_task_has_ended(task)) {
        /* The final END says whether it had started, and so has metrics. */
        task->state |= TP_TASK_STARTED;
        say(self, TP_ENVELOPE_CANCEL, task->sequence);
        end_task(self, task, TP_CANCELLED, 0);
    }
}

bool tp_connection_cancel(tp_connection *connection, tp_task *task)
{
    tp_mutex_lock(&connection->lock);
    proxy *found = tp_task_has_ended(task) ? NULL : tp_map_get(&connection->proxies, task->sequence);
    if (found) {
        cancel(connection, found);
    }
    send_and_unlock(connection);
    return found != NULL;
}

void tp_connection_cancel_all(tp_connection *connection)
{
    tp_mutex_lock(&connection->lock);
    /* The newest goes first, so that a worker whose task is stopped does not start the next one. */
    for (size_t i = 0; i < TP_COUNT_OF(connection->stages); i++) {
        for (tp_list_node *node = connection->stages[i].last, *previous = NULL; node; node = previous) {
            previous = node->previous;
            cancel(connection, (proxy *)node);
        }
    }
    if (connection->proxies.count) {
        connection->give_up_at = TP_MIN(connection->give_up_at, tp_now() + PATIENCE);
        wake_thread(connection);
    }
    send_and_unlock(connection);
}

bool tp_connection_split(tp_connection *connection, tp_task *batch)
{
    tp_mutex_lock(&connection->lock);
    bool is_asked = !tp_task_has_ended(batch) && is_at_server(connection, batch);
    if (is_asked) {
        say(connection, TP_ENVELOPE_SPLIT, batch->sequence);
    }
    send_and_unlock(connection);
    return is_asked;
}

static void drop(tp_connection *self)
{
    if (!self->is_dropped && self->proxies.count) {
        say(self, TP_ENVELOPE_DROP, 0);
    }
    self->is_dropped = true;
}

void tp_connection_drop(tp_connection *connection)
{
    tp_mutex_lock(&connection->lock);
    drop(connection);
    send_and_unlock(connection);
}

void tp_connection_detach(tp_connection *connection)
{
    tp_mutex_lock(&connection->lock);
    drop(connection);
    connection->is_detaching = connection->proxies.count != 0;
    if (connection->is_detaching) {
        wake_thread(connection);
    }
    send_and_unlock(connection);
}

bool tp_connection_has_finished(tp_connection *connection)
{
    tp_mutex_lock(&connection->lock);
    bool has_finished =
        !connection->proxies.count || (connection->has_detached && !tp_wire_unwritten(&connection->wire));
    tp_mutex_unlock(&connection->lock);
    return has_finished;
}

static bool has_counts(tp_connection *self)
{
    tp_mutex_lock(&self->lock);
    bool is_over = !self->counts_due || self->is_lost;
    tp_mutex_unlock(&self->lock);
    return is_over;
}

static void ask_for_counts(tp_connection *self)
{
    tp_mutex_lock(&self->lock);
    if (!self->counts_due && !self->is_lost) {
        self->counts_due++;
        say(self, TP_ENVELOPE_COUNT, 0);
    }
    send_and_unlock(self);
    stop_collecting(&self->collector);
    for (tp_time deadline = tp_now() + STATS_PATIENCE; !has_counts(self) && tp_now() < deadline;) {
        tp_park(&self->waiter->parker, deadline);
    }
}

void tp_connection_add_stats(tp_connection *connection, tp_stats *stats)
{
    ask_for_counts(connection);
    tp_mutex_lock(&connection->lock);
    add_stats(connection, stats);
    tp_mutex_unlock(&connection->lock);
}
