/* The class TaskPool\Local. */
#include "value/local.h"

#include "api/handle_object.h"
#include "value/whole.h"
#include "worker/worker.h"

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
        tp_handle_construct(Z_OBJ_P(ZEND_THIS), tp_blob_handle(tp_local_create(&draft)));
    }
    tp_draft_clear(&draft);
    tp_throw_transfer_error(packing.problem);
}

static bool has_no_maker(void *handle)
{
    return !tp_local_maker(((tp_handle *)handle)->id);
}

/* With several tasks in one thread, one may be waiting inside the factory. The others then wait for its value. */
static void get_in_turn(tp_handle *handle, zval *return_value)
{
    static const tp_condition made = {has_no_maker, tp_watch_nothing, TP_BLOCKED_ON_POOL};
    void *caller = tp_this_worker ? (void *)tp_this_worker : tp_block_waiter();
    void *maker = tp_local_maker(handle->id);
    if (maker && maker != caller && tp_block_in_queue(&made, handle, TP_NEVER, handle) != TP_WAIT_READY) {
        return;
    }
    tp_local_get((tp_blob *)handle, caller, return_value);
}

ZEND_METHOD(TaskPool_Local, get)
{
    tp_handle *handle = zend_parse_parameters_none() == SUCCESS ? tp_handle_from(Z_OBJ_P(ZEND_THIS)) : NULL;
    if (!handle) {
        RETURN_THROWS();
    }
    if (TP_LIKELY(!tp_this_runner)) {
        tp_local_get((tp_blob *)handle, tp_block_waiter(), return_value);
        return;
    }
    bool is_new = !tp_local_values() || !zend_hash_index_exists(tp_local_values(), handle->id);
    get_in_turn(handle, return_value);
    if (is_new) {
        tp_waiter_wake(tp_block_waiter());
    }
}

ZEND_METHOD(TaskPool_Local, reset)
{
    tp_handle *handle = zend_parse_parameters_none() == SUCCESS ? tp_handle_from(Z_OBJ_P(ZEND_THIS)) : NULL;
    if (!handle) {
        RETURN_THROWS();
    }
    tp_local_reset(handle->id);
}
