/* A worker process follows its submitter to another user and groups. Threads need none of this: the system does it. */
#ifndef TP_WORKER_IDENTITY_H
#define TP_WORKER_IDENTITY_H

#include "engine/compat.h"

/*
 * Takes the value of TP_STATE_IDENTITY. If the process is left with an id that the submitter has given up, it exits:
 * its task fails, and its replacement starts with the ids that the submitter has now.
 */
void tp_identity_apply(const zend_string *wanted);

#endif
