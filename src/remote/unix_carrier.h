/* The two ends of the carrier for a Unix socket. */
#ifndef TP_REMOTE_UNIX_CARRIER_H
#define TP_REMOTE_UNIX_CARRIER_H

#include "remote/intake.h"
#include "remote/proxies.h"

extern const tp_carrier tp_unix_carrier;
extern const tp_intake_calls tp_unix_intake;

#endif
