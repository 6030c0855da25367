#include "engine/errors.h"

tp_error_classes tp_errors;

void tp_throw_transfer_error(zend_string *problem)
{
    if (problem) {
        zend_throw_exception(tp_errors.transfer_error, ZSTR_VAL(problem), 0);
        zend_string_release(problem);
    }
}

void tp_throw_out_of_memory(void)
{
    if (!EG(exception)) {
        zend_throw_exception(tp_errors.transfer_error, "The value cannot be transferred: memory ran out", 0);
    }
}
