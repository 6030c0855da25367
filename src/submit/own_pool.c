#include "submit/own_pool.h"

#include "backend/backend.h"
#include "base/process.h"
#include "observe/tally.h"
#include "sched/health.h"
#include "sched/lanes.h"
#include "sched/sizer.h"
#include "submit/ending.h"
#include "wait/block.h"
#include "worker/settings.h"
#include "worker/state.h"

typedef struct {
    tp_hold hold;
    tp_pool *pool;
} own_pool;

/* This is a forked child, and threads with engines of their own were left behind in the parent. */
static _Thread_local bool has_lost_threads;

static tp_pool *pool_of(const tp_hold *hold)
{
    return ((const own_pool *)hold)->pool;
}

static bool submit_call(tp_hold *hold, tp_task *task)
{
    task->submitter = &hold->submitter;
    int error = tp_pool_submit_as_guest(pool_of(hold), task, false);
    if (error == EPIPE) {
        tp_hold_throw_closed(hold);
    }
    return !error;
}

static bool submit(tp_hold *hold, tp_task *task, int worker)
{
    tp_pool *pool = pool_of(hold);
    if (TP_UNLIKELY(pool->latest_environment != task->environment)) {
        tp_pool_set_environment(pool, task->environment);
    }
    if (TP_UNLIKELY(hold->is_actor)) {
        return submit_call(hold, task);
    }
    return tp_pool_submit(pool, task, worker == TP_ANY_WORKER ? NULL : &pool->seats[worker]);
}

static bool add_item(tp_hold *hold, tp_task *batch, tp_draft *item)
{
    return tp_pool_add_item(pool_of(hold), batch, item);
}

static bool cancel(tp_hold *hold, tp_task *task)
{
    return tp_pool_cancel(pool_of(hold), task);
}

static bool split(tp_hold *hold, tp_task *batch)
{
    return tp_pool_split(pool_of(hold), batch);
}

static void count_cancelled(tp_hold *hold, int64_t items)
{
    tp_pool_count_cancelled(pool_of(hold), items);
}

static bool has_room(tp_hold *hold)
{
    return tp_pool_has_room(pool_of(hold));
}

static void watch_room(tp_hold *hold, bool is_wanted)
{
    /* Another fiber may still be waiting for room. */
    if (!is_wanted && tp_suspensions_exist()) {
        return;
    }
    /* A read-modify-write, like the workers', so that one of the two sides sees the other's change. */
    atomic_exchange(&pool_of(hold)->owner_wants_room, is_wanted);
}

static tp_stats stats(tp_hold *hold)
{
    return tp_pool_stats(pool_of(hold));
}

static bool has_worker(tp_hold *hold, unsigned worker)
{
    return tp_seat_is_staffed(&pool_of(hold)->seats[worker]);
}

static void set_environment(tp_hold *hold, tp_handle *environment)
{
    tp_pool_set_environment(pool_of(hold), environment);
}

static void reload(tp_hold *hold)
{
    tp_pool_reload(pool_of(hold));
}

static bool has_reloaded(tp_hold *hold)
{
    return tp_health_have_all_started(pool_of(hold));
}

static bool find_broken_worker(tp_hold *hold, tp_failure *cause)
{
    return tp_health_find_broken(pool_of(hold), cause);
}

static void close_pool(tp_hold *hold, bool cancels)
{
    (cancels ? tp_pool_abort : tp_pool_close)(pool_of(hold));
}

static void set_finishing(tp_hold *hold, bool is_finishing, tp_time deadline)
{
    tp_pool *pool = pool_of(hold);
    if (is_finishing && !pool->aborted) {
        pool->ends_by = deadline;
    }
    pool->draining = is_finishing;
}

static bool has_finished(tp_hold *hold)
{
    return atomic_load(&pool_of(hold)->workers_present) == 0;
}

static void leave(tp_hold *hold)
{
    tp_pool *pool = pool_of(hold);
    tp_block_disown_pool(pool);
    if (tp_hold_is_alive(hold)) {
        tp_pool_join(pool);
        tp_tally_detach(pool);
    } else {
        has_lost_threads |= pool->backend == &tp_thread_backend;
    }
    /* The list's reference: see tp_own_pool_create_address(). */
    hold->references -= hold->address_id && hold->is_actor;
}

static void destroy(tp_hold *hold)
{
    if (tp_hold_is_alive(hold)) {
        tp_pool_release(pool_of(hold));
    }
    tp_handle_release((tp_handle *)hold->address);
    tp_free(TP_MEM_SCHEDULER, hold, sizeof(own_pool));
}

