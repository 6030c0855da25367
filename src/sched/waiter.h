/*
 * A waiter is the object on which a thread parks, and a watch list has the waiters to wake when something changes. A
 * thread registers its watch, checks its condition again, and only then parks, so it misses no change.
 */
#ifndef TP_SCHED_WAITER_H
#define TP_SCHED_WAITER_H

#include "base/bell.h"
#include "base/list.h"
#include "base/parker.h"
#include "sched/spin.h"

/* Where there are several waits, the highest value stands for all. The last two kinds can be abandoned. */
typedef enum {
    /* Running, or sure to wake by itself. */
    TP_NOT_BLOCKED,
    TP_BLOCKED_ON_POOL,
    TP_BLOCKED_ON_ACTOR,
    TP_BLOCKED_ON_CHANNEL,
} tp_blocked_on;

/* Why a blocked thread may wake with no help from another. */
typedef enum {
    TP_WAKES_NEVER,
    /* It looks again and again for a change that would not wake it. */
    TP_WAKES_TO_POLL,
    /* A distant timeout may end its wait, or a callback of its event loop. */
    TP_WAKES_LATER,
} tp_self_waking;

/* What the search for deadlocks has learned of blocked workers. It has no pointers, so a process can share it. */
typedef struct {
    /*
     * The first changes whenever a worker has run. The second changes only when a task starts, ends or gives up a wait,
     * or a pool begins to drain.
     */
    uint64_t wake_ups, changes;
    tp_blocked_on blocked_on;
    bool is_polling, may_end_by_itself, has_queued;
} tp_stuck_report;

/*
 * Each thread that runs PHP has a waiter, and so has each suspended wait. A waiter must outlive everything that may
 * wake it.
 */
typedef struct tp_waiter {
    tp_parker parker;
    /* Null for a thread. For a suspended wait this does the waking, and the other fields are unused. */
    void (*wake)(struct tp_waiter *waiter);
    /* For a thread that sleeps in an event loop. While the bell is armed, the next wake-up rings it. */
    tp_bell bell;
    _Atomic bool is_bell_armed;
    _Atomic unsigned ringers;
    /* For the search for deadlocks. */
    _Atomic tp_blocked_on blocked_on;
    _Atomic tp_self_waking self_waking;
    _Atomic uint64_t wake_ups;
    /* Set when the thread's wait is found to be a deadlock. The waiting thread clears it. */
    _Atomic bool abandoned;
    TP_LINE_GAP(gap);
    tp_spinner spinner;
} tp_waiter;

typedef struct {
    /* This may consume what it finds, because it is not called again once it has returned true. */
    bool (*ready)(void *context);
    /* Asks that the waiter be woken when ready() may have changed, or (null) withdraws that. */
    void (*watch)(void *context, tp_waiter *waiter);
    tp_blocked_on blocked_on;
} tp_condition;

/* A request to be told, once, of the next change. */
typedef struct tp_watch {
    tp_list_node node;
    /* Runs on the notifying thread with the list's lock held. */
    void (*wake)(void *target);
    void *target;
} tp_watch;

typedef struct {
    tp_mutex lock;
    tp_list watches;
    _Atomic bool watched;
} tp_watch_list;

/*
 * Parks once, unless the condition holds, and says whether it holds afterwards. Nothing stays registered, so the
 * caller may run anything before the next round. `open_ended`: only another thread can end the whole wait.
 */
bool tp_wait_round(tp_waiter *waiter, const tp_condition *condition, void *context, tp_time until, bool open_ended);
void tp_waiter_wake(void *waiter);
/* Tells the search for deadlocks that the waiter's thread is no longer blocked. */
void tp_waiter_note_running(tp_waiter *waiter);
/* Whether the thread sleeps until another acts. Adds to the report what it waits for. */
bool tp_waiter_is_stuck(tp_waiter *waiter, tp_stuck_report *report);
void tp_stuck_report_add(tp_stuck_report *report, const tp_stuck_report *part);
/* Ends the thread's wait, if that is for a channel or an actor. */
void tp_waiter_abandon(tp_waiter *waiter);

/* These three are for the waiter's own thread. Opening and silencing arm the bell. */
bool tp_waiter_open_bell(tp_waiter *waiter);
void tp_waiter_silence_bell(tp_waiter *waiter);
/* `is_inherited`: the process has forked since the bell was opened, so the threads that may have rung it are gone. */
void tp_waiter_close_bell(tp_waiter *waiter, bool is_inherited);

void tp_watch_list_init(tp_watch_list *list);
/* Adding a watch that is listed, or removing one that is not, does nothing. */
void tp_watch_add(tp_watch_list *list, tp_watch *watch);
void tp_watch_remove(tp_watch_list *list, tp_watch *watch);
/* This and tp_watch_list_notify() wake and remove every watch, and return how many there were. */
unsigned tp_watch_list_wake(tp_watch_list *list);

/* The change must have been made by a sequentially consistent write before this call. */
static inline unsigned tp_watch_list_notify(tp_watch_list *list)
{
    return atomic_load(&list->watched) ? tp_watch_list_wake(list) : 0;
}

#endif
