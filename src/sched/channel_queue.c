#include "sched/channel_queue.h"

#include "base/chaos.h"

#define SEGMENT_SLOTS 32

struct tp_channel_segment {
    tp_channel_segment *next;
    tp_message slots[SEGMENT_SLOTS];
};

static bool starts_segment(uint64_t position)
{
    return position % SEGMENT_SLOTS == TP_CHANNEL_OWN_SLOTS;
}

static tp_message *slot_at(tp_channel_queue *queue, tp_channel_segment *segment, uint64_t position)
{
    return position < TP_CHANNEL_OWN_SLOTS ? &queue->own_slots[position]
                                           : &segment->slots[(position - TP_CHANNEL_OWN_SLOTS) % SEGMENT_SLOTS];
}

static tp_channel_segment **link_after(tp_channel_queue *queue, tp_channel_segment *segment)
{
    return segment ? &segment->next : &queue->first_segment;
}

bool tp_channel_queue_add(tp_channel_queue *queue, const tp_message *message, bool may_fail)
{
    tp_channel_end *in = &queue->in;
    uint64_t sent = TP_PEEK(in->count);
    if (starts_segment(sent)) {
        tp_channel_segment *fresh = TP_CHAOS_FAILS("channel.alloc") ? NULL : tp_alloc(TP_MEM_CHANNELS, sizeof(*fresh));
        if (!fresh && may_fail) {
            return false;
        }
        fresh = fresh ? fresh : tp_alloc_or_abort(TP_MEM_CHANNELS, sizeof(*fresh));
        *link_after(queue, in->segment) = fresh;
        in->segment = fresh;
    }
    *slot_at(queue, in->segment, sent) = *message;
    atomic_store(&in->count, sent + 1);
    return true;
}

tp_message tp_channel_queue_take(tp_channel_queue *queue)
{
    tp_channel_end *out = &queue->out;
    uint64_t received = TP_PEEK(out->count);
    TP_ASSERT(tp_channel_queue_length(queue));
    if (starts_segment(received)) {
        tp_channel_segment *spent = out->segment;
        out->segment = *link_after(queue, spent);
        tp_free(TP_MEM_CHANNELS, spent, sizeof(*spent));
    }
    tp_message message = *slot_at(queue, out->segment, received);
    atomic_store(&out->count, received + 1);
    return message;
}

bool tp_channel_queue_visit(tp_channel_queue *queue, bool (*visit)(const tp_message *, void *), void *context)
{
    tp_channel_segment *segment = queue->out.segment;
    for (uint64_t position = TP_PEEK(queue->out.count); position < TP_PEEK(queue->in.count); position++) {
        segment = starts_segment(position) ? *link_after(queue, segment) : segment;
        if (!visit(slot_at(queue, segment, position), context)) {
            return false;
        }
    }
    return true;
}

void tp_channel_queue_free(tp_channel_queue *queue)
{
    while (tp_channel_queue_length(queue)) {
        tp_message message = tp_channel_queue_take(queue);
        tp_message_free(&message);
    }
    tp_free(TP_MEM_CHANNELS, queue->out.segment, sizeof(tp_channel_segment));
    tp_mutex_destroy(&queue->in.lock);
    tp_mutex_destroy(&queue->out.lock);
}
