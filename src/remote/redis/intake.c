#include "base/platform.h"

#ifdef TP_HIREDIS

#include "observe/prometheus.h"
#include "observe/text.h"
#include "remote/blobs.h"
#include "remote/redis/server.h"

#if PHP_VERSION_ID >= 80400
#include "ext/random/php_random_csprng.h"
#else
#include "ext/random/php_random.h"
#endif

#define FIRST_JOIN_TIMEOUT (5 * TP_SECOND)
/* The loop attends to no signal meanwhile, so later attempts are short. */
#define JOIN_TIMEOUT (2 * TP_SECOND)
#define JOIN_EVERY (100 * TP_MILLISECOND)
#define LEAVE_TIMEOUT TP_SECOND

static tp_intake *create(const tp_served_address *address, uint64_t welcome_flags, tp_backlog **backlog)
{
    tp_redis_server *self = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*self));
    self->address = address;
    self->welcome_flags = welcome_flags;
    self->early_orders = tp_buffer_empty(TP_MEM_SCHEDULER);
    self->store.entries.category = self->clients_by_id.category = TP_MEM_SCHEDULER;
    self->task_time = TP_WORK_TO_HOLD;
    self->backlog.send = tp_results_send;
    tp_backlog_init(*backlog = &self->backlog);
    return (tp_intake *)self;
}

static void add_facts(const tp_redis_server *self, tp_words *words)
{
    tp_buffer text = tp_buffer_empty(TP_MEM_METRICS);
    tp_gauge_reading readings[TP_MEM_CATEGORIES + 1];
    tp_stats stats = tp_pool_stats(self->backlog.pool);
    char build[128];
    char host[256] = "";
    gethostname(host, sizeof(host) - 1);
    tp_describe_build(build);
    tp_buffer_printf(&text, "{\"host\":");
    tp_put_quoted(&text, tp_text_of(host), TP_QUOTE_FOR_JSON);
    tp_buffer_printf(&text,
                     ",\"pid\":%ld,\"build\":\"%s\",\"backend\":\"%s\",\"flags\":%" PRIu64 ",\"workers\":%u"
                     ",\"running\":%" PRId64 ",\"completed\":%" PRId64 ",\"failed\":%" PRId64 ",\"restarts\":%" PRId64
                     "}",
                     (long)getpid(), build, self->backlog.pool->backend->name, self->welcome_flags,
                     tp_backlog_capacity(&self->backlog), stats.running, stats.completed, stats.failed, stats.restarts);
    tp_words_take(words, &text);
    tp_gauge_read(readings);
    tp_prometheus_write(&text, readings);
    tp_words_take(words, &text);
}

static void send_beat(tp_redis_server *self, tp_redis_socket *socket)
{
    tp_words words = tp_redis_queue_script(&self->queue, tp_script_server_beat);
    tp_words_add_number(&words, self->queue.rejected);
    self->restarts = self->backlog.pool->restarts;
    add_facts(self, &words);
    tp_results_list_clients(self, &words);
    tp_redis_send(socket, (tp_redis_tag){.kind = TP_REPLY_TO_SERVER_BEAT}, &words, NULL);
    self->queue.rejected = 0;
    self->beat_due = tp_now() + tp_redis_queue_beat(&self->queue);
}

static void disconnect(tp_redis_server *self)
{
    tp_taking_free(self);
    tp_results_free(self);
    tp_buffer_free(&self->early_orders);
    for (size_t i = 0; i < TP_SERVER_SOCKETS; i++) {
        tp_redis_close(&self->sockets[i]);
    }
    self->is_joined = self->awaits_orders = false;
    self->beat_due = tp_now() + JOIN_EVERY;
}

/* On failure, `problem` says why. */
static bool join(tp_redis_server *self, tp_time timeout)
{
    tp_redis_socket *socket = &self->sockets[TP_SERVER_COMMANDS];
    tp_time deadline = tp_now() + timeout;
    char earlier[sizeof(self->queue.caller)];
    uint64_t name = (uint64_t)tp_calendar_now();
    if (tp_redis_queue_open(&self->queue, &self->address->redis, self->sockets, TP_SERVER_SOCKETS, deadline)) {
        php_random_bytes_silent(&name, sizeof(name));
        memcpy(earlier, self->queue.caller, sizeof(earlier));
        (void)snprintf(self->queue.caller, sizeof(self->queue.caller), "server-%016" PRIx64, name);
        tp_words words = tp_redis_queue_script(&self->queue, tp_script_server_join);
        tp_words_add_string(&words, earlier);
        tp_redis_send(socket, (tp_redis_tag){0}, &words, NULL);
        send_beat(self, socket);
        freeReplyObject(tp_redis_await(socket, deadline));
    }
    memcpy(self->problem, socket->problem, sizeof(self->problem));
    self->is_joined = !tp_redis_has_failed(socket);
    if (!self->is_joined) {
        disconnect(self);
    }
    return self->is_joined;
}

