#include "remote/clients.h"

#include "engine/compat.h"
#include "observe/prometheus.h"
#include "remote/blobs.h"
#include "remote/wire.h"

/* With more than this still to be written, a client is behind: nothing of its own is read or started. */
#define MOST_UNWRITTEN ((size_t)8 << 20)
/* The most that the blobs of one connection, and the unfinished tasks of all, may cost. */
#define MOST_BLOB_COST ((size_t)1 << 30)
#define MOST_BACKLOG_COST ((size_t)1 << 30)
/* How long a client may be silent before its greeting, or while the server is waiting for it to shut down. */
#define PATIENCE (5 * TP_SECOND)

typedef struct {
    tp_list_node node;
    tp_wire wire;
    /* Null until the client has been welcomed. */
    tp_account *account;
    /* As in blobs.h. */
    tp_map blobs;
    size_t blob_cost;
    /* When the client last made progress. It is kept up only while that matters. */
    tp_time active_at;
    bool has_sent_last, has_detached;
} client;

static void send_to(void *target, const tp_envelope *envelope)
{
    tp_wire_put(&((client *)target)->wire.out, envelope);
}

void tp_clients_init(tp_clients *clients)
{
    clients->backlog.send = send_to;
    clients->store.entries.category = TP_MEM_SCHEDULER;
    tp_backlog_init(&clients->backlog);
}

static void remove_client(tp_clients *clients, client *removed)
{
    if (removed->account) {
        tp_account_close(removed->account, !removed->has_detached);
    }
    tp_list_remove(&clients->list, &removed->node);
    clients->count--;
    tp_wire_close(&removed->wire);
    tp_blobs_release(&removed->blobs);
    tp_free(TP_MEM_SCHEDULER, removed, sizeof(*removed));
}

static void refuse(tp_clients *clients, client *refused, const char *reason)
{
    char line[512];
    send_to(refused, &(tp_envelope){.kind = TP_ENVELOPE_REFUSAL, .bytes = tp_text_of(reason)});
    tp_wire_flush(&refused->wire);
    /* Closing a socket that has unread bytes resets it, and the peer might then miss the reason. */
    tp_unix_hang_up(refused->wire.socket);
    while (tp_wire_receive(&refused->wire) == TP_WIRE_RECEIVED) {
    }
    remove_client(clients, refused);
    (void)snprintf(line, sizeof(line), "taskpool: refused a client: %s", reason);
    php_log_err(line);
}

void tp_clients_add(tp_clients *clients, int socket, const char *refusal)
{
    client *added = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*added));
    *added = (client){.wire = tp_wire_over(socket), .blobs.category = TP_MEM_SCHEDULER, .active_at = tp_now()};
    tp_list_append(&clients->list, &added->node);
    if (++clients->count > TP_MOST_CLIENTS) {
        refusal = "the server has reached its limit of " ZEND_TOSTR(TP_MOST_CLIENTS) " clients";
    }
    if (refusal) {
        refuse(clients, added, refusal);
    }
}

static void write_report(const tp_clients *clients, bool is_for_prometheus, tp_buffer *out)
{
    tp_pool *pool = clients->backlog.pool;
    tp_stats stats = tp_pool_stats(pool);
    int64_t queued = stats.pending + clients->backlog.queued_items;
    unsigned count = 0;
    char build[128];
    TP_LIST_FOREACH (&clients->list, node) {
        count += ((client *)node)->account != NULL;
    }
    if (is_for_prometheus) {
        tp_gauge_reading readings[TP_MEM_CATEGORIES + 1];
        tp_gauge_read(readings);
        tp_prometheus_write(out, readings);
        tp_buffer_printf(out,
                         "# HELP taskpool_served_clients Clients that are connected.\n"
                         "# TYPE taskpool_served_clients gauge\ntaskpool_served_clients %u\n"
                         "# HELP taskpool_served_queued Clients' tasks that wait for a worker.\n"
                         "# TYPE taskpool_served_queued gauge\ntaskpool_served_queued %" PRId64 "\n",
                         count, queued);
        return;
    }
    tp_describe_build(build);
    tp_buffer_printf(out,
                     "{\"build\":\"%s\",\"backend\":\"%s\",\"workers\":%" PRId64 ",\"clients\":%u,\"queued\":%" PRId64
                     ",\"running\":%" PRId64 ",\"completed\":%" PRId64 ",\"failed\":%" PRId64 ",\"restarts\":%" PRId64
                     "}",
                     build, pool->backend->name, stats.workers, count, queued, stats.running, stats.completed,
                     stats.failed, stats.restarts);
}

