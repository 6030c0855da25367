#include "api/profile.h"

#include "ext/standard/file.h"

#include "pprof/dtrace.h"

#define READ_SIZE ((size_t)256 << 10)

typedef struct {
    tp_profile *profile;
    zend_object std;
} profile_object;

static zend_object_handlers handlers;

static zend_object *create(zend_class_entry *class)
{
    return tp_object_create(class, &handlers);
}

void tp_profile_object_create(zval *object, tp_profile *profile)
{
    ZVAL_OBJ(object, create(tp_classes.profile));
    TP_OBJECT_OF(profile_object, Z_OBJ_P(object))->profile = profile;
}

zend_string *tp_profile_to_string(const tp_profile *profile, bool folded)
{
    tp_buffer out = tp_buffer_empty(TP_MEM_PROFILER);
    bool written = (folded ? tp_profile_write_folded : tp_profile_write_pprof)(profile, &out);
    zend_string *string = written ? zend_string_init_fast((const char *)out.bytes, out.size) : NULL;
    tp_buffer_free(&out);
    if (!written) {
        zend_throw_error(NULL, "Memory ran out while writing the profile");
    }
    return string;
}

static void write_profile(INTERNAL_FUNCTION_PARAMETERS, bool folded)
{
    ZEND_PARSE_PARAMETERS_NONE();
    const tp_profile *profile = TP_OBJECT_OF(profile_object, Z_OBJ_P(ZEND_THIS))->profile;
    zend_string *string =
        tp_require_constructed(Z_OBJ_P(ZEND_THIS), profile) ? tp_profile_to_string(profile, folded) : NULL;
    if (string) {
        RETURN_STR(string);
    }
}

ZEND_METHOD(TaskPool_Profile, toPprof)
{
    write_profile(INTERNAL_FUNCTION_PARAM_PASSTHRU, false);
}

ZEND_METHOD(TaskPool_Profile, toFolded)
{
    write_profile(INTERNAL_FUNCTION_PARAM_PASSTHRU, true);
}

/* Null after throwing. */
static php_stream *open_path(const zend_string *path)
{
    if (!ZSTR_LEN(path) || strlen(ZSTR_VAL(path)) != ZSTR_LEN(path)) {
        zend_argument_value_error(1, "must be a path that is not empty and has no null bytes");
        return NULL;
    }
    /* The warning has the reason, whichever wrapper it comes from. */
    zend_error_handling handling;
    zend_replace_error_handling(EH_THROW, tp_errors.parse_exception, &handling);
    php_stream *stream =
        php_stream_open_wrapper_ex(ZSTR_VAL(path), "rb", REPORT_ERRORS, NULL, php_stream_context_from_zval(NULL, 0));
    zend_restore_error_handling(&handling);
    return stream;
}

/* Feeds the reader until the stream ends, the reader fails or an exception is thrown. */
static void feed(tp_dtrace_reader *reader, php_stream *stream)
{
    char *bytes = emalloc(READ_SIZE);
    ssize_t size;
    do {
        size = php_stream_read(stream, bytes, READ_SIZE);
    } while (size > 0 && !EG(exception) && tp_dtrace_feed(reader, bytes, (size_t)size));
    efree(bytes);
    if (!EG(exception) && (size < 0 || (size == 0 && !php_stream_eof(stream)))) {
        zend_throw_exception(tp_errors.parse_exception,
                             "Cannot read DTrace input to its end: the stream failed, timed out or is not blocking", 0);
    }
}

static void convert(tp_dtrace_reader *reader, php_stream *stream, zval *return_value)
{
    feed(reader, stream);
    if (EG(exception)) {
        return;
    }
    tp_profile *profile = tp_dtrace_finish(reader);
    if (!profile) {
        zend_throw_exception(tp_errors.parse_exception, tp_dtrace_error(reader), 0);
        return;
    }
    tp_profile_object_create(return_value, profile);
    for (size_t i = 0; tp_dtrace_warning(reader, i) && !EG(exception); i++) {
        zend_error(E_USER_WARNING, "%s", tp_dtrace_warning(reader, i));
    }
}

/*
 * The reader is freed on a bailout too: a stream or an error handler can run PHP code, and a worker outlives a fatal
 * error.
 */
static void read_dtrace(php_stream *stream, bool last_snapshot, zval *return_value)
{
    tp_dtrace_reader *reader = tp_dtrace_create(last_snapshot);
    zend_try
    {
        convert(reader, stream, return_value);
    }
    zend_catch
    {
        tp_dtrace_free(reader);
        zend_bailout();
    }
    zend_end_try();
    tp_dtrace_free(reader);
}

ZEND_METHOD(TaskPool_Profile, fromDtrace)
{
    zval *input;
    bool last_snapshot = false;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "z|b", &input, &last_snapshot) == FAILURE) {
        RETURN_THROWS();
    }
    php_stream *stream;
    if (Z_TYPE_P(input) == IS_RESOURCE) {
        php_stream_from_zval(stream, input);
        read_dtrace(stream, last_snapshot, return_value);
    } else if (Z_TYPE_P(input) != IS_STRING) {
        zend_argument_type_error(1, "must be a stream or a path, %s given", zend_zval_type_name(input));
    } else if ((stream = open_path(Z_STR_P(input)))) {
        read_dtrace(stream, last_snapshot, return_value);
        php_stream_close(stream);
    }
}

static void free_object(zend_object *object)
{
    tp_profile *profile = TP_OBJECT_OF(profile_object, object)->profile;
    if (profile) {
        tp_profile_free(profile);
    }
    zend_object_std_dtor(object);
}

void tp_profile_class_init(zend_class_entry *class)
{
    class->create_object = create;
    tp_handlers_init(&handlers, offsetof(profile_object, std), free_object);
}
