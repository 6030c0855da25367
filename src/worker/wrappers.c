#include "worker/wrappers.h"

#include "code/classes.h"

/* The inherited protocols, each with the reason why its class cannot be loaded, or null. */
static _Thread_local HashTable *inherited;
static zif_handler original_register, original_alias;

static void refuse(const char *url)
{
    int size = (int)strcspn(url, ":");
    const zval *problem = inherited ? zend_hash_str_find(inherited, url, size) : NULL;
    zend_throw_error(NULL, "The stream wrapper %.*s:// is not available in a worker: %s", size, url,
                     problem && Z_TYPE_P(problem) == IS_STRING ? Z_STRVAL_P(problem) : "its class cannot be loaded");
}

/* NOLINTNEXTLINE(readability-function-size): the parameters are PHP's */
static php_stream *refuse_to_open(php_stream_wrapper *wrapper, const char *url, const char *mode, int options,
                                  zend_string **opened_path, php_stream_context *context STREAMS_DC)
{
    (void)wrapper;
    (void)mode;
    (void)options;
    (void)opened_path;
    (void)context;
    refuse(url);
    return NULL;
}

static int refuse_to_stat(php_stream_wrapper *wrapper, const char *url, int flags, php_stream_statbuf *status,
                          php_stream_context *context)
{
    (void)wrapper;
    (void)flags;
    (void)status;
    (void)context;
    refuse(url);
    return -1;
}

/* PHP itself warns of the operations that are missing here. */
static const php_stream_wrapper_ops refusals = {
    .stream_opener = refuse_to_open, .url_stat = refuse_to_stat, .dir_opener = refuse_to_open, .label = "unavailable"};
static php_stream_wrapper unavailable = {.wops = &refusals};

static void call(const char *function, uint32_t count, zval *arguments)
{
    zval result;
    if (tp_call_builtin(function, &result, count, arguments)) {
        zval_ptr_dtor(&result);
    }
}

static void unregister(zend_string *protocol)
{
    zval argument;
    ZVAL_STR(&argument, protocol);
    if (zend_hash_exists(php_stream_get_url_stream_wrappers_hash(), protocol)) {
        call("stream_wrapper_unregister", 1, &argument);
    }
}

static bool register_class(zend_string *protocol, const zend_string *wrapper)
{
    tp_cursor cursor = {(const uint8_t *)ZSTR_VAL(wrapper)};
    zend_string *problem = NULL;
    zval arguments[3];
    ZVAL_STR(&arguments[0], protocol);
    ZVAL_LONG(&arguments[2], tp_cursor_byte(&cursor));
    const zend_class_entry *class = tp_class_read(&cursor, &problem, NULL);
    if (EG(exception) && instanceof_function(EG(exception)->ce, zend_ce_throwable)) {
        zend_clear_exception();
    }
    zval *note = zend_hash_lookup(inherited, protocol);
    zval_ptr_dtor(note);
    if (problem) {
        ZVAL_STR(note, problem);
    } else {
        ZVAL_NULL(note);
    }
    if (class) {
        ZVAL_STR(&arguments[1], class->name);
        call("stream_wrapper_register", 3, arguments);
    } else if (!zend_string_equals_literal(protocol, "file")) {
        /* file:// is never disabled, because the worker could then load no code at all. */
        unregister(protocol);
        php_register_url_stream_wrapper_volatile(protocol, &unavailable);
    }
    return class != NULL;
}

bool tp_wrapper_apply(zend_string *protocol, const zval *wrapper)
{
    inherited = inherited ? inherited : zend_new_array(0);
    if (wrapper && Z_TYPE_P(wrapper) == IS_STRING) {
        return register_class(protocol, Z_STR_P(wrapper));
    }
    zval argument;
    ZVAL_STR(&argument, protocol);
    zend_hash_del(inherited, protocol);
    unregister(protocol);
    if (!wrapper && zend_hash_exists(php_stream_get_url_stream_wrappers_hash_global(), protocol)) {
        call("stream_wrapper_restore", 1, &argument);
    }
    return true;
}

/* False if the arguments are wrong, which leaves the inherited wrapper in place. */
static bool unregister_if_inherited(zend_execute_data *execute_data)
{
    zend_string *protocol = NULL;
    zend_class_entry *class = NULL;
    zend_long flags = 0;
    if (inherited && zend_parse_parameters(ZEND_NUM_ARGS(), "SC|l", &protocol, &class, &flags) == FAILURE) {
        return false;
    }
    if (inherited && zend_hash_exists(inherited, protocol)) {
        unregister(protocol);
    }
    return true;
}

static ZEND_NAMED_FUNCTION(replacing_register)
{
    if (unregister_if_inherited(execute_data)) {
        original_register(INTERNAL_FUNCTION_PARAM_PASSTHRU);
    }
}

static ZEND_NAMED_FUNCTION(replacing_alias)
{
    if (unregister_if_inherited(execute_data)) {
        original_alias(INTERNAL_FUNCTION_PARAM_PASSTHRU);
    }
}

void tp_wrappers_startup(void)
{
    original_register = tp_replace_builtin("stream_wrapper_register", replacing_register);
    original_alias = tp_replace_builtin("stream_register_wrapper", replacing_alias);
}

void tp_wrappers_end_request(void)
{
    if (inherited) {
        zend_array_destroy(inherited);
        inherited = NULL;
    }
}
