#include "api/pool_options.h"

#include "base/cpus.h"
#include "observe/log.h"
#include "worker/around.h"
#include "value/whole.h"
#include "submit/environment.h"
#include "backend/backend.h"
#include "submit/own_pool.h"
#include "worker/settings.h"

enum {
    WORKERS = 1,
    QUEUE_SIZE,
    BOOTSTRAP,
    MEMORY_LIMIT,
    MAX_TASKS,
    MAX_HEAP,
    TEARDOWN,
    INI,
    BACKEND,
    CONCURRENCY,
    MIN_WORKERS,
    IDLE_TIMEOUT,
    CONTEXT,
    AROUND,
};

#define DEFAULT_IDLE_TIMEOUT 30.0

static bool check_elasticity(tp_pool_options *options, const bool *is_null)
{
    tp_time unused = 0;
    zend_long most = is_null[WORKERS] ? TP_MAX_WORKERS : options->workers;
    options->has_min_workers = !is_null[MIN_WORKERS];
    if (options->has_min_workers && (options->min_workers < 0 || options->min_workers > most)) {
        zend_argument_value_error(MIN_WORKERS, "must be between 0 and " ZEND_LONG_FMT "%s", most,
                                  is_null[WORKERS] ? "" : " ($workers)");
        return false;
    }
    return tp_parse_timeout(IDLE_TIMEOUT, options->idle_timeout, false, &unused);
}

static bool check_numbers(tp_pool_options *options, const bool *is_null)
{
    if (!is_null[WORKERS] && (options->workers < 1 || options->workers > TP_MAX_WORKERS)) {
        zend_argument_value_error(WORKERS, "must be between 1 and %d", TP_MAX_WORKERS);
        return false;
    }
    if (options->concurrency < 1 || options->concurrency > TP_MAX_LANES) {
        zend_argument_value_error(CONCURRENCY, "must be between 1 and %d", TP_MAX_LANES);
        return false;
    }
    options->queue_size = is_null[QUEUE_SIZE] ? TP_QUEUE_UNBOUNDED : options->queue_size;
    return tp_require_at_least(QUEUE_SIZE, options->queue_size, false, 0) &&
           tp_require_at_least(MEMORY_LIMIT, options->memory_limit, is_null[MEMORY_LIMIT], ZEND_MM_CHUNK_SIZE) &&
           tp_require_at_least(MAX_TASKS, options->max_tasks, is_null[MAX_TASKS], 1) &&
           tp_require_at_least(MAX_HEAP, options->max_heap, is_null[MAX_HEAP], 1) && check_elasticity(options, is_null);
}

bool tp_require_callable_with(uint32_t argument, zend_object *closure, uint32_t count)
{
    uint32_t required = closure ? tp_closure_of(closure)->function.common.required_num_args : 0;
    if (required > count) {
        zend_argument_value_error(argument, "is called with %" PRIu32 " arguments, but requires %" PRIu32, count,
                                  required);
    }
    return required <= count;
}

bool tp_pool_options_parse(zend_execute_data *execute_data, tp_pool_options *options)
{
    bool is_null[] = {[WORKERS] = true,   [QUEUE_SIZE] = true, [MEMORY_LIMIT] = true,
                      [MAX_TASKS] = true, [MAX_HEAP] = true,   [MIN_WORKERS] = true};
    zend_object *bootstrap = NULL;
    zend_object *teardown = NULL;
    zend_object *around = NULL;
    zend_string *file = NULL;
    *options = (tp_pool_options){.concurrency = 1, .idle_timeout = DEFAULT_IDLE_TIMEOUT};
    ZEND_PARSE_PARAMETERS_START(0, AROUND)
    Z_PARAM_OPTIONAL
    Z_PARAM_LONG_OR_NULL(options->workers, is_null[WORKERS])
    Z_PARAM_LONG_OR_NULL(options->queue_size, is_null[QUEUE_SIZE])
    Z_PARAM_OBJ_OF_CLASS_OR_STR_OR_NULL(bootstrap, zend_ce_closure, file)
    Z_PARAM_LONG_OR_NULL(options->memory_limit, is_null[MEMORY_LIMIT])
    Z_PARAM_LONG_OR_NULL(options->max_tasks, is_null[MAX_TASKS])
    Z_PARAM_LONG_OR_NULL(options->max_heap, is_null[MAX_HEAP])
    Z_PARAM_OBJ_OF_CLASS_OR_NULL(teardown, zend_ce_closure)
    Z_PARAM_ARRAY_HT(options->ini)
    Z_PARAM_OBJ_OF_CLASS(options->backend, tp_classes.backend)
    Z_PARAM_LONG(options->concurrency)
    Z_PARAM_LONG_OR_NULL(options->min_workers, is_null[MIN_WORKERS])
    Z_PARAM_DOUBLE(options->idle_timeout)
    Z_PARAM_OBJ_OF_CLASS_OR_NULL(options->context, zend_ce_closure)
    Z_PARAM_OBJ_OF_CLASS_OR_NULL(around, zend_ce_closure)
    ZEND_PARSE_PARAMETERS_END_EX(return false);
    if (bootstrap) {
        ZVAL_OBJ(&options->bootstrap, bootstrap);
    } else if (file) {
        ZVAL_STR(&options->bootstrap, file);
    }
    if (teardown) {
        ZVAL_OBJ(&options->teardown, teardown);
    }
    if (around) {
        ZVAL_OBJ(&options->around, around);
    }
    return tp_require_callable_with(CONTEXT, options->context, 0) &&
           tp_require_callable_with(AROUND, around, tp_around_argument_count(around)) &&
           check_numbers(options, is_null);
}

