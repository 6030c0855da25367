#include "api/owner.h"

#include "api/future.h"
#include "api/profiler.h"
#include "base/fork.h"
#include "base/process.h"
#include "engine/frames.h"
#include "observe/tally.h"
#include "sched/report.h"
#include "value/format.h"
#include "worker/block.h"
#include "worker/environment.h"
#include "worker/script.h"
#include "worker/state.h"

/* A program that only ever submits must not pile up exceptions, so any more go to the error log. */
#define MOST_PUT_OFF 8

static _Thread_local tp_list owners;
static _Thread_local uint64_t published_id;
/* This is a forked child, and threads with engines of their own were left behind in the parent. */
static _Thread_local bool has_lost_threads;

const tp_list *tp_owners(void)
{
    return &owners;
}

bool tp_owner_is_alive(const tp_owner *owner)
{
    return owner->pool->fork_generation == tp_fork_generation;
}

bool tp_owner_require_alive(const tp_owner *owner)
{
    if (!tp_owner_is_alive(owner)) {
        zend_throw_exception(tp_classes.closed_exception, "The pool belongs to the process that forked this one", 0);
    }
    return tp_owner_is_alive(owner);
}

bool tp_owner_require_open(tp_owner *owner)
{
    if (TP_UNLIKELY(!tp_owner_require_alive(owner))) {
        return false;
    }
    if (TP_UNLIKELY(TP_PEEK(owner->pool->closed))) {
        zend_throw_exception(tp_classes.closed_exception, "The pool is closed", 0);
        return false;
    }
    return true;
}

static void settle_undecided(bool has_failed);

/* Tasks that are queued already, and teardowns, must not run as root in a worker process either. */
static void have_workers_leave_root(void)
{
    tp_owners_publish_environment();
    TP_LIST_FOREACH (&owners, node) {
        const tp_owner *owner = (tp_owner *)node;
        for (unsigned i = 0; tp_owner_is_alive(owner) && i < owner->pool->started_count; i++) {
            atomic_store(&owner->pool->seats[i].control->has_left_root, true);
        }
    }
}

tp_owner *tp_owner_start(tp_pool *pool)
{
    /* The program has got over those exceptions, and must not pile up pools. */
    if (!EG(exception) && !tp_frames_are_cleaning_up(EG(current_execute_data))) {
        settle_undecided(false);
    }
    if (!tp_this_worker) {
        tp_script_watch();
    }
    tp_on_leaving_root = have_workers_leave_root;
    tp_owner *owner = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*owner));
    *owner = (tp_owner){.references = 1, .pool = pool, .follows_failure = tp_script_has_failed()};
    tp_list_append(&owners, &owner->node);
    tp_block_own_pool(pool);
    int error = tp_pool_start(pool);
    if (error) {
        tp_owner_abandon(owner);
        zend_throw_exception_ex(
            tp_classes.worker_error, error, "The pool could not start a worker %s: %s",
            pool->transport == &tp_thread_transport ? "thread" : "process (see taskpool.php_binary)", strerror(error));
        tp_owner_release(owner);
        return NULL;
    }
    tp_profiler_adopt(pool);
    return owner;
}

void tp_owner_release(tp_owner *owner)
{
    if (--owner->references) {
        return;
    }
    if (tp_owner_is_alive(owner)) {
        tp_pool_free(owner->pool);
    }
    zend_object *put_off = owner->put_off;
    tp_free(TP_MEM_SCHEDULER, owner, sizeof(*owner));
    if (put_off) {
        OBJ_RELEASE(put_off);
    }
}

static bool has_room(void *context)
{
    tp_pool *pool = context;
    return tp_pool_has_room(pool) || TP_PEEK(pool->closed);
}

static void watch_for_room(void *context, tp_waiter *waiter)
{
    /* A read-modify-write, like the workers', so that one of the two sides sees the other's change. */
    atomic_exchange(&((tp_pool *)context)->owner_wants_room, waiter != NULL);
}

bool tp_owner_wait_for_room(tp_owner *owner)
{
    static const tp_condition room = {has_room, watch_for_room, TP_BLOCKED_ON_POOL};
    return tp_owner_require_open(owner) &&
           (owner->pool->queue_size == TP_QUEUE_UNBOUNDED ||
            (tp_block(&room, owner->pool, TP_NEVER) == TP_WAIT_READY && tp_owner_require_open(owner)));
}

static void publish(tp_handle *environment)
{
    published_id = environment ? environment->id : 0;
    TP_LIST_FOREACH (&owners, node) {
        if (environment && tp_owner_is_alive((tp_owner *)node)) {
            tp_pool_set_environment(((tp_owner *)node)->pool, environment);
        }
    }
}

