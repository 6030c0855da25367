#include "observe/tally.h"

#include "base/fork.h"
#include "observe/meter.h"

typedef _Atomic(tp_label_tally *) label_slot;

typedef struct {
    tp_list_node node;
    tp_pool *pool;
    tp_log log;
} watched_pool;

/* Even a pool that is cancelled gives the log's reader this long to take the last lines. */
#define LEAST_TIME_FOR_LOG (100 * TP_MILLISECOND)

/* The gap keeps two seats' tallies off one cache line. */
#define LABEL_TALLY_BYTES (sizeof(tp_label_tally) + TP_CACHE_LINE)
#define SEAT_TABLE_BYTES (TP_LABEL_INDEXES * sizeof(label_slot))

const tp_histogram_scale tp_histogram_scales[TP_HISTOGRAMS] = {
    [TP_HISTOGRAM_DURATION] = {9,
                               {10 * TP_MICROSECOND, 100 * TP_MICROSECOND, 500 * TP_MICROSECOND, TP_MILLISECOND,
                                5 * TP_MILLISECOND, 10 * TP_MILLISECOND, 50 * TP_MILLISECOND, 100 * TP_MILLISECOND,
                                500 * TP_MILLISECOND, TP_SECOND, 5 * TP_SECOND, 10 * TP_SECOND, 60 * TP_SECOND,
                                UINT64_MAX}},
    /* Queue times are in microseconds. In nanoseconds, a long backlog would overflow their sum within hours. */
    [TP_HISTOGRAM_QUEUE] = {6, {100, 1000, 10000, 100000, 1000000, 10000000, 60000000, UINT64_MAX}},
    [TP_HISTOGRAM_PEAK] = {0, {1 << 14, 1 << 17, 1 << 20, 1 << 23, 1 << 26, 1 << 29, UINT64_MAX}},
};

/* Guarded by TP_LOCK_METRICS. */
static struct {
    tp_list watched;
    tp_tally of_ended_pools;
    tp_stats last_read;
    unsigned pools_made, fork_generation;
} process;

static inline tp_label_tally *tally_in(label_slot *slot)
{
    tp_label_tally *tally = TP_PEEK(*slot);
    if (TP_UNLIKELY(!tally)) {
        tally = tp_alloc_or_abort(TP_MEM_METRICS, LABEL_TALLY_BYTES);
        atomic_store(slot, tally);
    }
    return tally;
}

static inline void record(tp_label_tally *tally, tp_histogram_kind kind, int64_t total, uint32_t items)
{
    uint64_t each = TP_LIKELY(items == 1) ? (uint64_t)total : (uint64_t)total / items;
    unsigned bucket = 0;
    while (each > tp_histogram_scales[kind].bounds[bucket]) {
        bucket++;
    }
    TP_BUMP(tally->histograms[kind].buckets[bucket], items);
    TP_BUMP(tally->histograms[kind].sum, (uint64_t)total);
}

/* Counts the items that returned, and the one that failed or was stopped. */
static uint32_t items_run(const tp_task *task, tp_phase phase)
{
    uint32_t items = task->metrics.items_done;
    return items + (!items || (phase != TP_RETURNED && items < task->items));
}

static void count_task(tp_seat *seat, tp_task *task, tp_phase phase)
{
    const tp_metrics *cost = &task->metrics;
    tp_label_tally *tally = tally_in((label_slot *)seat->observer_state + task->label_index);
    uint32_t items = items_run(task, phase);
    TP_BUMP(tally->cpu_nanoseconds, (uint64_t)(int64_t)(tp_metrics_cpu_time(cost) * 1e9));
    record(tally, TP_HISTOGRAM_DURATION, (int64_t)(cost->wall_time * 1e9), items);
    record(tally, TP_HISTOGRAM_QUEUE, (int64_t)(cost->queue_time * 1e6) * items, items);
    record(tally, TP_HISTOGRAM_PEAK, cost->peak_bytes * items, items);
}

static void count_and_log_task(tp_seat *seat, tp_task *task, tp_phase phase)
{
    watched_pool *watched = seat->pool->observer_state;
    count_task(seat, task, phase);
    bool is_behind = tp_log_task(&watched->log, task, phase, items_run(task, phase));
    if (is_behind != TP_PEEK(seat->pool->observer_is_behind)) {
        TP_POKE(seat->pool->observer_is_behind, is_behind);
    }
}

