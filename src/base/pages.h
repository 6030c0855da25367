/* Memory straight from the system, in whole pages. The caller counts it in a gauge. */
#ifndef TP_BASE_PAGES_H
#define TP_BASE_PAGES_H

#include "base/platform.h"

void *tp_pages_map(size_t size, size_t alignment);
void tp_pages_unmap(void *pages, size_t size);
/* Resizes the mapping without moving it. Returns false if that is not possible. */
bool tp_pages_resize(void *pages, size_t old_size, size_t new_size);
/* Asks for huge pages for a large block that is about to be filled, where page faults would cost more than the copy. */
void tp_pages_prefer_huge(void *block, size_t size);

#endif
