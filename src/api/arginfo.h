/* This is a generated file, edit the .stub.php file instead.
 * Stub hash: 14917bd45fd3bae335a0bd2540e26323210a58a2 */

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_TaskPool_worker_id, 0, 0, IS_LONG, 1)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_TaskPool_await_all, 0, 1, IS_ARRAY, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, futures, Traversable, MAY_BE_ARRAY, NULL)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeout, IS_DOUBLE, 1, "null")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_TaskPool_as_completed, 0, 1, Iterator, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, futures, Traversable, MAY_BE_ARRAY, NULL)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeout, IS_DOUBLE, 1, "null")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_MASK_EX(arginfo_TaskPool_select, 0, 1, MAY_BE_LONG|MAY_BE_STRING)
	ZEND_ARG_TYPE_INFO(0, waitables, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeout, IS_DOUBLE, 1, "null")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_TaskPool_set_waiter, 0, 1, TaskPool\\Waiter, 1)
	ZEND_ARG_OBJ_INFO(0, waiter, TaskPool\\Waiter, 1)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_TaskPool_memory, 0, 0, IS_ARRAY, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_TaskPool_prometheus, 0, 0, IS_STRING, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_TaskPool_redis_status, 0, 1, IS_STRING, 0)
	ZEND_ARG_TYPE_INFO(0, address, IS_STRING, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_TaskPool_check_leaks, 0, 1, TaskPool\\LeakReport, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, task, TaskPool\\Task, MAY_BE_CALLABLE, NULL)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, args, IS_ARRAY, 0, "[]")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, warmup, IS_LONG, 0, "200")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, window, IS_LONG, 0, "1000")
	ZEND_ARG_OBJ_TYPE_MASK(0, bootstrap, Closure, MAY_BE_STRING|MAY_BE_NULL, "null")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_INFO_EX(arginfo_class_TaskPool_Pool___construct, 0, 0, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, workers, IS_LONG, 1, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, queueSize, IS_LONG, 1, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, bootstrap, Closure, MAY_BE_STRING|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, memoryLimit, IS_LONG, 1, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, maxTasksPerWorker, IS_LONG, 1, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, maxWorkerMemory, IS_LONG, 1, "null")
	ZEND_ARG_OBJ_INFO_WITH_DEFAULT_VALUE(0, teardown, Closure, 1, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, ini, IS_ARRAY, 0, "[]")
	ZEND_ARG_OBJ_INFO_WITH_DEFAULT_VALUE(0, backend, TaskPool\\Backend, 0, "TaskPool\\Backend::Auto")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, concurrency, IS_LONG, 0, "1")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, minWorkers, IS_LONG, 1, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, idleTimeout, IS_DOUBLE, 0, "30.0")
	ZEND_ARG_OBJ_INFO_WITH_DEFAULT_VALUE(0, context, Closure, 1, "null")
	ZEND_ARG_OBJ_INFO_WITH_DEFAULT_VALUE(0, around, Closure, 1, "null")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_TaskPool_Pool_submit, 0, 1, TaskPool\\Future, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, task, TaskPool\\Task, MAY_BE_CALLABLE, NULL)
	ZEND_ARG_VARIADIC_TYPE_INFO(0, args, IS_MIXED, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_TaskPool_Pool_trySubmit, 0, 1, TaskPool\\Future, 1)
	ZEND_ARG_OBJ_TYPE_MASK(0, task, TaskPool\\Task, MAY_BE_CALLABLE, NULL)
	ZEND_ARG_VARIADIC_TYPE_INFO(0, args, IS_MIXED, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Pool_map, 0, 2, IS_ARRAY, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, task, TaskPool\\Task, MAY_BE_CALLABLE, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, items, Traversable, MAY_BE_ARRAY, NULL)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, batchSize, IS_LONG, 1, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, progress, Closure, MAY_BE_BOOL, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_TaskPool_Pool_stream, 0, 2, Iterator, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, task, TaskPool\\Task, MAY_BE_CALLABLE, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, items, Traversable, MAY_BE_ARRAY, NULL)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, ordered, _IS_BOOL, 0, "true")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, batchSize, IS_LONG, 1, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, progress, Closure, MAY_BE_BOOL, "false")
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Pool_settle arginfo_class_TaskPool_Pool_stream

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Pool_reduce, 0, 3, IS_MIXED, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, task, TaskPool\\Task, MAY_BE_CALLABLE, NULL)
	ZEND_ARG_TYPE_INFO(0, combine, IS_CALLABLE, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, items, Traversable, MAY_BE_ARRAY, NULL)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, initial, IS_MIXED, 0, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, batchSize, IS_LONG, 1, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, progress, Closure, MAY_BE_BOOL, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Pool_broadcast, 0, 1, IS_ARRAY, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, task, TaskPool\\Task, MAY_BE_CALLABLE, NULL)
	ZEND_ARG_VARIADIC_TYPE_INFO(0, args, IS_MIXED, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Pool_reload, 0, 0, IS_VOID, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, wait, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Pool_serve, 0, 1, IS_VOID, 0)
	ZEND_ARG_TYPE_INFO(0, address, IS_STRING, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, secret, IS_STRING, 1, "null")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_TaskPool_Pool_connect, 0, 1, TaskPool\\Pool, 0)
	ZEND_ARG_TYPE_INFO(0, address, IS_STRING, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, secret, IS_STRING, 1, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeout, IS_DOUBLE, 0, "5.0")
	ZEND_ARG_OBJ_INFO_WITH_DEFAULT_VALUE(0, context, Closure, 1, "null")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Pool_close, 0, 0, IS_VOID, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeout, IS_DOUBLE, 1, "null")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Pool_cancel, 0, 0, IS_VOID, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Pool_isClosed, 0, 0, _IS_BOOL, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_TaskPool_Pool_stats, 0, 0, TaskPool\\Stats, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_INFO_EX(arginfo_class_TaskPool_Pool_completionStream, 0, 0, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Pool_dispatch, 0, 0, IS_LONG, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Pool___serialize arginfo_TaskPool_memory

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Pool___unserialize, 0, 1, IS_VOID, 0)
	ZEND_ARG_TYPE_INFO(0, data, IS_ARRAY, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_INFO_EX(arginfo_class_TaskPool_Task___construct, 0, 0, 1)
	ZEND_ARG_TYPE_INFO(0, callable, IS_CALLABLE, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeout, IS_DOUBLE, 1, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, label, IS_STRING, 1, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, memoryLimit, IS_LONG, 1, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, captureOutput, _IS_BOOL, 0, "false")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, retries, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, retryOn, IS_ARRAY, 0, "[TaskPool\\WorkerError::class]")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, backoff, IS_DOUBLE, 0, "0.0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, priority, IS_LONG, 0, "0")
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Task___serialize arginfo_TaskPool_memory

