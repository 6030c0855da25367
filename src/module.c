/* The module's entry: settings, start-up and the ends of requests. */
#include "engine/compat.h"

#include "ext/standard/info.h"
#include "zend_extensions.h"

#include "api/api.h"
#include "base/chaos.h"
#include "base/fork.h"
#include "base/version.h"
#include "code/classes.h"
#include "code/code.h"
#include "code/files.h"
#include "code/manifest.h"
#include "code/partials.h"
#include "code/source.h"
#include "engine/threads.h"
#include "observe/meter.h"
#include "observe/tally.h"
#include "value/shared.h"
#include "worker/served.h"
#include "worker/sleep.h"
#include "submit/environment.h"
#include "api/request.h"
#include "worker/environment.h"
#include "worker/hooks.h"
#include "worker/output.h"
#include "backend/process/child/child.h"
#include "engine/script.h"
#include "worker/signals.h"
#include "code/missing.h"

static ZEND_INI_MH(check_backend)
{
    (void)entry;
    (void)mh_arg1;
    (void)mh_arg2;
    (void)mh_arg3;
    if (zend_string_equals_literal_ci(new_value, "auto") || zend_string_equals_literal_ci(new_value, "threads") ||
        zend_string_equals_literal_ci(new_value, "processes") || zend_string_equals_literal_ci(new_value, "inline")) {
        return SUCCESS;
    }
    if (stage != ZEND_INI_STAGE_DEACTIVATE) {
        zend_error(E_WARNING, "taskpool.backend must be auto, threads, processes or inline, not \"%s\"",
                   ZSTR_VAL(new_value));
    }
    return FAILURE;
}

/* clang-format off */
PHP_INI_BEGIN()
    PHP_INI_ENTRY("taskpool.backend", "auto", PHP_INI_ALL, check_backend)
    PHP_INI_ENTRY("taskpool.metrics_log", "", PHP_INI_ALL, NULL)
    PHP_INI_ENTRY("taskpool.php_binary", "", PHP_INI_SYSTEM, NULL)
    PHP_INI_ENTRY_EX("taskpool.trace_allocations", "0", PHP_INI_ALL, NULL, zend_ini_boolean_displayer_cb)
PHP_INI_END()
/* clang-format on */

static _Atomic bool is_hooked;

/* Runs at the first request, when every other extension has installed its hooks, so that ours run before OPcache's. */
static void hook_once(void)
{
    if (is_hooked) {
        return;
    }
    tp_global_lock(TP_LOCK_POOLS);
    if (!is_hooked) {
        tp_files_startup();
        tp_inherit_startup();
        tp_meter_startup();
        tp_output_startup();
        tp_child_startup();
        is_hooked = true;
    }
    tp_global_unlock(TP_LOCK_POOLS);
}

static zend_result (*next_post_startup)(void);

/* Built-in functions are wrapped now: all are registered, and no thread has copied them yet. */
static zend_result after_startup(void)
{
    zend_result result = next_post_startup ? next_post_startup() : SUCCESS;
    tp_engine_threads_startup();
    tp_environment_startup();
    tp_script_startup();
    tp_signals_startup();
    tp_sleep_startup();
    return result;
}

static PHP_MINIT_FUNCTION(taskpool)
{
    static zend_extension extension = {.name = "taskpool",
                                       .version = TP_VERSION,
                                       .author = "the taskpool authors",
                                       .URL = "",
                                       .copyright = "MIT licence",
                                       .op_array_handler = PHP_VERSION_ID >= 80600 ? tp_partials_on_compiled : NULL,
                                       .op_array_dtor = tp_code_forget};
    if (type == MODULE_TEMPORARY) {
        zend_error(E_CORE_WARNING, "taskpool cannot be loaded with dl(): put extension=taskpool in php.ini");
        return FAILURE;
    }
#ifdef ZTS
    ZEND_TSRMLS_CACHE_UPDATE();
#endif
    REGISTER_INI_ENTRIES();
    tp_fork_startup();
    tp_chaos_configure(getenv("TASKPOOL_CHAOS"));
    /* This cannot be done later, because the JIT copies the interrupt hook's address into its code when it starts. */
    tp_hooks_startup();
    tp_shared_startup();
    tp_manifest_register_observer();
    tp_api_register();
    zend_register_extension(&extension, NULL);
    next_post_startup = zend_post_startup_cb;
    zend_post_startup_cb = after_startup;
    return SUCCESS;
}

