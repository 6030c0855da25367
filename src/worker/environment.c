/* The worker's side of environment.h. Only what the submitter changed is applied, so a worker keeps its own changes. */
#include "worker/environment.h"

#include "ext/standard/basic_functions.h"
#include "ext/standard/php_filestat.h"

#include "code/files.h"
#include "code/manifest.h"
#include "value/whole.h"
#include "worker/wrappers.h"
#include "worker/state_apply.h"
#include "code/missing.h"

static _Thread_local struct {
    tp_blob *environment, *latest, *declarations, *autoloaders;
    /*
     * In order: the ids of the applied declarations, the names of the inherited constants, the inherited ini pairs, the
     * pool's own ini pairs, and the autoloaders that this module registered.
     */
    HashTable *applied, *constants, *ini, *overrides, *registered;
    tp_text zone, directory;
    bool owes_code, owes_state, has_left_root;
} applied;

/* Unlike the above, this outlasts the request. */
static _Thread_local bool has_lived_before;

/* Reads what put_optional() in submit/environment.c wrote. On failure, `*problem` is always set. */
static bool read_optional(tp_cursor *cursor, zval *value, zend_string **problem)
{
    size_t size = 0;
    TP_CURSOR_READ_VALUE(cursor, size);
    if (!size) {
        *problem = tp_cursor_string(cursor);
        return false;
    }
    tp_cursor packed = *cursor;
    cursor->at += size;
    *problem = NULL;
    if (value && !EG(exception) && tp_unpack(&packed, value, problem)) {
        return true;
    }
    if (EG(exception) && value && instanceof_function(EG(exception)->ce, zend_ce_throwable)) {
        zend_clear_exception();
    }
    *problem = *problem ? *problem : ZSTR_INIT_LITERAL("its value could not be made in the worker", false);
    return false;
}

static void define_constants(tp_cursor *cursor)
{
    for (tp_text name; (name = tp_cursor_text(cursor)).size;) {
        zend_constant constant = {.name = tp_string_of_text(name)};
        zend_string *problem = NULL;
        bool is_new = !zend_get_constant_ex(constant.name, NULL, ZEND_FETCH_CLASS_SILENT) && !EG(exception);
        if (read_optional(cursor, is_new ? &constant.value : NULL, &problem)) {
            zend_hash_add_empty_element(applied.constants, constant.name);
            ZEND_CONSTANT_SET_FLAGS(&constant, 0, PHP_USER_CONSTANT);
            zend_register_constant(&constant);
            continue;
        }
        zend_string_release(constant.name);
        if (is_new) {
            tp_missing_note(name, problem);
        } else {
            zend_string_release(problem);
        }
    }
}

static bool is_applied(uint64_t id)
{
    return !id || zend_hash_index_exists(applied.applied, id);
}

/* Returns the blobs of the chain that have not been applied, oldest first. `newest` keeps them alive. */
static HashTable *new_declarations(tp_blob *newest)
{
    HashTable *found = zend_new_array(0);
    TP_STACK(tp_blob *) path = {0};
    *TP_STACK_PUSH(path) = newest;
    while (path.count) {
        tp_blob *blob = *TP_STACK_TOP(path);
        tp_cursor cursor = tp_message_cursor(&blob->message);
        uint64_t previous = tp_cursor_handle_id(&cursor);
        uint64_t inherited = tp_cursor_handle_id(&cursor);
        tp_blob *earlier = tp_blob_acquire(!is_applied(previous) ? previous : is_applied(inherited) ? 0 : inherited);
        if (earlier) {
            *TP_STACK_PUSH(path) = earlier;
            tp_blob_release(earlier);
        } else {
            path.count--;
            zend_hash_index_add_empty_element(applied.applied, blob->handle.id);
            zend_hash_next_index_insert_ptr(found, blob);
        }
    }
    TP_STACK_FREE(path);
    return found;
}

static void apply_declarations(uint64_t id)
{
    tp_blob *newest = is_applied(id) ? NULL : tp_blob_acquire(id);
    if (!newest) {
        return;
    }
    tp_blob_release(applied.declarations);
    applied.declarations = newest;
    HashTable *blobs = new_declarations(newest);
    const tp_blob *blob = NULL;
    ZEND_HASH_FOREACH_PTR (blobs, blob) {
        tp_cursor cursor = {tp_message_bytes(&blob->message) + 2 * sizeof(uint64_t)};
        size_t constants_size = 0;
        TP_CURSOR_READ_VALUE(&cursor, constants_size);
        tp_manifest_apply(&(tp_cursor){cursor.at + constants_size});
        if (EG(exception)) {
            break;
        }
        define_constants(&cursor);
    }
    ZEND_HASH_FOREACH_END();
    zend_array_destroy(blobs);
}

