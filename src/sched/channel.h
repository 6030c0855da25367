/*
 * A channel is a FIFO of messages for any number of senders and receivers. It is open, then closed; values that were
 * sent before the closing can still be received. With a capacity of 0 it is a rendezvous: a sender offers one value,
 * and then confirms that it was received or withdraws it.
 *
 * No call blocks. A caller that must wait watches the channel and tries again. Channels live in the script's own
 * process, and a worker process has stand-ins that pass each call to its parent, unless a port can take it.
 */
#ifndef TP_SCHED_CHANNEL_H
#define TP_SCHED_CHANNEL_H

#include "sched/port.h"
#include "sched/waiter.h"

#define TP_CHANNEL_UNBOUNDED UINT64_MAX
/* A rendezvous waits this long for a peer that is waking, whatever the timeout. */
#define TP_CHANNEL_WAKING_TIME (50 * TP_MILLISECOND)

typedef struct tp_channel tp_channel;

typedef enum {
    /* Takes over `message` on success. A rendezvous only offers it, and sets `number` to the offer's ticket. */
    TP_CHANNEL_SEND,
    /* Done once the offer `number` has been received. */
    TP_CHANNEL_CONFIRM,
    /* Done if the offer `number` has been received; otherwise it is dropped. */
    TP_CHANNEL_WITHDRAW,
    TP_CHANNEL_RECEIVE,
    /* What a receive would say, without taking anything. */
    TP_CHANNEL_PEEK,
    /* Done or closed; `number` is the count of values. */
    TP_CHANNEL_INSPECT,
    TP_CHANNEL_CLOSE,
    /* Wakes the channel's waiters, after a worker process has used a port that was watched. */
    TP_CHANNEL_NOTIFY,
} tp_channel_operation;

typedef enum {
    TP_CHANNEL_DONE,
    TP_CHANNEL_WOULD_BLOCK,
    TP_CHANNEL_CLOSED,
    TP_CHANNEL_NO_MEMORY,
} tp_channel_status;

typedef struct tp_channel_call {
    tp_channel_operation operation;
    tp_channel_status status;
    /* For a rendezvous: a thread that was waiting at the other end has been woken, and will try soon. */
    bool peer_is_waking;
    uint64_t number;
    /*
     * If set, the caller's task counts as stopped once this equals `number`. A receive then takes nothing, and an offer
     * is ignored. The pointer must stay valid until the offer has been received or withdrawn.
     */
    _Atomic uint32_t *stop_run;
    /*
     * For a worker process's send or receive: a port to open for the next ones, which is not open for another channel.
     * A rendezvous takes none. For TP_CHANNEL_NOTIFY: the port that was watched.
     */
    tp_port *port;
    tp_message message;
} tp_channel_call;

/* A capacity of 0 makes a rendezvous. Null if memory ran out. */
tp_channel *tp_channel_create(uint64_t capacity);
/* Makes a stand-in for a channel of the parent. `is_usable` is what tp_channel_is_usable() says there. */
tp_channel *tp_channel_create_stand_in(uint64_t id, uint64_t capacity, bool is_usable);
uint64_t tp_channel_capacity(const tp_channel *channel);
/* False in a forked process and its workers if the channel is older than the fork, since its locks may be stuck. */
bool tp_channel_is_usable(const tp_channel *channel);

/* Sets `status`, and returns false if that is TP_CHANNEL_WOULD_BLOCK. */
bool tp_channel_try(tp_channel *channel, tp_channel_call *call);
/* Must be called before a port that was last opened for this channel is reused or freed, or the channel released. */
void tp_channel_close_port(tp_channel *channel, tp_port *port);
/* The list to watch while this operation would block. */
tp_watch_list *tp_channel_watch_list(tp_channel *channel, tp_channel_operation operation);

/* All stand-ins share this list, since the parent only says that something changed. */
extern tp_watch_list tp_stand_in_watches;

/* Whether the channel has a value or is closed. */
static inline bool tp_channel_is_readable(tp_channel *channel)
{
    return tp_channel_try(channel, &(tp_channel_call){.operation = TP_CHANNEL_PEEK});
}

static inline bool tp_channel_call_is_stopped(const tp_channel_call *call)
{
    return call->stop_run && atomic_load(call->stop_run) == call->number;
}

/* Whether the operation obeys `stop_run`. */
static inline bool tp_channel_is_guarded(tp_channel_operation operation)
{
    return operation == TP_CHANNEL_SEND || operation == TP_CHANNEL_RECEIVE;
}

static inline tp_handle *tp_channel_handle(tp_channel *channel)
{
    return (tp_handle *)channel;
}

#endif
