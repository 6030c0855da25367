#include "sched/deadlock.h"

#include "sched/sizer.h"

/* A family must be seen unchanged this often, and for this long, before the next step. */
#define FEWEST_LOOKS 4
#define SHORTEST_STANDSTILL (400 * TP_MILLISECOND)
/* After a longer gap between two looks, the script has been doing something else. */
#define LONGEST_GAP TP_SECOND

typedef struct {
    tp_waiter *root;
    bool is_stuck;
    tp_stuck_report report;
} inspection;

typedef struct {
    tp_waiter *root;
    tp_abandon_scope scope;
    bool has_marked, has_found;
} abandonment;

static _Atomic uint64_t abandoned_count;

void tp_deadlock_note_abandoned(void)
{
    abandoned_count++;
}

static void inspect(tp_pool *pool, void *context)
{
    inspection *state = context;
    if (pool->root != state->root) {
        return;
    }
    /* A pool with a task in a backoff is not stuck, because the backoff ends without any thread's help. */
    if (atomic_load(&pool->backoff_count) || tp_sizer_has_work(pool)) {
        state->is_stuck = false;
    }
    state->report.has_queued |= tp_pool_has_queued(pool);
    state->report.changes += (uint64_t)(pool->retries + pool->restarts) + pool->draining;
    for (unsigned i = 0; i < pool->started_count; i++) {
        tp_seat *seat = &pool->seats[i];
        state->report.changes += (uint64_t)(seat->taken + seat->completed + seat->failed + seat->cancelled);
        if (atomic_load(&seat->left)) {
            state->report.wake_ups += (uint64_t)1 << 32;
        } else if (!pool->backend->is_stuck(seat, &state->report)) {
            state->is_stuck = false;
        }
    }
}

bool tp_family_is_stuck(tp_waiter *root, tp_stuck_report *report)
{
    /* Workers that were asleep in two passes, and did not run in between, were all asleep at once. */
    inspection first = {.root = root, .is_stuck = true};
    inspection second = first;
    tp_pools_visit(inspect, &first);
    if (first.is_stuck) {
        tp_pools_visit(inspect, &second);
    }
    tp_stuck_report_add(report, &second.report);
    report->changes += abandoned_count;
    return first.is_stuck && second.is_stuck && first.report.wake_ups == second.report.wake_ups;
}

static bool is_ending(tp_pool *pool)
{
    while (pool && !atomic_load(&pool->draining) && !pool->owner->holds_up_ending) {
        pool = pool->outer;
    }
    return pool != NULL;
}

static bool is_in_actor(const tp_pool *pool)
{
    while (pool && !pool->is_actor) {
        pool = pool->outer;
    }
    return pool != NULL;
}

static void clear_mark(tp_pool *pool, void *context)
{
    if (pool->root == ((abandonment *)context)->root) {
        pool->owner->holds_up_ending = false;
    }
}

/* A pool cannot end before the inputs of its waiting tasks have, so the pools of those count as ending too. */
static void mark_inputs(tp_pool *pool, void *context)
{
    abandonment *state = context;
    if (pool->root != state->root || !is_ending(pool)) {
        return;
    }
    tp_schedules_lock();
    TP_LIST_FOREACH (&pool->waiting, node) {
        const tp_schedule *schedule = TP_CONTAINER_OF(node, tp_schedule, node);
        for (uint32_t i = 0; i < schedule->input_count; i++) {
            tp_task *input = schedule->inputs[i].task;
            if (input && !tp_task_has_ended(input) && !atomic_exchange(&input->submitter->holds_up_ending, true)) {
                state->has_marked = true;
            }
        }
    }
    tp_schedules_unlock();
}

static void abandon(tp_pool *pool, void *context)
{
    abandonment *state = context;
    tp_abandon_scope scope = state->scope;
    if (pool->root != state->root) {
        return;
    }
    if ((scope == TP_ABANDON_IN_ENDING && is_ending(pool)) || (scope == TP_ABANDON_IN_ACTORS && is_in_actor(pool))) {
        scope = TP_ABANDON_EVERYWHERE;
    }
    for (unsigned i = 0; i < pool->started_count; i++) {
        if (!atomic_load(&pool->seats[i].left)) {
            state->has_found |= scope == TP_ABANDON_EVERYWHERE;
            pool->backend->abandon(&pool->seats[i], scope);
        }
    }
}

bool tp_family_abandon_waits(tp_waiter *root, tp_abandon_scope scope)
{
    abandonment state = {.root = root, .scope = scope};
    do {
        state.has_marked = false;
        tp_pools_visit(mark_inputs, &state);
    } while (state.has_marked);
    tp_pools_visit(abandon, &state);
    tp_pools_visit(clear_mark, &state);
    return state.has_found;
}

/* Counts one more look, and returns whether the next step is due. */
static bool has_stood_still(tp_deadlock_search *search, uint64_t changes)
{
    tp_time now = tp_now();
    if (changes != search->changes || now - search->last_at > LONGEST_GAP) {
        *search = (tp_deadlock_search){.changes = changes};
    }
    search->first_at = search->looks++ ? search->first_at : now;
    search->last_at = now;
    bool is_due = search->looks >= FEWEST_LOOKS && now - search->first_at >= SHORTEST_STANDSTILL;
    search->looks = is_due ? 0 : search->looks;
    return is_due;
}

tp_deadlock_verdict tp_family_resolve(tp_waiter *root, const tp_stuck_report *report, tp_deadlock_search *search)
{
    bool is_due = has_stood_still(search, report->changes);
    /* A worker that polls may be about to find what it looks for, so even the first step needs the pause. */
    if (report->is_polling && !search->has_outwaited_polls) {
        search->has_outwaited_polls = is_due;
        tp_family_abandon_waits(root, TP_ABANDON_NOWHERE);
        return TP_DEADLOCK_UNSURE;
    }
    /* Only looks at a family that cannot go on by itself count towards the last two steps. */
    search->looks = report->may_end_by_itself ? 0 : search->looks;
    if (!is_due || report->may_end_by_itself) {
        return tp_family_abandon_waits(root, TP_ABANDON_IN_ENDING) ? TP_DEADLOCK_ENDING : TP_DEADLOCK_UNSURE;
    }
    if (report->blocked_on == TP_BLOCKED_ON_ACTOR && !search->has_tried_actors) {
        search->has_tried_actors = true;
        tp_family_abandon_waits(root, TP_ABANDON_IN_ACTORS);
        return TP_DEADLOCK_UNSURE;
    }
    return TP_DEADLOCK_CERTAIN;
}
