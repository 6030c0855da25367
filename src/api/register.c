/* Registers the extension's classes at start-up. */
#include "api/api.h"

#include "ext/json/php_json.h"
#include "zend_attributes.h"
#include "zend_enum.h"
#include "zend_interfaces.h"

#include "api/arginfo.h"
#include "api/records.h"
#include "api/waiter.h"
#include "value/native.h"

const zend_function_entry *const tp_functions = ext_functions;

ZEND_METHOD(TaskPool_Pool, __serialize)
{
    (void)return_value;
    zend_throw_error(NULL, "Serialization of '%s' is not allowed", ZSTR_VAL(Z_OBJCE_P(ZEND_THIS)->name));
}

ZEND_METHOD(TaskPool_Pool, __unserialize)
{
    (void)return_value;
    zend_throw_error(NULL, "Unserialization of '%s' is not allowed", ZSTR_VAL(Z_OBJCE_P(ZEND_THIS)->name));
}

ZEND_METHOD(TaskPool_Future, __construct)
{
    (void)return_value;
    zend_throw_error(NULL, "A %s cannot be constructed directly", ZSTR_VAL(Z_OBJCE_P(ZEND_THIS)->name));
}

static void register_failures(void)
{
    zend_class_entry *failure = register_class_TaskPool_Failure(zend_ce_throwable);
    tp_errors.transfer_error = register_class_TaskPool_TransferError(zend_ce_error, failure);
    tp_errors.worker_error = register_class_TaskPool_WorkerError(zend_ce_error, failure);
    tp_errors.remote_exception = register_class_TaskPool_RemoteException(zend_ce_exception, failure);
    tp_errors.timeout_exception = register_class_TaskPool_TimeoutException(zend_ce_exception, failure);
    tp_errors.task_timeout_exception = register_class_TaskPool_TaskTimeoutException(zend_ce_exception, failure);
    tp_errors.cancelled_exception = register_class_TaskPool_CancelledException(zend_ce_exception, failure);
    tp_errors.closed_exception = register_class_TaskPool_ClosedException(zend_ce_exception, failure);
    tp_errors.connection_exception = register_class_TaskPool_ConnectionException(zend_ce_exception, failure);
    tp_errors.parse_exception = register_class_TaskPool_ParseException(zend_ce_exception, failure);
}

void tp_api_register(void)
{
    register_failures();
    tp_testing_register();
    tp_classes.backend = register_class_TaskPool_Backend();
    tp_classes.clock = register_class_TaskPool_Clock();
    tp_stats_class_init(tp_classes.stats = register_class_TaskPool_Stats());
    tp_waiter_class_init(register_class_TaskPool_Waiter());
    tp_classes.metrics = register_class_TaskPool_Metrics(php_json_serializable_ce);
    tp_classes.gauge = register_class_TaskPool_Gauge();
    tp_classes.leak_report = register_class_TaskPool_LeakReport(zend_ce_stringable);
    tp_pool_class_init(tp_classes.pool = register_class_TaskPool_Pool());
    tp_task_class_init(tp_classes.task = register_class_TaskPool_Task());
    tp_future_class_init(tp_classes.future = register_class_TaskPool_Future());
    tp_sequence_class_init(tp_classes.sequence = register_class_TaskPool_Sequence(zend_ce_iterator));
    tp_handle_class_init(tp_classes.channel = register_class_TaskPool_Channel(zend_ce_aggregate, zend_ce_countable));
    tp_handle_class_init(tp_classes.shared = register_class_TaskPool_Shared());
    tp_handle_class_init(tp_classes.local = register_class_TaskPool_Local());
    tp_actor_class_init(tp_classes.actor = register_class_TaskPool_Actor());
    tp_profiler_class_init(tp_classes.profiler = register_class_TaskPool_Profiler());
    tp_profile_class_init(tp_classes.profile = register_class_TaskPool_Profile());
    zend_class_entry *stay_at_home[] = {tp_classes.future, tp_classes.sequence, tp_classes.profiler,
                                        tp_classes.profile};
    for (size_t i = 0; i < TP_COUNT_OF(stay_at_home); i++) {
        tp_native_register((tp_native_class){.class = stay_at_home[i]});
    }
}
