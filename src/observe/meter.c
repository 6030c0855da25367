#include "observe/meter.h"

#include "engine/heap.h"

#define CPU_CLOCK_INTERVAL TP_MILLISECOND

static int (*next_collect_cycles)(void);

static _Thread_local tp_meter meter;

static bool is_called_by_script(void)
{
    const zend_function *caller = EG(current_execute_data) ? EG(current_execute_data)->func : NULL;
    return caller && caller->type == ZEND_INTERNAL_FUNCTION && caller->common.function_name &&
           zend_string_equals_literal(caller->common.function_name, "gc_collect_cycles");
}

static int on_collect_cycles(void)
{
    tp_metrics *metrics = meter.metrics;
    if (!metrics || is_called_by_script()) {
        return next_collect_cycles();
    }
    tp_time start = tp_now();
    int collected = next_collect_cycles();
    meter.collected_for += tp_now() - start;
    metrics->gc_runs++;
    metrics->gc_collected += (uint32_t)collected;
    return collected;
}

void tp_meter_startup(void)
{
    next_collect_cycles = gc_collect_cycles;
    gc_collect_cycles = on_collect_cycles;
}

void tp_meter_shutdown(void)
{
    if (gc_collect_cycles == on_collect_cycles) {
        gc_collect_cycles = next_collect_cycles;
    }
}

static void read_cpu_clock(tp_time now)
{
    meter.cpu = tp_cpu_clock_read(tp_cpu_clock_of_this_thread());
    meter.cpu_read_at = now;
    meter.busy_since = 0;
}

tp_time tp_meter_begin(tp_time submitted_at, tp_metrics *metrics)
{
    tp_time now = tp_now();
    if (now - meter.cpu_read_at >= CPU_CLOCK_INTERVAL) {
        read_cpu_clock(now);
    }
    metrics->queue_time = (float)tp_seconds(TP_MAX(now - submitted_at, 0));
    meter.metrics = metrics;
    meter.began_at = now;
    meter.waited = meter.collected_for = meter.excluded = meter.inner_cpu = meter.earlier_peak = 0;
    meter.heap_before = (int64_t)zend_memory_usage(false);
    zend_memory_reset_peak_usage();
    return now;
}

static float cpu_time(tp_time now, tp_time wall)
{
    if (wall < CPU_CLOCK_INTERVAL) {
        meter.busy_since += wall - meter.waited + meter.inner_cpu;
        return -1;
    }
    tp_time at_start = meter.cpu + meter.busy_since + meter.inner_cpu;
    read_cpu_clock(now);
    return (float)tp_seconds(TP_MIN(TP_MAX(meter.cpu - at_start, 0), wall));
}

void tp_meter_end(void)
{
    tp_metrics *metrics = meter.metrics;
    if (!metrics) {
        return;
    }
    tp_time now = tp_now();
    tp_time wall = now - meter.began_at;
    int64_t heap = (int64_t)zend_memory_usage(false);
    int64_t peak = TP_MAX((int64_t)zend_memory_peak_usage(false), TP_MAX(heap, meter.earlier_peak)) - meter.heap_before;
    meter.metrics = NULL;
    metrics->wall_time = (float)tp_seconds(wall);
    metrics->wait_time = meter.waited ? (float)tp_seconds(TP_MIN(meter.waited, wall)) : 0;
    metrics->gc_time = meter.collected_for ? (float)tp_seconds(meter.collected_for) : 0;
    metrics->cpu_time = cpu_time(now, wall);
    metrics->heap_bytes = heap;
    metrics->retained_bytes = heap - meter.heap_before - meter.excluded;
    metrics->peak_bytes = TP_MAX(peak, TP_MAX(metrics->retained_bytes, 0));
    tp_heap_report_usage((size_t)heap);
}

void tp_meter_pause(tp_meter *outer)
{
    *outer = meter;
    outer->earlier_peak = TP_MAX(meter.earlier_peak, (int64_t)zend_memory_peak_usage(false));
    outer->paused_at = tp_now();
    meter.metrics = NULL;
    meter.inner_cpu = 0;
}

void tp_meter_resume(const tp_meter *outer, const tp_metrics *inner)
{
    tp_time inner_cpu = meter.inner_cpu + (tp_time)(tp_metrics_cpu_time(inner) * 1e9);
    meter = *outer;
    meter.inner_cpu += inner_cpu;
    meter.waited += tp_now() - meter.paused_at;
    meter.excluded += inner->retained_bytes;
    zend_memory_reset_peak_usage();
}

void tp_meter_suspend(tp_meter *saved)
{
    *saved = meter;
    if (meter.metrics) {
        saved->earlier_peak = TP_MAX(meter.earlier_peak, (int64_t)zend_memory_peak_usage(false));
        saved->left_cpu = tp_cpu_clock_read(tp_cpu_clock_of_this_thread());
        saved->left_heap = (int64_t)zend_memory_usage(false);
    }
}

void tp_meter_continue(const tp_meter *saved)
{
    meter = *saved;
    if (!meter.metrics) {
        /* The last reading of the CPU clock does not allow for the other tasks. */
        meter.cpu_read_at = 0;
        return;
    }
    int64_t growth = (int64_t)zend_memory_usage(false) - meter.left_heap;
    meter.inner_cpu += tp_cpu_clock_read(tp_cpu_clock_of_this_thread()) - meter.left_cpu;
    meter.heap_before += growth;
    meter.earlier_peak += growth;
    zend_memory_reset_peak_usage();
}

void tp_meter_add_wait(tp_time duration)
{
    meter.waited += duration;
}

void tp_meter_exclude(int64_t bytes)
{
    meter.excluded += bytes;
}
