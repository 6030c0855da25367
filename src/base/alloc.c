#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>

/* The memory that a common malloc uses for a block: the block and a size word, rounded up to 16 bytes. */
static int64_t footprint(size_t size)
{
    return size ? (int64_t)((size + sizeof(size_t) + 15) & ~(size_t)15) : 0;
}

static void record(tp_category category, size_t old_size, size_t new_size)
{
    tp_gauge_reserve(category, footprint(new_size) - footprint(old_size));
    tp_gauge_use(category, (int64_t)new_size - (int64_t)old_size);
}

static void *recorded(tp_category category, void *block, size_t old_size, size_t new_size)
{
    if (block) {
        record(category, old_size, new_size);
    }
    return block;
}

void *tp_alloc(tp_category category, size_t size)
{
    return recorded(category, malloc(size), 0, size);
}

void *tp_alloc_zeroed(tp_category category, size_t size)
{
    return recorded(category, calloc(1, size), 0, size);
}

void *tp_realloc(tp_category category, void *block, size_t old_size, size_t new_size)
{
    return recorded(category, realloc(block, new_size), old_size, new_size);
}

void tp_free(tp_category category, void *block, size_t size)
{
    if (block) {
        record(category, size, 0);
        free(block);
    }
}

void tp_recategorize(tp_category from, tp_category to, size_t size)
{
    record(from, size, 0);
    record(to, 0, size);
}

void *tp_alloc_or_abort(tp_category category, size_t size)
{
    void *block = tp_alloc_zeroed(category, size);
    if (!block) {
        (void)fputs("taskpool: out of memory\n", stderr);
        abort();
    }
    return block;
}
