/*
 * A turn is a lock that a thread can give up waiting for. Use it where the thread that has the lock may block for ever,
 * as in a write to a full pipe. A zeroed tp_turn is free, and every turn is free in a forked process.
 */
#ifndef TP_BASE_TURN_H
#define TP_BASE_TURN_H

#include "base/list.h"

/* Guarded by TP_LOCK_TURNS. */
typedef struct {
    bool is_taken;
    unsigned fork_generation;
    tp_list waiters;
} tp_turn;

/* Waits for the turn, and meanwhile calls `gives_up`, which may be null, ten times a second. False if that said yes. */
bool tp_turn_take(tp_turn *turn, bool (*gives_up)(void *), void *context);
void tp_turn_end(tp_turn *turn);

#endif
