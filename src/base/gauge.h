/*
 * Memory gauges. Every allocated block is counted once, in one category. `live` is the size of the blocks, and `used`
 * is the part of them that holds data. Recording is lock-free, so any thread and any signal handler may record.
 * Sampling and reading take a lock.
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

/* One process's counters. A worker process keeps them in memory that its parent can read. */
typedef struct {
    _Atomic int64_t live[TP_MEM_CATEGORIES];
    TP_LINE_GAP(gap);
    _Atomic int64_t max[TP_MEM_CATEGORIES + 1];
    /* Each thread updates one stripe, so that workers do not contend for a cache line. */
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

/* Records that blocks were allocated, or with a negative size freed. */
void tp_gauge_reserve(tp_category category, int64_t bytes);
/* Records a change in the part of those blocks that holds data. That part is not added to the total. */
void tp_gauge_use(tp_category category, int64_t bytes);
/*
 * The counter to which tp_gauge_use() adds on this thread, for a caller that records often. Any thread may add to it,
 * but not a process that is forked later.
 */
_Atomic int64_t *tp_gauge_use_counter(tp_category category);

/* Takes the samples that are due. Periods that went by unsampled repeat the last sample. */
void tp_gauge_sample(tp_time now);
/* Fills in one reading for each category, and the total at TP_MEM_TOTAL. */
void tp_gauge_read(tp_gauge_reading readings[TP_MEM_CATEGORIES + 1]);

/* Moves this process's counters to the given memory. No other thread may be running. */
void tp_gauge_relocate(tp_gauges *zeroed);
/* Adds to our gauges what has changed in another process's since the last call, including its peaks. */
void tp_gauge_fold(tp_gauge_ledger *ledger, tp_gauges *other, bool with_used);
/* Takes back all that tp_gauge_fold() has added, once the other process has ended. */
void tp_gauge_unfold(tp_gauge_ledger *ledger);

#endif