static const tp_backend *choose_backend(zend_object *backend)
{
    const char *setting = tp_ini_string("taskpool.backend");
    bool is_auto = !backend || tp_enum_is(backend, "Auto");
    if (!is_auto && tp_enum_is(backend, "Remote")) {
        zend_value_error("Backend::Remote cannot be chosen: it is the backend of a pool from Pool::connect()");
        return NULL;
    }
    if (is_auto ? strcasecmp(setting, "inline") == 0 : tp_enum_is(backend, "Inline")) {
        return &tp_inline_backend;
    }
    bool wants_threads = is_auto ? strcasecmp(setting, "threads") == 0 : tp_enum_is(backend, "Threads");
    if (wants_threads && !TP_THREAD_SAFE) {
        zend_throw_error(NULL,
                         "Backend::Threads needs a thread-safe (ZTS) PHP: install one, such as the php:zts Docker "
                         "image or a build with --enable-zts, or use Backend::Processes");
        return NULL;
    }
    bool has_threads = wants_threads || (is_auto && TP_THREAD_SAFE && strcasecmp(setting, "processes") != 0);
    return has_threads ? &tp_thread_backend : &tp_process_backend;
}

static bool write_ini(tp_buffer *out, HashTable *ini)
{
    zend_string *name = NULL;
    zval *value = NULL;
    ZEND_HASH_FOREACH_STR_KEY_VAL (ini, name, value) {
        ZVAL_DEREF(value);
        if (!name) {
            zend_argument_value_error(INI, "must have ini settings as its keys, not numbers");
            return false;
        }
        if (!zend_hash_exists(EG(ini_directives), name)) {
            zend_argument_value_error(INI, "must have ini settings as its keys, and \"%s\" is none", ZSTR_VAL(name));
            return false;
        }
        if (Z_TYPE_P(value) > IS_STRING || zend_string_equals_literal(name, "max_execution_time")) {
            zend_argument_value_error(INI,
                                      Z_TYPE_P(value) > IS_STRING ? "must give \"%s\" a scalar value"
                                                                  : "cannot set \"%s\": use a Task's timeout",
                                      ZSTR_VAL(name));
            return false;
        }
        zend_string *text = zval_get_string(value);
        tp_buffer_put_string(out, name);
        tp_buffer_put_string(out, text);
        zend_string_release(text);
    }
    ZEND_HASH_FOREACH_END();
    return true;
}

/* Takes `resolved`. The links in the given path are kept, since reload() must follow them anew. */
static zend_string *keep_links(zend_string *given, zend_string *resolved)
{
    char buffer[MAXPATHLEN];
    bool is_absolute = IS_ABSOLUTE_PATH(ZSTR_VAL(given), ZSTR_LEN(given));
    zend_string *path = is_absolute || !VCWD_GETCWD(buffer, sizeof(buffer))
                            ? zend_string_copy(given)
                            : zend_strpprintf(0, "%s%c%s", buffer, DEFAULT_SLASH, ZSTR_VAL(given));
    /* A relative path may have been found through the include path instead. */
    bool is_same_file =
        is_absolute || (VCWD_REALPATH(ZSTR_VAL(path), buffer) && strcmp(buffer, ZSTR_VAL(resolved)) == 0);
    zend_string_release(is_same_file ? resolved : path);
    return is_same_file ? path : resolved;
}

zend_string *tp_find_bootstrap_file(uint32_t argument, zend_string *given)
{
    php_stream_statbuf status;
    zend_string *path = strlen(ZSTR_VAL(given)) == ZSTR_LEN(given) ? zend_resolve_path(given) : NULL;
    path = path ? keep_links(given, path) : zend_string_copy(given);
    bool exists = strlen(ZSTR_VAL(path)) == ZSTR_LEN(path) &&
                  php_stream_stat_path_ex(ZSTR_VAL(path), PHP_STREAM_URL_STAT_QUIET, &status, NULL) == 0 &&
                  S_ISREG(status.sb.st_mode);
    if (exists) {
        return path;
    }
    zend_argument_value_error(argument, "must be a closure or a file, and the file \"%s\" does not exist",
                              ZSTR_VAL(given));
    zend_string_release(path);
    return NULL;
}

