/*
 * A server's end of a queue in Redis, as an intake (intake.h). intake.c keeps the lease and obeys orders, taking.c gets
 * tasks into the backlog, and results.c posts their ENDs.
 *
 * A server is *joined* while its three sockets work. If one fails, it cancels its tasks, since their clients will count
 * them as lost, and joins again under a new name.
 *
 * A task that it has taken is *held* until a worker is free, and then goes to the backlog. It holds tasks only while
 * they are so short that waiting for Redis would leave workers idle, and gives back those that have to wait after all.
 * Tasks of a few microseconds cannot even wait for this thread, so some are *lined up* in the pool, and taken back too.
 */
#ifndef TP_REMOTE_REDIS_SERVER_H
#define TP_REMOTE_REDIS_SERVER_H

#include "remote/redis/carrier.h"
#include "remote/redis/queue.h"

/* The last two sockets wait inside Redis most of the time. */
enum {
    TP_SERVER_COMMANDS,
    TP_SERVER_TAKING,
    TP_SERVER_ORDERS,
    TP_SERVER_SOCKETS,
};

typedef enum {
    TP_REPLY_TO_TAKE = 1,
    TP_REPLY_TO_FETCH,
    TP_REPLY_TO_FINISH,
    TP_REPLY_TO_SERVER_BEAT,
    TP_REPLY_TO_ORDERS,
} tp_server_reply;

typedef struct {
    tp_backlog backlog;
    tp_store store;
    const tp_served_address *address;
    uint64_t welcome_flags;
    tp_redis_queue queue;
    tp_redis_socket sockets[TP_SERVER_SOCKETS];
    bool is_joined, is_closing, is_taking, awaits_orders;
    /* When the lease is to be renewed, or the next attempt to join is to be made. */
    tp_time beat_due;
    /* As the last beat gave them. */
    int64_t restarts;
    /* The orders that came during a take, each with a NUL. They may be about tasks that its reply has. */
    tp_buffer early_orders;
    char problem[256];

    /* For taking.c: the held tasks, and the take for whose blobs it waits. */
    tp_list held;
    size_t held_count;
    /* The last tasks that were lined up in the pool, and when the newest was. */
    tp_list lined_up;
    size_t lined_up_count;
    tp_time lined_up_at;
    struct tp_take *fetching;
    /* Whether the last take suggests that more tasks will follow, and the usual time of a task. */
    bool is_busy;
    tp_time task_time;
    /* A long task has just ended, so more urgent tasks than the held ones may have come since they were taken. */
    bool has_ended_long_task, was_holding;
    bool has_ended_task;
    tp_seen_entries seen;

    /* For results.c: the clients whose tasks are in the backlog, or whose ENDs are on their way. */
    tp_list clients;
    tp_map clients_by_id;
} tp_redis_server;

/* A busy server holds about this much work for each worker. */
#define TP_WORK_TO_HOLD (2 * TP_MILLISECOND)

/* Starts held tasks, gives back those that have waited too long, and asks for more. Returns by when to call it again.
 */
tp_time tp_taking_advance(tp_redis_server *self);
/* Takes over the reply. */
void tp_taking_read_tasks(tp_redis_server *self, redisReply *reply);
void tp_taking_read_blob(tp_redis_server *self, uint64_t name, const redisReply *reply);
/* Gives back a held task, or with task 0 all of the client's, or with client 0 all. */
void tp_taking_give_back(tp_redis_server *self, uint64_t client, uint64_t task);
void tp_taking_free(tp_redis_server *self);

/* The backlog's `send`. */
void tp_results_send(void *target, const tp_envelope *envelope);
/* Hands the task to the backlog. */
void tp_results_submit(tp_redis_server *self, uint64_t client, const tp_envelope *task, const tp_map *blobs);
/* Ends a task without running it. */
void tp_results_reject(tp_redis_server *self, uint64_t client, uint64_t task, const char *cause);
/* Null if the client has no tasks here. */
tp_account *tp_results_account(const tp_redis_server *self, uint64_t client);
void tp_results_post(tp_redis_server *self);
void tp_results_read_finish(tp_redis_server *self, tp_redis_tag tag, tp_client_state state);
/* The tasks of a client that has gone are cancelled. */
void tp_results_set_state(tp_redis_server *self, uint64_t client, tp_client_state state);
void tp_results_list_clients(const tp_redis_server *self, tp_words *words);
/* Cancels all tasks, and forgets their clients. */
void tp_results_free(tp_redis_server *self);

#endif
