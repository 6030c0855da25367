/*
 * The submitter's side of one worker process. The agent's thread answers its calls, and replaces it when it dies.
 * The mailbox is served by whoever gets there first: the agent, or the pool's owner as it submits or waits.
 */
#ifndef TP_WORKER_PROCESS_AGENT_H
#define TP_WORKER_PROCESS_AGENT_H

#include "base/map.h"
#include "sched/timer.h"
#include "worker/process/wire.h"

typedef struct {
    tp_seat *seat;
    tp_wire_memory *memory;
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
    int sockets[TP_WIRE_SOCKETS];
    int process;
    /* Whoever holds it acts for the seat. It guards the fields from here to `held`. */
    tp_mutex lock;
    _Atomic bool is_hungry;
    _Atomic uint32_t up_served;
    /* The seat's task is to be posted again: its worker died before it began, and no other may run it. */
    bool owes_job;
    /* The process got as far as asking for a task, or as reporting that its bootstrap failed. */
    bool has_started;
    bool was_told_to_leave;
    /* The seat is broken and has no process, so the agent's thread gets the orders; and one of them was to renew. */
    bool takes_orders;
    _Atomic bool was_reloaded;
    /* For a task with a timeout: whether the watchdog has pinged the worker, and when it does so next. */
    bool was_pinged;
    tp_time ping_at;
    tp_message large_outcome;
    tp_gauge_ledger ledger;
    /* The agent's thread's own: id => what it holds for the worker. */
    tp_map held;
} tp_agent;

/* Whether the worker has posted something that nobody has served yet. */
static inline bool tp_agent_has_mail(tp_agent *agent)
{
    return atomic_load(&agent->memory->up.number) != atomic_load(&agent->up_served);
}

/* In mailbox.c, with the lock held. */
void tp_agent_serve_mailbox(tp_agent *agent);
/* Any thread. */
void tp_agent_ring(tp_agent *agent, int bell);
void tp_agent_feed(tp_pool *pool, bool all);
void tp_agent_collect(tp_pool *pool);

/* In answer.c, on the agent's thread. False if the worker has gone. */
bool tp_agent_answer_call(tp_agent *agent);
void tp_agent_release_all(tp_agent *agent);

/* In watchdog.c. The last is for a job that is being posted, with the lock held. */
void tp_watchdog_init(tp_agent *agent);
void tp_watchdog_nudge(tp_seat *seat);
void tp_watchdog_watch_job(tp_agent *agent, const tp_job *job);

/* In launch.c. The first is for the owner's thread; the second returns 0 or an errno value. */
void tp_launch_describe(tp_agent *agent);
int tp_launch(tp_agent *agent);

#endif
