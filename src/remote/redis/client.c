#include "base/platform.h"

#ifdef TP_HIREDIS

#include "remote/redis/client.h"

#include "remote/blobs.h"

/* Further tasks gather while this many puts have no reply, so that a burst needs few scripts. */
#define MOST_OPEN_PUTS 2
/* The way through Redis costs all sides together about a fiftieth of this. */
#define BATCH_TIME (16 * TP_MILLISECOND)
#define LARGEST_PUT ((size_t)256 << 10)
#define MOST_UNDELETED ((size_t)64 << 10)
#define ENTRIES_A_READ 64
#define LOOK_FOR_SERVERS_EVERY (20 * TP_MILLISECOND)

static void send_script(tp_redis_client *self, uint64_t kind, tp_words *words, tp_words *more)
{
    tp_redis_send(&self->sockets[TP_CLIENT_COMMANDS], (tp_redis_tag){.kind = kind}, words, more);
}

static void put_tasks(tp_redis_client *self)
{
    if (self->tasks.count) {
        tp_words words = tp_redis_queue_script(&self->queue, tp_script_put);
        tp_words_add_number(&words, self->puts_sent++);
        send_script(self, TP_REPLY_TO_PUT, &words, &self->tasks);
    }
}

static void send_order(tp_redis_client *self, tp_envelope_kind kind, tp_words *tasks)
{
    if (tasks->count) {
        put_tasks(self);
        tp_words words = tp_redis_queue_script(&self->queue, tp_script_order);
        tp_words_add_number(&words, kind);
        tp_words_add_number(&words, kind == TP_ENVELOPE_CANCEL);
        send_script(self, 0, &words, tasks);
    }
}

static void list_blobs(tp_redis_client *self, tp_words *words)
{
    const tp_proxy *oldest = (const tp_proxy *)self->connection.stages[TP_SENT].first;
    tp_uploads_list(&self->uploads, oldest ? oldest->number : UINT64_MAX, words);
}

static void send_beat(tp_redis_client *self, tp_redis_socket *socket, tp_client_reply kind)
{
    tp_words words = tp_redis_queue_script(&self->queue, tp_script_client_beat);
    tp_words_add_number(&words, self->queue.rejected);
    tp_words_add_number(&words, tp_redis_client_is_unserved(self));
    tp_words_add_number(&words, kind == TP_REPLY_TO_COUNT);
    if (tp_now() >= self->renewal_due) {
        list_blobs(self, &words);
        self->renewal_due = tp_now() + self->queue.lease;
    }
    self->queue.rejected = 0;
    tp_redis_send(socket, (tp_redis_tag){.kind = kind}, &words, NULL);
}

static bool prepare(tp_connection *connection, const tp_task *task)
{
    tp_redis_client *self = (tp_redis_client *)connection;
    return tp_uploads_send(&self->uploads, &task->arguments, &self->queue, &self->sockets[TP_CLIENT_COMMANDS],
                           TP_REPLY_TO_ASK);
}

/* Levels are compared as text, and the highest priority must come first. */
static void add_level(tp_words *words, uint64_t priority, bool is_late)
{
    char level[TP_LEVEL_SIZE];
    uint64_t rank = priority ^ (uint64_t)INT64_MAX;
    for (size_t i = TP_LEVEL_SIZE - 1; i--; rank >>= 4) {
        level[i] = "0123456789abcdef"[rank & 0xf];
    }
    level[TP_LEVEL_SIZE - 1] = is_late ? '0' : '1';
    tp_words_add(words, (tp_text){level, sizeof(level)});
}

static void send_task(tp_connection *connection, tp_proxy *sent, tp_envelope *envelope)
{
    tp_redis_client *self = (tp_redis_client *)connection;
    uint8_t storage[512];
    tp_buffer entry = tp_buffer_over(TP_MEM_SCHEDULER, storage, sizeof(storage));
    sent->number = ++self->tasks_sent;
    tp_uploads_write_task(&self->uploads, &entry, envelope, &sent->task->arguments, sent->number);
    tp_signed_seal(&self->queue.signer, TP_SIGNED_TASK, self->id, &entry);
    /* A task that has waited for an input, or is being retried, goes before the younger ones. */
    add_level(&self->tasks, envelope->priority, envelope->id <= self->youngest);
    self->youngest = TP_MAX(self->youngest, envelope->id);
    tp_words_add_number(&self->tasks, envelope->id);
    tp_words_take(&self->tasks, &entry);
    if (!tp_proxy_may_retry(sent)) {
        tp_message_free(&sent->task->arguments);
    }
    if (self->tasks.count >= 3 * TP_MOST_TASKS_A_SCRIPT || self->tasks.bytes.size >= LARGEST_PUT) {
        put_tasks(self);
    }
}

