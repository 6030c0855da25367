#include "base/turn.h"

#include "base/fork.h"
#include "base/parker.h"

#define ASKING_PERIOD (100 * TP_MILLISECOND)

typedef struct {
    tp_list_node node;
    tp_parker parker;
} waiter;

static void lock(tp_turn *turn)
{
    tp_global_lock(TP_LOCK_TURNS);
    if (turn->fork_generation != tp_fork_generation) {
        *turn = (tp_turn){.fork_generation = tp_fork_generation};
    }
}

/* Returns once the turn is free or the caller gives up. TP_LOCK_TURNS is held, except while the thread sleeps. */
static void wait_until_free(tp_turn *turn, bool (*gives_up)(void *), void *context)
{
    waiter self = {0};
    tp_time asks_at = gives_up ? tp_now() + ASKING_PERIOD : TP_NEVER;
    tp_parker_init(&self.parker);
    tp_list_append(&turn->waiters, &self.node);
    for (bool has_given_up = false; turn->is_taken && !has_given_up;) {
        tp_global_unlock(TP_LOCK_TURNS);
        tp_park(&self.parker, asks_at);
        if (gives_up && tp_now() >= asks_at) {
            has_given_up = gives_up(context);
            asks_at = tp_now() + ASKING_PERIOD;
        }
        tp_global_lock(TP_LOCK_TURNS);
    }
    tp_list_remove(&turn->waiters, &self.node);
    tp_parker_destroy(&self.parker);
}

bool tp_turn_take(tp_turn *turn, bool (*gives_up)(void *), void *context)
{
    lock(turn);
    if (turn->is_taken) {
        wait_until_free(turn, gives_up, context);
    }
    bool was_free = !turn->is_taken;
    turn->is_taken = true;
    tp_global_unlock(TP_LOCK_TURNS);
    return was_free;
}

void tp_turn_end(tp_turn *turn)
{
    lock(turn);
    turn->is_taken = false;
    if (turn->waiters.first) {
        tp_unpark(&TP_CONTAINER_OF(turn->waiters.first, waiter, node)->parker);
    }
    tp_global_unlock(TP_LOCK_TURNS);
}
