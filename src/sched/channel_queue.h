/*
 * The values in a channel, in order. Senders add at one end and receivers take at the other, each under that end's
 * lock. Only channel.c and channel_ports.c use this.
 */
#ifndef TP_SCHED_CHANNEL_QUEUE_H
#define TP_SCHED_CHANNEL_QUEUE_H

#include "base/thread.h"
#include "sched/message.h"

/* Many channels only ever carry a reply, so the first values need no segment. */
#define TP_CHANNEL_OWN_SLOTS 2

typedef struct tp_channel_segment tp_channel_segment;

/* Senders and receivers have separate ends, so one sender and one receiver never contend for a lock. */
typedef struct {
    TP_LINE_GAP(before_lock);
    /* Guards the rest of this end. */
    tp_mutex lock;
    tp_channel_segment *segment;
    /* The other end's count when we last looked. */
    uint64_t other_count;
    TP_LINE_GAP(before_count);
    _Atomic uint64_t count;
} tp_channel_end;

/* A zeroed queue is empty, once its locks have been initialized. */
typedef struct {
    tp_channel_segment *first_segment;
    tp_message own_slots[TP_CHANNEL_OWN_SLOTS];
    tp_channel_end in, out;
} tp_channel_queue;

/*
 * Moves the message to the end of the queue. False if memory ran out, but unless `may_fail` that ends the process, as
 * for any small block.
 */
bool tp_channel_queue_add(tp_channel_queue *queue, const tp_message *message, bool may_fail);
/* The queue must not be empty. */
tp_message tp_channel_queue_take(tp_channel_queue *queue);
/* Visits the values in order until `visit` returns false, and returns whether it never did. Needs both locks. */
bool tp_channel_queue_visit(tp_channel_queue *queue, bool (*visit)(const tp_message *, void *), void *context);
void tp_channel_queue_free(tp_channel_queue *queue);

static inline uint64_t tp_channel_queue_length(tp_channel_queue *queue)
{
    uint64_t received = atomic_load(&queue->out.count);
    return atomic_load(&queue->in.count) - received;
}

#endif
