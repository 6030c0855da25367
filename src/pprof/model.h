/* The internals of a profile, for this folder only. Ids count from 1, and an id of 0 means that memory ran out. */
#ifndef TP_PPROF_MODEL_H
#define TP_PPROF_MODEL_H

#include "pprof/profile.h"
#include "pprof/table.h"

/* These two keys are hashed as bytes, so they must have no padding. */
typedef struct {
    uint32_t name, file;
} tp_function_key;

typedef struct {
    uint64_t address;
    uint32_t function, mapping, line, unused;
} tp_location_key;

struct tp_profile {
    tp_profile_kind kind;
    tp_time period, calendar_start, duration;
    /* The sum of all counts. It fits an int64_t even in nanoseconds, so no reader's sum can overflow. */
    int64_t total;
    /* A mapping's key is its module's name. */
    tp_table strings, mappings, functions, locations;
    /* Keys are varints: how many labels, each label's two strings, then the locations. Values are counts. */
    tp_table stacks;
    /* The key of the stack being built. */
    tp_buffer draft;
    bool draft_failed;
};

typedef enum {
    TP_COUNT_DONE,
    TP_COUNT_OVERFLOW,
    TP_COUNT_NO_MEMORY,
} tp_count_status;

uint32_t tp_profile_location(tp_profile *profile, const tp_frame *frame);

/* tp_profile_add() in steps, for a caller that remembers locations: begin, push from the leaf on, then count. */
void tp_profile_begin_stack(tp_profile *profile, const tp_profile_label *labels, size_t label_count);

static inline void tp_profile_push_id(tp_profile *profile, uint32_t id)
{
    profile->draft_failed |= !id;
    tp_buffer_put_varint(&profile->draft, id);
}

/* Adds to the stack's count, or replaces it. */
tp_count_status tp_profile_count_stack(tp_profile *profile, int64_t count, bool replace);

/* A stack's key, split up. */
typedef struct {
    tp_cursor labels, locations;
    const uint8_t *end;
    size_t label_count;
    int64_t count;
} tp_stack_view;

tp_stack_view tp_profile_stack(const tp_profile *profile, uint32_t id);

#endif
