/* Makes a worker process follow its parent to another user and other groups. The system does that for threads. */
#ifndef TP_WORKER_IDENTITY_H
#define TP_WORKER_IDENTITY_H

#include "engine/compat.h"

/*
 * Applies a value of TP_STATE_IDENTITY. If the process still has an id that the submitter has given up, it exits. Its
 * task then fails, and its replacement starts with the submitter's current ids.
 */
void tp_identity_apply(const zend_string *wanted);

#endif
