#include "fake_pool.h"

#include "sched/deadlock.h"

#define CHAIN 100000

static tp_task *tasks[CHAIN];

/* The fake worker reads only the number; the slots for the inputs follow it. */
static tp_task *make(uint64_t number, tp_schedule_options options, tp_task **inputs, uint32_t count)
{
    tp_draft draft;
    uint64_t offset = 0;
    tp_task *task = tp_task_create();
    task->schedule = tp_schedule_create(&options, count);
    tp_draft_init(&draft, TP_MEM_ARGUMENTS);
    tp_buffer_put_varint(&draft.bytes, number);
    for (uint32_t i = 0; i < count; i++) {
        task->schedule->inputs[i] = (tp_input){.task = inputs[i], .slot = draft.bytes.size};
        TP_BUFFER_PUT_VALUE(&draft.bytes, offset);
    }
    REQUIRE(tp_draft_seal(&draft, &task->arguments));
    return task;
}

static tp_task *submit_with(uint64_t number, tp_schedule_options options)
{
    tp_task *task = make(number, options, NULL, 0);
    REQUIRE(tp_pool_submit(pool, task, NULL));
    return task;
}

static tp_task *submit_after(uint64_t number, tp_task **inputs, uint32_t count)
{
    tp_task *task = make(number, (tp_schedule_options){0}, inputs, count);
    REQUIRE(tp_pool_submit(pool, task, NULL));
    return task;
}

static uint64_t received(const tp_task *task, uint32_t input)
{
    uint64_t offset = 0;
    const uint8_t *bytes = tp_message_bytes(&task->arguments);
    memcpy(&offset, bytes + task->schedule->inputs[input].slot, sizeof(offset));
    return tp_cursor_varint(&(tp_cursor){bytes + offset});
}

static tp_schedule_options retrying_timeouts(uint32_t retries, tp_time backoff)
{
    return (tp_schedule_options){.retries = retries, .backoff = backoff, .retried_phases = 1 << TP_TIMED_OUT};
}

static void a_ranking_stays_sorted_through_removals(void)
{
    static tp_rank nodes[1000];
    tp_ranking ranking = {0};
    for (uint64_t i = 0; i < TP_COUNT_OF(nodes); i++) {
        nodes[i] = (tp_rank){.key = (int64_t)(i * 7919 % 31) - 15, .order = i};
        tp_ranking_add(&ranking, &nodes[i]);
    }
    tp_rank *least = ranking.first;
    tp_ranking_remove(&ranking, least);
    tp_ranking_add(&ranking, least);
    for (size_t i = 0; i < TP_COUNT_OF(nodes); i += 2) {
        tp_ranking_remove(&ranking, &nodes[i]);
    }
    size_t count = 0;
    for (tp_rank *last = NULL, *next = NULL; (next = ranking.first); last = next, count++) {
        CHECK(next->order % 2 &&
              (!last || last->key < next->key || (last->key == next->key && last->order < next->order)));
        tp_ranking_remove(&ranking, next);
    }
    CHECK(count == TP_COUNT_OF(nodes) / 2);
}

static void higher_priorities_start_first_and_equal_ones_in_order(void)
{
    REQUIRE(start_pool(1, TP_QUEUE_UNBOUNDED) == 0);
    drop(submit_and_see_it_run(WAIT_AT_GATE));
    tasks[7] = submit_to(&pool->seats[0], 1, 0);
    tasks[6] = submit_with(1, (tp_schedule_options){.priority = INT64_MIN});
    tasks[3] = submit(1);
    tasks[4] = submit_with(1, (tp_schedule_options){.retries = 1});
    tasks[5] = submit(1);
    tasks[1] = submit_with(1, (tp_schedule_options){.priority = 1});
    tasks[2] = submit_with(1, (tp_schedule_options){.priority = 1});
    tasks[0] = submit_with(1, (tp_schedule_options){.priority = INT64_MAX});
    gate_open = true;
    for (uint32_t i = 0; i < 8; i++) {
        CHECK(await(tasks[i]) == TP_RETURNED && tasks[i]->run == i + 2);
        drop(tasks[i]);
    }
    end_pool();
}

static void a_cancelled_ready_task_is_freed_at_once(void)
{
    REQUIRE(start_pool(1, TP_QUEUE_UNBOUNDED) == 0);
    drop(submit_and_see_it_run(WAIT_AT_GATE));
    int64_t before = gauge(TP_MEM_SCHEDULER).live;
    tp_task *task = submit_with(1, (tp_schedule_options){.priority = -1});
    CHECK(tp_pool_cancel(pool, task) && ends_as(task, TP_CANCELLED) && gauge(TP_MEM_SCHEDULER).live == before);
    gate_open = true;
    end_pool();
}

