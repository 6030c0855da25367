#include "sched/guest.h"

#include <errno.h>

#include "base/fork.h"
#include "sched/waiting.h"

static int submit(tp_address *address, tp_task *task, tp_seat *seat)
{
    tp_pool *pool = address->pool;
    bool is_from_task = !address->facts.is_actor;
    /* A task's tasks need a schedule, since only those can be taken out of the middle of the queue. */
    if (is_from_task && !task->schedule && !(task->schedule = tp_schedule_create(&(tp_schedule_options){0}, 0))) {
        return ENOMEM;
    }
    task->environment = is_from_task ? tp_handle_retain(seat->task->environment) : tp_pool_environment(pool);
    task->state |= TP_TASK_OF_GUEST;
    return tp_pool_submit_as_guest(pool, task, is_from_task);
}

static bool cancel(tp_address *address, tp_task *task)
{
    return tp_pool_cancel(address->pool, task);
}

static bool disown(tp_address *address, tp_task *task)
{
    const uint32_t cleared = TP_TASK_SUBSCRIBED_TO_END | TP_TASK_SUBSCRIBED_QUIETLY | TP_TASK_KEEPS_ORIGINALS;
    const uint32_t set = TP_TASK_SUBSCRIBED_TO_FAILURE | TP_TASK_DROPPED;
    bool is_disowned = false;
    tp_global_lock(TP_LOCK_GUESTS);
    for (uint32_t state = tp_task_state(task); !is_disowned && tp_phase_of(state) < TP_RETURNED;) {
        is_disowned = atomic_compare_exchange_weak(&task->state, &state, (state & ~cleared) | set);
    }
    if (is_disowned) {
        task->submitter = address->pool->owner;
    }
    tp_global_unlock(TP_LOCK_GUESTS);
    return is_disowned;
}

static bool start_in_place(tp_address *address, tp_task *task, tp_seat *seat, tp_job *job)
{
    (void)address;
    return tp_seat_start_in_place(seat, task, job);
}

static void finish_in_place(tp_address *address, tp_task *task, tp_seat *seat, tp_result *result)
{
    (void)address;
    tp_seat_finish_in_place(seat, task, result);
}

/* A wait that would close a circle is never recorded, so this walk always ends. */
static bool waits_for(const tp_pool *actor, const tp_pool *other)
{
    while (actor != other && actor->awaited_call && !tp_task_has_ended(actor->awaited_call)) {
        actor = actor->awaited_actor;
    }
    return actor == other;
}

static bool set_awaited(tp_address *address, tp_task *task, tp_seat *seat)
{
    if (!seat) {
        return true;
    }
    tp_global_lock(TP_LOCK_GUESTS);
    bool is_circle = task && waits_for(address->pool, seat->pool) && !tp_task_has_ended(task);
    seat->pool->awaited_call = is_circle ? NULL : task;
    seat->pool->awaited_actor = address->pool;
    tp_global_unlock(TP_LOCK_GUESTS);
    return !is_circle;
}

static bool close_actor(tp_address *address)
{
    tp_pool_close_as_guest(address->pool, true);
    return atomic_load(&address->pool->workers_present) == 0;
}

static tp_stats stats(tp_address *address)
{
    return tp_pool_stats(address->pool);
}

static void destroy(tp_handle *handle)
{
    tp_address *address = (tp_address *)handle;
    if (address->pool && address->fork_generation == tp_fork_generation) {
        /* The last reference may go while a backend's lock is held, so the backend is not called. */
        if (address->facts.is_actor) {
            tp_pool_close_as_guest(address->pool, false);
        }
        tp_pool_release(address->pool);
    }
    tp_free(TP_MEM_SCHEDULER, address, sizeof(*address));
}

static tp_address *create(uint64_t id, tp_pool *pool, const tp_address_facts *facts, const tp_guest_calls *calls)
{
    tp_address *address = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*address));
    *address = (tp_address){.calls = calls, .pool = pool, .fork_generation = tp_fork_generation, .facts = *facts};
    tp_handle_init(&address->handle, TP_HANDLE_ADDRESS, id, destroy);
    return address;
}

tp_address *tp_address_create(tp_pool *pool, const tp_address_facts *facts)
{
    static const tp_guest_calls calls = {submit,          cancel,      disown,      start_in_place,
                                         finish_in_place, set_awaited, close_actor, stats};
    pool->references++;
    if (!facts->is_actor) {
        /* Without the waker, which this may fail to start, idle worker processes only leave a little later. */
        (void)tp_waiting_prepare(pool, &(tp_schedule){0});
        pool->has_submitting_tasks = true;
    }
    return create(0, pool, facts, &calls);
}

tp_address *tp_address_create_stand_in(uint64_t id, const tp_address_facts *facts, const tp_guest_calls *calls)
{
    return create(id, NULL, facts, calls);
}

void tp_guest_wait_for_enders(void)
{
    tp_global_lock(TP_LOCK_GUESTS);
    tp_global_unlock(TP_LOCK_GUESTS);
}
