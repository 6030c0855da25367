/* The workers' side of a pool. One thread at a time acts for a seat: the worker itself, or a process's agent. */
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

/* What a worker sees of a task. It is lent until the worker finishes it. */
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

tp_order tp_seat_try_take(tp_seat *seat, tp_job *job);
tp_order tp_seat_take(tp_seat *seat, tp_job *job);
/* Describes the task that the seat has taken. */
void tp_seat_job(tp_seat *seat, tp_job *job);
/* Takes the outcome. */
void tp_seat_finish(tp_seat *seat, tp_result *result);
/* Fails the running task as timed out. Any thread, provided that the seat cannot finish it meanwhile. */
void tp_seat_expire(tp_seat *seat);
/* Reports a failure that belongs to no task. Takes the outcome, whose trailer starts at `value_bytes`. */
void tp_seat_complain(tp_seat *seat, tp_message *outcome, int64_t value_bytes);
/* The seat's last call. */
void tp_seat_leave(tp_seat *seat);

#endif
