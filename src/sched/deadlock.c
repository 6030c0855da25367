#include "sched/deadlock.h"

#include "sched/sizer.h"

typedef struct {
    tp_waiter *root;
    bool stuck, everywhere, found_ending;
    uint64_t progress;
} search;

static void inspect(tp_pool *pool, void *context)
{
    search *state = context;
    /* A pool with a task in a backoff is not stuck, because the backoff ends without any thread's help. */
    if (pool->root == state->root && atomic_load(&pool->backoff_count)) {
        state->stuck = false;
    }
    if (pool->root == state->root && tp_sizer_has_work(pool)) {
        state->stuck = false;
    }
    for (unsigned i = 0; pool->root == state->root && i < pool->started_count; i++) {
        tp_seat *seat = &pool->seats[i];
        if (atomic_load(&seat->left)) {
            state->progress += (uint64_t)1 << 32;
        } else if (!pool->backend->is_stuck(seat, &state->progress)) {
            state->stuck = false;
        }
    }
}

bool tp_family_is_stuck(tp_waiter *root)
{
    /* Workers that were asleep in two passes, and did not run in between, were all asleep at once. */
    search first = {.root = root, .stuck = true};
    search second = first;
    tp_pools_visit(inspect, &first);
    if (first.stuck) {
        tp_pools_visit(inspect, &second);
    }
    return first.stuck && second.stuck && first.progress == second.progress;
}

static bool is_ending(tp_pool *pool)
{
    while (pool && !atomic_load(&pool->draining) && !pool->owner->holds_up_ending) {
        pool = pool->outer;
    }
    return pool != NULL;
}

static void clear_mark(tp_pool *pool, void *context)
{
    if (pool->root == ((search *)context)->root) {
        pool->owner->holds_up_ending = false;
    }
}

/* A pool cannot end before the inputs of its waiting tasks have, so the pools of those count as ending too. */
static void mark_inputs(tp_pool *pool, void *context)
{
    search *state = context;
    if (pool->root != state->root || !is_ending(pool)) {
        return;
    }
    tp_schedules_lock();
    TP_LIST_FOREACH (&pool->waiting, node) {
        const tp_schedule *schedule = TP_CONTAINER_OF(node, tp_schedule, node);
        for (uint32_t i = 0; i < schedule->input_count; i++) {
            tp_task *input = schedule->inputs[i].task;
            if (input && !tp_task_has_ended(input) && !atomic_exchange(&input->submitter->holds_up_ending, true)) {
                state->progress++;
            }
        }
    }
    tp_schedules_unlock();
}

static void abandon(tp_pool *pool, void *context)
{
    search *state = context;
    for (unsigned i = 0; pool->root == state->root && i < pool->started_count; i++) {
        if (!atomic_load(&pool->seats[i].left)) {
            bool own = state->everywhere || is_ending(pool);
            state->found_ending |= own;
            pool->backend->abandon(&pool->seats[i], own);
        }
    }
}

bool tp_family_abandon_waits(tp_waiter *root, bool everywhere)
{
    search state = {.root = root, .everywhere = everywhere};
    do {
        state.progress = 0;
        tp_pools_visit(mark_inputs, &state);
    } while (state.progress);
    tp_pools_visit(abandon, &state);
    tp_pools_visit(clear_mark, &state);
    return state.found_ending;
}
