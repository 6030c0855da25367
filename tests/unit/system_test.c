/* The calls that differ between operating systems. */
#include "support.h"

#include <time.h>

#include "base/bell.h"
#include "base/cpus.h"
#include "base/pages.h"
#include "base/socket.h"

#define THREADS 4
#define INCREMENTS 20000
#define RALLIES 300
#define MEGABYTE ((size_t)1 << 20)

static tp_mutex mutex;
static tp_parker parkers[2];

static void increment(void *counter)
{
    for (int i = 0; i < INCREMENTS; i++) {
        tp_mutex_lock(&mutex);
        ++*(volatile int *)counter;
        tp_mutex_unlock(&mutex);
    }
}

static void fail_to_lock(void *unused)
{
    (void)unused;
    CHECK(!tp_mutex_try_lock(&mutex));
}

static void a_mutex_excludes(void)
{
    int counter = 0;
    tp_thread threads[THREADS];
    tp_mutex_init(&mutex);
    start_threads(threads, THREADS, increment, &counter);
    join_threads(threads, THREADS);
    CHECK(counter == THREADS * INCREMENTS);
    REQUIRE(tp_mutex_try_lock(&mutex));
    start_threads(threads, 1, fail_to_lock, NULL);
    join_threads(threads, 1);
    tp_mutex_unlock(&mutex);
    tp_mutex_destroy(&mutex);
}

static void use_much_stack(void *reached)
{
    volatile char frame[12 * MEGABYTE];
    for (size_t at = sizeof(frame); at > 0; at -= 1024) {
        frame[at - 1] = 1;
    }
    *(bool *)reached = frame[1023];
}

static void a_thread_gets_the_stack_that_it_asks_for(void)
{
    bool reached = false;
    tp_thread thread;
    REQUIRE(tp_thread_start(&thread, 32 * MEGABYTE, use_much_stack, &reached) == 0);
    tp_thread_join(&thread);
    CHECK(reached);
}

static void an_early_wake_up_is_kept_once(void)
{
    tp_parker parker;
    tp_parker_init(&parker);
    tp_unpark(&parker);
    tp_unpark(&parker);
    CHECK(tp_park(&parker, TP_NEVER));
    CHECK(!tp_park(&parker, 0));
    /* A parker that does not sleep would go round thousands of times. */
    int rounds = 0;
    for (tp_time end = tp_now() + 20 * TP_MILLISECOND; tp_now() < end; rounds++) {
        CHECK(!tp_park(&parker, end));
    }
    CHECK(rounds < 50);
    tp_parker_destroy(&parker);
}

static void await_wake_up(tp_parker *parker)
{
    for (tp_time end = tp_now() + PATIENCE; !tp_park(parker, end);) {
        REQUIRE(tp_now() < end);
    }
}

static void return_balls(void *hits)
{
    for (int i = 0; i < RALLIES; i++) {
        await_wake_up(&parkers[1]);
        ++*(int *)hits;
        tp_unpark(&parkers[0]);
    }
}

static void no_wake_up_is_lost(void)
{
    int hits = 0;
    tp_thread thread;
    tp_time started = tp_now();
    tp_parker_init(&parkers[0]);
    tp_parker_init(&parkers[1]);
    start_threads(&thread, 1, return_balls, &hits);
    WAIT_UNTIL(tp_parker_is_parked(&parkers[1]));
    for (int i = 1; i <= RALLIES; i++) {
        tp_unpark(&parkers[1]);
        await_wake_up(&parkers[0]);
        /* A sleeper that nobody woke still finds the wake-up when its time is over. */
        REQUIRE(hits == i && tp_now() < started + PATIENCE);
    }
    tp_thread_join(&thread);
    tp_parker_destroy(&parkers[0]);
    tp_parker_destroy(&parkers[1]);
}

static void the_clocks_agree_with_the_c_library(void)
{
    CHECK(llabs(tp_calendar_now() / TP_SECOND - (long long)time(NULL)) <= PATIENCE / TP_SECOND);
    tp_time before = tp_now();
    tp_time calendar_before = tp_calendar_now();
    sleep_for(50 * TP_MILLISECOND);
    tp_time calendar_elapsed = tp_calendar_now() - calendar_before;
    CHECK(calendar_elapsed > 25 * TP_MILLISECOND && calendar_elapsed < 2 * (tp_now() - before));
    CHECK(tp_duration(1.5) == 1500 * TP_MILLISECOND && tp_deadline_after(tp_duration(1e300)) == TP_NEVER);
}

