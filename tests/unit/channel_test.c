#include "support.h"

#include "sched/channel.h"

#define PARTIES 4
#define VALUES_EACH 1000

static tp_channel *channel;

static tp_channel_call try_once(tp_channel_operation operation, uint64_t number)
{
    tp_channel_call call = {.operation = operation, .number = number};
    tp_channel_try(channel, &call);
    return call;
}

static tp_channel_call try_send(uint64_t value)
{
    tp_channel_call call = {.operation = TP_CHANNEL_SEND, .message = message_of(value)};
    tp_channel_try(channel, &call);
    tp_message_free(&call.message);
    return call;
}

static bool receives(uint64_t value)
{
    tp_channel_call call = try_once(TP_CHANNEL_RECEIVE, 0);
    bool same = call.status == TP_CHANNEL_DONE && number_in(&call.message) == value;
    tp_message_free(&call.message);
    return same;
}

static void drop_channel(void)
{
    tp_handle_release(tp_channel_handle(channel));
}

static void values_come_in_order_and_the_rest_go_with_the_channel(void)
{
    channel = tp_channel_create(TP_CHANNEL_UNBOUNDED);
    CHECK(try_once(TP_CHANNEL_RECEIVE, 0).status == TP_CHANNEL_WOULD_BLOCK);
    for (uint64_t i = 0; i < 300; i++) {
        CHECK(try_send(i).status == TP_CHANNEL_DONE);
    }
    for (uint64_t i = 0; i < 100; i++) {
        CHECK(try_once(TP_CHANNEL_PEEK, 0).status == TP_CHANNEL_DONE && receives(i));
    }
    CHECK(try_once(TP_CHANNEL_INSPECT, 0).number == 200);
    drop_channel();
}

static void a_full_channel_blocks_and_a_closed_one_drains(void)
{
    channel = tp_channel_create(2);
    CHECK(try_send(1).status == TP_CHANNEL_DONE && try_send(2).status == TP_CHANNEL_DONE);
    CHECK(try_send(3).status == TP_CHANNEL_WOULD_BLOCK);
    CHECK(receives(1) && try_send(5).status == TP_CHANNEL_DONE);
    try_once(TP_CHANNEL_CLOSE, 0);
    CHECK(try_send(7).status == TP_CHANNEL_CLOSED && receives(2) && receives(5));
    CHECK(try_once(TP_CHANNEL_RECEIVE, 0).status == TP_CHANNEL_CLOSED);
    drop_channel();
}

static void an_offer_is_either_received_or_withdrawn(void)
{
    channel = tp_channel_create(0);
    uint64_t first = try_send(1).number;
    CHECK(try_once(TP_CHANNEL_CONFIRM, first).status == TP_CHANNEL_WOULD_BLOCK);
    CHECK(try_send(2).status == TP_CHANNEL_WOULD_BLOCK && try_once(TP_CHANNEL_INSPECT, 0).number == 0);
    CHECK(receives(1) && try_once(TP_CHANNEL_CONFIRM, first).status == TP_CHANNEL_DONE);
    uint64_t second = try_send(3).number;
    CHECK(try_once(TP_CHANNEL_WITHDRAW, first).status == TP_CHANNEL_DONE);
    CHECK(try_once(TP_CHANNEL_WITHDRAW, second).status == TP_CHANNEL_WOULD_BLOCK);
    CHECK(try_once(TP_CHANNEL_RECEIVE, 0).status == TP_CHANNEL_WOULD_BLOCK);
    drop_channel();
}

static void a_send_with_no_memory_keeps_its_message(void)
{
    channel = tp_channel_create(1);
    tp_chaos_configure("1,channel.alloc=fail:1000");
    /* The first two values need no allocation. */
    for (int i = 0; i < 2; i++) {
        tp_channel_call early = {.operation = TP_CHANNEL_SEND, .message = message_of(8)};
        CHECK(tp_channel_try(channel, &early) && early.status == TP_CHANNEL_DONE && receives(8));
    }
    tp_channel_call call = {.operation = TP_CHANNEL_SEND, .message = message_of(9)};
    CHECK(tp_channel_try(channel, &call) && call.status == TP_CHANNEL_NO_MEMORY);
    tp_chaos_configure(NULL);
    CHECK(tp_channel_try(channel, &call) && receives(9));
    drop_channel();
}