tp_task *tp_owner_submit(tp_owner *owner, tp_message *arguments, tp_label *label, uint32_t items, uint32_t flags,
                         tp_seat *seat)
{
    tp_handle *environment = tp_environment_current();
    /* Copying can run user code, which may have closed the pool. */
    tp_task *task = environment && tp_owner_require_open(owner) ? tp_task_create() : NULL;
    if (!task) {
        tp_message_free(arguments);
        tp_throw_out_of_memory();
        return NULL;
    }
    /* To every pool, since this task may send a value of a new class to a task of another. */
    if (TP_UNLIKELY(environment->id != published_id)) {
        publish(environment);
    }
    tp_pool_set_environment(owner->pool, environment);
    TP_POKE(task->state, TP_PEEK(task->state) | flags);
    task->items = items;
    task->arguments = *arguments;
    task->environment = tp_handle_retain(environment);
    task->label = tp_handle_retain(&label->handle);
    task->label_index = label->index;
    if (!tp_pool_submit(owner->pool, task, seat)) {
        tp_task_free(task);
        tp_throw_out_of_memory();
        return NULL;
    }
    return task;
}

void tp_owners_publish_environment(void)
{
    publish(owners.first ? tp_environment_current() : NULL);
}

static bool has_reports(const tp_owner *owner)
{
    return atomic_load(&owner->pool->has_reports) && tp_owner_is_alive(owner);
}

static void log_exception(zend_object *exception)
{
    zval *message = OBJ_PROP_NUM(exception, TP_THROWABLE_MESSAGE);
    ZVAL_DEREF(message);
    zend_string *line = zend_strpprintf(0, "taskpool: the error handler threw %s: %s", ZSTR_VAL(exception->ce->name),
                                        Z_TYPE_P(message) == IS_STRING ? Z_STRVAL_P(message) : "");
    php_log_err(ZSTR_VAL(line));
    zend_string_release(line);
}

static void put_off_exception(tp_owner *owner)
{
    zend_object *exception = EG(exception);
    GC_ADDREF(exception);
    zend_clear_exception();
    if (owner->put_off_count == MOST_PUT_OFF) {
        log_exception(exception);
        OBJ_RELEASE(exception);
        return;
    }
    zend_exception_set_previous(exception, owner->put_off);
    owner->put_off = exception;
    owner->put_off_count++;
}

static void throw_put_off(void *context)
{
    tp_owner *owner = context;
    zval exception;
    ZVAL_OBJ(&exception, owner->put_off);
    owner->put_off = NULL;
    owner->put_off_count = 0;
    zend_throw_exception_object(&exception);
}

static zend_never_inline void pass_on_reports(tp_owner *owner, bool may_throw)
{
    for (tp_task *task = NULL; (task = tp_pool_next_report(owner->pool));) {
        tp_future_on_report(task);
        /* An exit() and a stop are exceptions too, but are not Throwable, and must go on. */
        if (!may_throw && EG(exception) && instanceof_function(EG(exception)->ce, zend_ce_throwable)) {
            put_off_exception(owner);
        }
    }
    if (may_throw && owner->put_off) {
        tp_run_aside_from_exception(throw_put_off, owner);
    }
}

static void take_reports(tp_owner *owner, bool may_throw)
{
    owner->references++;
    zend_try
    {
        pass_on_reports(owner, may_throw);
    }
    zend_catch
    {
        tp_owner_release(owner);
        zend_bailout();
    }
    zend_end_try();
    tp_owner_release(owner);
}

void tp_owner_take_reports(tp_owner *owner)
{
    if (TP_UNLIKELY(has_reports(owner) || (owner->put_off && tp_owner_is_alive(owner)))) {
        take_reports(owner, true);
    }
}

void tp_owner_take_reports_quietly(tp_owner *owner)
{
    if (TP_UNLIKELY(has_reports(owner))) {
        take_reports(owner, false);
    }
}

static tp_owner *first_with_reports(void)
{
    TP_LIST_FOREACH (&owners, node) {
        if (has_reports((tp_owner *)node)) {
            return (tp_owner *)node;
        }
    }
    return NULL;
}

void tp_owners_take_reports(void)
{
    /* An error handler may change the list. */
    for (tp_owner *owner = NULL; (owner = first_with_reports());) {
        tp_owner_take_reports(owner);
    }
}

bool tp_owners_have_reports(void)
{
    return first_with_reports() != NULL;
}

static bool is_deserted(void *context)
{
    return atomic_load(&((tp_pool *)context)->workers_present) == 0;
}

static const tp_condition deserted = {is_deserted, tp_watch_nothing, TP_BLOCKED_ON_POOL};

