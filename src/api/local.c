/* The class TaskPool\Local. */
#include "value/local.h"

#include "api/handle_object.h"
#include "value/whole.h"

ZEND_METHOD(TaskPool_Local, __construct)
{
    tp_packing packing = {.mode = TP_ENCODE_TASK, .name = "$factory"};
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "O", &packing.value, zend_ce_closure) == FAILURE ||
        !tp_require_live_request()) {
        RETURN_THROWS();
    }
    tp_draft draft;
    tp_draft_init(&draft, TP_MEM_CODE);
    if (tp_pack(&draft, &packing)) {
        tp_handle_construct(Z_OBJ_P(ZEND_THIS), tp_blob_handle(tp_draft_seal_blob(&draft, 0)));
    }
    tp_draft_clear(&draft);
    tp_throw_transfer_error(packing.problem);
}

ZEND_METHOD(TaskPool_Local, get)
{
    tp_handle *handle = zend_parse_parameters_none() == SUCCESS ? tp_handle_from(Z_OBJ_P(ZEND_THIS)) : NULL;
    if (!handle) {
        RETURN_THROWS();
    }
    tp_local_get((tp_blob *)handle, return_value);
}

ZEND_METHOD(TaskPool_Local, reset)
{
    tp_handle *handle = zend_parse_parameters_none() == SUCCESS ? tp_handle_from(Z_OBJ_P(ZEND_THIS)) : NULL;
    if (!handle) {
        RETURN_THROWS();
    }
    tp_local_reset(handle->id);
}
