/*
 * One connection to Redis, through hiredis. Commands are queued without blocking, each with a tag that comes back with
 * its reply. After any failure, an error reply included, `problem` says why and the socket does nothing more.
 *
 * A zeroed socket is closed. The caller does the locking.
 */
#ifndef TP_REMOTE_REDIS_SOCKET_H
#define TP_REMOTE_REDIS_SOCKET_H

#include <hiredis/hiredis.h>

#include "remote/redis/address.h"
#include "remote/unix.h"

/* The words of a command. */
typedef struct {
    tp_buffer bytes;
    size_t count;
} tp_words;

/* What the reply is for. Kind 0 means that only an error matters. */
typedef struct {
    uint64_t kind, id, number;
} tp_redis_tag;

typedef struct {
    redisContext *context;
    /* hiredis moves its whole buffer after each partial write, so it is given `out` in pieces. */
    tp_buffer out, tags;
    size_t given, answered;
    bool is_writing;
    /* The socket fails if a reply is due and nothing moves for this long. */
    tp_time patience, moved_at;
    char problem[256];
} tp_redis_socket;

static inline tp_words tp_words_empty(void)
{
    return (tp_words){.bytes = tp_buffer_empty(TP_MEM_SCHEDULER)};
}

void tp_words_add(tp_words *words, tp_text word);
void tp_words_add_string(tp_words *words, const char *word);
void tp_words_add_number(tp_words *words, uint64_t number);
/* Adds the buffer's contents, and empties it. */
void tp_words_take(tp_words *words, tp_buffer *word);
void tp_words_free(tp_words *words);

/* Blocks until it is connected, and queues the login. False on failure, after which it must still be closed. */
bool tp_redis_open(tp_redis_socket *socket, const tp_redis_address *address, tp_time deadline);
void tp_redis_close(tp_redis_socket *socket);
void tp_redis_fail(tp_redis_socket *socket, const char *format, ...) TP_PRINTF(2);

/* Queues a command of both lists' words, and empties them. `more` may be null. */
void tp_redis_send(tp_redis_socket *socket, tp_redis_tag tag, tp_words *words, tp_words *more);
/* Queues a PING if the socket has been idle for so long, since Redis or a firewall may close an idle one. */
void tp_redis_keep_open(tp_redis_socket *socket, tp_time idle);
/* Writes what the socket takes, and checks its patience. */
void tp_redis_flush(tp_redis_socket *socket);
/* Only writes, and does so even after an error reply or a timeout. It is for a last command before hanging up. */
void tp_redis_write(tp_redis_socket *socket);
/* Returns whether anything had arrived. */
bool tp_redis_receive(tp_redis_socket *socket);
/* Returns the next whole reply whose tag has a kind, or null. Free it with freeReplyObject(). */
redisReply *tp_redis_next(tp_redis_socket *socket, tp_redis_tag *tag);
/* The same, but it blocks. Null if it failed, or if no such reply is due. */
redisReply *tp_redis_await(tp_redis_socket *socket, tp_time deadline);
struct pollfd tp_redis_watch(const tp_redis_socket *socket);

static inline bool tp_redis_has_failed(const tp_redis_socket *socket)
{
    return socket->problem[0] != '\0';
}

static inline bool tp_redis_is_awaiting(const tp_redis_socket *socket)
{
    return socket->answered < socket->tags.size;
}

/* These accept a reply of any shape, and give nothing, or 0, for the wrong one. */
size_t tp_reply_count(const redisReply *reply);
const redisReply *tp_reply_at(const redisReply *reply, size_t index);
/* The text ends in a NUL. */
tp_text tp_reply_text(const redisReply *reply);
uint64_t tp_reply_number(const redisReply *reply);
/* Takes the next of the numbers in a text that has spaces between them. Returns 0 at the end. */
uint64_t tp_take_number(const char **text);

#endif
