/* The extension's exception classes, for every layer that throws. api/register.c fills them in at start-up. */
#ifndef TP_ENGINE_ERRORS_H
#define TP_ENGINE_ERRORS_H

#include "engine/compat.h"

typedef struct {
    zend_class_entry *transfer_error, *worker_error, *remote_exception, *timeout_exception, *task_timeout_exception;
    zend_class_entry *cancelled_exception, *closed_exception, *parse_exception, *connection_exception;
} tp_error_classes;

extern tp_error_classes tp_errors;

/* Throws a TransferError and releases `problem`. A null `problem` means that user code has thrown already. */
void tp_throw_transfer_error(zend_string *problem);
/* Does nothing if an exception is pending, because that exception is then the real cause of the failure. */
void tp_throw_out_of_memory(void);

#endif
