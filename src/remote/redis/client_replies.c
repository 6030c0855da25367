#include "base/platform.h"

#ifdef TP_HIREDIS

#include "remote/blobs.h"
#include "remote/redis/client.h"

/* Takes the next task of a list that is still at the servers. Null at the end. */
static tp_proxy *next_sent(const tp_connection *connection, const char **tasks)
{
    for (uint64_t id = 0; (id = tp_take_number(tasks));) {
        tp_proxy *found = tp_map_get(&connection->proxies, id);
        if (found && found->stage == TP_SENT) {
            return found;
        }
    }
    return NULL;
}

static void fail_or_retry(tp_connection *connection, const redisReply *list, tp_phase phase, const char *cause)
{
    const char *tasks = tp_reply_text(list).bytes;
    for (tp_proxy *lost = NULL; (lost = next_sent(connection, &tasks));) {
        if (tp_proxy_may_retry(lost)) {
            tp_proxy_retry(connection, lost);
        } else {
            tp_proxy_fail(connection, lost, phase, "The task's server was lost", cause);
        }
    }
}

bool tp_redis_client_is_unserved(const tp_redis_client *self)
{
    return self->unserved_since != TP_NEVER && tp_now() - self->unserved_since >= self->patience;
}

void tp_redis_client_read_beat(tp_redis_client *self, const redisReply *reply)
{
    tp_connection *connection = &self->connection;
    uint64_t workers = tp_reply_number(tp_reply_at(reply, TP_BEAT_WORKERS));
    const char *unserved = tp_reply_text(tp_reply_at(reply, TP_BEAT_UNSERVED)).bytes;
    self->unserved_since = workers ? TP_NEVER : TP_MIN(self->unserved_since, tp_now());
    if (workers) {
        connection->workers = (unsigned)TP_MIN(workers, UINT16_MAX);
        connection->welcome_flags = (unsigned)tp_reply_number(tp_reply_at(reply, TP_BEAT_FLAGS));
    }
    fail_or_retry(connection, tp_reply_at(reply, TP_BEAT_DIED), TP_WORKER_DIED,
                  "it has died, or could not reach Redis for a whole lease");
    fail_or_retry(connection, tp_reply_at(reply, TP_BEAT_CUT), TP_DISCONNECTED, "its connection to Redis broke");
    for (tp_proxy *failed = NULL; (failed = next_sent(connection, &unserved));) {
        tp_proxy_fail(connection, failed, TP_DISCONNECTED, "The task was not run",
                      workers ? "its entry was removed from Redis" : "no server is serving the queue any more");
    }
}

static void read_count(tp_redis_client *self, const redisReply *reply)
{
    tp_connection *connection = &self->connection;
    const char *tasks = tp_reply_text(tp_reply_at(reply, TP_BEAT_RUNNING)).bytes;
    connection->counts = (tp_envelope){.kind = TP_ENVELOPE_COUNTS,
                                       .workers = tp_reply_number(tp_reply_at(reply, TP_BEAT_WORKERS)),
                                       .restarts = tp_reply_number(tp_reply_at(reply, TP_BEAT_RESTARTS))};
    for (const tp_proxy *running = NULL; (running = next_sent(connection, &tasks));) {
        connection->counts.items += tp_task_has_ended(running->task) ? 0 : running->task->items;
    }
    connection->counts_due--;
    tp_waiter_wake(connection->waiter);
}

/* Returns null, or why the connection cannot go on. */
static const char *read_envelopes(tp_redis_client *self, tp_text envelopes)
{
    tp_connection *connection = &self->connection;
    const char *problem = NULL;
    for (tp_envelope next; !problem && tp_signed_next(&envelopes, &next);) {
        const tp_proxy *ended = next.kind == TP_ENVELOPE_END ? tp_map_get(&connection->proxies, next.id) : NULL;
        if (next.kind == TP_ENVELOPE_BLOB) {
            problem = tp_blobs_receive(&connection->received, &next) ? NULL : "memory ran out";
        } else if (ended && ended->stage == TP_SENT) {
            problem = tp_proxy_end(connection, &next);
        } else {
            /* The task has ended before, so this is a replay. */
            self->queue.rejected++;
            tp_blobs_release(&connection->received);
        }
    }
    return problem;
}

static void read_signed(tp_redis_client *self, const char *tasks, tp_text entry)
{
    tp_text envelopes;
    const char *problem = tp_signed_open(&self->queue.signer, TP_SIGNED_RESULTS, self->id, entry, &envelopes);
    if (problem) {
        self->queue.rejected++;
        for (tp_proxy *failed = NULL; (failed = next_sent(&self->connection, &tasks));) {
            tp_proxy_fail(&self->connection, failed, TP_DISCONNECTED, "The task's result was rejected", problem);
        }
    } else if ((problem = read_envelopes(self, envelopes))) {
        tp_proxies_lose(&self->connection, problem);
    }
}

static void read_entry(tp_redis_client *self, const redisReply *entry)
{
    tp_connection *connection = &self->connection;
    const redisReply *fields = tp_reply_at(entry, 1);
    const char *id = tp_reply_text(tp_reply_at(entry, 0)).bytes;
    const char *tasks = tp_reply_text(tp_reply_at(fields, 3)).bytes;
    tp_text bytes = tp_reply_text(tp_reply_at(fields, 5));
    uint64_t kind = tp_reply_number(tp_reply_at(fields, 1));
    self->read_time = tp_take_number(&id);
    id += *id == '-';
    self->read_number = tp_take_number(&id);
    self->undeleted += bytes.size + TP_RECORD_COST;
    if (kind == TP_RESULTS_DROPPED) {
        connection->server_logs_failures = self->has_said_drop;
    } else if (kind != TP_RESULTS_WITHDRAWN) {
        read_signed(self, tasks, bytes);
    } else {
        /* This is not signed, so it counts only for tasks that were cancelled here. */
        for (tp_proxy *withdrawn = NULL; (withdrawn = next_sent(connection, &tasks));) {
            if (tp_task_has_ended(withdrawn->task)) {
                tp_proxy_fail(connection, withdrawn, TP_CANCELLED, NULL, NULL);
            }
        }
    }
}

static void read_reply(tp_redis_client *self, tp_client_reply kind, const redisReply *reply)
{
    const redisReply *entries = tp_reply_at(tp_reply_at(reply, 0), 1);
    switch (kind) {
    case TP_REPLY_TO_PUT:
        self->puts_answered++;
        break;
    case TP_REPLY_TO_ASK:
        tp_uploads_read_answer(&self->uploads, tp_reply_number(reply) != 0);
        break;
    case TP_REPLY_TO_COUNT:
        tp_redis_client_read_beat(self, reply);
        read_count(self, reply);
        break;
    case TP_REPLY_TO_BEAT:
        tp_redis_client_read_beat(self, reply);
        break;
    case TP_REPLY_TO_READ:
        self->is_reading = false;
        for (size_t i = 0; i < tp_reply_count(entries) && !self->connection.is_lost; i++) {
            read_entry(self, tp_reply_at(entries, i));
        }
        break;
    }
}

bool tp_redis_client_receive(tp_redis_client *self, tp_redis_socket *socket)
{
    tp_redis_tag tag;
    bool has_received = tp_redis_receive(socket);
    for (redisReply *reply = NULL;
         has_received && !self->connection.is_lost && (reply = tp_redis_next(socket, &tag));) {
        read_reply(self, (tp_client_reply)tag.kind, reply);
        freeReplyObject(reply);
    }
    return has_received;
}

#endif
