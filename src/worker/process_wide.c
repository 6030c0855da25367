#include "worker/process_wide.h"

#include "ext/standard/basic_functions.h"

#include "base/fork.h"
#include "worker/worker.h"

#ifndef LC_MESSAGES
#define LC_MESSAGES LC_TIME
#endif

/* PHP warns of a name of this length. */
#define LONG_LOCALE_NAME 255
#define NO_MASK (-1)

const int tp_locale_categories[] = {
    LC_CTYPE, LC_NUMERIC, LC_TIME,    LC_COLLATE,   LC_MONETARY,    LC_MESSAGES,
#ifdef __GLIBC__
    LC_PAPER, LC_NAME,    LC_ADDRESS, LC_TELEPHONE, LC_MEASUREMENT, LC_IDENTIFICATION,
#endif
};

/* A variable that a worker thread has set. An empty buffer stands for no value. */
typedef struct {
    tp_list_node node;
    tp_buffer name, script_value;
    /* "NAME=value", which the process's environment points into. */
    tp_buffer setting;
} changed_variable;

/* Guarded by TP_LOCK_PROCESS_WIDE. */
static struct {
    /* The number of requests that have postponed restoring. The script's values are put back when it falls to 0. */
    unsigned postponing_count;
    /* The script's values of what workers have set. */
    tp_list variables;
    tp_buffer locales[TP_LOCALE_CATEGORY_COUNT];
    int mask;
    /* The umask as last seen. */
    int current_mask;
} shared = {.mask = NO_MASK, .current_mask = 077};

static _Thread_local bool is_postponing;
static zif_handler original_putenv, original_setlocale;

static bool is_repeating_script(void)
{
    return tp_is_worker_thread() && tp_this_worker->stopper.is_inheriting;
}

static void postpone_restoring(void)
{
    shared.postponing_count += !is_postponing;
    is_postponing = true;
}

static const char *string_in(const tp_buffer *buffer)
{
    return (const char *)buffer->bytes;
}

static tp_buffer copy_of(const char *string)
{
    tp_buffer copy = tp_buffer_empty(TP_MEM_SCHEDULER);
    tp_buffer_put(&copy, string, string ? strlen(string) + 1 : 0);
    return copy;
}

#ifndef PHP_WIN32

static void note_new_value(const changed_variable *variable)
{
    if (strcmp(string_in(&variable->name), "TZ") == 0) {
        tzset();
    }
}

/* Not inlined, since GCC would then warn that a caller's zend_try may overwrite the loop's variable. */
static zend_never_inline changed_variable *find_variable(tp_text name)
{
    TP_LIST_FOREACH (&shared.variables, node) {
        changed_variable *variable = (changed_variable *)node;
        if (variable->name.size == name.size + 1 && memcmp(variable->name.bytes, name.bytes, name.size) == 0) {
            return variable;
        }
    }
    return NULL;
}

static void forget_variable(changed_variable *variable)
{
    tp_list_remove(&shared.variables, &variable->node);
    tp_buffer_free(&variable->name);
    tp_buffer_free(&variable->script_value);
    tp_buffer_free(&variable->setting);
    tp_free(TP_MEM_SCHEDULER, variable, sizeof(*variable));
}

static void put_variable_back(changed_variable *variable)
{
    tsrm_env_lock();
    if (variable->script_value.size) {
        setenv(string_in(&variable->name), string_in(&variable->script_value), true);
    } else {
        unsetenv(string_in(&variable->name));
    }
    note_new_value(variable);
    tsrm_env_unlock();
    forget_variable(variable);
}

static changed_variable *add_variable(tp_text name)
{
    changed_variable *variable = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*variable));
    variable->name = variable->setting = tp_buffer_empty(TP_MEM_SCHEDULER);
    tp_buffer_put(&variable->name, name.bytes, name.size);
    tp_buffer_put_byte(&variable->name, '\0');
    if (variable->name.failed) {
        tp_buffer_free(&variable->name);
        tp_free(TP_MEM_SCHEDULER, variable, sizeof(*variable));
        return NULL;
    }
    tsrm_env_lock();
    variable->script_value = copy_of(getenv(string_in(&variable->name)));
    tsrm_env_unlock();
    tp_list_append(&shared.variables, &variable->node);
    return variable;
}

/* Uses putenv(), because setenv() never frees a value. */
static bool set_variable(changed_variable *variable, const char *setting)
{
    bool has_value = strchr(setting, '=') != NULL;
    tp_buffer copy = copy_of(has_value ? setting : NULL);
    tsrm_env_lock();
    bool is_set = !copy.failed && (has_value ? putenv((char *)copy.bytes) : unsetenv(setting)) == 0;
    note_new_value(variable);
    tsrm_env_unlock();
    tp_buffer_free(is_set ? &variable->setting : &copy);
    if (is_set) {
        variable->setting = copy;
    }
    if (!variable->setting.size && !variable->script_value.size) {
        put_variable_back(variable);
    }
    return is_set;
}

