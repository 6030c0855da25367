/*
 * The protocol between the parent (the process that has the pool) and a child (one worker process). The two share one
 * block of memory, tp_link_memory, and three sockets. No lock is shared, so a child can be killed at any instant
 * without blocking the parent.
 *
 * THE MAILBOX carries tasks and outcomes, with no system call while both sides are awake. The child posts in `up` and
 * the parent in `down`. To post, a side fills in its half and then increments that half's `number`; the other side
 * reads the half only after it has seen the new number. The two take turns, so one slot each way is enough:
 *
 * 1. The child posts with `wants_order` set. If it has just run a task, the same post has the result (`has_result`).
 * 2. The parent serves the post: it ends the task, and copies `up.number` to `down.up_served`. The supervisor serves
 *    it, or any thread of the parent that is submitting or waiting, always under the supervisor's lock.
 * 3. When the seat has an order (run a job, renew, leave), the parent posts that one order.
 * 4. The child reads the order. For a job it first sets `started_run`, from which the parent learns, if the child dies,
 *    whether the task had begun. Then it returns to step 1.
 *
 * A child that is about to restart its request posts its result without `wants_order`, and waits in TP_CALL_SYNC until
 * that post has been served. A job that does not fit in the mailbox is fetched with TP_CALL_JOB, and an outcome that
 * does not fit is sent before the post with TP_CALL_OUTCOME.
 *
 * SLEEPING. A child spins briefly for its order. Then it sets `reader_is_asleep`, sends TP_CALL_RING if its post has
 * not been served, checks `down.number` again, and sleeps on the job bell. The parent increments `down.number` first
 * and reads `reader_is_asleep` second, so either the child sees the order or the parent rings the bell.
 *
 * PORTS carry the values of channels, once a call has opened one (see sched/port.h).
 *
 * CALLS carry everything else. The child sends a frame on the call socket, and the supervisor replies. One call is in
 * progress at a time. The supervisor serves the mailbox before each call, so no call overtakes an earlier post. After
 * each reply it spins briefly, and a call that comes meanwhile goes through shared memory (see frame_slot.h).
 *
 * NEWS goes from the parent to a child that may be busy. The parent changes a counter and rings the news bell, which
 * wakes the child's listener thread.
 *
 * LANES. A child that runs several tasks at once does not post. It takes each task with TP_CALL_TAKE and ends it with
 * TP_CALL_FINISH, and uses the mailbox only for the fields that describe the job and the result. It keeps `started_run`
 * at the run whose code is running, and its other calls are made for that run.
 *
 * Each side learns of the other's death when the sockets close.
 */
#ifndef TP_BACKEND_PROCESS_PROTOCOL_H
#define TP_BACKEND_PROCESS_PROTOCOL_H

#include "backend/process/frame_slot.h"
#include "sched/channel.h"
#include "sched/seat.h"

#define TP_MAILBOX_BYTES ((size_t)256 << 10)
/* For each direction. */
#define TP_LINK_PORTS 4
/* A PHP process that starts with this environment variable becomes a child, or with this value a template of them. */
#define TP_WORKER_VARIABLE "TASKPOOL_WORKER"
#define TP_TEMPLATE_ROLE "template"
#define TP_INI_VARIABLE_PREFIX "TASKPOOL_INI_"

/* The descriptors that a child inherits, in order. */
enum {
    TP_LINK_CALLS,
    /* Wakes the child's main thread when an order has been posted. */
    TP_LINK_JOB_BELL,
    /* Wakes the child's listener thread when there is news. */
    TP_LINK_NEWS_BELL,
    TP_LINK_SOCKETS,
    TP_LINK_MEMORY = TP_LINK_SOCKETS,
    TP_LINK_DESCRIPTORS,
};

