#include "engine/heap.h"

#include "base/pages.h"
#include "engine/frames.h"

#if PHP_VERSION_ID >= 80400
#define DEBUG_PARAMETERS ZEND_FILE_LINE_DC ZEND_FILE_LINE_ORIG_DC
#define DEBUG_ARGUMENTS ZEND_FILE_LINE_RELAY_CC ZEND_FILE_LINE_ORIG_RELAY_CC
#else
#define DEBUG_PARAMETERS
#define DEBUG_ARGUMENTS
#endif

#define LEAST_EXCESS (4 * ZEND_MM_CHUNK_SIZE)
#define MOST_EXCESS ((size_t)1 << 30)
/* Each round halves the number of chunks that the engine keeps for the next request. */
#define ROUNDS_TO_FORGET_PEAK 16

/* The start of the engine's private zend_mm_heap. */
typedef struct {
    int use_custom_heap;
    zend_mm_storage *storage;
} heap_start;

static _Thread_local struct {
    int64_t reserved, used;
    size_t task_limit, trimmed_to;
    /*
     * Chunks cannot be counted, so the gauge shows the usage instead: USE_ZEND_ALLOC=0 has no chunks, and a debug build
     * of PHP does not allow chunk handlers.
     */
    bool chunkless;
    bool is_reporting_excess, has_had_request;
    tp_allocation_counts *counts;
    void *(*malloc)(size_t DEBUG_PARAMETERS);
    void (*free)(void *DEBUG_PARAMETERS);
    void *(*realloc)(void *, size_t DEBUG_PARAMETERS);
} heap;

static void reserve(int64_t bytes)
{
    heap.reserved += bytes;
    tp_gauge_reserve(TP_MEM_WORKER_HEAPS, bytes);
}

static size_t current_limit(void)
{
    return heap.task_limit ? heap.task_limit : (size_t)PG(memory_limit);
}

static ZEND_NORETURN void report_limit(size_t bytes)
{
    zend_error_noreturn(E_ERROR, "Allowed memory size of %zu bytes exhausted (tried to allocate %zu bytes)",
                        current_limit(), bytes);
}

/* An engine that defers the limit's error lets the heap grow meanwhile. We allow the same excess as PHP would. */
static bool is_far_past_limit(size_t added)
{
    size_t limit = current_limit();
    size_t size = zend_memory_usage(true) + added;
    return size > limit && size - limit > TP_MIN(TP_MAX(limit, LEAST_EXCESS), MOST_EXCESS) && EG(bailout) &&
           !heap.is_reporting_excess;
}

static void *map_chunk(zend_mm_storage *storage, size_t size, size_t alignment)
{
    (void)storage;
    if (TP_UNLIKELY(is_far_past_limit(size))) {
        /* The error's message needs memory too. */
        heap.is_reporting_excess = true;
        report_limit(size);
    }
    void *chunk = tp_pages_map(size, alignment);
    if (chunk) {
        reserve((int64_t)size);
        /* A heap that has outgrown its first chunk will probably fill this one, and one fault costs less than 512. */
        if (size == ZEND_MM_CHUNK_SIZE) {
            tp_pages_prefer_huge(chunk, size);
        }
    }
    return chunk;
}

static void unmap_chunk(zend_mm_storage *storage, void *chunk, size_t size)
{
    (void)storage;
    reserve(-(int64_t)size);
    tp_pages_unmap(chunk, size);
}

static bool resize_chunk(zend_mm_storage *storage, void *chunk, size_t old_size, size_t new_size)
{
    (void)storage;
    bool resized =
        (new_size < old_size || !is_far_past_limit(new_size - old_size)) && tp_pages_resize(chunk, old_size, new_size);
    if (resized) {
        reserve((int64_t)new_size - (int64_t)old_size);
    }
    return resized;
}

/*
 * Past its hard limit the engine ends the whole process, so map_chunk() enforces that limit in its place. The setting
 * came in a patch release, so the headers do not say whether the running PHP has it.
 */
static void lift_hard_limit(void)
{
    zend_ini_entry *entry = zend_hash_str_find_ptr(EG(ini_directives), ZEND_STRL("memory_hard_limit_percent"));
    if (entry) {
        zend_string *percent = ZSTR_INIT_LITERAL("1000000000000000", false);
        entry->on_modify(entry, percent, entry->mh_arg1, entry->mh_arg2, entry->mh_arg3, ZEND_INI_STAGE_STARTUP);
        entry->on_modify = NULL;
        zend_string_release(percent);
    }
}

void tp_heap_start_gauging(void)
{
    lift_hard_limit();
    /* This is static because zend_mm_startup_ex() would put it inside the heap, which the end of a request wipes. */
    static zend_mm_storage storage = {.handlers = {map_chunk, unmap_chunk, resize_chunk, resize_chunk}};
    heap.chunkless = ZEND_DEBUG || !is_zend_mm();
    if (!heap.chunkless) {
        ((heap_start *)zend_mm_get_heap())->storage = &storage;
        reserve((int64_t)zend_memory_usage(true));
    }
}

void tp_heap_stop_gauging(void)
{
    tp_heap_report_usage(0);
    reserve(-heap.reserved);
}

