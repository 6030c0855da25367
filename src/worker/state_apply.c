#include "worker/state_apply.h"

#include "SAPI.h"
#include "ext/standard/file.h"
#include "zend_interfaces.h"

#include "value/whole.h"
#include "worker/wrappers.h"
#include "worker/identity.h"
#include "worker/process_wide.h"
#include "worker/worker.h"

typedef struct {
    tp_entry_mark mark;
    tp_text name, value;
} entry;

typedef struct {
    tp_blob *wanted;
    bool is_due;
    /*
     * the packed => `applied` maps a name to the packed value that was applied. `kept` has the names that the bootstrap
     * has set.
     */
    HashTable *applied, *kept;
    /* The worker's own entries when the watched code began. */
    HashTable *before;
} applied_kind;

static _Thread_local struct {
    applied_kind kinds[TP_STATE_KIND_COUNT];
    /* A function of TP_STATE_DEFAULTS => what the worker had before it was first called. */
    HashTable *former_defaults;
    tp_watched_code watched;
    bool is_loading_wrapper;
} current;

/* PHP's own functions that fill $_ENV and $_SERVER, in that order. */
static _Thread_local zend_auto_global_callback engine_fills[2];

static HashTable *table_at(HashTable **table)
{
    return *table ? *table : (*table = zend_new_array(0));
}

static void call(const char *function, uint32_t count, zval *arguments)
{
    zval result;
    if (tp_call_builtin(function, &result, count, arguments)) {
        zval_ptr_dtor(&result);
    }
}

/* Each of these sets one entry, and borrows the value. A null value means that the submitter no longer has the entry.
 */

static void set_variable(zend_string *name, zval *value)
{
    const char *current = getenv(ZSTR_VAL(name));
    if (value && current && strcmp(current, Z_STRVAL_P(value)) == 0) {
        return;
    }
    zval setting;
    ZVAL_STR(&setting, value ? zend_strpprintf(0, "%s=%s", ZSTR_VAL(name), Z_STRVAL_P(value)) : zend_string_copy(name));
    call("putenv", 1, &setting);
    zval_ptr_dtor(&setting);
}

static void set_locale(zend_string *name, zval *value)
{
    zval arguments[2];
    ZVAL_LONG(&arguments[0], ZEND_STRTOL(ZSTR_VAL(name), NULL, 10));
    zend_string *current = tp_process_wide_locale((int)Z_LVAL(arguments[0]));
    bool differs = value && !zend_string_equals(current, Z_STR_P(value));
    zend_string_release(current);
    if (differs) {
        ZVAL_COPY_VALUE(&arguments[1], value);
        call("setlocale", 2, arguments);
    }
}

static void set_element(zval *array, zend_string *name, zval *value)
{
    if (Z_TYPE_P(array) != IS_ARRAY) {
        zval_ptr_dtor(array);
        array_init(array);
    }
    SEPARATE_ARRAY(array);
    if (value) {
        Z_TRY_ADDREF_P(value);
        zend_symtable_update(Z_ARR_P(array), name, value);
    } else {
        zend_symtable_del(Z_ARR_P(array), name);
    }
}

static void set_global(zend_string *name, zval *value)
{
    if (value) {
        Z_TRY_ADDREF_P(value);
        zend_hash_update_ind(&EG(symbol_table), name, value);
    } else {
        zend_hash_del_ind(&EG(symbol_table), name);
    }
}

static zval *superglobal(zend_string *name)
{
    zval empty;
    ZVAL_EMPTY_ARRAY(&empty);
    if (!tp_global_variable(name)) {
        set_global(name, &empty);
    }
    return tp_global_variable(name);
}

static void open_phar(zend_string *name, zval *path)
{
    zend_class_entry *class = zend_hash_str_find_ptr(EG(class_table), ZEND_STRL("phar"));
    zval alias;
    ZVAL_STR(&alias, name);
    if (class && path && !ZSTR_LEN(name)) {
        zend_call_method_with_0_params(NULL, class, NULL, "interceptfilefuncs", NULL);
    } else if (class && path) {
        zend_call_method(NULL, class, NULL, ZEND_STRL("loadphar"), NULL,
                         zend_string_equals(name, Z_STR_P(path)) ? 1 : 2, path, &alias);
    }
}

