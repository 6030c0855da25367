#include "observe/log.h"

#include "engine/compat.h"

#include "base/process.h"
#include "observe/label.h"
#include "observe/meter.h"
#include "observe/text.h"
#include "sched/outcome.h"

#define FORMAT_VERSION 1
#define LONGEST_LABEL 4096

void tp_log_init(tp_log *log, int descriptor, unsigned pool_number)
{
    tp_log_writer_init(&log->writer, descriptor);
    log->process = tp_process_id();
    log->pool_number = pool_number;
}

static void put_integer(tp_buffer *line, const char *name, int64_t value)
{
    tp_buffer_printf(line, ",\"%s\":%" PRId64, name, value);
}

static void put_seconds(tp_buffer *line, const char *name, double seconds)
{
    tp_buffer_printf(line, ",\"%s\":", name);
    tp_put_decimal(line, (uint64_t)llround(TP_MAX(seconds, 0) * 1e9), 9);
}

static void put_label(tp_buffer *line, tp_text label)
{
    uint8_t storage[256];
    tp_buffer valid = tp_buffer_over(TP_MEM_METRICS, storage, sizeof(storage));
    tp_put_valid_utf8(&valid, (tp_text){label.bytes, TP_MIN(label.size, LONGEST_LABEL)});
    tp_buffer_printf(line, ",\"label\":");
    tp_put_quoted(line, tp_text_in(&valid), TP_QUOTE_FOR_JSON);
    line->failed |= valid.failed;
    tp_buffer_free(&valid);
}

static void put_cost(tp_buffer *line, const tp_metrics *cost)
{
    put_seconds(line, "queueTime", cost->queue_time);
    put_seconds(line, "wallTime", cost->wall_time);
    put_seconds(line, "waitTime", cost->wait_time);
    put_seconds(line, "cpuTime", tp_metrics_cpu_time(cost));
    put_integer(line, "gcRuns", cost->gc_runs);
    put_seconds(line, "gcTime", cost->gc_time);
    put_integer(line, "gcCollected", cost->gc_collected);
    put_integer(line, "peakBytes", cost->peak_bytes);
    put_integer(line, "retainedBytes", cost->retained_bytes);
    put_integer(line, "heapBytes", cost->heap_bytes);
    put_integer(line, "argumentBytes", cost->argument_bytes);
    put_integer(line, "resultBytes", cost->result_bytes);
}

static void put_allocations(tp_buffer *line, tp_trailer trailer)
{
    static const char *const names[] = {"allocations", "frees", "allocatedBytes", "freedBytes"};
    const tp_allocation_counts *counts = &trailer.allocations;
    const int64_t values[] = {counts->allocations, counts->frees, counts->allocated_bytes, counts->freed_bytes};
    for (size_t i = 0; i < TP_COUNT_OF(names); i++) {
        if (trailer.has_allocations) {
            put_integer(line, names[i], values[i]);
        } else {
            tp_buffer_printf(line, ",\"%s\":null", names[i]);
        }
    }
}

static const char *outcome_of(tp_phase phase)
{
    if (phase == TP_RETURNED) {
        return "completed";
    }
    return phase == TP_CANCELLED ? "cancelled" : "failed";
}

bool tp_log_task(tp_log *log, const tp_task *task, tp_phase phase, uint32_t items)
{
    uint8_t storage[1024];
    tp_buffer line = tp_buffer_over(TP_MEM_METRICS, storage, sizeof(storage));
    tp_buffer_printf(&line, "{\"version\":%d,\"pid\":%d,\"pool\":%u,\"sequence\":%" PRIu64, FORMAT_VERSION,
                     log->process, log->pool_number, task->sequence);
    put_label(&line, tp_label_text(task->label));
    tp_buffer_printf(&line, ",\"outcome\":\"%s\"", outcome_of(phase));
    put_integer(&line, "items", items);
    put_integer(&line, "worker", task->worker);
    put_cost(&line, &task->metrics);
    put_allocations(&line, tp_trailer_of(task));
    tp_buffer_printf(&line, "}\n");
    log->writer.lost_lines += line.failed;
    bool is_behind = !line.failed && tp_log_writer_put(&log->writer, tp_text_in(&line));
    tp_buffer_free(&line);
    return is_behind;
}
