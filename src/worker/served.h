/*
 * What a worker does differently for a task of a served pool's client. Before the task it checks the task's sources
 * (see code/source.h). Afterwards it puts the ini settings, time zone, working directory and error level back, since
 * the next task is another client's. In a lane it does so whenever the task waits, too.
 *
 * The server marks such a task in its options, and ends its message with the ids of its sources and a fixed trailer.
 */
#ifndef TP_WORKER_SERVED_H
#define TP_WORKER_SERVED_H

#include "worker/worker.h"

typedef struct {
    /* A name => its value, for the ini settings that were modified. Null if nothing has been read. */
    HashTable *ini;
    zval zone, directory;
    int error_level;
} tp_served_settings;

/* For the server, once the task has its inputs. False if memory ran out. */
bool tp_served_mark(tp_message *arguments, tp_time queued_at);

/* When the task came to the server. */
tp_time tp_served_queued_at(const tp_job *job);
/* Call this once the server's environment is applied. False if the task has been refused, or with an exception. */
bool tp_served_begin(tp_worker *worker, const tp_job *job);
/* Around a lane's wait: the task's settings move to `own`, which is zeroed, and come back. */
void tp_served_pause(tp_served_settings *own);
void tp_served_resume(tp_served_settings *own);
/* False if the worker must start afresh. */
bool tp_served_end(void);
void tp_served_end_request(void);

#endif
