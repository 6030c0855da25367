#include "wait/suspension.h"

#include "base/fork.h"
#include "base/map.h"
#include "engine/compat.h"

typedef struct tp_suspensions {
    /* Null until the first suspension. */
    tp_waiter *waiter;
    unsigned fork_generation;
    /* `unspecific` has the waits that each wake-up of the thread resumes. */
    tp_list all, unspecific;
    /* The first suspension of each queue. The members of a queue form a ring. */
    tp_map queues;
    void (*deliver)(void);
    bool is_ending;
    /* Guards `woken` and `woken_count`. */
    tp_mutex lock;
    tp_list woken;
    size_t woken_count;
} tp_suspensions;

_Thread_local const tp_scheduler *tp_this_scheduler;
_Thread_local void (*tp_this_runner)(void);
static _Thread_local tp_suspensions thread = {.queues.category = TP_MEM_SCHEDULER};

static void set_woken(tp_suspension *self, bool is_woken)
{
    tp_suspensions *owner = self->thread;
    tp_mutex_lock(&owner->lock);
    if (tp_list_holds(&owner->woken, &self->in_woken) != is_woken) {
        (is_woken ? tp_list_append : tp_list_remove)(&owner->woken, &self->in_woken);
        owner->woken_count = is_woken ? owner->woken_count + 1 : owner->woken_count - 1;
    }
    tp_mutex_unlock(&owner->lock);
}

static void wake(tp_waiter *waiter)
{
    tp_suspension *self = tp_suspension_of(waiter);
    set_woken(self, true);
    tp_waiter_wake(self->thread->waiter);
}

/* In a forked child, a thread that is gone may hold the lock, and nothing else would wake the inherited waits. */
static void recover_from_fork(void)
{
    if (thread.fork_generation != tp_fork_generation) {
        thread.fork_generation = tp_fork_generation;
        tp_mutex_init(&thread.lock);
        thread.woken = (tp_list){0};
        thread.woken_count = 0;
        TP_LIST_FOREACH (&thread.all, node) {
            tp_suspension *inherited = TP_CONTAINER_OF(node, tp_suspension, in_all);
            inherited->in_woken = (tp_list_node){0};
            set_woken(inherited, true);
        }
    }
}

static tp_suspension *first_in(const void *queue)
{
    return tp_map_get(&thread.queues, (uintptr_t)queue);
}

static void join_queue(tp_suspension *self)
{
    tp_suspension *first = first_in(self->queue);
    self->behind = first ? first : self;
    self->ahead = first ? first->ahead : self;
    self->ahead->behind = self;
    self->behind->ahead = self;
    if (!first) {
        tp_map_add(&thread.queues, (uintptr_t)self->queue, self);
    }
}

static void leave_queue(tp_suspension *self)
{
    self->ahead->behind = self->behind;
    self->behind->ahead = self->ahead;
    if (first_in(self->queue) == self) {
        tp_map_remove(&thread.queues, (uintptr_t)self->queue);
        if (self->behind != self) {
            tp_map_add(&thread.queues, (uintptr_t)self->queue, self->behind);
            wake(&self->behind->waiter);
        }
    }
}

void tp_suspension_begin(tp_suspension *self, tp_waiter *thread_waiter, const tp_condition *condition, void *context,
                         const void *queue)
{
    if (!thread.waiter) {
        tp_mutex_init(&thread.lock);
    }
    if (thread.waiter != thread_waiter) {
        thread.waiter = thread_waiter;
    }
    recover_from_fork();
    *self = (tp_suspension){.waiter.wake = wake,
                            .scheduler = tp_this_scheduler,
                            .condition = condition,
                            .context = context,
                            .thread = &thread,
                            .queue = queue};
    tp_list_append(&thread.all, &self->in_all);
    if (queue) {
        join_queue(self);
    }
}

static void watch(tp_suspension *self)
{
    self->is_watching = true;
    self->ignores_thread_wakes = self->condition->blocked_on == TP_NOT_BLOCKED;
    self->condition->watch(self->context, &self->waiter);
    if (!self->ignores_thread_wakes) {
        tp_list_append(&thread.unspecific, &self->in_unspecific);
    }
}

static void withdraw_watch(tp_suspension *self)
{
    recover_from_fork();
    if (self->is_watching) {
        self->condition->watch(self->context, NULL);
    }
    if (self->release_watch) {
        self->release_watch(self->watch_state);
    }
    if (tp_list_holds(&thread.unspecific, &self->in_unspecific)) {
        tp_list_remove(&thread.unspecific, &self->in_unspecific);
    }
    self->release_watch = NULL;
    self->watch_state = NULL;
    self->is_watching = self->is_suspended = false;
    set_woken(self, false);
}

