/*
 * Finds waits that can never end. A family is the pools of one script's thread and all pools nested in their workers.
 * That thread looks while it is waiting itself. If every worker of the family is blocked too, it tries these in turn:
 *
 * 1. The waits for channels and actors in draining pools (those whose owner waits for them to finish) are abandoned,
 *    and throw.
 * 2. If nothing changes for a while, and no task waits for a channel, some actors wait in a circle. The waits for
 *    actors are abandoned in the actors, and in the pools that those made.
 * 3. If still nothing changes, the script's own wait throws.
 *
 * The last two need the pause because a result that is on its way from a worker process makes a family look stuck.
 */
#ifndef TP_SCHED_DEADLOCK_H
#define TP_SCHED_DEADLOCK_H

#include "sched/pool.h"

/* What a script's thread remembers from one look to the next. It starts out zeroed. */
typedef struct {
    uint64_t changes;
    /* The looks that have found no change since the last step, and the times of the first and the last of them. */
    unsigned looks;
    tp_time first_at, last_at;
    bool has_outwaited_polls, has_tried_actors;
} tp_deadlock_search;

typedef enum {
    TP_DEADLOCK_UNSURE,
    /* Waits in a draining pool were abandoned. More may follow, so the next look should come soon. */
    TP_DEADLOCK_ENDING,
    TP_DEADLOCK_CERTAIN,
} tp_deadlock_verdict;

/* True if all the family's workers were blocked at one instant. It then adds to the report what they wait for. */
bool tp_family_is_stuck(tp_waiter *root, tp_stuck_report *report);
/* Takes the next step, for a family that is stuck while its root cannot go on either. */
tp_deadlock_verdict tp_family_resolve(tp_waiter *root, const tp_stuck_report *report, tp_deadlock_search *search);
/* Abandons the waits in the pools of that scope. Returns false if there is no such pool. */
bool tp_family_abandon_waits(tp_waiter *root, tp_abandon_scope scope);
/* Any thread calls this when it has given up an abandoned wait, so that the search sees that its step had an effect. */
void tp_deadlock_note_abandoned(void);

#endif