static ZEND_NAMED_FUNCTION(guarded_putenv)
{
    zend_string *setting = NULL;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "S", &setting) == FAILURE) {
        RETURN_THROWS();
    }
    tp_text name = {ZSTR_VAL(setting), strcspn(ZSTR_VAL(setting), "=")};
    if (!name.size) {
        original_putenv(INTERNAL_FUNCTION_PARAM_PASSTHRU);
        return;
    }
    if (is_repeating_script()) {
        RETURN_TRUE;
    }
    tp_global_lock(TP_LOCK_PROCESS_WIDE);
    changed_variable *variable = find_variable(name);
    if (tp_is_worker_thread()) {
        postpone_restoring();
        variable = variable ? variable : add_variable(name);
        RETVAL_BOOL(variable && set_variable(variable, ZSTR_VAL(setting)));
        tp_global_unlock(TP_LOCK_PROCESS_WIDE);
        return;
    }
    /* PHP keeps a pointer to the value that the script first replaces, so that must not be a worker's. */
    if (variable && !zend_hash_str_exists(&BG(putenv_ht), name.bytes, name.size)) {
        put_variable_back(variable);
        variable = NULL;
    }
    zend_try
    {
        original_putenv(INTERNAL_FUNCTION_PARAM_PASSTHRU);
    }
    zend_catch
    {
        tp_global_unlock(TP_LOCK_PROCESS_WIDE);
        zend_bailout();
    }
    zend_end_try();
    if (variable) {
        forget_variable(variable);
    }
    tp_global_unlock(TP_LOCK_PROCESS_WIDE);
}

#endif

static int set_mask(int mask)
{
    shared.current_mask = mask & 0777;
    return (int)umask(shared.current_mask);
}

int tp_process_wide_umask(void)
{
    tp_global_lock(TP_LOCK_PROCESS_WIDE);
    int mask = (int)umask(shared.current_mask);
    if (mask != shared.current_mask) {
        set_mask(mask);
    }
    tp_global_unlock(TP_LOCK_PROCESS_WIDE);
    return mask;
}

static ZEND_NAMED_FUNCTION(guarded_umask)
{
    zend_long mask = 0;
    bool only_reads = true;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "|l!", &mask, &only_reads) == FAILURE) {
        RETURN_THROWS();
    }
    if (only_reads || is_repeating_script()) {
        RETURN_LONG(tp_process_wide_umask());
    }
    tp_global_lock(TP_LOCK_PROCESS_WIDE);
    int before = set_mask((int)mask);
    int scripts = shared.mask == NO_MASK ? before : shared.mask;
    if (tp_is_worker_thread()) {
        postpone_restoring();
        shared.mask = scripts;
    } else {
        shared.mask = NO_MASK;
        /* PHP restores this value when the script ends. */
        BG(umask) = BG(umask) == NO_MASK ? scripts : BG(umask);
    }
    tp_global_unlock(TP_LOCK_PROCESS_WIDE);
    RETURN_LONG(before);
}

static void put_all_back(void)
{
#ifndef PHP_WIN32
    while (shared.variables.first) {
        put_variable_back((changed_variable *)shared.variables.first);
    }
#endif
    if (shared.mask != NO_MASK) {
        set_mask(shared.mask);
        shared.mask = NO_MASK;
    }
    for (size_t i = 0; i < TP_LOCALE_CATEGORY_COUNT; i++) {
        if (shared.locales[i].size) {
            (void)setlocale(tp_locale_categories[i], string_in(&shared.locales[i]));
            tp_buffer_free(&shared.locales[i]);
        }
    }
}

static void allow_restoring(void)
{
    if (is_postponing && !--shared.postponing_count) {
        put_all_back();
    }
    is_postponing = false;
}

static bool covers(zend_long category, size_t index)
{
    return category == LC_ALL || category == tp_locale_categories[index];
}

zend_string *tp_process_wide_locale(int category)
{
    tp_global_lock(TP_LOCK_PROCESS_WIDE);
    const char *current = setlocale(category, NULL);
    tp_buffer copy = copy_of(current ? current : "C");
    tp_global_unlock(TP_LOCK_PROCESS_WIDE);
    zend_string *name = tp_string_of_text(tp_text_of(copy.failed ? "C" : string_in(&copy)));
    tp_buffer_free(&copy);
    return name;
}

/* Whether PHP reads this argument of setlocale() with no conversion or warning, either of which can run PHP code. */
static bool is_plain_locale(const zval *locale, bool may_be_list)
{
    if (Z_TYPE_P(locale) != IS_ARRAY || !may_be_list) {
        return Z_TYPE_P(locale) == IS_NULL || (Z_TYPE_P(locale) == IS_STRING && Z_STRLEN_P(locale) < LONG_LOCALE_NAME);
    }
    bool is_plain = true;
    const zval *element = NULL;
    ZEND_HASH_FOREACH_VAL (Z_ARR_P(locale), element) {
        is_plain &= is_plain_locale(element, false);
    }
    ZEND_HASH_FOREACH_END();
    return is_plain;
}

