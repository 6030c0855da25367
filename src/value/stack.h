/* A growable array on PHP's heap, which the encoder and decoder use instead of recursion. A zeroed stack is empty. */
#ifndef TP_VALUE_STACK_H
#define TP_VALUE_STACK_H

#include "engine/compat.h"

#define TP_STACK(type)                                                                                                 \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        uint32_t count, capacity;                                                                                      \
    }

static inline void *tp_stack_grow(void *items, uint32_t *capacity, size_t item_size)
{
    *capacity = *capacity ? *capacity * 2 : 8;
    return safe_erealloc(items, *capacity, item_size, 0);
}

/* Returns the new, uninitialized item. Pushing may move the other items. */
#define TP_STACK_PUSH(stack)                                                                                           \
    (TP_UNLIKELY((stack).count == (stack).capacity)                                                                    \
         ? (void)((stack).items = tp_stack_grow((void *)(stack).items, &(stack).capacity, sizeof(*(stack).items)))     \
         : (void)0,                                                                                                    \
     &(stack).items[(stack).count++])

#define TP_STACK_TOP(stack) (&(stack).items[(stack).count - 1])
#define TP_STACK_FREE(stack) ((stack).items ? efree((void *)(stack).items) : (void)0)

#endif
