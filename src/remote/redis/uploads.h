/*
 * The blobs that a client has in Redis. Each is stored once under its name, where all clients and servers of the group
 * find it. The client renews a blob's key for as long as the blob lives in this process, or an unfinished task needs
 * it.
 */
#ifndef TP_REMOTE_REDIS_UPLOADS_H
#define TP_REMOTE_REDIS_UPLOADS_H

#include "base/map.h"
#include "remote/redis/queue.h"

/* Zeroed except for the map's category, it is empty. */
typedef struct {
    /* A name => its record. */
    tp_map records;
    /* The name about which Redis is being asked, and the one that it last said it lacks. */
    uint64_t asked, lacked;
    /* How often records have been forgotten. */
    uint64_t era;
} tp_uploads;

/* Stores the message's blobs that Redis may lack. False if that has to wait for the reply with the tag's kind. */
bool tp_uploads_send(tp_uploads *uploads, const tp_message *message, const tp_redis_queue *queue,
                     tp_redis_socket *socket, uint64_t kind);
void tp_uploads_read_answer(tp_uploads *uploads, bool is_there);
/*
 * Adds to the entry an ASK for each blob that the message needs, after those that it needs itself, and then the
 * envelope with the message. `number` counts the tasks that have been sent.
 */
void tp_uploads_write_task(tp_uploads *uploads, tp_buffer *entry, tp_envelope *envelope, const tp_message *message,
                           uint64_t number);
/* Adds one word with the names that are still needed, and forgets the rest. All tasks before `oldest` have ended. */
void tp_uploads_list(tp_uploads *uploads, uint64_t oldest, tp_words *words);
void tp_uploads_free(tp_uploads *uploads);

#endif
