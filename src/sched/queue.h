/*
 * An unbounded lock-free FIFO of pointers. One thread at a time pushes, and any number take: a taker peeks at the first
 * item, and then claims its position, which only one taker can do. A zeroed queue is empty.
 */
#ifndef TP_SCHED_QUEUE_H
#define TP_SCHED_QUEUE_H

#include "base/platform.h"

typedef struct tp_ring tp_ring;

typedef struct {
    /* Only the pushing thread uses this. */
    uint64_t head_seen;
    TP_LINE_GAP(before_tail);
    _Atomic uint64_t tail;
    _Atomic(tp_ring *) ring;
    TP_LINE_GAP(before_head);
    _Atomic uint64_t head;
    TP_LINE_GAP(after_head);
} tp_queue;

/* False if memory ran out. Ends with a full barrier. */
bool tp_queue_push(tp_queue *queue, void *item);
/* Returns the first item, or null. The pointer must not be followed until tp_queue_claim() has succeeded. */
void *tp_queue_peek(tp_queue *queue, uint64_t *position);
/*
 * For the pusher. Removes the items that `keeps` refuses, and leaves the others in their order. Meanwhile takers may
 * find the queue empty, so the caller must wake them afterwards.
 */
void tp_queue_filter(tp_queue *queue, bool (*keeps)(void *item));
void tp_queue_free(tp_queue *queue);

static inline bool tp_queue_claim(tp_queue *queue, uint64_t position)
{
    return atomic_compare_exchange_strong(&queue->head, &position, position + 1);
}

static inline uint64_t tp_queue_length(tp_queue *queue)
{
    uint64_t head = atomic_load(&queue->head);
    return atomic_load(&queue->tail) - head;
}

static inline bool tp_queue_is_empty(tp_queue *queue)
{
    uint64_t head = atomic_load(&queue->head);
    return head == atomic_load(&queue->tail);
}

#endif
