/*
 * Finds what grew during a leak check, by comparing the censuses that the check takes at even steps over its two
 * windows of tasks. Only one thread may use a tp_growth.
 */
#ifndef TP_OBSERVE_GROWTH_H
#define TP_OBSERVE_GROWTH_H

#include "observe/census.h"

#define TP_CENSUSES_PER_WINDOW 6
#define TP_CENSUSES (2 * TP_CENSUSES_PER_WINDOW + 1)

/* Bytes at each census. */
typedef struct {
    int64_t at[TP_CENSUSES];
} tp_series;

typedef struct {
    tp_buffer places, names;
    tp_map place_by_path;
    unsigned census_count;
    /* Less growth than this in a window is no leak. */
    int64_t least;
    /* The heap without its arrays' spare room, and the part of it that no place accounts for. */
    tp_series heap, unexplained;
} tp_growth;

void tp_growth_init(tp_growth *growth, int64_t window);
/* Adds the next census. Returns false if memory ran out. */
bool tp_growth_add(tp_growth *growth, const uint8_t *census);
/* Calls `found` with the path of each place that grew. Call it once, after the last census. */
void tp_growth_find(tp_growth *growth, void (*found)(tp_text path, const tp_series *, void *), void *context);
void tp_growth_free(tp_growth *growth);

/* Whether the series rose in both windows, and by more than its fluctuation explains. */
bool tp_growth_is_steady(const tp_growth *growth, const tp_series *series);

/* `window` is 0 or 1. */
static inline int64_t tp_series_rise(const tp_series *series, size_t window)
{
    return series->at[(window + 1) * TP_CENSUSES_PER_WINDOW] - series->at[window * TP_CENSUSES_PER_WINDOW];
}

#endif
