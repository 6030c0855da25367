/*
 * A client's connection to a served pool. Each submitted task stays here as a proxy, in TP_QUEUED, until the server's
 * END gives it its outcome or the connection is lost. proxies.h has those, and what a carrier must do.
 *
 * The submitter's thread writes its tasks itself, and reads while it spins, so a short task wakes no thread in this
 * process. The connection's own thread does the rest: it reads at all other times, and sends what had to wait for an
 * input, an ANSWER or room. One lock guards everything; a thread that has it may take the schedules' lock.
 *
 * Only the submitter's thread calls the functions here.
 */
#ifndef TP_REMOTE_CONNECTION_H
#define TP_REMOTE_CONNECTION_H

#include "remote/address.h"
#include "remote/envelope.h"
#include "sched/pool.h"

typedef struct tp_connection tp_connection;

/* Returns the connection; or null, with the reason added to `problem`. */
tp_connection *tp_connection_open(const tp_served_address *address, tp_time deadline, tp_buffer *problem);
/* Returns the number of workers, and gives their flags, as in a WELCOME. */
unsigned tp_connection_workers(tp_connection *connection, unsigned *welcome_flags);
/*
 * Hangs up, which makes the server cancel the unfinished tasks unless they were detached. Here they end as cancelled.
 * It adds the final counts to `stats`.
 */
void tp_connection_free(tp_connection *connection, tp_stats *stats);

/*
 * The task has a `sequence` that no other has had, and its blobs have names. Returns false, with nothing done, if the
 * connection is lost or the server is shutting down.
 */
bool tp_connection_submit(tp_connection *connection, tp_task *task, bool may_grow);
/* For a batch that was submitted with `may_grow`. False, with nothing done, if it has been sent or the item is unfit.
 */
bool tp_connection_add_item(tp_connection *connection, tp_task *batch, tp_draft *item);
/* Both return false if the task has ended, or belongs to another connection. */
bool tp_connection_cancel(tp_connection *connection, tp_task *task);
bool tp_connection_split(tp_connection *connection, tp_task *batch);
/* The connection is given up if the server has not confirmed the stops in good time. */
void tp_connection_cancel_all(tp_connection *connection);
/* From now on failures go to the server's log, and give no warning here. */
void tp_connection_drop(tp_connection *connection);
/* Has the tasks run on without this process. */
void tp_connection_detach(tp_connection *connection);
/* Whether no task is left, or all were handed over after tp_connection_detach(). The thread is woken when this holds.
 */
bool tp_connection_has_finished(tp_connection *connection);

/* Adds the counts of the connection's tasks. It asks the server, whose `workers` and `restarts` it sets. */
void tp_connection_add_stats(tp_connection *connection, tp_stats *stats);

#endif
