/*
 * A request's hold on a pool: what the submitter's side knows of a pool, wherever its workers are. Futures, batches and
 * endings are written against tp_hold_calls alone. own_pool.c fills that in for a pool that this request made, and
 * guest_hold.c for one that another thread made.
 *
 * A hold is open, then closed, then left. Once it is left, all its tasks have ended. It stays in memory until the Pool
 * object, its futures and its flows have all released it. Only the request's thread uses it.
 */
#ifndef TP_SUBMIT_HOLD_H
#define TP_SUBMIT_HOLD_H

#include "base/fork.h"
#include "engine/errors.h"
#include "observe/label.h"
#include "sched/guest.h"

#define TP_ANY_WORKER (-1)
/* In place of that, for a connected pool: the task is a batch to which an iterator's next items may be added. */
#define TP_GROWING_BATCH (-2)

typedef struct tp_hold tp_hold;

typedef struct {
    /* False if memory ran out. The end of the task goes to the hold's `submitter`. */
    bool (*submit)(tp_hold *hold, tp_task *task, int worker);
    /* These four are as in sched/pool.h. */
    bool (*add_item)(tp_hold *hold, tp_task *batch, tp_draft *item);
    bool (*cancel)(tp_hold *hold, tp_task *task);
    bool (*split)(tp_hold *hold, tp_task *batch);
    void (*count_cancelled)(tp_hold *hold, int64_t items);
    bool (*has_room)(tp_hold *hold);
    /* Sets whether this thread is woken when there may be room in the queue. */
    void (*watch_room)(tp_hold *hold, bool is_wanted);
    tp_stats (*stats)(tp_hold *hold);
    /* Whether the seat with this index has a worker that takes tasks. Called only if the hold is elastic. */
    bool (*has_worker)(tp_hold *hold, unsigned worker);
    void (*set_environment)(tp_hold *hold, tp_handle *environment);
    void (*reload)(tp_hold *hold);
    /* These three are called only after a reload() that did not throw. The first two are as in sched/health.h. */
    bool (*has_reloaded)(tp_hold *hold);
    bool (*find_broken_worker)(tp_hold *hold, tp_failure *cause);
    /* No more tasks will be submitted. With `cancels`, the queued and running ones are cancelled. */
    void (*close)(tp_hold *hold, bool cancels);
    /* May be null. Says that the request is ending, so that close() need not wait for tasks that can run on. */
    void (*detach)(tp_hold *hold);
    /* Says that this thread now waits for has_finished() until the deadline, or that it no longer does. */
    void (*set_finishing)(tp_hold *hold, bool is_finishing, tp_time deadline);
    /* Whether all the work of a closed hold has ended. The thread is woken when that becomes true. */
    bool (*has_finished)(tp_hold *hold);
    /* Gives up the pool. Called once the hold has finished, or in a forked process. */
    void (*leave)(tp_hold *hold);
    /* Frees the hold's memory. */
    void (*destroy)(tp_hold *hold);
} tp_hold_calls;

struct tp_hold {
    tp_list_node node;
    const tp_hold_calls *calls;
    tp_submitter submitter;
    tp_task_supply supply;
    /* The id of the environment that was last given to this thread's pools, as far as this hold knows. */
    uint64_t published_id;
    /* The name of the pool's case in TaskPool\Backend. */
    const char *backend;
    unsigned worker_count, concurrency, fork_generation;
    uint32_t references;
    bool is_closed, is_bounded;
    /* The pool may have fewer workers than `worker_count`. */
    bool is_elastic;
    /* A guest's hold lacks the calls that split or add to a batch, reload, and set the environment. */
    bool is_guest, is_actor;
    /* Another process serves the pool. Such a hold lacks the calls that reload and set the environment. */
    bool is_connected;
    /* Null and 0 until the pool first crosses. An actor's own hold has only the id, so as not to keep the actor open.
     */
    tp_address *address;
    uint64_t address_id;
    /* Whether each item must be its own task: always; if it comes from an iterator; unless a batch size is given. */
    bool forbids_batches, forbids_iterator_batches, prefers_no_batches;
    /* If not 0, how long a batch should take, for a pool to which handing one over costs more than usual. */
    tp_time batch_time;
    /* The Pool object has gone. */
    bool is_dropped;
    /* The Pool was dropped by an exception that may go uncaught. See ending.h. */
    bool is_undecided;
    /*
     * The hold was made after the script had failed, perhaps to report that, so the failure does not cancel its tasks.
     */
    bool follows_failure;
    /*
     * Null if its tasks have no context. Otherwise it writes the context of a task that is being submitted, as
     * context.h does, and adds to `originals` as an encoder does. It throws if it returns false.
     */
    bool (*write_context)(tp_hold *hold, tp_draft *draft, HashTable **originals);
    /* For context.c: the Pool's $context or null, and the fiber in which that is running. */
    zend_object *context;
    const void *context_caller;
    /*
     * For callbacks.c: the futures with onDone() callbacks whose tasks are still running, and those whose tasks have
     * ended.
     */
    tp_list watched, due;
    /*
     * For cleanup.c: the ended tasks to clean up after, and the chain of error handlers' exceptions still to be thrown.
     */
    tp_task *first_to_clean_up, *last_to_clean_up;
    zend_object *deferred;
    unsigned deferred_count;
};

/* Gives the hold one reference, and adds it to the thread's list of holds. */
void tp_hold_init(tp_hold *hold, const tp_hold_calls *calls);
/* Gives up the pool, and removes the hold from the list. Does nothing if the hold has been left already. */
void tp_hold_leave(tp_hold *hold);
void tp_hold_release(tp_hold *hold);
/* The calling thread's holds that have not been left. */
const tp_list *tp_holds(void);

static inline tp_hold *tp_hold_of(const tp_task *task)
{
    return TP_CONTAINER_OF(task->submitter, tp_hold, submitter);
}

static inline bool tp_hold_has_room(tp_hold *hold)
{
    return !hold->is_bounded || hold->calls->has_room(hold);
}

/* False in a forked child, which has none of the workers. */
static inline bool tp_hold_is_alive(const tp_hold *hold)
{
    return hold->fork_generation == tp_fork_generation;
}

void tp_hold_throw_closed(const tp_hold *hold);
/* These throw when they return false. */
bool tp_hold_require_alive(const tp_hold *hold);

static inline bool tp_hold_require_open(const tp_hold *hold)
{
    if (TP_LIKELY(tp_hold_is_alive(hold) && !hold->is_closed)) {
        return true;
    }
    if (tp_hold_require_alive(hold)) {
        tp_hold_throw_closed(hold);
    }
    return false;
}

/* `what` is the call that a task may not make on its own pool. */
bool tp_hold_require_owner(const tp_hold *hold, const char *what);
/* The same, for a call that only the process with the workers may make. */
bool tp_hold_require_workers(const tp_hold *hold, const char *what);
bool tp_hold_wait_for_room(tp_hold *hold);
/* Takes the arguments and the schedule, which may be null, and retains the label. Null, with an exception, on failure.
 */
tp_task *tp_hold_submit(tp_hold *hold, tp_message *arguments, tp_schedule *schedule, tp_label *label, uint32_t items,
                        uint32_t flags, int worker);
/* Lets running tasks see what this thread has declared since they were submitted. */
void tp_holds_publish_environment(void);

#endif
