#include "observe/growth.h"

#include "observe/text.h"

/* Smaller growth is ignored, because even a counter in a string gains a digit now and then. */
#define LEAST_LEAK 64
/* A rise must be this many times the falls, because a full cache's size can rise many times in a row by chance. */
#define FALL_WEIGHT 8
/* When more of an array's elements grow than this, the array is named instead. */
#define MOST_ELEMENTS_NAMED 4
#define LEAST_RISES_IN_ARRAY 9
#define TOP_NAME "many small holders"

typedef struct {
    uint64_t path_hash;
    tp_place parent;
    uint32_t name_offset, name_size, growing_elements;
    /* The place's own bytes. classify() adds those of the places below it that are not leaks themselves. */
    tp_series bytes;
    tp_series in_leaks_below;
    bool is_in_array, is_leak, stands_for_all_below;
} known_place;

static known_place *place_at(const tp_growth *growth, tp_place place)
{
    return (known_place *)growth->places.bytes + place;
}

static tp_place place_count(const tp_growth *growth)
{
    return (tp_place)(growth->places.size / sizeof(known_place));
}

static tp_text name_of(const tp_growth *growth, const known_place *place)
{
    return (tp_text){tp_text_in(&growth->names).bytes + place->name_offset, place->name_size};
}

void tp_growth_init(tp_growth *growth, int64_t window)
{
    *growth = (tp_growth){.places = tp_buffer_empty(TP_MEM_METRICS),
                          .names = tp_buffer_empty(TP_MEM_METRICS),
                          .place_by_path = {.category = TP_MEM_METRICS},
                          .least = TP_MIN(window, LEAST_LEAK)};
}

/* FNV-1a, and never 0. */
static uint64_t hash_step(uint64_t parent_hash, tp_text name)
{
    uint64_t hash = parent_hash ^ 0xcbf29ce484222325U;
    for (size_t i = 0; i < name.size; i++) {
        hash = (hash ^ (uint8_t)name.bytes[i]) * 0x100000001b3U;
    }
    return hash ? hash : 1;
}

/* The top place has no name, and is the first to be added. */
static tp_place find_or_add(tp_growth *growth, tp_place parent, tp_text name)
{
    uint64_t hash = hash_step(name.size ? place_at(growth, parent)->path_hash : 0, name);
    tp_place number = (tp_place)(uintptr_t)tp_map_get(&growth->place_by_path, hash);
    if (!number) {
        known_place place = {.path_hash = hash,
                             .parent = parent,
                             .name_offset = (uint32_t)growth->names.size,
                             .name_size = (uint32_t)name.size};
        place.is_in_array = name.size && (name.bytes[0] == '[' || place_at(growth, parent)->is_in_array);
        tp_buffer_put(&growth->names, name.bytes, name.size);
        TP_BUFFER_PUT_VALUE(&growth->places, place);
        number = place_count(growth);
        tp_map_add(&growth->place_by_path, hash, (void *)(uintptr_t)number); /* NOLINT(performance-no-int-to-ptr) */
    }
    return number - 1;
}

bool tp_growth_add(tp_growth *growth, const uint8_t *census)
{
    tp_census_header header;
    tp_cursor cursor = {census};
    TP_CURSOR_READ_VALUE(&cursor, header);
    unsigned now = growth->census_count++;
    tp_place *known_as = tp_alloc_or_abort(TP_MEM_METRICS, header.place_count * sizeof(tp_place));
    growth->heap.at[now] = growth->unexplained.at[now] = header.heap - header.spare;
    for (tp_place i = 0; i < header.place_count && tp_buffer_reserve(&growth->places, sizeof(known_place)); i++) {
        tp_place parent = known_as[tp_cursor_varint(&cursor)];
        int64_t bytes = (int64_t)tp_cursor_varint(&cursor);
        known_as[i] = find_or_add(growth, parent, tp_cursor_text(&cursor));
        place_at(growth, known_as[i])->bytes.at[now] += bytes;
        growth->unexplained.at[now] -= bytes;
    }
    tp_free(TP_MEM_METRICS, known_as, header.place_count * sizeof(tp_place));
    return !growth->places.failed && !growth->names.failed;
}

bool tp_growth_is_steady(const tp_growth *growth, const tp_series *series)
{
    int64_t falls = 0;
    for (size_t i = 1; i < TP_CENSUSES; i++) {
        falls += TP_MAX(series->at[i - 1] - series->at[i], 0);
    }
    return TP_MIN(tp_series_rise(series, 0), tp_series_rise(series, 1)) >= growth->least + FALL_WEIGHT * falls;
}

static void add_series(tp_series *sum, const tp_series *part)
{
    for (size_t i = 0; i < TP_CENSUSES; i++) {
        sum->at[i] += part->at[i];
    }
}

/*
 * An array's element must rise at nearly every census, because some of a cache's many entries grow in both windows by
 * chance.
 */
static bool is_leaking(const tp_growth *growth, const known_place *place, const tp_series *series)
{
    unsigned rises = 0;
    for (size_t i = 1; i < TP_CENSUSES; i++) {
        rises += series->at[i] > series->at[i - 1];
    }
    return tp_growth_is_steady(growth, series) && (!place->is_in_array || rises >= LEAST_RISES_IN_ARRAY);
}

/* Decides whether the place is a leak. The places below it must have been classified already. */
static void classify(tp_growth *growth, known_place *place)
{
    known_place *parent = place_at(growth, place->parent);
    tp_series whole = place->bytes;
    add_series(&whole, &place->in_leaks_below);
    place->stands_for_all_below = place->growing_elements > MOST_ELEMENTS_NAMED && is_leaking(growth, place, &whole);
    if (place->stands_for_all_below) {
        place->bytes = whole;
        place->in_leaks_below = (tp_series){0};
    }
    place->is_leak = is_leaking(growth, place, &place->bytes);
    if (place != parent) {
        bool grows = place->is_leak || tp_series_rise(&place->in_leaks_below, 1) > 0;
        parent->growing_elements += grows && name_of(growth, place).bytes[0] == '[';
        add_series(place->is_leak ? &parent->in_leaks_below : &parent->bytes, &place->bytes);
        add_series(&parent->in_leaks_below, &place->in_leaks_below);
    }
}

static void put_path(const tp_growth *growth, const known_place *place, tp_buffer *out)
{
    tp_text name = place->name_size ? name_of(growth, place) : tp_text_of(TOP_NAME);
    if (tp_place_name_is_step(name)) {
        put_path(growth, place_at(growth, place->parent), out);
    }
    tp_buffer_put(out, name.bytes, name.size);
}

void tp_growth_find(tp_growth *growth, void (*found)(tp_text path, const tp_series *, void *), void *context)
{
    for (tp_place index = place_count(growth); index-- > 0;) {
        classify(growth, place_at(growth, index));
    }
    for (tp_place index = 0; index < place_count(growth); index++) {
        known_place *place = place_at(growth, index);
        if (place_at(growth, place->parent)->stands_for_all_below && index != 0) {
            place->stands_for_all_below = true;
        } else if (place->is_leak) {
            uint8_t storage[1024];
            tp_buffer path = tp_buffer_over(TP_MEM_METRICS, storage, sizeof(storage));
            put_path(growth, place, &path);
            found(tp_text_in(&path), &place->bytes, context);
            tp_buffer_free(&path);
        }
    }
}

void tp_growth_free(tp_growth *growth)
{
    tp_buffer_free(&growth->places);
    tp_buffer_free(&growth->names);
    tp_map_free(&growth->place_by_path);
}
