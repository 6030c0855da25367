#include "observe/prometheus.h"

#include <inttypes.h>

#include "base/fork.h"
#include "observe/tally.h"
#include "observe/text.h"

typedef struct {
    const char *name, *help;
} family;

static const family gauge_families[] = {
    {"native_mem_live_bytes", "Memory that the extension holds now."},
    {"native_mem_avg_bytes", "Its average over a moving window of samples."},
    {"native_mem_max_bytes", "The most that it has ever been."},
    {"native_mem_used_bytes", "The part of the live memory that holds data."},
    {"native_mem_wasted_bytes", "The part of the live memory that holds none."},
};

static const family histogram_families[TP_HISTOGRAMS] = {
    {"task_duration_seconds", "How long tasks ran."},
    {"task_queue_seconds", "How long tasks waited for a worker."},
    {"task_peak_bytes", "How far tasks raised their worker's heap."},
};

static void put_heading(tp_buffer *out, family metric, const char *type)
{
    tp_buffer_printf(out, "# HELP taskpool_%s %s\n# TYPE taskpool_%s %s\n", metric.name, metric.help, metric.name,
                     type);
}

static void put_single(tp_buffer *out, family metric, const char *type, int64_t value)
{
    put_heading(out, metric, type);
    tp_buffer_printf(out, "taskpool_%s %" PRId64 "\n", metric.name, value);
}

static void put_gauges(tp_buffer *out, const tp_gauge_reading *readings)
{
    for (size_t i = 0; i < TP_COUNT_OF(gauge_families); i++) {
        put_heading(out, gauge_families[i], "gauge");
        for (unsigned category = 0; category <= TP_MEM_TOTAL; category++) {
            const tp_gauge_reading *gauge = &readings[category];
            const int64_t values[] = {gauge->live, gauge->average, gauge->max, gauge->used, gauge->live - gauge->used};
            tp_buffer_printf(out, "taskpool_%s{category=\"%s\"} %" PRId64 "\n", gauge_families[i].name,
                             tp_category_name(category), values[i]);
        }
    }
}

static void put_pools(tp_buffer *out, const tp_tally *tally)
{
    const tp_stats *stats = &tally->stats;
    put_single(out, (family){"pools", "Pools that have workers."}, "gauge", tally->pools);
    put_single(out, (family){"workers", "Workers in those pools."}, "gauge", tally->workers);
    put_single(out, (family){"tasks_pending", "Tasks that wait for a worker."}, "gauge", stats->pending);
    put_single(out, (family){"tasks_running", "Tasks that workers have taken."}, "gauge", stats->running);
    put_single(out, (family){"tasks_completed_total", "Tasks that returned."}, "counter", stats->completed);
    put_single(out, (family){"tasks_failed_total", "Tasks that failed."}, "counter", stats->failed);
    put_single(out, (family){"tasks_cancelled_total", "Tasks that were cancelled."}, "counter", stats->cancelled);
    put_single(out, (family){"task_retries_total", "Further attempts that tasks were given."}, "counter",
               stats->retries);
    put_single(out, (family){"worker_restarts_total", "Times that a worker started afresh."}, "counter",
               stats->restarts);
    put_single(out, (family){"log_lines_lost_total", "Lines that could not be written to the metrics log."}, "counter",
               tally->lost_log_lines);
}

static void begin_sample(tp_buffer *out, const char *name, const char *suffix, unsigned label)
{
    tp_buffer_printf(out, "taskpool_%s%s{label=", name, suffix);
    tp_put_quoted(out, tp_label_at(label), TP_QUOTE_FOR_PROMETHEUS);
}

static void end_sample(tp_buffer *out, uint64_t value, int decimals)
{
    tp_buffer_printf(out, "} ");
    tp_put_decimal(out, value, decimals);
    tp_buffer_put_byte(out, '\n');
}

static void put_histogram(tp_buffer *out, tp_histogram_kind kind, unsigned label, const tp_histogram *histogram)
{
    const char *name = histogram_families[kind].name;
    const tp_histogram_scale *scale = &tp_histogram_scales[kind];
    uint64_t count = 0;
    for (unsigned bucket = 0; bucket < TP_MOST_BUCKETS && scale->bounds[bucket]; bucket++) {
        count += histogram->buckets[bucket];
        begin_sample(out, name, "_bucket", label);
        tp_buffer_printf(out, ",le=\"");
        if (scale->bounds[bucket] == UINT64_MAX) {
            tp_buffer_printf(out, "+Inf");
        } else {
            tp_put_decimal(out, scale->bounds[bucket], scale->decimals);
        }
        tp_buffer_put_byte(out, '"');
        end_sample(out, count, 0);
    }
    begin_sample(out, name, "_sum", label);
    end_sample(out, histogram->sum, scale->decimals);
    begin_sample(out, name, "_count", label);
    end_sample(out, count, 0);
}

static void put_labels(tp_buffer *out, const tp_tally *tally)
{
    static const family cpu = {"task_cpu_seconds_total", "CPU time that tasks took."};
    put_heading(out, cpu, "counter");
    for (unsigned label = 0; label < TP_LABEL_INDEXES; label++) {
        const tp_label_tally *counts = tally->labels[label];
        if (counts) {
            begin_sample(out, cpu.name, "", label);
            end_sample(out, counts->cpu_nanoseconds, 9);
        }
    }
    for (unsigned kind = 0; kind < TP_HISTOGRAMS; kind++) {
        put_heading(out, histogram_families[kind], "histogram");
        for (unsigned label = 0; label < TP_LABEL_INDEXES; label++) {
            const tp_label_tally *counts = tally->labels[label];
            if (counts) {
                put_histogram(out, kind, label, &counts->histograms[kind]);
            }
        }
    }
}

void tp_prometheus_write(tp_buffer *out, const tp_gauge_reading readings[TP_MEM_CATEGORIES + 1])
{
    tp_tally tally;
    put_gauges(out, readings);
    tp_global_lock(TP_LOCK_METRICS);
    tp_tally_read(&tally);
    put_pools(out, &tally);
    put_labels(out, &tally);
    tp_global_unlock(TP_LOCK_METRICS);
    tp_tally_free(&tally);
}
