/*
 * A lock that a thread can give up waiting for. It is for a holder that may block for ever, as in a write to a full
 * pipe. All zeroes is a free turn, and every turn is free in a forked child.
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

/* While it waits, it asks `gives_up`, which may be null, ten times a second. False if it gave up. */
bool tp_turn_take(tp_turn *turn, bool (*gives_up)(void *), void *context);
void tp_turn_end(tp_turn *turn);

#endif
