#include "submit/group.h"

#include "base/fork.h"
#include "submit/cleanup.h"
#include "submit/task_wait.h"

/* await_all() subscribes to the other futures' failures only once a wait has lasted this long. */
#define SUBSCRIBE_AFTER TP_MILLISECOND

typedef struct member {
    tp_subscription subscription;
    tp_group *group;
    tp_future *future;
    struct member *next_ended;
} member;

struct tp_group {
    member *first_ended, *last_ended;
    /* A task whose end also ends the wait, or null. */
    tp_task *awaited;
    /* The waiter of the suspended wait for this group, or null. */
    tp_waiter *waiter;
    unsigned fork_generation;
    /* The members before `first_unfinished` have all ended. */
    uint32_t count, first_unfinished;
    member members[];
};

static void note_end(tp_subscription *subscription, tp_task *task)
{
    (void)task;
    member *ended = (member *)subscription;
    tp_group *group = ended->group;
    *(group->first_ended ? &group->last_ended->next_ended : &group->first_ended) = ended;
    group->last_ended = ended;
    if (group->waiter) {
        tp_waiter_wake(group->waiter);
    }
}

tp_group *tp_group_create(HashTable *futures, uint32_t subscription)
{
    zval *value = NULL;
    tp_group *group = safe_emalloc(zend_hash_num_elements(futures), sizeof(member), sizeof(tp_group));
    *group = (tp_group){.fork_generation = tp_fork_generation};
    ZEND_HASH_FOREACH_VAL (futures, value) {
        member *added = &group->members[group->count++];
        *added = (member){.subscription.on_end = note_end, .group = group, .future = tp_future_of(value)};
        if (!tp_subscribe(added->future->task, &added->subscription, subscription)) {
            note_end(&added->subscription, NULL);
        }
    }
    ZEND_HASH_FOREACH_END();
    return group;
}

void tp_group_free(tp_group *group)
{
    for (uint32_t i = 0; i < group->count; i++) {
        tp_unsubscribe(&group->members[i].subscription);
    }
    efree(group);
}

static bool can_go_on(const tp_group *group)
{
    return group->first_ended || (group->awaited && tp_task_has_ended(group->awaited));
}

static bool has_news(void *group)
{
    return tp_holds_need_cleanup() || can_go_on(group);
}

static void subscribe_to_awaited(void *context, tp_waiter *waiter)
{
    tp_group *group = context;
    group->waiter = tp_suspension_of(waiter) ? waiter : NULL;
    if (group->awaited) {
        tp_subscribe_waiter(group->awaited, waiter);
    }
    tp_ignore_thread_wakes(waiter);
}

static bool visit_members(void *context, tp_task_visitor visit, void *visitor_context)
{
    tp_group *group = context;
    for (uint32_t i = group->first_unfinished; i < group->count; i++) {
        tp_task *task = group->members[i].future->task;
        group->first_unfinished += i == group->first_unfinished && tp_task_has_ended(task);
        if (visit(task, visitor_context)) {
            return true;
        }
    }
    return false;
}

/* False with an exception. */
static bool wait_for_group(tp_group *group, tp_time deadline)
{
    static const tp_condition news = {has_news, subscribe_to_awaited, TP_BLOCKED_ON_POOL};
    while (!can_go_on(group) && !EG(exception)) {
        if (group->fork_generation != tp_fork_generation) {
            zend_throw_exception(tp_errors.closed_exception, "The tasks belong to the process that forked this one", 0);
            break;
        }
        tp_tasks_wait wait = {&news, group, group->awaited, visit_members, deadline, 0};
        if (tp_tasks_block(&wait) == TP_WAIT_READY) {
            tp_holds_clean_up();
        }
        /*
         * The deadline is checked even if tp_block() did not time out, because a signal handler that uses a pool can
         * make every round end early.
         */
        if (!EG(exception) && !can_go_on(group) && tp_now() >= deadline) {
            zend_throw_exception(tp_errors.timeout_exception, "The wait timed out; the tasks go on", 0);
        }
    }
    return !EG(exception);
}

static member *take_ended(tp_group *group)
{
    member *ended = group->first_ended;
    group->first_ended = ended ? ended->next_ended : NULL;
    return ended;
}

bool tp_group_next(tp_group *group, tp_time deadline, uint32_t *place)
{
    bool has_ended = wait_for_group(group, deadline);
    if (has_ended) {
        *place = (uint32_t)(take_ended(group) - group->members);
    }
    return has_ended;
}

/* Returns the future whose outcome is next: this one, or another that has failed. Null with an exception. */
static tp_future *wait_for_one(HashTable *futures, tp_future *future, tp_time deadline, tp_group **group)
{
    /* A task's wait for its own tasks needs the group at once, to find those that it can run meanwhile. */
    if (!*group && !tp_task_has_ended(future->task) &&
        ((future->hold->is_guest && !future->hold->is_actor) ||
         tp_task_wait(future->task, TP_MIN(deadline, tp_now() + SUBSCRIBE_AFTER)) == TP_WAIT_TIMED_OUT)) {
        *group = tp_group_create(futures, TP_TASK_SUBSCRIBED_TO_FAILURE);
    }
    while (*group && !tp_task_has_ended(future->task)) {
        (*group)->awaited = future->task;
        if (!wait_for_group(*group, deadline)) {
            return NULL;
        }
        for (const member *ended = NULL; (ended = take_ended(*group));) {
            if (tp_task_phase(ended->future->task) != TP_RETURNED) {
                return ended->future;
            }
        }
    }
    return EG(exception) ? NULL : future;
}

/* The caller gets the first failure and can still ask each future for its own, so the others give no warning. */
static void observe_all(HashTable *futures)
{
    zval *value = NULL;
    ZEND_HASH_FOREACH_VAL (futures, value) {
        tp_future_observe(tp_future_of(value));
    }
    ZEND_HASH_FOREACH_END();
}

bool tp_await_all(HashTable *futures, tp_time deadline, zval *results)
{
    zend_ulong index = 0;
    zend_string *key = NULL;
    zval *value = NULL;
    tp_group *group = NULL;
    array_init_size(results, zend_hash_num_elements(futures));
    ZEND_HASH_FOREACH_KEY_VAL (futures, index, key, value) {
        zval result;
        tp_future *next = wait_for_one(futures, tp_future_of(value), deadline, &group);
        if (!next) {
            break;
        }
        if (!tp_future_result(next, &result)) {
            observe_all(futures);
            break;
        }
        if (key) {
            zend_hash_add_new(Z_ARR_P(results), key, &result);
        } else {
            zend_hash_index_add(Z_ARR_P(results), index, &result);
        }
    }
    ZEND_HASH_FOREACH_END();
    if (group) {
        tp_group_free(group);
    }
    return !EG(exception);
}