static void read_default(const zend_string *function, zval *value)
{
    ZVAL_NULL(value);
    if (zend_string_equals_literal(function, "libxml_disable_entity_loader")) {
        ZVAL_FALSE(value);
    } else if (zend_string_equals_literal(function, "libxml_set_streams_context")) {
        ZVAL_EMPTY_ARRAY(value);
    } else if (!zend_string_equals_literal(function, "libxml_set_external_entity_loader")) {
        tp_call_builtin(ZSTR_VAL(function), value, 0, NULL);
    }
}

static void set_default(zend_string *function, zval *value)
{
    zval former;
    zval context;
    if (!zend_hash_exists(table_at(&current.former_defaults), function)) {
        read_default(function, &former);
        zend_hash_add_new(current.former_defaults, function, &former);
    }
    value = value ? value : zend_hash_find(current.former_defaults, function);
    if (!zend_string_equals_literal(function, "libxml_set_streams_context")) {
        call(ZSTR_VAL(function), 1, value);
    } else if (tp_call_builtin("stream_context_create", &context, 1, value) && !Z_ISUNDEF(context)) {
        call(ZSTR_VAL(function), 1, &context);
        zval_ptr_dtor(&context);
    }
}

static void set_notification(php_stream_context *context, zend_string *name, zval *value)
{
    zval arguments[2];
    if (value) {
        ZVAL_RES(&arguments[0], context->res);
        array_init(&arguments[1]);
        set_element(&arguments[1], name, value);
        call("stream_context_set_params", 2, arguments);
        zval_ptr_dtor(&arguments[1]);
    } else if (context->notifier) {
        php_stream_notification_free(context->notifier);
        context->notifier = NULL;
    }
}

static void set_context_option(zend_string *name, zval *value)
{
    php_stream_context *context = FG(default_context) ? FG(default_context) : php_stream_context_alloc();
    const char *wrapper = ZSTR_VAL(name);
    const char *option = wrapper + strlen(wrapper) + 1;
    FG(default_context) = context;
    if (strlen(wrapper) == ZSTR_LEN(name)) {
        set_notification(context, name, value);
    } else if (value) {
        php_stream_context_set_option(context, wrapper, option, value);
    } else if (php_stream_context_get_option(context, wrapper, option)) {
        SEPARATE_ARRAY(&context->options);
        zval *options = zend_hash_str_find(Z_ARR(context->options), wrapper, strlen(wrapper));
        SEPARATE_ARRAY(options);
        zend_hash_str_del(Z_ARR_P(options), option, strlen(option));
        if (!zend_hash_num_elements(Z_ARR_P(options))) {
            zend_hash_str_del(Z_ARR(context->options), wrapper, strlen(wrapper));
        }
    }
}

/* Returns false if the entry should be tried again once the worker has more code. */
static bool set(tp_state_kind kind, zend_string *name, zval *value)
{
    switch (kind) {
    case TP_STATE_IDENTITY:
        if (value) {
            tp_identity_apply(Z_STR_P(value));
        }
        break;
    case TP_STATE_VARIABLES:
        set_variable(name, value);
        break;
    case TP_STATE_UMASK:
        call("umask", value != NULL, value);
        break;
    case TP_STATE_LOCALE:
        set_locale(name, value);
        break;
    case TP_STATE_ENV:
        set_element(superglobal(ZSTR_KNOWN(ZEND_STR_AUTOGLOBAL_ENV)), name, value);
        break;
    case TP_STATE_SERVER:
        set_element(superglobal(ZSTR_KNOWN(ZEND_STR_AUTOGLOBAL_SERVER)), name, value);
        break;
    case TP_STATE_ARGUMENTS:
        if (zend_string_equals_literal(name, "getopt")) {
            set_element(&PG(http_globals)[TRACK_VARS_SERVER], ZSTR_KNOWN(ZEND_STR_ARGV), value);
        } else {
            set_global(name, value);
        }
        break;
    case TP_STATE_PHARS:
        open_phar(name, value);
        break;
    case TP_STATE_DEFAULTS:
        set_default(name, value);
        break;
    case TP_STATE_CONTEXT:
        set_context_option(name, value);
        break;
    default:
        return tp_wrapper_apply(name, value);
    }
    return true;
}

/* An entry that the worker cannot make or set is left out, and fails no task. */
static void forget_failure(void)
{
    if (EG(exception) && instanceof_function(EG(exception)->ce, zend_ce_throwable)) {
        zend_clear_exception();
    }
}

static bool is_kept(const applied_kind *state, tp_text name)
{
    return state->kept && zend_hash_str_exists(state->kept, name.bytes, name.size);
}

