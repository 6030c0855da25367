#include "support.h"

#include "sched/queue.h"

#define ITEMS 50000
#define TAKERS 4

static int items[ITEMS];

static int *take(tp_queue *queue)
{
    uint64_t position = 0;
    int *item = NULL;
    while ((item = tp_queue_peek(queue, &position)) && !tp_queue_claim(queue, position)) {
    }
    return item;
}

static void order_survives_wrapping_and_growing(void)
{
    tp_queue queue = {0};
    size_t pushed = 0;
    size_t taken = 0;
    CHECK(tp_queue_is_empty(&queue) && !take(&queue));
    while (pushed < 3000) {
        for (int i = 0; i < 3; i++) {
            REQUIRE(tp_queue_push(&queue, &items[pushed++]));
        }
        REQUIRE(take(&queue) == &items[taken++]);
    }
    while (!tp_queue_is_empty(&queue)) {
        REQUIRE(take(&queue) == &items[taken++]);
    }
    CHECK(taken == pushed);
    tp_queue_free(&queue);
}

static void a_queue_that_keeps_up_does_not_grow(void)
{
    tp_queue queue = {0};
    tp_queue_push(&queue, items);
    int64_t before = gauge(TP_MEM_SCHEDULER).live;
    for (int i = 0; i < ITEMS; i++) {
        REQUIRE(tp_queue_push(&queue, items) && take(&queue));
    }
    CHECK(gauge(TP_MEM_SCHEDULER).live == before);
    tp_queue_free(&queue);
}

static void a_position_is_won_once(void)
{
    tp_queue queue = {0};
    uint64_t position = 0;
    tp_queue_push(&queue, &items[0]);
    tp_queue_push(&queue, &items[1]);
    CHECK(tp_queue_peek(&queue, &position) == &items[0]);
    CHECK(tp_queue_claim(&queue, position) && !tp_queue_claim(&queue, position));
    CHECK(take(&queue) == &items[1]);
    tp_queue_free(&queue);
}

static void a_failed_push_loses_nothing(void)
{
    tp_queue queue = {0};
    size_t pushed = 0;
    tp_queue_push(&queue, &items[pushed++]);
    tp_chaos_configure("1,queue.grow=fail:1000");
    while (tp_queue_push(&queue, &items[pushed])) {
        REQUIRE(++pushed < ITEMS);
    }
    for (size_t i = 0; i < pushed; i++) {
        CHECK(take(&queue) == &items[i]);
    }
    CHECK(tp_queue_is_empty(&queue));
    tp_queue_free(&queue);
}

static bool is_not_a_third(void *item)
{
    return ((int *)item - items) % 3 != 0;
}

static void filtering_a_full_ring_keeps_the_order(void)
{
    tp_queue queue = {0};
    const int full = 64;
    tp_queue_push(&queue, items);
    take(&queue);
    for (int i = 0; i < full; i++) {
        tp_queue_push(&queue, &items[i]);
    }
    int64_t before = gauge(TP_MEM_SCHEDULER).live;
    tp_queue_filter(&queue, is_not_a_third);
    CHECK(tp_queue_length(&queue) == 42 && gauge(TP_MEM_SCHEDULER).live == before);
    for (int i = 0; i < full; i++) {
        CHECK(i % 3 == 0 || take(&queue) == &items[i]);
    }
    tp_queue_free(&queue);
}

static _Atomic bool all_pushed;

static void take_until_done(void *queue)
{
    const int *previous = NULL;
    while (!all_pushed || !tp_queue_is_empty(queue)) {
        int *item = take(queue);
        if (!item) {
            sleep_for(20 * TP_MICROSECOND);
            continue;
        }
        REQUIRE(!previous || item > previous);
        previous = item;
        ++*item;
    }
}

static void each_item_goes_to_one_taker(void)
{
    tp_queue queue = {0};
    tp_thread takers[TAKERS];
    tp_chaos_configure(SHAKEN);
    start_threads(takers, TAKERS, take_until_done, &queue);
    for (int i = 0; i < ITEMS; i++) {
        /* A plain write, which the queue must carry to the taker. */
        items[i] = 1;
        REQUIRE(tp_queue_push(&queue, &items[i]));
    }
    all_pushed = true;
    join_threads(takers, TAKERS);
    for (int i = 0; i < ITEMS; i++) {
        REQUIRE(items[i] == 2);
    }
    tp_queue_free(&queue);
}

int main(void)
{
    RUN_CLEAN(order_survives_wrapping_and_growing);
    RUN_CLEAN(a_queue_that_keeps_up_does_not_grow);
    RUN_CLEAN(a_position_is_won_once);
    RUN_CLEAN(a_failed_push_loses_nothing);
    RUN_CLEAN(filtering_a_full_ring_keeps_the_order);
    RUN_CLEAN(each_item_goes_to_one_taker);
    return TESTS_EXIT_STATUS;
}
