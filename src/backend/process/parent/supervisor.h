/*
 * The submitter's side of one worker process. The supervisor's thread answers its calls, and replaces it when it dies.
 * The mailbox is served by whoever gets there first: the supervisor, or the pool's owner as it submits or waits.
 */
#ifndef TP_BACKEND_PROCESS_PARENT_SUPERVISOR_H
#define TP_BACKEND_PROCESS_PARENT_SUPERVISOR_H

#include "base/map.h"
#include "sched/timer.h"
#include "backend/process/protocol.h"
#include "base/socket.h"

typedef struct {
    tp_seat *seat;
    tp_link_memory *memory;
    int memory_descriptor;
    /* The command line and the environment, each string ended by a NUL and each list by an empty string. */
    tp_buffer launch;
    bool inherits_stdin;
    tp_thread thread;
    tp_timer watchdog;
    /* When the worker is killed, if it has not obeyed the last stop by then. */
    _Atomic tp_time kill_at;
    /* Goes up with everything that could set a blocked worker going. */
    _Atomic uint64_t epoch;
    /* Guards the sockets against being replaced while another thread rings them, and the process id. */
    tp_mutex socket_lock;
    int sockets[TP_LINK_SOCKETS];
    int process;
    /* Whoever holds it acts for the seat. It guards the fields from here to `held`. */
    tp_mutex lock;
    _Atomic bool wants_order;
    _Atomic uint32_t up_served;
    /* The seat's task is to be posted again: its worker died before it began, and no other may run it. */
    bool owes_job;
    /* The process got as far as asking for a task, or as reporting that its bootstrap failed. */
    bool has_started;
    bool was_told_to_leave;
    /* The seat is broken and has no process, so the supervisor's thread gets the orders; and one of them was to renew.
     */
    bool takes_orders;
    _Atomic bool was_reloaded;
    /* For a task with a timeout: whether the watchdog has pinged the worker, and when it does so next. */
    bool was_pinged;
    tp_time ping_at;
    tp_message large_outcome;
    tp_gauge_ledger ledger;
    /* The supervisor's thread's own: id => what it holds for the worker. */
    tp_map held;
} tp_supervisor;

/* Whether the worker has posted something that nobody has served yet. */
static inline bool tp_supervisor_has_mail(tp_supervisor *supervisor)
{
    return atomic_load(&supervisor->memory->up.number) != atomic_load(&supervisor->up_served);
}

/* Any thread. */
static inline void tp_supervisor_ring(tp_supervisor *supervisor, int bell)
{
    tp_mutex_lock(&supervisor->socket_lock);
    if (supervisor->sockets[bell] >= 0) {
        tp_socket_ring(supervisor->sockets[bell]);
    }
    tp_mutex_unlock(&supervisor->socket_lock);
}

/* In mailbox.c, with the lock held. */
void tp_supervisor_serve_mailbox(tp_supervisor *supervisor);
/* Any thread. */
void tp_supervisor_feed(tp_pool *pool, bool all);
void tp_supervisor_collect(tp_pool *pool);

/* In answer.c, on the supervisor's thread. False if the worker has gone. */
bool tp_supervisor_answer_call(tp_supervisor *supervisor);
void tp_supervisor_release_all(tp_supervisor *supervisor);

/* In watchdog.c. The last is for a job that is being posted, with the lock held. */
void tp_watchdog_init(tp_supervisor *supervisor);
void tp_watchdog_nudge(tp_seat *seat);
void tp_watchdog_watch_job(tp_supervisor *supervisor, const tp_job *job);

/* In launch.c. The first is for the owner's thread; the second returns 0 or an errno value. */
void tp_launch_describe(tp_supervisor *supervisor);
int tp_launch(tp_supervisor *supervisor);

#endif