static void only_the_last_timeout_ends_a_task_even_after_closing(void)
{
    tp_chaos_configure(SHAKEN);
    REQUIRE(start_pool(3, TP_QUEUE_UNBOUNDED) == 0);
    for (int i = 0; i < 100; i++) {
        tasks[i] = submit_with(OVERRUN, retrying_timeouts(3, i % 2 * TP_MILLISECOND));
    }
    tp_stats stats = end_pool();
    CHECK(stats.retries == 300 && stats.failed == 100 && stats.cancelled == 0);
    for (int i = 0; i < 100; i++) {
        CHECK(tp_task_phase(tasks[i]) == TP_TIMED_OUT);
        drop(tasks[i]);
    }
}

static void a_backoff_is_pending_and_no_deadlock(void)
{
    REQUIRE(start_pool(1, TP_QUEUE_UNBOUNDED) == 0);
    tp_task *cancelled = submit_with(OVERRUN, retrying_timeouts(1, TP_NEVER));
    tp_task *aborted = submit_with(OVERRUN, retrying_timeouts(1, TP_NEVER));
    CHECK(returns(submit_to(&pool->seats[0], 1, 0), 2));
    WAIT_UNTIL(tp_waiter_is_stuck(&pool->seats[0].waiter, &(tp_stuck_report){0}));
    CHECK(tp_pool_stats(pool).pending == 2 && !tp_family_is_stuck(&owner, &(tp_stuck_report){0}));
    CHECK(tp_pool_cancel(pool, cancelled) && ends_as(cancelled, TP_CANCELLED));
    tp_pool_abort(pool);
    CHECK(ends_as(aborted, TP_CANCELLED) && end_pool().cancelled == 2);
}

static void a_cancel_ends_a_task_at_any_step_of_its_retries(void)
{
    tp_chaos_configure(SHAKEN);
    REQUIRE(start_pool(2, TP_QUEUE_UNBOUNDED) == 0);
    for (int i = 0; i < 300; i++) {
        tp_task *task = submit_with(OVERRUN, retrying_timeouts(UINT32_MAX, i % 2));
        tp_task *dependent = submit_after(1, &task, 1);
        sleep_for(i * TP_MICROSECOND);
        REQUIRE(tp_pool_cancel(pool, task) && ends_as(task, TP_CANCELLED) && ends_as(dependent, TP_CANCELLED));
    }
    CHECK(end_pool().cancelled == 600);
}

static void inputs_arrive_whenever_they_end(void)
{
    tp_chaos_configure(SHAKEN);
    REQUIRE(start_pool(3, TP_QUEUE_UNBOUNDED) == 0);
    for (uint64_t i = 0; i < 300; i++) {
        tp_task *inputs[] = {submit(i), submit(2 * i)};
        tp_task *sum = submit_after(7, inputs, 2);
        drop(inputs[0]);
        drop(inputs[1]);
        REQUIRE(await(sum) == TP_RETURNED && received(sum, 0) == i + 1 && received(sum, 1) == 2 * i + 1);
        drop(sum);
    }
    end_pool();
}

static void a_guest_may_submit_with_a_schedule(void)
{
    tp_submitter guest = {.completions = &completions};
    REQUIRE(start_pool(2, TP_QUEUE_UNBOUNDED) == 0);
    tp_task *input = submit(WAIT_AT_GATE);
    tp_task *task = make(1, (tp_schedule_options){.priority = 3}, &input, 1);
    task->submitter = &guest;
    CHECK(tp_pool_submit_as_guest(pool, task, false) == 0 && tp_task_phase(task) == TP_WAITING);
    tp_pool_close(pool);
    gate_open = true;
    CHECK(returns(task, 2) && ends_as(input, TP_RETURNED) && end_pool().completed == 2);
}

static void a_failure_passes_down_a_long_chain(void)
{
    REQUIRE(start_pool(1, TP_QUEUE_UNBOUNDED) == 0);
    drop(submit_and_see_it_run(WAIT_AT_GATE));
    tp_task *last = submit(THROW);
    for (int i = 0; i < CHAIN; i++) {
        tp_task *next = submit_after(1, &last, 1);
        drop(last);
        last = next;
    }
    CHECK(tp_pool_stats(pool).pending == CHAIN + 1);
    gate_open = true;
    CHECK(ends_as(last, TP_THREW) && end_pool().failed == CHAIN + 1);
}

int main(void)
{
    RUN_CLEAN(a_ranking_stays_sorted_through_removals);
    RUN_CLEAN(higher_priorities_start_first_and_equal_ones_in_order);
    RUN_CLEAN(a_cancelled_ready_task_is_freed_at_once);
    RUN_CLEAN(only_the_last_timeout_ends_a_task_even_after_closing);
    RUN_CLEAN(a_backoff_is_pending_and_no_deadlock);
    RUN_CLEAN(a_cancel_ends_a_task_at_any_step_of_its_retries);
    RUN_CLEAN(inputs_arrive_whenever_they_end);
    RUN_CLEAN(a_guest_may_submit_with_a_schedule);
    RUN_CLEAN(a_failure_passes_down_a_long_chain);
    return TESTS_EXIT_STATUS;
}
