/*
 * A lane runs one task at a time on a fiber of its own, so that a worker can have several tasks at once. It is a
 * tp_worker too, with its own run and stopper, and is `tp_this_worker` while its code runs. lanes.h gives lanes their
 * tasks; this module switches between them.
 *
 * - Code belongs to the nearest lane among the fibers that resumed it. So a task's own fibers are part of the task, and
 *   an event loop's callbacks belong to no task.
 * - A wait of ours parks the lane: it switches back to whatever resumed the lane, even from inside a nested fiber.
 * - Under an event loop the task sees its lane's Fiber, which the loop may suspend and resume. Otherwise it sees none.
 * - Any thread may wake a lane. Everything else belongs to the lane's thread.
 */
#ifndef TP_WORKER_LANE_H
#define TP_WORKER_LANE_H

#include "engine/builtin_state.h"
#include "observe/meter.h"
#include "worker/output.h"
#include "worker/worker.h"

#include "zend_fibers.h"

typedef struct tp_lane tp_lane;

/* The lanes of one worker that have been woken. */
typedef struct {
    tp_mutex lock;
    tp_list list;
    size_t count;
} tp_woken_lanes;

struct tp_lane {
    tp_link link;
    tp_worker worker;
    tp_lane_job job;
    /* Runs `job` on the lane's fiber, and returns whether the fiber may be kept for another job. */
    bool (*run)(tp_lane *lane);
    tp_woken_lanes *woken;
    tp_lane *next_free;
    /* Whether the lane has a job, and whether that is in a wait that polls. */
    _Atomic bool is_busy, is_polling;
    /* What the job waits for. Unless it is parked, it may be waiting for anything, and so counts as on a channel. */
    _Atomic tp_blocked_on blocked_on;

    /* The rest is private. */
    tp_waiter waiter;
    tp_timer timer;
    tp_list_node in_woken;
    zend_internal_function function;
    zend_fiber *fiber;
    /* Where the lane goes on, while it is parked. */
    zend_fiber_context *parked_at;
    /* What the thread had while the lane last ran. */
    tp_meter meter;
    tp_output_state output;
    tp_builtin_state builtins;
    tp_text sources;
    size_t heap_limit, heap_reserved;
    tp_time left_at;
    bool has_run_fibers;
};

/* The lane whose code is running, or null. */
extern _Thread_local tp_lane *tp_this_lane;

tp_lane *tp_lane_create(tp_worker *host, unsigned number, tp_woken_lanes *woken);
/* Any thread may call this, once nothing can wake or nudge the lane. */
void tp_lane_free(tp_lane *lane);
/* Returns null if no lane has been woken. */
tp_lane *tp_lane_take_woken(tp_woken_lanes *woken);

/* These three return when the lane waits or has finished its job. They bail out if the lane did. */
/* False, with an exception, if no fiber could be made. */
bool tp_lane_start(tp_lane *lane);
/* Lets a woken lane go on. One that an event loop has suspended goes on only if it is to stop. */
void tp_lane_continue(tp_lane *lane);
/* Ends the lane's fiber, by a bailout if the lane is busy or `bails_out`. */
void tp_lane_end(tp_lane *lane, bool bails_out);
bool tp_lane_is_in_event_loop(const tp_lane *lane);

/* Called before each switch of fibers on the calling thread. */
void tp_lane_note_switch(const zend_fiber_context *to);

#endif
