/*
 * Frees the partial applications, such as f(?, 1), that a task's code has made. PHP 8.6 compiles each into a closure's
 * code, and keeps that until the request ends, under the address of the place that made it. A task's code is freed
 * sooner, so its partial applications would pile up, and later code at the same address would get them.
 *
 * All state is the calling thread's. Before PHP 8.6 these functions do nothing.
 */
#ifndef TP_CODE_PARTIALS_H
#define TP_CODE_PARTIALS_H

#include "engine/compat.h"

/* Notes that this copied code can make partial applications. The code gets its own copy of its file name. */
void tp_partials_watch(zend_op_array *code);
/* Called from the engine's hook at the end of each compilation. */
void tp_partials_on_compiled(zend_op_array *script);
/* Called when the engine frees code. Frees the partial applications that the code made. */
void tp_partials_forget(const zend_op_array *code);
/* Frees the partial applications that keep a closure's code alive, unless the code that made them is in use. */
void tp_partials_release_called_code(void);
void tp_partials_end_request(void);
/* Call this once the engine has emptied its own cache. */
void tp_partials_after_request(void);

#endif