static void call_with(const char *function, zval *argument)
{
    zval result;
    if (tp_call_builtin(function, &result, 1, argument)) {
        zval_ptr_dtor(&result);
    }
}

/* [$object, 'method'] may name a private method, which only a closure lets us register. */
static void close_over_method(zval *autoloader)
{
    zval *owner = Z_TYPE_P(autoloader) == IS_ARRAY ? zend_hash_index_find(Z_ARR_P(autoloader), 0) : NULL;
    if (!owner) {
        return;
    }
    bool is_object = Z_TYPE_P(owner) == IS_OBJECT;
    zend_class_entry *class = is_object ? Z_OBJCE_P(owner) : zend_lookup_class(Z_STR_P(owner));
    zend_string *name = Z_STR_P(zend_hash_index_find(Z_ARR_P(autoloader), 1));
    zend_function *method = class ? zend_hash_find_ptr_lc(&class->function_table, name) : NULL;
    if (method && !(method->common.fn_flags & ZEND_ACC_PUBLIC)) {
        zval closure;
        tp_closure_create_for_method(&closure, method, class, is_object ? Z_OBJ_P(owner) : NULL);
        zval_ptr_dtor(autoloader);
        ZVAL_COPY_VALUE(autoloader, &closure);
    }
}

static void register_autoloaders(tp_cursor cursor)
{
    for (uint64_t left = tp_cursor_varint(&cursor); left && !EG(exception); left--) {
        zval autoloader;
        zend_string *problem = NULL;
        if (!read_optional(&cursor, &autoloader, &problem)) {
            tp_missing_note(tp_text_of(TP_ANY_CLASS), problem);
            continue;
        }
        close_over_method(&autoloader);
        if (zend_is_callable(&autoloader, 0, NULL)) {
            call_with("spl_autoload_register", &autoloader);
            zend_hash_next_index_insert_new(applied.registered, &autoloader);
        } else {
            zval_ptr_dtor(&autoloader);
        }
    }
}

static void apply_autoloaders(uint64_t id)
{
    tp_blob *autoloaders = applied.autoloaders && applied.autoloaders->handle.id == id ? NULL : tp_blob_acquire(id);
    if (!autoloaders) {
        return;
    }
    zval *old = NULL;
    ZEND_HASH_FOREACH_VAL (applied.registered, old) {
        call_with("spl_autoload_unregister", old);
    }
    ZEND_HASH_FOREACH_END();
    zend_hash_clean(applied.registered);
    tp_blob_release(applied.autoloaders);
    applied.autoloaders = autoloaders;
    register_autoloaders(tp_message_cursor(&autoloaders->message));
}

static void apply_code(const tp_blob *environment)
{
    tp_cursor cursor = tp_message_cursor(&environment->message);
    tp_this_worker->stopper.is_inheriting = true;
    apply_declarations(tp_cursor_handle_id(&cursor));
    if (!EG(exception)) {
        apply_autoloaders(tp_cursor_handle_id(&cursor));
        tp_manifest_declare_aliases();
    }
    tp_this_worker->stopper.is_inheriting = false;
    tp_this_worker->is_half_set_up |= EG(exception) && instanceof_function(EG(exception)->ce, zend_ce_throwable);
}

static HashTable *read_pairs(tp_cursor *cursor)
{
    HashTable *pairs = zend_new_array(0);
    for (tp_text name; (name = tp_cursor_text(cursor)).size;) {
        zval value;
        ZVAL_STR(&value, tp_cursor_string(cursor));
        zend_hash_str_update(pairs, name.bytes, name.size, &value);
    }
    return pairs;
}

static bool set_ini(zend_string *name, zval *value)
{
    return zend_alter_ini_entry_ex(name, Z_STR_P(value), ZEND_INI_USER, ZEND_INI_STAGE_RUNTIME, true) == SUCCESS;
}

