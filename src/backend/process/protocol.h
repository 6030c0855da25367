/*
 * What lies between a worker process and its submitter. Tasks and results go through a mailbox in shared memory,
 * with no system call while both sides are awake. Everything else is a call over a socket, which the seat's supervisor
 * thread answers. The submitter never waits for anything that a killed worker could leave half done.
 */
#ifndef TP_BACKEND_PROCESS_PROTOCOL_H
#define TP_BACKEND_PROCESS_PROTOCOL_H

#include "sched/seat.h"

#define TP_MAILBOX_BYTES ((size_t)256 << 10)
/* Its presence in the environment makes a PHP process a worker. */
#define TP_WORKER_VARIABLE "TASKPOOL_WORKER"
#define TP_INI_VARIABLE_PREFIX "TASKPOOL_INI_"

/* In the order in which the worker inherits them. */
enum {
    TP_LINK_CALLS,
    /* Wakes the worker's main thread for a job. */
    TP_LINK_JOB_BELL,
    /* Wakes its listener, which also learns here that the submitter has died. */
    TP_LINK_NEWS_BELL,
    TP_LINK_SOCKETS,
    TP_LINK_MEMORY = TP_LINK_SOCKETS,
};

typedef struct {
    /* Both sides must be the very same PHP and extension. */
    char build[128];
    uint64_t settings_id;
    unsigned index;
    TP_LINE_GAP(before_control);
    tp_control control;
    /* News for the listener: each changes, then the bell rings. */
    _Atomic uint64_t nudges, channel_changes, probe, abandons, ping;
    _Atomic bool abandons_own;
    /* Its answers: the last probe at which all the process's threads were blocked, and the last ping. */
    _Atomic uint64_t stuck_at, ping_seen;
    TP_LINE_GAP(before_gauges);
    tp_gauges gauges;
    TP_LINE_GAP(before_started);
    _Atomic uint32_t started_run;
    TP_LINE_GAP(before_down);
    /* Each half is its writer's until the number goes up. */
    struct {
        _Atomic uint32_t number, up_served;
        _Atomic bool reader_is_asleep;
        tp_order order;
        uint32_t run, items;
        uint64_t environment_id, size;
        tp_time submitted_at;
        /* A larger job is fetched by a call. */
        uint8_t bytes[TP_MAILBOX_BYTES];
    } down;
    TP_LINE_GAP(before_up);
    struct {
        _Atomic uint32_t number;
        _Atomic bool owns_pools;
        bool wants_order, has_result, restarts;
        /* The outcome came ahead, by a call. */
        bool is_large;
        tp_phase phase;
        uint32_t size, handle_count;
        tp_metrics metrics;
        /* The outcome, then its handles' ids. */
        uint8_t bytes[TP_MAILBOX_BYTES];
    } up;
} tp_link_memory;

typedef enum {
    /* These two get no reply. The supervisor looks at the mailbox before every call. */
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
} tp_call_kind;

/* A call or its reply. `size` bytes and `handle_count` ids follow. */
typedef struct {
    tp_call_kind kind;
    /* A category, a channel's operation or status, a descriptor, or an errno value. */
    uint32_t detail;
    uint64_t id, number, size, handle_count;
    bool flag;
} tp_frame_header;

void tp_link_describe_build(char build[128]);
/* Sets the header's sizes. The message may be null. */
bool tp_link_send(int socket, tp_frame_header *header, const tp_message *message);
bool tp_link_send_bytes(int socket, tp_frame_header *header, tp_text bytes);
/* The bytes go into the draft, the ids into `ids`; both remember if memory ran out. False if the other end has gone. */
bool tp_link_receive_body(int socket, const tp_frame_header *header, tp_draft *draft, tp_buffer *ids);
/* Has the draft hold these handles, fetching those that this process lacks. */
void tp_link_retain_all(tp_draft *draft, const uint8_t *ids, size_t count);

#endif
