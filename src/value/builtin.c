#include "value/builtin.h"

#include "ext/date/php_date.h"
#include "ext/spl/spl_directory.h"
#include "ext/spl/spl_heap.h"

typedef struct {
    int64_t timestamp;
    uint32_t zone;
    int32_t offset, is_summer_time;
} instant;

#define INSTANT_BYTES (offsetof(instant, is_summer_time) + sizeof(int32_t))

zend_class_entry *tp_builtin_base(zend_class_entry *class)
{
    while (class && class->type != ZEND_INTERNAL_CLASS) {
        class = class->parent;
    }
    return class;
}

bool tp_builtin_has_state(zend_class_entry *class)
{
    /* PHP's own subclasses of SplFileInfo hold an open file, folder or archive. */
    return tp_builtin_base(class) == spl_ce_SplFileInfo || instanceof_function(class, spl_ce_SplHeap) ||
           instanceof_function(class, spl_ce_SplPriorityQueue);
}

static spl_filesystem_object *file_of(zend_object *object)
{
    return TP_CONTAINER_OF(object, spl_filesystem_object, std);
}

static void add_string(zval *state, const char *key, zend_string *string)
{
    if (string) {
        add_assoc_str(state, key, zend_string_copy(string));
    }
}

static zend_string *find_string(HashTable *state, const char *key)
{
    const zval *value = zend_hash_str_find(state, key, strlen(key));
    return value && Z_TYPE_P(value) == IS_STRING ? Z_STR_P(value) : NULL;
}

static void restore_string(zend_string **place, zend_string *string)
{
    zend_tmp_string_release(*place);
    *place = string ? zend_string_copy(string) : NULL;
}

/* A class that this side lacks leaves the default in place. */
static void restore_class(zend_class_entry **place, zend_string *name, const zend_class_entry *parent)
{
    zend_class_entry *class = name && !EG(exception) ? zend_lookup_class(name) : NULL;
    if (class && instanceof_function(class, parent)) {
        *place = class;
    }
}

/* Calls the built-in class's own method, and not a subclass's. */
static void call_base(zend_object *object, const char *name, zval *result, uint32_t count, zval *arguments)
{
    zend_function *method = zend_hash_str_find_ptr(&tp_builtin_base(object->ce)->function_table, name, strlen(name));
    zend_call_known_instance_method(method, object, result, count, arguments);
}

static void add_private_property(zval *state, const zval *properties, const zend_class_entry *class, const char *name)
{
    zend_string *key =
        zend_mangle_property_name(ZSTR_VAL(class->name), ZSTR_LEN(class->name), name, strlen(name), false);
    zval *value = Z_TYPE_P(properties) == IS_ARRAY ? zend_hash_find(Z_ARR_P(properties), key) : NULL;
    if (value) {
        Z_TRY_ADDREF_P(value);
        add_assoc_zval(state, name, value);
    }
    zend_string_release(key);
}

void tp_builtin_read_state(zend_object *object, zval *state)
{
    array_init(state);
    if (instanceof_function(object->ce, spl_ce_SplFileInfo)) {
        const spl_filesystem_object *file = file_of(object);
        add_string(state, "name", file->file_name);
        add_string(state, "folder", file->path);
        add_string(state, "infoClass", file->info_class->name);
        add_string(state, "fileClass", file->file_class->name);
        return;
    }
    zval properties;
    const zend_class_entry *class =
        instanceof_function(object->ce, spl_ce_SplHeap) ? spl_ce_SplHeap : spl_ce_SplPriorityQueue;
    call_base(object, "__debuginfo", &properties, 0, NULL);
    add_private_property(state, &properties, class, "flags");
    add_private_property(state, &properties, class, "heap");
    zval_ptr_dtor_nogc(&properties);
}

/* The elements are inserted in their stored order. None of them then moves, so equal elements keep their order. */
static void restore_heap(zend_object *object, HashTable *state)
{
    bool has_priorities = instanceof_function(object->ce, spl_ce_SplPriorityQueue);
    const zval *heap = zend_hash_str_find(state, ZEND_STRL("heap"));
    zval *flags = zend_hash_str_find(state, ZEND_STRL("flags"));
    zval *element = NULL;
    if (!heap || !flags) {
        return;
    }
    ZEND_HASH_FOREACH_VAL (Z_ARR_P(heap), element) {
        if (has_priorities) {
            zval pair[] = {*zend_hash_str_find(Z_ARR_P(element), ZEND_STRL("data")),
                           *zend_hash_str_find(Z_ARR_P(element), ZEND_STRL("priority"))};
            call_base(object, "insert", NULL, 2, pair);
        } else {
            call_base(object, "insert", NULL, 1, element);
        }
        if (EG(exception)) {
            return;
        }
    }
    ZEND_HASH_FOREACH_END();
    if (has_priorities) {
        call_base(object, "setextractflags", NULL, 1, flags);
    }
}

void tp_builtin_restore_state(zend_object *object, HashTable *state)
{
    if (tp_builtin_base(object->ce) == spl_ce_SplFileInfo) {
        spl_filesystem_object *file = file_of(object);
        restore_string(&file->file_name, find_string(state, "name"));
        restore_string(&file->path, find_string(state, "folder"));
        restore_class(&file->info_class, find_string(state, "infoClass"), spl_ce_SplFileInfo);
        restore_class(&file->file_class, find_string(state, "fileClass"), spl_ce_SplFileObject);
    } else if (tp_builtin_has_state(object->ce)) {
        restore_heap(object, state);
    }
}

/* Null unless the object is a date in a named zone. The other kinds of zone have a fixed offset. */
static timelib_time *zoned_time_of(zend_object *object)
{
    bool is_date = object->handlers->offset && (instanceof_function(object->ce, php_date_get_date_ce()) ||
                                                instanceof_function(object->ce, php_date_get_immutable_ce()));
    timelib_time *time = is_date ? php_date_obj_from_obj(object)->time : NULL;
    return time && time->is_localtime && time->zone_type == TIMELIB_ZONETYPE_ID && time->tz_info ? time : NULL;
}

static uint32_t zone_of(const timelib_time *time)
{
    return (uint32_t)zend_hash_func(time->tz_info->name, strlen(time->tz_info->name));
}

void tp_date_write_instant(tp_buffer *out, zend_object *object)
{
    const timelib_time *time = zoned_time_of(object);
    if (!time || strcmp(time->tz_info->name, "UTC") == 0) {
        tp_buffer_put_varint(out, 0);
        return;
    }
    instant sent = {time->sse, zone_of(time), time->z, time->dst};
    tp_buffer_put_text(out, (tp_text){(const char *)&sent, INSTANT_BYTES});
}

void tp_date_restore_instant(zend_object *object, tp_text text)
{
    instant sent = {0};
    timelib_time *time = text.size ? zoned_time_of(object) : NULL;
    if (!time) {
        return;
    }
    memcpy(&sent, text.bytes, INSTANT_BYTES);
    /* If a subclass chose another zone or clock time while unserializing, that choice stays. */
    if (sent.zone == zone_of(time) && (uint64_t)sent.timestamp + sent.offset == (uint64_t)time->sse + time->z) {
        time->sse = sent.timestamp;
        time->z = sent.offset;
        time->dst = sent.is_summer_time;
    }
}
