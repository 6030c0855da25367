#include "fake_pool.h"

#include "base/chaos.h"

#define GUESTS 3
#define TASKS_EACH 2000

/* A thread that is not the pool's owner. */
typedef struct {
    tp_thread thread;
    tp_waiter waiter;
    tp_completions completions;
    tp_submitter submitter;
    int64_t accepted, returned, cancelled;
} guest;

static guest guests[GUESTS];

static void start_guests(void (*main)(void *))
{
    for (guest *self = guests; self < guests + GUESTS; self++) {
        *self = (guest){.completions.waiter = &self->waiter, .submitter.completions = &self->completions};
        tp_parker_init(&self->waiter.parker);
        tp_mutex_init(&self->completions.lock);
        REQUIRE(tp_thread_start(&self->thread, TP_SERVICE_STACK_SIZE, main, self) == 0);
    }
}

/* Returns their sums. A worker may still be waking a guest, so the parkers stay. */
static guest join_guests(void)
{
    guest sum = {0};
    for (guest *self = guests; self < guests + GUESTS; self++) {
        tp_thread_join(&self->thread);
        sum.accepted += self->accepted;
        sum.returned += self->returned;
        sum.cancelled += self->cancelled;
    }
    return sum;
}

/* Null if the pool takes no more. */
static tp_task *submit_as(guest *self, uint64_t number, bool is_from_task)
{
    tp_task *task = tp_task_create();
    task->arguments = message_of(number);
    task->submitter = &self->submitter;
    task->state |= TP_TASK_SUBSCRIBED_TO_END;
    int error = tp_pool_submit_as_guest(pool, task, is_from_task);
    if (error) {
        REQUIRE(error == EPIPE);
        tp_task_free(task);
        return NULL;
    }
    self->accepted++;
    return task;
}

/* Sleeps with no polling, so that a lost wake-up fails the test. */
static void await_as(guest *self, tp_task *task, uint64_t expected)
{
    tp_task *ended = NULL;
    for (tp_time give_up_at = tp_now() + PATIENCE; !(ended = tp_completions_next(&self->completions));) {
        tp_park(&self->waiter.parker, give_up_at);
        REQUIRE(tp_now() < give_up_at);
    }
    REQUIRE(ended == task);
    bool is_cancelled = tp_task_phase(task) == TP_CANCELLED;
    REQUIRE(is_cancelled || (tp_task_phase(task) == TP_RETURNED && number_in(&task->outcome) == expected));
    ++*(is_cancelled ? &self->cancelled : &self->returned);
    tp_task_release(task, TP_TASK_KEPT_BY_COMPLETION);
    drop(task);
}

static void submit_and_sometimes_cancel(void *argument)
{
    tp_task *task = NULL;
    for (uint64_t i = 0; i < TASKS_EACH && (task = submit_as(argument, i % 7 ? i : BLOCK, false)); i++) {
        if (i % 7 == 0 || i % 5 == 0) {
            tp_pool_cancel(pool, task);
        }
        await_as(argument, task, i + 1);
    }
}

static void guests_and_the_owner_each_get_their_own_results(void)
{
    tp_chaos_configure("3,*=yield:20");
    REQUIRE(start_pool(2, TP_QUEUE_UNBOUNDED) == 0);
    start_guests(submit_and_sometimes_cancel);
    for (uint64_t i = 0; i < TASKS_EACH; i++) {
        REQUIRE(returns(submit(i), i + 1));
    }
    guest sum = join_guests();
    tp_stats stats = end_pool();
    CHECK(sum.accepted == GUESTS * TASKS_EACH && sum.returned && sum.cancelled);
    CHECK(stats.completed == TASKS_EACH + sum.returned && stats.cancelled == sum.cancelled);
}

static void a_task_that_a_closing_pool_accepts_still_ends(void)
{
    for (int round = 0; round < 60; round++) {
        REQUIRE(start_pool(2, TP_QUEUE_UNBOUNDED) == 0);
        start_guests(submit_and_sometimes_cancel);
        WAIT_UNTIL(pool->submitted_by_guests > round);
        (round % 2 ? tp_pool_abort : tp_pool_close)(pool);
        PARK_UNTIL(pool->workers_present == 0);
        tp_pool_join(pool);
        guest sum = join_guests();
        tp_stats stats = end_pool();
        CHECK(sum.accepted == sum.returned + sum.cancelled && stats.completed + stats.cancelled == sum.accepted);
    }
}

static void do_nothing(void *argument)
{
    (void)argument;
}

static void a_running_task_can_submit_to_its_closed_pool(void)
{
    REQUIRE(start_pool(1, 0) == 0);
    start_guests(do_nothing);
    join_guests();
    tp_task *running = submit_and_see_it_run(WAIT_AT_GATE);
    tp_pool_close(pool);
    CHECK(!submit_as(guests, 1, false));
    tp_task *submitted = submit_as(guests, 1, true);
    REQUIRE(submitted && tp_pool_stats(pool).pending == 1);
    gate_open = true;
    await_as(guests, submitted, 2);
    CHECK(guests->returned == 1 && returns(running, WAIT_AT_GATE + 1));
    end_pool();
}

int main(void)
{
    RUN_CLEAN(guests_and_the_owner_each_get_their_own_results);
    RUN_CLEAN(a_task_that_a_closing_pool_accepts_still_ends);
    RUN_CLEAN(a_running_task_can_submit_to_its_closed_pool);
    return TESTS_EXIT_STATUS;
}
