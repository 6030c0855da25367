/*
 * The calls of a stand-in address (see sched/guest.h). A task that a child submits runs in the parent's pool, and the
 * child keeps a proxy: a tp_task that stays TP_QUEUED until the parent's record of the end arrives.
 *
 * A proxy is listed, and kept in the name of the worker, until that record has been read or the task is disowned.
 */
#ifndef TP_BACKEND_PROCESS_CHILD_PROXIES_H
#define TP_BACKEND_PROCESS_CHILD_PROXIES_H

#include "backend/process/protocol.h"

void tp_proxies_startup(tp_link_memory *memory);
/* Any thread. Fetches the records that the parent has announced, if any, and ends those proxies. */
void tp_proxies_collect(void);
/* tp_spin(), during which this thread collects the records, so that the listener need not be woken for them. */
bool tp_proxies_spin(tp_spinner *spinner, bool (*ready)(void *), void *context);

#endif
