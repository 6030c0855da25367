#include "remote/connected_hold.h"

#include "code/source.h"
#include "remote/blobs.h"
#include "remote/connection.h"
#include "remote/names.h"
#include "remote/proxies.h"
#include "submit/cleanup.h"
#include "submit/ending.h"
#include "wait/block.h"

/* Beyond this many dropped pools with running tasks, the oldest is detached, so that connections do not pile up. */
#define MOST_DROPPED 16
/* A connection that is opened while the server is being replaced may be told at once that it is closing. */
#define MOST_ATTEMPTS 3

typedef struct {
    tp_list_node node;
    tp_connection *connection;
} entry;

typedef struct {
    tp_hold hold;
    tp_served_address address;
    tp_time timeout;
    /* The oldest comes first. */
    tp_list connections;
    /* The counts of the connections that have been freed. */
    tp_stats earlier;
    uint64_t last_sequence;
    bool is_detached;
} connected_hold;

#define EACH_CONNECTION(hold, node) TP_LIST_FOREACH (&((connected_hold *)(hold))->connections, node)

static tp_connection *connection_at(const tp_list_node *node)
{
    return ((const entry *)node)->connection;
}

static void free_connections(connected_hold *self, bool only_finished)
{
    for (tp_list_node *node = self->connections.first, *next = NULL; node; node = next) {
        next = node->next;
        if (!only_finished || tp_connection_has_finished(connection_at(node))) {
            tp_connection_free(connection_at(node), &self->earlier);
            tp_list_remove(&self->connections, node);
            tp_free(TP_MEM_SCHEDULER, node, sizeof(entry));
        }
    }
}

static void count_workers(connected_hold *self)
{
    unsigned flags = 0;
    self->hold.worker_count = tp_connection_workers(connection_at(self->connections.last), &flags);
    self->hold.forbids_batches = flags & TP_WELCOME_FORBIDS_BATCHES;
    self->hold.forbids_iterator_batches = flags & TP_WELCOME_FORBIDS_ITERATOR_BATCHES;
    self->hold.prefers_no_batches = flags & TP_WELCOME_PREFERS_NO_BATCHES;
}

/* It throws if it returns false. */
static bool add_connection(connected_hold *self)
{
    tp_buffer problem = tp_buffer_empty(TP_MEM_SCHEDULER);
    free_connections(self, true);
    tp_connection *connection = tp_connection_open(&self->address, tp_deadline_after(self->timeout), &problem);
    if (!connection) {
        zend_throw_exception_ex(tp_errors.connection_exception, 0, "Cannot connect to %s: %.*s", self->address.shown,
                                (int)problem.size, (const char *)problem.bytes);
        tp_buffer_free(&problem);
        return false;
    }
    entry *added = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*added));
    added->connection = connection;
    tp_list_append(&self->connections, &added->node);
    count_workers(self);
    return true;
}

static bool submit(tp_hold *hold, tp_task *task, int worker)
{
    connected_hold *self = (connected_hold *)hold;
    const char *problem = tp_message_size(&task->arguments) > TP_LARGEST_PAYLOAD
                              ? TP_TOO_LARGE
                              : tp_names_give(&task->arguments, tp_block_waiter());
    if (problem) {
        tp_throw_transfer_error(zend_strpprintf(0, "The task cannot be transferred: %s", problem));
        return false;
    }
    task->submitter = &hold->submitter;
    task->sequence = ++self->last_sequence;
    for (unsigned attempts = 0; !self->connections.last || !tp_connection_submit(connection_at(self->connections.last),
                                                                                 task, worker == TP_GROWING_BATCH);
         attempts++) {
        if (attempts == MOST_ATTEMPTS) {
            zend_throw_exception_ex(tp_errors.connection_exception, 0, "The server at %s is shutting down",
                                    self->address.shown);
        }
        if (attempts == MOST_ATTEMPTS || !add_connection(self)) {
            return false;
        }
    }
    count_workers(self);
    return true;
}

static bool add_item(tp_hold *hold, tp_task *batch, tp_draft *item)
{
    const tp_list_node *newest = ((connected_hold *)hold)->connections.last;
    return newest && tp_connection_add_item(connection_at(newest), batch, item);
}

static bool cancel(tp_hold *hold, tp_task *task)
{
    EACH_CONNECTION(hold, node)
    {
        if (tp_connection_cancel(connection_at(node), task)) {
            return true;
        }
    }
    return false;
}

static bool split(tp_hold *hold, tp_task *batch)
{
    const tp_list_node *newest = ((connected_hold *)hold)->connections.last;
    return newest && tp_connection_split(connection_at(newest), batch);
}

static void count_cancelled(tp_hold *hold, int64_t items)
{
    ((connected_hold *)hold)->earlier.cancelled += items;
}