static void report(const tp_clients *clients, client *asker, bool is_for_prometheus)
{
    tp_buffer text = tp_buffer_empty(TP_MEM_METRICS);
    write_report(clients, is_for_prometheus, &text);
    send_to(asker, &(tp_envelope){.kind = TP_ENVELOPE_REPORT, .bytes = tp_buffer_text(&text)});
    tp_buffer_free(&text);
    asker->has_sent_last = true;
}

/* The client's text goes to the log, so only plain characters are kept. */
static const char *explain_builds(tp_text theirs, const char *ours)
{
    static _Thread_local char reason[384];
    char shown[128] = {0};
    for (size_t i = 0; i < TP_MIN(theirs.size, sizeof(shown) - 1); i++) {
        shown[i] = (char)(theirs.bytes[i] >= ' ' && theirs.bytes[i] <= '~' ? theirs.bytes[i] : '?');
    }
    (void)snprintf(reason, sizeof(reason), "the builds differ: the client is %s, and the server is %s", shown, ours);
    return reason;
}

static const char *read_greeting(tp_clients *clients, client *self, const tp_envelope *envelope)
{
    char build[128];
    if (envelope->kind == TP_ENVELOPE_STATUS && !self->has_sent_last) {
        report(clients, self, envelope->flags);
        return NULL;
    }
    if (envelope->kind != TP_ENVELOPE_HELLO || self->has_sent_last) {
        return "it did not begin with a greeting";
    }
    tp_describe_build(build);
    if (envelope->bytes.size != strlen(build) || memcmp(envelope->bytes.bytes, build, strlen(build)) != 0) {
        return explain_builds(envelope->bytes, build);
    }
    if (clients->backlog.cost > MOST_BACKLOG_COST) {
        return "the server's queue has reached its limit of 1 GiB";
    }
    self->account = tp_account_open(&clients->backlog, self);
    self->wire.largest = TP_LARGEST_ENVELOPE;
    send_to(self, &(tp_envelope){.kind = TP_ENVELOPE_WELCOME,
                                 .flags = clients->welcome_flags,
                                 .workers = TP_MIN(tp_backlog_capacity(&clients->backlog), UINT16_MAX)});
    if (clients->is_closing) {
        send_to(self, &(tp_envelope){.kind = TP_ENVELOPE_CLOSING});
    }
    return NULL;
}

static const char *read_blob(tp_clients *clients, client *self, const tp_envelope *envelope)
{
    bool is_asked = envelope->kind == TP_ENVELOPE_ASK;
    tp_blob *blob = is_asked ? tp_blobs_find(&self->blobs, envelope->id) : tp_blobs_receive(&self->blobs, envelope);
    if (is_asked) {
        send_to(self, &(tp_envelope){.kind = TP_ENVELOPE_ANSWER, .id = envelope->id, .flags = blob != NULL});
    }
    if (!blob) {
        return is_asked ? NULL : "a blob needs one that was not sent, or the server's memory ran out";
    }
    tp_store_keep(&clients->store, blob);
    self->blob_cost += tp_message_size(&blob->message) + TP_RECORD_COST;
    return self->blob_cost > MOST_BLOB_COST ? "one task's code and Shared values exceed the limit of 1 GiB" : NULL;
}

static void send_counts(const tp_clients *clients, client *self)
{
    tp_stats stats = tp_pool_stats(clients->backlog.pool);
    send_to(self, &(tp_envelope){.kind = TP_ENVELOPE_COUNTS,
                                 .items = (uint64_t)tp_account_running_items(self->account),
                                 .workers = (uint64_t)stats.workers,
                                 .restarts = (uint64_t)stats.restarts});
}

/* Returns null, or why the client is refused. */
static const char *read_envelope(tp_clients *clients, client *self, const tp_envelope *envelope)
{
    const char *problem = NULL;
    switch (envelope->kind) {
    case TP_ENVELOPE_TASK:
        problem = tp_account_confirm(self->account, envelope->seen);
        return problem ? problem : tp_account_submit(self->account, envelope, &self->blobs);
    case TP_ENVELOPE_BLOB:
    case TP_ENVELOPE_ASK:
        return read_blob(clients, self, envelope);
    case TP_ENVELOPE_SEEN:
        return tp_account_confirm(self->account, envelope->seen);
    case TP_ENVELOPE_DROP:
        problem = tp_account_confirm(self->account, envelope->seen);
        tp_account_log_failures(self->account);
        return problem;
    case TP_ENVELOPE_FORGET:
        tp_blobs_release(&self->blobs);
        self->blob_cost = 0;
        return NULL;
    case TP_ENVELOPE_CANCEL:
        tp_account_cancel(self->account, envelope->id);
        return NULL;
    case TP_ENVELOPE_SPLIT:
        tp_account_split(self->account, envelope->id);
        return NULL;
    case TP_ENVELOPE_COUNT:
        send_counts(clients, self);
        return NULL;
    case TP_ENVELOPE_DETACH:
        self->has_detached = true;
        return NULL;
    case TP_ENVELOPE_LAST:
        self->has_sent_last = true;
        return NULL;
    default:
        return "it sent an envelope that only a server sends, or a second greeting";
    }
}