static bool is_up_to_date(applied_kind *state, const entry *wanted)
{
    const zval *applied = zend_hash_str_find(table_at(&state->applied), wanted->name.bytes, wanted->name.size);
    return is_kept(state, wanted->name) ||
           (applied && Z_TYPE_P(applied) == IS_STRING &&
            zend_string_equals_cstr(Z_STR_P(applied), wanted->value.bytes, wanted->value.size));
}

static void apply(tp_state_kind kind, const entry *wanted)
{
    zval value;
    zval applied;
    zend_string *problem = NULL;
    zend_string *name = tp_string_of_text(wanted->name);
    ZVAL_NULL(&applied);
    if (tp_unpack(&(tp_cursor){(const uint8_t *)wanted->value.bytes}, &value, &problem)) {
        if (set(kind, name, &value) && !EG(exception)) {
            ZVAL_STR(&applied, tp_string_of_text(wanted->value));
        }
        zval_ptr_dtor(&value);
    }
    forget_failure();
    zend_hash_update(table_at(&current.kinds[kind].applied), name, &applied);
    zend_tmp_string_release(problem);
    zend_string_release(name);
}

static tp_cursor entries_of(const applied_kind *state)
{
    static const uint8_t none = TP_ENTRY_NONE;
    return state->wanted ? tp_message_cursor(&state->wanted->message) : (tp_cursor){&none};
}

static bool read_entry(tp_cursor *cursor, entry *read)
{
    read->mark = tp_cursor_byte(cursor);
    if (read->mark != TP_ENTRY_NONE) {
        read->name = tp_cursor_text(cursor);
        TP_CURSOR_READ_VALUE(cursor, read->value.size);
        read->value.bytes = (const char *)cursor->at;
        cursor->at += read->value.size;
    }
    return read->mark != TP_ENTRY_NONE;
}

static void remove_unwanted(tp_state_kind kind)
{
    applied_kind *state = &current.kinds[kind];
    if (!state->applied) {
        return;
    }
    HashTable *unwanted = zend_array_dup(state->applied);
    tp_cursor cursor = entries_of(state);
    zend_string *name = NULL;
    for (entry next; read_entry(&cursor, &next);) {
        zend_hash_str_del(unwanted, next.name.bytes, next.name.size);
    }
    ZEND_HASH_FOREACH_STR_KEY (unwanted, name) {
        if (!EG(exception) && !is_kept(state, tp_text_of_string(name))) {
            set(kind, name, NULL);
            forget_failure();
            zend_hash_del(state->applied, name);
        }
    }
    ZEND_HASH_FOREACH_END();
    zend_array_destroy(unwanted);
}

/* A table that grows step by step touches a new run of the heap's pages at each size, which slows a worker's start. */
static void make_room(tp_state_kind kind)
{
    uint32_t count = 0;
    tp_cursor cursor = entries_of(&current.kinds[kind]);
    for (entry next; read_entry(&cursor, &next);) {
        count++;
    }
    current.kinds[kind].applied = zend_new_array(count);
    if (kind == TP_STATE_ENV || kind == TP_STATE_SERVER) {
        zval *array =
            superglobal(ZSTR_KNOWN(kind == TP_STATE_ENV ? ZEND_STR_AUTOGLOBAL_ENV : ZEND_STR_AUTOGLOBAL_SERVER));
        if (Z_TYPE_P(array) == IS_ARRAY && Z_ARR_P(array) == &zend_empty_array) {
            array_init_size(array, count);
        }
    }
}

static bool apply_kind(tp_state_kind kind, bool has_code)
{
    applied_kind *state = &current.kinds[kind];
    tp_cursor cursor = entries_of(state);
    bool is_complete = true;
    /* The change is noted so that the workers of this worker's own pools inherit it too. */
    tp_state_note_change(kind);
    if (kind < TP_STATE_ENV && tp_is_worker_thread()) {
        if (kind == TP_STATE_LOCALE) {
            tp_process_wide_follow_locale();
        }
        return true;
    }
    remove_unwanted(kind);
    if (!state->applied) {
        make_room(kind);
    }
    for (entry next; !EG(exception) && read_entry(&cursor, &next);) {
        if (is_up_to_date(state, &next)) {
            continue;
        }
        if (has_code || next.mark == TP_ENTRY_PLAIN) {
            apply(kind, &next);
        } else {
            is_complete = false;
        }
    }
    return is_complete && !EG(exception);
}

