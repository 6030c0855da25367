/* The class TaskPool\Profiler. */
#ifndef TP_API_PROFILER_H
#define TP_API_PROFILER_H

#include "submit/hold.h"

/* Called for each new pool, so that a profiler from Profiler::startAll() samples it too. */
void tp_profiler_include(tp_hold *hold);
/* Call this once the pools have finished. */
void tp_profiler_end_request(void);

#endif