static void suspend(tp_suspension *self, tp_time until)
{
    self->is_suspended = true;
    zend_try
    {
        self->scheduler->suspend(self, until);
    }
    zend_catch
    {
        tp_suspension_end(self);
        zend_bailout();
    }
    zend_end_try();
}

bool tp_suspension_round(tp_suspension *self, tp_time until)
{
    bool is_ready = false;
    if (!self->queue || first_in(self->queue) == self) {
        watch(self);
        is_ready = self->condition->ready(self->context);
    }
    if (!is_ready) {
        suspend(self, until);
    }
    withdraw_watch(self);
    return is_ready;
}

void tp_suspension_end(tp_suspension *self)
{
    if (!tp_list_holds(&thread.all, &self->in_all)) {
        return;
    }
    withdraw_watch(self);
    if (self->queue) {
        leave_queue(self);
    }
    tp_list_remove(&thread.all, &self->in_all);
    if (!thread.all.first) {
        tp_map_free(&thread.queues);
    }
}

void tp_suspensions_abandon_waits(void)
{
    TP_LIST_FOREACH (&thread.all, node) {
        tp_suspension *next = TP_CONTAINER_OF(node, tp_suspension, in_all);
        if (next->condition->blocked_on >= TP_BLOCKED_ON_ACTOR) {
            next->is_abandoned = true;
            wake(&next->waiter);
        }
    }
}

void tp_suspensions_fail_waits(const char *deadlock)
{
    TP_LIST_FOREACH (&thread.all, node) {
        tp_suspension *next = TP_CONTAINER_OF(node, tp_suspension, in_all);
        if (!next->scheduler->is_for_lanes) {
            next->deadlock = deadlock;
            wake(&next->waiter);
        }
    }
}

static tp_suspension *take_woken(size_t *left)
{
    tp_mutex_lock(&thread.lock);
    tp_list_node *node = thread.woken.first;
    if (node) {
        tp_list_remove(&thread.woken, node);
        thread.woken_count--;
    }
    *left = TP_MIN(*left - 1, thread.woken_count);
    tp_mutex_unlock(&thread.lock);
    return node ? TP_CONTAINER_OF(node, tp_suspension, in_woken) : NULL;
}

static void resume_woken(void)
{
    recover_from_fork();
    if (thread.deliver) {
        thread.deliver();
    }
    if (atomic_exchange(&thread.waiter->abandoned, false)) {
        tp_suspensions_abandon_waits();
    }
    TP_LIST_FOREACH (&thread.unspecific, node) {
        set_woken(TP_CONTAINER_OF(node, tp_suspension, in_unspecific), true);
    }
    /* Those that are woken from now on wait for the next dispatch, so that busy fibers cannot keep this one going. */
    size_t left = SIZE_MAX;
    while (left && !EG(exception)) {
        tp_suspension *next = take_woken(&left);
        if (next && next->is_suspended) {
            next->is_suspended = false;
            next->scheduler->resume(next);
        }
    }
    if (left) {
        tp_waiter_wake(thread.waiter);
    }
}

void tp_suspensions_dispatch(void)
{
    if (thread.all.first) {
        resume_woken();
    }
    if (tp_this_runner && !EG(exception)) {
        tp_this_runner();
    }
}

void tp_suspensions_set_runner(void (*run)(void))
{
    tp_this_runner = run;
}

bool tp_suspensions_are_woken(void)
{
    if (!thread.all.first) {
        return false;
    }
    tp_mutex_lock(&thread.lock);
    bool are_woken = thread.woken_count != 0;
    tp_mutex_unlock(&thread.lock);
    return are_woken;
}

void tp_suspensions_set_delivery(void (*deliver)(void))
{
    thread.deliver = deliver;
}

bool tp_suspensions_exist(void)
{
    return thread.all.first != NULL;
}

tp_blocked_on tp_suspensions_blocked_on(void)
{
    tp_blocked_on result = TP_NOT_BLOCKED;
    TP_LIST_FOREACH (&thread.all, node) {
        const tp_suspension *next = TP_CONTAINER_OF(node, tp_suspension, in_all);
        if (!next->is_suspended || next->condition->blocked_on == TP_NOT_BLOCKED) {
            return TP_NOT_BLOCKED;
        }
        result = TP_MAX(result, next->condition->blocked_on);
    }
    return result;
}

void tp_suspensions_end_request(void)
{
    thread.is_ending = true;
    for (tp_list_node *node = thread.all.last, *previous = NULL; node; node = previous) {
        tp_suspension *next = TP_CONTAINER_OF(node, tp_suspension, in_all);
        previous = node->previous;
        if (!next->scheduler->is_for_lanes) {
            tp_suspension_end(next);
        }
    }
    thread.is_ending = false;
    tp_this_scheduler = NULL;
}

bool tp_suspensions_are_ending(void)
{
    return thread.is_ending;
}
