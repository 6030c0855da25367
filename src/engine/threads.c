#include "engine/threads.h"

#include <signal.h>

#include "php_main.h"

#include "base/fork.h"
#include "base/list.h"

struct tp_builtins {
    uint32_t count;
    zend_function *functions[];
};

static _Thread_local struct {
    const tp_builtins *borrowed;
    tp_builtins *own;
} builtins;

static zif_handler original_reset, opcache_status;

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

/* The JIT embeds the addresses of built-in functions in code that all threads run, but each thread has copies. */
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

/* In a forked child a new thread can get a lost one's id, and TSRM would then tear down that one's engine. */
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

void tp_engine_attach_thread(const tp_builtins *shared)
{
    retire_lost_ids();
    ts_resource(0);
    ZEND_TSRMLS_CACHE_UPDATE();
    note_attachment(true);
    builtins.borrowed = shared;
    borrow_builtins();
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

#if PHP_VERSION_ID >= 80400

static _Atomic bool restart_pending;
static void (*next_restart_hook)(int reason);

static void on_restart_scheduled(int reason)
{
    restart_pending = true;
    if (next_restart_hook) {
        next_restart_hook(reason);
    }
}

void tp_engine_guard_opcache(void)
{
}

#else

static const bool restart_pending = false;

/* OPcache's request start-up comes after ours, and skips the restart when it is disabled. */
void tp_engine_guard_opcache(void)
{
    const char *restriction = tp_ini_string("opcache.restrict_api");
    if (!builtins.borrowed || !opcache_status || *restriction) {
        return;
    }
    zval status;
    zval with_scripts;
    ZVAL_FALSE(&with_scripts);
    tp_call_builtin("opcache_get_status", &status, 1, &with_scripts);
    zval *pending = Z_TYPE(status) == IS_ARRAY ? zend_hash_str_find(Z_ARR(status), ZEND_STRL("restart_pending")) : NULL;
    if (pending && zend_is_true(pending)) {
        disable_opcache();
    }
    zval_ptr_dtor(&status);
}

#endif

bool tp_engine_start_request(void)
{
    bool guarded = builtins.borrowed && original_reset;
    if (guarded) {
        tp_global_lock(TP_LOCK_OPCACHE);
        if (restart_pending) {
            disable_opcache();
        }
    }
    bool started = php_request_startup() == SUCCESS;
#ifdef SIGPROF
    /* That has unblocked the signal of the script's time limit, which is not meant for a worker. */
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
    /* It can only warn, and so reach a user's error handler, when it is not going to reset. */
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
    zend_function *status = zend_hash_str_find_ptr(CG(function_table), ZEND_STRL("opcache_get_status"));
    opcache_status = status ? status->internal_function.handler : NULL;
#if PHP_VERSION_ID >= 80400
    next_restart_hook = zend_accel_schedule_restart_hook;
    zend_accel_schedule_restart_hook = on_restart_scheduled;
#endif
}
