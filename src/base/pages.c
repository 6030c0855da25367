#include "base/pages.h"

#ifdef _WIN32

#include <windows.h>

/*
 * Windows releases a reservation only as a whole, so the excess stays reserved and only the aligned part is committed.
 */
void *tp_pages_map(size_t size, size_t alignment)
{
    char *reserved = VirtualAlloc(NULL, size + alignment, MEM_RESERVE, PAGE_NOACCESS);
    if (!reserved) {
        return NULL;
    }
    void *pages =
        VirtualAlloc(reserved + ((0 - (uintptr_t)reserved) & (alignment - 1)), size, MEM_COMMIT, PAGE_READWRITE);
    if (!pages) {
        VirtualFree(reserved, 0, MEM_RELEASE);
    }
    return pages;
}

void tp_pages_unmap(void *pages, size_t size)
{
    MEMORY_BASIC_INFORMATION region;
    (void)size;
    if (VirtualQuery(pages, &region, sizeof(region))) {
        VirtualFree(region.AllocationBase, 0, MEM_RELEASE);
    }
}

bool tp_pages_resize(void *pages, size_t old_size, size_t new_size)
{
    return new_size < old_size && VirtualFree((char *)pages + new_size, old_size - new_size, MEM_DECOMMIT);
}

#else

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

#endif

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