#define arginfo_class_TaskPool_Task___unserialize arginfo_class_TaskPool_Pool___unserialize

ZEND_BEGIN_ARG_INFO_EX(arginfo_class_TaskPool_Local___construct, 0, 0, 1)
	ZEND_ARG_OBJ_INFO(0, factory, Closure, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Local_get, 0, 0, IS_MIXED, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Local_reset arginfo_class_TaskPool_Pool_cancel

#define arginfo_class_TaskPool_Local___serialize arginfo_TaskPool_memory

#define arginfo_class_TaskPool_Local___unserialize arginfo_class_TaskPool_Pool___unserialize

ZEND_BEGIN_ARG_INFO_EX(arginfo_class_TaskPool_Actor___construct, 0, 0, 1)
	ZEND_ARG_OBJ_INFO(0, factory, Closure, 0)
	ZEND_ARG_OBJ_INFO_WITH_DEFAULT_VALUE(0, backend, TaskPool\\Backend, 0, "TaskPool\\Backend::Auto")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_TaskPool_Actor_call, 0, 1, TaskPool\\Future, 0)
	ZEND_ARG_TYPE_INFO(0, method, IS_STRING, 0)
	ZEND_ARG_VARIADIC_TYPE_INFO(0, args, IS_MIXED, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Actor_close arginfo_class_TaskPool_Pool_cancel

#define arginfo_class_TaskPool_Actor___serialize arginfo_TaskPool_memory

#define arginfo_class_TaskPool_Actor___unserialize arginfo_class_TaskPool_Pool___unserialize

#define arginfo_class_TaskPool_Future___construct arginfo_class_TaskPool_Pool_completionStream

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Future_wakeFibers, 0, 0, IS_VOID, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, isIdle, _IS_BOOL, 0, "false")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, isEmpty, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Future_await, 0, 0, IS_MIXED, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeout, IS_DOUBLE, 1, "null")
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Future_cancel arginfo_class_TaskPool_Pool_isClosed

#define arginfo_class_TaskPool_Future_isDone arginfo_class_TaskPool_Pool_isClosed

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Future_onDone, 0, 1, IS_VOID, 0)
	ZEND_ARG_OBJ_INFO(0, callback, Closure, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Future_output arginfo_TaskPool_prometheus

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_TaskPool_Future_metrics, 0, 0, TaskPool\\Metrics, 1)
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Future___serialize arginfo_TaskPool_memory

#define arginfo_class_TaskPool_Future___unserialize arginfo_class_TaskPool_Pool___unserialize

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Waiter_watch, 0, 2, IS_VOID, 0)
	ZEND_ARG_TYPE_INFO(0, stream, IS_MIXED, 0)
	ZEND_ARG_OBJ_INFO(0, wake, Closure, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Waiter_unwatch arginfo_class_TaskPool_Pool_cancel

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Waiter_suspend, 0, 2, IS_VOID, 0)
	ZEND_ARG_TYPE_INFO(0, id, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO(0, timeout, IS_DOUBLE, 1)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Waiter_resume, 0, 1, IS_VOID, 0)
	ZEND_ARG_TYPE_INFO(0, id, IS_LONG, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_INFO_EX(arginfo_class_TaskPool_Channel___construct, 0, 0, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, capacity, IS_LONG, 1, "null")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Channel_send, 0, 1, IS_VOID, 0)
	ZEND_ARG_TYPE_INFO(0, value, IS_MIXED, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeout, IS_DOUBLE, 1, "null")
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Channel_recv arginfo_class_TaskPool_Future_await

#define arginfo_class_TaskPool_Channel_close arginfo_class_TaskPool_Pool_cancel

#define arginfo_class_TaskPool_Channel_isClosed arginfo_class_TaskPool_Pool_isClosed

#define arginfo_class_TaskPool_Channel_count arginfo_class_TaskPool_Pool_dispatch

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_TaskPool_Channel_getIterator, 0, 0, Iterator, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Channel___serialize arginfo_TaskPool_memory

#define arginfo_class_TaskPool_Channel___unserialize arginfo_class_TaskPool_Pool___unserialize

