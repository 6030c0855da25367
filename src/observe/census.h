/*
 * Takes a census of the calling thread's PHP values, for the leak check. A census is a tree of places, such as a static
 * property and the properties of the object in it, each with the bytes that only that place accounts for. A block is
 * counted once, at the shortest path to it. The walk runs no PHP code, and keeps its own records off PHP's heap.
 */
#ifndef TP_OBSERVE_CENSUS_H
#define TP_OBSERVE_CENSUS_H

#include "base/map.h"
#include "engine/compat.h"

/* The index of a place. The top one, 0, has the roots as its children. */
typedef uint32_t tp_place;

typedef struct {
    tp_buffer places, names, queue;
    tp_map seen;
    /* Room that arrays have set aside for elements to come. It is in no place's bytes. */
    int64_t spare;
} tp_census;

/* The start of a written census. Each place follows, parents first, as its parent's index, its bytes and its name. */
typedef struct {
    int64_t heap, spare;
    uint32_t place_count;
} tp_census_header;

/* Collects garbage, then writes the heap's size and, with `walks`, the places. (roots.c) */
void tp_census_take(tp_buffer *out, bool walks, HashTable *(*locals)(void));

/* The rest is for roots.c. */
void tp_census_init(tp_census *census);
/* Adds a place below `parent`. Returns `parent` instead if the tree is too large or too deep. */
tp_place tp_census_place(tp_census *census, tp_place parent, const char *format, ...) TP_PRINTF(3);
void tp_census_add_bytes(tp_census *census, tp_place place, size_t bytes);
/* The value must live until the census is finished. With `is_opaque`, what lies in it gets no places of its own. */
void tp_census_add_value(tp_census *census, tp_place place, const zval *value, bool is_opaque);
/* Follows the values, writes the places, and frees the census. */
void tp_census_finish(tp_census *census, tp_buffer *out, tp_census_header *header);

/* False for a scalar, and for what PHP keeps outside the heap. */
static inline bool tp_census_wants(const zval *value)
{
    return Z_REFCOUNTED_P(value) && (!Z_ISREF_P(value) || Z_REFCOUNTED_P(Z_REFVAL_P(value)));
}

/* Whether the name continues its parent's path, as "->items" does. Any other name starts a path. */
static inline bool tp_place_name_is_step(tp_text name)
{
    return name.size && (name.bytes[0] == '[' || name.bytes[0] == '-' || name.bytes[0] == ':');
}

#endif
