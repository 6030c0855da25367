/* Gives each distinct byte string an id, counting from 1, and keeps a value with it. The caller does the locking. */
#ifndef TP_PPROF_TABLE_H
#define TP_PPROF_TABLE_H

#include "base/buffer.h"

typedef struct {
    size_t offset;
    uint32_t size, hash;
    int64_t value;
} tp_table_entry;

typedef struct {
    tp_buffer keys, entries;
    /* Ids by hash; 0 is a free slot. */
    uint32_t *slots;
    size_t capacity;
    uint32_t count;
    uint64_t seed;
} tp_table;

tp_table tp_table_empty(void);
void tp_table_free(tp_table *table);
/* The key's id, or 0 if memory ran out. A new key is copied, and its value is 0. */
uint32_t tp_table_intern(tp_table *table, const void *key, size_t size);

/* What these two return is valid until the next key is added. Keys are not aligned. */
static inline tp_table_entry *tp_table_at(const tp_table *table, uint32_t id)
{
    return (tp_table_entry *)table->entries.bytes + (id - 1);
}

static inline tp_text tp_table_key(const tp_table *table, uint32_t id)
{
    const tp_table_entry *entry = tp_table_at(table, id);
    return entry->size ? (tp_text){(const char *)table->keys.bytes + entry->offset, entry->size} : tp_text_of("");
}

/* For a table whose keys are all of the variable's type. */
#define TP_TABLE_READ_KEY(table, id, variable) memcpy(&(variable), tp_table_key(table, id).bytes, sizeof(variable))

#endif