static void say(tp_connection *connection, tp_envelope_kind kind, uint64_t id)
{
    tp_redis_client *self = (tp_redis_client *)connection;
    tp_words words = tp_words_empty();
    put_tasks(self);
    if (kind == TP_ENVELOPE_CANCEL) {
        tp_words_add_number(&self->cancelled, id);
    }
    if (kind != TP_ENVELOPE_CANCEL || self->cancelled.count >= TP_MOST_TASKS_A_SCRIPT) {
        send_order(self, TP_ENVELOPE_CANCEL, &self->cancelled);
    }
    if (kind == TP_ENVELOPE_SPLIT) {
        tp_words_add_number(&words, id);
        send_order(self, kind, &words);
    } else if (kind == TP_ENVELOPE_COUNT) {
        send_beat(self, &self->sockets[TP_CLIENT_COMMANDS], TP_REPLY_TO_COUNT);
    } else if (kind == TP_ENVELOPE_DROP && connection->stats.pending) {
        /* If all the tasks were cancelled, no failure of theirs is news. */
        self->has_said_drop = true;
        words = tp_redis_queue_script(&self->queue, tp_script_drop);
        send_script(self, 0, &words, NULL);
    } else if (kind == TP_ENVELOPE_DETACH) {
        words = tp_redis_queue_script(&self->queue, tp_script_detach);
        list_blobs(self, &words);
        send_script(self, 0, &words, NULL);
    }
}

static void add_entry_id(tp_words *words, uint64_t time, uint64_t number)
{
    char id[48];
    (void)snprintf(id, sizeof(id), "%" PRIu64 "-%" PRIu64, time, number);
    tp_words_add_string(words, id);
}

static void delete_read_results(tp_redis_client *self)
{
    tp_words words = tp_words_empty();
    tp_words_add_string(&words, "XTRIM");
    tp_redis_queue_add_key(&self->queue, &words, "results");
    tp_words_add_string(&words, "MINID");
    add_entry_id(&words, self->read_time, self->read_number + 1);
    tp_redis_send(&self->sockets[TP_CLIENT_RESULTS], (tp_redis_tag){0}, &words, NULL);
    self->undeleted = 0;
}

static void read_results(tp_redis_client *self)
{
    tp_words words = tp_words_empty();
    tp_words_add_string(&words, "XREAD");
    tp_words_add_string(&words, "COUNT");
    tp_words_add_number(&words, ENTRIES_A_READ);
    tp_words_add_string(&words, "BLOCK");
    tp_words_add_number(&words, (uint64_t)(tp_redis_queue_beat(&self->queue) / 2 / TP_MILLISECOND));
    tp_words_add_string(&words, "STREAMS");
    tp_redis_queue_add_key(&self->queue, &words, "results");
    add_entry_id(&words, self->read_time, self->read_number);
    tp_redis_send(&self->sockets[TP_CLIENT_RESULTS], (tp_redis_tag){.kind = TP_REPLY_TO_READ}, &words, NULL);
    self->is_reading = true;
}

static void lose_if_failed(tp_redis_client *self, const tp_redis_socket *socket)
{
    if (tp_redis_has_failed(socket)) {
        tp_proxies_lose(&self->connection, socket->problem);
    }
}

/* It always claims progress, since the sockets have a patience of their own. */
static bool flush(tp_connection *connection)
{
    tp_redis_client *self = (tp_redis_client *)connection;
    tp_time now = tp_now();
    bool is_beat_due = now >= self->beat_due;
    if (self->puts_sent - self->puts_answered < MOST_OPEN_PUTS) {
        put_tasks(self);
    }
    send_order(self, TP_ENVELOPE_CANCEL, &self->cancelled);
    if (is_beat_due) {
        send_beat(self, &self->sockets[TP_CLIENT_RESULTS], TP_REPLY_TO_BEAT);
        tp_redis_keep_open(&self->sockets[TP_CLIENT_COMMANDS], tp_redis_queue_beat(&self->queue));
        self->beat_due = now + tp_redis_queue_beat(&self->queue);
    }
    if (self->undeleted >= (is_beat_due ? 1 : MOST_UNDELETED)) {
        delete_read_results(self);
    }
    if (!self->is_reading) {
        read_results(self);
    }
    for (size_t i = 0; i < TP_CARRIER_SOCKETS && !connection->is_lost; i++) {
        tp_redis_flush(&self->sockets[i]);
        lose_if_failed(self, &self->sockets[i]);
    }
    return true;
}

static bool receive(tp_connection *connection)
{
    tp_redis_client *self = (tp_redis_client *)connection;
    bool has_received = false;
    for (size_t i = 0; i < TP_CARRIER_SOCKETS && !connection->is_lost; i++) {
        has_received |= tp_redis_client_receive(self, &self->sockets[i]);
        lose_if_failed(self, &self->sockets[i]);
    }
    return has_received;
}

static tp_time watch(tp_connection *connection, struct pollfd watches[TP_CARRIER_SOCKETS])
{
    const tp_redis_client *self = (tp_redis_client *)connection;
    for (size_t i = 0; i < TP_CARRIER_SOCKETS; i++) {
        watches[i] = tp_redis_watch(&self->sockets[i]);
    }
    return self->beat_due;
}

