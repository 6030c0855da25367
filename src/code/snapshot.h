/*
 * A snapshot is a closure's code as bytes with no pointers in them. This module writes one, and reads one back into an
 * op_array.
 */
#ifndef TP_CODE_SNAPSHOT_H
#define TP_CODE_SNAPSHOT_H

#include "engine/compat.h"

/* The first fields of a snapshot. */
typedef struct {
    tp_text file;
    uint32_t line;
    /* OPcache owned the code, so OPcache's compilation of the file may have a JIT-compiled copy of it. */
    bool from_opcache;
} tp_snapshot_origin;

typedef struct {
    tp_cursor cursor;
    /* The code whose parts are being read; null for a literal on its own. */
    zend_op_array *code;
    /* Why the code cannot run here. Reading goes on to the end, so that all of it can be destroyed. */
    zend_string *problem;
    /* The code declares named functions, which the function table will point to until the request ends. */
    bool declares_functions;
} tp_code_reader;

/* The values of the closure's own variables are left out: they belong to the message. */
void tp_snapshot_write(tp_buffer *out, const zend_op_array *closure);
tp_snapshot_origin tp_snapshot_read_origin(tp_cursor *cursor);

void tp_code_write(tp_buffer *out, const zend_op_array *code, bool with_values);
/* Makes `code` an ordinary counted op_array on this thread's heap, for destroy_op_array() to free. */
void tp_code_read(tp_code_reader *reader, zend_op_array *code);

#endif
