/* The workers' side of a pool. One thread at a time acts for a seat: the worker itself, or a process's supervisor. */
#ifndef TP_SCHED_SEAT_H
#define TP_SCHED_SEAT_H

#include "sched/pool.h"

typedef enum {
    TP_ORDER_NONE,
    TP_ORDER_RUN,
    /* Start afresh, then ask again. */
    TP_ORDER_RENEW,
    TP_ORDER_LEAVE,
} tp_order;

/* What a worker sees of a task. The pointers are valid until the worker finishes the job. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    tp_handle *environment;
    tp_time submitted_at;
    uint32_t run, items;
} tp_job;

typedef struct {
    tp_phase phase;
    /* The worker starts afresh next. */
    bool restarts;
    tp_metrics metrics;
    tp_message outcome;
} tp_result;

/* A broken seat gets no job: these fail the tasks that it takes. */
tp_order tp_seat_try_take(tp_seat *seat, tp_job *job);
tp_order tp_seat_take(tp_seat *seat, tp_job *job);
/* Describes the task that the seat has taken. */
void tp_seat_job(tp_seat *seat, tp_job *job);
/*
 * Ends the seat's task, and takes over the result's outcome. Unless the worker restarts, the seat must ask for a task
 * next, because a retry or a dependent may have been queued for it.
 */
void tp_seat_finish(tp_seat *seat, tp_result *result);
/*
 * For a task with a schedule that the seat's task has submitted and waits for. False if it is not queued. The seat
 * keeps its own task meanwhile, and the job has that task's run, so that a stop of the outer task stops both.
 */
bool tp_seat_start_in_place(tp_seat *seat, tp_task *task, tp_job *job);
void tp_seat_finish_in_place(tp_seat *seat, tp_task *task, tp_result *result);
/* Whether the seat's task has been cancelled, or is past its timeout. */
bool tp_seat_is_stopped(tp_seat *seat);
/* Fails the running task as timed out, unless it will be retried. Any thread, provided that the seat cannot finish it
 * meanwhile. */
void tp_seat_expire(tp_seat *seat);
/* The same for the task of any of the seat's lanes. */
void tp_seat_expire_task(tp_seat *seat, tp_task *task);
/*
 * Offers the seat's task, which its worker never began, to every seat. False if the seat still has it: it has ended,
 * it is for this worker alone or an actor's call, or memory ran out. If true, the caller wakes a worker once it holds
 * no lock.
 */
bool tp_seat_requeue(tp_seat *seat);

/* Marks the seat as broken (see health.h), and takes over the cause. TP_ORDER_RENEW also restores a seat. */
void tp_seat_break(tp_seat *seat, tp_failure *cause, bool warns);
void tp_seat_restore(tp_seat *seat);
/* Fails a broken seat's task with the cause. */
void tp_seat_refuse(tp_seat *seat);

/*
 * True if the pool is closed and nothing is queued for the seat; the other seats then no longer count on it. Also true
 * if the seat's worker was dismissed, and has been ordered to leave.
 */
bool tp_seat_may_leave(tp_seat *seat);
/* The last call that is made for the seat, until a sizer gives it a new worker. */
void tp_seat_leave(tp_seat *seat);

#endif
