#include "sched/channel.h"

#include "base/chaos.h"
#include "base/fork.h"
#include "sched/channel_ports.h"

/* An estimate of the waiters at one end of a rendezvous that have been woken and have not tried again yet. */
typedef struct {
    _Atomic unsigned count;
    _Atomic tp_time until;
} waking;

struct tp_channel {
    tp_handle handle;
    TP_LINE_GAP(after_handle);
    uint64_t capacity;
    unsigned generation;
    bool stand_in;
    /* Set with the senders' lock held. */
    _Atomic bool closed;
    /* For a rendezvous: the `stop_run` of the call that made the current offer. */
    _Atomic uint32_t *offer_stop_run;
    uint64_t offer_run;
    waking senders, receivers;
    /* Whether a port is open. It changes, like `ports`, only with both of the queue's locks held. */
    _Atomic bool has_ports;
    tp_channel_ports ports;
    tp_watch_list readable, writable;
    tp_channel_queue queue;
};

typedef tp_channel_status (*locked_step)(tp_channel *channel, tp_channel_call *call);

tp_watch_list tp_stand_in_watches;

static bool is_full(tp_channel *channel)
{
    tp_channel_end *in = &channel->queue.in;
    uint64_t sent = TP_PEEK(in->count);
    uint64_t limit = TP_MAX(channel->capacity, 1);
    return sent - in->other_count >= limit &&
           sent - (in->other_count = atomic_load(&channel->queue.out.count)) >= limit;
}

static tp_channel_status try_send(tp_channel *channel, tp_channel_call *call)
{
    if (TP_PEEK(channel->closed)) {
        return TP_CHANNEL_CLOSED;
    }
    if (is_full(channel)) {
        return TP_CHANNEL_WOULD_BLOCK;
    }
    if (!channel->capacity) {
        channel->offer_stop_run = call->stop_run;
        channel->offer_run = call->number;
    }
    if (!tp_channel_queue_add(&channel->queue, &call->message, true)) {
        return TP_CHANNEL_NO_MEMORY;
    }
    if (TP_UNLIKELY(channel->ports.receiving)) {
        tp_ports_copy(&channel->ports, &call->message);
    }
    call->message = (tp_message){0};
    call->number = TP_PEEK(channel->queue.in.count);
    return TP_CHANNEL_DONE;
}

static tp_channel_status peek(tp_channel *channel)
{
    tp_channel_end *out = &channel->queue.out;
    uint64_t received = TP_PEEK(out->count);
    if (received < out->other_count) {
        return TP_CHANNEL_DONE;
    }
    /* `closed` is read before the count, because nothing is sent once it is set. */
    bool closed = atomic_load(&channel->closed);
    out->other_count = atomic_load(&channel->queue.in.count);
    if (received < out->other_count) {
        return TP_CHANNEL_DONE;
    }
    return closed ? TP_CHANNEL_CLOSED : TP_CHANNEL_WOULD_BLOCK;
}

/* Like peek(), but ignores the offer of a closed rendezvous or a stopped sender, which is about to be withdrawn. */
static tp_channel_status peek_on_offer(tp_channel *channel)
{
    tp_channel_status status = peek(channel);
    if (status != TP_CHANNEL_DONE || channel->capacity) {
        return status;
    }
    if (atomic_load(&channel->closed)) {
        return TP_CHANNEL_CLOSED;
    }
    bool is_void = channel->offer_stop_run && atomic_load(channel->offer_stop_run) == channel->offer_run;
    return is_void ? TP_CHANNEL_WOULD_BLOCK : TP_CHANNEL_DONE;
}

static tp_channel_status try_peek(tp_channel *channel, tp_channel_call *call)
{
    (void)call;
    return peek_on_offer(channel);
}

static tp_channel_status try_receive(tp_channel *channel, tp_channel_call *call)
{
    tp_channel_status status = peek_on_offer(channel);
    if (status != TP_CHANNEL_DONE) {
        return status;
    }
    /* The stop is checked after the value was seen, so that a stop from before the value was sent is never missed. */
    if (tp_channel_call_is_stopped(call)) {
        return TP_CHANNEL_WOULD_BLOCK;
    }
    call->message = tp_channel_queue_take(&channel->queue);
    return TP_CHANNEL_DONE;
}

static tp_channel_status inspect(tp_channel *channel, tp_channel_call *call)
{
    uint64_t length = tp_channel_queue_length(&channel->queue);
    call->number = TP_MIN(length, channel->capacity);
    return atomic_load(&channel->closed) ? TP_CHANNEL_CLOSED : TP_CHANNEL_DONE;
}

static tp_channel_status mark_closed(tp_channel *channel, tp_channel_call *call)
{
    (void)call;
    atomic_store(&channel->closed, true);
    return TP_CHANNEL_DONE;
}

/* A port is marked before it is read, so that either this thread sees the child's step or the child sees the mark. */
static void mark_watched_ports(tp_channel *channel)
{
    if (channel->ports.sending && atomic_load(&channel->readable.watched)) {
        atomic_store(&channel->ports.sending->is_watched, true);
    }
    if (channel->ports.receiving && atomic_load(&channel->writable.watched)) {
        atomic_store(&channel->ports.receiving->is_watched, true);
    }
}

