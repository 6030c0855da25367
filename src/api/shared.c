/* The class TaskPool\Shared. */
#include "value/shared.h"

#include "api/handle_object.h"

ZEND_METHOD(TaskPool_Shared, __construct)
{
    zval *value = NULL;
    zend_string *problem = NULL;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "z", &value) == FAILURE) {
        RETURN_THROWS();
    }
    tp_blob *blob = tp_shared_create(value, &problem);
    if (blob) {
        tp_handle_construct(Z_OBJ_P(ZEND_THIS), &blob->handle);
    }
    tp_throw_transfer_error(problem);
}

ZEND_METHOD(TaskPool_Shared, get)
{
    tp_handle *handle = zend_parse_parameters_none() == SUCCESS ? tp_handle_from(Z_OBJ_P(ZEND_THIS)) : NULL;
    if (handle) {
        tp_shared_get((tp_blob *)handle, return_value);
    }
}