static const char *start(tp_intake *intake)
{
    tp_redis_server *self = (tp_redis_server *)intake;
    return join(self, FIRST_JOIN_TIMEOUT) ? NULL : self->problem;
}

static void log_state(const tp_redis_server *self, const char *state, const char *cause)
{
    char line[1024];
    (void)snprintf(line, sizeof(line), "taskpool: %s %s%s%s", state, self->address->shown, *cause ? ": " : "", cause);
    php_log_err(line);
}

static void join_again(tp_redis_server *self)
{
    char before[sizeof(self->problem)];
    memcpy(before, self->problem, sizeof(before));
    if (join(self, JOIN_TIMEOUT)) {
        log_state(self, "connected again to", "");
    } else if (strcmp(before, self->problem) != 0) {
        log_state(self, "cannot yet connect again to", self->problem);
    }
}

static void disconnect_if_failed(tp_redis_server *self)
{
    for (size_t i = 0; i < TP_SERVER_SOCKETS; i++) {
        if (tp_redis_has_failed(&self->sockets[i])) {
            log_state(self, "cancelled all tasks after losing", self->sockets[i].problem);
            disconnect(self);
        }
    }
}

/* A LAST means that the client has gone. A task that is only held goes back, where the script sees its cancellation. */
static void obey(tp_redis_server *self, const char *order)
{
    uint64_t kind = tp_take_number(&order);
    uint64_t client = tp_take_number(&order);
    tp_account *account = tp_results_account(self, client);
    if (client && kind == TP_ENVELOPE_LAST) {
        tp_taking_give_back(self, client, 0);
        tp_results_set_state(self, client, TP_CLIENT_GONE);
        return;
    }
    for (uint64_t task = 0; client && (task = tp_take_number(&order));) {
        if (kind == TP_ENVELOPE_CANCEL) {
            tp_taking_give_back(self, client, task);
        }
        if (account) {
            (kind == TP_ENVELOPE_CANCEL ? tp_account_cancel : tp_account_split)(account, task);
        }
    }
}

static void read_order(tp_redis_server *self, const redisReply *reply)
{
    const char *order = tp_reply_text(tp_reply_at(reply, 1)).bytes;
    self->awaits_orders = false;
    obey(self, order);
    if (self->is_taking) {
        tp_buffer_put(&self->early_orders, order, strlen(order) + 1);
    }
}

static void obey_early_orders(tp_redis_server *self)
{
    tp_text orders = tp_buffer_text(&self->early_orders);
    for (size_t at = 0; at < orders.size; at += strlen(orders.bytes + at) + 1) {
        obey(self, orders.bytes + at);
    }
    tp_buffer_free(&self->early_orders);
}

static void read_states(tp_redis_server *self, const redisReply *reply)
{
    for (size_t i = 0; i < tp_reply_count(reply); i++) {
        const redisReply *pair = tp_reply_at(reply, i);
        if (tp_reply_number(tp_reply_at(pair, 1)) == TP_CLIENT_GONE) {
            tp_results_set_state(self, tp_reply_number(tp_reply_at(pair, 0)), TP_CLIENT_GONE);
        }
    }
}

static void read_reply(tp_redis_server *self, tp_redis_tag tag, redisReply *reply)
{
    switch ((tp_server_reply)tag.kind) {
    case TP_REPLY_TO_TAKE:
        tp_taking_read_tasks(self, reply);
        obey_early_orders(self);
        return;
    case TP_REPLY_TO_FETCH:
        tp_taking_read_blob(self, tag.id, reply);
        break;
    case TP_REPLY_TO_FINISH:
        tp_results_read_finish(self, tag, (tp_client_state)tp_reply_number(reply));
        break;
    case TP_REPLY_TO_SERVER_BEAT:
        read_states(self, reply);
        break;
    case TP_REPLY_TO_ORDERS:
        read_order(self, reply);
        break;
    }
    freeReplyObject(reply);
}

