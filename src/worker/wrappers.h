/*
 * Registers the submitter's stream wrappers in a worker. A task may register an inherited protocol again, and its
 * wrapper then replaces the inherited one.
 */
#ifndef TP_WORKER_WRAPPERS_H
#define TP_WORKER_WRAPPERS_H

#include "engine/compat.h"

void tp_wrappers_startup(void);
void tp_wrappers_end_request(void);

/*
 * Applies a value of TP_STATE_WRAPPERS; null restores PHP's own wrapper, if any. If the class cannot be loaded, this
 * returns false, and each use of the protocol throws an Error that says so.
 */
bool tp_wrapper_apply(zend_string *protocol, const zval *wrapper);

#endif