typedef struct {
    tp_channel_call call;
    tp_watch watch;
} blocking_call;

static bool attempt(void *context)
{
    return tp_channel_try(channel, &((blocking_call *)context)->call);
}

static void watch(void *context, tp_waiter *waiter)
{
    blocking_call *self = context;
    tp_watch_list *list = tp_channel_watch_list(channel, self->call.operation);
    if (waiter) {
        self->watch = (tp_watch){.wake = tp_waiter_wake, .target = waiter};
    }
    (waiter ? tp_watch_add : tp_watch_remove)(list, &self->watch);
}

/* It never spins, so that every wait depends on its wake-up. */
static tp_channel_call block_on(tp_channel_call call)
{
    static const tp_condition condition = {attempt, watch, TP_BLOCKED_ON_CHANNEL};
    blocking_call blocking = {.call = call};
    tp_waiter waiter = {0};
    tp_time end = tp_now() + PATIENCE;
    tp_parker_init(&waiter.parker);
    while (!tp_wait_round(&waiter, &condition, &blocking, end, true) && tp_now() < end) {
    }
    REQUIRE(tp_now() < end);
    tp_parker_destroy(&waiter.parker);
    return blocking.call;
}

static _Atomic unsigned next_sender;
static bool delivered[PARTIES * VALUES_EACH];
static _Atomic int arrivals[PARTIES * VALUES_EACH];

static void send_values(void *unused)
{
    (void)unused;
    uint64_t first = next_sender++ * VALUES_EACH;
    for (uint64_t value = first; value < first + VALUES_EACH; value++) {
        tp_channel_call call = block_on((tp_channel_call){.operation = TP_CHANNEL_SEND, .message = message_of(value)});
        if (tp_channel_capacity(channel) == 0) {
            /* Every third offer is taken back in a race with the receivers. */
            call = value % 3 ? block_on((tp_channel_call){.operation = TP_CHANNEL_CONFIRM, .number = call.number})
                             : try_once(TP_CHANNEL_WITHDRAW, call.number);
        }
        delivered[value] = call.status == TP_CHANNEL_DONE;
        CHECK(delivered[value] || (tp_channel_capacity(channel) == 0 && value % 3 == 0));
    }
}

static void receive_values(void *unused)
{
    (void)unused;
    uint64_t least[PARTIES] = {0};
    tp_channel_call call;
    while ((call = block_on((tp_channel_call){.operation = TP_CHANNEL_RECEIVE})).status == TP_CHANNEL_DONE) {
        uint64_t value = number_in(&call.message);
        CHECK(value >= least[value / VALUES_EACH]);
        least[value / VALUES_EACH] = value + 1;
        arrivals[value]++;
        tp_message_free(&call.message);
    }
}

static void no_value_is_lost_doubled_or_overtaken(void)
{
    static const uint64_t capacities[] = {0, 1, 40, TP_CHANNEL_UNBOUNDED};
    tp_chaos_configure(SHAKEN);
    for (size_t i = 0; i < TP_COUNT_OF(capacities); i++) {
        tp_thread senders[PARTIES];
        tp_thread receivers[PARTIES];
        channel = tp_channel_create(capacities[i]);
        next_sender = 0;
        start_threads(receivers, PARTIES, receive_values, NULL);
        start_threads(senders, PARTIES, send_values, NULL);
        join_threads(senders, PARTIES);
        try_once(TP_CHANNEL_CLOSE, 0);
        join_threads(receivers, PARTIES);
        for (size_t value = 0; value < TP_COUNT_OF(arrivals); value++) {
            REQUIRE(atomic_exchange(&arrivals[value], 0) == delivered[value]);
        }
        drop_channel();
    }
}

int main(void)
{
    RUN_CLEAN(values_come_in_order_and_the_rest_go_with_the_channel);
    RUN_CLEAN(a_full_channel_blocks_and_a_closed_one_drains);
    RUN_CLEAN(an_offer_is_either_received_or_withdrawn);
    RUN_CLEAN(a_send_with_no_memory_keeps_its_message);
    RUN_CLEAN(no_value_is_lost_doubled_or_overtaken);
    return TESTS_EXIT_STATUS;
}
