#include "api/profile.h"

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

static void read_dtrace(php_stream *stream, bool last_snapshot, zval *result)
{
    tp_dtrace_reader *reader = tp_dtrace_create(last_snapshot);
    char *piece = emalloc(READ_SIZE);
    for (ssize_t size = 0;
         (size = php_stream_read(stream, piece, READ_SIZE)) > 0 && tp_dtrace_feed(reader, piece, (size_t)size);) {
    }
    efree(piece);
    tp_profile *profile = tp_dtrace_finish(reader);
    if (profile) {
        tp_profile_object_create(result, profile);
    } else {
        zend_throw_exception(tp_classes.parse_exception, tp_dtrace_error(reader), 0);
    }
    for (size_t i = 0; profile && tp_dtrace_warning(reader, i); i++) {
        zend_error(E_USER_WARNING, "%s", tp_dtrace_warning(reader, i));
    }
    tp_dtrace_free(reader);
}

ZEND_METHOD(TaskPool_Profile, fromDtrace)
{
    zval *input = NULL;
    bool last_snapshot = false;
    php_stream *stream = NULL;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "z|b", &input, &last_snapshot) == FAILURE) {
        RETURN_THROWS();
    }
    if (Z_TYPE_P(input) != IS_STRING) {
        php_stream_from_zval(stream, input);
        read_dtrace(stream, last_snapshot, return_value);
    } else if ((stream = php_stream_open_wrapper(Z_STRVAL_P(input), "rb", 0, NULL))) {
        read_dtrace(stream, last_snapshot, return_value);
        php_stream_close(stream);
    } else {
        zend_argument_value_error(1, "must be a readable file");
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