static bool has_output(tp_connection *connection)
{
    const tp_redis_socket *sockets = ((tp_redis_client *)connection)->sockets;
    return sockets[TP_CLIENT_COMMANDS].is_writing || sockets[TP_CLIENT_RESULTS].is_writing;
}

/* The failures that came before the drop are this process's to report, so it must have read that far. */
static bool has_handed_over(tp_connection *connection)
{
    const tp_redis_client *self = (tp_redis_client *)connection;
    return !tp_redis_is_awaiting(&self->sockets[TP_CLIENT_COMMANDS]) &&
           self->has_said_drop == connection->server_logs_failures;
}

static void explain_no_server(const redisReply *beat, tp_buffer *problem)
{
    char build[128];
    const char *other = tp_reply_text(tp_reply_at(beat, TP_BEAT_OTHER_BUILDS)).bytes;
    tp_describe_build(build);
    if (!*other) {
        tp_buffer_printf(problem, "no server is serving that queue");
    } else if (strstr(other, build)) {
        tp_buffer_printf(problem, "no server of that queue has this client's secret");
    } else {
        tp_buffer_printf(problem,
                         "no server of that queue has this client's build: the client is %s, and a server is %.*s",
                         build, (int)strcspn(other, "\n"), other);
    }
}

/* Servers that are starting, or connecting again, get until the deadline. */
static bool await_server(tp_redis_client *self, tp_time deadline, tp_buffer *problem)
{
    tp_redis_socket *socket = &self->sockets[TP_CLIENT_COMMANDS];
    for (bool is_last = false; !self->connection.workers && !is_last;) {
        send_beat(self, socket, TP_REPLY_TO_BEAT);
        redisReply *reply = tp_redis_await(socket, self->id ? TP_NEVER : deadline);
        if (!reply) {
            tp_buffer_printf(problem, "%s", socket->problem);
            return false;
        }
        self->id = tp_reply_number(tp_reply_at(reply, TP_BEAT_CLIENT));
        (void)snprintf(self->queue.caller, sizeof(self->queue.caller), "%" PRIu64, self->id);
        tp_redis_client_read_beat(self, reply);
        is_last = deadline - tp_now() < 2 * LOOK_FOR_SERVERS_EVERY;
        if (!self->connection.workers && is_last) {
            explain_no_server(reply, problem);
        } else if (!self->connection.workers) {
            tp_unix_poll(NULL, 0, tp_now() + LOOK_FOR_SERVERS_EVERY);
        }
        freeReplyObject(reply);
    }
    return self->connection.workers != 0;
}

static void hang_up(tp_connection *connection)
{
    tp_redis_client *self = (tp_redis_client *)connection;
    /* If this does not arrive, the end of the lease has the same effect. */
    tp_words words = tp_redis_queue_script(&self->queue, tp_script_client_leave);
    tp_words_add_number(&words, TP_ENVELOPE_LAST);
    tp_words_add_number(&words, self->queue.rejected);
    send_script(self, 0, &words, NULL);
    tp_redis_write(&self->sockets[TP_CLIENT_COMMANDS]);
    tp_unix_hang_up(self->sockets[TP_CLIENT_RESULTS].context->fd);
}

static bool open_queue(tp_connection *connection, const tp_served_address *address, tp_time deadline,
                       tp_buffer *problem)
{
    tp_redis_client *self = (tp_redis_client *)connection;
    self->tasks = self->cancelled = tp_words_empty();
    self->uploads.records.category = TP_MEM_SCHEDULER;
    self->queue.caller[0] = '0';
    self->unserved_since = TP_NEVER;
    self->patience = deadline == TP_NEVER ? TP_NEVER : TP_MAX(deadline - tp_now(), address->redis.lease);
    if (!tp_redis_queue_open(&self->queue, &address->redis, self->sockets, TP_CARRIER_SOCKETS, deadline)) {
        tp_buffer_printf(problem, "%s", self->sockets[0].problem);
        return false;
    }
    if (!await_server(self, deadline, problem)) {
        hang_up(connection);
        return false;
    }
    self->beat_due = tp_now() + tp_redis_queue_beat(&self->queue);
    return true;
}

static void close_queue(tp_connection *connection)
{
    tp_redis_client *self = (tp_redis_client *)connection;
    for (size_t i = 0; i < TP_CARRIER_SOCKETS; i++) {
        tp_redis_close(&self->sockets[i]);
    }
    tp_words_free(&self->tasks);
    tp_words_free(&self->cancelled);
    tp_uploads_free(&self->uploads);
}

const tp_carrier tp_redis_carrier = {.size = sizeof(tp_redis_client),
                                     .batch_time = BATCH_TIME,
                                     .open = open_queue,
                                     .hang_up = hang_up,
                                     .close = close_queue,
                                     .watch = watch,
                                     .receive = receive,
                                     .flush = flush,
                                     .has_output = has_output,
                                     .has_handed_over = has_handed_over,
                                     .prepare = prepare,
                                     .send_task = send_task,
                                     .say = say};

#endif
