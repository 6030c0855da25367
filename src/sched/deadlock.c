#include "sched/deadlock.h"

typedef struct {
    tp_waiter *root;
    bool stuck, everywhere, found_ending;
    uint64_t progress;
} search;

static void inspect(tp_pool *pool, void *context)
{
    search *state = context;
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
    while (pool && !atomic_load(&pool->draining)) {
        pool = pool->outer;
    }
    return pool != NULL;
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
    tp_pools_visit(abandon, &state);
    return state.found_ending;
}
