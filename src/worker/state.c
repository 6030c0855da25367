#include "worker/state.h"

#include <locale.h>

#include "ext/standard/file.h"

#include "base/process.h"
#include "code/classes.h"
#include "engine/phars.h"
#include "worker/process_wide.h"

#define ALL_KINDS ((1U << TP_STATE_KIND_COUNT) - 1)

static const struct {
    zend_known_string_id name;
    tp_state_kind kind;
} watched_globals[] = {{ZEND_STR_AUTOGLOBAL_ENV, TP_STATE_ENV},
                       {ZEND_STR_AUTOGLOBAL_SERVER, TP_STATE_SERVER},
                       {ZEND_STR_ARGV, TP_STATE_ARGUMENTS},
                       {ZEND_STR_ARGC, TP_STATE_ARGUMENTS}};

_Thread_local void (*tp_state_observer)(tp_state_kind kind, tp_text name);
_Thread_local void (*tp_on_leaving_root)(void);

/*
 * We keep a reference to each array, so that the engine copies it before a write. A change then shows in its address.
 */
typedef struct {
    zend_string *name;
    zval value;
    /* The variable's last position in the symbol table, which saves a lookup. */
    uint32_t position;
} seen_global;

typedef struct {
    uint32_t changes, phars_version;
    /* Null until the first tp_state_mark_seen(). They save each submit() from finding this thread's globals. */
    const tp_phars *phars;
    const HashTable *symbols;
    php_stream_context *const *context;
    seen_global globals[TP_COUNT_OF(watched_globals)];
    zval context_options;
} seen_state;

static _Thread_local seen_state seen;

/* The state that PHP has no function to read. It is recorded from the calls that set it. */
static _Thread_local struct {
    HashTable *defaults, *wrappers;
    bool phars_intercept;
} recorded;

void tp_state_note_change(tp_state_kind kind)
{
    seen.changes |= 1U << kind;
}

static void note_entry(tp_state_kind kind, tp_text name)
{
    tp_state_note_change(kind);
    if (tp_state_observer) {
        tp_state_observer(kind, name);
    }
}

/* Takes over the value. A null value removes the entry. */
static void record(tp_state_kind kind, tp_text name, zval *value)
{
    HashTable **table = kind == TP_STATE_DEFAULTS ? &recorded.defaults : &recorded.wrappers;
    *table = *table ? *table : zend_new_array(0);
    if (value) {
        zend_hash_str_update(*table, name.bytes, name.size, value);
    } else {
        zend_hash_str_del(*table, name.bytes, name.size);
    }
    note_entry(kind, name);
}

/* These run after a call that has neither thrown nor returned false, so its arguments are valid. */

static zval *argument(zend_execute_data *call, uint32_t number)
{
    return number <= ZEND_CALL_NUM_ARGS(call) ? ZEND_CALL_ARG(call, number) : &EG(uninitialized_zval);
}

static tp_text text_argument(zend_execute_data *call, uint32_t number)
{
    const zval *value = argument(call, number);
    return Z_TYPE_P(value) == IS_STRING ? tp_text_of_string(Z_STR_P(value)) : tp_text_of("");
}

static void after_identity(zend_execute_data *call)
{
    (void)call;
    tp_state_note_change(TP_STATE_IDENTITY);
#ifndef PHP_WIN32
    if (tp_on_leaving_root && getuid() && geteuid()) {
        tp_on_leaving_root();
    }
#endif
}

static void after_context(zend_execute_data *call)
{
    (void)call;
    tp_state_note_change(TP_STATE_CONTEXT);
}

static void after_putenv(zend_execute_data *call)
{
    const char *setting = text_argument(call, 1).bytes;
    note_entry(TP_STATE_VARIABLES, (tp_text){setting, strcspn(setting, "=")});
}

static void after_umask(zend_execute_data *call)
{
    if (Z_TYPE_P(argument(call, 1)) != IS_NULL) {
        note_entry(TP_STATE_UMASK, tp_text_of("umask"));
    }
}

static void after_setlocale(zend_execute_data *call)
{
    zend_long category = zval_get_long(argument(call, 1));
    bool only_reads = Z_TYPE_P(argument(call, 2)) == IS_LONG || strcmp(text_argument(call, 2).bytes, "0") == 0;
    for (size_t i = 0; i < TP_LOCALE_CATEGORY_COUNT && !only_reads; i++) {
        char name[MAX_LENGTH_OF_LONG];
        (void)snprintf(name, sizeof(name), "%d", tp_locale_categories[i]);
        if (category == LC_ALL || category == tp_locale_categories[i]) {
            note_entry(TP_STATE_LOCALE, tp_text_of(name));
        }
    }
}

