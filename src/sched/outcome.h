/*
 * The layout of a task's outcome: `result_bytes` of values (each item's result, then what was thrown), and behind
 * them a trailer, if there is more to say.
 */
#ifndef TP_SCHED_OUTCOME_H
#define TP_SCHED_OUTCOME_H

#include "sched/task.h"

typedef struct {
    int64_t allocations, frees, allocated_bytes, freed_bytes;
} tp_allocation_counts;

typedef struct {
    /* A failure in words, which can be read without decoding anything. */
    tp_text summary;
    tp_text output;
    /* The values end with a throwable. */
    bool has_throwable;
    bool has_allocations;
    tp_allocation_counts allocations;
    size_t throwable_offset;
} tp_trailer;

void tp_trailer_write(tp_buffer *out, const tp_trailer *trailer);
/* All empty if there is none. It points into the task. */
tp_trailer tp_trailer_of(const tp_task *task);
/* An outcome that has only a summary; empty if memory ran out. */
tp_message tp_outcome_of_summary(tp_text summary);

#endif
