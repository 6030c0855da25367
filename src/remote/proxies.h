/*
 * The inside of a client's connection (connection.h): its tasks, and what it needs of the carrier that takes their
 * envelopes to a server. unix_client.c and redis/client.c are the carriers.
 *
 * A proxy is at the gate while it lacks an input, then unsent until the carrier is ready for it, and then sent until
 * its final END. It can fail at any stage. Once a connection is lost, it has no proxies and takes no more.
 *
 * The caller of every function here, and of the carrier's calls, holds the connection's lock.
 */
#ifndef TP_REMOTE_PROXIES_H
#define TP_REMOTE_PROXIES_H

#include "base/map.h"
#include "remote/connection.h"
#include "sched/gate.h"
#include "wait/block.h"

#define TP_CARRIER_SOCKETS 2
/* A smaller blob is sent at once, since asking whether the other side has it would cost more. */
#define TP_SMALLEST_TO_ASK_FOR 4096

typedef enum {
    TP_AT_GATE,
    TP_UNSENT,
    TP_SENT,
} tp_proxy_stage;

typedef struct {
    /* In the connection's list for its stage. */
    tp_list_node node;
    tp_task *task;
    tp_proxy_stage stage;
    size_t cost;
    /* The task is a batch of an iterator's items, and takes more of them while it is unsent. */
    bool may_grow;
    /* For the carrier. */
    uint64_t number;
} tp_proxy;

/* Only `open`, `await_welcome` and `close` may block. A call that finds the other side gone calls tp_proxies_lose(). */
typedef struct tp_carrier {
    /* The size of the carrier's own record, which starts with the tp_connection. */
    size_t size;
    /* Whether a task may be sent while its inputs are still at the server. */
    bool sends_inputs;
    /* As in submit/hold.h. */
    tp_time batch_time;
    /* Sets `workers` and `welcome_flags`. False, with the reason added to `problem`. `close` is called either way. */
    bool (*open)(tp_connection *self, const tp_served_address *address, tp_time deadline, tp_buffer *problem);
    /* May be null. It does the rest of `open`, so that the connection's thread starts while the other side answers. */
    bool (*await_welcome)(tp_connection *self, tp_time deadline, tp_buffer *problem);
    /* Has the other side cancel the tasks unless they were detached, and wakes a thread that polls the sockets. */
    void (*hang_up)(tp_connection *self);
    void (*close)(tp_connection *self);
    /* Fills in a watch for each socket, and returns by when `flush` must be called. */
    tp_time (*watch)(tp_connection *self, struct pollfd watches[TP_CARRIER_SOCKETS]);
    /* Acts on what has arrived, and returns whether anything had. */
    bool (*receive)(tp_connection *self);
    /* Writes what it can, and returns whether that was anything. */
    bool (*flush)(tp_connection *self);
    bool (*has_output)(tp_connection *self);
    /* Whether all that was said has been handed over, so that this process may end. */
    bool (*has_handed_over)(tp_connection *self);
    /* Sends the task's blobs, and returns whether the task can follow now. */
    bool (*prepare)(tp_connection *self, const tp_task *task);
    /* Adds the task's arguments to the envelope, and sends that. It frees them unless it may need them again. */
    void (*send_task)(tp_connection *self, tp_proxy *sent, tp_envelope *envelope);
    /* Sends a CANCEL, SPLIT, COUNT, DROP, DETACH or LAST. */
    void (*say)(tp_connection *self, tp_envelope_kind kind, uint64_t id);
} tp_carrier;

struct tp_connection {
    tp_collector collector;
    const tp_carrier *carrier;
    /* The submitter's thread. */
    tp_waiter *waiter;
    tp_thread thread;
    /* The connection's thread sleeps on the bell while it reads, and otherwise on the parker. */
    tp_bell bell;
    tp_parker parker;
    tp_gate gate;
    _Atomic bool is_submitter_reading, has_tasks;
    /* As in a WELCOME. They are read without the lock. */
    _Atomic unsigned workers, welcome_flags;
    tp_mutex lock;
    /* A task's `sequence` => its proxy. */
    tp_map proxies;
    tp_list stages[TP_SENT + 1];
    /* The cost of the sent tasks. */
    size_t window_used;
    /* The sent tasks that `may_grow`. */
    unsigned batches_sent;
    /* The blobs that came for the next END. */
    tp_map received;
    /* `pending` includes the running items. */
    tp_stats stats;
    tp_envelope counts;
    unsigned counts_due;
    tp_time give_up_at;
    bool is_lost, is_closing, has_sent_last, is_dropped, is_detaching, has_detached, watches_for_room;
    /* The server logs the failures of the ENDs that are read from now on, so they give no warning here. */
    bool server_logs_failures;
};

void tp_proxies_add(tp_connection *self, tp_task *task, bool may_grow);
/* As tp_connection_add_item(). */
bool tp_proxies_add_item(tp_connection *self, tp_task *batch, tp_draft *item);
/* Sends the tasks that can go now. */
void tp_proxies_send(tp_connection *self);
bool tp_proxies_has_sent(const tp_connection *self, const tp_task *task);
/* Fails every task, and hangs up. A null cause cancels the tasks. */
void tp_proxies_lose(tp_connection *self, const char *cause);

void tp_proxy_move(tp_connection *self, tp_proxy *moved, tp_proxy_stage stage);
void tp_proxy_cancel(tp_connection *self, tp_proxy *cancelled);
/* Whether the task would be run again if its server died. */
bool tp_proxy_may_retry(const tp_proxy *proxy);
/* Uses one of the retries of a sent task, whose arguments the carrier has kept. */
void tp_proxy_retry(tp_connection *self, tp_proxy *retried);
/* Frees the proxy. A null summary leaves the task's outcome as it is. */
void tp_proxy_fail(tp_connection *self, tp_proxy *failed, tp_phase phase, const char *summary, const char *cause);
/* Acts on an END. Returns null, or what the server did wrong. */
const char *tp_proxy_end(tp_connection *self, const tp_envelope *end);

#endif
