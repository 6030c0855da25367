#include "backend/process/child/channels.h"

#include "backend/process/child/parent.h"
#include "worker/worker.h"

static tp_link_memory *memory;
/*
 * One thread at a time uses the ports of each direction. It keeps the lock during its call, which is when the parent
 * may open one of them anew.
 */
static tp_mutex sending_lock, receiving_lock;
/* Guarded by `receiving_lock`. It never yields, since the thread may be running an event loop. */
static tp_spinner spinner = {.no_yield_until = TP_NEVER};

static void call_parent(tp_channel *channel, tp_channel_call *call)
{
    bool sends = call->operation == TP_CHANNEL_SEND;
    if (sends && !tp_parent_publish(&call->message)) {
        call->status = TP_CHANNEL_NO_MEMORY;
        return;
    }
    /* The parent can guard only the runs of this process's own worker, not those of a nested pool's threads. */
    bool is_foreign_run = tp_channel_is_guarded(call->operation) && (!tp_this_worker || tp_this_worker->link->pool);
    tp_draft received;
    tp_draft_init(&received, TP_MEM_CHANNELS);
    tp_frame_header reply = tp_parent_call((tp_frame_header){.kind = TP_CALL_CHANNEL,
                                                             .id = tp_channel_handle(channel)->id,
                                                             .detail = call->operation,
                                                             .number = is_foreign_run ? 0 : call->number},
                                           sends ? &call->message : NULL, &received);
    call->status = reply.detail;
    call->number = reply.number;
    call->peer_is_waking = reply.flag;
    if (call->status == TP_CHANNEL_DONE && sends) {
        tp_message_free(&call->message);
    } else if (call->status == TP_CHANNEL_DONE && !tp_draft_seal(&received, &call->message)) {
        call->status = TP_CHANNEL_NO_MEMORY;
    }
}

static bool has_news(void *port)
{
    return tp_port_has_message(port) || !TP_PEEK(((tp_port *)port)->expects_more);
}

static bool receive_from(tp_port *port, tp_channel_call *call)
{
    /* The next value is often about to come, and one call costs as much as dozens of values through the port. */
    if (!has_news(port)) {
        tp_spin(&spinner, has_news, port);
    }
    /* The stop is checked after the value was seen, as the parent does. */
    return tp_port_has_message(port) && !tp_channel_call_is_stopped(call) && tp_port_receive(port, &call->message);
}

static bool send_to(tp_port *port, tp_channel_call *call)
{
    bool is_sent = tp_port_send(port, &call->message);
    if (is_sent) {
        tp_message_free(&call->message);
    }
    return is_sent;
}

static bool use_port(tp_channel *channel, tp_channel_call *call)
{
    uint64_t id = tp_channel_handle(channel)->id;
    tp_port *port = tp_link_port(memory, id, call->operation);
    if (port->channel_id != id || !(call->operation == TP_CHANNEL_SEND ? send_to : receive_from)(port, call)) {
        return false;
    }
    call->status = TP_CHANNEL_DONE;
    call->peer_is_waking = false;
    /* Only the parent clears `is_watched`, so that it still wakes the waiters if this process dies before the call. */
    if (atomic_load(&port->is_watched)) {
        call_parent(channel, &(tp_channel_call){.operation = TP_CHANNEL_NOTIFY, .number = call->operation});
    }
    return true;
}

void tp_child_call_channel(tp_channel *channel, tp_channel_call *call)
{
    if (!tp_channel_is_guarded(call->operation)) {
        call_parent(channel, call);
        return;
    }
    tp_mutex *lock = call->operation == TP_CHANNEL_SEND ? &sending_lock : &receiving_lock;
    tp_mutex_lock(lock);
    if (!use_port(channel, call)) {
        call_parent(channel, call);
    }
    tp_mutex_unlock(lock);
}

void tp_child_channels_startup(tp_link_memory *link_memory)
{
    memory = link_memory;
    tp_mutex_init(&sending_lock);
    tp_mutex_init(&receiving_lock);
    tp_watch_list_init(&tp_stand_in_watches);
}
