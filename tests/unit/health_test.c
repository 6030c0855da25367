/* Broken seats and side_queue tasks. The test acts for the seats itself, except where it starts workers. */
#include "fake_pool.h"

#include "sched/health.h"
#include "sched/completion.h"

#define CAUSE 77

static int start_without_thread(tp_seat *seat)
{
    seat->control = &((fake_worker *)memset(&workers[seat->index], 0, sizeof(fake_worker)))->control;
    return 0;
}

static void start_seats(unsigned count)
{
    static const tp_backend backend = {.start = start_without_thread, .join = nudge_worker, .nudge = nudge_worker};
    REQUIRE(start_pool_on(&backend, count, TP_QUEUE_UNBOUNDED) == 0);
}

static tp_stats end_seats(void)
{
    tp_pool_close(pool);
    for (unsigned i = 0; i < pool->worker_count; i++) {
        tp_seat_leave(&pool->seats[i]);
    }
    return end_pool();
}

static tp_order take(unsigned seat)
{
    tp_job job;
    return tp_seat_try_take(&pool->seats[seat], &job);
}

static void finish(unsigned seat)
{
    tp_seat_finish(&pool->seats[seat], &(tp_result){.phase = TP_RETURNED, .metrics.items_done = 1});
}

static void break_seat(unsigned seat)
{
    tp_seat_break(&pool->seats[seat], &(tp_failure){.outcome = message_of(CAUSE)}, true);
}

static bool was_refused(tp_task *task)
{
    bool refused = tp_task_phase(task) == TP_WORKER_DIED && number_in(&task->outcome) == CAUSE;
    drop(task);
    return refused;
}

static unsigned count_warnings(void)
{
    unsigned count = 0;
    for (tp_task *report = NULL; (report = tp_completions_next(&completions)); count++) {
        CHECK(number_in(&report->outcome) == CAUSE);
        tp_task_release(report, TP_TASK_KEPT_BY_COMPLETION);
    }
    return count;
}

static void only_the_last_seat_to_break_fails_the_queue(void)
{
    start_seats(2);
    tp_task *shared = submit(1);
    tp_task *own = submit_to(&pool->seats[0], 1, 0);
    break_seat(0);
    CHECK(take(0) == TP_ORDER_NONE && was_refused(own) && tp_task_phase(shared) == TP_QUEUED);
    break_seat(1);
    CHECK(take(1) == TP_ORDER_NONE && was_refused(shared));
    tp_pool_reload(pool);
    CHECK(count_warnings() == 0);
    CHECK(end_seats().failed == 2);
}

static void a_reload_makes_a_seat_healthy_before_it_wakes(void)
{
    start_seats(2);
    break_seat(0);
    break_seat(1);
    tp_pool_reload(pool);
    CHECK(count_warnings() == 1);
    tp_task *task = submit(1);
    CHECK(take(0) == TP_ORDER_RENEW);
    break_seat(0);
    CHECK(take(0) == TP_ORDER_NONE && take(1) == TP_ORDER_RENEW && take(1) == TP_ORDER_RUN);
    CHECK(count_warnings() == 1);
    finish(1);
    CHECK(ends_as(task, TP_RETURNED));
    end_seats();
}

static void a_requeued_task_comes_first_and_can_be_cancelled(void)
{
    start_seats(2);
    tp_task *first = submit(1);
    tp_task *second = submit(2);
    CHECK(take(0) == TP_ORDER_RUN && tp_seat_requeue(&pool->seats[0]) && tp_pool_stats(pool).pending == 2);
    CHECK(take(1) == TP_ORDER_RUN && pool->seats[1].task == first && first->sequence == 1);
    finish(1);
    CHECK(take(0) == TP_ORDER_RUN && tp_seat_requeue(&pool->seats[0]) && tp_pool_cancel(pool, second));
    CHECK(take(1) == TP_ORDER_NONE && ends_as(first, TP_RETURNED) && ends_as(second, TP_CANCELLED));
    tp_task *own = submit_to(&pool->seats[0], 1, 0);
    CHECK(take(0) == TP_ORDER_RUN && !tp_seat_requeue(&pool->seats[0]));
    finish(0);
    drop(own);
    tp_stats stats = end_seats();
    CHECK(stats.completed == 2 && stats.cancelled == 1);
}

static void a_requeued_task_does_not_wait_for_a_seat_that_has_left(void)
{
    start_seats(2);
    tp_task *task = submit(1);
    tp_pool_close(pool);
    CHECK(take(0) == TP_ORDER_RUN && take(1) == TP_ORDER_LEAVE && tp_seat_requeue(&pool->seats[0]));
    break_seat(0);
    CHECK(take(0) == TP_ORDER_LEAVE && was_refused(task));
    end_seats();
}

static void a_broken_worker_uses_up_no_wake_up(void)
{
    tp_chaos_configure("1,wait.watch=delay:300,wait.park=delay:300,idle.end=delay:100");
    first_broken_worker = 1;
    REQUIRE(start_pool(MOST_WORKERS, TP_QUEUE_UNBOUNDED) == 0);
    for (uint64_t i = 0; i < 150; i++) {
        CHECK(ends_as(submit_to(&pool->seats[1 + i % (MOST_WORKERS - 1)], i, 0), TP_WORKER_DIED));
        REQUIRE(returns(submit(i), i + 1));
        sleep_for((tp_time)i * TP_MICROSECOND);
    }
    end_pool();
    first_broken_worker = MOST_WORKERS;
}

int main(void)
{
    RUN_CLEAN(only_the_last_seat_to_break_fails_the_queue);
    RUN_CLEAN(a_reload_makes_a_seat_healthy_before_it_wakes);
    RUN_CLEAN(a_requeued_task_comes_first_and_can_be_cancelled);
    RUN_CLEAN(a_requeued_task_does_not_wait_for_a_seat_that_has_left);
    RUN_CLEAN(a_broken_worker_uses_up_no_wake_up);
    return TESTS_EXIT_STATUS;
}
