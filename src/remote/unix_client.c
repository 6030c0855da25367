/* The client's end of a Unix socket, as a carrier (proxies.h). */
#include "remote/unix_carrier.h"

#include <errno.h>

#include "remote/blobs.h"
#include "remote/names.h"
#include "remote/wire.h"

/* The server keeps the blobs that count as sent, so they are forgotten beyond these bounds. */
#define MOST_SENT_BLOBS 1024
#define MOST_SENT_BYTES ((size_t)64 << 20)
/* The cost of the ENDs that may be read before the server is told so. */
#define MOST_UNCONFIRMED ((size_t)256 << 10)

typedef struct {
    tp_connection connection;
    tp_wire wire;
    /* The cost of the ENDs that the server does not know to have been read. */
    size_t unconfirmed;
    uint64_t ends_seen;
    /* The names that count as sent. */
    tp_map sent;
    size_t sent_bytes;
    /* The name for which an ANSWER is due, and the one that the server last said it lacks. */
    uint64_t asked, lacked;
} client;

static void say(tp_connection *connection, tp_envelope_kind kind, uint64_t id)
{
    client *self = (client *)connection;
    connection->server_logs_failures |= kind == TP_ENVELOPE_DROP;
    tp_wire_put(&self->wire.out, &(tp_envelope){.kind = kind, .id = id, .seen = self->ends_seen});
}

/* Sends the message's blobs that the server may lack. False if that has to wait for an ANSWER. */
/* NOLINTNEXTLINE(misc-no-recursion): at most TP_DEEPEST_BLOB deep */
static bool send_blobs(client *self, const tp_message *message)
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
        if (size >= TP_SMALLEST_TO_ASK_FOR && self->lacked != name) {
            say(&self->connection, TP_ENVELOPE_ASK, self->asked = name);
            return false;
        }
        tp_names_put_message(&self->wire.out, tp_wire_put,
                             &(tp_envelope){.kind = TP_ENVELOPE_BLOB, .id = name, .flags = tp_blob_role_of(blob)},
                             &blob->message);
        tp_map_add(&self->sent, name, self);
    }
    return true;
}

static bool prepare(tp_connection *connection, const tp_task *task)
{
    return send_blobs((client *)connection, &task->arguments);
}

static void send_task(tp_connection *connection, tp_proxy *sent, tp_envelope *envelope)
{
    client *self = (client *)connection;
    envelope->seen = self->ends_seen;
    tp_names_put_message(&self->wire.out, tp_wire_put, envelope, &sent->task->arguments);
    tp_message_free(&sent->task->arguments);
    self->unconfirmed = self->lacked = 0;
    if (self->sent.count > MOST_SENT_BLOBS || self->sent_bytes > MOST_SENT_BYTES) {
        say(connection, TP_ENVELOPE_FORGET, 0);
        tp_map_free(&self->sent);
        self->sent_bytes = 0;
    }
}

static void read_refusal(tp_connection *self, tp_text reason)
{
    char cause[512] = "it refused this client: ";
    strncat(cause, reason.bytes, TP_MIN(reason.size, sizeof(cause) - strlen(cause) - 1));
    tp_proxies_lose(self, cause);
}

/* Returns null, or what the server did wrong. */
static const char *read_envelope(client *self, const tp_envelope *envelope)
{
    tp_connection *connection = &self->connection;
    switch (envelope->kind) {
    case TP_ENVELOPE_END:
        if (envelope->flags & TP_END_IS_FINAL) {
            self->ends_seen++;
            self->unconfirmed += tp_envelope_cost(envelope);
        }
        return tp_proxy_end(connection, envelope);
    case TP_ENVELOPE_BLOB:
        return tp_blobs_receive(&connection->received, envelope) ? NULL : "memory ran out";
    case TP_ENVELOPE_ANSWER:
        if (envelope->flags && !tp_map_get(&self->sent, envelope->id)) {
            tp_map_add(&self->sent, envelope->id, self);
        }
        self->lacked = envelope->flags ? 0 : envelope->id;
        self->asked = 0;
        return NULL;
    case TP_ENVELOPE_COUNTS:
        connection->counts = *envelope;
        connection->counts_due--;
        tp_waiter_wake(connection->waiter);
        return NULL;
    case TP_ENVELOPE_CLOSING:
        connection->is_closing = true;
        return NULL;
    case TP_ENVELOPE_REFUSAL:
        read_refusal(connection, envelope->bytes);
        return NULL;
    default:
        return "it sent an envelope that only a client sends";
    }
}