void tp_heap_begin_request(void)
{
    /* Before a thread's first request, its heap has start-up data that must not be freed. */
    if (!heap.has_had_request) {
        heap.has_had_request = true;
        return;
    }
    heap.task_limit = heap.trimmed_to = 0;
    heap.is_reporting_excess = false;
    for (int round = 0; is_zend_mm() && round < ROUNDS_TO_FORGET_PEAK; round++) {
        shutdown_memory_manager(true, false);
    }
    tp_heap_restore_limit();
}

void tp_heap_report_usage(size_t usage)
{
    int64_t change = (int64_t)usage - heap.used;
    if (change) {
        heap.used += change;
        tp_gauge_use(TP_MEM_WORKER_HEAPS, change);
        if (heap.chunkless) {
            reserve(change);
        }
    }
}

static void count_change(size_t usage_before)
{
    int64_t change = (int64_t)zend_memory_usage(false) - (int64_t)usage_before;
    *(change > 0 ? &heap.counts->allocated_bytes : &heap.counts->freed_bytes) += llabs(change);
}

static void *traced_malloc(size_t size DEBUG_PARAMETERS)
{
    size_t before = zend_memory_usage(false);
    void *block = heap.malloc ? heap.malloc(size DEBUG_ARGUMENTS) : zend_mm_alloc(zend_mm_get_heap(), size);
    heap.counts->allocations++;
    count_change(before);
    return block;
}

static void traced_free(void *block DEBUG_PARAMETERS)
{
    size_t before = zend_memory_usage(false);
    if (heap.free) {
        heap.free(block DEBUG_ARGUMENTS);
    } else {
        zend_mm_free(zend_mm_get_heap(), block);
    }
    heap.counts->frees += block != NULL;
    count_change(before);
}

static void *traced_realloc(void *block, size_t size DEBUG_PARAMETERS)
{
    size_t before = zend_memory_usage(false);
    void *moved =
        heap.realloc ? heap.realloc(block, size DEBUG_ARGUMENTS) : zend_mm_realloc(zend_mm_get_heap(), block, size);
    heap.counts->allocations += block == NULL;
    count_change(before);
    return moved;
}

void tp_heap_trace(tp_allocation_counts *counts)
{
    if (counts && !heap.counts) {
        zend_mm_get_custom_handlers(zend_mm_get_heap(), &heap.malloc, &heap.free, &heap.realloc);
        zend_mm_set_custom_handlers(zend_mm_get_heap(), traced_malloc, traced_free, traced_realloc);
    } else if (!counts && heap.counts) {
        zend_mm_set_custom_handlers(zend_mm_get_heap(), heap.malloc, heap.free, heap.realloc);
    }
    heap.counts = counts;
}

/*
 * Frees empty chunks. The engine's limit counts only new chunks, so a task could use those that earlier tasks left
 * without any limit.
 */
static void trim(size_t most_spare)
{
    size_t reserved = zend_memory_usage(true);
    if (!is_zend_mm() || reserved == heap.trimmed_to || reserved - zend_memory_usage(false) <= most_spare) {
        return;
    }
    zend_mm_gc(zend_mm_get_heap());
    /* Setting a limit below the reserved size makes the engine free cached chunks. It refuses when none are left. */
    for (reserved = zend_memory_usage(true); reserved >= 2 * ZEND_MM_CHUNK_SIZE; reserved -= ZEND_MM_CHUNK_SIZE) {
        if (zend_set_memory_limit(reserved - ZEND_MM_CHUNK_SIZE) != SUCCESS) {
            break;
        }
    }
    heap.trimmed_to = zend_memory_usage(true);
    tp_heap_restore_limit();
}

void tp_heap_limit_growth(size_t bytes)
{
    trim(bytes + ZEND_MM_CHUNK_SIZE);
    size_t reserved = TP_MAX(zend_memory_usage(true), zend_memory_usage(false));
    size_t limit = reserved + bytes + ZEND_MM_CHUNK_SIZE;
    if (limit < (heap.task_limit ? heap.task_limit : (size_t)PG(memory_limit))) {
        tp_heap_set_task_limit(limit);
    }
}

size_t tp_heap_task_limit(void)
{
    return heap.task_limit;
}

void tp_heap_set_task_limit(size_t limit)
{
    if (limit != heap.task_limit) {
        zend_set_memory_limit(limit ? limit : (size_t)PG(memory_limit));
        heap.task_limit = limit;
    }
}

void tp_heap_restore_limit(void)
{
    zend_set_memory_limit(PG(memory_limit));
    heap.task_limit = 0;
}

void tp_heap_require_room(size_t bytes)
{
    if (zend_memory_usage(false) + bytes > current_limit()) {
        report_limit(bytes);
    }
}

static ZEND_NAMED_FUNCTION(do_nothing)
{
    (void)execute_data;
    (void)return_value;
}

/* Any call through the engine raises a deferred error, so an empty call does it, and is harmless on other versions. */
static void make_empty_call(void *context)
{
    (void)context;
    zend_function empty = {.internal_function = {.type = ZEND_INTERNAL_FUNCTION,
                                                 .function_name = ZSTR_EMPTY_ALLOC(),
                                                 .handler = do_nothing}};
    zval result;
    zend_call_function(&(zend_fcall_info){.size = sizeof(zend_fcall_info), .retval = &result},
                       &(zend_fcall_info_cache){.function_handler = &empty});
}

void tp_heap_raise_deferred_error_slowly(void)
{
    tp_run_aside_from_exception(make_empty_call, NULL);
}
