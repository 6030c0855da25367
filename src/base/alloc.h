/* Native memory, counted in a gauge. Any thread may free a block; it names the same category and size. */
#ifndef TP_BASE_ALLOC_H
#define TP_BASE_ALLOC_H

#include "base/gauge.h"

/* Null when memory has run out. */
void *tp_alloc(tp_category category, size_t size);
void *tp_alloc_zeroed(tp_category category, size_t size);
/* Takes a null block of size 0 too. On failure the old block stays. */
void *tp_realloc(tp_category category, void *block, size_t old_size, size_t new_size);
void tp_free(tp_category category, void *block, size_t size);
void tp_recategorize(tp_category from, tp_category to, size_t size);

/* Zeroed. For small bookkeeping whose loss nobody could report: ends the process, as PHP's own malloc does. */
void *tp_alloc_or_abort(tp_category category, size_t size);

#endif
