#include "support.h"

#define THREADS 4
#define BLOCKS 2000

static void a_block_is_counted_in_exactly_one_category(void)
{
    void *block = tp_alloc(TP_MEM_CODE, 1000);
    CHECK(gauge(TP_MEM_CODE).used == 1000 && gauge(TP_MEM_CODE).live >= 1000);
    CHECK(gauge(TP_MEM_TOTAL).live == gauge(TP_MEM_CODE).live);
    block = tp_realloc(TP_MEM_CODE, block, 1000, 5000);
    tp_recategorize(TP_MEM_CODE, TP_MEM_SHARED, 5000);
    CHECK(gauge(TP_MEM_CODE).live == 0 && gauge(TP_MEM_SHARED).used == 5000);
    CHECK(gauge(TP_MEM_TOTAL).max == gauge(TP_MEM_SHARED).live);
    tp_free(TP_MEM_SHARED, block, 5000);
}

static void a_spike_between_samples_shows_in_the_maximum(void)
{
    tp_gauge_reserve(TP_MEM_RESULTS, 1 << 20);
    tp_gauge_reserve(TP_MEM_RESULTS, -(1 << 20));
    tp_gauge_reading reading = gauge(TP_MEM_RESULTS);
    CHECK(reading.live == 0 && reading.average == 0 && reading.max == 1 << 20);
}

static void *blocks[THREADS][BLOCKS];

static void allocate_blocks(void *next_row)
{
    void **row = blocks[atomic_fetch_add((_Atomic int *)next_row, 1)];
    for (size_t i = 0; i < BLOCKS; i++) {
        tp_free(TP_MEM_CHANNELS, tp_alloc(TP_MEM_CHANNELS, i + 1), i + 1);
        row[i] = tp_alloc(TP_MEM_CHANNELS, 24);
    }
}

static void threads_lose_no_count(void)
{
    _Atomic int next_row = 0;
    tp_thread threads[THREADS];
    start_threads(threads, THREADS, allocate_blocks, &next_row);
    for (int i = 0; i < 200; i++) {
        tp_gauge_reading reading = gauge(TP_MEM_CHANNELS);
        CHECK(reading.used <= reading.live && reading.live <= reading.max);
    }
    join_threads(threads, THREADS);
    CHECK(gauge(TP_MEM_CHANNELS).used == THREADS * BLOCKS * 24);
    for (size_t i = 0; i < THREADS * BLOCKS; i++) {
        tp_free(TP_MEM_CHANNELS, blocks[i / BLOCKS][i % BLOCKS], 24);
    }
}

static void another_process_is_folded_in_and_out(void)
{
    static tp_gauges other;
    tp_gauge_ledger ledger = {0};
    other.live[TP_MEM_PROFILER] = 300;
    other.max[TP_MEM_PROFILER] = 900;
    other.used[3].bytes[TP_MEM_PROFILER] = 200;
    for (int repeat = 0; repeat < 2; repeat++) {
        tp_gauge_fold(&ledger, &other, true);
        tp_gauge_reading reading = gauge(TP_MEM_PROFILER);
        CHECK(reading.live == 300 && reading.max == 900 && reading.used == 200);
    }
    tp_gauge_unfold(&ledger);
}

/* It moves the window's time far ahead of the clock, so it runs last. */
static void the_average_covers_the_window(void)
{
    const tp_time half_window = TP_GAUGE_WINDOW_SAMPLES / 2 * TP_GAUGE_SAMPLE_PERIOD;
    tp_time now = tp_now() + 3600 * TP_SECOND;
    tp_gauge_reserve(TP_MEM_METRICS, 1000);
    tp_gauge_sample(now);
    tp_gauge_sample(now += 2 * half_window);
    CHECK(gauge(TP_MEM_METRICS).average == 1000);
    tp_gauge_reserve(TP_MEM_METRICS, -1000);
    tp_gauge_sample(now + TP_GAUGE_SAMPLE_PERIOD);
    tp_gauge_sample(now + half_window);
    CHECK(gauge(TP_MEM_METRICS).average == 500);
    tp_gauge_sample(now + 2 * half_window);
    CHECK(gauge(TP_MEM_METRICS).average == 0);
}

int main(void)
{
    RUN_CLEAN(a_block_is_counted_in_exactly_one_category);
    RUN_CLEAN(a_spike_between_samples_shows_in_the_maximum);
    RUN_CLEAN(threads_lose_no_count);
    RUN_CLEAN(another_process_is_folded_in_and_out);
    RUN_CLEAN(the_average_covers_the_window);
    return TESTS_EXIT_STATUS;
}
