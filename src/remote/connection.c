#include "remote/connection.h"

#include <errno.h>

#include "remote/blobs.h"
#include "remote/proxies.h"

/* While the submitter reads for itself, the connection's thread only checks this often whether it still does. */
#define READING_TURN TP_MILLISECOND
#define STATS_PATIENCE TP_SECOND
/* How long a server may take to confirm stops, or to read more of what a script leaves it. */
#define PATIENCE (3 * TP_SECOND)

static void wake_thread(tp_connection *self)
{
    tp_bell_ring(&self->bell);
    tp_unpark(&self->parker);
}

static void wake_for_gate(tp_gate *gate)
{
    wake_thread(TP_CONTAINER_OF(gate, tp_connection, gate));
}

/* Each use of the lock that may have left something to send ends with this. */
static void send_and_unlock(tp_connection *self)
{
    tp_proxies_send(self);
    bool has_written = !self->is_lost && self->carrier->flush(self);
    if (self->is_detaching) {
        bool is_over = self->is_lost || self->carrier->has_handed_over(self);
        if (has_written || is_over || self->give_up_at == TP_NEVER) {
            self->give_up_at = is_over ? TP_NEVER : tp_now() + PATIENCE;
            tp_waiter_wake(self->waiter);
        }
    }
    if (!self->is_lost && !self->watches_for_room && self->carrier->has_output(self)) {
        self->watches_for_room = true;
        wake_thread(self);
    }
    tp_mutex_unlock(&self->lock);
}

static void run_thread(void *argument)
{
    tp_connection *self = argument;
    for (tp_mutex_lock(&self->lock); !self->is_lost; tp_mutex_lock(&self->lock)) {
        bool has_output = self->watches_for_room = self->carrier->has_output(self);
        struct pollfd watches[1 + TP_CARRIER_SOCKETS] = {{.fd = self->bell.listen, .events = POLLIN}};
        tp_time due = self->carrier->watch(self, watches + 1);
        due = TP_MIN(due, self->give_up_at);
        tp_mutex_unlock(&self->lock);
        if (atomic_exchange(&self->is_submitter_reading, false) && !has_output) {
            tp_park(&self->parker, tp_now() + READING_TURN);
        } else if (tp_unix_poll(watches, TP_COUNT_OF(watches), due) && watches[0].revents) {
            tp_bell_silence(&self->bell);
        }
        tp_mutex_lock(&self->lock);
        self->carrier->receive(self);
        if (self->give_up_at != TP_NEVER && tp_now() >= self->give_up_at) {
            tp_proxies_lose(self, "it does not answer");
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
        self->carrier->receive(self);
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

static void destroy(tp_connection *self)
{
    if (self->bell.open) {
        tp_bell_close(&self->bell);
    }
    tp_map_free(&self->proxies);
    tp_blobs_release(&self->received);
    tp_parker_destroy(&self->parker);
    tp_mutex_destroy(&self->lock);
    tp_free(TP_MEM_SCHEDULER, self, self->carrier->size);
}

static tp_connection *create(const tp_carrier *carrier)
{
    tp_connection *self = tp_alloc_or_abort(TP_MEM_SCHEDULER, carrier->size);
    self->carrier = carrier;
    self->collector = (tp_collector){.collect = collect, .stop_collecting = stop_collecting};
    self->waiter = tp_block_waiter();
    self->gate.wake = wake_for_gate;
    self->proxies.category = self->received.category = TP_MEM_SCHEDULER;
    self->give_up_at = TP_NEVER;
    tp_parker_init(&self->parker);
    tp_mutex_init(&self->lock);
    return self;
}

static bool start_thread(tp_connection *self, tp_buffer *problem)
{
    int error =
        tp_bell_open(&self->bell) ? tp_thread_start(&self->thread, TP_SERVICE_STACK_SIZE, run_thread, self) : EMFILE;
    if (error) {
        tp_buffer_printf(problem, "%s", strerror(error));
    }
    return !error;
}

tp_connection *tp_connection_open(const tp_served_address *address, tp_time deadline, tp_buffer *problem)
{
    const tp_carrier *carrier = address->carrier;
    tp_connection *self = create(carrier);
    /* The lock keeps the thread from reading the other side's answer. */
    tp_mutex_lock(&self->lock);
    if (!carrier->open(self, address, deadline, problem) || !start_thread(self, problem)) {
        tp_mutex_unlock(&self->lock);
        carrier->close(self);
        destroy(self);
        return NULL;
    }
    tp_block_add_collector(&self->collector);
    if (!carrier->await_welcome || carrier->await_welcome(self, deadline, problem)) {
        send_and_unlock(self);
        return self;
    }
    self->is_lost = true;
    tp_mutex_unlock(&self->lock);
    tp_connection_free(self, &(tp_stats){0});
    return NULL;
}

unsigned tp_connection_workers(tp_connection *connection, unsigned *welcome_flags)
{
    *welcome_flags = connection->welcome_flags;
    return connection->workers;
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
    tp_proxies_lose(connection, NULL);
    tp_mutex_unlock(&connection->lock);
    tp_thread_join(&connection->thread);
    add_stats(connection, stats);
    connection->carrier->close(connection);
    destroy(connection);
}

bool tp_connection_submit(tp_connection *connection, tp_task *task, bool may_grow)
{
    tp_mutex_lock(&connection->lock);
    /* A server that has gone while this client was idle is noticed now, so that the task goes to the next one. */
    if (!connection->proxies.count) {
        connection->carrier->receive(connection);
    }
    bool is_open = !connection->is_lost && !connection->is_closing;
    if (is_open) {
        tp_proxies_add(connection, task, may_grow);
    }
    send_and_unlock(connection);
    return is_open;
}

bool tp_connection_add_item(tp_connection *connection, tp_task *batch, tp_draft *item)
{
    tp_mutex_lock(&connection->lock);
    bool is_added = tp_proxies_add_item(connection, batch, item);
    tp_mutex_unlock(&connection->lock);
    return is_added;
}

bool tp_connection_cancel(tp_connection *connection, tp_task *task)
{
    tp_mutex_lock(&connection->lock);
    tp_proxy *found = tp_task_has_ended(task) ? NULL : tp_map_get(&connection->proxies, task->sequence);
    if (found) {
        tp_proxy_cancel(connection, found);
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
            tp_proxy_cancel(connection, (tp_proxy *)node);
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
    bool is_asked = !tp_task_has_ended(batch) && tp_proxies_has_sent(connection, batch);
    if (is_asked) {
        connection->carrier->say(connection, TP_ENVELOPE_SPLIT, batch->sequence);
    }
    send_and_unlock(connection);
    return is_asked;
}

static void drop(tp_connection *self)
{
    if (!self->is_dropped && self->proxies.count) {
        self->carrier->say(self, TP_ENVELOPE_DROP, 0);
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
        !connection->proxies.count || (connection->has_detached && connection->carrier->has_handed_over(connection));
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
        self->carrier->say(self, TP_ENVELOPE_COUNT, 0);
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
