/*
 * set_waiter(): makes a TaskPool\Waiter the scheduler (see wait/suspension.h) of the calling thread's waits. All of the
 * thread's waiters watch one bell, and each does so exactly while it has a suspended wait.
 */
#ifndef TP_API_WAITER_H
#define TP_API_WAITER_H

#include "api/api.h"

void tp_waiter_class_init(zend_class_entry *class);
/* Call it before anything that a suspended wait may refer to is freed. */
void tp_waiters_end_request(void);

#endif