typedef struct {
    /* Names the parent's PHP and extension. The child refuses to work unless its own are the same. */
    char build[128];
    uint64_t settings_id;
    unsigned index;
    TP_LINE_GAP(before_control);
    tp_control control;
    /*
     * News. `nudges`: look at `control` for a stop. `channel_changes`: try blocked channel calls again. `probe`: say
     * whether every thread is blocked. `abandons`: end the waits that are in a deadlock. `ping`: show a sign of life.
     * `completions`: collect the ends of the child's own tasks. `task_news`: ask for a task for a free lane.
     */
    _Atomic uint64_t nudges, channel_changes, probe, abandons, ping, completions, task_news;
    _Atomic tp_abandon_scope abandon_scope;
    /* The child's threads that are reading `completions` as they spin, so that no bell is needed. */
    _Atomic unsigned completion_readers;
    /* The listener's answers: the last probe at which all the child's threads were blocked, and the last ping. */
    _Atomic uint64_t stuck_at, ping_seen;
    /* What those threads wait for. It is written before `stuck_at`. */
    tp_stuck_report stuck_report;
    TP_LINE_GAP(before_gauges);
    tp_gauges gauges;
    TP_LINE_GAP(before_started);
    _Atomic uint32_t started_run;
    TP_LINE_GAP(before_down);
    /* The mailbox: `down` is the parent's half, and `up` is the child's. */
    struct {
        _Atomic uint32_t number, up_served;
        _Atomic bool reader_is_asleep;
        /* Unless this is 0, a sleeping child rings again after this long (see parent/rest.c). */
        _Atomic tp_time rest;
        tp_order order;
        uint32_t run, items;
        uint64_t environment_id, size;
        tp_time submitted_at;
        /* The task's arguments, if `size` fits here. */
        uint8_t bytes[TP_MAILBOX_BYTES];
    } down;
    TP_LINE_GAP(before_up);
    struct {
        _Atomic uint32_t number;
        _Atomic bool owns_pools;
        bool wants_order, has_result, restarts;
        /* The outcome is not in `bytes`: it was sent with TP_CALL_OUTCOME before this post. */
        bool is_large;
        tp_phase phase;
        uint32_t size, handle_count;
        tp_metrics metrics;
        /* The outcome, then its handles' ids. */
        uint8_t bytes[TP_MAILBOX_BYTES];
    } up;
    _Atomic uint32_t stop_slots[TP_MAX_LANES];
    tp_frame_slot call, reply;
    tp_port sending[TP_LINK_PORTS], receiving[TP_LINK_PORTS];
} tp_link_memory;

/* Ids are given out in order, so channels that were made together get different ports. */
static inline tp_port *tp_link_port(tp_link_memory *memory, uint64_t channel_id, tp_channel_operation operation)
{
    return &(operation == TP_CHANNEL_SEND ? memory->sending : memory->receiving)[channel_id % TP_LINK_PORTS];
}

typedef enum {
    /* The first two calls get no reply. A ring only makes the supervisor serve the mailbox. */
    TP_CALL_RING,
    TP_CALL_RELEASE,
    TP_CALL_SYNC,
    TP_CALL_JOB,
    TP_CALL_OUTCOME,
    TP_CALL_EXPIRE,
    TP_CALL_REPORT_FAILURE,
    TP_CALL_BREAK_SEAT,
    TP_CALL_ENVIRONMENT,
    TP_CALL_WRITE,
    TP_CALL_SAMPLE,
    TP_CALL_FETCH,
    TP_CALL_EXISTS,
    TP_CALL_COUNT_ONLY_PINNED,
    TP_CALL_PUBLISH,
    TP_CALL_CREATE_CHANNEL,
    TP_CALL_CHANNEL,
    /* The `detail` of these two is a lane. */
    TP_CALL_TAKE,
    TP_CALL_FINISH,
    /* The rest are for a child's own tasks and actor calls (see child/proxies.h). These three name an address. */
    TP_CALL_SUBMIT,
    TP_CALL_CLOSE_ACTOR,
    TP_CALL_STATS,
    /* From here on they name a task. */
    TP_CALL_START_IN_PLACE,
    TP_CALL_AWAIT,
    /* From here on the reply has the records of the tasks that have ended. */
    TP_CALL_FINISH_IN_PLACE,
    TP_CALL_CANCEL,
    TP_CALL_DISOWN,
    TP_CALL_COLLECT,
} tp_call_kind;

/* The start of a call or of its reply. `size` bytes and `handle_count` ids follow. */
typedef struct {
    tp_call_kind kind;
    /* Depending on the call: a memory category, a channel's operation or status, a descriptor, or an errno value. */
    uint32_t detail;
    uint64_t id, number, size, handle_count;
    bool flag;
    /* In the reply to a fetch. */
    tp_handle_kind handle_kind;
} tp_frame_header;

/* A frame is read from `in_slot`, or from the socket if that is null. */
typedef struct {
    int socket;
    const uint8_t *in_slot;
} tp_frame_source;

void tp_link_describe_build(char build[128]);
/*
 * Fills in the header's sizes and sends one frame: through the slot if that is open and large enough, and otherwise on
 * the socket. Its body is `message`, or `bytes` if that is null. False if the other end has gone.
 */
bool tp_link_send(int socket, tp_frame_slot *slot, tp_frame_header *header, const tp_message *message, tp_text bytes);
/*
 * These two return false if the other end has gone. The second reads the frame's bytes into the draft and its ids into
 * `ids`, and marks the draft as failed if memory ran out.
 */
bool tp_link_receive_header(tp_frame_source *source, tp_frame_header *header);
bool tp_link_receive_body(tp_frame_source *source, const tp_frame_header *header, tp_draft *draft, tp_buffer *ids);
/* Adds the handles with these ids to the draft. A child fetches from the parent those that it lacks. */
void tp_link_retain_all(tp_draft *draft, const uint8_t *ids, size_t count);

#endif
