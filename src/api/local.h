/* The calling thread's values of Locals. A value goes when its Local has gone everywhere. */
#ifndef TP_API_LOCAL_H
#define TP_API_LOCAL_H

#include "api/api.h"

/* The Local's id => its value. May be null. */
HashTable *tp_local_values(void);
void tp_local_forget_if_gone(uint64_t id);
void tp_locals_end_request(void);

#endif
