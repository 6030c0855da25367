/*
 * Memory gauges. Every backing block is counted once, in one category. Recording is lock-free, so any thread and
 * any signal handler may do it; sampling and reading take a lock.
 */
#ifndef TP_BASE_GAUGE_H
#define TP_BASE_GAUGE_H

#include "base/clock.h"

typedef enum {
    TP_MEM_CODE,
    TP_MEM_ARGUMENTS,
    TP_MEM_RESULTS,
    TP_MEM_CHANNELS,
    TP_MEM_SHARED,
    TP_MEM_SCHEDULER,
    TP_MEM_WORKER_HEAPS,
    TP_MEM_PROFILER,
    TP_MEM_METRICS,
    TP_MEM_CATEGORIES,
    TP_MEM_TOTAL = TP_MEM_CATEGORIES,
} tp_category;

#define TP_GAUGE_SAMPLE_PERIOD (100 * TP_MILLISECOND)
#define TP_GAUGE_WINDOW_SAMPLES 100
#define TP_GAUGE_STRIPES 16

/* One process's counters. A worker process keeps them in memory that its submitter can read. */
typedef struct {
    _Atomic int64_t live[TP_MEM_CATEGORIES];
    TP_LINE_GAP(gap);
    _Atomic int64_t max[TP_MEM_CATEGORIES + 1];
    /* Each thread moves one stripe, so that workers do not share a line for these. */
    struct {
        TP_LINE_GAP(gap);
        _Atomic int64_t bytes[TP_MEM_CATEGORIES];
    } used[TP_GAUGE_STRIPES];
} tp_gauges;

typedef struct {
    int64_t live, average, max, used;
} tp_gauge_reading;

/* How much of another process's gauges has been added to ours. */
typedef struct {
    int64_t live[TP_MEM_CATEGORIES], used[TP_MEM_CATEGORIES];
} tp_gauge_ledger;

const char *tp_category_name(tp_category category);

/* Backing blocks came or went. */
void tp_gauge_reserve(tp_category category, int64_t bytes);
/* The part of them that holds data changed. It never counts towards the total. */
void tp_gauge_use(tp_category category, int64_t bytes);

/* Takes the samples that are due. Periods that went by unsampled repeat the last sample. */
void tp_gauge_sample(tp_time now);
/* Indexed by category, then TP_MEM_TOTAL. */
void tp_gauge_read(tp_gauge_reading readings[TP_MEM_CATEGORIES + 1]);

/* Moves this process's counters. No other thread may be running. */
void tp_gauge_relocate(tp_gauges *zeroed);
/* Adds what changed in another process since the last call, spikes included. */
void tp_gauge_fold(tp_gauge_ledger *ledger, tp_gauges *other, bool with_used);
/* That process is gone. */
void tp_gauge_unfold(tp_gauge_ledger *ledger);

#endif