static const tp_hold_calls calls = {.submit = submit,
                                    .add_item = add_item,
                                    .cancel = cancel,
                                    .split = split,
                                    .count_cancelled = count_cancelled,
                                    .has_room = has_room,
                                    .watch_room = watch_room,
                                    .stats = stats,
                                    .has_worker = has_worker,
                                    .set_environment = set_environment,
                                    .reload = reload,
                                    .has_reloaded = has_reloaded,
                                    .find_broken_worker = find_broken_worker,
                                    .close = close_pool,
                                    .set_finishing = set_finishing,
                                    .has_finished = has_finished,
                                    .leave = leave,
                                    .destroy = destroy};

tp_pool *tp_own_pool_of(const tp_hold *hold)
{
    return hold->calls == &calls ? pool_of(hold) : NULL;
}

static tp_hold *create_hold(tp_pool *pool, const tp_pool_plan *plan)
{
    tp_pool_settings settings = tp_pool_settings_of(plan->settings);
    own_pool *self = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*self));
    *self = (own_pool){.pool = pool,
                       .hold = {.backend = plan->backend->name,
                                .worker_count = plan->worker_count,
                                .concurrency = (unsigned)settings.concurrency,
                                .is_actor = pool->is_actor,
                                .is_elastic = plan->is_elastic,
                                .is_bounded = plan->queue_size != TP_QUEUE_UNBOUNDED,
                                .forbids_batches = settings.max_tasks != 0,
                                .forbids_iterator_batches = settings.max_heap != 0,
                                .prefers_no_batches = plan->log >= 0 || settings.concurrency > 1}};
    tp_hold_init(&self->hold, &calls);
    pool->owner = &self->hold.submitter;
    return &self->hold;
}

/* Tasks that are queued already, and teardowns, must not run as root in a worker process either. */
static void have_workers_leave_root(void)
{
    tp_holds_publish_environment();
    TP_LIST_FOREACH (tp_holds(), node) {
        const tp_pool *pool = tp_hold_is_alive((tp_hold *)node) ? tp_own_pool_of((tp_hold *)node) : NULL;
        for (unsigned i = 0; pool && i < pool->started_count; i++) {
            atomic_store(&pool->seats[i].control->has_left_root, true);
        }
    }
}

tp_hold *tp_own_pool_start(const tp_pool_plan *plan)
{
    tp_on_leaving_root = have_workers_leave_root;
    tp_pool *pool = tp_pool_create(plan->worker_count);
    pool->backend = plan->backend;
    pool->settings = plan->settings;
    pool->queue_size = plan->queue_size;
    pool->is_elastic = plan->is_elastic;
    pool->min_workers = plan->min_workers;
    pool->idle_timeout = plan->idle_timeout;
    pool->is_actor = tp_pool_settings_of(plan->settings).factory != 0;
    unsigned concurrency = (unsigned)tp_pool_settings_of(plan->settings).concurrency;
    if (concurrency > 1 || plan->backend == &tp_inline_backend) {
        tp_pool_add_lanes(pool, concurrency);
    }
    tp_pool_set_environment(pool, plan->environment);
    tp_tally_attach(pool, plan->log);
    tp_endings_prepare();
    tp_hold *hold = create_hold(pool, plan);
    tp_block_own_pool(pool);
    int error = tp_pool_start(pool);
    if (error) {
        tp_hold_abandon(hold);
        zend_throw_exception_ex(tp_errors.worker_error, error, "The pool could not start a worker %s: %s",
                                plan->backend->worker_noun, strerror(error));
        tp_hold_release(hold);
        return NULL;
    }
    return hold;
}

tp_address *tp_own_pool_create_address(tp_hold *hold)
{
    tp_pool *pool = pool_of(hold);
    tp_address_facts facts = {.settings_id = pool->settings->handle.id,
                              .worker_count = hold->worker_count,
                              .concurrency = hold->concurrency,
                              .is_actor = hold->is_actor,
                              .forbids_batches = hold->forbids_batches,
                              .forbids_iterator_batches = hold->forbids_iterator_batches,
                              .prefers_no_batches = hold->prefers_no_batches};
    (void)snprintf(facts.backend, sizeof(facts.backend), "%s", hold->backend);
    tp_address *address = tp_address_create(pool, &facts);
    hold->address_id = address->handle.id;
    hold->references += hold->is_actor;
    return address;
}

void tp_own_pools_after_request(void)
{
    /* PHP would go on to destroy those engines, in whatever state the fork caught them. */
    if (has_lost_threads) {
        (void)fflush(NULL);
        tp_process_exit(EG(exit_status));
    }
}
