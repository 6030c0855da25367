#include "base/gauge.h"

#include <string.h>

#include "base/fork.h"

static tp_gauges own_gauges;
static tp_gauges *gauges = &own_gauges;

/* Guarded by TP_LOCK_GAUGE_WINDOW. */
static struct {
    int64_t samples[TP_GAUGE_WINDOW_SAMPLES][TP_MEM_CATEGORIES];
    uint64_t taken;
    tp_time due;
} window;

const char *tp_category_name(tp_category category)
{
    static const char *const names[] = {"code",      "arguments",    "results",  "channels", "shared",
                                        "scheduler", "worker_heaps", "profiler", "metrics",  "total"};
    return names[category];
}

static void raise_to(_Atomic int64_t *max, int64_t value)
{
    int64_t seen = TP_PEEK(*max);
    while (value > seen && !atomic_compare_exchange_weak(max, &seen, value)) {
    }
}

void tp_gauge_reserve(tp_category category, int64_t bytes)
{
    int64_t live = atomic_fetch_add_explicit(&gauges->live[category], bytes, memory_order_relaxed) + bytes;
    if (bytes <= 0) {
        return;
    }
    int64_t total = live;
    for (unsigned other = 0; other < TP_MEM_CATEGORIES; other++) {
        total += other == category ? 0 : TP_PEEK(gauges->live[other]);
    }
    raise_to(&gauges->max[category], live);
    raise_to(&gauges->max[TP_MEM_TOTAL], total);
}

_Atomic int64_t *tp_gauge_use_counter(tp_category category)
{
    static _Atomic unsigned threads_seen;
    static _Thread_local unsigned thread_number;
    if (TP_UNLIKELY(!thread_number)) {
        thread_number = atomic_fetch_add(&threads_seen, 1) + 1;
    }
    return &gauges->used[thread_number % TP_GAUGE_STRIPES].bytes[category];
}

void tp_gauge_use(tp_category category, int64_t bytes)
{
    atomic_fetch_add_explicit(tp_gauge_use_counter(category), bytes, memory_order_relaxed);
}

static int64_t live_in(unsigned category)
{
    int64_t live = TP_PEEK(gauges->live[category]);
    return TP_MAX(live, 0);
}

static int64_t used_in(tp_gauges *set, unsigned category)
{
    int64_t used = 0;
    for (unsigned stripe = 0; stripe < TP_GAUGE_STRIPES; stripe++) {
        used += TP_PEEK(set->used[stripe].bytes[category]);
    }
    return used;
}

void tp_gauge_sample(tp_time now)
{
    tp_global_lock(TP_LOCK_GAUGE_WINDOW);
    if (now >= window.due) {
        int64_t missed = window.taken ? (now - window.due) / TP_GAUGE_SAMPLE_PERIOD : 0;
        window.due = window.taken ? window.due + (missed + 1) * TP_GAUGE_SAMPLE_PERIOD : now + TP_GAUGE_SAMPLE_PERIOD;
        for (int64_t i = 0; i < TP_MIN(missed, TP_GAUGE_WINDOW_SAMPLES); i++, window.taken++) {
            memcpy(window.samples[window.taken % TP_GAUGE_WINDOW_SAMPLES],
                   window.samples[(window.taken - 1) % TP_GAUGE_WINDOW_SAMPLES], sizeof(window.samples[0]));
        }
        for (unsigned category = 0; category < TP_MEM_CATEGORIES; category++) {
            window.samples[window.taken % TP_GAUGE_WINDOW_SAMPLES][category] = live_in(category);
        }
        window.taken++;
    }
    tp_global_unlock(TP_LOCK_GAUGE_WINDOW);
}

static int64_t average_in(unsigned category)
{
    int64_t sum = 0;
    tp_global_lock(TP_LOCK_GAUGE_WINDOW);
    int64_t count = (int64_t)TP_MIN(window.taken, TP_GAUGE_WINDOW_SAMPLES);
    for (int64_t i = 0; i < count; i++) {
        sum += window.samples[i][category];
    }
    tp_global_unlock(TP_LOCK_GAUGE_WINDOW);
    return count ? sum / count : 0;
}

/* The reader raises the maximum too, because a writer may have added its bytes and not yet updated the maximum. */
static void read_max(unsigned category, tp_gauge_reading *reading)
{
    raise_to(&gauges->max[category], TP_MAX(reading->live, reading->average));
    reading->max = TP_PEEK(gauges->max[category]);
}

void tp_gauge_read(tp_gauge_reading readings[TP_MEM_CATEGORIES + 1])
{
    tp_gauge_reading *total = &readings[TP_MEM_TOTAL];
    *total = (tp_gauge_reading){0};
    tp_gauge_sample(tp_now());
    for (unsigned category = 0; category < TP_MEM_CATEGORIES; category++) {
        tp_gauge_reading *reading = &readings[category];
        int64_t used = used_in(gauges, category);
        reading->live = live_in(category);
        reading->used = used < 0 ? 0 : TP_MIN(used, reading->live);
        reading->average = average_in(category);
        read_max(category, reading);
        total->live += reading->live;
        total->used += reading->used;
        total->average += reading->average;
    }
    read_max(TP_MEM_TOTAL, total);
}

void tp_gauge_relocate(tp_gauges *zeroed)
{
    memcpy(zeroed, gauges, sizeof(*zeroed));
    gauges = zeroed;
}

void tp_gauge_fold(tp_gauge_ledger *ledger, tp_gauges *other, bool with_used)
{
    for (unsigned category = 0; category < TP_MEM_CATEGORIES; category++) {
        int64_t live = TP_PEEK(other->live[category]);
        if (live != ledger->live[category] || live != TP_PEEK(other->max[category])) {
            int64_t spike = atomic_exchange(&other->max[category], live);
            spike = TP_MAX(spike, live);
            tp_gauge_reserve(category, spike - ledger->live[category]);
            tp_gauge_reserve(category, live - spike);
            ledger->live[category] = live;
        }
        if (with_used) {
            int64_t used = used_in(other, category);
            tp_gauge_use(category, used - ledger->used[category]);
            ledger->used[category] = used;
        }
    }
}

void tp_gauge_unfold(tp_gauge_ledger *ledger)
{
    for (unsigned category = 0; category < TP_MEM_CATEGORIES; category++) {
        tp_gauge_reserve(category, -ledger->live[category]);
        tp_gauge_use(category, -ledger->used[category]);
    }
    *ledger = (tp_gauge_ledger){0};
}