static void read_received(client *self)
{
    const char *problem = NULL;
    for (tp_envelope next; !problem && !self->connection.is_lost && tp_wire_next(&self->wire, &next, &problem);) {
        problem = read_envelope(self, &next);
    }
    if (problem) {
        tp_proxies_lose(&self->connection, problem);
    } else if (self->unconfirmed >= MOST_UNCONFIRMED) {
        say(&self->connection, TP_ENVELOPE_SEEN, 0);
        self->unconfirmed = 0;
    }
}

static bool receive(tp_connection *connection)
{
    client *self = (client *)connection;
    tp_wire_news news = connection->is_lost ? TP_WIRE_IDLE : tp_wire_receive(&self->wire);
    if (news == TP_WIRE_RECEIVED) {
        read_received(self);
    } else if (news == TP_WIRE_ENDED) {
        tp_proxies_lose(connection, "it has gone");
    }
    return news == TP_WIRE_RECEIVED;
}

static bool flush(tp_connection *connection)
{
    tp_wire *wire = &((client *)connection)->wire;
    size_t before = tp_wire_unwritten(wire);
    if (!tp_wire_flush(wire)) {
        /* The server's last words may be results, or the reason for a refusal. */
        while (receive(connection)) {
        }
        tp_proxies_lose(connection, wire->out.failed ? "memory ran out" : "it has gone");
    }
    return tp_wire_unwritten(wire) < before;
}

static bool has_output(tp_connection *connection)
{
    return tp_wire_unwritten(&((client *)connection)->wire) != 0;
}

static bool has_handed_over(tp_connection *connection)
{
    return !has_output(connection);
}

static tp_time watch(tp_connection *connection, struct pollfd watches[TP_CARRIER_SOCKETS])
{
    watches[0] = (struct pollfd){.fd = ((client *)connection)->wire.socket,
                                 .events = has_output(connection) ? POLLIN | POLLOUT : POLLIN};
    watches[1] = (struct pollfd){.fd = -1};
    return TP_NEVER;
}

static bool read_welcome(tp_wire *wire, tp_time deadline, tp_envelope *welcome, tp_buffer *problem)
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

static bool open_socket(tp_connection *connection, const tp_served_address *address, tp_time deadline,
                        tp_buffer *problem)
{
    client *self = (client *)connection;
    char build[128];
    self->sent.category = TP_MEM_SCHEDULER;
    self->wire = tp_wire_over(tp_unix_connect(&address->socket, deadline));
    if (self->wire.socket < 0) {
        tp_buffer_printf(problem, "%s", strerror(errno));
        return false;
    }
    tp_describe_build(build);
    tp_wire_put(&self->wire.out, &(tp_envelope){.kind = TP_ENVELOPE_HELLO, .bytes = tp_text_of(build)});
    /* If this fails, a refusal may still be there to read. */
    tp_wire_flush(&self->wire);
    return true;
}

static bool await_welcome(tp_connection *connection, tp_time deadline, tp_buffer *problem)
{
    client *self = (client *)connection;
    tp_envelope welcome;
    if (!read_welcome(&self->wire, deadline, &welcome, problem)) {
        return false;
    }
    connection->workers = (unsigned)welcome.workers;
    connection->welcome_flags = (unsigned)welcome.flags;
    read_received(self);
    return true;
}

static void hang_up(tp_connection *connection)
{
    tp_unix_hang_up(((client *)connection)->wire.socket);
}

static void close_socket(tp_connection *connection)
{
    tp_wire_close(&((client *)connection)->wire);
    tp_map_free(&((client *)connection)->sent);
}

const tp_carrier tp_unix_carrier = {.size = sizeof(client),
                                    .sends_inputs = true,
                                    .open = open_socket,
                                    .await_welcome = await_welcome,
                                    .hang_up = hang_up,
                                    .close = close_socket,
                                    .watch = watch,
                                    .receive = receive,
                                    .flush = flush,
                                    .has_output = has_output,
                                    .has_handed_over = has_handed_over,
                                    .prepare = prepare,
                                    .send_task = send_task,
                                    .say = say};
