#include "sched/task.h"

#include <stdlib.h>

#include "base/chaos.h"
#include "base/fork.h"

/*
 * A single long-lived future keeps its whole block allocated, so blocks are small. AddressSanitizer can report the use
 * of a freed task only if the task has a block of its own.
 */
#ifdef __SANITIZE_ADDRESS__
#define TASKS_PER_BLOCK 1
#else
#define TASKS_PER_BLOCK 8
#endif

typedef struct tp_task_block {
    /* The tasks that have not been freed, including those that are still to be handed out. */
    _Atomic unsigned task_count;
    /* A process that is forked later must leave `used` alone, since that may be in its parent's shared memory. */
    unsigned fork_generation;
    /* The gauge's counter of used bytes. Each task is counted there, so that a leak of one task shows. */
    _Atomic int64_t *used;
    /* The tasks start at the first whole cache line. */
    char room[TP_CACHE_LINE + TASKS_PER_BLOCK * sizeof(tp_task)];
} tp_task_block;

static tp_task *init(tp_task *task, tp_task_block *block)
{
    *task = (tp_task){.state = TP_QUEUED | TP_TASK_KEPT_BY_SUBMITTER, .items = 1, .block = block};
    return task;
}

tp_task *tp_task_create(void)
{
    tp_task *task = TP_CHAOS_FAILS("task.alloc") ? NULL : tp_alloc(TP_MEM_SCHEDULER, sizeof(*task));
    return task ? init(task, NULL) : NULL;
}

static bool refill(tp_task_supply *supply)
{
    tp_task_block *block = malloc(sizeof(*block));
    if (block) {
        tp_gauge_reserve(TP_MEM_SCHEDULER, sizeof(*block));
        atomic_init(&block->task_count, TASKS_PER_BLOCK);
        block->fork_generation = tp_fork_generation;
        block->used = tp_gauge_use_counter(TP_MEM_SCHEDULER);
        size_t to_line = -(uintptr_t)block->room % TP_CACHE_LINE;
        *supply = (tp_task_supply){block, (tp_task *)(void *)(block->room + to_line), TASKS_PER_BLOCK};
    }
    return block != NULL;
}

static void release_block(tp_task_block *block, unsigned task_count)
{
    if (atomic_fetch_sub_explicit(&block->task_count, task_count, memory_order_acq_rel) == task_count) {
        tp_gauge_reserve(TP_MEM_SCHEDULER, -(int64_t)sizeof(*block));
        free(block);
    }
}

tp_task *tp_task_create_from(tp_task_supply *supply)
{
    if (TP_CHAOS_FAILS("task.alloc") || (TP_UNLIKELY(!supply->left) && !refill(supply))) {
        return NULL;
    }
    supply->left--;
    atomic_fetch_add_explicit(supply->block->used, sizeof(tp_task), memory_order_relaxed);
    return init(supply->next++, supply->block);
}

void tp_task_supply_free(tp_task_supply *supply)
{
    if (supply->left) {
        release_block(supply->block, supply->left);
    }
    supply->left = 0;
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
    if (task->block) {
        bool is_inherited = task->block->fork_generation != tp_fork_generation;
        _Atomic int64_t *used = TP_UNLIKELY(is_inherited) ? tp_gauge_use_counter(TP_MEM_SCHEDULER) : task->block->used;
        atomic_fetch_sub_explicit(used, sizeof(*task), memory_order_relaxed);
        release_block(task->block, 1);
    } else {
        tp_free(TP_MEM_SCHEDULER, task, sizeof(*task));
    }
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
