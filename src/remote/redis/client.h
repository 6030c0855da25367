/*
 * A client's end of a queue in Redis, as a carrier (proxies.h). client.c sends, and client_replies.c reads.
 *
 * It has two sockets, since one of them always waits for results. The lease is renewed on that one, so that a long
 * upload does not hold it up. If either fails, the connection is lost, and the hold makes a new one.
 */
#ifndef TP_REMOTE_REDIS_CLIENT_H
#define TP_REMOTE_REDIS_CLIENT_H

#include "remote/redis/carrier.h"
#include "remote/redis/uploads.h"

typedef enum {
    TP_REPLY_TO_PUT = 1,
    TP_REPLY_TO_ASK,
    TP_REPLY_TO_BEAT,
    TP_REPLY_TO_COUNT,
    TP_REPLY_TO_READ,
} tp_client_reply;

enum {
    TP_CLIENT_COMMANDS,
    TP_CLIENT_RESULTS,
};

typedef struct {
    tp_connection connection;
    tp_redis_queue queue;
    uint64_t id;
    tp_redis_socket sockets[TP_CARRIER_SOCKETS];
    tp_uploads uploads;
    /* The tasks and the cancellations for the next scripts. */
    tp_words tasks, cancelled;
    uint64_t youngest, tasks_sent, puts_sent, puts_answered;
    /* The id of the last entry read from the results, in its two parts, and the cost of those not yet deleted. */
    uint64_t read_time, read_number;
    size_t undeleted;
    bool is_reading, has_said_drop;
    /* `unserved_since` is TP_NEVER while a server takes tasks. */
    tp_time beat_due, renewal_due, unserved_since, patience;
} tp_redis_client;

/* Acts on the replies that have arrived, and returns whether there were any bytes. */
bool tp_redis_client_receive(tp_redis_client *self, tp_redis_socket *socket);
void tp_redis_client_read_beat(tp_redis_client *self, const redisReply *reply);
/* Whether no server has taken tasks for so long that the queued ones are to fail. */
bool tp_redis_client_is_unserved(const tp_redis_client *self);

#endif
