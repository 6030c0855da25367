/*
 * Counts what the process's pools have done, in total and by label. Each seat counts in tables of its own, which any
 * thread may read. When a pool ends, its counts are added to the process's, so no counter ever falls.
 */
#ifndef TP_OBSERVE_TALLY_H
#define TP_OBSERVE_TALLY_H

#include "observe/label.h"
#include "observe/log.h"

#define TP_MOST_BUCKETS 14

typedef enum {
    TP_HISTOGRAM_DURATION,
    TP_HISTOGRAM_QUEUE,
    TP_HISTOGRAM_PEAK,
    TP_HISTOGRAMS,
} tp_histogram_kind;

/* Values are whole numbers, so that a sum does not depend on the order in which it is added up. */
typedef struct {
    /* A value is seconds or bytes times ten to this power. */
    int decimals;
    /* Inclusive, and ending with UINT64_MAX. */
    uint64_t bounds[TP_MOST_BUCKETS];
} tp_histogram_scale;

extern const tp_histogram_scale tp_histogram_scales[TP_HISTOGRAMS];

typedef struct {
    _Atomic uint64_t sum, buckets[TP_MOST_BUCKETS];
} tp_histogram;

typedef struct {
    _Atomic uint64_t cpu_nanoseconds;
    tp_histogram histograms[TP_HISTOGRAMS];
} tp_label_tally;

typedef struct {
    int64_t pools, workers, lost_log_lines;
    tp_stats stats;
    /* Null for a label that no task has run under. */
    _Atomic(tp_label_tally *) labels[TP_LABEL_INDEXES];
} tp_tally;

/*
 * The owner attaches a pool before starting it, and detaches it after joining it. The tally takes over the log's
 * descriptor, which may be -1.
 */
void tp_tally_attach(tp_pool *pool, int log);
void tp_tally_detach(tp_pool *pool);

/* The caller must hold TP_LOCK_METRICS. */
void tp_tally_read(tp_tally *tally);
void tp_tally_free(tp_tally *tally);
void tp_tally_shutdown(void);

#endif
