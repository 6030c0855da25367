/*
 * An outcome is the bytes that a task leaves. It starts with `result_bytes` of values: each item's result, and then
 * what was thrown. A trailer follows if there is a failure, captured output or allocation counts.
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
/* Returns the task's trailer, which points into the outcome. Its fields are empty if there is none. */
tp_trailer tp_trailer_of(const tp_task *task);
/* An outcome that has only a summary; empty if memory ran out. */
tp_message tp_outcome_of_summary(tp_text summary);

#endif
