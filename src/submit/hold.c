#include "submit/hold.h"

#include "engine/script.h"
#include "submit/environment.h"
#include "submit/subscription.h"

static _Thread_local tp_list holds;

const tp_list *tp_holds(void)
{
    return &holds;
}

void tp_hold_init(tp_hold *hold, const tp_hold_calls *calls)
{
    hold->calls = calls;
    hold->submitter.completions = tp_own_completions();
    hold->fork_generation = tp_fork_generation;
    hold->references = 1;
    hold->follows_failure = tp_script_has_failed();
    tp_list_append(&holds, &hold->node);
}

void tp_hold_leave(tp_hold *hold)
{
    if (tp_list_holds(&holds, &hold->node)) {
        tp_list_remove(&holds, &hold->node);
        hold->is_closed = true;
        tp_task_supply_free(&hold->supply);
        hold->calls->leave(hold);
        tp_subscriptions_deliver();
    }
}

void tp_hold_release(tp_hold *hold)
{
    if (--hold->references) {
        return;
    }
    for (tp_task *task = NULL; tp_hold_is_alive(hold) && (task = hold->first_to_clean_up);) {
        hold->first_to_clean_up = task->next_completion;
        tp_task_release(task, TP_TASK_KEPT_BY_COMPLETION);
    }
    if (tp_hold_is_alive(hold)) {
        tp_submitter_close_bell(&hold->submitter);
    }
    zend_object *deferred = hold->deferred;
    hold->calls->destroy(hold);
    if (deferred) {
        OBJ_RELEASE(deferred);
    }
}

bool tp_hold_require_alive(const tp_hold *hold)
{
    if (!tp_hold_is_alive(hold)) {
        zend_throw_exception(tp_errors.closed_exception, "The pool belongs to the process that forked this one", 0);
    }
    return tp_hold_is_alive(hold);
}

void tp_hold_throw_closed(const tp_hold *hold)
{
    zend_throw_exception(tp_errors.closed_exception, hold->is_actor ? "The actor is closed" : "The pool is closed", 0);
}

bool tp_hold_require_owner(const tp_hold *hold, const char *what)
{
    if (hold->is_guest) {
        zend_throw_error(NULL, "%s cannot be used on a pool inside its own tasks, but only where the pool was made",
                         what);
    }
    return !hold->is_guest;
}

bool tp_hold_require_workers(const tp_hold *hold, const char *what)
{
    if (hold->is_connected) {
        zend_throw_error(NULL, "%s cannot be used on a connected pool, whose workers are the server's", what);
    }
    return !hold->is_connected && tp_hold_require_owner(hold, what);
}

static bool has_room(void *context)
{
    tp_hold *hold = context;
    return hold->is_closed || hold->calls->has_room(hold);
}

static void watch_for_room(void *context, tp_waiter *waiter)
{
    tp_hold *hold = context;
    hold->calls->watch_room(hold, waiter != NULL);
}

bool tp_hold_wait_for_room(tp_hold *hold)
{
    static const tp_condition room = {has_room, watch_for_room, TP_BLOCKED_ON_POOL};
    return tp_hold_require_open(hold) &&
           (!hold->is_bounded ||
            (tp_block_in_queue(&room, hold, TP_NEVER, hold) == TP_WAIT_READY && tp_hold_require_open(hold)));
}

static void publish(tp_handle *environment)
{
    TP_LIST_FOREACH (&holds, node) {
        tp_hold *hold = (tp_hold *)node;
        hold->published_id = environment ? environment->id : 0;
        if (environment && tp_hold_is_alive(hold) && hold->calls->set_environment) {
            hold->calls->set_environment(hold, environment);
        }
    }
}

tp_task *tp_hold_submit(tp_hold *hold, tp_message *arguments, tp_schedule *schedule, tp_label *label, uint32_t items,
                        uint32_t flags, int worker)
{
    /* A guest's task gets the environment of the task that submits it, or the actor's latest; a served task the
     * server's. */
    bool has_other_environment = hold->is_guest || hold->is_connected;
    tp_handle *environment = has_other_environment ? NULL : tp_environment_current();
    /* Encoding the task and capturing the environment can run user code, which may have closed the pool. */
    bool may_submit = (environment || has_other_environment) && tp_hold_require_open(hold);
    tp_task *task = may_submit ? tp_task_create_from(&hold->supply) : NULL;
    if (!task) {
        tp_message_free(arguments);
        tp_schedule_free(schedule);
        tp_throw_out_of_memory();
        return NULL;
    }
    /*
     * Every pool gets the new environment, because this task may send an object of a new class to another pool's task.
     */
    if (environment && TP_UNLIKELY(environment->id != hold->published_id)) {
        publish(environment);
    }
    TP_POKE(task->state, TP_PEEK(task->state) | flags);
    task->items = items;
    task->arguments = *arguments;
    task->schedule = schedule;
    task->environment = tp_handle_retain(environment);
    task->label = tp_handle_retain(&label->handle);
    task->label_index = label->index;
    if (!hold->calls->submit(hold, task, worker)) {
        tp_task_free(task);
        tp_throw_out_of_memory();
        return NULL;
    }
    return task;
}

void tp_holds_publish_environment(void)
{
    publish(holds.first ? tp_environment_current() : NULL);
}