static bool write_file(tp_draft *draft, zend_string *given)
{
    zval value;
    zend_string *path = tp_find_bootstrap_file(BOOTSTRAP, given);
    if (!path) {
        return false;
    }
    ZVAL_STR(&value, path);
    tp_pack(draft, &(tp_packing){.value = &value});
    zend_string_release(path);
    return true;
}

static bool write_code(tp_draft *draft, zval *code, const char *name, size_t *offset)
{
    if (Z_ISUNDEF_P(code)) {
        return true;
    }
    *offset = draft->bytes.size;
    if (Z_TYPE_P(code) == IS_STRING) {
        return write_file(draft, Z_STR_P(code));
    }
    tp_packing packing = {.value = code, .mode = TP_ENCODE_TASK, .name = name};
    bool packed = tp_pack(draft, &packing);
    tp_throw_transfer_error(packing.problem);
    return packed;
}

static tp_blob *pack_settings(tp_pool_options *options)
{
    tp_pool_settings settings = {.max_tasks = options->max_tasks,
                                 .max_heap = options->max_heap,
                                 .concurrency = (size_t)TP_MAX(options->concurrency, 1)};
    tp_draft draft;
    tp_draft_init(&draft, TP_MEM_CODE);
    TP_BUFFER_PUT_VALUE(&draft.bytes, settings);
    bool written = !options->ini || write_ini(&draft.bytes, options->ini);
    if (options->memory_limit) {
        char digits[MAX_LENGTH_OF_LONG];
        (void)snprintf(digits, sizeof(digits), ZEND_LONG_FMT, options->memory_limit);
        tp_buffer_put_text(&draft.bytes, tp_text_of("memory_limit"));
        tp_buffer_put_text(&draft.bytes, tp_text_of(digits));
    }
    tp_buffer_put_varint(&draft.bytes, 0);
    if (!written || !write_code(&draft, &options->bootstrap, "$bootstrap", &settings.bootstrap) ||
        !write_code(&draft, &options->teardown, "$teardown", &settings.teardown) ||
        !write_code(&draft, &options->around, "$around", &settings.around) ||
        !write_code(&draft, &options->factory, "$factory", &settings.factory)) {
        tp_draft_clear(&draft);
        return NULL;
    }
    memcpy(draft.bytes.bytes, &settings, sizeof(settings));
    return tp_draft_seal_blob(&draft, 0);
}

/* The descriptor is -1 if no log is wanted. */
static bool open_log(int *descriptor)
{
    const zend_ini_entry *setting = zend_hash_str_find_ptr(EG(ini_directives), ZEND_STRL("taskpool.metrics_log"));
    const zend_string *path = setting->value;
    const char *problem = NULL;
    *descriptor = -1;
    if (!path || !ZSTR_LEN(path)) {
        return true;
    }
    if (strlen(ZSTR_VAL(path)) != ZSTR_LEN(path)) {
        problem = "its name holds a null byte";
    } else if (php_check_open_basedir_ex(ZSTR_VAL(path), false) != 0) {
        problem = "it is outside open_basedir";
    } else if ((*descriptor = tp_log_open(ZSTR_VAL(path))) < 0) {
        problem = strerror(errno);
    }
    if (problem) {
        zend_throw_error(NULL, "taskpool.metrics_log: \"%s\" cannot be opened: %s", ZSTR_VAL(path), problem);
    }
    return !problem;
}

tp_hold *tp_pool_options_start(tp_pool_options *options)
{
    const tp_backend *backend = choose_backend(options->backend);
    tp_blob *settings = backend ? pack_settings(options) : NULL;
    tp_environment_recheck_autoloaders();
    tp_handle *environment = settings ? tp_environment_current() : NULL;
    int log = -1;
    if (!environment || (Z_ISUNDEF(options->factory) && !open_log(&log))) {
        tp_blob_release(settings);
        tp_throw_out_of_memory();
        return NULL;
    }
    unsigned workers = options->workers ? (unsigned)options->workers : tp_cpu_count();
    unsigned min_workers = (unsigned)options->min_workers;
    workers = TP_MIN(TP_MAX(workers, min_workers), TP_MAX_WORKERS);
    return tp_own_pool_start(&(tp_pool_plan){.backend = backend,
                                             .settings = settings,
                                             .environment = environment,
                                             .worker_count = workers,
                                             .is_elastic = options->has_min_workers && min_workers < workers &&
                                                           backend != &tp_inline_backend,
                                             .min_workers = min_workers,
                                             .idle_timeout = tp_duration(options->idle_timeout),
                                             .queue_size = options->queue_size,
                                             .log = log});
}