static void join(tp_owner *owner)
{
    if (!tp_list_holds(&owners, &owner->node)) {
        return;
    }
    tp_list_remove(&owners, &owner->node);
    tp_block_disown_pool(owner->pool);
    if (tp_owner_is_alive(owner)) {
        tp_pool_join(owner->pool);
        tp_tally_detach(owner->pool);
    } else {
        has_lost_threads |= owner->pool->transport == &tp_thread_transport;
    }
}

void tp_owner_abandon(tp_owner *owner)
{
    if (tp_owner_is_alive(owner)) {
        tp_pool_abort(owner->pool);
        tp_block_quietly(&deserted, owner->pool);
    }
    join(owner);
}

void tp_owner_close(tp_owner *owner, tp_time deadline)
{
    tp_pool *pool = owner->pool;
    if (tp_owner_is_alive(owner)) {
        tp_pool_close(pool);
        pool->ends_by = pool->aborted ? 0 : deadline;
        if (tp_script_has_failed() && !owner->follows_failure) {
            tp_pool_abort(pool);
        }
        pool->draining = true;
        tp_wait_result result = tp_block(&deserted, pool, deadline);
        if (result == TP_WAIT_TIMED_OUT) {
            tp_pool_abort(pool);
            result = tp_block(&deserted, pool, TP_NEVER);
        }
        pool->draining = false;
        if (result != TP_WAIT_READY) {
            return;
        }
    }
    join(owner);
    tp_owner_take_reports(owner);
}

void tp_owner_cancel(tp_owner *owner)
{
    if (tp_owner_is_alive(owner)) {
        tp_pool_abort(owner->pool);
    }
    tp_owner_close(owner, TP_NEVER);
}

static void finish_now(void *context)
{
    tp_owner *owner = context;
    tp_owner_close(owner, TP_NEVER);
    /* If the wait was interrupted, there is no later chance. */
    tp_owner_abandon(owner);
    tp_owner_take_reports(owner);
}

static void finish(tp_owner *owner, bool has_failed)
{
    if ((has_failed || CG(unclean_shutdown)) && tp_owner_is_alive(owner)) {
        tp_pool_abort(owner->pool);
    }
    tp_run_aside_from_exception(finish_now, owner);
}

void tp_owner_finish(tp_owner *owner)
{
    const zend_object *exception = EG(exception);
    if (!exception || !instanceof_function(exception->ce, zend_ce_throwable)) {
        /* Outside a worker, a graceful exit is only a suspended fiber being destroyed. */
        bool is_stopped = exception && zend_is_graceful_exit(exception);
        /* The trace of what a task threw may have been the last to hold the pool. */
        finish(owner, tp_this_worker && (is_stopped || tp_this_worker->run.result.phase == TP_THREW));
    } else if (tp_frames_will_catch(exception) || !tp_list_holds(&owners, &owner->node) || !tp_owner_is_alive(owner)) {
        finish(owner, false);
    } else {
        tp_pool_close(owner->pool);
        owner->is_undecided = true;
    }
}

void tp_owner_let_go(tp_owner *owner)
{
    owner->is_dropped = true;
    if (!owner->is_undecided || !tp_list_holds(&owners, &owner->node)) {
        tp_owner_abandon(owner);
        tp_owner_release(owner);
    } else if (tp_this_worker) {
        tp_this_worker->settle_pools = settle_undecided;
    }
}

static tp_owner *first_undecided(void)
{
    TP_LIST_FOREACH (&owners, node) {
        if (((tp_owner *)node)->is_undecided && ((tp_owner *)node)->is_dropped) {
            return (tp_owner *)node;
        }
    }
    return NULL;
}

static void settle_undecided(bool has_failed)
{
    for (tp_owner *owner = NULL; (owner = first_undecided());) {
        owner->is_undecided = false;
        finish(owner, has_failed);
        tp_owner_release(owner);
    }
}

static zend_never_inline void finish_despite_bailout(tp_owner *owner)
{
    zend_try
    {
        finish(owner, false);
    }
    zend_end_try();
}

void tp_owners_end_request(void)
{
    for (tp_owner *owner = NULL; (owner = (tp_owner *)owners.first);) {
        /* One that was dropped has kept its Pool object's reference. */
        owner->references += !owner->is_dropped;
        owner->is_undecided = false;
        finish_despite_bailout(owner);
        tp_owner_abandon(owner);
        tp_owner_release(owner);
    }
}

void tp_owners_after_request(void)
{
    /* PHP would go on to destroy those engines, in whatever state the fork caught them. */
    if (has_lost_threads) {
        (void)fflush(NULL);
        tp_process_exit(EG(exit_status));
    }
}
