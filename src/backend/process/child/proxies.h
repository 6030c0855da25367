/*
 * The calls of a stand-in address (see sched/guest.h). A task that a child submits runs in the parent's pool, and the
 * child keeps a proxy: a tp_task that stays TP_QUEUED until the parent's record of the end arrives.
 *
 * A proxy is listed, and kept in the name of the worker, until that record has been read or the task is disowned.
 */
#ifndef TP_BACKEND_PROCESS_CHILD_PROXIES_H
#define TP_BACKEND_PROCESS_CHILD_PROXIES_H

#include "sched/guest.h"

void tp_proxies_startup(void);
/* Any thread. Fetches the records that the parent has, and ends those proxies. */
void tp_proxies_collect(void);

#endif
