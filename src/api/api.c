#include "api/api.h"

#include "zend_enum.h"

tp_class_entries tp_classes;
static _Thread_local bool request_is_live;

void tp_handlers_init(zend_object_handlers *handlers, size_t offset, void (*free_object)(zend_object *))
{
    *handlers = std_object_handlers;
    handlers->offset = (int)offset;
    handlers->free_obj = free_object;
    handlers->clone_obj = NULL;
    handlers->compare = zend_objects_not_comparable;
}

zend_object *tp_object_create(zend_class_entry *class, const zend_object_handlers *handlers)
{
    char *block = zend_object_alloc((size_t)handlers->offset + sizeof(zend_object), class);
    zend_object *object = (zend_object *)(block + handlers->offset);
    zend_object_std_init(object, class);
    object->handlers = handlers;
    if (class->default_properties_count) {
        object_properties_init(object, class);
    }
    return object;
}

bool tp_require_constructed(const zend_object *object, bool is_constructed)
{
    if (!is_constructed) {
        zend_throw_error(NULL, "This %s was never constructed", ZSTR_VAL(object->ce->name));
    }
    return is_constructed && tp_require_live_request();
}

bool tp_require_unconstructed(const zend_object *object, bool is_constructed)
{
    if (is_constructed) {
        zend_throw_error(NULL, "This %s has been constructed already", ZSTR_VAL(object->ce->name));
    }
    return !is_constructed && tp_require_live_request();
}

bool tp_require_live_request(void)
{
    if (!request_is_live) {
        zend_throw_error(NULL, "taskpool cannot be used this late in the shutdown of a request");
    }
    return request_is_live;
}

bool tp_require_at_least(uint32_t argument, zend_long value, bool is_null, zend_long least)
{
    if (!is_null && value < least) {
        zend_argument_value_error(argument, "must be at least " ZEND_LONG_FMT, least);
    }
    return is_null || value >= least;
}

bool tp_parse_timeout(uint32_t argument, double seconds, bool is_null, tp_time *deadline)
{
    if (!is_null && !(seconds >= 0)) {
        zend_argument_value_error(argument, "must be a number of seconds, and not negative");
        return false;
    }
    *deadline = is_null ? TP_NEVER : tp_deadline_after(tp_duration(seconds));
    return true;
}

bool tp_enum_is(zend_object *value, const char *name)
{
    return value && strcmp(Z_STRVAL_P(zend_enum_fetch_case_name(value)), name) == 0;
}

void tp_api_set_live(bool is_live)
{
    request_is_live = is_live;
}