bool tp_state_apply(bool has_code)
{
    bool is_complete = true;
    /* The submitter has already reported the warnings and deprecations. */
    int handled = EG(user_error_handler_error_reporting);
    EG(user_error_handler_error_reporting) = 0;
    tp_this_worker->is_quiet = true;
    for (tp_state_kind kind = 0; kind < TP_STATE_KIND_COUNT; kind++) {
        applied_kind *state = &current.kinds[kind];
        state->is_due = state->is_due && (EG(exception) || !apply_kind(kind, has_code));
        is_complete = is_complete && !state->is_due;
    }
    tp_this_worker->is_quiet = false;
    EG(user_error_handler_error_reporting) = handled;
    return is_complete;
}

void tp_state_apply_identity(tp_cursor cursor)
{
    static_assert(TP_STATE_IDENTITY == 0, "its blob is named first");
    applied_kind latest = {.wanted = tp_blob_acquire(tp_cursor_handle_id(&cursor))};
    tp_cursor entries = entries_of(&latest);
    entry identity;
    if (read_entry(&entries, &identity)) {
        apply(TP_STATE_IDENTITY, &identity);
        tp_state_note_change(TP_STATE_IDENTITY);
    }
    tp_blob_release(latest.wanted);
}

void tp_state_apply_wrapper_of(const zend_string *path)
{
    applied_kind *state = &current.kinds[TP_STATE_WRAPPERS];
    tp_cursor cursor = entries_of(state);
    const char *end = strstr(ZSTR_VAL(path), "://");
    tp_text protocol = end ? (tp_text){ZSTR_VAL(path), (size_t)(end - ZSTR_VAL(path))} : tp_text_of("file");
    if (!state->is_due || current.is_loading_wrapper) {
        return;
    }
    void (*observer)(tp_state_kind, tp_text) = tp_state_observer;
    tp_state_observer = NULL;
    current.is_loading_wrapper = true;
    for (entry next; read_entry(&cursor, &next);) {
        if (next.name.size == protocol.size && memcmp(next.name.bytes, protocol.bytes, protocol.size) == 0 &&
            !is_up_to_date(state, &next)) {
            apply(TP_STATE_WRAPPERS, &next);
        }
    }
    current.is_loading_wrapper = false;
    tp_state_observer = observer;
}

void tp_state_set_wanted(tp_cursor *cursor)
{
    for (size_t i = 0; i < TP_STATE_KIND_COUNT; i++) {
        applied_kind *state = &current.kinds[i];
        uint64_t id = tp_cursor_handle_id(cursor);
        if (id != (state->wanted ? state->wanted->handle.id : 0)) {
            tp_blob_release(state->wanted);
            state->wanted = tp_blob_acquire(id);
            state->is_due = true;
        }
    }
}

static void visit_names(HashTable *entries, HashTable *except, tp_state_kind kind,
                        void (*visit)(tp_state_kind, tp_text))
{
    zend_ulong number = 0;
    zend_string *key = NULL;
    const zval *value = NULL;
    ZEND_HASH_FOREACH_KEY_VAL (entries, number, key, value) {
        const zval *other = key ? zend_hash_find(except, key) : zend_hash_index_find(except, number);
        if (!other || !tp_is_same_value(value, other)) {
            zend_string *name = key ? zend_string_copy(key) : zend_long_to_str((zend_long)number);
            visit(kind, tp_text_of_string(name));
            zend_string_release(name);
        }
    }
    ZEND_HASH_FOREACH_END();
}

/* Makes the next tp_state_apply() set the entry, or remove it if the submitter has none. */
static void mark_unknown(tp_state_kind kind, tp_text name)
{
    zval unknown;
    ZVAL_NULL(&unknown);
    zend_hash_str_update(table_at(&current.kinds[kind].applied), name.bytes, name.size, &unknown);
    current.kinds[kind].is_due = true;
}

static void on_entry_set(tp_state_kind kind, tp_text name)
{
    applied_kind *state = &current.kinds[kind];
    if (current.watched == TP_CODE_IS_BOOTSTRAP) {
        zend_hash_str_add_empty_element(table_at(&state->kept), name.bytes, name.size);
    } else if (state->applied && zend_hash_str_exists(state->applied, name.bytes, name.size)) {
        mark_unknown(kind, name);
    }
}

void tp_state_begin_watch(tp_watched_code code)
{
    /* Code can change these kinds without calling a function, so they are compared afterwards. */
    static const tp_state_kind compared[] = {TP_STATE_ENV, TP_STATE_SERVER, TP_STATE_ARGUMENTS, TP_STATE_CONTEXT};
    for (size_t i = 0; i < TP_COUNT_OF(compared); i++) {
        current.kinds[compared[i]].before = tp_state_read(compared[i]);
    }
    current.watched = code;
    tp_state_observer = on_entry_set;
}

