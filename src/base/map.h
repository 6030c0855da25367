/* A hash map from non-zero 64-bit keys to pointers. The caller does the locking. */
#ifndef TP_BASE_MAP_H
#define TP_BASE_MAP_H

#include "base/alloc.h"

typedef struct {
    uint64_t key;
    void *value;
} tp_map_slot;

/* A map that is zeroed except for its category is empty. To iterate, visit the slots whose key is not 0. */
typedef struct {
    tp_map_slot *slots;
    size_t capacity, count;
    tp_category category;
} tp_map;

void *tp_map_get(const tp_map *map, uint64_t key);
/* The key must not be in the map yet. */
void tp_map_add(tp_map *map, uint64_t key, void *value);
/* Returns the value, or null. */
void *tp_map_remove(tp_map *map, uint64_t key);
void tp_map_free(tp_map *map);

#endif