/* Each operation reads a port only if it must, because that slows the child that is using the port. */
static void settle_ports(tp_channel *channel, tp_channel_operation operation)
{
    tp_channel_ports *ports = &channel->ports;
    tp_channel_queue *queue = &channel->queue;
    mark_watched_ports(channel);
    if (operation == TP_CHANNEL_SEND) {
        tp_ports_settle_sending(ports, queue, true);
        if (is_full(channel)) {
            tp_ports_settle_receiving(ports, queue, false);
        }
    } else if (operation == TP_CHANNEL_RECEIVE) {
        tp_ports_settle_receiving(ports, queue, true);
        if (!tp_channel_queue_length(queue)) {
            tp_ports_settle_sending(ports, queue, false);
        }
    } else {
        tp_ports_settle_sending(ports, queue, operation == TP_CHANNEL_CLOSE);
        tp_ports_settle_receiving(ports, queue, operation == TP_CHANNEL_CLOSE);
    }
}

static void open_port(tp_channel *channel, const tp_channel_call *call)
{
    uint64_t room = channel->capacity - tp_channel_queue_length(&channel->queue);
    if (call->operation == TP_CHANNEL_RECEIVE) {
        tp_ports_open_receiving(&channel->ports, &channel->queue, call->port, channel->handle.id);
        TP_POKE(call->port->expects_more, TP_PEEK(call->port->expects_more) && !channel->closed);
    } else if (room && !channel->closed) {
        tp_ports_open_sending(&channel->ports, call->port, channel->handle.id, room);
    }
    mark_watched_ports(channel);
}

static void lock_both(tp_channel *channel)
{
    tp_mutex_lock(&channel->queue.in.lock);
    tp_mutex_lock(&channel->queue.out.lock);
}

static void unlock_both(tp_channel *channel)
{
    TP_POKE(channel->has_ports, channel->ports.sending || channel->ports.receiving);
    tp_mutex_unlock(&channel->queue.out.lock);
    tp_mutex_unlock(&channel->queue.in.lock);
}

static tp_channel_status run_with_ports(tp_channel *channel, locked_step step, tp_channel_call *call)
{
    lock_both(channel);
    settle_ports(channel, call->operation);
    tp_channel_status status = step(channel, call);
    if (call->port) {
        open_port(channel, call);
    }
    unlock_both(channel);
    return status;
}

/* Takes only the lock of the given end, unless a port is involved. */
static inline tp_channel_status run(tp_channel *channel, tp_channel_end *end, locked_step step, tp_channel_call *call)
{
    if (TP_UNLIKELY(call->port || TP_PEEK(channel->has_ports))) {
        return run_with_ports(channel, step, call);
    }
    tp_mutex_lock(&end->lock);
    bool has_ports = TP_PEEK(channel->has_ports);
    tp_channel_status status = has_ports ? TP_CHANNEL_WOULD_BLOCK : step(channel, call);
    tp_mutex_unlock(&end->lock);
    return has_ports ? run_with_ports(channel, step, call) : status;
}

static unsigned count_waking(const waking *side)
{
    return TP_PEEK(side->count) && tp_now() < TP_PEEK(side->until) ? TP_PEEK(side->count) : 0;
}

/* One of the woken threads is the other party to the current value, so it is not counted. */
static void note_woken(waking *side, unsigned woken)
{
    if (woken > 1) {
        TP_POKE(side->until, tp_now() + TP_CHANNEL_WAKING_TIME);
        TP_POKE(side->count, woken - 1);
    }
}

static void note_turn(waking *side)
{
    unsigned left = TP_PEEK(side->count);
    TP_POKE(side->count, left ? left - 1 : 0);
}

static tp_channel_status send_value(tp_channel *channel, tp_channel_call *call)
{
    tp_channel_status status = run(channel, &channel->queue.in, try_send, call);
    TP_CHAOS("channel.sent");
    unsigned woken = status == TP_CHANNEL_DONE ? tp_watch_list_notify(&channel->readable) : 0;
    if (status == TP_CHANNEL_DONE && !channel->capacity) {
        call->peer_is_waking = woken || count_waking(&channel->receivers);
        note_turn(&channel->receivers);
        note_woken(&channel->receivers, woken);
    }
    return status;
}

static tp_channel_status receive_value(tp_channel *channel, tp_channel_call *call)
{
    tp_channel_status status = run(channel, &channel->queue.out, try_receive, call);
    TP_CHAOS("channel.received");
    unsigned woken = status == TP_CHANNEL_DONE ? tp_watch_list_notify(&channel->writable) : 0;
    if (status == TP_CHANNEL_DONE && !channel->capacity) {
        note_turn(&channel->senders);
        note_woken(&channel->senders, woken);
    }
    call->peer_is_waking = status == TP_CHANNEL_WOULD_BLOCK && count_waking(&channel->senders);
    return status;
}

