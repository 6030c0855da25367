/* The class TaskPool\LeakReport, which is made from what check_leaks() measured. */
#ifndef TP_API_LEAK_REPORT_H
#define TP_API_LEAK_REPORT_H

#include "api/api.h"
#include "observe/growth.h"

#define TP_HEAP_SAMPLES_PER_CENSUS 5
#define TP_HEAP_SAMPLES_PER_WINDOW (TP_HEAP_SAMPLES_PER_CENSUS * TP_CENSUSES_PER_WINDOW)

/* What check_leaks() measured. */
typedef struct {
    zend_long window;
    tp_growth growth;
    /* The gauges' used bytes. */
    tp_series categories[TP_MEM_CATEGORIES];
    int64_t heap_samples[2 * TP_HEAP_SAMPLES_PER_WINDOW + 1];
} tp_leak_evidence;

void tp_leak_report_create(zval *report, tp_leak_evidence *evidence);

#endif