static void apply_ini(tp_cursor *cursor)
{
    HashTable *wanted = read_pairs(cursor);
    zend_string *name = NULL;
    zval *value = NULL;
    ZEND_HASH_FOREACH_STR_KEY_VAL (wanted, name, value) {
        zval *before = zend_hash_find(applied.ini, name);
        if (!zend_hash_exists(applied.overrides, name) && !(before && zend_is_identical(before, value))) {
            set_ini(name, value);
        }
    }
    ZEND_HASH_FOREACH_END();
    ZEND_HASH_FOREACH_STR_KEY (applied.ini, name) {
        if (!zend_hash_exists(applied.overrides, name) && !zend_hash_exists(wanted, name)) {
            zend_restore_ini_entry(name, ZEND_INI_STAGE_RUNTIME);
        }
    }
    ZEND_HASH_FOREACH_END();
    zend_array_destroy(applied.ini);
    applied.ini = wanted;
}

static void call_if_changed(const char *function, tp_text *applied, tp_text wanted)
{
    if (wanted.size &&
        (!applied->bytes || wanted.size != applied->size || memcmp(wanted.bytes, applied->bytes, wanted.size) != 0)) {
        zval argument;
        ZVAL_STR(&argument, tp_string_of_text(wanted));
        call_with(function, &argument);
        zval_ptr_dtor(&argument);
    }
    *applied = wanted;
}

static void apply_settings(tp_worker *worker, const tp_blob *environment)
{
    tp_cursor cursor = {tp_message_bytes(&environment->message) + 2 * sizeof(uint64_t)};
    tp_state_set_wanted(&cursor);
    tp_text zone = tp_cursor_text(&cursor);
    char directory[MAXPATHLEN];
    worker->is_quiet = true;
    /*
     * A new worker usually has the right directory and time zone already, and setting them costs a tenth of its start.
     */
    if (!applied.directory.bytes && VCWD_GETCWD(directory, sizeof(directory))) {
        applied.directory = tp_text_of(directory);
    }
    call_if_changed("chdir", &applied.directory, tp_cursor_text(&cursor));
    apply_ini(&cursor);
    if (!applied.zone.bytes) {
        applied.zone = tp_text_of(tp_ini_string("date.timezone"));
    }
    if (!zend_hash_str_exists(applied.overrides, ZEND_STRL("date.timezone"))) {
        call_if_changed("date_default_timezone_set", &applied.zone, zone);
    }
    applied.zone = zone;
    worker->is_quiet = false;
    worker->traces_allocations = tp_ini_flag("taskpool.trace_allocations");
}

static void catch_up(void);

static void apply_state(tp_worker *worker)
{
    /* Once the worker has the submitter's code, applying state can load a class, and a stop must not interrupt that. */
    worker->stopper.is_inheriting = !applied.owes_code;
    applied.owes_state = !tp_state_apply(!applied.owes_code);
    worker->stopper.is_inheriting = false;
}

/*
 * Composer's files run between two rounds of applying state: they need the plain state, may overwrite some of it, and
 * provide the classes that the rest of it needs.
 */
static void apply_code_and_state(tp_worker *worker)
{
    applied.owes_code = false;
    tp_missing_set_catch_up(catch_up);
    tp_state_begin_watch(TP_CODE_IS_REPEATED);
    apply_code(applied.environment);
    tp_state_end_watch();
    apply_state(worker);
}

static void apply_without_code(tp_worker *worker, tp_handle *environment)
{
    tp_blob *before = applied.environment;
    if (environment && environment != tp_blob_handle(before)) {
        applied.environment = (tp_blob *)tp_handle_retain(environment);
        applied.owes_code = true;
        apply_settings(worker, applied.environment);
        tp_blob_release(before);
        apply_state(worker);
    }
}

/* The submitter may have changed any file since an earlier task looked at it, or pointed a link elsewhere. */
static void forget_files(void)
{
    if (TP_UNLIKELY(BG(CurrentStatFile) || BG(CurrentLStatFile) || realpath_cache_size())) {
        php_clear_stat_cache(true, NULL, 0);
    }
}

/* The blob is stored in `applied`, so that a bailout does not leak it. */
static tp_blob *fetch_latest(tp_link *link)
{
    tp_blob_release(applied.latest);
    return applied.latest = (tp_blob *)link->calls->latest_environment(link);
}

