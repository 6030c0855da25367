#include "base/platform.h"

#ifdef TP_HIREDIS

#include "remote/redis/queue.h"

#include "remote/redis/carrier.h"

#define STATUS_TIMEOUT (5 * TP_SECOND)

/* Returns a field of INFO's reply. */
static tp_text field(const redisReply *info, const char *name)
{
    const char *start = strstr(tp_reply_text(info).bytes, name);
    start = start ? start + strlen(name) : "";
    return (tp_text){start, strcspn(start, "\r\n")};
}

static void ask_for_info(tp_redis_socket *socket, const char *section)
{
    tp_words words = tp_words_empty();
    tp_words_add_string(&words, "INFO");
    tp_words_add_string(&words, section);
    tp_redis_send(socket, (tp_redis_tag){.kind = 1}, &words, NULL);
}

static void check_redis(tp_redis_socket *socket, const redisReply *server, const redisReply *memory)
{
    tp_text version = field(server, "\nredis_version:");
    tp_text policy = field(memory, "\nmaxmemory_policy:");
    char *rest = NULL;
    unsigned long major = strtoul(version.bytes, &rest, 10);
    if (major < 6 || (major == 6 && strtoul(rest + (*rest == '.'), NULL, 10) < 2)) {
        tp_redis_fail(socket, "it needs Redis 6.2 or later, and this is %.*s", (int)version.size, version.bytes);
    } else if (strncmp(policy.bytes, "noeviction", strlen("noeviction")) != 0) {
        tp_redis_fail(socket, "this Redis may evict tasks: its maxmemory-policy is %.*s, and must be noeviction",
                      (int)policy.size, policy.bytes);
    }
}

bool tp_redis_queue_open(tp_redis_queue *queue, const tp_redis_address *address, tp_redis_socket *sockets, size_t count,
                         tp_time deadline)
{
    if (!tp_redis_open(sockets, address, deadline)) {
        return false;
    }
    ask_for_info(sockets, "server");
    ask_for_info(sockets, "memory");
    tp_redis_flush(sockets);
    for (size_t i = 1; i < count && !tp_redis_has_failed(sockets); i++) {
        if (!tp_redis_open(&sockets[i], address, deadline)) {
            tp_redis_fail(sockets, "%s", sockets[i].problem);
        }
    }
    redisReply *server = tp_redis_await(sockets, deadline);
    redisReply *memory = tp_redis_await(sockets, deadline);
    check_redis(sockets, server, memory);
    uint64_t microseconds = strtoull(field(server, "\nserver_time_usec:").bytes, NULL, 10);
    tp_time time = microseconds ? (tp_time)(microseconds * (uint64_t)TP_MICROSECOND) : tp_calendar_now();
    uint64_t group = tp_signer_init(&queue->signer, address, field(server, "\nrun_id:"), time);
    (void)snprintf(queue->group, sizeof(queue->group), "taskpool:{%s}:%016" PRIx64 ":", address->queue, group);
    queue->lease = address->lease;
    freeReplyObject(server);
    freeReplyObject(memory);
    return !tp_redis_has_failed(sockets);
}

/* EVALSHA would save about 3 microseconds, but fails once somebody has flushed Redis's scripts. */
tp_words tp_redis_queue_script(const tp_redis_queue *queue, const char *script)
{
    tp_words words = tp_words_empty();
    tp_words_add_string(&words, "EVAL");
    tp_words_add_string(&words, script);
    tp_words_add_number(&words, 1);
    tp_words_add_string(&words, queue->group);
    tp_words_add_string(&words, queue->caller);
    tp_words_add_number(&words, (uint64_t)(queue->lease / TP_MILLISECOND));
    return words;
}

void tp_redis_queue_add_key(const tp_redis_queue *queue, tp_words *words, const char *suffix)
{
    char key[256];
    (void)snprintf(key, sizeof(key), "%s%s:%s", queue->group, queue->caller, suffix);
    tp_words_add_string(words, key);
}

void tp_redis_queue_add_wait(const tp_redis_queue *queue, tp_words *words)
{
    char seconds[32];
    (void)snprintf(seconds, sizeof(seconds), "0.%03d", (int)(tp_redis_queue_beat(queue) / 2 / TP_MILLISECOND));
    tp_words_add_string(words, seconds);
}

tp_words tp_redis_queue_blob_command(const tp_redis_queue *queue, const char *command, uint64_t name)
{
    char key[256];
    tp_words words = tp_words_empty();
    (void)snprintf(key, sizeof(key), "%sblob:%" PRIu64, queue->group, name);
    tp_words_add_string(&words, command);
    tp_words_add_string(&words, key);
    return words;
}

bool tp_redis_status(const tp_redis_address *address, tp_buffer *out)
{
    tp_redis_queue queue = {0};
    tp_redis_socket socket = {0};
    redisReply *reply = NULL;
    tp_time deadline = tp_now() + STATUS_TIMEOUT;
    if (tp_redis_queue_open(&queue, address, &socket, 1, deadline)) {
        tp_words words = tp_redis_queue_script(&queue, tp_script_status);
        tp_redis_send(&socket, (tp_redis_tag){.kind = 1}, &words, NULL);
        reply = tp_redis_await(&socket, deadline);
    }
    bool has_report = reply != NULL;
    tp_buffer_printf(out, "%s", has_report ? tp_reply_text(reply).bytes : socket.problem);
    freeReplyObject(reply);
    tp_redis_close(&socket);
    return has_report;
}

#endif
