/*
 * Allocates native memory, and counts each block in the gauge of its category. Any thread may free a block, and must
 * give the same category and size with which the block was allocated.
 */
#ifndef TP_BASE_ALLOC_H
#define TP_BASE_ALLOC_H

#include "base/gauge.h"

/* These return null when memory has run out. */
void *tp_alloc(tp_category category, size_t size);
void *tp_alloc_zeroed(tp_category category, size_t size);
/* The block may be null if its size is 0. On failure the old block stays valid. */
void *tp_realloc(tp_category category, void *block, size_t old_size, size_t new_size);
void tp_free(tp_category category, void *block, size_t size);
void tp_recategorize(tp_category from, tp_category to, size_t size);

/*
 * Returns zeroed memory, or ends the process as PHP's own allocator does. Use it only for small records whose failure
 * to allocate could not be reported to anyone.
 */
void *tp_alloc_or_abort(tp_category category, size_t size);

#endif
