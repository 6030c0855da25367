#include "api/records.h"

#include "zend_enum.h"

#include "observe/label.h"
#include "observe/meter.h"
#include "observe/prometheus.h"
#include "observe/text.h"
#include "sched/outcome.h"
#include "worker/worker.h"

static zend_object_handlers stats_handlers;

tp_record tp_record_create(zval *object, zend_class_entry *class)
{
    object_init_ex(object, class);
    return (tp_record){Z_OBJ_P(object)->properties_table};
}

zval *tp_record_next(tp_record *record)
{
    Z_PROP_FLAG_P(record->next) = 0;
    return record->next++;
}

void tp_return_buffer(tp_buffer *buffer, zval *return_value)
{
    if (buffer->failed) {
        zend_throw_error(NULL, "Memory ran out");
    } else {
        RETVAL_STR(tp_string_of_text(tp_text_in(buffer)));
    }
    tp_buffer_free(buffer);
}

static void put_integers(tp_record *record, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ZVAL_LONG(tp_record_next(record), values[i]);
    }
}

#define PUT_INTEGERS(record, ...)                                                                                      \
    put_integers(record, (const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

static void put_seconds(tp_record *record, double seconds)
{
    ZVAL_DOUBLE(tp_record_next(record), seconds);
}

/* json_encode() refuses an enum that has no values, so it gets the backend's name. */
static HashTable *stats_properties(zend_object *stats, zend_prop_purpose purpose)
{
    if (purpose != ZEND_PROP_PURPOSE_JSON) {
        return zend_std_get_properties_for(stats, purpose);
    }
    HashTable *properties = zend_array_dup(zend_std_get_properties(stats));
    zval *backend = zend_hash_str_find(properties, ZEND_STRL("backend"));
    if (backend && Z_TYPE_P(backend) == IS_OBJECT) {
        zend_object *value = Z_OBJ_P(backend);
        ZVAL_COPY(backend, zend_enum_fetch_case_name(value));
        OBJ_RELEASE(value);
    }
    return properties;
}

static zend_object *create_stats(zend_class_entry *class)
{
    return tp_object_create(class, &stats_handlers);
}

static zend_object *clone_stats(zend_object *stats)
{
    zend_object *clone = zend_objects_clone_obj(stats);
    clone->handlers = &stats_handlers;
    return clone;
}

void tp_stats_class_init(zend_class_entry *class)
{
    class->create_object = create_stats;
    stats_handlers = std_object_handlers;
    stats_handlers.get_properties_for = stats_properties;
    stats_handlers.clone_obj = clone_stats;
}

void tp_stats_create(zval *stats, tp_hold *hold)
{
    tp_stats counts = hold->calls->stats(hold);
    tp_record record = tp_record_create(stats, tp_classes.stats);
    ZVAL_OBJ_COPY(tp_record_next(&record), zend_enum_get_case_cstr(tp_classes.backend, hold->backend));
    PUT_INTEGERS(&record, counts.workers, counts.pending, counts.running, counts.completed, counts.failed,
                 counts.cancelled, counts.restarts, counts.retries);
}

void tp_metrics_create(zval *metrics, tp_task *task)
{
    const tp_metrics *cost = &task->metrics;
    tp_trailer trailer = tp_trailer_of(task);
    tp_record record = tp_record_create(metrics, tp_classes.metrics);
    ZVAL_STR(tp_record_next(&record), tp_string_of_text(tp_label_text(task->label)));
    PUT_INTEGERS(&record, task->worker);
    put_seconds(&record, cost->queue_time);
    put_seconds(&record, cost->wall_time);
    put_seconds(&record, cost->wait_time);
    put_seconds(&record, tp_metrics_cpu_time(cost));
    PUT_INTEGERS(&record, cost->gc_runs);
    put_seconds(&record, cost->gc_time);
    PUT_INTEGERS(&record, cost->gc_collected, cost->peak_bytes, cost->retained_bytes, cost->heap_bytes,
                 cost->argument_bytes, cost->result_bytes);
    const tp_allocation_counts *counts = &trailer.allocations;
    zval *first_traced = record.next;
    PUT_INTEGERS(&record, counts->allocations, counts->frees, counts->allocated_bytes, counts->freed_bytes);
    for (zval *traced = first_traced; !trailer.has_allocations && traced < record.next; traced++) {
        ZVAL_NULL(traced);
    }
}

ZEND_METHOD(TaskPool_Metrics, jsonSerialize)
{
    ZEND_PARSE_PARAMETERS_NONE();
    RETVAL_ARR(zend_array_dup(zend_std_get_properties(Z_OBJ_P(ZEND_THIS))));
    /* A label may hold any bytes, and JSON takes only UTF-8. */
    zval *label = zend_hash_str_find(Z_ARR_P(return_value), ZEND_STRL("label"));
    if (label && Z_TYPE_P(label) == IS_STRING) {
        tp_buffer valid = tp_buffer_empty(TP_MEM_METRICS);
        tp_put_valid_utf8(&valid, tp_text_of_string(Z_STR_P(label)));
        zval_ptr_dtor(label);
        ZVAL_NULL(label);
        tp_return_buffer(&valid, label);
    }
}

static void fold_workers(tp_pool *pool, void *context)
{
    (void)context;
    for (unsigned i = 0; pool->backend->fold_gauges && i < pool->started_count; i++) {
        pool->backend->fold_gauges(&pool->seats[i]);
    }
}

void tp_read_gauges(tp_gauge_reading readings[TP_MEM_CATEGORIES + 1])
{
    tp_pools_visit(fold_workers, NULL);
    tp_gauge_read(readings);
}

ZEND_FUNCTION(TaskPool_memory)
{
    tp_gauge_reading readings[TP_MEM_CATEGORIES + 1];
    ZEND_PARSE_PARAMETERS_NONE();
    tp_read_gauges(readings);
    array_init(return_value);
    for (unsigned i = 0; i <= TP_MEM_CATEGORIES; i++) {
        tp_category category = i ? i - 1 : TP_MEM_TOTAL;
        const tp_gauge_reading *reading = &readings[category];
        zval gauge;
        tp_record record = tp_record_create(&gauge, tp_classes.gauge);
        PUT_INTEGERS(&record, reading->live, reading->average, reading->max, reading->used,
                     reading->live - reading->used);
        add_assoc_zval(return_value, tp_category_name(category), &gauge);
    }
}

ZEND_FUNCTION(TaskPool_prometheus)
{
    tp_gauge_reading readings[TP_MEM_CATEGORIES + 1];
    tp_buffer text = tp_buffer_empty(TP_MEM_METRICS);
    ZEND_PARSE_PARAMETERS_NONE();
    tp_read_gauges(readings);
    tp_prometheus_write(&text, readings);
    tp_return_buffer(&text, return_value);
}

ZEND_FUNCTION(TaskPool_worker_id)
{
    ZEND_PARSE_PARAMETERS_NONE();
    if (tp_this_worker) {
        RETURN_LONG(tp_this_worker->link->index);
    }
}
