/*
 * A bounded cache that belongs to one thread. A new entry stays for the next 64 additions. An entry that is needed
 * again after it was evicted stays until 4,096 more such entries have come. So code that is used once never piles up.
 */
#ifndef TP_CODE_CACHE_H
#define TP_CODE_CACHE_H

#include "base/map.h"

#define TP_CACHE_NEWCOMERS 64

typedef struct tp_cache_history tp_cache_history;

/* A cache that is zeroed except for `release` is empty. */
typedef struct {
    void (*release)(void *value);
    tp_map entries;
    uint64_t last_key;
    void *last_value;
    uint64_t *newcomers;
    size_t newcomer_count;
    tp_cache_history *history;
} tp_cache;

/* The key must be new, and not 0. Adding may evict and release other entries. */
void tp_cache_add(tp_cache *cache, uint64_t key, void *value);
bool tp_cache_remove(tp_cache *cache, uint64_t key);
void tp_cache_clear(tp_cache *cache);

static inline void *tp_cache_get(tp_cache *cache, uint64_t key)
{
    if (cache->last_key != key || !cache->last_value) {
        cache->last_key = key;
        cache->last_value = tp_map_get(&cache->entries, key);
    }
    return cache->last_value;
}

#endif
