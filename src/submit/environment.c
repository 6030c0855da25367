#include "submit/environment.h"

#include "SAPI.h"

#include "code/manifest.h"
#include "value/whole.h"
#include "worker/process_wide.h"
#include "submit/state_capture.h"
#include "worker/environment.h"

/* Copying a value can run code that changes what has been copied, so a capture is repeated up to this often. */
#define MOST_CAPTURES 3

static _Thread_local struct {
    tp_blob *environment, *declarations, *autoloaders;
    uint64_t manifest_version;
    uint32_t constants_seen;
    bool settings_are_known, autoloaders_are_known, is_capturing;
} captured;

/* The engine does not record changes to settings or autoloaders, so the functions that make them are wrapped. */
#define WATCHED_FUNCTIONS(X)                                                                                           \
    X(ini_set, false)                                                                                                  \
    X(ini_alter, false)                                                                                                \
    X(ini_restore, false)                                                                                              \
    X(error_reporting, false)                                                                                          \
    X(set_include_path, false)                                                                                         \
    X(date_default_timezone_set, false)                                                                                \
    X(chdir, false)                                                                                                    \
    X(ignore_user_abort, false)                                                                                        \
    X(mb_language, false)                                                                                              \
    X(iconv_set_encoding, false)                                                                                       \
    X(bcscale, false)                                                                                                  \
    X(assert_options, false)                                                                                           \
    X(gc_enable, false)                                                                                                \
    X(gc_disable, false)                                                                                               \
    X(spl_autoload_register, true)                                                                                     \
    X(spl_autoload_unregister, true)