static tp_channel_status withdraw(tp_channel *channel, uint64_t ticket)
{
    tp_mutex_lock(&channel->queue.out.lock);
    bool was_waiting = TP_PEEK(channel->queue.out.count) < ticket && peek(channel) == TP_CHANNEL_DONE;
    tp_message offer = was_waiting ? tp_channel_queue_take(&channel->queue) : (tp_message){0};
    tp_mutex_unlock(&channel->queue.out.lock);
    if (!was_waiting) {
        return TP_CHANNEL_DONE;
    }
    tp_watch_list_notify(&channel->writable);
    tp_message_free(&offer);
    return atomic_load(&channel->closed) ? TP_CHANNEL_CLOSED : TP_CHANNEL_WOULD_BLOCK;
}

static tp_channel_status confirm(tp_channel *channel, uint64_t ticket)
{
    if (atomic_load(&channel->queue.out.count) >= ticket) {
        return TP_CHANNEL_DONE;
    }
    return atomic_load(&channel->closed) ? TP_CHANNEL_CLOSED : TP_CHANNEL_WOULD_BLOCK;
}

static tp_channel_status notify_all(tp_channel *channel)
{
    tp_watch_list_notify(&channel->readable);
    tp_watch_list_notify(&channel->writable);
    return TP_CHANNEL_DONE;
}

void tp_channel_close_port(tp_channel *channel, tp_port *port)
{
    if (port->channel_id != channel->handle.id) {
        return;
    }
    lock_both(channel);
    if (port == channel->ports.sending) {
        tp_ports_settle_sending(&channel->ports, &channel->queue, true);
    } else if (port == channel->ports.receiving) {
        tp_ports_settle_receiving(&channel->ports, &channel->queue, true);
    }
    unlock_both(channel);
    /* A child that has died may owe a TP_CHANNEL_NOTIFY, even for a port that has been closed since. */
    if (atomic_exchange(&port->is_watched, false)) {
        notify_all(channel);
    }
}

static tp_channel_status perform(tp_channel *channel, tp_channel_call *call)
{
    switch (call->operation) {
    case TP_CHANNEL_SEND:
        return send_value(channel, call);
    case TP_CHANNEL_CONFIRM:
        return confirm(channel, call->number);
    case TP_CHANNEL_WITHDRAW:
        return withdraw(channel, call->number);
    case TP_CHANNEL_RECEIVE:
        return receive_value(channel, call);
    case TP_CHANNEL_PEEK:
        return run(channel, &channel->queue.out, try_peek, call);
    case TP_CHANNEL_INSPECT:
        return run(channel, &channel->queue.out, inspect, call);
    case TP_CHANNEL_CLOSE:
        run(channel, &channel->queue.in, mark_closed, call);
        return notify_all(channel);
    default:
        atomic_store(&call->port->is_watched, false);
        return notify_all(channel);
    }
}

bool tp_channel_try(tp_channel *channel, tp_channel_call *call)
{
    if (TP_UNLIKELY(channel->stand_in)) {
        tp_parent->call_channel(channel, call);
    } else {
        call->status = perform(channel, call);
    }
    return call->status != TP_CHANNEL_WOULD_BLOCK;
}

tp_watch_list *tp_channel_watch_list(tp_channel *channel, tp_channel_operation operation)
{
    if (channel->stand_in) {
        return &tp_stand_in_watches;
    }
    return operation < TP_CHANNEL_RECEIVE ? &channel->writable : &channel->readable;
}

static void destroy(tp_handle *handle)
{
    tp_channel *channel = (tp_channel *)handle;
    TP_ASSERT(!channel->has_ports);
    tp_channel_queue_free(&channel->queue);
    tp_mutex_destroy(&channel->readable.lock);
    tp_mutex_destroy(&channel->writable.lock);
    tp_free(TP_MEM_CHANNELS, channel, sizeof(*channel));
}

static tp_channel *create(uint64_t parent_id, uint64_t capacity)
{
    tp_channel *channel = tp_alloc_or_abort(TP_MEM_CHANNELS, sizeof(*channel));
    channel->capacity = capacity;
    channel->generation = tp_fork_generation;
    channel->stand_in = parent_id != 0;
    tp_mutex_init(&channel->queue.in.lock);
    tp_mutex_init(&channel->queue.out.lock);
    tp_watch_list_init(&channel->readable);
    tp_watch_list_init(&channel->writable);
    tp_handle_init(&channel->handle, TP_HANDLE_CHANNEL, parent_id, destroy);
    channel->handle.kept_by_parent = channel->stand_in;
    return channel;
}

tp_channel *tp_channel_create(uint64_t capacity)
{
    uint64_t id = tp_parent ? tp_parent->create_channel(capacity) : 0;
    return tp_parent && !id ? NULL : create(id, capacity);
}

tp_channel *tp_channel_create_stand_in(uint64_t id, uint64_t capacity, bool is_usable)
{
    tp_channel *channel = create(id, capacity);
    channel->generation -= !is_usable;
    return channel;
}

uint64_t tp_channel_capacity(const tp_channel *channel)
{
    return channel->capacity;
}

bool tp_channel_is_usable(const tp_channel *channel)
{
    return channel->generation == tp_fork_generation;
}
