#include "sched/schedule.h"

#include "base/alloc.h"
#include "base/chaos.h"
#include "base/fork.h"

/* The lock is usually held for far less time than it takes to sleep and be woken. */
#define TRIES_BEFORE_SLEEPING 64

static size_t size_for(uint32_t input_count)
{
    return sizeof(tp_schedule) + input_count * sizeof(tp_input);
}

tp_schedule *tp_schedule_create(const tp_schedule_options *options, uint32_t input_count)
{
    tp_schedule *schedule = TP_CHAOS_FAILS("schedule.alloc") ? NULL : tp_alloc(TP_MEM_SCHEDULER, size_for(input_count));
    if (schedule) {
        memset(schedule, 0, size_for(input_count));
        schedule->options = *options;
        schedule->input_count = input_count;
    }
    return schedule;
}

static void release_origin(const tp_origin *origin)
{
    tp_handle_release(origin->label);
    tp_handle_release(origin->item);
}

void tp_schedule_free(tp_schedule *schedule)
{
    if (!schedule) {
        return;
    }
    TP_ASSERT(!schedule->ranking && !schedule->inputs_missing);
    for (uint32_t i = 0; i < schedule->input_count; i++) {
        release_origin(&schedule->inputs[i].origin);
    }
    release_origin(&schedule->origin);
    tp_free(TP_MEM_SCHEDULER, schedule, size_for(schedule->input_count));
}

void tp_schedules_lock(void)
{
    TP_CHAOS("schedule.lock");
    for (unsigned tries = 0; tries < TRIES_BEFORE_SLEEPING; tries++) {
        if (tp_global_try_lock(TP_LOCK_SCHEDULES)) {
            return;
        }
        tp_cpu_relax();
    }
    tp_global_lock(TP_LOCK_SCHEDULES);
}

void tp_schedules_unlock(void)
{
    tp_global_unlock(TP_LOCK_SCHEDULES);
}
