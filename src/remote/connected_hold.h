/*
 * Fills in tp_hold_calls for a pool that another process serves.
 *
 * The hold submits to its newest connection, and opens another when that is lost or its server is shutting down. An
 * older connection stays until its tasks have ended.
 *
 * Dropping the Pool does not end the hold while it has tasks, since their futures may be awaited yet, and a script that
 * fails later must cancel them. Such a hold is left at a later connect(), or when the request ends.
 */
#ifndef TP_REMOTE_CONNECTED_HOLD_H
#define TP_REMOTE_CONNECTED_HOLD_H

#include "remote/address.h"
#include "submit/hold.h"

/* Null, with a ConnectionException, on failure. Each later attempt to connect has the same timeout. */
tp_hold *tp_connected_hold_open(const tp_served_address *address, tp_time timeout);
/* Called by the Pool's destructor. */
void tp_connected_hold_stop_warning(tp_hold *hold);
/* As tp_hold_drop(). */
void tp_connected_hold_drop(tp_hold *hold);

#endif
