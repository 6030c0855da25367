#include "submit/select.h"

#include "submit/subscription.h"
#include "submit/task_wait.h"

typedef struct {
    tp_candidate *candidates, *end, *chosen;
} selection;

static bool choose(void *context)
{
    selection *self = context;
    for (self->chosen = self->candidates; self->chosen < self->end; self->chosen++) {
        if (tp_candidate_is_ready(self->chosen)) {
            return true;
        }
    }
    return false;
}

static void watch_all(void *context, tp_waiter *waiter)
{
    selection *self = context;
    for (tp_candidate *next = self->candidates; next < self->end; next++) {
        if (next->channel) {
            tp_channel_watch(next->channel, TP_CHANNEL_PEEK, &next->watch, waiter);
        } else {
            tp_subscribe_waiter(next->task, waiter);
        }
    }
    tp_ignore_thread_wakes(waiter);
}

static bool visit_tasks(void *context, tp_task_visitor visit, void *visitor_context)
{
    const selection *self = context;
    for (const tp_candidate *next = self->candidates; next < self->end; next++) {
        if (next->task && visit(next->task, visitor_context)) {
            return true;
        }
    }
    return false;
}

const tp_candidate *tp_select(tp_candidate *candidates, size_t count, tp_time deadline)
{
    selection self = {.candidates = candidates, .end = candidates + count};
    tp_condition condition = {choose, watch_all, TP_BLOCKED_ON_POOL};
    for (const tp_candidate *next = candidates; next < self.end; next++) {
        condition.blocked_on = next->channel ? TP_BLOCKED_ON_CHANNEL : condition.blocked_on;
    }
    tp_wait_result result = tp_tasks_block(&(tp_tasks_wait){&condition, &self, NULL, visit_tasks, deadline, 0});
    return tp_channel_check_wait(result) ? self.chosen : NULL;
}