/* With `to_end`, the client has gone, and its last envelope says whether its tasks are to run on. */
static void read_from(tp_clients *clients, client *self, bool to_end)
{
    const char *problem = NULL;
    tp_wire_news news = TP_WIRE_IDLE;
    do {
        news = tp_wire_receive(&self->wire);
        for (tp_envelope next; !problem && tp_wire_next(&self->wire, &next, &problem);) {
            problem = (self->account ? read_envelope : read_greeting)(clients, self, &next);
        }
    } while (to_end && !problem && news == TP_WIRE_RECEIVED);
    if (!problem && news == TP_WIRE_ENDED && self->wire.parsed < self->wire.in.size) {
        problem = self->wire.in.failed ? "the server's memory ran out" : "its last frame was cut off";
    }
    if (problem) {
        refuse(clients, self, problem);
    } else if (to_end || news == TP_WIRE_ENDED) {
        remove_client(clients, self);
    } else if (clients->is_closing && self->account) {
        self->active_at = tp_now();
    }
}

static bool is_behind(const client *self)
{
    return tp_wire_unwritten(&self->wire) > MOST_UNWRITTEN;
}

void tp_clients_watch(const tp_clients *clients, struct pollfd *watches)
{
    TP_LIST_FOREACH (&clients->list, node) {
        const client *self = (const client *)node;
        int events = (is_behind(self) ? 0 : POLLIN) | (tp_wire_unwritten(&self->wire) ? POLLOUT : 0);
        *watches++ = (struct pollfd){.fd = self->wire.socket, .events = (short)events};
    }
}

void tp_clients_read(tp_clients *clients, const struct pollfd *watches)
{
    for (tp_list_node *node = clients->list.first, *next = NULL; node; node = next, watches++) {
        next = node->next;
        if (watches->revents & ~POLLOUT) {
            read_from(clients, (client *)node, watches->revents & ~(POLLIN | POLLOUT));
        }
    }
}

/* For a client that has not greeted, or while the server is closing. Returns when it is overdue. */
static tp_time remove_if_done(tp_clients *clients, client *self, bool has_written)
{
    tp_time now = tp_now();
    if (has_written || (self->account && tp_account_uses_pool(self->account))) {
        self->active_at = now;
    }
    if (self->has_sent_last && !tp_wire_unwritten(&self->wire) &&
        !(self->account && tp_account_has_tasks(self->account))) {
        remove_client(clients, self);
    } else if (now < self->active_at + PATIENCE) {
        return self->active_at + PATIENCE;
    } else if (self->account) {
        /* The server has taken the tasks of this frozen client, so it runs them. */
        tp_account_log_failures(self->account);
        self->has_detached = true;
        remove_client(clients, self);
    } else {
        refuse(clients, self, "no whole greeting came within 5 seconds");
    }
    return 0;
}

static tp_time flush(tp_clients *clients, client *self)
{
    size_t before = tp_wire_unwritten(&self->wire);
    bool was_behind = is_behind(self);
    if (!tp_wire_flush(&self->wire)) {
        read_from(clients, self, true);
        return 0;
    }
    if (self->account) {
        tp_account_set_behind(self->account, is_behind(self));
    }
    bool has_caught_up = was_behind && !is_behind(self);
    tp_time due = !self->account || clients->is_closing
                      ? remove_if_done(clients, self, tp_wire_unwritten(&self->wire) < before)
                      : TP_NEVER;
    return has_caught_up ? 0 : due;
}

tp_time tp_clients_flush(tp_clients *clients)
{
    tp_time earliest = TP_NEVER;
    for (tp_list_node *node = clients->list.first, *next = NULL; node; node = next) {
        next = node->next;
        tp_time due = flush(clients, (client *)node);
        earliest = TP_MIN(earliest, due);
    }
    return earliest;
}

void tp_clients_begin_closing(tp_clients *clients)
{
    clients->is_closing = true;
    TP_LIST_FOREACH (&clients->list, node) {
        client *self = (client *)node;
        if (self->account) {
            send_to(self, &(tp_envelope){.kind = TP_ENVELOPE_CLOSING});
            self->active_at = tp_now();
        }
    }
}

void tp_clients_remove_all(tp_clients *clients)
{
    while (clients->list.first) {
        remove_client(clients, (client *)clients->list.first);
    }
}
