/* What the tests of base/ and sched/ share: threads, waiting, messages that hold a number, and a look for leaks. */
#ifndef TP_TESTS_SUPPORT_H
#define TP_TESTS_SUPPORT_H

#include "check.h"

#include "base/chaos.h"
#include "base/parker.h"
#include "sched/message.h"

/* Only a broken test takes this long. */
#define PATIENCE (30 * TP_SECOND)
/* Widens every race's window now and then. */
#define SHAKEN "1,*=delay:3"

/* Ends the program, since what follows would hang or crash. */
#define REQUIRE(condition)                                                                                             \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            check_at(false, #condition, __FILE__, __LINE__);                                                           \
            exit(EXIT_FAILURE);                                                                                        \
        }                                                                                                              \
    } while (0)

#define WAIT_UNTIL(condition)                                                                                          \
    for (tp_time give_up_at = tp_now() + PATIENCE; !(condition); sleep_for(50 * TP_MICROSECOND))                       \
    REQUIRE(tp_now() < give_up_at)

static inline void sleep_for(tp_time duration)
{
    tp_parker parker;
    tp_parker_init(&parker);
    for (tp_time end = tp_now() + duration; tp_now() < end;) {
        tp_park(&parker, end);
    }
    tp_parker_destroy(&parker);
}

static inline void start_threads(tp_thread *threads, size_t count, void (*run)(void *), void *argument)
{
    for (size_t i = 0; i < count; i++) {
        REQUIRE(tp_thread_start(&threads[i], TP_SERVICE_STACK_SIZE, run, argument) == 0);
    }
}

static inline void join_threads(tp_thread *threads, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tp_thread_join(&threads[i]);
    }
}

static inline tp_gauge_reading gauge(tp_category category)
{
    tp_gauge_reading readings[TP_MEM_CATEGORIES + 1];
    tp_gauge_read(readings);
    return readings[category];
}

/* Odd numbers are padded, so that half of the messages have a block to leak. */
static inline tp_message message_of(uint64_t number)
{
    static const char padding[2 * TP_MESSAGE_INLINE_BYTES];
    tp_draft draft;
    tp_message message;
    tp_draft_init(&draft, TP_MEM_ARGUMENTS);
    tp_buffer_put_varint(&draft.bytes, number);
    tp_buffer_put(&draft.bytes, padding, number % 2 * sizeof(padding));
    REQUIRE(tp_draft_seal(&draft, &message));
    return message;
}

static inline uint64_t number_in(const tp_message *message)
{
    tp_cursor cursor = tp_message_cursor(message);
    return tp_cursor_varint(&cursor);
}

static void (*current_test)(void);

static inline void run_current_test_and_look_for_leaks(void)
{
    current_test();
    tp_chaos_configure(NULL);
    tp_handles_shutdown();
    CHECK(gauge(TP_MEM_TOTAL).live == 0);
}

/* Also checks that the test gives back all native memory. */
#define RUN_CLEAN(test) (current_test = (test), run_test(run_current_test_and_look_for_leaks, #test))

#endif
