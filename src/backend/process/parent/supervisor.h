/*
 * The parent's side of the process backend. Each seat has one supervisor: a thread that answers the child's calls and
 * replaces the child when it dies. The mailbox (see protocol.h) is served under the supervisor's lock by whichever
 * thread gets there first: the supervisor, or a thread that is submitting or waiting. A thread that needs both locks
 * takes `lock` before `socket_lock`.
 */
#ifndef TP_BACKEND_PROCESS_PARENT_SUPERVISOR_H
#define TP_BACKEND_PROCESS_PARENT_SUPERVISOR_H

#include "base/map.h"
#include "observe/label.h"
#include "sched/timer.h"
#include "backend/process/protocol.h"
#include "base/socket.h"
#include "base/template.h"

/* How a pool's children are started. Its supervisors share it. */
typedef struct {
    /* The command line and the environment, each string ended by a NUL and each list by an empty string. */
    tp_buffer strings;
    bool inherits_stdin;
    /* Only the pool's owner changes this. */
    unsigned users;
    /* Guards `owes_template`, and the template's start. */
    tp_mutex lock;
    bool owes_template;
    tp_template template;
} tp_launcher;

/* The tasks that the child has submitted. Only the supervisor's thread uses this, apart from `completions`. */
typedef struct {
    tp_completions completions;
    tp_submitter submitter;
    tp_map tasks;
    /* The last task's label, which the next task usually has too. */
    tp_label *last_label;
} tp_guests;

typedef struct {
    const tp_frame_header *header;
    tp_draft *body, *reply;
    /* If this is set, it is sent in place of `reply`. */
    const tp_message *borrowed;
} tp_guest_call;

typedef struct {
    tp_seat *seat;
    tp_link_memory *memory;
    int memory_descriptor;
    tp_launcher *launcher;
    /* A vacant seat has no thread. */
    tp_thread thread;
    bool has_thread;
    tp_timer watchdog;
    /* The time at which the child is killed if it has not obeyed the last stop. */
    _Atomic tp_time kill_at;
    /* Counts the events that could unblock the child. A probe's answer is valid only while this stays the same. */
    _Atomic uint64_t epoch;
    /* Guards `sockets` and `process`, which the supervisor replaces while other threads may ring or kill the child. */
    tp_mutex socket_lock;
    int sockets[TP_LINK_SOCKETS];
    int process;
    /* The child is a copy of the template. This changes only while `process` is 0. */
    bool is_forked;
    /* The thread that has this lock acts for the seat. The lock guards the fields from here to `ledger`. */
    tp_mutex lock;
    _Atomic bool wants_order;
    _Atomic uint32_t up_served;
    /* The seat's task must be posted again: the child died before beginning it, and no other seat may run it. */
    bool owes_job;
    /* The child got as far as asking for a task, or as reporting that its bootstrap failed. */
    bool has_started;
    bool was_told_to_leave;
    /* The seat is broken and has no child, so its orders go to the supervisor. */
    bool takes_orders;
    /* One of the orders that the supervisor took was to renew, so it starts a child without further pause. */
    _Atomic bool was_reloaded;
    /* For a task with a timeout: whether the watchdog has pinged the child, and when it does so next. */
    bool was_pinged;
    tp_time ping_at;
    /* For a child with lanes: the stopped run that the watchdog last found running. */
    uint32_t stubborn_run;
    /* For a child with lanes: when each lane's task is overdue, or 0; and when it was last pinged. */
    tp_time *lanes_due_at;
    tp_time pinged_at;
    /* How many tiny tasks the child has just run in a row. */
    unsigned tiny_tasks;
    tp_message large_outcome;
    tp_gauge_ledger ledger;
    /* The handles that are kept alive for the child, by id. Only the supervisor's thread uses this map. */
    tp_map held;
    tp_guests guests;
} tp_supervisor;

/* Whether the child has made a post that has not been served yet. */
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

/* Takes the child's result, if any, and posts its next order, if any. The caller has the lock. (mailbox.c) */
void tp_supervisor_serve_mailbox(tp_supervisor *supervisor);
/* These two need the lock too. The second fills in the result from the mailbox, and ends the seat's task with it. */
void tp_supervisor_describe_job(tp_supervisor *supervisor, const tp_job *job);
void tp_supervisor_take_result(tp_supervisor *supervisor, tp_result *result, bool has_outcome);
/* Any thread. */
void tp_supervisor_feed(tp_pool *pool, bool all);
void tp_supervisor_collect(tp_pool *pool);

/* Both need the lock. The second returns whether a child that wants an order is to rest instead. (rest.c) */
void tp_rest_note_result(tp_supervisor *supervisor, const tp_metrics *metrics);
bool tp_rest_decide(tp_supervisor *supervisor);

/* Only the supervisor's thread calls these. The first returns false if the child has gone. (answer.c) */
bool tp_supervisor_answer_call(tp_supervisor *supervisor, bool is_in_slot);
void tp_supervisor_release_all(tp_supervisor *supervisor);

/* For TP_CALL_TAKE, TP_CALL_FINISH and a child's death. The first returns the arguments, or null. (lanes.c) */
const tp_message *tp_supervisor_give_task(tp_supervisor *supervisor, const tp_frame_header *call);
void tp_supervisor_finish_task(tp_supervisor *supervisor, const tp_frame_header *call, tp_draft *outcome);
void tp_supervisor_fail_lanes(tp_supervisor *supervisor, tp_text cause);

/* For the calls from TP_CALL_SUBMIT on. tp_guests_end() is for a child that has gone, and needs no lock. (guests.c) */
void tp_guests_init(tp_supervisor *supervisor);
tp_frame_header tp_guests_answer(tp_supervisor *supervisor, tp_guest_call *call);
void tp_guests_end(tp_supervisor *supervisor, tp_text cause);

/* tp_watchdog_watch_job() is called under the lock, for a job that is being posted. (watchdog.c) */
void tp_watchdog_init(tp_supervisor *supervisor);
void tp_watchdog_destroy(tp_supervisor *supervisor);
void tp_watchdog_nudge(tp_seat *seat);
void tp_watchdog_watch_job(tp_supervisor *supervisor, const tp_job *job);
/* The same for the lane that the seat has entered. A null job says that the lane has none any more. */
void tp_watchdog_watch_lane(tp_supervisor *supervisor, const tp_job *job);

/* These two run on the owner's thread, whose PHP settings the first reads. (launch.c) */
tp_launcher *tp_launcher_create(const tp_pool *pool);
void tp_launcher_release(tp_launcher *launcher);
/* A child is started by these two in turn, of which only the second may wait. Both return 0 or an errno value. */
int tp_launch_begin(tp_supervisor *supervisor);
int tp_launch_complete(tp_supervisor *supervisor);
/* Any thread. Kills the child, if there is one, and the programs that it has started. */
void tp_launch_kill(tp_supervisor *supervisor);
/* Closes the child's sockets, waits for its end, and appends the cause as tp_process_reap() does. */
void tp_launch_reap(tp_supervisor *supervisor, tp_buffer *cause);

#endif
