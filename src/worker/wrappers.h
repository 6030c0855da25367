/* The submitter's stream wrappers in a worker. Code there may register an inherited protocol again, and so replace it.
 */
#ifndef TP_WORKER_WRAPPERS_H
#define TP_WORKER_WRAPPERS_H

#include "engine/compat.h"

void tp_wrappers_startup(void);
void tp_wrappers_end_request(void);

/*
 * Takes a value of TP_STATE_WRAPPERS, or null for PHP's own wrapper or none. If the class cannot be had, it returns
 * false, and each use of the protocol throws an Error that says so.
 */
bool tp_wrapper_apply(zend_string *protocol, const zval *wrapper);

#endif
