/*
 * The tasks of a server's clients, from their TASK to their END. The server is a guest of its own pool, and decodes
 * nothing. Only the server's thread uses this module.
 *
 * Each client has an account with a queue of its own, in order of priority. The pool is given no more tasks than it can
 * run at once, and the accounts take turns, so that no client's queue holds up another's. An account misses its turns
 * while its client is behind with reading, so unread results cannot pile up.
 *
 * A task waits at the gate for its inputs, then in its account's queue, and then is in the pool. However it ends, the
 * backlog learns of that from its queue of completions.
 */
#ifndef TP_REMOTE_BACKLOG_H
#define TP_REMOTE_BACKLOG_H

#include "base/map.h"
#include "observe/label.h"
#include "remote/envelope.h"
#include "sched/gate.h"
#include "sched/pool.h"

typedef struct tp_account tp_account;

typedef struct {
    tp_pool *pool;
    tp_handle *environment;
    /* Queues an envelope for the account's client. */
    void (*send)(void *client, const tp_envelope *envelope);
    /* The pool may be given so many tasks beyond those that it can run at once. */
    unsigned lookahead;
    /* Rung for an end while `is_asleep` is set. */
    tp_bell bell;
    _Atomic bool is_asleep;
    /* The cost of the unfinished tasks, and the items of those that are not in the pool. */
    size_t cost;
    int64_t queued_items;
    /* The tasks that the pool has. */
    unsigned in_pool;
    /* Only backlog.c uses the rest. */
    tp_completions completions;
    tp_gate gate;
    tp_list accounts, turns, stopping;
    unsigned with_backoff;
    /* The last task's label, which the next task usually has too. */
    tp_label *last_label;
} tp_backlog;

/* The caller has zeroed it, and filled in the fields up to the bell. */
void tp_backlog_init(tp_backlog *backlog);
/* Cancels every task. The accounts must have been closed. */
void tp_backlog_cancel_all(tp_backlog *backlog);
/* Call this once it is empty. */
void tp_backlog_free(tp_backlog *backlog);
/* Sends the ENDs that are due, and gives the pool more tasks. Returns by when it must be called again. */
tp_time tp_backlog_advance(tp_backlog *backlog);

static inline bool tp_backlog_has_news(tp_backlog *backlog)
{
    return atomic_load(&backlog->completions.has_any) || atomic_load(&backlog->gate.has_passed);
}

/* How many tasks the pool can run at once. */
static inline unsigned tp_backlog_capacity(const tp_backlog *backlog)
{
    return backlog->pool->worker_count * TP_MAX(backlog->pool->lane_count, 1);
}

/* Whether every account has been closed, and has no task left. */
static inline bool tp_backlog_is_empty(const tp_backlog *backlog)
{
    return !backlog->accounts.first;
}

tp_account *tp_account_open(tp_backlog *backlog, void *client);
/* The client has gone. The account frees itself once its tasks have ended. */
void tp_account_close(tp_account *account, bool cancels);
/* These two return null, or what the client did wrong. `blobs` is as in blobs.h. */
const char *tp_account_submit(tp_account *account, const tp_envelope *envelope, const tp_map *blobs);
const char *tp_account_confirm(tp_account *account, uint64_t seen);
void tp_account_cancel(tp_account *account, uint64_t id);
/* Takes back a task without retries that waits in the pool. It gets no END. False if it is too late for that. */
bool tp_account_withdraw(tp_account *account, uint64_t id);
void tp_account_split(tp_account *account, uint64_t id);
/* Logs the failures that the client has not confirmed, and all later ones. */
void tp_account_log_failures(tp_account *account);
void tp_account_set_behind(tp_account *account, bool is_behind);
int64_t tp_account_running_items(const tp_account *account);
bool tp_account_has_tasks(const tp_account *account);
bool tp_account_uses_pool(const tp_account *account);

#endif
