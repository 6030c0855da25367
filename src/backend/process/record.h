/*
 * The formats in which a child's own tasks and actor calls cross to the parent, and their ends come back.
 *
 * A submission follows the task's arguments in the same message: tp_submission, the label, and one entry for each
 * input. An entry is tp_submitted_input, followed by a record if that input has ended. A record describes an ended
 * task.
 */
#ifndef TP_BACKEND_PROCESS_RECORD_H
#define TP_BACKEND_PROCESS_RECORD_H

#include "sched/seat.h"

typedef struct {
    uint32_t items, input_count;
    bool has_schedule, is_label_given;
    tp_schedule_options options;
} tp_submission;

typedef struct {
    /* The parent's id for the task, or 0 if it has ended. */
    uint64_t id;
    size_t slot;
    tp_time timeout;
} tp_submitted_input;

/* The draft keeps the outcome's handles. */
void tp_record_write(tp_draft *draft, tp_task *task, tp_phase phase);
/*
 * Fills in a task that no other thread reads yet, and returns its phase without setting it. The record's handles must
 * be known in this process.
 */
tp_phase tp_record_read(tp_cursor *cursor, tp_task *task);

#endif