void tp_environment_leave_root_if_told(tp_worker *worker)
{
    if (TP_LIKELY(!atomic_load(&worker->link->control->has_left_root)) || applied.has_left_root) {
        return;
    }
    applied.has_left_root = true;
    if (!tp_is_worker_thread() && fetch_latest(worker->link)) {
        tp_state_apply_identity((tp_cursor){tp_message_bytes(&applied.latest->message) + 2 * sizeof(uint64_t)});
    }
}

void tp_environment_apply(tp_worker *worker, tp_handle *environment, bool with_code)
{
    if (TP_UNLIKELY(environment != tp_blob_handle(applied.environment))) {
        apply_without_code(worker, environment);
    }
    tp_environment_leave_root_if_told(worker);
    if (TP_UNLIKELY(applied.owes_state || (applied.owes_code && with_code)) && !EG(exception)) {
        apply_code_and_state(worker);
    }
    forget_files();
}

static void catch_up(void)
{
    if (!tp_this_worker->stopper.is_inheriting && fetch_latest(tp_request_worker()->link) &&
        applied.latest != applied.environment) {
        apply_code(applied.latest);
    }
}

/* OPcache remembers how it resolved a path, but after reload() a symbolic link may point to a new release. */
static void have_opcache_follow_links(const tp_worker *worker)
{
    if (has_lived_before || atomic_load(&worker->link->control->was_reloaded)) {
        zend_string *name = ZSTR_INIT_LITERAL("opcache.revalidate_path", false);
        zend_alter_ini_entry_chars(name, "1", 1, ZEND_INI_USER, ZEND_INI_STAGE_RUNTIME);
        zend_string_release(name);
    }
    has_lived_before = true;
}

void tp_environment_apply_first(tp_worker *worker)
{
    tp_cursor cursor = {tp_message_bytes(&worker->link->settings->message) + sizeof(tp_pool_settings)};
    zend_string *name = NULL;
    zval *value = NULL;
    applied.applied = zend_new_array(0);
    applied.constants = zend_new_array(0);
    applied.ini = zend_new_array(0);
    applied.registered = zend_new_array(0);
    applied.overrides = read_pairs(&cursor);
    worker->is_half_set_up = false;
    tp_state_begin_applying();
    have_opcache_follow_links(worker);
    worker->is_quiet = true;
    ZEND_HASH_FOREACH_STR_KEY_VAL (applied.overrides, name, value) {
        if (!set_ini(name, value) && !EG(exception)) {
            zend_value_error("PHP refused the setting %s=%s", ZSTR_VAL(name), Z_STRVAL_P(value));
        }
    }
    ZEND_HASH_FOREACH_END();
    worker->is_quiet = false;
    if (!EG(exception)) {
        apply_without_code(worker, tp_blob_handle(fetch_latest(worker->link)));
    }
    if (!EG(exception) && applied.owes_code &&
        (worker->settings.bootstrap || worker->settings.teardown || worker->settings.factory)) {
        apply_code_and_state(worker);
    }
    forget_files();
}

void tp_environment_apply_startup(void)
{
    tp_wrappers_startup();
    tp_before_opening_file = tp_state_apply_wrapper_of;
}

tp_handle *tp_environment_inherited_declarations(void)
{
    return tp_blob_handle(applied.declarations);
}

bool tp_environment_is_repeated_constant(const zend_string *message)
{
    static const char start[] = "Constant ";
    const char *end = strstr(ZSTR_VAL(message), " already defined");
    const char *name = ZSTR_VAL(message) + strlen(start);
    return applied.constants && end && end > name && strncmp(ZSTR_VAL(message), start, strlen(start)) == 0 &&
           zend_hash_str_del(applied.constants, name, (size_t)(end - name)) == SUCCESS;
}

void tp_environment_end_applying(void)
{
    HashTable *tables[] = {applied.applied, applied.constants, applied.ini, applied.overrides, applied.registered};
    tp_blob *blobs[] = {applied.environment, applied.latest, applied.autoloaders, applied.declarations};
    memset(&applied, 0, sizeof(applied));
    tp_state_end_applying();
    for (size_t i = 0; i < TP_COUNT_OF(tables); i++) {
        if (tables[i]) {
            zend_array_destroy(tables[i]);
        }
    }
    for (size_t i = 0; i < TP_COUNT_OF(blobs); i++) {
        tp_blob_release(blobs[i]);
    }
}
