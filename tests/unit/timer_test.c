#include "support.h"

#include "sched/timer.h"

typedef struct {
    tp_timer timer;
    int repeats;
    _Atomic int firings, rank;
} counting_timer;

static int next_rank;

static tp_time count_firing(tp_timer *timer, tp_time now)
{
    counting_timer *self = (counting_timer *)timer;
    CHECK(now >= timer->due && tp_now() >= now);
    self->rank = next_rank++;
    return self->firings++ < self->repeats ? now : TP_NEVER;
}

#define COUNTING_TIMER(times)                                                                                          \
    {                                                                                                                  \
        .timer.fire = count_firing, .repeats = (times)-1                                                               \
    }

static void timers_fire_in_the_order_of_their_times(void)
{
    counting_timer timers[] = {COUNTING_TIMER(1), COUNTING_TIMER(1), COUNTING_TIMER(1)};
    tp_time now = tp_now();
    /* Arming again moves a timer forward, but never back. */
    REQUIRE(tp_timers_retain() == 0);
    tp_timer_arm(&timers[2].timer, now + 10 * PATIENCE);
    tp_timer_arm(&timers[0].timer, now + 10 * TP_MILLISECOND);
    tp_timer_arm(&timers[1].timer, now + 20 * TP_MILLISECOND);
    tp_timer_arm(&timers[1].timer, now + 10 * PATIENCE);
    tp_timer_arm(&timers[2].timer, now + 30 * TP_MILLISECOND);
    WAIT_UNTIL(timers[2].firings);
    tp_timers_release();
    CHECK(timers[0].firings == 1 && timers[1].firings == 1 && timers[2].firings == 1);
    CHECK(timers[0].rank < timers[1].rank && timers[1].rank < timers[2].rank);
}

static void a_timer_repeats_for_as_long_as_anyone_retains_the_thread(void)
{
    counting_timer timer = COUNTING_TIMER(5);
    REQUIRE(tp_timers_retain() == 0 && tp_timers_retain() == 0);
    tp_timers_release();
    tp_timer_arm(&timer.timer, 0);
    WAIT_UNTIL(timer.firings == 5);
    tp_timers_release();
    CHECK(timer.firings == 5);
}

static void arm_and_cancel(void *unused)
{
    (void)unused;
    REQUIRE(tp_timers_retain() == 0);
    for (tp_time round = 0; round < 60; round++) {
        counting_timer timer = COUNTING_TIMER(1000000);
        tp_timer_arm(&timer.timer, tp_now() + round % 3 * 50 * TP_MICROSECOND);
        sleep_for(round % 4 * 40 * TP_MICROSECOND);
        tp_timer_cancel(&timer.timer);
        int firings = timer.firings;
        sleep_for(100 * TP_MICROSECOND);
        CHECK(timer.firings == firings);
    }
    tp_timers_release();
}

static void a_cancelled_timer_is_left_alone(void)
{
    tp_thread threads[3];
    start_threads(threads, 3, arm_and_cancel, NULL);
    join_threads(threads, 3);
}

int main(void)
{
    RUN_CLEAN(timers_fire_in_the_order_of_their_times);
    RUN_CLEAN(a_timer_repeats_for_as_long_as_anyone_retains_the_thread);
    RUN_CLEAN(a_cancelled_timer_is_left_alone);
    return TESTS_EXIT_STATUS;
}
