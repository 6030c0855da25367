/*
 * A manifest lists the submitter's functions and classes by name, file and line. Each manifest has only what is new
 * since the one before. A worker declares the functions at once, and each class when it is first asked for.
 */
#ifndef TP_CODE_MANIFEST_H
#define TP_CODE_MANIFEST_H

#include "engine/compat.h"

/* Goes up with each file compiled and each function, class or constant declared on this thread. */
uint64_t tp_manifest_version(void);
void tp_manifest_write(tp_buffer *out);
/* A hash of the function's body, which tells apart functions of one name on one line, as in minified code. */
uint32_t tp_function_variant(const zend_op_array *function);
void tp_manifest_register_observer(void);
void tp_manifest_end_request(void);

/* The worker's side, in inherit.c. The bytes must last until the request ends. */
void tp_manifest_apply(tp_cursor *cursor);
/* Call this once the autoloaders are registered. */
void tp_manifest_declare_aliases(void);
/* Makes an include_once of the submitter's files do nothing, as it would in the submitter. */
void tp_manifest_mark_files_included(void);

void tp_inherit_wrap_builtins(void);
void tp_inherit_startup(void);
void tp_inherit_shutdown(void);
void tp_inherit_end_request(void);

#endif
