/*
 * A profile is a set of distinct stacks, each with a count. Only one thread at a time may use it. Its memory is counted
 * in the profiler gauge.
 */
#ifndef TP_PPROF_PROFILE_H
#define TP_PPROF_PROFILE_H

#include "base/buffer.h"

typedef struct tp_profile tp_profile;

typedef enum {
    /* Sample type stacks/count. */
    TP_PROFILE_STACKS,
    /* Sample types samples/count, then cpu/nanoseconds or wall/nanoseconds. */
    TP_PROFILE_CPU,
    TP_PROFILE_WALL,
} tp_profile_kind;

typedef struct {
    tp_text function, file, module;
    uint64_t address;
    uint32_t line;
} tp_frame;

typedef struct {
    tp_text key, value;
} tp_profile_label;

typedef struct {
    /* Leaf first. */
    const tp_frame *frames;
    size_t frame_count;
    const tp_profile_label *labels;
    size_t label_count;
    int64_t count;
} tp_sample;

/* `period` is the time that one count stands for; 0 for TP_PROFILE_STACKS. */
tp_profile *tp_profile_create(tp_profile_kind kind, tp_time period);
void tp_profile_free(tp_profile *profile);
void tp_profile_set_span(tp_profile *profile, tp_time calendar_start, tp_time duration);
/* Adds a copy of the sample. Returns false if memory ran out or a count overflowed. */
bool tp_profile_add(tp_profile *profile, const tp_sample *sample);

/* Both append to `out`, and return false if memory ran out. */
bool tp_profile_write_pprof(const tp_profile *profile, tp_buffer *out);
bool tp_profile_write_folded(const tp_profile *profile, tp_buffer *out);

#endif
