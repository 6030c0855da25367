#include "engine/threads.h"

#include <signal.h>

#include "SAPI.h"
#include "php_main.h"

#include "base/fork.h"
#include "base/list.h"
#include "base/thread.h"
#include "engine/heap.h"

struct tp_builtins {
    uint32_t count;
    zend_function *functions[];
};

static _Thread_local struct {
    const tp_builtins *borrowed;
    tp_builtins *own;
} builtins;

static zif_handler original_reset;
static zend_result (*original_opcache_startup)(INIT_FUNC_ARGS);

static size_t builtins_size(uint32_t count)
{
    return sizeof(tp_builtins) + count * sizeof(zend_function *);
}

const tp_builtins *tp_engine_builtins(void)
{
    if (!builtins.borrowed && !builtins.own) {
        uint32_t count = EG(persistent_functions_count);
        builtins.own = tp_alloc_or_abort(TP_MEM_SCHEDULER, builtins_size(count));
        builtins.own->count = count;
        for (uint32_t i = 0; i < count; i++) {
            zval *entry = &CG(function_table)->arData[i].val;
            builtins.own->functions[i] = Z_ISUNDEF_P(entry) ? NULL : Z_FUNC_P(entry);
        }
    }
    return builtins.borrowed ? builtins.borrowed : builtins.own;
}

void tp_engine_threads_end_request(void)
{
    if (builtins.own) {
        tp_free(TP_MEM_SCHEDULER, builtins.own, builtins_size(builtins.own->count));
        builtins.own = NULL;
    }
}

#ifdef ZTS

/*
 * Replaces this thread's copies of the built-in functions with the shared ones, because the JIT embeds their addresses
 * in code that all threads run.
 */
static void borrow_builtins(void)
{
    HashTable *table = CG(function_table);
    uint32_t next = 0;
    for (uint32_t i = 0; i < builtins.borrowed->count && next < table->nNumUsed; i++) {
        zend_function *borrowed = builtins.borrowed->functions[i];
        zval *entry = &table->arData[next].val;
        if (borrowed && borrowed->type == ZEND_INTERNAL_FUNCTION &&
            Z_FUNC_P(entry)->common.function_name == borrowed->common.function_name) {
            if (Z_FUNC_P(entry) != borrowed) {
                table->pDestructor(entry);
                Z_FUNC_P(entry) = borrowed;
            }
            next++;
        }
    }
}

static void return_builtins(void)
{
    HashTable *table = CG(function_table);
    uint32_t next = 0;
    for (uint32_t i = 0; i < builtins.borrowed->count && next < table->nNumUsed; i++) {
        next += Z_FUNC(table->arData[next].val) == builtins.borrowed->functions[i];
    }
    for (; next < table->nNumUsed; next++) {
        if (!Z_ISUNDEF(table->arData[next].val)) {
            table->pDestructor(&table->arData[next].val);
        }
    }
    table->pDestructor = NULL;
}

/* The start of TSRM's private entry for a thread. */
typedef struct {
    void **storage;
    int count;
    THREAD_T id;
} tsrm_entry;

typedef struct {
    tp_list_node node;
    tsrm_entry *entry;
    unsigned generation;
} attachment;

/* Guarded by TP_LOCK_HANDLES. */
static tp_list attachments;
static _Thread_local attachment *own_attachment;

/*
 * A fork loses all other threads, but TSRM keeps their ids. If a new thread got one of those ids, TSRM would destroy
 * the lost thread's engine, so the ids are overwritten.
 */
static void retire_lost_ids(void)
{
    tp_global_lock(TP_LOCK_HANDLES);
    TP_LIST_FOREACH (&attachments, node) {
        const attachment *other = (const attachment *)node;
        if (other->generation != tp_fork_generation) {
            memset((void *)&other->entry->id, 0xff, sizeof(THREAD_T));
        }
    }
    tp_global_unlock(TP_LOCK_HANDLES);
}

static void note_attachment(bool attached)
{
    if (attached) {
        own_attachment = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(attachment));
        *own_attachment = (attachment){.entry = tsrm_get_ls_cache(), .generation = tp_fork_generation};
    }
    tp_global_lock(TP_LOCK_HANDLES);
    (attached ? tp_list_append : tp_list_remove)(&attachments, &own_attachment->node);
    tp_global_unlock(TP_LOCK_HANDLES);
    if (!attached) {
        tp_free(TP_MEM_SCHEDULER, own_attachment, sizeof(attachment));
    }
}

/*
 * Limits recursion to the depth that a script gets. On a worker's large stack, the trace of an endless recursion would
 * exceed the memory limit.
 */
static void limit_recursion_as_in_script(void)
{
#ifdef ZEND_CHECK_STACK_LIMIT
    size_t size = EG(max_allowed_stack_size) > 0 ? (size_t)EG(max_allowed_stack_size) : tp_thread_usual_stack_size();
    if (EG(stack_limit) && EG(call_stack).base) {
        EG(stack_limit) =
            zend_call_stack_limit(EG(call_stack).base, TP_MIN(size, EG(call_stack).max_size), EG(reserved_stack_size));
    }
#endif
}

