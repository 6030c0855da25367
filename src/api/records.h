/* The read-only classes: Stats, Metrics and Gauge. */
#ifndef TP_API_RECORDS_H
#define TP_API_RECORDS_H

#include "api/api.h"
#include "submit/hold.h"

void tp_stats_class_init(zend_class_entry *class);
void tp_stats_create(zval *stats, tp_hold *hold);
/* The worker must have released the task. */
void tp_metrics_create(zval *metrics, tp_task *task);
/* Reads the gauges, after bringing the worker processes' share of them up to date. */
void tp_read_gauges(tp_gauge_reading readings[TP_MEM_CATEGORIES + 1]);

/* Returns the buffer to PHP as a string, and frees it. Throws if the buffer has failed. */
void tp_return_buffer(tp_buffer *buffer, zval *return_value);

/* Fills a new object's properties, in the order of their declaration. */
typedef struct {
    zval *next;
} tp_record;

tp_record tp_record_create(zval *object, zend_class_entry *class);
zval *tp_record_next(tp_record *record);

#endif