ZEND_BEGIN_ARG_INFO_EX(arginfo_class_TaskPool_Shared___construct, 0, 0, 1)
	ZEND_ARG_TYPE_INFO(0, value, IS_MIXED, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Shared_get arginfo_class_TaskPool_Local_get

#define arginfo_class_TaskPool_Shared___serialize arginfo_TaskPool_memory

#define arginfo_class_TaskPool_Shared___unserialize arginfo_class_TaskPool_Pool___unserialize

#define arginfo_class_TaskPool_Sequence___construct arginfo_class_TaskPool_Pool_completionStream

#define arginfo_class_TaskPool_Sequence_rewind arginfo_class_TaskPool_Pool_cancel

#define arginfo_class_TaskPool_Sequence_valid arginfo_class_TaskPool_Pool_isClosed

#define arginfo_class_TaskPool_Sequence_current arginfo_class_TaskPool_Local_get

#define arginfo_class_TaskPool_Sequence_key arginfo_class_TaskPool_Local_get

#define arginfo_class_TaskPool_Sequence_next arginfo_class_TaskPool_Pool_cancel

#define arginfo_class_TaskPool_Sequence___serialize arginfo_TaskPool_memory

#define arginfo_class_TaskPool_Sequence___unserialize arginfo_class_TaskPool_Pool___unserialize

#define arginfo_class_TaskPool_Stats___construct arginfo_class_TaskPool_Pool_completionStream

#define arginfo_class_TaskPool_Metrics___construct arginfo_class_TaskPool_Pool_completionStream

#define arginfo_class_TaskPool_Metrics_jsonSerialize arginfo_TaskPool_memory

#define arginfo_class_TaskPool_Gauge___construct arginfo_class_TaskPool_Pool_completionStream

#define arginfo_class_TaskPool_LeakReport___construct arginfo_class_TaskPool_Pool_completionStream

#define arginfo_class_TaskPool_LeakReport___toString arginfo_TaskPool_prometheus

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_LeakReport_measure, 0, 1, IS_STRING, 0)
	ZEND_ARG_TYPE_INFO(0, findHolders, _IS_BOOL, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Profiler___construct arginfo_class_TaskPool_Pool_completionStream

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_TaskPool_Profiler_start, 0, 1, TaskPool\\Profiler, 0)
	ZEND_ARG_OBJ_INFO(0, pool, TaskPool\\Pool, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, period, IS_DOUBLE, 0, "0.01")
	ZEND_ARG_OBJ_INFO_WITH_DEFAULT_VALUE(0, clock, TaskPool\\Clock, 0, "TaskPool\\Clock::Cpu")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_TaskPool_Profiler_stop, 0, 0, TaskPool\\Profile, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_TaskPool_Profiler_startAll, 0, 0, TaskPool\\Profiler, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, period, IS_DOUBLE, 0, "0.01")
	ZEND_ARG_OBJ_INFO_WITH_DEFAULT_VALUE(0, clock, TaskPool\\Clock, 0, "TaskPool\\Clock::Cpu")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_TaskPool_Profiler_saveAtExit, 0, 1, IS_VOID, 0)
	ZEND_ARG_TYPE_INFO(0, path, IS_STRING, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, folded, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Profiler___serialize arginfo_TaskPool_memory

#define arginfo_class_TaskPool_Profiler___unserialize arginfo_class_TaskPool_Pool___unserialize

#define arginfo_class_TaskPool_Profile___construct arginfo_class_TaskPool_Pool_completionStream

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_TaskPool_Profile_fromDtrace, 0, 1, TaskPool\\Profile, 0)
	ZEND_ARG_TYPE_INFO(0, input, IS_MIXED, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, lastSnapshot, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

#define arginfo_class_TaskPool_Profile_toPprof arginfo_TaskPool_prometheus

#define arginfo_class_TaskPool_Profile_toFolded arginfo_TaskPool_prometheus

#define arginfo_class_TaskPool_Profile___serialize arginfo_TaskPool_memory

#define arginfo_class_TaskPool_Profile___unserialize arginfo_class_TaskPool_Pool___unserialize


ZEND_FUNCTION(TaskPool_worker_id);
ZEND_FUNCTION(TaskPool_await_all);
ZEND_FUNCTION(TaskPool_as_completed);
ZEND_FUNCTION(TaskPool_select);
ZEND_FUNCTION(TaskPool_set_waiter);
ZEND_FUNCTION(TaskPool_memory);
ZEND_FUNCTION(TaskPool_prometheus);
ZEND_FUNCTION(TaskPool_redis_status);
ZEND_FUNCTION(TaskPool_check_leaks);
ZEND_METHOD(TaskPool_Pool, __construct);
ZEND_METHOD(TaskPool_Pool, submit);
ZEND_METHOD(TaskPool_Pool, trySubmit);
ZEND_METHOD(TaskPool_Pool, map);
ZEND_METHOD(TaskPool_Pool, stream);
ZEND_METHOD(TaskPool_Pool, settle);
ZEND_METHOD(TaskPool_Pool, reduce);
ZEND_METHOD(TaskPool_Pool, broadcast);
ZEND_METHOD(TaskPool_Pool, reload);
ZEND_METHOD(TaskPool_Pool, serve);
ZEND_METHOD(TaskPool_Pool, connect);
ZEND_METHOD(TaskPool_Pool, close);
ZEND_METHOD(TaskPool_Pool, cancel);
ZEND_METHOD(TaskPool_Pool, isClosed);
ZEND_METHOD(TaskPool_Pool, stats);
ZEND_METHOD(TaskPool_Pool, completionStream);
ZEND_METHOD(TaskPool_Pool, dispatch);
ZEND_METHOD(TaskPool_Pool, __serialize);
ZEND_METHOD(TaskPool_Pool, __unserialize);
ZEND_METHOD(TaskPool_Task, __construct);
ZEND_METHOD(TaskPool_Local, __construct);
ZEND_METHOD(TaskPool_Local, get);
ZEND_METHOD(TaskPool_Local, reset);
ZEND_METHOD(TaskPool_Actor, __construct);
ZEND_METHOD(TaskPool_Actor, call);
ZEND_METHOD(TaskPool_Actor, close);
ZEND_METHOD(TaskPool_Future, __construct);
ZEND_METHOD(TaskPool_Future, wakeFibers);
ZEND_METHOD(TaskPool_Future, await);
ZEND_METHOD(TaskPool_Future, cancel);
ZEND_METHOD(TaskPool_Future, isDone);
ZEND_METHOD(TaskPool_Future, onDone);
ZEND_METHOD(TaskPool_Future, output);
ZEND_METHOD(TaskPool_Future, metrics);
ZEND_METHOD(TaskPool_Channel, __construct);
ZEND_METHOD(TaskPool_Channel, send);
ZEND_METHOD(TaskPool_Channel, recv);
ZEND_METHOD(TaskPool_Channel, close);
ZEND_METHOD(TaskPool_Channel, isClosed);
ZEND_METHOD(TaskPool_Channel, count);
ZEND_METHOD(TaskPool_Channel, getIterator);
ZEND_METHOD(TaskPool_Shared, __construct);
ZEND_METHOD(TaskPool_Shared, get);
ZEND_METHOD(TaskPool_Sequence, rewind);
ZEND_METHOD(TaskPool_Sequence, valid);
ZEND_METHOD(TaskPool_Sequence, current);
ZEND_METHOD(TaskPool_Sequence, key);
ZEND_METHOD(TaskPool_Sequence, next);
ZEND_METHOD(TaskPool_Metrics, jsonSerialize);
ZEND_METHOD(TaskPool_LeakReport, __toString);
ZEND_METHOD(TaskPool_LeakReport, measure);
ZEND_METHOD(TaskPool_Profiler, start);
ZEND_METHOD(TaskPool_Profiler, stop);
ZEND_METHOD(TaskPool_Profiler, startAll);
ZEND_METHOD(TaskPool_Profiler, saveAtExit);
ZEND_METHOD(TaskPool_Profile, fromDtrace);
ZEND_METHOD(TaskPool_Profile, toPprof);
ZEND_METHOD(TaskPool_Profile, toFolded);


static const zend_function_entry ext_functions[] = {
	ZEND_NS_FALIAS("TaskPool", worker_id, TaskPool_worker_id, arginfo_TaskPool_worker_id)
	ZEND_NS_FALIAS("TaskPool", await_all, TaskPool_await_all, arginfo_TaskPool_await_all)
	ZEND_NS_FALIAS("TaskPool", as_completed, TaskPool_as_completed, arginfo_TaskPool_as_completed)
	ZEND_NS_FALIAS("TaskPool", select, TaskPool_select, arginfo_TaskPool_select)
	ZEND_NS_FALIAS("TaskPool", set_waiter, TaskPool_set_waiter, arginfo_TaskPool_set_waiter)
	ZEND_NS_FALIAS("TaskPool", memory, TaskPool_memory, arginfo_TaskPool_memory)
	ZEND_NS_FALIAS("TaskPool", prometheus, TaskPool_prometheus, arginfo_TaskPool_prometheus)
	ZEND_NS_FALIAS("TaskPool", redis_status, TaskPool_redis_status, arginfo_TaskPool_redis_status)
	ZEND_NS_FALIAS("TaskPool", check_leaks, TaskPool_check_leaks, arginfo_TaskPool_check_leaks)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Backend_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Pool_methods[] = {
	ZEND_ME(TaskPool_Pool, __construct, arginfo_class_TaskPool_Pool___construct, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, submit, arginfo_class_TaskPool_Pool_submit, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, trySubmit, arginfo_class_TaskPool_Pool_trySubmit, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, map, arginfo_class_TaskPool_Pool_map, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, stream, arginfo_class_TaskPool_Pool_stream, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, settle, arginfo_class_TaskPool_Pool_settle, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, reduce, arginfo_class_TaskPool_Pool_reduce, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, broadcast, arginfo_class_TaskPool_Pool_broadcast, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, reload, arginfo_class_TaskPool_Pool_reload, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, serve, arginfo_class_TaskPool_Pool_serve, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, connect, arginfo_class_TaskPool_Pool_connect, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_ME(TaskPool_Pool, close, arginfo_class_TaskPool_Pool_close, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, cancel, arginfo_class_TaskPool_Pool_cancel, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, isClosed, arginfo_class_TaskPool_Pool_isClosed, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, stats, arginfo_class_TaskPool_Pool_stats, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, completionStream, arginfo_class_TaskPool_Pool_completionStream, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, dispatch, arginfo_class_TaskPool_Pool_dispatch, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, __serialize, arginfo_class_TaskPool_Pool___serialize, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Pool, __unserialize, arginfo_class_TaskPool_Pool___unserialize, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Task_methods[] = {
	ZEND_ME(TaskPool_Task, __construct, arginfo_class_TaskPool_Task___construct, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __serialize, __serialize, arginfo_class_TaskPool_Task___serialize, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __unserialize, __unserialize, arginfo_class_TaskPool_Task___unserialize, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Local_methods[] = {
	ZEND_ME(TaskPool_Local, __construct, arginfo_class_TaskPool_Local___construct, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Local, get, arginfo_class_TaskPool_Local_get, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Local, reset, arginfo_class_TaskPool_Local_reset, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __serialize, __serialize, arginfo_class_TaskPool_Local___serialize, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __unserialize, __unserialize, arginfo_class_TaskPool_Local___unserialize, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Actor_methods[] = {
	ZEND_ME(TaskPool_Actor, __construct, arginfo_class_TaskPool_Actor___construct, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Actor, call, arginfo_class_TaskPool_Actor_call, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Actor, close, arginfo_class_TaskPool_Actor_close, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __serialize, __serialize, arginfo_class_TaskPool_Actor___serialize, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __unserialize, __unserialize, arginfo_class_TaskPool_Actor___unserialize, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Future_methods[] = {
	ZEND_ME(TaskPool_Future, __construct, arginfo_class_TaskPool_Future___construct, ZEND_ACC_PRIVATE)
	ZEND_ME(TaskPool_Future, wakeFibers, arginfo_class_TaskPool_Future_wakeFibers, ZEND_ACC_PRIVATE|ZEND_ACC_STATIC)
	ZEND_ME(TaskPool_Future, await, arginfo_class_TaskPool_Future_await, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Future, cancel, arginfo_class_TaskPool_Future_cancel, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Future, isDone, arginfo_class_TaskPool_Future_isDone, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Future, onDone, arginfo_class_TaskPool_Future_onDone, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Future, output, arginfo_class_TaskPool_Future_output, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Future, metrics, arginfo_class_TaskPool_Future_metrics, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __serialize, __serialize, arginfo_class_TaskPool_Future___serialize, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __unserialize, __unserialize, arginfo_class_TaskPool_Future___unserialize, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Waiter_methods[] = {
	ZEND_ABSTRACT_ME_WITH_FLAGS(TaskPool_Waiter, watch, arginfo_class_TaskPool_Waiter_watch, ZEND_ACC_PUBLIC|ZEND_ACC_ABSTRACT)
	ZEND_ABSTRACT_ME_WITH_FLAGS(TaskPool_Waiter, unwatch, arginfo_class_TaskPool_Waiter_unwatch, ZEND_ACC_PUBLIC|ZEND_ACC_ABSTRACT)
	ZEND_ABSTRACT_ME_WITH_FLAGS(TaskPool_Waiter, suspend, arginfo_class_TaskPool_Waiter_suspend, ZEND_ACC_PUBLIC|ZEND_ACC_ABSTRACT)
	ZEND_ABSTRACT_ME_WITH_FLAGS(TaskPool_Waiter, resume, arginfo_class_TaskPool_Waiter_resume, ZEND_ACC_PUBLIC|ZEND_ACC_ABSTRACT)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Channel_methods[] = {
	ZEND_ME(TaskPool_Channel, __construct, arginfo_class_TaskPool_Channel___construct, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Channel, send, arginfo_class_TaskPool_Channel_send, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Channel, recv, arginfo_class_TaskPool_Channel_recv, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Channel, close, arginfo_class_TaskPool_Channel_close, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Channel, isClosed, arginfo_class_TaskPool_Channel_isClosed, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Channel, count, arginfo_class_TaskPool_Channel_count, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Channel, getIterator, arginfo_class_TaskPool_Channel_getIterator, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __serialize, __serialize, arginfo_class_TaskPool_Channel___serialize, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __unserialize, __unserialize, arginfo_class_TaskPool_Channel___unserialize, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Shared_methods[] = {
	ZEND_ME(TaskPool_Shared, __construct, arginfo_class_TaskPool_Shared___construct, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Shared, get, arginfo_class_TaskPool_Shared_get, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __serialize, __serialize, arginfo_class_TaskPool_Shared___serialize, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __unserialize, __unserialize, arginfo_class_TaskPool_Shared___unserialize, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Sequence_methods[] = {
	ZEND_MALIAS(TaskPool_Future, __construct, __construct, arginfo_class_TaskPool_Sequence___construct, ZEND_ACC_PRIVATE)
	ZEND_ME(TaskPool_Sequence, rewind, arginfo_class_TaskPool_Sequence_rewind, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Sequence, valid, arginfo_class_TaskPool_Sequence_valid, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Sequence, current, arginfo_class_TaskPool_Sequence_current, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Sequence, key, arginfo_class_TaskPool_Sequence_key, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Sequence, next, arginfo_class_TaskPool_Sequence_next, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __serialize, __serialize, arginfo_class_TaskPool_Sequence___serialize, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __unserialize, __unserialize, arginfo_class_TaskPool_Sequence___unserialize, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Stats_methods[] = {
	ZEND_MALIAS(TaskPool_Future, __construct, __construct, arginfo_class_TaskPool_Stats___construct, ZEND_ACC_PRIVATE)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Metrics_methods[] = {
	ZEND_MALIAS(TaskPool_Future, __construct, __construct, arginfo_class_TaskPool_Metrics___construct, ZEND_ACC_PRIVATE)
	ZEND_ME(TaskPool_Metrics, jsonSerialize, arginfo_class_TaskPool_Metrics_jsonSerialize, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Gauge_methods[] = {
	ZEND_MALIAS(TaskPool_Future, __construct, __construct, arginfo_class_TaskPool_Gauge___construct, ZEND_ACC_PRIVATE)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_LeakReport_methods[] = {
	ZEND_MALIAS(TaskPool_Future, __construct, __construct, arginfo_class_TaskPool_LeakReport___construct, ZEND_ACC_PRIVATE)
	ZEND_ME(TaskPool_LeakReport, __toString, arginfo_class_TaskPool_LeakReport___toString, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_LeakReport, measure, arginfo_class_TaskPool_LeakReport_measure, ZEND_ACC_PRIVATE|ZEND_ACC_STATIC)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Clock_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Profiler_methods[] = {
	ZEND_MALIAS(TaskPool_Future, __construct, __construct, arginfo_class_TaskPool_Profiler___construct, ZEND_ACC_PRIVATE)
	ZEND_ME(TaskPool_Profiler, start, arginfo_class_TaskPool_Profiler_start, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_ME(TaskPool_Profiler, stop, arginfo_class_TaskPool_Profiler_stop, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Profiler, startAll, arginfo_class_TaskPool_Profiler_startAll, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_ME(TaskPool_Profiler, saveAtExit, arginfo_class_TaskPool_Profiler_saveAtExit, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __serialize, __serialize, arginfo_class_TaskPool_Profiler___serialize, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __unserialize, __unserialize, arginfo_class_TaskPool_Profiler___unserialize, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Profile_methods[] = {
	ZEND_MALIAS(TaskPool_Future, __construct, __construct, arginfo_class_TaskPool_Profile___construct, ZEND_ACC_PRIVATE)
	ZEND_ME(TaskPool_Profile, fromDtrace, arginfo_class_TaskPool_Profile_fromDtrace, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_ME(TaskPool_Profile, toPprof, arginfo_class_TaskPool_Profile_toPprof, ZEND_ACC_PUBLIC)
	ZEND_ME(TaskPool_Profile, toFolded, arginfo_class_TaskPool_Profile_toFolded, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __serialize, __serialize, arginfo_class_TaskPool_Profile___serialize, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(TaskPool_Pool, __unserialize, __unserialize, arginfo_class_TaskPool_Profile___unserialize, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_Failure_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_TransferError_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_WorkerError_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_RemoteException_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_TimeoutException_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_TaskTimeoutException_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_CancelledException_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_ClosedException_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_ConnectionException_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_TaskPool_ParseException_methods[] = {
	ZEND_FE_END
};

static zend_class_entry *register_class_TaskPool_Backend(void)
{
	zend_class_entry *class_entry = zend_register_internal_enum("TaskPool\\Backend", IS_UNDEF, class_TaskPool_Backend_methods);

	zend_enum_add_case_cstr(class_entry, "Auto", NULL);

	zend_enum_add_case_cstr(class_entry, "Threads", NULL);

	zend_enum_add_case_cstr(class_entry, "Processes", NULL);

	zend_enum_add_case_cstr(class_entry, "Inline", NULL);

	zend_enum_add_case_cstr(class_entry, "Remote", NULL);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Pool(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Pool", class_TaskPool_Pool_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;


	zend_add_parameter_attribute(zend_hash_str_find_ptr(&class_entry->function_table, "serve", sizeof("serve") - 1), 0, ZSTR_KNOWN(ZEND_STR_SENSITIVEPARAMETER), 0);

	zend_add_parameter_attribute(zend_hash_str_find_ptr(&class_entry->function_table, "serve", sizeof("serve") - 1), 1, ZSTR_KNOWN(ZEND_STR_SENSITIVEPARAMETER), 0);

	zend_add_parameter_attribute(zend_hash_str_find_ptr(&class_entry->function_table, "connect", sizeof("connect") - 1), 0, ZSTR_KNOWN(ZEND_STR_SENSITIVEPARAMETER), 0);

	zend_add_parameter_attribute(zend_hash_str_find_ptr(&class_entry->function_table, "connect", sizeof("connect") - 1), 1, ZSTR_KNOWN(ZEND_STR_SENSITIVEPARAMETER), 0);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Task(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Task", class_TaskPool_Task_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;

	zend_string *property_closure_class_Closure = zend_string_init("Closure", sizeof("Closure")-1, 1);
	zval property_closure_default_value;
	ZVAL_UNDEF(&property_closure_default_value);
	zend_string *property_closure_name = zend_string_init("closure", sizeof("closure") - 1, 1);
	zend_declare_typed_property(class_entry, property_closure_name, &property_closure_default_value, ZEND_ACC_PRIVATE|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_CLASS(property_closure_class_Closure, 0, 0));
	zend_string_release(property_closure_name);

	zval property_timeout_default_value;
	ZVAL_UNDEF(&property_timeout_default_value);
	zend_string *property_timeout_name = zend_string_init("timeout", sizeof("timeout") - 1, 1);
	zend_declare_typed_property(class_entry, property_timeout_name, &property_timeout_default_value, ZEND_ACC_PRIVATE|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_DOUBLE|MAY_BE_NULL));
	zend_string_release(property_timeout_name);

	zval property_label_default_value;
	ZVAL_UNDEF(&property_label_default_value);
	zend_string *property_label_name = zend_string_init("label", sizeof("label") - 1, 1);
	zend_declare_typed_property(class_entry, property_label_name, &property_label_default_value, ZEND_ACC_PRIVATE|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_STRING|MAY_BE_NULL));
	zend_string_release(property_label_name);

	zval property_memoryLimit_default_value;
	ZVAL_UNDEF(&property_memoryLimit_default_value);
	zend_string *property_memoryLimit_name = zend_string_init("memoryLimit", sizeof("memoryLimit") - 1, 1);
	zend_declare_typed_property(class_entry, property_memoryLimit_name, &property_memoryLimit_default_value, ZEND_ACC_PRIVATE|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG|MAY_BE_NULL));
	zend_string_release(property_memoryLimit_name);

	zval property_captureOutput_default_value;
	ZVAL_UNDEF(&property_captureOutput_default_value);
	zend_string *property_captureOutput_name = zend_string_init("captureOutput", sizeof("captureOutput") - 1, 1);
	zend_declare_typed_property(class_entry, property_captureOutput_name, &property_captureOutput_default_value, ZEND_ACC_PRIVATE|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_BOOL));
	zend_string_release(property_captureOutput_name);

	zval property_retries_default_value;
	ZVAL_UNDEF(&property_retries_default_value);
	zend_string *property_retries_name = zend_string_init("retries", sizeof("retries") - 1, 1);
	zend_declare_typed_property(class_entry, property_retries_name, &property_retries_default_value, ZEND_ACC_PRIVATE|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_retries_name);

	zval property_retryOn_default_value;
	ZVAL_UNDEF(&property_retryOn_default_value);
	zend_string *property_retryOn_name = zend_string_init("retryOn", sizeof("retryOn") - 1, 1);
	zend_declare_typed_property(class_entry, property_retryOn_name, &property_retryOn_default_value, ZEND_ACC_PRIVATE|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_ARRAY|MAY_BE_NULL));
	zend_string_release(property_retryOn_name);

	zval property_backoff_default_value;
	ZVAL_UNDEF(&property_backoff_default_value);
	zend_string *property_backoff_name = zend_string_init("backoff", sizeof("backoff") - 1, 1);
	zend_declare_typed_property(class_entry, property_backoff_name, &property_backoff_default_value, ZEND_ACC_PRIVATE|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_DOUBLE));
	zend_string_release(property_backoff_name);

	zval property_priority_default_value;
	ZVAL_UNDEF(&property_priority_default_value);
	zend_string *property_priority_name = zend_string_init("priority", sizeof("priority") - 1, 1);
	zend_declare_typed_property(class_entry, property_priority_name, &property_priority_default_value, ZEND_ACC_PRIVATE|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_priority_name);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Local(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Local", class_TaskPool_Local_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Actor(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Actor", class_TaskPool_Actor_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Future(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Future", class_TaskPool_Future_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Waiter(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Waiter", class_TaskPool_Waiter_methods);
	class_entry = zend_register_internal_interface(&ce);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Channel(zend_class_entry *class_entry_IteratorAggregate, zend_class_entry *class_entry_Countable)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Channel", class_TaskPool_Channel_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;
	zend_class_implements(class_entry, 2, class_entry_IteratorAggregate, class_entry_Countable);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Shared(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Shared", class_TaskPool_Shared_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Sequence(zend_class_entry *class_entry_Iterator)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Sequence", class_TaskPool_Sequence_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;
	zend_class_implements(class_entry, 1, class_entry_Iterator);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Stats(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Stats", class_TaskPool_Stats_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;

	zend_string *property_backend_class_TaskPool_Backend = zend_string_init("TaskPool\\Backend", sizeof("TaskPool\\Backend")-1, 1);
	zval property_backend_default_value;
	ZVAL_UNDEF(&property_backend_default_value);
	zend_string *property_backend_name = zend_string_init("backend", sizeof("backend") - 1, 1);
	zend_declare_typed_property(class_entry, property_backend_name, &property_backend_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_CLASS(property_backend_class_TaskPool_Backend, 0, 0));
	zend_string_release(property_backend_name);

	zval property_workers_default_value;
	ZVAL_UNDEF(&property_workers_default_value);
	zend_string *property_workers_name = zend_string_init("workers", sizeof("workers") - 1, 1);
	zend_declare_typed_property(class_entry, property_workers_name, &property_workers_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_workers_name);

	zval property_pending_default_value;
	ZVAL_UNDEF(&property_pending_default_value);
	zend_string *property_pending_name = zend_string_init("pending", sizeof("pending") - 1, 1);
	zend_declare_typed_property(class_entry, property_pending_name, &property_pending_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_pending_name);

	zval property_running_default_value;
	ZVAL_UNDEF(&property_running_default_value);
	zend_string *property_running_name = zend_string_init("running", sizeof("running") - 1, 1);
	zend_declare_typed_property(class_entry, property_running_name, &property_running_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_running_name);

	zval property_completed_default_value;
	ZVAL_UNDEF(&property_completed_default_value);
	zend_string *property_completed_name = zend_string_init("completed", sizeof("completed") - 1, 1);
	zend_declare_typed_property(class_entry, property_completed_name, &property_completed_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_completed_name);

	zval property_failed_default_value;
	ZVAL_UNDEF(&property_failed_default_value);
	zend_string *property_failed_name = zend_string_init("failed", sizeof("failed") - 1, 1);
	zend_declare_typed_property(class_entry, property_failed_name, &property_failed_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_failed_name);

	zval property_cancelled_default_value;
	ZVAL_UNDEF(&property_cancelled_default_value);
	zend_string *property_cancelled_name = zend_string_init("cancelled", sizeof("cancelled") - 1, 1);
	zend_declare_typed_property(class_entry, property_cancelled_name, &property_cancelled_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_cancelled_name);

	zval property_restarts_default_value;
	ZVAL_UNDEF(&property_restarts_default_value);
	zend_string *property_restarts_name = zend_string_init("restarts", sizeof("restarts") - 1, 1);
	zend_declare_typed_property(class_entry, property_restarts_name, &property_restarts_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_restarts_name);

	zval property_retries_default_value;
	ZVAL_UNDEF(&property_retries_default_value);
	zend_string *property_retries_name = zend_string_init("retries", sizeof("retries") - 1, 1);
	zend_declare_typed_property(class_entry, property_retries_name, &property_retries_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_retries_name);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Metrics(zend_class_entry *class_entry_JsonSerializable)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Metrics", class_TaskPool_Metrics_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;
	zend_class_implements(class_entry, 1, class_entry_JsonSerializable);

	zval property_label_default_value;
	ZVAL_UNDEF(&property_label_default_value);
	zend_string *property_label_name = zend_string_init("label", sizeof("label") - 1, 1);
	zend_declare_typed_property(class_entry, property_label_name, &property_label_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_STRING));
	zend_string_release(property_label_name);

	zval property_worker_default_value;
	ZVAL_UNDEF(&property_worker_default_value);
	zend_string *property_worker_name = zend_string_init("worker", sizeof("worker") - 1, 1);
	zend_declare_typed_property(class_entry, property_worker_name, &property_worker_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_worker_name);

	zval property_queueTime_default_value;
	ZVAL_UNDEF(&property_queueTime_default_value);
	zend_string *property_queueTime_name = zend_string_init("queueTime", sizeof("queueTime") - 1, 1);
	zend_declare_typed_property(class_entry, property_queueTime_name, &property_queueTime_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_DOUBLE));
	zend_string_release(property_queueTime_name);

	zval property_wallTime_default_value;
	ZVAL_UNDEF(&property_wallTime_default_value);
	zend_string *property_wallTime_name = zend_string_init("wallTime", sizeof("wallTime") - 1, 1);
	zend_declare_typed_property(class_entry, property_wallTime_name, &property_wallTime_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_DOUBLE));
	zend_string_release(property_wallTime_name);

	zval property_waitTime_default_value;
	ZVAL_UNDEF(&property_waitTime_default_value);
	zend_string *property_waitTime_name = zend_string_init("waitTime", sizeof("waitTime") - 1, 1);
	zend_declare_typed_property(class_entry, property_waitTime_name, &property_waitTime_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_DOUBLE));
	zend_string_release(property_waitTime_name);

	zval property_cpuTime_default_value;
	ZVAL_UNDEF(&property_cpuTime_default_value);
	zend_string *property_cpuTime_name = zend_string_init("cpuTime", sizeof("cpuTime") - 1, 1);
	zend_declare_typed_property(class_entry, property_cpuTime_name, &property_cpuTime_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_DOUBLE));
	zend_string_release(property_cpuTime_name);

	zval property_gcRuns_default_value;
	ZVAL_UNDEF(&property_gcRuns_default_value);
	zend_string *property_gcRuns_name = zend_string_init("gcRuns", sizeof("gcRuns") - 1, 1);
	zend_declare_typed_property(class_entry, property_gcRuns_name, &property_gcRuns_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_gcRuns_name);

	zval property_gcTime_default_value;
	ZVAL_UNDEF(&property_gcTime_default_value);
	zend_string *property_gcTime_name = zend_string_init("gcTime", sizeof("gcTime") - 1, 1);
	zend_declare_typed_property(class_entry, property_gcTime_name, &property_gcTime_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_DOUBLE));
	zend_string_release(property_gcTime_name);

	zval property_gcCollected_default_value;
	ZVAL_UNDEF(&property_gcCollected_default_value);
	zend_string *property_gcCollected_name = zend_string_init("gcCollected", sizeof("gcCollected") - 1, 1);
	zend_declare_typed_property(class_entry, property_gcCollected_name, &property_gcCollected_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_gcCollected_name);

	zval property_peakBytes_default_value;
	ZVAL_UNDEF(&property_peakBytes_default_value);
	zend_string *property_peakBytes_name = zend_string_init("peakBytes", sizeof("peakBytes") - 1, 1);
	zend_declare_typed_property(class_entry, property_peakBytes_name, &property_peakBytes_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_peakBytes_name);

	zval property_retainedBytes_default_value;
	ZVAL_UNDEF(&property_retainedBytes_default_value);
	zend_string *property_retainedBytes_name = zend_string_init("retainedBytes", sizeof("retainedBytes") - 1, 1);
	zend_declare_typed_property(class_entry, property_retainedBytes_name, &property_retainedBytes_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_retainedBytes_name);

	zval property_heapBytes_default_value;
	ZVAL_UNDEF(&property_heapBytes_default_value);
	zend_string *property_heapBytes_name = zend_string_init("heapBytes", sizeof("heapBytes") - 1, 1);
	zend_declare_typed_property(class_entry, property_heapBytes_name, &property_heapBytes_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_heapBytes_name);

	zval property_argumentBytes_default_value;
	ZVAL_UNDEF(&property_argumentBytes_default_value);
	zend_string *property_argumentBytes_name = zend_string_init("argumentBytes", sizeof("argumentBytes") - 1, 1);
	zend_declare_typed_property(class_entry, property_argumentBytes_name, &property_argumentBytes_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_argumentBytes_name);

	zval property_resultBytes_default_value;
	ZVAL_UNDEF(&property_resultBytes_default_value);
	zend_string *property_resultBytes_name = zend_string_init("resultBytes", sizeof("resultBytes") - 1, 1);
	zend_declare_typed_property(class_entry, property_resultBytes_name, &property_resultBytes_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_resultBytes_name);

	zval property_allocations_default_value;
	ZVAL_UNDEF(&property_allocations_default_value);
	zend_string *property_allocations_name = zend_string_init("allocations", sizeof("allocations") - 1, 1);
	zend_declare_typed_property(class_entry, property_allocations_name, &property_allocations_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG|MAY_BE_NULL));
	zend_string_release(property_allocations_name);

	zval property_frees_default_value;
	ZVAL_UNDEF(&property_frees_default_value);
	zend_string *property_frees_name = zend_string_init("frees", sizeof("frees") - 1, 1);
	zend_declare_typed_property(class_entry, property_frees_name, &property_frees_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG|MAY_BE_NULL));
	zend_string_release(property_frees_name);

	zval property_allocatedBytes_default_value;
	ZVAL_UNDEF(&property_allocatedBytes_default_value);
	zend_string *property_allocatedBytes_name = zend_string_init("allocatedBytes", sizeof("allocatedBytes") - 1, 1);
	zend_declare_typed_property(class_entry, property_allocatedBytes_name, &property_allocatedBytes_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG|MAY_BE_NULL));
	zend_string_release(property_allocatedBytes_name);

	zval property_freedBytes_default_value;
	ZVAL_UNDEF(&property_freedBytes_default_value);
	zend_string *property_freedBytes_name = zend_string_init("freedBytes", sizeof("freedBytes") - 1, 1);
	zend_declare_typed_property(class_entry, property_freedBytes_name, &property_freedBytes_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG|MAY_BE_NULL));
	zend_string_release(property_freedBytes_name);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Gauge(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Gauge", class_TaskPool_Gauge_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;

	zval property_live_default_value;
	ZVAL_UNDEF(&property_live_default_value);
	zend_string *property_live_name = zend_string_init("live", sizeof("live") - 1, 1);
	zend_declare_typed_property(class_entry, property_live_name, &property_live_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_live_name);

	zval property_average_default_value;
	ZVAL_UNDEF(&property_average_default_value);
	zend_string *property_average_name = zend_string_init("average", sizeof("average") - 1, 1);
	zend_declare_typed_property(class_entry, property_average_name, &property_average_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_average_name);

	zval property_max_default_value;
	ZVAL_UNDEF(&property_max_default_value);
	zend_string *property_max_name = zend_string_init("max", sizeof("max") - 1, 1);
	zend_declare_typed_property(class_entry, property_max_name, &property_max_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_max_name);

	zval property_used_default_value;
	ZVAL_UNDEF(&property_used_default_value);
	zend_string *property_used_name = zend_string_init("used", sizeof("used") - 1, 1);
	zend_declare_typed_property(class_entry, property_used_name, &property_used_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_used_name);

	zval property_wasted_default_value;
	ZVAL_UNDEF(&property_wasted_default_value);
	zend_string *property_wasted_name = zend_string_init("wasted", sizeof("wasted") - 1, 1);
	zend_declare_typed_property(class_entry, property_wasted_name, &property_wasted_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_wasted_name);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_LeakReport(zend_class_entry *class_entry_Stringable)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "LeakReport", class_TaskPool_LeakReport_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;
	zend_class_implements(class_entry, 1, class_entry_Stringable);

	zval property_leaks_default_value;
	ZVAL_UNDEF(&property_leaks_default_value);
	zend_string *property_leaks_name = zend_string_init("leaks", sizeof("leaks") - 1, 1);
	zend_declare_typed_property(class_entry, property_leaks_name, &property_leaks_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_BOOL));
	zend_string_release(property_leaks_name);

	zval property_firstWindowBytes_default_value;
	ZVAL_UNDEF(&property_firstWindowBytes_default_value);
	zend_string *property_firstWindowBytes_name = zend_string_init("firstWindowBytes", sizeof("firstWindowBytes") - 1, 1);
	zend_declare_typed_property(class_entry, property_firstWindowBytes_name, &property_firstWindowBytes_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_firstWindowBytes_name);

	zval property_secondWindowBytes_default_value;
	ZVAL_UNDEF(&property_secondWindowBytes_default_value);
	zend_string *property_secondWindowBytes_name = zend_string_init("secondWindowBytes", sizeof("secondWindowBytes") - 1, 1);
	zend_declare_typed_property(class_entry, property_secondWindowBytes_name, &property_secondWindowBytes_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_secondWindowBytes_name);

	zval property_bytesPerTask_default_value;
	ZVAL_UNDEF(&property_bytesPerTask_default_value);
	zend_string *property_bytesPerTask_name = zend_string_init("bytesPerTask", sizeof("bytesPerTask") - 1, 1);
	zend_declare_typed_property(class_entry, property_bytesPerTask_name, &property_bytesPerTask_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_DOUBLE));
	zend_string_release(property_bytesPerTask_name);

	zval property_categories_default_value;
	ZVAL_UNDEF(&property_categories_default_value);
	zend_string *property_categories_name = zend_string_init("categories", sizeof("categories") - 1, 1);
	zend_declare_typed_property(class_entry, property_categories_name, &property_categories_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_ARRAY));
	zend_string_release(property_categories_name);

	zval property_holders_default_value;
	ZVAL_UNDEF(&property_holders_default_value);
	zend_string *property_holders_name = zend_string_init("holders", sizeof("holders") - 1, 1);
	zend_declare_typed_property(class_entry, property_holders_name, &property_holders_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_ARRAY));
	zend_string_release(property_holders_name);

	zval property_heapSamples_default_value;
	ZVAL_UNDEF(&property_heapSamples_default_value);
	zend_string *property_heapSamples_name = zend_string_init("heapSamples", sizeof("heapSamples") - 1, 1);
	zend_declare_typed_property(class_entry, property_heapSamples_name, &property_heapSamples_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_ARRAY));
	zend_string_release(property_heapSamples_name);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Clock(void)
{
	zend_class_entry *class_entry = zend_register_internal_enum("TaskPool\\Clock", IS_UNDEF, class_TaskPool_Clock_methods);

	zend_enum_add_case_cstr(class_entry, "Cpu", NULL);

	zend_enum_add_case_cstr(class_entry, "Wall", NULL);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Profiler(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Profiler", class_TaskPool_Profiler_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Profile(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Profile", class_TaskPool_Profile_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_Failure(zend_class_entry *class_entry_Throwable)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "Failure", class_TaskPool_Failure_methods);
	class_entry = zend_register_internal_interface(&ce);
	zend_class_implements(class_entry, 1, class_entry_Throwable);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_TransferError(zend_class_entry *class_entry_Error, zend_class_entry *class_entry_TaskPool_Failure)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "TransferError", class_TaskPool_TransferError_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_Error);
	class_entry->ce_flags |= ZEND_ACC_FINAL;
	zend_class_implements(class_entry, 1, class_entry_TaskPool_Failure);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_WorkerError(zend_class_entry *class_entry_Error, zend_class_entry *class_entry_TaskPool_Failure)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "WorkerError", class_TaskPool_WorkerError_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_Error);
	class_entry->ce_flags |= ZEND_ACC_FINAL;
	zend_class_implements(class_entry, 1, class_entry_TaskPool_Failure);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_RemoteException(zend_class_entry *class_entry_Exception, zend_class_entry *class_entry_TaskPool_Failure)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "RemoteException", class_TaskPool_RemoteException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;
	zend_class_implements(class_entry, 1, class_entry_TaskPool_Failure);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_TimeoutException(zend_class_entry *class_entry_Exception, zend_class_entry *class_entry_TaskPool_Failure)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "TimeoutException", class_TaskPool_TimeoutException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;
	zend_class_implements(class_entry, 1, class_entry_TaskPool_Failure);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_TaskTimeoutException(zend_class_entry *class_entry_Exception, zend_class_entry *class_entry_TaskPool_Failure)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "TaskTimeoutException", class_TaskPool_TaskTimeoutException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;
	zend_class_implements(class_entry, 1, class_entry_TaskPool_Failure);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_CancelledException(zend_class_entry *class_entry_Exception, zend_class_entry *class_entry_TaskPool_Failure)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "CancelledException", class_TaskPool_CancelledException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;
	zend_class_implements(class_entry, 1, class_entry_TaskPool_Failure);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_ClosedException(zend_class_entry *class_entry_Exception, zend_class_entry *class_entry_TaskPool_Failure)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "ClosedException", class_TaskPool_ClosedException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;
	zend_class_implements(class_entry, 1, class_entry_TaskPool_Failure);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_ConnectionException(zend_class_entry *class_entry_Exception, zend_class_entry *class_entry_TaskPool_Failure)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "ConnectionException", class_TaskPool_ConnectionException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;
	zend_class_implements(class_entry, 1, class_entry_TaskPool_Failure);

	return class_entry;
}

static zend_class_entry *register_class_TaskPool_ParseException(zend_class_entry *class_entry_Exception, zend_class_entry *class_entry_TaskPool_Failure)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "TaskPool", "ParseException", class_TaskPool_ParseException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;
	zend_class_implements(class_entry, 1, class_entry_TaskPool_Failure);

	return class_entry;
}