#define DEFINE_WRAPPER(name, changes_autoloaders)                                                                      \
    static zif_handler original_##name;                                                                                \
    static ZEND_NAMED_FUNCTION(watched_##name)                                                                         \
    {                                                                                                                  \
        original_##name(INTERNAL_FUNCTION_PARAM_PASSTHRU);                                                             \
        captured.settings_are_known = false;                                                                           \
        captured.autoloaders_are_known &= !(changes_autoloaders);                                                      \
    }
#define INSTALL_WRAPPER(name, changes_autoloaders) original_##name = tp_replace_builtin(#name, watched_##name);

WATCHED_FUNCTIONS(DEFINE_WRAPPER)

void tp_environment_startup(void)
{
    WATCHED_FUNCTIONS(INSTALL_WRAPPER)
    tp_inherit_wrap_builtins();
    /* Each of these wraps the functions as the one before it has left them. */
    tp_process_wide_startup();
    tp_state_startup();
    tp_environment_apply_startup();
}

/* Writes the value's size and the value, so that a reader can skip it. If it cannot cross, writes 0 and the reason. */
static void put_optional(tp_draft *draft, zval *value, const char *name)
{
    size_t start = draft->bytes.size;
    size_t size = 0;
    tp_packing packing = {.value = value, .name = name};
    TP_BUFFER_PUT_VALUE(&draft->bytes, size);
    if (tp_pack(draft, &packing) && !draft->bytes.failed) {
        size = draft->bytes.size - start - sizeof(size);
        memcpy(draft->bytes.bytes + start, &size, sizeof(size));
        return;
    }
    if (EG(exception) && instanceof_function(EG(exception)->ce, zend_ce_throwable)) {
        zend_clear_exception();
    }
    tp_buffer_put_text(&draft->bytes, tp_text_of(packing.problem ? ZSTR_VAL(packing.problem) : "serializing it threw"));
    zend_tmp_string_release(packing.problem);
}

static void write_constants(tp_draft *draft)
{
    captured.constants_seen = TP_MAX(captured.constants_seen, EG(persistent_constants_count));
    while (captured.constants_seen < EG(zend_constants)->nNumUsed) {
        const zval *entry = &EG(zend_constants)->arData[captured.constants_seen++].val;
        zend_constant *constant = Z_ISUNDEF_P(entry) ? NULL : Z_PTR_P(entry);
        if (constant && ZEND_CONSTANT_MODULE_NUMBER(constant) == PHP_USER_CONSTANT && ZSTR_LEN(constant->name)) {
            tp_buffer_put_string(&draft->bytes, constant->name);
            put_optional(draft, &constant->value, "its value");
        }
    }
    tp_buffer_put_varint(&draft->bytes, 0);
}

/* The constants come first, so that the manifest has the classes that were loaded to copy them. */
static bool write_declarations(tp_draft *draft, void *context)
{
    (void)context;
    size_t size = 0;
    tp_draft_put_handle(draft, tp_blob_handle(captured.declarations));
    tp_draft_put_handle(draft, tp_environment_inherited_declarations());
    TP_BUFFER_PUT_VALUE(&draft->bytes, size);
    size_t start = draft->bytes.size;
    write_constants(draft);
    if (!draft->bytes.failed) {
        size = draft->bytes.size - start;
        memcpy(draft->bytes.bytes + start - sizeof(size), &size, sizeof(size));
    }
    tp_manifest_write(&draft->bytes);
    return true;
}

static bool write_autoloaders(tp_draft *draft, void *context)
{
    (void)context;
    zval autoloaders;
    zval *autoloader = NULL;
    if (!tp_call_builtin("spl_autoload_functions", &autoloaders, 0, NULL) || Z_TYPE(autoloaders) != IS_ARRAY) {
        ZVAL_EMPTY_ARRAY(&autoloaders);
    }
    tp_buffer_put_varint(&draft->bytes, zend_hash_num_elements(Z_ARR(autoloaders)));
    ZEND_HASH_FOREACH_VAL (Z_ARR(autoloaders), autoloader) {
        put_optional(draft, autoloader, "an autoloader");
    }
    ZEND_HASH_FOREACH_END();
    zval_ptr_dtor(&autoloaders);
    return true;
}

static bool is_inherited(const zend_string *name)
{
    return !zend_string_equals_literal(name, "max_execution_time") && strncmp(ZSTR_VAL(name), "opcache.", 8) != 0;
}

static void write_ini(tp_buffer *out)
{
    const zend_ini_entry *entry = NULL;
    if (EG(modified_ini_directives)) {
        ZEND_HASH_FOREACH_PTR (EG(modified_ini_directives), entry) {
            if (entry->value && is_inherited(entry->name)) {
                tp_buffer_put_string(out, entry->name);
                tp_buffer_put_string(out, entry->value);
            }
        }
        ZEND_HASH_FOREACH_END();
    }
    tp_buffer_put_varint(out, 0);
}

static bool write_environment(tp_draft *draft, void *context)
{
    (void)context;
    zval zone = {0};
    char directory[MAXPATHLEN];
    tp_call_builtin("date_default_timezone_get", &zone, 0, NULL);
    tp_draft_put_handle(draft, tp_blob_handle(captured.declarations));
    tp_draft_put_handle(draft, tp_blob_handle(captured.autoloaders));
    tp_state_write(draft);
    tp_buffer_put_text(&draft->bytes, tp_text_of(Z_TYPE(zone) == IS_STRING ? Z_STRVAL(zone) : ""));
    tp_buffer_put_text(&draft->bytes, tp_text_of(VCWD_GETCWD(directory, sizeof(directory)) ? directory : ""));
    write_ini(&draft->bytes);
    zval_ptr_dtor(&zone);
    return true;
}

static bool replace(tp_blob **blob, bool (*write)(tp_draft *, void *))
{
    tp_draft draft;
    tp_draft_init(&draft, TP_MEM_CODE);
    tp_guard_draft(&draft, write, NULL);
    tp_blob *fresh = tp_draft_seal_blob(&draft, 0);
    if (fresh) {
        tp_blob_release(*blob);
        *blob = fresh;
    }
    return fresh != NULL;
}

static bool capture_declarations(void)
{
    uint64_t version = tp_manifest_version();
    if (version == captured.manifest_version) {
        return true;
    }
    if (!replace(&captured.declarations, write_declarations)) {
        /* What was new is lost with the blob, so the next attempt starts from the beginning. */
        tp_manifest_end_request();
        captured.constants_seen = 0;
        return false;
    }
    captured.manifest_version = version;
    captured.settings_are_known = false;
    return true;
}

static bool capture(void)
{
    bool has_new_state = false;
    bool has_state = tp_state_capture(&has_new_state);
    captured.settings_are_known &= !has_new_state;
    if (!has_state) {
        return false;
    }
    if (!captured.autoloaders_are_known) {
        captured.autoloaders_are_known = replace(&captured.autoloaders, write_autoloaders);
    }
    if (!captured.autoloaders_are_known || !capture_declarations()) {
        return false;
    }
    captured.settings_are_known = captured.settings_are_known || replace(&captured.environment, write_environment);
    return captured.settings_are_known && !EG(exception);
}

static bool is_current(void)
{
    return captured.settings_are_known && tp_manifest_version() == captured.manifest_version && !tp_state_changes();
}

static zend_never_inline bool capture_until_current(void)
{
    bool succeeded = true;
    /* A constant's __serialize() could submit a task. */
    captured.is_capturing = true;
    for (int i = 0; i < MOST_CAPTURES && succeeded && !is_current(); i++) {
        succeeded = capture();
    }
    captured.is_capturing = false;
    return succeeded;
}

tp_handle *tp_environment_current(void)
{
    if (TP_UNLIKELY(!is_current()) && !captured.is_capturing && !capture_until_current()) {
        return NULL;
    }
    return tp_blob_handle(captured.environment);
}

void tp_environment_recheck_autoloaders(void)
{
    captured.autoloaders_are_known = captured.settings_are_known = false;
    tp_state_note_change(TP_STATE_CONTEXT);
    tp_state_note_change(TP_STATE_DEFAULTS);
}

void tp_environment_end_request(void)
{
    tp_blob_release(captured.environment);
    tp_blob_release(captured.autoloaders);
    tp_blob_release(captured.declarations);
    memset(&captured, 0, sizeof(captured));
    tp_state_end_capture();
    tp_state_end_request();
    tp_process_wide_end_request();
}