static void record_default(zend_execute_data *call, zval *value)
{
    record(TP_STATE_DEFAULTS, tp_text_of_string(call->func->common.function_name), value);
}

static void after_default(zend_execute_data *call)
{
    zval value;
    if (Z_TYPE_P(argument(call, 1)) != IS_NULL) {
        ZVAL_COPY(&value, argument(call, 1));
        record_default(call, &value);
    }
}

static void after_entity_switch(zend_execute_data *call)
{
    zval value;
    ZVAL_BOOL(&value, !ZEND_CALL_NUM_ARGS(call) || zend_is_true(argument(call, 1)));
    record_default(call, &value);
}

/* A private method can be named only from inside its class, so it is recorded as a closure. */
static void after_entity_loader(zend_execute_data *call)
{
    zval value;
    zend_fcall_info_cache loader = {0};
    if (Z_TYPE_P(argument(call, 1)) == IS_ARRAY &&
        zend_is_callable_ex(argument(call, 1), NULL, 0, NULL, &loader, NULL) &&
        !(loader.function_handler->common.fn_flags & ZEND_ACC_PUBLIC)) {
        tp_closure_create_for_method(&value, loader.function_handler, loader.called_scope, loader.object);
    } else {
        ZVAL_COPY(&value, argument(call, 1));
    }
    zend_release_fcall_info_cache(&loader);
    record_default(call, &value);
}

/* A resource cannot cross, so its options are recorded. */
static void after_xml_context(zend_execute_data *call)
{
    zval value;
    const zend_resource *resource = Z_RES_P(argument(call, 1));
    if (resource->type == php_le_stream_context()) {
        ZVAL_COPY(&value, &((php_stream_context *)resource->ptr)->options);
        record_default(call, &value);
    }
}

static void after_register(zend_execute_data *call)
{
    zval value;
    const zval *name = argument(call, 2);
    const zend_class_entry *class = Z_TYPE_P(name) == IS_STRING ? zend_lookup_class(Z_STR_P(name)) : NULL;
    tp_buffer bytes = tp_buffer_empty(TP_MEM_CODE);
    tp_buffer_put_byte(&bytes, (uint8_t)zval_get_long(argument(call, 3)));
    tp_class_write(&bytes, class);
    if (class && !bytes.failed) {
        ZVAL_STRINGL(&value, (const char *)bytes.bytes, bytes.size);
        record(TP_STATE_WRAPPERS, text_argument(call, 1), &value);
    }
    tp_buffer_free(&bytes);
}

static void after_unregister(zend_execute_data *call)
{
    zval value;
    tp_text protocol = text_argument(call, 1);
    bool is_built_in =
        zend_hash_str_exists(php_stream_get_url_stream_wrappers_hash_global(), protocol.bytes, protocol.size);
    ZVAL_FALSE(&value);
    record(TP_STATE_WRAPPERS, protocol, is_built_in ? &value : NULL);
}

static void after_restore(zend_execute_data *call)
{
    record(TP_STATE_WRAPPERS, text_argument(call, 1), NULL);
}

/* The last column says whether a result of false means failure. Otherwise false is just the previous setting. */
#define SETTERS(X)                                                                                                     \
    X(posix_setuid, after_identity, true)                                                                              \
    X(posix_seteuid, after_identity, true)                                                                             \
    X(posix_setgid, after_identity, true)                                                                              \
    X(posix_setegid, after_identity, true)                                                                             \
    X(posix_initgroups, after_identity, true)                                                                          \
    X(putenv, after_putenv, true)                                                                                      \
    X(umask, after_umask, false)                                                                                       \
    X(setlocale, after_setlocale, true)                                                                                \
    X(mb_internal_encoding, after_default, true)                                                                       \
    X(mb_http_output, after_default, true)                                                                             \
    X(mb_detect_order, after_default, true)                                                                            \
    X(mb_substitute_character, after_default, true)                                                                    \
    X(mb_regex_encoding, after_default, true)                                                                          \
    X(mb_regex_set_options, after_default, true)                                                                       \
    X(libxml_use_internal_errors, after_default, false)                                                                \
    X(libxml_disable_entity_loader, after_entity_switch, false)                                                        \
    X(libxml_set_external_entity_loader, after_entity_loader, true)                                                    \
    X(libxml_set_streams_context, after_xml_context, false)                                                            \
    X(stream_context_set_params, after_context, true)                                                                  \
    X(stream_wrapper_register, after_register, true)                                                                   \
    X(stream_register_wrapper, after_register, true)                                                                   \
    X(stream_wrapper_unregister, after_unregister, true)                                                               \
    X(stream_wrapper_restore, after_restore, true)

