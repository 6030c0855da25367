#include "sched/task.h"

#include "base/chaos.h"

tp_task *tp_task_create(void)
{
    tp_task *task = TP_CHAOS_FAILS("task.alloc") ? NULL : tp_alloc(TP_MEM_SCHEDULER, sizeof(*task));
    if (task) {
        *task = (tp_task){.state = TP_QUEUED | TP_TASK_KEPT_BY_SUBMITTER, .items = 1};
    }
    return task;
}

void tp_task_free(tp_task *task)
{
    tp_message_free(&task->arguments);
    tp_message_free(&task->outcome);
    tp_handle_release(task->environment);
    tp_handle_release(task->label);
    if (TP_UNLIKELY(task->schedule)) {
        tp_schedule_free(task->schedule);
    }
    tp_free(TP_MEM_SCHEDULER, task, sizeof(*task));
}

void tp_task_release(tp_task *task, uint32_t keeper)
{
    TP_ASSERT(tp_task_state(task) & keeper);
    TP_CHAOS("task.let_go");
    if (tp_task_is_unreferenced(tp_task_state(task) & ~keeper) ||
        tp_task_is_unreferenced(atomic_fetch_and(&task->state, ~keeper) & ~keeper)) {
        tp_task_free(task);
    }
}

bool tp_task_mark_unless_ended(tp_task *task, uint32_t flags)
{
    uint32_t state = tp_task_state(task);
    while (tp_phase_of(state) < TP_RETURNED) {
        if (atomic_compare_exchange_weak(&task->state, &state, state | flags)) {
            return true;
        }
    }
    return false;
}
