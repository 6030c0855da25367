#include "pprof/table.h"

#define SMALLEST_CAPACITY 64
#define MOST_KEYS ((uint32_t)1 << 30)

static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * 0x9e3779b97f4a7c15U;
    return state ^ (state >> 32);
}

static uint64_t word_at(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof(word));
    return word;
}

static uint32_t hash_of(uint64_t seed, const uint8_t *key, size_t size)
{
    uint64_t state = mix(seed, size);
    uint64_t tail = 0;
    if (size >= sizeof(tail)) {
        for (size_t at = 0; at + sizeof(tail) < size; at += sizeof(tail)) {
            state = mix(state, word_at(key + at));
        }
        tail = word_at(key + size - sizeof(tail));
    } else {
        for (size_t at = 0; at < size; at++) {
            tail = tail << 8 | key[at];
        }
    }
    return (uint32_t)mix(mix(state, tail), seed);
}

tp_table tp_table_empty(void)
{
    /* The seed keeps a crafted input from making keys collide. Ids do not depend on the seed. */
    return (tp_table){
        .keys = tp_buffer_empty(TP_MEM_PROFILER),
        .entries = tp_buffer_empty(TP_MEM_PROFILER),
        .seed = mix(0, (uint64_t)tp_now()),
    };
}

static void free_slots(tp_table *table)
{
    tp_free(TP_MEM_PROFILER, table->slots, table->capacity * sizeof(*table->slots));
}

void tp_table_free(tp_table *table)
{
    free_slots(table);
    tp_buffer_free(&table->keys);
    tp_buffer_free(&table->entries);
    *table = tp_table_empty();
}

static bool grow(tp_table *table)
{
    size_t capacity = TP_MAX(table->capacity * 2, SMALLEST_CAPACITY);
    uint32_t *slots = table->count < MOST_KEYS ? tp_alloc_zeroed(TP_MEM_PROFILER, capacity * sizeof(*slots)) : NULL;
    if (!slots) {
        return false;
    }
    for (uint32_t id = 1; id <= table->count; id++) {
        size_t index = tp_table_at(table, id)->hash & (capacity - 1);
        while (slots[index]) {
            index = (index + 1) & (capacity - 1);
        }
        slots[index] = id;
    }
    free_slots(table);
    table->slots = slots;
    table->capacity = capacity;
    return true;
}

/* The key's slot, or the free one where it belongs. */
static uint32_t *probe(const tp_table *table, const void *key, size_t size, uint32_t hash)
{
    for (size_t index = hash;; index++) {
        uint32_t *slot = &table->slots[index & (table->capacity - 1)];
        if (!*slot) {
            return slot;
        }
        const tp_table_entry *entry = tp_table_at(table, *slot);
        if (entry->hash == hash && entry->size == size &&
            (!size || memcmp(table->keys.bytes + entry->offset, key, size) == 0)) {
            return slot;
        }
    }
}

uint32_t tp_table_intern(tp_table *table, const void *key, size_t size)
{
    if (size != (uint32_t)size || ((size_t)table->count * 2 >= table->capacity && !grow(table))) {
        return 0;
    }
    uint32_t hash = hash_of(table->seed, key, size);
    uint32_t *slot = probe(table, key, size, hash);
    if (!*slot && tp_buffer_reserve(&table->keys, size) && tp_buffer_reserve(&table->entries, sizeof(tp_table_entry))) {
        tp_table_entry entry = {.offset = table->keys.size, .size = (uint32_t)size, .hash = hash};
        tp_buffer_put(&table->keys, key, size);
        TP_BUFFER_PUT_VALUE(&table->entries, entry);
        *slot = ++table->count;
    }
    return *slot;
}
