#include "sched/channel.h"

#include "base/chaos.h"
#include "base/fork.h"

#define SEGMENT_SLOTS 32
/* Many channels only ever carry a reply, so the first values need no segment. */
#define OWN_SLOTS 2

typedef struct segment {
    struct segment *next;
    tp_message slots[SEGMENT_SLOTS];
} segment;

/* Senders and receivers have separate ends, so one sender and one receiver never contend for a lock. */
typedef struct {
    TP_LINE_GAP(before_lock);
    /* Guards the rest of this end. */
    tp_mutex lock;
    segment *segment;
    /* The other end's count when we last looked. */
    uint64_t other_count;
    TP_LINE_GAP(before_count);
    _Atomic uint64_t count;
} channel_end;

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
    segment *first_segment;
    tp_watch_list readable, writable;
    tp_message own_slots[OWN_SLOTS];
    channel_end in, out;
};

tp_watch_list tp_stand_in_watches;

static bool starts_segment(uint64_t position)
{
    return position % SEGMENT_SLOTS == OWN_SLOTS;
}

static tp_message *slot_at(tp_channel *channel, const channel_end *end, uint64_t position)
{
    return position < OWN_SLOTS ? &channel->own_slots[position]
                                : &end->segment->slots[(position - OWN_SLOTS) % SEGMENT_SLOTS];
}

static tp_channel_status try_send(tp_channel *channel, tp_channel_call *call)
{
    channel_end *in = &channel->in;
    uint64_t sent = TP_PEEK(in->count);
    uint64_t limit = TP_MAX(channel->capacity, 1);
    if (TP_PEEK(channel->closed)) {
        return TP_CHANNEL_CLOSED;
    }
    if (sent - in->other_count >= limit && sent - (in->other_count = atomic_load(&channel->out.count)) >= limit) {
        return TP_CHANNEL_WOULD_BLOCK;
    }
    if (starts_segment(sent)) {
        segment *fresh = TP_CHAOS_FAILS("channel.alloc") ? NULL : tp_alloc(TP_MEM_CHANNELS, sizeof(segment));
        if (!fresh) {
            return TP_CHANNEL_NO_MEMORY;
        }
        *(in->segment ? &in->segment->next : &channel->first_segment) = fresh;
        in->segment = fresh;
    }
    *slot_at(channel, in, sent) = call->message;
    call->message = (tp_message){0};
    if (!channel->capacity) {
        channel->offer_stop_run = call->stop_run;
        channel->offer_run = call->number;
    }
    call->number = sent + 1;
    atomic_store(&in->count, sent + 1);
    return TP_CHANNEL_DONE;
}

static tp_channel_status peek(tp_channel *channel)
{
    channel_end *out = &channel->out;
    uint64_t received = TP_PEEK(out->count);
    if (received < out->other_count) {
        return TP_CHANNEL_DONE;
    }
    /* `closed` is read before the count, because nothing is sent once it is set. */
    bool closed = atomic_load(&channel->closed);
    out->other_count = atomic_load(&channel->in.count);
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

static tp_channel_status try_receive(tp_channel *channel, tp_message *message)
{
    channel_end *out = &channel->out;
    uint64_t received = TP_PEEK(out->count);
    tp_channel_status status = peek(channel);
    if (status != TP_CHANNEL_DONE) {
        return status;
    }
    if (starts_segment(received)) {
        segment *spent = out->segment;
        out->segment = spent ? spent->next : channel->first_segment;
        tp_free(TP_MEM_CHANNELS, spent, sizeof(segment));
    }
    *message = *slot_at(channel, out, received);
    atomic_store(&out->count, received + 1);
    return TP_CHANNEL_DONE;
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
    tp_mutex_lock(&channel->in.lock);
    tp_channel_status status = try_send(channel, call);
    tp_mutex_unlock(&channel->in.lock);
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
    tp_mutex_lock(&channel->out.lock);
    tp_channel_status status = peek_on_offer(channel);
    /* The stop is checked after the value was seen, so that a stop from before the value was sent is never missed. */
    if (status == TP_CHANNEL_DONE) {
        bool is_stopped = call->stop_run && atomic_load(call->stop_run) == call->number;
        status = is_stopped ? TP_CHANNEL_WOULD_BLOCK : try_receive(channel, &call->message);
    }
    tp_mutex_unlock(&channel->out.lock);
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
    tp_message offer = {0};
    tp_mutex_lock(&channel->out.lock);
    bool was_waiting = TP_PEEK(channel->out.count) < ticket && try_receive(channel, &offer) == TP_CHANNEL_DONE;
    tp_mutex_unlock(&channel->out.lock);
    if (!was_waiting) {
        return TP_CHANNEL_DONE;
    }
    tp_watch_list_notify(&channel->writable);
    tp_message_free(&offer);
    return atomic_load(&channel->closed) ? TP_CHANNEL_CLOSED : TP_CHANNEL_WOULD_BLOCK;
}

static tp_channel_status confirm(tp_channel *channel, uint64_t ticket)
{
    if (atomic_load(&channel->out.count) >= ticket) {
        return TP_CHANNEL_DONE;
    }
    return atomic_load(&channel->closed) ? TP_CHANNEL_CLOSED : TP_CHANNEL_WOULD_BLOCK;
}

static tp_channel_status peek_value(tp_channel *channel)
{
    tp_mutex_lock(&channel->out.lock);
    tp_channel_status status = peek_on_offer(channel);
    tp_mutex_unlock(&channel->out.lock);
    return status;
}

static tp_channel_status inspect(tp_channel *channel, uint64_t *count)
{
    uint64_t received = atomic_load(&channel->out.count);
    uint64_t waiting = atomic_load(&channel->in.count) - received;
    *count = TP_MIN(waiting, channel->capacity);
    return atomic_load(&channel->closed) ? TP_CHANNEL_CLOSED : TP_CHANNEL_DONE;
}

static tp_channel_status close_channel(tp_channel *channel)
{
    tp_mutex_lock(&channel->in.lock);
    atomic_store(&channel->closed, true);
    tp_mutex_unlock(&channel->in.lock);
    tp_watch_list_notify(&channel->readable);
    tp_watch_list_notify(&channel->writable);
    return TP_CHANNEL_DONE;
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
        return peek_value(channel);
    case TP_CHANNEL_INSPECT:
        return inspect(channel, &call->number);
    default:
        return close_channel(channel);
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
    for (tp_message message; try_receive(channel, &message) == TP_CHANNEL_DONE;) {
        tp_message_free(&message);
    }
    tp_free(TP_MEM_CHANNELS, channel->out.segment, sizeof(segment));
    tp_mutex_destroy(&channel->in.lock);
    tp_mutex_destroy(&channel->out.lock);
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
    tp_mutex_init(&channel->in.lock);
    tp_mutex_init(&channel->out.lock);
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
