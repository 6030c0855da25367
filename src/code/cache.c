#include "code/cache.h"

#define MOST_REUSED 4096
#define REMEMBERED 8192

struct tp_cache_history {
    uint64_t reused[MOST_REUSED];
    size_t reused_count;
    /* The keys of new entries that were evicted, each in the slot that it hashes to. */
    uint32_t evicted[REMEMBERED];
};

static uint32_t *memory_of(tp_cache_history *history, uint64_t key)
{
    return &history->evicted[((key * 0x9e3779b97f4a7c15U) >> 32) % REMEMBERED];
}

bool tp_cache_remove(tp_cache *cache, uint64_t key)
{
    void *value = key ? tp_map_remove(&cache->entries, key) : NULL;
    if (value) {
        cache->last_value = NULL;
        cache->release(value);
    }
    return value != NULL;
}

static void admit_newcomer(tp_cache *cache, uint64_t key)
{
    if (!cache->newcomers) {
        cache->newcomers = tp_alloc_or_abort(TP_MEM_CODE, TP_CACHE_NEWCOMERS * sizeof(uint64_t));
    }
    uint64_t *place = &cache->newcomers[cache->newcomer_count++ % TP_CACHE_NEWCOMERS];
    if (tp_cache_remove(cache, *place)) {
        if (!cache->history) {
            cache->history = tp_alloc_or_abort(TP_MEM_CODE, sizeof(tp_cache_history));
        }
        *memory_of(cache->history, *place) = (uint32_t)*place;
    }
    *place = key;
}

void tp_cache_add(tp_cache *cache, uint64_t key, void *value)
{
    tp_cache_history *history = cache->history;
    if (history && *memory_of(history, key) == (uint32_t)key) {
        uint64_t *place = &history->reused[history->reused_count++ % MOST_REUSED];
        *memory_of(history, key) = 0;
        tp_cache_remove(cache, *place);
        *place = key;
    } else {
        admit_newcomer(cache, key);
    }
    cache->entries.category = TP_MEM_CODE;
    tp_map_add(&cache->entries, key, value);
}

void tp_cache_clear(tp_cache *cache)
{
    tp_cache old = *cache;
    *cache = (tp_cache){.release = old.release};
    for (size_t i = 0; i < old.entries.capacity; i++) {
        if (old.entries.slots[i].key) {
            old.release(old.entries.slots[i].value);
        }
    }
    tp_map_free(&old.entries);
    tp_free(TP_MEM_CODE, old.newcomers, TP_CACHE_NEWCOMERS * sizeof(uint64_t));
    tp_free(TP_MEM_CODE, old.history, sizeof(tp_cache_history));
}
