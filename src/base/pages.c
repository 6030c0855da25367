#include "base/pages.h"

#include <sys/mman.h>

static char *map_near(void *hint, size_t size)
{
    void *pages = mmap(hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *tp_pages_map(size_t size, size_t alignment)
{
    char *pages = map_near(NULL, size + alignment);
    if (!pages) {
        return NULL;
    }
    size_t lead = -(uintptr_t)pages & (alignment - 1);
    if (lead) {
        munmap(pages, lead);
    }
    munmap(pages + lead + size, alignment - lead);
    return pages + lead;
}

void tp_pages_unmap(void *pages, size_t size)
{
    munmap(pages, size);
}

bool tp_pages_resize(void *pages, size_t old_size, size_t new_size)
{
    if (new_size <= old_size) {
        return munmap((char *)pages + new_size, old_size - new_size) == 0;
    }
    char *end = (char *)pages + old_size;
    char *added = map_near(end, new_size - old_size);
    if (added && added != end) {
        munmap(added, new_size - old_size);
    }
    return added == end;
}

void tp_pages_prefer_huge(void *block, size_t size)
{
#if defined(TP_LINUX) && defined(MADV_HUGEPAGE)
    const size_t page = 4096;
    size_t lead = (uintptr_t)block & (page - 1);
    madvise((char *)block - lead, size + lead, MADV_HUGEPAGE);
#else
    (void)block;
    (void)size;
#endif
}