void tp_state_end_watch(void)
{
    tp_state_observer = NULL;
    for (tp_state_kind kind = 0; kind < TP_STATE_KIND_COUNT; kind++) {
        HashTable *before = current.kinds[kind].before;
        current.kinds[kind].before = NULL;
        if (!before) {
            continue;
        }
        HashTable *after = tp_state_read(kind);
        if (after != before) {
            visit_names(after, before, kind, on_entry_set);
            visit_names(before, after, kind, on_entry_set);
        }
        zend_array_release(after);
        zend_array_release(before);
    }
}

static void copy_entry(zval *copy, const zval *array, zend_string *name)
{
    zval *entry = Z_TYPE_P(array) == IS_ARRAY ? zend_hash_find_ind(Z_ARR_P(array), name) : NULL;
    ZVAL_UNDEF(copy);
    if (entry) {
        ZVAL_COPY(copy, entry);
    }
}

/*
 * The engine has arrays of its own for $_ENV and $_SERVER, which filter_input() reads. This fills one when it is first
 * needed, and keeps what the worker has inherited.
 */
static bool fill_engine_array(zend_string *name)
{
    bool is_server = zend_string_equals(name, ZSTR_KNOWN(ZEND_STR_AUTOGLOBAL_SERVER));
    zval *engine_array = &PG(http_globals)[is_server ? TRACK_VARS_SERVER : TRACK_VARS_ENV];
    zval symbols;
    zval variable;
    zval arguments;
    ZVAL_ARR(&symbols, &EG(symbol_table));
    copy_entry(&variable, &symbols, name);
    copy_entry(&arguments, engine_array, ZSTR_KNOWN(ZEND_STR_ARGV));
    engine_fills[is_server](name);
    set_global(name, Z_ISUNDEF(variable) ? NULL : &variable);
    if (is_server) {
        set_element(engine_array, ZSTR_KNOWN(ZEND_STR_ARGV), Z_ISUNDEF(arguments) ? NULL : &arguments);
    }
    zval_ptr_dtor(&variable);
    zval_ptr_dtor(&arguments);
    return false;
}

static void empty_superglobal(zend_string *name, int track)
{
    zend_auto_global *global = zend_hash_find_ptr(CG(auto_globals), name);
    zval empty;
    ZVAL_EMPTY_ARRAY(&empty);
    /* Only the CLI may fill the engine's array. A web server would read it from a connection, which a worker lacks. */
    global->armed = global->armed && strcmp(sapi_module.name, "cli") == 0;
    if (global->armed && global->auto_global_callback != fill_engine_array) {
        engine_fills[track == TRACK_VARS_SERVER] = global->auto_global_callback;
        global->auto_global_callback = fill_engine_array;
    }
    if (Z_TYPE(PG(http_globals)[track]) != IS_ARRAY) {
        array_init(&PG(http_globals)[track]);
    }
    set_global(name, &empty);
}

void tp_state_begin_applying(void)
{
    empty_superglobal(ZSTR_KNOWN(ZEND_STR_AUTOGLOBAL_ENV), TRACK_VARS_ENV);
    empty_superglobal(ZSTR_KNOWN(ZEND_STR_AUTOGLOBAL_SERVER), TRACK_VARS_SERVER);
    if (tp_is_worker_thread()) {
        return;
    }
    /* A process starts with variables and a command line of its own. */
    static const tp_state_kind given[] = {TP_STATE_VARIABLES, TP_STATE_ARGUMENTS};
    for (size_t i = 0; i < TP_COUNT_OF(given); i++) {
        HashTable *own = tp_state_read(given[i]);
        visit_names(own, (HashTable *)&zend_empty_array, given[i], mark_unknown);
        zend_array_release(own);
    }
}

static void release_table(HashTable *table)
{
    if (table) {
        zend_array_release(table);
    }
}

void tp_state_end_applying(void)
{
    tp_state_observer = NULL;
    for (size_t i = 0; i < TP_STATE_KIND_COUNT; i++) {
        tp_blob_release(current.kinds[i].wanted);
        release_table(current.kinds[i].applied);
        release_table(current.kinds[i].kept);
        release_table(current.kinds[i].before);
    }
    release_table(current.former_defaults);
    memset(&current, 0, sizeof(current));
    tp_wrappers_end_request();
}
