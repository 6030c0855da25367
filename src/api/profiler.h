/* The class TaskPool\Profiler. */
#ifndef TP_API_PROFILER_H
#define TP_API_PROFILER_H

#include "submit/hold.h"

/* For each new pool: Profiler::startAll() may be waiting for it. */
void tp_profiler_include(tp_hold *hold);
/* Once the pools have finished. */
void tp_profiler_end_request(void);

#endif