#define DEFINE_SETTER(name, after, fails_with_false)                                                                   \
    static zif_handler original_##name;                                                                                \
    static ZEND_NAMED_FUNCTION(watched_##name)                                                                         \
    {                                                                                                                  \
        original_##name(INTERNAL_FUNCTION_PARAM_PASSTHRU);                                                             \
        if (!EG(exception) && !((fails_with_false) && Z_TYPE_P(return_value) == IS_FALSE)) {                           \
            after(execute_data);                                                                                       \
        }                                                                                                              \
    }
#define INSTALL_SETTER(name, after, fails_with_false) original_##name = tp_replace_builtin(#name, watched_##name);

SETTERS(DEFINE_SETTER)

static zif_handler original_intercept;

static ZEND_NAMED_FUNCTION(watched_intercept)
{
    original_intercept(INTERNAL_FUNCTION_PARAM_PASSTHRU);
    recorded.phars_intercept = true;
    tp_state_note_change(TP_STATE_PHARS);
}

void tp_state_startup(void)
{
    SETTERS(INSTALL_SETTER)
    zend_class_entry *phar = zend_hash_str_find_ptr(CG(class_table), ZEND_STRL("phar"));
    zend_function *method =
        phar ? zend_hash_str_find_ptr(&phar->function_table, ZEND_STRL("interceptfilefuncs")) : NULL;
    if (method) {
        original_intercept = method->internal_function.handler;
        method->internal_function.handler = watched_intercept;
    }
}

static void read_identity(zval *state)
{
#ifndef PHP_WIN32
    int count = getgroups(0, NULL);
    gid_t *groups = safe_emalloc(TP_MAX(count, 1), sizeof(gid_t), 0);
    count = count > 0 ? getgroups(count, groups) : 0;
    count = TP_MAX(count, 0);
    zend_string *bytes = zend_string_safe_alloc(TP_OTHER_GROUPS + count, sizeof(uint32_t), 0, false);
    uint32_t *ids = (uint32_t *)ZSTR_VAL(bytes);
    ids[TP_REAL_USER] = getuid();
    ids[TP_EFFECTIVE_USER] = geteuid();
    ids[TP_REAL_GROUP] = getgid();
    ids[TP_EFFECTIVE_GROUP] = getegid();
    for (int i = 0; i < count; i++) {
        ids[TP_OTHER_GROUPS + i] = groups[i];
    }
    ZSTR_VAL(bytes)[ZSTR_LEN(bytes)] = '\0';
    efree(groups);
    add_assoc_str(state, "ids", bytes);
#endif
}

static void read_variables(zval *state)
{
    /* Copied to native memory first, since PHP's memory limit would bail out with the lock held. */
    tp_buffer copy = tp_buffer_empty(TP_MEM_CODE);
#ifdef ZTS
    tsrm_env_lock();
#endif
    for (char **variable = tp_process_environment(); variable && *variable; variable++) {
        tp_buffer_put(&copy, *variable, strlen(*variable) + 1);
    }
#ifdef ZTS
    tsrm_env_unlock();
#endif
    for (size_t at = 0; at < copy.size; at += strlen((const char *)copy.bytes + at) + 1) {
        const char *setting = (const char *)copy.bytes + at;
        size_t size = strcspn(setting, "=");
        if (size && setting[size]) {
            add_assoc_string_ex(state, setting, size, setting + size + 1);
        }
    }
    tp_buffer_free(&copy);
}

static void read_locale(zval *state)
{
    for (size_t i = 0; i < TP_LOCALE_CATEGORY_COUNT; i++) {
        add_index_str(state, tp_locale_categories[i], tp_process_wide_locale(tp_locale_categories[i]));
    }
}

static void add_copy(zval *state, tp_text name, zval *value)
{
    if (value) {
        Z_TRY_ADDREF_P(value);
        zend_hash_str_update(Z_ARR_P(state), name.bytes, name.size, value);
    }
}

static HashTable *read_superglobal(zend_string *name)
{
    if (!tp_global_variable(name)) {
        zend_is_auto_global(name);
    }
    zval *value = tp_global_variable(name);
    if (!value || Z_TYPE_P(value) != IS_ARRAY) {
        return zend_new_array(0);
    }
    Z_TRY_ADDREF_P(value);
    return Z_ARR_P(value);
}

static void read_arguments(zval *state)
{
    /* getopt() reads the engine's own $_SERVER, which the script's writes do not reach. */
    const zval *server = &PG(http_globals)[TRACK_VARS_SERVER];
    add_copy(state, tp_text_of("argv"), tp_global_variable(ZSTR_KNOWN(ZEND_STR_ARGV)));
    add_copy(state, tp_text_of("argc"), tp_global_variable(ZSTR_KNOWN(ZEND_STR_ARGC)));
    if (Z_TYPE_P(server) == IS_ARRAY) {
        add_copy(state, tp_text_of("getopt"), zend_hash_find(Z_ARR_P(server), ZSTR_KNOWN(ZEND_STR_ARGV)));
    }
}

static void add_options(zval *state, const zend_string *wrapper, HashTable *options)
{
    const zend_string *option = NULL;
    zval *value = NULL;
    ZEND_HASH_FOREACH_STR_KEY_VAL (options, option, value) {
        if (option) {
            zend_string *name = zend_string_concat2(ZSTR_VAL(wrapper), strlen(ZSTR_VAL(wrapper)) + 1, ZSTR_VAL(option),
                                                    ZSTR_LEN(option));
            add_copy(state, tp_text_of_string(name), value);
            zend_string_release(name);
        }
    }
    ZEND_HASH_FOREACH_END();
}

static void read_context(zval *state)
{
    php_stream_context *context = FG(default_context);
    const zend_string *wrapper = NULL;
    zval *options = NULL;
    zval resource;
    zval parameters;
    if (!context) {
        return;
    }
    ZEND_HASH_FOREACH_STR_KEY_VAL (Z_ARR(context->options), wrapper, options) {
        if (wrapper && Z_TYPE_P(options) == IS_ARRAY) {
            add_options(state, wrapper, Z_ARR_P(options));
        }
    }
    ZEND_HASH_FOREACH_END();
    ZVAL_RES(&resource, context->res);
    if (context->notifier && tp_call_builtin("stream_context_get_params", &parameters, 1, &resource) &&
        Z_TYPE(parameters) == IS_ARRAY) {
        add_copy(state, tp_text_of("notification"), zend_hash_str_find(Z_ARR(parameters), ZEND_STRL("notification")));
        zval_ptr_dtor(&parameters);
    }
}

static HashTable *read_recorded(HashTable *table)
{
    return table ? zend_array_dup(table) : zend_new_array(0);
}

HashTable *tp_state_read(tp_state_kind kind)
{
    if (kind == TP_STATE_ENV || kind == TP_STATE_SERVER) {
        return read_superglobal(
            ZSTR_KNOWN(kind == TP_STATE_ENV ? ZEND_STR_AUTOGLOBAL_ENV : ZEND_STR_AUTOGLOBAL_SERVER));
    }
    if (kind == TP_STATE_DEFAULTS || kind == TP_STATE_WRAPPERS) {
        return read_recorded(kind == TP_STATE_DEFAULTS ? recorded.defaults : recorded.wrappers);
    }
    zval state;
    array_init(&state);
    switch (kind) {
    case TP_STATE_IDENTITY:
        read_identity(&state);
        break;
    case TP_STATE_VARIABLES:
        read_variables(&state);
        break;
    case TP_STATE_UMASK:
        add_assoc_long(&state, "umask", tp_process_wide_umask());
        break;
    case TP_STATE_LOCALE:
        read_locale(&state);
        break;
    case TP_STATE_ARGUMENTS:
        read_arguments(&state);
        break;
    case TP_STATE_PHARS:
        tp_phars_list(Z_ARR(state));
        if (recorded.phars_intercept) {
            add_assoc_bool(&state, "", true);
        }
        break;
    default:
        read_context(&state);
    }
    return Z_ARR(state);
}

static const zval absent;

static zend_never_inline const zval *find_global(const HashTable *symbols, seen_global *global)
{
    const zval *value = zend_hash_find_known_hash(symbols, global->name);
    global->position = value ? (uint32_t)((const Bucket *)value - symbols->arData) : 0;
    return value ? value : &absent;
}

static zend_always_inline const zval *value_of(const HashTable *symbols, seen_global *global)
{
    const Bucket *entry = &symbols->arData[global->position];
    bool is_in_place = global->position < symbols->nNumUsed && entry->key == global->name;
    const zval *value = TP_LIKELY(is_in_place) ? &entry->val : find_global(symbols, global);
    value = Z_TYPE_P(value) == IS_INDIRECT ? Z_INDIRECT_P(value) : value;
    return Z_ISREF_P(value) ? Z_REFVAL_P(value) : value;
}

static const zval *context_options(const seen_state *state)
{
    return *state->context ? &(*state->context)->options : &absent;
}

/* A quick test for the usual case: the variable is where it was, and is no reference. */
static zend_always_inline bool is_untouched(const HashTable *symbols, const seen_global *global)
{
    const Bucket *entry = &symbols->arData[global->position];
    if (global->position >= symbols->nNumUsed || entry->key != global->name) {
        return false;
    }
    const zval *value = Z_TYPE(entry->val) == IS_INDIRECT ? Z_INDIRECT(entry->val) : &entry->val;
    return Z_LVAL_P(value) == Z_LVAL(global->value) && Z_TYPE_P(value) == Z_TYPE(global->value);
}

static zend_never_inline uint32_t changes_in_globals(seen_state *state)
{
    uint32_t changes = 0;
    for (size_t i = 0; i < TP_COUNT_OF(watched_globals); i++) {
        if (!tp_is_same_value(value_of(state->symbols, &state->globals[i]), &state->globals[i].value)) {
            changes |= 1U << watched_globals[i].kind;
        }
    }
    return changes;
}

uint32_t tp_state_changes(void)
{
    /* Volatile, or the compiler would ask the loader for this thread's address at each use. */
    seen_state *volatile address = &seen;
    seen_state *state = address;
    if (TP_UNLIKELY(!state->phars)) {
        return ALL_KINDS;
    }
    uint32_t changes = state->changes;
    for (size_t i = 0; i < TP_COUNT_OF(watched_globals); i++) {
        if (!is_untouched(state->symbols, &state->globals[i])) {
            changes |= changes_in_globals(state);
            break;
        }
    }
    changes |= (uint32_t)!tp_is_same_value(context_options(state), &state->context_options) << TP_STATE_CONTEXT;
    return changes | (uint32_t)(tp_phars_version(state->phars) != state->phars_version) << TP_STATE_PHARS;
}

static void keep(zval *kept, const zval *value)
{
    zval old;
    ZVAL_COPY_VALUE(&old, kept);
    ZVAL_COPY(kept, value);
    zval_ptr_dtor(&old);
}

void tp_state_mark_seen(void)
{
    zend_is_auto_global(ZSTR_KNOWN(ZEND_STR_AUTOGLOBAL_ENV));
    zend_is_auto_global(ZSTR_KNOWN(ZEND_STR_AUTOGLOBAL_SERVER));
    seen.changes = 0;
    seen.symbols = &EG(symbol_table);
    seen.context = &FG(default_context);
    for (size_t i = 0; i < TP_COUNT_OF(watched_globals); i++) {
        seen.globals[i].name = ZSTR_KNOWN(watched_globals[i].name);
    }
    seen.phars = seen.phars ? seen.phars : tp_phars_of_this_thread();
    seen.phars_version = tp_phars_version(seen.phars);
    for (size_t i = 0; i < TP_COUNT_OF(watched_globals); i++) {
        keep(&seen.globals[i].value, value_of(seen.symbols, &seen.globals[i]));
    }
    keep(&seen.context_options, context_options(&seen));
}

void tp_state_end_request(void)
{
    HashTable *tables[] = {recorded.defaults, recorded.wrappers};
    memset(&recorded, 0, sizeof(recorded));
    for (size_t i = 0; i < TP_COUNT_OF(tables); i++) {
        if (tables[i]) {
            zend_array_destroy(tables[i]);
        }
    }
    for (size_t i = 0; i < TP_COUNT_OF(watched_globals); i++) {
        zval_ptr_dtor(&seen.globals[i].value);
    }
    zval_ptr_dtor(&seen.context_options);
    memset(&seen, 0, sizeof(seen));
}
