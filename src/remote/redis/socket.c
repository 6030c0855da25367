#include "base/platform.h"

#ifdef TP_HIREDIS

#include "remote/redis/socket.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/fork.h"
#include "base/socket.h"
#include "remote/envelope.h"
#include "remote/redis/tls.h"

#define LARGEST_PIECE ((size_t)256 << 10)
/* hiredis reads this much at a time. */
#define READ_SIZE ((size_t)16 << 10)
#define MOST_READS_IN_A_ROW 64
#define LONGEST_CONNECT (3600 * TP_SECOND)
#define LOGIN UINT64_MAX

static tp_text in_decimal(uint64_t number, char digits[20])
{
    char *start = digits + 20;
    do {
        *--start = (char)('0' + number % 10);
    } while (number /= 10);
    return (tp_text){start, (size_t)(digits + 20 - start)};
}

static void put_size(tp_buffer *out, char type, size_t size)
{
    char digits[20];
    tp_text text = in_decimal(size, digits);
    TP_BUFFER_PUT_VALUE(out, type);
    tp_buffer_put(out, text.bytes, text.size);
    tp_buffer_put(out, "\r\n", 2);
}

void tp_words_add(tp_words *words, tp_text word)
{
    put_size(&words->bytes, '$', word.size);
    tp_buffer_reserve(&words->bytes, word.size + 2);
    tp_buffer_put(&words->bytes, word.bytes, word.size);
    tp_buffer_put(&words->bytes, "\r\n", 2);
    words->count++;
}

void tp_words_add_string(tp_words *words, const char *word)
{
    tp_words_add(words, tp_text_of(word));
}

void tp_words_add_number(tp_words *words, uint64_t number)
{
    char digits[20];
    tp_words_add(words, in_decimal(number, digits));
}

void tp_words_take(tp_words *words, tp_buffer *word)
{
    tp_words_add(words, tp_buffer_text(word));
    words->bytes.failed |= word->failed;
    tp_buffer_free(word);
}

void tp_words_free(tp_words *words)
{
    tp_buffer_free(&words->bytes);
    words->count = 0;
}

void tp_redis_fail(tp_redis_socket *socket, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!tp_redis_has_failed(socket)) {
        (void)vsnprintf(socket->problem, sizeof(socket->problem), format, arguments);
    }
    va_end(arguments);
}

static void log_in(tp_redis_socket *socket, const tp_redis_address *address)
{
    tp_words words = tp_words_empty();
    if (address->password[0] || address->user[0]) {
        tp_words_add_string(&words, "AUTH");
        tp_words_add_string(&words, address->user[0] ? address->user : "default");
        tp_words_add_string(&words, address->password);
        tp_redis_send(socket, (tp_redis_tag){.id = LOGIN}, &words, NULL);
    }
    if (address->database) {
        tp_words_add_string(&words, "SELECT");
        tp_words_add_number(&words, address->database);
        tp_redis_send(socket, (tp_redis_tag){0}, &words, NULL);
    }
}

bool tp_redis_open(tp_redis_socket *socket, const tp_redis_address *address, tp_time deadline)
{
    tp_time left = TP_MAX(TP_MIN(deadline - tp_now(), LONGEST_CONNECT), TP_MILLISECOND);
    struct timeval timeout = {.tv_sec = left / TP_SECOND, .tv_usec = (suseconds_t)(left % TP_SECOND / TP_MICROSECOND)};
    redisContext *context = redisConnectWithTimeout(address->host, (int)address->port, timeout);
    *socket = (tp_redis_socket){.context = context,
                                .out = tp_buffer_empty(TP_MEM_SCHEDULER),
                                .tags = tp_buffer_empty(TP_MEM_SCHEDULER),
                                .patience = address->lease};
    if (!context || context->err) {
        tp_redis_fail(socket, "%s", context ? context->errstr : "memory ran out");
        return false;
    }
    tp_socket_set_up(context->fd);
#ifdef TP_HIREDIS_TLS
    if (address->uses_tls) {
        redisSetTimeout(context, timeout);
        const char *problem = tp_redis_start_tls(context, address);
        if (problem) {
            tp_redis_fail(socket, "TLS failed: %s", problem);
        }
    }
#endif
    /* Only a blocking connect tries each of the host's addresses, so the socket stops blocking afterwards. */
    fcntl(context->fd, F_SETFL, O_NONBLOCK);
    context->flags &= ~REDIS_BLOCK;
    log_in(socket, address);
    return !tp_redis_has_failed(socket);
}

void tp_redis_close(tp_redis_socket *socket)
{
    if (socket->context) {
        tp_fork_set_closed_in_child(socket->context->fd, false);
        redisFree(socket->context);
        tp_buffer_free(&socket->out);
        tp_buffer_free(&socket->tags);
    }
    *socket = (tp_redis_socket){0};
}

static void put_words(tp_buffer *out, tp_words *words)
{
    tp_buffer_put(out, words->bytes.bytes, words->bytes.size);
    out->failed |= words->bytes.failed;
    tp_words_free(words);
}

void tp_redis_send(tp_redis_socket *socket, tp_redis_tag tag, tp_words *words, tp_words *more)
{
    if (!tp_redis_is_awaiting(socket)) {
        socket->moved_at = tp_now();
    }
    put_size(&socket->out, '*', words->count + (more ? more->count : 0));
    put_words(&socket->out, words);
    if (more) {
        put_words(&socket->out, more);
    }
    TP_BUFFER_PUT_VALUE(&socket->tags, tag);
    if (socket->out.failed || socket->tags.failed) {
        tp_redis_fail(socket, "memory ran out");
    }
}