void tp_tally_attach(tp_pool *pool, int log)
{
    watched_pool *watched = tp_alloc_or_abort(TP_MEM_METRICS, sizeof(*watched));
    watched->pool = pool;
    pool->observer_state = watched;
    pool->observe = log < 0 ? count_task : count_and_log_task;
    for (unsigned i = 0; i < pool->worker_count; i++) {
        pool->seats[i].observer_state = tp_alloc_or_abort(TP_MEM_METRICS, SEAT_TABLE_BYTES);
    }
    tp_global_lock(TP_LOCK_METRICS);
    process.pools_made = process.fork_generation == tp_fork_generation ? process.pools_made + 1 : 1;
    process.fork_generation = tp_fork_generation;
    tp_log_init(&watched->log, log, process.pools_made);
    tp_list_append(&process.watched, &watched->node);
    tp_global_unlock(TP_LOCK_METRICS);
}

static void add_label(tp_label_tally *sum, const tp_label_tally *part)
{
    TP_BUMP(sum->cpu_nanoseconds, part->cpu_nanoseconds);
    for (unsigned kind = 0; kind < TP_HISTOGRAMS; kind++) {
        TP_BUMP(sum->histograms[kind].sum, part->histograms[kind].sum);
        for (unsigned bucket = 0; bucket < TP_MOST_BUCKETS; bucket++) {
            TP_BUMP(sum->histograms[kind].buckets[bucket], part->histograms[kind].buckets[bucket]);
        }
    }
}

static void add_labels(tp_tally *sum, const label_slot *labels)
{
    for (unsigned index = 0; index < TP_LABEL_INDEXES; index++) {
        const tp_label_tally *part = labels[index];
        if (part) {
            add_label(tally_in(&sum->labels[index]), part);
        }
    }
}

static void free_labels(label_slot *labels)
{
    for (unsigned index = 0; index < TP_LABEL_INDEXES; index++) {
        if (TP_PEEK(labels[index])) {
            tp_free(TP_MEM_METRICS, atomic_exchange(&labels[index], NULL), LABEL_TALLY_BYTES);
        }
    }
}

static void add_pool(tp_tally *sum, const watched_pool *watched, bool is_live)
{
    tp_pool *pool = watched->pool;
    tp_stats stats = tp_pool_stats(pool);
    if (is_live) {
        sum->pools++;
        sum->workers += pool->is_elastic ? pool->sizer.workers_alive : pool->workers_present;
        sum->stats.pending += stats.pending;
        sum->stats.running += stats.running;
    }
    sum->stats.completed += stats.completed;
    sum->stats.failed += stats.failed;
    sum->stats.cancelled += stats.cancelled;
    sum->stats.restarts += stats.restarts;
    sum->stats.retries += stats.retries;
    sum->lost_log_lines += watched->log.writer.lost_lines;
    for (unsigned i = 0; i < pool->worker_count; i++) {
        add_labels(sum, pool->seats[i].observer_state);
    }
}

void tp_tally_detach(tp_pool *pool)
{
    watched_pool *watched = pool->observer_state;
    /* The log is closed before the counts are read, because closing can add to the lost lines. */
    tp_log_writer_close(&watched->log.writer, TP_MAX(pool->ends_by, tp_now() + LEAST_TIME_FOR_LOG));
    tp_global_lock(TP_LOCK_METRICS);
    add_pool(&process.of_ended_pools, watched, false);
    tp_list_remove(&process.watched, &watched->node);
    tp_global_unlock(TP_LOCK_METRICS);
    for (unsigned i = 0; i < pool->worker_count; i++) {
        free_labels(pool->seats[i].observer_state);
        tp_free(TP_MEM_METRICS, pool->seats[i].observer_state, SEAT_TABLE_BYTES);
    }
    tp_free(TP_MEM_METRICS, watched, sizeof(*watched));
}

/* A worker that loses a race with cancel() takes its count back, and Prometheus would read the fall as a restart. */
static void keep_from_falling(int64_t *counter, int64_t *last_read)
{
    *counter = *last_read = TP_MAX(*counter, *last_read);
}

void tp_tally_read(tp_tally *tally)
{
    *tally = (tp_tally){.stats = process.of_ended_pools.stats, .lost_log_lines = process.of_ended_pools.lost_log_lines};
    add_labels(tally, process.of_ended_pools.labels);
    TP_LIST_FOREACH (&process.watched, node) {
        const watched_pool *watched = (watched_pool *)node;
        add_pool(tally, watched, watched->pool->fork_generation == tp_fork_generation);
    }
    keep_from_falling(&tally->stats.completed, &process.last_read.completed);
    keep_from_falling(&tally->stats.failed, &process.last_read.failed);
    keep_from_falling(&tally->stats.cancelled, &process.last_read.cancelled);
}

void tp_tally_free(tp_tally *tally)
{
    free_labels(tally->labels);
}

void tp_tally_shutdown(void)
{
    tp_tally_free(&process.of_ended_pools);
}
