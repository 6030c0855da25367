#include "sched/gate.h"

#include "sched/inputs.h"
#include "sched/waiting.h"

static void unlink_inputs(tp_schedule *schedule)
{
    for (uint32_t i = 0; i < schedule->input_count; i++) {
        tp_input_unlink(&schedule->inputs[i]);
    }
}

static void let_pass(tp_schedule *schedule, int phase)
{
    tp_gate *gate = schedule->gate;
    unlink_inputs(schedule);
    schedule->phase_at_gate = phase;
    tp_list_append(&gate->passed, &schedule->node);
    atomic_store(&gate->has_passed, true);
    gate->wake(gate);
}

tp_phase tp_gate_enter(tp_gate *gate, tp_task *task)
{
    tp_schedule *schedule = task->schedule;
    if (!schedule || !schedule->input_count) {
        return TP_RETURNED;
    }
    schedule->task = task;
    tp_schedules_lock();
    tp_phase phase = tp_waiting_link_inputs(schedule);
    if (phase == TP_RETURNED && schedule->inputs_missing) {
        schedule->gate = gate;
        schedule->let_pass = let_pass;
        phase = TP_WAITING;
    } else {
        unlink_inputs(schedule);
    }
    tp_schedules_unlock();
    return phase;
}

static void take_out(tp_schedule *schedule)
{
    tp_gate *gate = schedule->gate;
    if (tp_list_holds(&gate->passed, &schedule->node)) {
        tp_list_remove(&gate->passed, &schedule->node);
        atomic_store(&gate->has_passed, gate->passed.first != NULL);
    }
    unlink_inputs(schedule);
    schedule->gate = NULL;
}

tp_task *tp_gate_next(tp_gate *gate, tp_phase *phase)
{
    if (!atomic_load(&gate->has_passed)) {
        return NULL;
    }
    tp_schedules_lock();
    tp_schedule *schedule = TP_CONTAINER_OF(gate->passed.first, tp_schedule, node);
    *phase = (tp_phase)schedule->phase_at_gate;
    take_out(schedule);
    tp_schedules_unlock();
    return schedule->task;
}

void tp_gate_leave(tp_task *task)
{
    tp_schedules_lock();
    take_out(task->schedule);
    tp_schedules_unlock();
}