/* With Zend signals, the start of each request would replace the handlers that the script's thread has installed. */
static void leave_signal_handlers_alone(void)
{
#ifdef ZEND_SIGNALS
    SIGG(reset) = SIGG(check) = false;
#endif
}

/* Reflection sets up only the first thread's globals, so ReflectionReference::getId() would read stale memory here. */
static void clear_reflection_globals(void)
{
    const zend_module_entry *reflection = zend_hash_str_find_ptr(&module_registry, ZEND_STRL("reflection"));
    if (reflection->globals_size && !reflection->globals_ctor) {
        memset(ts_resource(*reflection->globals_id_ptr), 0, reflection->globals_size);
    }
}

void tp_engine_attach_thread(const tp_builtins *shared)
{
    retire_lost_ids();
    ts_resource(0);
    ZEND_TSRMLS_CACHE_UPDATE();
    note_attachment(true);
    builtins.borrowed = shared;
    borrow_builtins();
    limit_recursion_as_in_script();
    leave_signal_handlers_alone();
    clear_reflection_globals();
    /* The time limit is a timer of the whole process: a task's set_time_limit() must not set the script's. */
    zend_ini_entry *time_limit = zend_hash_str_find_ptr(EG(ini_directives), ZEND_STRL("max_execution_time"));
    if (time_limit) {
        time_limit->on_modify = NULL;
    }
}

void tp_engine_detach_thread(void)
{
    return_builtins();
    note_attachment(false);
#if PHP_VERSION_ID >= 80400
    /* Each thread has its own cache for converting floats, and PHP frees only the first thread's. */
    zend_shutdown_strtod();
#endif
    ts_free_thread();
}

#else

void tp_engine_attach_thread(const tp_builtins *shared)
{
    (void)shared;
}

void tp_engine_detach_thread(void)
{
}

#endif

static void disable_opcache(void)
{
    zend_string *name = ZSTR_INIT_LITERAL("opcache.enable", false);
    zend_alter_ini_entry_chars(name, "0", 1, ZEND_INI_SYSTEM, ZEND_INI_STAGE_RUNTIME);
    zend_string_release(name);
}

static bool is_restart_pending(void)
{
    zval status;
    zval with_scripts;
    ZVAL_FALSE(&with_scripts);
    /* OPcache answers only a script whose path starts with this setting. */
    char *script = SG(request_info).path_translated;
    SG(request_info).path_translated = (char *)tp_ini_string("opcache.restrict_api");
    bool has_status = tp_call_builtin("opcache_get_status", &status, 1, &with_scripts);
    SG(request_info).path_translated = script;
    if (!has_status || Z_TYPE(status) != IS_ARRAY) {
        return false;
    }
    zval *pending = zend_hash_str_find(Z_ARR(status), ZEND_STRL("restart_pending"));
    bool is_pending = pending && zend_is_true(pending);
    zval_ptr_dtor(&status);
    return is_pending;
}

/*
 * OPcache restarts at the start of a request if no other process uses its memory, and only recent patch releases also
 * check for other threads. So a worker disables OPcache for a request in which it would restart.
 */
static zend_result start_opcache_without_restart(INIT_FUNC_ARGS)
{
    if (builtins.borrowed && is_restart_pending()) {
        disable_opcache();
    }
    return original_opcache_startup(INIT_FUNC_ARGS_PASSTHRU);
}

bool tp_engine_start_request(void)
{
    tp_heap_begin_request();
    bool guarded = builtins.borrowed && original_reset;
    if (guarded) {
        tp_global_lock(TP_LOCK_OPCACHE);
    }
    bool started = php_request_startup() == SUCCESS;
#ifdef SIGPROF
    /* php_request_startup() unblocks the signal of the script's time limit, which must not reach a worker. */
    sigset_t time_limit;
    sigemptyset(&time_limit);
    sigaddset(&time_limit, SIGPROF);
    if (builtins.borrowed) {
        pthread_sigmask(SIG_BLOCK, &time_limit, NULL);
    }
#endif
    if (guarded) {
        tp_global_unlock(TP_LOCK_OPCACHE);
    }
    return started;
}

static ZEND_NAMED_FUNCTION(guarded_reset)
{
    /* With restrict_api set, opcache_reset() may warn, and a user's error handler must not run under the lock. */
    const char *restriction = tp_ini_string("opcache.restrict_api");
    bool guarded = !*restriction;
    if (guarded) {
        tp_global_lock(TP_LOCK_OPCACHE);
    }
    original_reset(INTERNAL_FUNCTION_PARAM_PASSTHRU);
    if (guarded) {
        tp_global_unlock(TP_LOCK_OPCACHE);
    }
}

void tp_engine_threads_startup(void)
{
    if (!TP_THREAD_SAFE) {
        return;
    }
    original_reset = tp_replace_builtin("opcache_reset", guarded_reset);
    zend_module_entry *opcache = zend_hash_str_find_ptr(&module_registry, ZEND_STRL("zend opcache"));
    if (opcache && opcache->request_startup_func) {
        original_opcache_startup = opcache->request_startup_func;
        opcache->request_startup_func = start_opcache_without_restart;
    }
}