static bool has_room(tp_hold *hold)
{
    (void)hold;
    return true;
}

static void watch_room(tp_hold *hold, bool is_wanted)
{
    (void)hold;
    (void)is_wanted;
}

static tp_stats stats(tp_hold *hold)
{
    tp_stats sum = ((connected_hold *)hold)->earlier;
    sum.workers = hold->worker_count;
    EACH_CONNECTION(hold, node)
    {
        if (tp_hold_is_alive(hold)) {
            tp_connection_add_stats(connection_at(node), &sum);
        }
    }
    return sum;
}

static void close_hold(tp_hold *hold, bool cancels)
{
    connected_hold *self = (connected_hold *)hold;
    if (cancels && self->is_detached) {
        /* Hanging up cancels the tasks too, and a script that has failed need not wait for that. */
        free_connections(self, false);
    }
    EACH_CONNECTION(hold, node)
    {
        if (cancels) {
            tp_connection_cancel_all(connection_at(node));
        } else if (self->is_detached) {
            tp_connection_detach(connection_at(node));
        }
    }
}

static void detach(tp_hold *hold)
{
    ((connected_hold *)hold)->is_detached = true;
}

static void set_finishing(tp_hold *hold, bool is_finishing, tp_time deadline)
{
    (void)hold;
    (void)is_finishing;
    (void)deadline;
}

static bool has_finished(tp_hold *hold)
{
    EACH_CONNECTION(hold, node)
    {
        if (!tp_connection_has_finished(connection_at(node))) {
            return false;
        }
    }
    return true;
}

static void leave(tp_hold *hold)
{
    /* In a forked process a lost thread may have had a connection's lock, so the connections are not touched. */
    if (tp_hold_is_alive(hold)) {
        free_connections((connected_hold *)hold, false);
    }
}

static void destroy(tp_hold *hold)
{
    tp_free(TP_MEM_SCHEDULER, hold, sizeof(connected_hold));
}

static bool is_connected(const void *destination)
{
    return destination && ((const tp_hold *)destination)->is_connected;
}

/* Returns a dropped hold that is to be left now, or null. */
static tp_hold *next_to_leave(void)
{
    tp_hold *oldest = NULL;
    unsigned count = 0;
    TP_LIST_FOREACH (tp_holds(), node) {
        tp_hold *hold = (tp_hold *)node;
        if (!hold->is_connected || !hold->is_dropped || !tp_hold_is_alive(hold)) {
            continue;
        }
        if (has_finished(hold)) {
            return hold;
        }
        if (hold->references == 1 && !count++) {
            oldest = hold;
        }
    }
    return count > MOST_DROPPED ? oldest : NULL;
}

static void leave_dropped_holds(void)
{
    for (tp_hold *hold = NULL; !EG(exception) && (hold = next_to_leave());) {
        /* This call now has the dropped Pool's reference, even if a signal handler connects meanwhile. */
        hold->is_dropped = false;
        detach(hold);
        tp_hold_finish_now(hold);
        hold->is_dropped = true;
        tp_hold_release(hold);
    }
}

tp_hold *tp_connected_hold_open(const tp_served_address *address, tp_time timeout)
{
    static const tp_hold_calls calls = {.submit = submit,
                                        .add_item = add_item,
                                        .cancel = cancel,
                                        .split = split,
                                        .count_cancelled = count_cancelled,
                                        .has_room = has_room,
                                        .watch_room = watch_room,
                                        .stats = stats,
                                        .close = close_hold,
                                        .detach = detach,
                                        .set_finishing = set_finishing,
                                        .has_finished = has_finished,
                                        .leave = leave,
                                        .destroy = destroy};
    tp_endings_prepare();
    leave_dropped_holds();
    connected_hold *self = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*self));
    *self = (connected_hold){.hold = {.backend = "Remote",
                                      .concurrency = 1,
                                      .is_connected = true,
                                      .batch_time = address->carrier->batch_time},
                             .address = *address,
                             .timeout = timeout};
    if (EG(exception) || !add_connection(self)) {
        destroy(&self->hold);
        return NULL;
    }
    tp_wants_sources = is_connected;
    tp_hold_init(&self->hold, &calls);
    return &self->hold;
}

void tp_connected_hold_stop_warning(tp_hold *hold)
{
    EACH_CONNECTION(hold, node)
    {
        if (tp_hold_is_alive(hold)) {
            tp_connection_drop(connection_at(node));
        }
    }
    tp_hold_clean_up(hold);
}

void tp_connected_hold_drop(tp_hold *hold)
{
    if (tp_hold_is_alive(hold) && !has_finished(hold)) {
        hold->is_dropped = hold->is_closed = true;
    } else {
        tp_hold_drop(hold);
    }
}