static void burn_while_watching(void *sleepers_clock)
{
    const tp_time work = 60 * TP_MILLISECOND;
    tp_cpu_clock own = tp_cpu_clock_of_this_thread();
    tp_cpu_clock other = *(tp_cpu_clock *)sleepers_clock;
    tp_time started = tp_now();
    tp_time other_before = tp_cpu_clock_read(other);
    while (tp_cpu_clock_read(own) < work) {
        REQUIRE(tp_now() < started + PATIENCE);
    }
    CHECK(tp_now() - started > work / 2);
    CHECK(other_before > 0 && tp_cpu_clock_read(other) - other_before < work / 2);
}

static void a_cpu_clock_counts_its_own_thread(void)
{
    tp_cpu_clock clock = tp_cpu_clock_of_this_thread();
    tp_thread thread;
    for (tp_time end = tp_now() + PATIENCE; tp_cpu_clock_read(clock) == 0;) {
        REQUIRE(tp_now() < end);
    }
    start_threads(&thread, 1, burn_while_watching, &clock);
    tp_thread_join(&thread);
}

static void cpus_are_counted(void)
{
    CHECK(tp_cpu_count() >= 1 && tp_cpu_count() <= tp_cpu_affinity_count());
}

static void pages_are_aligned_zeroed_and_can_shrink(void)
{
    for (int i = 0; i < 8; i++) {
        char *pages = tp_pages_map(2 * MEGABYTE, 2 * MEGABYTE);
        REQUIRE(pages && (uintptr_t)pages % (2 * MEGABYTE) == 0);
        CHECK(!pages[0] && !pages[2 * MEGABYTE - 1]);
        tp_pages_prefer_huge(pages, 2 * MEGABYTE);
        memset(pages, 7, 2 * MEGABYTE);
        CHECK(tp_pages_resize(pages, 2 * MEGABYTE, MEGABYTE) && pages[MEGABYTE - 1] == 7);
        bool grew = tp_pages_resize(pages, MEGABYTE, 2 * MEGABYTE);
        CHECK(!grew || pages[2 * MEGABYTE - 1] == 0);
        tp_pages_unmap(pages, grew ? 2 * MEGABYTE : MEGABYTE);
    }
}

static uint8_t sent[MEGABYTE];

static void write_and_hang_up(void *socket)
{
    CHECK(tp_socket_write(*(int *)socket, sent, sizeof(sent)));
    tp_socket_close(*(int *)socket);
}

static void a_socket_carries_more_than_it_holds_and_then_ends(void)
{
    static uint8_t received[sizeof(sent)];
    int ends[2];
    tp_thread thread;
    for (size_t i = 0; i < sizeof(sent); i++) {
        sent[i] = (uint8_t)(i % 251);
    }
    REQUIRE(tp_socket_pair(ends) == 0);
    start_threads(&thread, 1, write_and_hang_up, &ends[1]);
    CHECK(tp_socket_read(ends[0], received, sizeof(received)) && memcmp(sent, received, sizeof(sent)) == 0);
    tp_thread_join(&thread);
    CHECK(!tp_socket_read(ends[0], received, 1) && !tp_socket_take_rings(ends[0], true));
    WAIT_UNTIL(!tp_socket_write(ends[0], "x", 1));
    tp_socket_close(ends[0]);
}

static void a_bell_is_readable_until_it_is_silenced(void)
{
    tp_bell bell = {0};
    REQUIRE(tp_bell_open(&bell));
    int shared = tp_bell_share(&bell);
    REQUIRE(shared >= 0);
    tp_bell_silence(&bell);
    CHECK(!tp_socket_wait(shared, 0));
    tp_bell_ring(&bell);
    CHECK(tp_socket_wait(shared, PATIENCE) && tp_socket_wait(shared, 0));
    tp_bell_silence(&bell);
    CHECK(!tp_socket_wait(shared, 0));
    tp_socket_close(shared);
    /* More than a local socket holds: ringing must not block. */
    for (int i = 0; i < 2000; i++) {
        tp_bell_ring(&bell);
    }
    CHECK(tp_socket_wait(bell.listen, PATIENCE));
    tp_bell_close(&bell);
}

int main(void)
{
    RUN(a_mutex_excludes);
    RUN(a_thread_gets_the_stack_that_it_asks_for);
    RUN(an_early_wake_up_is_kept_once);
    RUN(no_wake_up_is_lost);
    RUN(the_clocks_agree_with_the_c_library);
    RUN(a_cpu_clock_counts_its_own_thread);
    RUN(cpus_are_counted);
    RUN(pages_are_aligned_zeroed_and_can_shrink);
    RUN(a_socket_carries_more_than_it_holds_and_then_ends);
    RUN(a_bell_is_readable_until_it_is_silenced);
    return TESTS_EXIT_STATUS;
}
