#include "sched/queue.h"

#include "base/alloc.h"
#include "base/chaos.h"

#define FIRST_CAPACITY 64

struct tp_ring {
    uint64_t capacity;
    /* A taker may still be reading an outgrown ring, so it stays until the queue goes. */
    tp_ring *outgrown;
    _Atomic(void *) slots[];
};

static size_t ring_size(uint64_t capacity)
{
    return sizeof(tp_ring) + capacity * sizeof(void *);
}

static _Atomic(void *) *slot(tp_ring *ring, uint64_t position)
{
    return &ring->slots[position & (ring->capacity - 1)];
}

static tp_ring *grow(tp_queue *queue, tp_ring *old, uint64_t tail)
{
    uint64_t capacity = old ? old->capacity * 2 : FIRST_CAPACITY;
    tp_ring *ring = TP_CHAOS_FAILS("queue.grow") ? NULL : tp_alloc_zeroed(TP_MEM_SCHEDULER, ring_size(capacity));
    if (!ring) {
        return NULL;
    }
    ring->capacity = capacity;
    ring->outgrown = old;
    for (uint64_t position = queue->head_seen; old && position < tail; position++) {
        TP_POKE(*slot(ring, position), TP_PEEK(*slot(old, position)));
    }
    atomic_store_explicit(&queue->ring, ring, memory_order_release);
    return ring;
}

bool tp_queue_push(tp_queue *queue, void *item)
{
    uint64_t tail = TP_PEEK(queue->tail);
    tp_ring *ring = TP_PEEK(queue->ring);
    if (TP_UNLIKELY(!ring || tail - queue->head_seen == ring->capacity)) {
        queue->head_seen = atomic_load(&queue->head);
        if ((!ring || tail - queue->head_seen == ring->capacity) && !(ring = grow(queue, ring, tail))) {
            return false;
        }
    }
    TP_ASSERT(item && tail - atomic_load(&queue->head) < ring->capacity);
    TP_POKE(*slot(ring, tail), item);
    atomic_store(&queue->tail, tail + 1);
    return true;
}

void *tp_queue_peek(tp_queue *queue, uint64_t *position)
{
    for (;;) {
        *position = atomic_load(&queue->head);
        if (*position == atomic_load(&queue->tail)) {
            return NULL;
        }
        TP_CHAOS("queue.peek");
        /* The slot is empty if another thread took the item and the ring then grew. The loop tries again. */
        void *item = TP_PEEK(*slot(atomic_load_explicit(&queue->ring, memory_order_acquire), *position));
        if (item) {
            return item;
        }
    }
}

void tp_queue_filter(tp_queue *queue, bool (*keeps)(void *item))
{
    tp_ring *ring = TP_PEEK(queue->ring);
    uint64_t tail = TP_PEEK(queue->tail);
    /* This claims every item at once. Pushing some again needs no larger ring, and overwrites only slots already read.
     */
    uint64_t head = atomic_exchange(&queue->head, tail);
    queue->head_seen = tail;
    for (uint64_t position = head; position < tail; position++) {
        void *item = TP_PEEK(*slot(ring, position));
        if (keeps(item)) {
            tp_queue_push(queue, item);
        }
    }
}

void tp_queue_free(tp_queue *queue)
{
    for (tp_ring *ring = queue->ring, *next = NULL; ring; ring = next) {
        next = ring->outgrown;
        tp_free(TP_MEM_SCHEDULER, ring, ring_size(ring->capacity));
    }
    queue->ring = NULL;
}
