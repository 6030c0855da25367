/* What a client and a server both need of a queue in Redis: its group's keys, its signer, and a way to run scripts. */
#ifndef TP_REMOTE_REDIS_QUEUE_H
#define TP_REMOTE_REDIS_QUEUE_H

#include "remote/redis/scripts.h"
#include "remote/redis/signature.h"
#include "remote/redis/socket.h"

typedef struct {
    tp_signer signer;
    /* As in scripts.h. */
    char group[192], caller[32];
    tp_time lease;
    /* The entries that this process has rejected since its last beat. */
    uint64_t rejected;
} tp_redis_queue;

/*
 * Opens the sockets, and checks that this Redis can hold a queue. On failure the first socket has the problem, and all
 * must still be closed.
 */
bool tp_redis_queue_open(tp_redis_queue *queue, const tp_redis_address *address, tp_redis_socket *sockets, size_t count,
                         tp_time deadline);
/* Returns the start of a command that runs the script. */
tp_words tp_redis_queue_script(const tp_redis_queue *queue, const char *script);
/* Adds the name of one of the caller's own keys. */
void tp_redis_queue_add_key(const tp_redis_queue *queue, tp_words *words, const char *suffix);
/* Adds the timeout of a BLPOP. */
void tp_redis_queue_add_wait(const tp_redis_queue *queue, tp_words *words);
/* Returns the start of a command whose first argument is the blob's key. */
tp_words tp_redis_queue_blob_command(const tp_redis_queue *queue, const char *command, uint64_t name);

/* The time between two renewals of a lease. No command blocks for longer. */
static inline tp_time tp_redis_queue_beat(const tp_redis_queue *queue)
{
    return TP_MIN(queue->lease / 5, TP_SECOND);
}

#endif
