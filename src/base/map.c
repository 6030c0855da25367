#include "base/map.h"

#define SMALLEST_CAPACITY 32

static size_t first_index_for(const tp_map *map, uint64_t key)
{
    return (size_t)((key * 0x9e3779b97f4a7c15U) >> 32) & (map->capacity - 1);
}

/* The key's slot, or the free one where it belongs. */
static tp_map_slot *probe(const tp_map *map, uint64_t key)
{
    size_t index = first_index_for(map, key);
    while (map->slots[index].key && map->slots[index].key != key) {
        index = (index + 1) & (map->capacity - 1);
    }
    return &map->slots[index];
}

static void resize(tp_map *map, size_t capacity)
{
    tp_map old = *map;
    map->slots = tp_alloc_or_abort(map->category, capacity * sizeof(tp_map_slot));
    map->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].key) {
            *probe(map, old.slots[i].key) = old.slots[i];
        }
    }
    tp_map_free(&old);
}

void *tp_map_get(const tp_map *map, uint64_t key)
{
    return map->count ? probe(map, key)->value : NULL;
}

void tp_map_add(tp_map *map, uint64_t key, void *value)
{
    if (map->count * 2 >= map->capacity) {
        resize(map, TP_MAX(map->capacity * 2, SMALLEST_CAPACITY));
    }
    *probe(map, key) = (tp_map_slot){key, value};
    map->count++;
}

void *tp_map_remove(tp_map *map, uint64_t key)
{
    tp_map_slot *slot = map->count ? probe(map, key) : NULL;
    if (!slot || !slot->key) {
        return NULL;
    }
    void *value = slot->value;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(slot - map->slots);
    /* Later entries that collided move into the gap, so that lookups need no marker for removed entries. */
    for (size_t next = (hole + 1) & mask; map->slots[next].key; next = (next + 1) & mask) {
        if (((next - first_index_for(map, map->slots[next].key)) & mask) >= ((next - hole) & mask)) {
            map->slots[hole] = map->slots[next];
            hole = next;
        }
    }
    map->slots[hole] = (tp_map_slot){0};
    if (--map->count * 8 < map->capacity && map->capacity > SMALLEST_CAPACITY) {
        resize(map, map->capacity / 2);
    }
    return value;
}

void tp_map_free(tp_map *map)
{
    tp_free(map->category, map->slots, map->capacity * sizeof(tp_map_slot));
    *map = (tp_map){.category = map->category};
}
