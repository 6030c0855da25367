#include "worker/actor.h"

#include "value/whole.h"

static void make_object(const tp_worker *worker)
{
    zval factory;
    zval made;
    zend_string *problem = NULL;
    tp_cursor cursor = {tp_message_bytes(&worker->link->settings->message) + worker->settings.factory};
    if (!tp_unpack(&cursor, &factory, &problem)) {
        tp_throw_transfer_error(problem);
        return;
    }
    ZVAL_UNDEF(&made);
    call_user_function(NULL, NULL, &factory, &made, 0, NULL);
    const zval *value = Z_ISREF(made) ? Z_REFVAL(made) : &made;
    if (Z_TYPE_P(value) == IS_OBJECT) {
        worker->host->actor.object = Z_OBJ_P(value);
        GC_ADDREF(worker->host->actor.object);
    } else if (!EG(exception)) {
        zend_type_error("An actor's $factory must return an object, %s returned", zend_zval_type_name(value));
    }
    zval_ptr_dtor(&made);
    zval_ptr_dtor(&factory);
}

void tp_actor_begin(const tp_worker *worker)
{
    if (!worker->settings.factory || EG(exception)) {
        return;
    }
    make_object(worker);
    if (EG(exception) && instanceof_function(EG(exception)->ce, zend_ce_throwable)) {
        worker->host->actor.failure = EG(exception);
        EG(exception) = NULL;
    }
}

bool tp_actor_find_method(const tp_worker *worker, zend_string *name, zend_fcall_info_cache *cache)
{
    if (TP_UNLIKELY(worker->host->actor.failure)) {
        zval failure;
        ZVAL_OBJ(&failure, worker->host->actor.failure);
        worker->host->actor.failure = NULL;
        zend_throw_exception_object(&failure);
    } else if (TP_UNLIKELY(!worker->host->actor.object)) {
        make_object(worker);
    }
    if (EG(exception) || !worker->host->actor.object) {
        return false;
    }
    zend_object *object = worker->host->actor.object;
    zend_function *method = object->handlers->get_method(&object, name, NULL);
    if (method) {
        *cache = (zend_fcall_info_cache){.function_handler = method,
                                         .called_scope = object->ce,
                                         .object = method->common.fn_flags & ZEND_ACC_STATIC ? NULL : object};
    } else if (!EG(exception)) {
        zend_throw_error(NULL, "Call to undefined method %s::%s()", ZSTR_VAL(object->ce->name), ZSTR_VAL(name));
    }
    return method != NULL;
}

void tp_actor_end(tp_worker *worker)
{
    zend_object *objects[] = {worker->host->actor.object, worker->host->actor.failure};
    worker->host->actor.object = worker->host->actor.failure = NULL;
    for (size_t i = 0; i < TP_COUNT_OF(objects); i++) {
        if (objects[i]) {
            OBJ_RELEASE(objects[i]);
        }
    }
}