void tp_redis_keep_open(tp_redis_socket *socket, tp_time idle)
{
    if (!tp_redis_is_awaiting(socket) && tp_now() - socket->moved_at >= idle) {
        tp_words words = tp_words_empty();
        tp_words_add_string(&words, "PING");
        tp_redis_send(socket, (tp_redis_tag){0}, &words, NULL);
    }
}

void tp_redis_write(tp_redis_socket *socket)
{
    int is_done = !socket->out.failed;
    while (is_done && (socket->is_writing || socket->given < socket->out.size) && !socket->context->err) {
        size_t size = socket->is_writing ? 0 : TP_MIN(socket->out.size - socket->given, LARGEST_PIECE);
        if ((size && redisAppendFormattedCommand(socket->context, (char *)socket->out.bytes + socket->given, size)) ||
            redisBufferWrite(socket->context, &is_done)) {
            tp_redis_fail(socket, "%s", socket->context->errstr);
        }
        socket->given += size;
        /* A short command always fits into the kernel's buffer, which says nothing about the other side. */
        if (is_done && (socket->is_writing || size == LARGEST_PIECE)) {
            socket->moved_at = tp_now();
        }
        socket->is_writing = !is_done;
        tp_buffer_drop_spent(&socket->out, &socket->given);
        /* Otherwise the socket would keep room for the most that it has ever had to send at once. */
        if (!socket->out.size) {
            tp_buffer_free(&socket->out);
        }
    }
}

void tp_redis_flush(tp_redis_socket *socket)
{
    if (!tp_redis_has_failed(socket)) {
        tp_redis_write(socket);
    }
    /* This process may have been busy or stopped, so it looks once more before it blames Redis. */
    if (tp_redis_is_awaiting(socket) && tp_now() - socket->moved_at > socket->patience &&
        !tp_unix_poll(&(struct pollfd){.fd = socket->context->fd, .events = POLLIN}, 1, 0)) {
        tp_redis_fail(socket, "Redis does not answer");
    }
}

bool tp_redis_receive(tp_redis_socket *socket)
{
    unsigned reads = 0;
    for (size_t size = READ_SIZE; size == READ_SIZE && reads < MOST_READS_IN_A_ROW && !tp_redis_has_failed(socket);) {
        size_t before = socket->context->reader->len;
        if (redisBufferRead(socket->context)) {
            tp_redis_fail(socket, "%s",
                          socket->context->err == REDIS_ERR_EOF ? "Redis hung up" : socket->context->errstr);
        }
        size = socket->context->reader->len - before;
        reads += size != 0;
    }
    if (reads) {
        socket->moved_at = tp_now();
    }
    return reads != 0;
}

redisReply *tp_redis_next(tp_redis_socket *socket, tp_redis_tag *tag)
{
    while (!tp_redis_has_failed(socket) && tp_redis_is_awaiting(socket)) {
        redisReply *reply = NULL;
        if (redisGetReplyFromReader(socket->context, (void **)&reply)) {
            tp_redis_fail(socket, "what answers there is not Redis");
        }
        if (!reply) {
            break;
        }
        memcpy(tag, socket->tags.bytes + socket->answered, sizeof(*tag));
        socket->answered += sizeof(*tag);
        tp_buffer_drop_spent(&socket->tags, &socket->answered);
        if (reply->type != REDIS_REPLY_ERROR && tag->kind) {
            return reply;
        }
        /* An error can quote its command, so the text of one about a login is not shown. */
        if (reply->type == REDIS_REPLY_ERROR && !tag->kind && tag->id == LOGIN) {
            tp_redis_fail(socket, "Redis did not accept the user and password");
        } else if (reply->type == REDIS_REPLY_ERROR) {
            tp_redis_fail(socket, "Redis said: %s", reply->str);
        }
        freeReplyObject(reply);
    }
    return NULL;
}

struct pollfd tp_redis_watch(const tp_redis_socket *socket)
{
    return (struct pollfd){.fd = socket->context ? socket->context->fd : -1,
                           .events = socket->is_writing ? POLLIN | POLLOUT : POLLIN};
}

redisReply *tp_redis_await(tp_redis_socket *socket, tp_time deadline)
{
    tp_redis_tag tag;
    redisReply *reply = NULL;
    while (!(reply = tp_redis_next(socket, &tag)) && !tp_redis_has_failed(socket) && tp_redis_is_awaiting(socket)) {
        tp_redis_flush(socket);
        struct pollfd watch = tp_redis_watch(socket);
        if (tp_unix_poll(&watch, 1, TP_MIN(deadline, socket->moved_at + socket->patience))) {
            tp_redis_receive(socket);
        } else if (tp_now() >= deadline) {
            tp_redis_fail(socket, "no answer came within the timeout");
        }
    }
    return reply;
}

size_t tp_reply_count(const redisReply *reply)
{
    return reply && reply->type == REDIS_REPLY_ARRAY ? reply->elements : 0;
}

const redisReply *tp_reply_at(const redisReply *reply, size_t index)
{
    return index < tp_reply_count(reply) ? reply->element[index] : NULL;
}

tp_text tp_reply_text(const redisReply *reply)
{
    return reply && reply->type == REDIS_REPLY_STRING ? (tp_text){reply->str, (size_t)reply->len} : tp_text_of("");
}

uint64_t tp_reply_number(const redisReply *reply)
{
    const char *text = tp_reply_text(reply).bytes;
    return reply && reply->type == REDIS_REPLY_INTEGER ? (uint64_t)reply->integer : tp_take_number(&text);
}

uint64_t tp_take_number(const char **text)
{
    return strtoull(*text, (char **)text, 10);
}

#endif
