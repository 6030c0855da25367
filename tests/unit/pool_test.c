#include "fake_pool.h"

#include "base/socket.h"
#include "sched/deadlock.h"
#include "sched/completion.h"

#define TASKS 3000

static tp_task *tasks[TASKS];

static void start_unbounded(unsigned worker_count)
{
    REQUIRE(start_pool(worker_count, TP_QUEUE_UNBOUNDED) == 0);
}

static void every_task_returns_its_own_result(void)
{
    tp_chaos_configure(SHAKEN);
    start_unbounded(MOST_WORKERS);
    for (uint64_t i = 0; i < TASKS; i++) {
        tasks[i] = submit(i);
    }
    for (uint64_t i = 0; i < TASKS; i++) {
        REQUIRE(returns(tasks[i], i + 1));
    }
    CHECK(end_pool().completed == TASKS);
}

static void a_task_finds_a_worker_at_any_stage_of_falling_asleep(void)
{
    tp_chaos_configure("1,wait.watch=delay:300,wait.park=delay:300,idle.end=delay:100");
    for (unsigned worker_count = 1; worker_count <= 2; worker_count++) {
        start_unbounded(worker_count);
        for (uint64_t i = 0; i < 150; i++) {
            REQUIRE(returns(submit(i), i + 1));
            sleep_for((tp_time)i * TP_MICROSECOND);
        }
        end_pool();
    }
}

static void a_burst_wakes_every_sleeper(void)
{
    start_unbounded(MOST_WORKERS);
    for (int round = 0; round < 10; round++) {
        WAIT_UNTIL(tp_family_is_stuck(&owner, &(tp_stuck_report){0}));
        for (int i = 0; i < MOST_WORKERS; i++) {
            tasks[i] = submit(BLOCK);
        }
        WAIT_UNTIL(tp_pool_stats(pool).running == MOST_WORKERS);
        CHECK(!tp_family_is_stuck(&owner, &(tp_stuck_report){0}));
        for (int i = 0; i < MOST_WORKERS; i++) {
            CHECK(tp_pool_cancel(pool, tasks[i]) && ends_as(tasks[i], TP_CANCELLED));
        }
    }
    end_pool();
}

static void closing_runs_what_is_queued_even_if_dropped(void)
{
    start_unbounded(2);
    for (uint64_t i = 0; i < TASKS; i++) {
        drop(submit(i));
    }
    CHECK(end_pool().completed == TASKS);
}

static void a_cancel_reaches_a_queued_and_a_running_task_but_not_the_next(void)
{
    start_unbounded(1);
    tp_task *running = submit_and_see_it_run(BLOCK);
    tp_task *queued = submit(1);
    tp_task *next = submit(WAIT_AT_GATE);
    CHECK(tp_pool_cancel(pool, queued) && tp_pool_cancel(pool, running));
    WAIT_UNTIL(tp_task_phase(next) == TP_RUNNING);
    CHECK(!tp_pool_cancel(pool, running) && workers[0].control.stop_run != next->run);
    CHECK(!(tp_task_state(queued) & TP_TASK_STARTED));
    gate_open = true;
    CHECK(ends_as(running, TP_CANCELLED) && ends_as(queued, TP_CANCELLED) && returns(next, WAIT_AT_GATE + 1));
    tp_stats stats = end_pool();
    CHECK(stats.cancelled == 2 && stats.completed == 1);
}

static void cancelled_tasks_leave_the_queue_of_a_busy_pool(void)
{
    start_unbounded(1);
    drop(submit_and_see_it_run(WAIT_AT_GATE));
    tp_task *ahead = submit(1);
    int64_t before = gauge(TP_MEM_SCHEDULER).live;
    for (int i = 0; i < TASKS; i++) {
        tp_task *task = submit(2);
        CHECK(tp_pool_cancel(pool, task) && ends_as(task, TP_CANCELLED));
    }
    CHECK(gauge(TP_MEM_SCHEDULER).live - before < 100 * (int64_t)sizeof(tp_task));
    tp_task *behind = submit(3);
    CHECK(behind->sequence == TASKS + 3);
    gate_open = true;
    CHECK(returns(ahead, 2) && returns(behind, 4));
    CHECK(end_pool().cancelled == TASKS);
}

