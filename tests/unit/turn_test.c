#include "support.h"

#include "base/turn.h"

#define THREADS 4
#define ROUNDS 2000

static tp_turn turn;
static int total;

static void add_in_turn(void *argument)
{
    (void)argument;
    for (int i = 0; i < ROUNDS; i++) {
        REQUIRE(tp_turn_take(&turn, NULL, NULL));
        int seen = total;
        if (i % 100 == 0) {
            tp_thread_yield();
        }
        total = seen + 1;
        tp_turn_end(&turn);
    }
}

static void one_thread_has_the_turn_at_a_time(void)
{
    tp_thread threads[THREADS];
    start_threads(threads, THREADS, add_in_turn, NULL);
    join_threads(threads, THREADS);
    CHECK(total == THREADS * ROUNDS);
}

static bool gives_up_at_second_asking(void *askings)
{
    return ++*(int *)askings == 2;
}

static void a_waiter_can_give_up(void)
{
    int askings = 0;
    CHECK(tp_turn_take(&turn, gives_up_at_second_asking, &askings) && askings == 0);
    CHECK(!tp_turn_take(&turn, gives_up_at_second_asking, &askings) && askings == 2);
    tp_turn_end(&turn);
    CHECK(tp_turn_take(&turn, NULL, NULL));
    tp_turn_end(&turn);
}

int main(void)
{
    RUN_CLEAN(one_thread_has_the_turn_at_a_time);
    RUN_CLEAN(a_waiter_can_give_up);
    return TESTS_EXIT_STATUS;
}