/* The C library frees a locale's name when another thread sets a new one, so PHP must read that name under the lock. */
static void call_setlocale(INTERNAL_FUNCTION_PARAMETERS)
{
    for (uint32_t position = 2; position <= ZEND_NUM_ARGS(); position++) {
        if (!is_plain_locale(ZEND_CALL_ARG(execute_data, position), true)) {
            original_setlocale(INTERNAL_FUNCTION_PARAM_PASSTHRU);
            return;
        }
    }
    tp_global_lock(TP_LOCK_PROCESS_WIDE);
    zend_try
    {
        original_setlocale(INTERNAL_FUNCTION_PARAM_PASSTHRU);
    }
    zend_catch
    {
        tp_global_unlock(TP_LOCK_PROCESS_WIDE);
        zend_bailout();
    }
    zend_end_try();
    tp_global_unlock(TP_LOCK_PROCESS_WIDE);
}

static void set_locale_in_worker(zend_long category, INTERNAL_FUNCTION_PARAMETERS)
{
    tp_global_lock(TP_LOCK_PROCESS_WIDE);
    postpone_restoring();
    for (size_t i = 0; i < TP_LOCALE_CATEGORY_COUNT; i++) {
        if (covers(category, i) && !shared.locales[i].size) {
            shared.locales[i] = copy_of(setlocale(tp_locale_categories[i], NULL));
        }
    }
    tp_global_unlock(TP_LOCK_PROCESS_WIDE);
    call_setlocale(INTERNAL_FUNCTION_PARAM_PASSTHRU);
    BG(locale_changed) = false;
}

/* The lock is not held throughout, so restoring is postponed meanwhile, or an older value could overwrite the new one.
 */
static void set_locale_in_script(zend_long category, INTERNAL_FUNCTION_PARAMETERS)
{
    bool was_changed = BG(locale_changed);
    tp_global_lock(TP_LOCK_PROCESS_WIDE);
    postpone_restoring();
    tp_global_unlock(TP_LOCK_PROCESS_WIDE);
    BG(locale_changed) = false;
    call_setlocale(INTERNAL_FUNCTION_PARAM_PASSTHRU);
    tp_global_lock(TP_LOCK_PROCESS_WIDE);
    for (size_t i = 0; i < TP_LOCALE_CATEGORY_COUNT; i++) {
        if (BG(locale_changed) && covers(category, i)) {
            tp_buffer_free(&shared.locales[i]);
        }
    }
    allow_restoring();
    tp_global_unlock(TP_LOCK_PROCESS_WIDE);
    BG(locale_changed) |= was_changed;
}

static ZEND_NAMED_FUNCTION(guarded_setlocale)
{
    zend_long category = 0;
    zval *locales = NULL;
    int count = 0;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "l+", &category, &locales, &count) == FAILURE) {
        RETURN_THROWS();
    }
    if (is_repeating_script()) {
        RETURN_STR(tp_process_wide_locale((int)category));
    }
    (tp_is_worker_thread() ? set_locale_in_worker : set_locale_in_script)(category, INTERNAL_FUNCTION_PARAM_PASSTHRU);
}

static void forget_ctype(void)
{
    zend_tmp_string_release(BG(ctype_string));
    BG(ctype_string) = NULL;
}

void tp_process_wide_follow_locale(void)
{
#ifdef __GLIBC__
    /* Each thread has its own pointers to the tables that isalpha() and the like use, and this renews them. */
    uselocale(uselocale((locale_t)0));
#endif
    zend_string *name = tp_process_wide_locale(LC_CTYPE);
    forget_ctype();
    /* PHP starts with one of these two locales, and keeps no name for them. */
    if (!zend_string_equals_literal(name, "C") && !zend_string_equals_literal(name, "C.UTF-8")) {
        BG(ctype_string) = zend_string_copy(name);
    }
    zend_string_release(name);
    zend_update_current_locale();
}

void tp_process_wide_startup(void)
{
    if (TP_THREAD_SAFE) {
#ifndef PHP_WIN32
        original_putenv = tp_replace_builtin("putenv", guarded_putenv);
#endif
        original_setlocale = tp_replace_builtin("setlocale", guarded_setlocale);
        tp_replace_builtin("umask", guarded_umask);
    }
}

void tp_process_wide_end_request(void)
{
    if (tp_is_worker_thread()) {
        forget_ctype();
    }
    if (is_postponing) {
        tp_global_lock(TP_LOCK_PROCESS_WIDE);
        allow_restoring();
        tp_global_unlock(TP_LOCK_PROCESS_WIDE);
    }
}