static void sweeping_beside_the_workers_loses_no_task(void)
{
    tp_chaos_configure("1,queue.peek=delay:300,seat.start=delay:300");
    start_unbounded(2);
    for (uint64_t i = 0; i < TASKS; i++) {
        tasks[i] = submit(i);
        if (i % 10) {
            tp_pool_cancel(pool, tasks[i]);
        }
    }
    for (uint64_t i = 0; i < TASKS; i++) {
        REQUIRE(i % 10 && await(tasks[i]) == TP_CANCELLED ? ends_as(tasks[i], TP_CANCELLED) : returns(tasks[i], i + 1));
    }
    end_pool();
}

static void of_finish_timeout_and_cancel_exactly_one_wins(void)
{
    const int rounds = 600;
    tp_stats seen = {0};
    tp_chaos_configure("1,task.end=delay:400,pool.cancel=delay:600,seat.start=delay:200,task.let_go=delay:100");
    start_unbounded(2);
    for (int i = 0; i < rounds; i++) {
        tp_task *task = submit_to(NULL, i % 2 ? EXPIRE : 1, TP_TASK_SUBSCRIBED_TO_END);
        WAIT_UNTIL(i % 3 == 0 || tp_task_phase(task) != TP_QUEUED);
        if (i % 50 < 2) {
            await(task);
        }
        bool cancelled = tp_pool_cancel(pool, task);
        tp_phase otherwise = i % 2 ? TP_TIMED_OUT : TP_RETURNED;
        REQUIRE(tp_task_phase(task) == (cancelled ? TP_CANCELLED : otherwise));
        REQUIRE(tp_completions_next(&completions) == task && !tp_completions_next(&completions));
        ++*(cancelled ? &seen.cancelled : i % 2 ? &seen.failed : &seen.completed);
        tp_task_release(task, TP_TASK_KEPT_BY_COMPLETION);
        drop(task);
    }
    tp_stats stats = end_pool();
    CHECK(stats.cancelled == seen.cancelled && stats.failed == seen.failed && stats.completed == seen.completed);
    CHECK(seen.cancelled && seen.failed && seen.completed);
}

static void a_task_cancelled_as_it_ends_frees_only_its_own_seat(void)
{
    REQUIRE(start_pool(2, 0) == 0);
    tp_task *blocker = submit_and_see_it_run(BLOCK);
    tp_chaos_configure("1,task.end=delay:700");
    for (int i = 0; i < 300; i++) {
        tp_task *task = submit(i % 2 ? EXPIRE : 1);
        WAIT_UNTIL(tp_task_phase(task) != TP_QUEUED);
        tp_pool_cancel(pool, task);
        tp_task *next = submit(BLOCK);
        REQUIRE(!tp_pool_has_room(pool));
        tp_pool_cancel(pool, next);
        drop(next);
        drop(task);
    }
    CHECK(tp_pool_cancel(pool, blocker) && ends_as(blocker, TP_CANCELLED));
    end_pool();
}

static void an_abort_ends_everything(void)
{
    tp_chaos_configure(SHAKEN);
    for (int round = 0; round < 20; round++) {
        start_unbounded(3);
        for (int i = 0; i < 20; i++) {
            tasks[i] = submit_to(i % 5 ? NULL : &pool->seats[i % 3], BLOCK, 0);
        }
        WAIT_UNTIL(tp_pool_stats(pool).running >= round % 4);
        tp_pool_abort(pool);
        for (int i = 0; i < 20; i++) {
            CHECK(ends_as(tasks[i], TP_CANCELLED));
        }
        CHECK(end_pool().cancelled == 20);
    }
}

static void a_task_for_one_seat_waits_for_the_shared_queue(void)
{
    start_unbounded(2);
    tp_task *blocker = submit_and_see_it_run(BLOCK);
    tp_task *gated = submit_and_see_it_run(WAIT_AT_GATE);
    tp_task *own = submit_to(&pool->seats[gated->worker], 1, 0);
    tp_task *shared = submit(2);
    gate_open = true;
    CHECK(await(own) == TP_RETURNED && own->worker == gated->worker && own->run == shared->run + 1);
    tp_pool_cancel(pool, blocker);
    CHECK(returns(own, 2) && returns(shared, 3) && ends_as(gated, TP_RETURNED) && ends_as(blocker, TP_CANCELLED));
    end_pool();
}

static void a_task_after_a_reload_meets_a_renewed_worker(void)
{
    tp_chaos_configure(SHAKEN);
    start_unbounded(1);
    for (uint64_t reloads = 1; reloads <= 100; reloads++) {
        drop(submit(1));
        tp_pool_reload(pool);
        REQUIRE(returns(submit(RETURN_RENEWALS), reloads));
    }
    CHECK(end_pool().restarts == 100);
}

