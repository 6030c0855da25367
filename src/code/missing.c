#include "code/missing.h"

static _Thread_local struct {
    /* Lowercase name => why it cannot be loaded. */
    HashTable *reasons;
    void (*catch_up)(void);
} missing;

void tp_missing_note(tp_text name, zend_string *reason)
{
    zval value;
    zend_string *key = zend_string_alloc(name.size, false);
    zend_str_tolower_copy(ZSTR_VAL(key), name.bytes, name.size);
    ZVAL_STR(&value, reason);
    missing.reasons = missing.reasons ? missing.reasons : zend_new_array(0);
    zend_hash_update(missing.reasons, key, &value);
    zend_string_release(key);
}

const char *tp_missing_reason(tp_text name)
{
    const zend_string *reason =
        missing.reasons ? zend_hash_str_find_ptr_lc(missing.reasons, name.bytes, name.size) : NULL;
    return reason ? ZSTR_VAL(reason) : "";
}

/* The name in 'Call to undefined function f()', 'Class "C" not found' or 'Undefined constant "K"'. */
static tp_text missing_name_in(const char *message)
{
    static const char undefined_function[] = "Call to undefined function ";
    const char *start = strchr(message, '"');
    if (strncmp(message, undefined_function, strlen(undefined_function)) == 0) {
        start = message + strlen(undefined_function);
    } else if (start && (strstr(message, "\" not found") || strstr(message, "Undefined constant"))) {
        start++;
    } else {
        return tp_text_of("");
    }
    return (tp_text){start, strcspn(start, "\"(")};
}

void tp_missing_explain(zend_object *exception)
{
    if (!missing.reasons || !instanceof_function(exception->ce, zend_ce_error)) {
        return;
    }
    zval *message = OBJ_PROP_NUM(exception, 0);
    tp_text name = missing_name_in(Z_TYPE_P(message) == IS_STRING ? Z_STRVAL_P(message) : "");
    const char *reason = tp_missing_reason(name);
    const char *separator = zend_memrchr(name.bytes, '\\', name.size);
    if (!*reason && separator) {
        reason = tp_missing_reason((tp_text){separator + 1, name.size - (size_t)(separator + 1 - name.bytes)});
    }
    if (!*reason && name.size && strstr(Z_STRVAL_P(message), "\" not found")) {
        reason = tp_missing_reason(tp_text_of(TP_ANY_CLASS));
    }
    if (*reason && !strstr(Z_STRVAL_P(message), reason)) {
        zend_string *explained = zend_strpprintf(0, "%s: %s", Z_STRVAL_P(message), reason);
        zval_ptr_dtor(message);
        ZVAL_STR(message, explained);
    }
}

void tp_missing_set_catch_up(void (*catch_up)(void))
{
    missing.catch_up = catch_up;
}

void tp_missing_catch_up(void)
{
    if (missing.catch_up && !EG(exception)) {
        missing.catch_up();
    }
}

void tp_missing_end_request(void)
{
    if (missing.reasons) {
        zend_array_destroy(missing.reasons);
    }
    memset(&missing, 0, sizeof(missing));
}