static void read_events(tp_intake *intake, const struct pollfd *watches)
{
    tp_redis_server *self = (tp_redis_server *)intake;
    tp_redis_tag tag;
    for (size_t i = 0; i < TP_SERVER_SOCKETS && self->is_joined; i++) {
        if ((watches[i].revents & ~POLLOUT) && tp_redis_receive(&self->sockets[i])) {
            for (redisReply *reply = NULL; (reply = tp_redis_next(&self->sockets[i], &tag));) {
                read_reply(self, tag, reply);
            }
        }
    }
    disconnect_if_failed(self);
}

/* The lease is renewed on this socket, so that a long upload or download does not hold it up. */
static void await_orders(tp_redis_server *self)
{
    tp_redis_socket *socket = &self->sockets[TP_SERVER_ORDERS];
    if (tp_now() >= self->beat_due) {
        send_beat(self, socket);
        tp_redis_keep_open(&self->sockets[TP_SERVER_COMMANDS], tp_redis_queue_beat(&self->queue));
        tp_redis_keep_open(&self->sockets[TP_SERVER_TAKING], tp_redis_queue_beat(&self->queue));
    }
    if (!self->awaits_orders) {
        tp_words words = tp_words_empty();
        tp_words_add_string(&words, "BLPOP");
        tp_redis_queue_add_key(&self->queue, &words, "orders");
        tp_redis_queue_add_wait(&self->queue, &words);
        tp_redis_send(socket, (tp_redis_tag){.kind = TP_REPLY_TO_ORDERS}, &words, NULL);
        self->awaits_orders = true;
    }
}

static tp_time flush(tp_intake *intake)
{
    tp_redis_server *self = (tp_redis_server *)intake;
    if (!self->is_joined && !self->is_closing && tp_now() >= self->beat_due) {
        join_again(self);
    }
    if (!self->is_joined) {
        return self->is_closing ? TP_NEVER : self->beat_due;
    }
    tp_time due = tp_taking_advance(self);
    /* A client that hears of a worker's death finds the restart in its stats(). */
    if (self->backlog.pool->restarts != self->restarts) {
        send_beat(self, &self->sockets[TP_SERVER_COMMANDS]);
    }
    tp_results_post(self);
    await_orders(self);
    for (size_t i = 0; i < TP_SERVER_SOCKETS; i++) {
        tp_redis_flush(&self->sockets[i]);
    }
    disconnect_if_failed(self);
    return TP_MIN(due, self->beat_due);
}

static size_t watch(tp_intake *intake, struct pollfd *watches)
{
    for (size_t i = 0; i < TP_SERVER_SOCKETS; i++) {
        watches[i] = tp_redis_watch(&((tp_redis_server *)intake)->sockets[i]);
    }
    return TP_SERVER_SOCKETS;
}

static void begin_closing(tp_intake *intake)
{
    tp_redis_server *self = (tp_redis_server *)intake;
    if (self->is_joined && !self->is_closing) {
        tp_words words = tp_redis_queue_script(&self->queue, tp_script_server_close);
        tp_redis_send(&self->sockets[TP_SERVER_COMMANDS], (tp_redis_tag){0}, &words, NULL);
    }
    self->is_closing = true;
}

static bool has_closed(tp_intake *intake)
{
    const tp_redis_server *self = (tp_redis_server *)intake;
    return self->is_closing && !self->is_taking && !self->held.first && !self->clients.first &&
           !tp_redis_is_awaiting(&self->sockets[TP_SERVER_COMMANDS]);
}

static void stop(tp_intake *intake)
{
    tp_redis_server *self = (tp_redis_server *)intake;
    tp_redis_socket *socket = &self->sockets[TP_SERVER_COMMANDS];
    if (self->is_joined) {
        tp_time deadline = tp_now() + LEAVE_TIMEOUT;
        tp_taking_give_back(self, 0, 0);
        tp_results_post(self);
        tp_words words = tp_redis_queue_script(&self->queue, tp_script_server_leave);
        tp_words_add_number(&words, self->queue.rejected);
        tp_redis_send(socket, (tp_redis_tag){0}, &words, NULL);
        for (redisReply *reply = NULL; (reply = tp_redis_await(socket, deadline));) {
            freeReplyObject(reply);
        }
    }
    disconnect(self);
}

static void destroy(tp_intake *intake)
{
    tp_store_free(&((tp_redis_server *)intake)->store);
    tp_free(TP_MEM_SCHEDULER, intake, sizeof(tp_redis_server));
}

const tp_intake_calls tp_redis_intake = {.create = create,
                                         .start = start,
                                         .flush = flush,
                                         .watch = watch,
                                         .read = read_events,
                                         .begin_closing = begin_closing,
                                         .has_closed = has_closed,
                                         .stop = stop,
                                         .destroy = destroy};

#endif