static bool asks_for_room(void)
{
    pool->owner_wants_room = true;
    return tp_pool_has_room(pool);
}

static void a_full_queue_wakes_its_owner_when_there_is_room(void)
{
    for (int64_t queue_size = 0; queue_size <= 2; queue_size++) {
        REQUIRE(start_pool(1, queue_size) == 0);
        drop(submit_and_see_it_run(WAIT_AT_GATE));
        WAIT_UNTIL(tp_pool_stats(pool).running == 1);
        for (int64_t i = 0; i < queue_size; i++) {
            CHECK(tp_pool_has_room(pool));
            drop(submit(1));
        }
        CHECK(!tp_pool_has_room(pool));
        gate_open = true;
        for (int i = 0; i < 100; i++) {
            PARK_UNTIL(asks_for_room());
            drop(submit(1));
        }
        CHECK(end_pool().completed == 101 + queue_size);
    }
}

static void a_batch_takes_items_until_a_worker_has_it(void)
{
    int64_t total = 0;
    tp_chaos_configure("1,pool.filling=delay:200,seat.start=delay:500");
    start_unbounded(2);
    for (int round = 0; round < 100; round++) {
        tp_task *batch = submit(0);
        uint64_t items = 0;
        for (bool added = true; added && ++items < 200;) {
            tp_draft item;
            tp_draft_init(&item, TP_MEM_ARGUMENTS);
            tp_buffer_put_byte(&item.bytes, 0);
            added = tp_pool_add_item(pool, batch, &item);
            tp_draft_clear(&item);
        }
        REQUIRE(returns(batch, items));
        total += (int64_t)items;
    }
    CHECK(end_pool().completed == total && total > 100);
}

static void failures_are_reported_and_ring_the_bell(void)
{
    const uint32_t flags = TP_TASK_SUBSCRIBED_TO_FAILURE | TP_TASK_RINGS;
    start_unbounded(1);
    int bell = tp_submitter_open_bell(&submitter)->listen;
    CHECK(returns(submit_to(NULL, 1, flags), 2) && !tp_completions_next(&completions) && !tp_socket_wait(bell, 0));
    drop(submit_to(NULL, THROW, flags));
    REQUIRE(tp_socket_wait(bell, PATIENCE));
    tp_task *report = tp_completions_next(&completions);
    REQUIRE(report && tp_task_phase(report) == TP_THREW);
    tp_task_release(report, TP_TASK_KEPT_BY_COMPLETION);
    tp_submitter_set_bell(&submitter, false);
    CHECK(!tp_socket_wait(bell, 0));
    /* A report that nobody fetches goes with the pool. */
    drop(submit_to(NULL, THROW, flags));
    CHECK(end_pool().failed == 2);
}

static void a_pool_that_starts_by_half_can_be_ended(void)
{
    startable_workers = 2;
    CHECK(start_pool(MOST_WORKERS, TP_QUEUE_UNBOUNDED) == EAGAIN && pool->started_count == 2);
    end_pool();
    startable_workers = MOST_WORKERS;
}

int main(void)
{
    RUN_CLEAN(every_task_returns_its_own_result);
    RUN_CLEAN(a_task_finds_a_worker_at_any_stage_of_falling_asleep);
    RUN_CLEAN(a_burst_wakes_every_sleeper);
    RUN_CLEAN(closing_runs_what_is_queued_even_if_dropped);
    RUN_CLEAN(a_cancel_reaches_a_queued_and_a_running_task_but_not_the_next);
    RUN_CLEAN(cancelled_tasks_leave_the_queue_of_a_busy_pool);
    RUN_CLEAN(sweeping_beside_the_workers_loses_no_task);
    RUN_CLEAN(of_finish_timeout_and_cancel_exactly_one_wins);
    RUN_CLEAN(a_task_cancelled_as_it_ends_frees_only_its_own_seat);
    RUN_CLEAN(an_abort_ends_everything);
    RUN_CLEAN(a_task_for_one_seat_waits_for_the_shared_queue);
    RUN_CLEAN(a_task_after_a_reload_meets_a_renewed_worker);
    RUN_CLEAN(a_full_queue_wakes_its_owner_when_there_is_room);
    RUN_CLEAN(a_batch_takes_items_until_a_worker_has_it);
    RUN_CLEAN(failures_are_reported_and_ring_the_bell);
    RUN_CLEAN(a_pool_that_starts_by_half_can_be_ended);
    return TESTS_EXIT_STATUS;
}