static PHP_MSHUTDOWN_FUNCTION(taskpool)
{
    UNREGISTER_INI_ENTRIES();
    tp_output_shutdown();
    tp_meter_shutdown();
    tp_hooks_shutdown();
    tp_signals_shutdown();
    tp_inherit_shutdown();
    tp_files_shutdown();
    tp_tally_shutdown();
    tp_labels_shutdown();
    tp_handles_shutdown();
    return SUCCESS;
}

static PHP_RINIT_FUNCTION(taskpool)
{
    (void)type;
    (void)module_number;
#ifdef ZTS
    ZEND_TSRMLS_CACHE_UPDATE();
#endif
    hook_once();
    tp_files_begin_request(tp_this_worker != NULL);
    tp_script_begin_request();
    tp_api_begin_request();
    return SUCCESS;
}

static PHP_RSHUTDOWN_FUNCTION(taskpool)
{
    (void)type;
    (void)module_number;
    tp_api_end_request();
    tp_environment_end_request();
    tp_served_end_request();
    tp_sources_end_request();
    tp_inherit_end_request();
    tp_missing_end_request();
    tp_environment_end_applying();
    tp_manifest_end_request();
    tp_classes_end_request();
    tp_code_end_request();
    tp_files_end_request();
    tp_engine_threads_end_request();
    return SUCCESS;
}

static ZEND_MODULE_POST_ZEND_DEACTIVATE_D(taskpool)
{
    tp_code_after_request();
    tp_shared_after_request();
    tp_api_after_request();
    return SUCCESS;
}

static PHP_MINFO_FUNCTION(taskpool)
{
    php_info_print_table_start();
    php_info_print_table_row(2, "Version", TP_VERSION);
    php_info_print_table_row(2, "Backends", TP_THREAD_SAFE ? "threads, processes" : "processes");
#ifdef TP_LINUX
    php_info_print_table_row(2, "System calls", "Linux");
#else
    php_info_print_table_row(2, "System calls", "portable");
#endif
#if defined(TP_HIREDIS_TLS)
    php_info_print_table_row(2, "Redis", "hiredis, with TLS");
#elif defined(TP_HIREDIS)
    php_info_print_table_row(2, "Redis", "hiredis, without TLS");
#else
    php_info_print_table_row(2, "Redis", "no");
#endif
#ifdef TP_TESTING
    php_info_print_table_row(2, "Test build", "yes");
#endif
    php_info_print_table_end();
    DISPLAY_INI_ENTRIES();
}

static const zend_module_dep dependencies[] = {ZEND_MOD_REQUIRED("hash") ZEND_MOD_REQUIRED("json")
                                                   ZEND_MOD_REQUIRED("spl") ZEND_MOD_END};

static zend_module_entry taskpool_module_entry = {
    STANDARD_MODULE_HEADER_EX,
    NULL,
    dependencies,
    "taskpool",
    NULL,
    PHP_MINIT(taskpool),
    PHP_MSHUTDOWN(taskpool),
    PHP_RINIT(taskpool),
    PHP_RSHUTDOWN(taskpool),
    PHP_MINFO(taskpool),
    TP_VERSION,
    NO_MODULE_GLOBALS,
    ZEND_MODULE_POST_ZEND_DEACTIVATE_N(taskpool),
    STANDARD_MODULE_PROPERTIES_EX,
};

#ifdef ZTS
ZEND_TSRMLS_CACHE_DEFINE()
#endif

ZEND_DLEXPORT zend_module_entry *get_module(void)
{
    taskpool_module_entry.functions = tp_functions;
    return &taskpool_module_entry;
}
