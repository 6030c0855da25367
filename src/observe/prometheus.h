/* Writes the process's metrics in Prometheus's text format. Any thread may call it. */
#ifndef TP_OBSERVE_PROMETHEUS_H
#define TP_OBSERVE_PROMETHEUS_H

#include "base/buffer.h"

void tp_prometheus_write(tp_buffer *out, const tp_gauge_reading readings[TP_MEM_CATEGORIES + 1]);

#endif
