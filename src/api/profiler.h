#ifndef TP_API_PROFILER_H
#define TP_API_PROFILER_H

#include "sched/pool.h"

/* For each new pool: Profiler::startAll() may be waiting for it. */
void tp_profiler_adopt(tp_pool *pool);
/* Once the pools have finished. */
void tp_profiler_end_request(void);

#endif
