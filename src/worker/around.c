#include "worker/around.h"

#include "value/whole.h"

/* $task, $context, $callable and $args. */
#define MOST_ARGUMENTS 4

/* A call of $around that is running. It lies on the C stack. */
typedef struct {
    tp_list_node node;
    /* The name of its $task. Each $task has a string of its own, which bindTo() and call() keep. */
    const zend_string *name;
    const zend_fcall_info *info;
    const zend_fcall_info_cache *cache;
} open_call;

static _Thread_local struct {
    /* An earlier $task that no code kept a reference to, which the next call reuses. */
    zval spare_task;
    tp_list open_calls;
} around;

static const open_call *find_open_call(const zend_string *name)
{
    /* A fatal error has left the list pointing into frames that are gone. */
    if (CG(unclean_shutdown)) {
        return NULL;
    }
    TP_LIST_FOREACH (&around.open_calls, node) {
        if (((open_call *)node)->name == name) {
            return (open_call *)node;
        }
    }
    return NULL;
}

/* The body of $task. Like a closure written in PHP it ignores extra arguments, so it can serve as any callback. */
static ZEND_NAMED_FUNCTION(run_task)
{
    const open_call *call = find_open_call(EX(func)->common.function_name);
    if (!call) {
        zend_throw_error(NULL, "This $task cannot be called any more: the $around that got it has returned");
        return;
    }
    /* These are copies, since a fiber can suspend the task and outlive the call of $around. */
    zend_fcall_info info = *call->info;
    zend_fcall_info_cache cache = *call->cache;
    info.retval = return_value;
    zend_call_function(&info, &cache);
    if (Z_ISREF_P(return_value)) {
        zend_unwrap_reference(return_value);
    } else if (Z_ISUNDEF_P(return_value)) {
        ZVAL_NULL(return_value);
    }
}

static zend_string *name_of(const zval *task)
{
    return tp_closure_of(Z_OBJ_P(task))->function.common.function_name;
}

static void take_task(zval *task)
{
    if (!Z_ISUNDEF(around.spare_task)) {
        ZVAL_COPY_VALUE(task, &around.spare_task);
        ZVAL_UNDEF(&around.spare_task);
        return;
    }
    zend_function function = {.internal_function = {.type = ZEND_INTERNAL_FUNCTION,
                                                    .function_name = zend_string_init(ZEND_STRL("$task"), false),
                                                    .handler = run_task}};
    zend_create_fake_closure(task, &function, NULL, NULL, NULL);
    zend_string_release(function.common.function_name);
}

static void release_task(zval *task)
{
    bool is_kept = Z_REFCOUNT_P(task) > 1 || GC_REFCOUNT(name_of(task)) > 1 ||
                   (OBJ_FLAGS(Z_OBJ_P(task)) & IS_OBJ_WEAKLY_REFERENCED);
    if (is_kept || !Z_ISUNDEF(around.spare_task)) {
        zval_ptr_dtor(task);
    } else {
        ZVAL_COPY_VALUE(&around.spare_task, task);
    }
}

static bool unpack(const char *name, tp_cursor cursor, zval *value, zend_string **problem)
{
    zend_string *cause = NULL;
    bool unpacked = tp_unpack(&cursor, value, &cause);
    if (cause) {
        *problem = zend_strpprintf(0, "%s cannot be transferred: %s", name, ZSTR_VAL(cause));
        zend_string_release(cause);
    }
    return unpacked;
}

static bool load_closure(tp_worker *worker, zend_string **problem)
{
    zval closure;
    tp_cursor cursor = {tp_message_bytes(&worker->link->settings->message) + worker->settings.around};
    bool unpacked = unpack("$around", cursor, &closure, problem);
    /* Decoding can wait, and another lane may have decoded it meanwhile. */
    if (Z_ISUNDEF(worker->host->around)) {
        ZVAL_COPY_VALUE(&worker->host->around, &closure);
    } else {
        zval_ptr_dtor(&closure);
    }
    return unpacked;
}

uint32_t tp_around_argument_count(zend_object *closure)
{
    return closure && tp_closure_of(closure)->function.common.num_args >= MOST_ARGUMENTS ? MOST_ARGUMENTS : 2;
}

/* Sets `callable` to the task's closure, which it borrows, and `args` to a new array of the task's arguments. */
static void describe_call(const open_call *call, zval *callable, zval *args)
{
    TP_ASSERT(call->cache->function_handler->common.fn_flags & ZEND_ACC_CLOSURE);
    ZVAL_OBJ(callable, ZEND_CLOSURE_OBJECT(call->cache->function_handler));
    array_init_size(args, call->info->param_count);
    for (uint32_t i = 0; i < call->info->param_count; i++) {
        Z_TRY_ADDREF(call->info->params[i]);
        add_next_index_zval(args, &call->info->params[i]);
    }
    if (call->info->named_params) {
        zend_hash_copy(Z_ARRVAL_P(args), call->info->named_params, zval_add_ref);
    }
}

bool tp_around_call(tp_worker *worker, const zend_fcall_info *info, const zend_fcall_info_cache *cache,
                    zend_string **problem)
{
    zval arguments[MOST_ARGUMENTS];
    zval *task = &arguments[0];
    zval *context = &arguments[1];
    zval *args = &arguments[3];
    ZVAL_NULL(context);
    ZVAL_NULL(args);
    if ((Z_ISUNDEF(worker->host->around) && !load_closure(worker, problem)) ||
        (worker->run.context.size && !unpack("$context()", tp_context_value(worker->run.context), context, problem))) {
        return false;
    }
    take_task(task);
    open_call call = {.name = name_of(task), .info = info, .cache = cache};
    tp_closure *closure = tp_closure_of(Z_OBJ(worker->host->around));
    uint32_t count = tp_around_argument_count(Z_OBJ(worker->host->around));
    if (count == MOST_ARGUMENTS) {
        describe_call(&call, &arguments[2], args);
    }
    tp_list_append(&around.open_calls, &call.node);
    zend_call_known_function(&closure->function, tp_closure_this(closure), closure->called_scope, info->retval, count,
                             arguments, NULL);
    tp_list_remove(&around.open_calls, &call.node);
    zval_ptr_dtor(args);
    zval_ptr_dtor(context);
    release_task(task);
    return true;
}

void tp_around_release(tp_worker *worker)
{
    zval closure = worker->around;
    ZVAL_UNDEF(&worker->around);
    zval_ptr_dtor(&closure);
}

void tp_around_end_request(void)
{
    zval spare_task = around.spare_task;
    memset(&around, 0, sizeof(around));
    if (tp_this_worker) {
        tp_around_release(tp_this_worker);
    }
    zval_ptr_dtor(&spare_task);
}
