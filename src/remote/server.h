/* The loop of Pool::serve(). It runs on the thread that made the pool, and owns the socket and the signals meanwhile.
 */
#ifndef TP_REMOTE_SERVER_H
#define TP_REMOTE_SERVER_H

#include "remote/address.h"
#include "submit/hold.h"

/*
 * For an open pool that this request made. Returns after SIGTERM or SIGINT, once the clients' tasks have ended. If a
 * signal handler or an error handler throws, it cancels those tasks instead.
 */
void tp_serve(tp_hold *hold, const tp_served_address *address);

#endif
