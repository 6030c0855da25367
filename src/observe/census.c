#include "observe/census.h"

#include "ext/spl/spl_dllist.h"
#include "zend_fibers.h"

#include "observe/label.h"
#include "observe/text.h"

#define MOST_PLACES 100000
#define DEEPEST_PLACE 16
#define LONGEST_NAME 256
/* The elements of a larger array have no places of their own. */
#define MOST_NAMED_KEYS 512
#define MOST_NAMED_INDEXES 16
#define LIST_NODE_BYTES (2 * sizeof(void *) + sizeof(zval))

typedef struct {
    tp_place parent;
    uint32_t depth, name_offset, name_size;
    int64_t bytes;
} place_record;

typedef struct {
    tp_place place;
    bool is_opaque;
} position;

typedef struct {
    zend_refcounted *block;
    position at;
} pending;

static place_record *record_of(const tp_census *census, tp_place place)
{
    return (place_record *)census->places.bytes + place;
}

static tp_place place_count(const tp_census *census)
{
    return (tp_place)(census->places.size / sizeof(place_record));
}

static tp_text name_of(const tp_census *census, tp_place place)
{
    const place_record *record = record_of(census, place);
    return (tp_text){tp_text_in(&census->names).bytes + record->name_offset, record->name_size};
}

void tp_census_init(tp_census *census)
{
    tp_buffer empty = tp_buffer_empty(TP_MEM_METRICS);
    *census = (tp_census){.places = empty, .names = empty, .queue = empty, .seen = {.category = TP_MEM_METRICS}};
    census->places.size = census->places.capacity = sizeof(place_record);
    census->places.bytes = tp_alloc_or_abort(TP_MEM_METRICS, sizeof(place_record));
    census->places.allocated = true;
}

/* A step with the same name as its parent gets no place. Otherwise a linked list would be reported at its far end. */
static tp_place add_place(tp_census *census, tp_place parent, const char *format, va_list arguments)
{
    char name[LONGEST_NAME];
    uint32_t depth = record_of(census, parent)->depth + 1;
    if (depth > DEEPEST_PLACE || place_count(census) == MOST_PLACES) {
        return parent;
    }
    (void)vsnprintf(name, sizeof(name), format, arguments);
    for (char *at = name; *at; at++) {
        *at = (char)((uint8_t)*at < ' ' || *at == '\x7f' ? '?' : *at);
    }
    tp_text above = name_of(census, parent);
    if (above.size == strlen(name) && memcmp(above.bytes, name, above.size) == 0) {
        return parent;
    }
    place_record record = {.parent = parent, .depth = depth, .name_offset = (uint32_t)census->names.size};
    tp_put_valid_utf8(&census->names, tp_text_of(name));
    record.name_size = (uint32_t)census->names.size - record.name_offset;
    TP_BUFFER_PUT_VALUE(&census->places, record);
    return place_count(census) - 1;
}

tp_place tp_census_place(tp_census *census, tp_place parent, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tp_place place = add_place(census, parent, format, arguments);
    va_end(arguments);
    return place;
}

void tp_census_add_bytes(tp_census *census, tp_place place, size_t bytes)
{
    record_of(census, place)->bytes += (int64_t)bytes;
}

/* The size that PHP's allocator rounds up to: eight sizes up to 64 bytes, four for each doubling, then whole pages. */
static size_t rounded(size_t size)
{
    size_t step = 8;
    while (size > step * 8 && size <= ZEND_MM_MAX_SMALL_SIZE) {
        step *= 2;
    }
    step = size > ZEND_MM_MAX_SMALL_SIZE ? ZEND_MM_PAGE_SIZE : step;
    return is_zend_mm() ? ZEND_MM_ALIGNED_SIZE_EX(size, step) : size;
}

static bool is_first_visit(tp_census *census, void *block)
{
    bool is_first = !tp_map_get(&census->seen, (uintptr_t)block);
    if (is_first) {
        tp_map_add(&census->seen, (uintptr_t)block, block);
    }
    return is_first;
}

/* A long string counts by its length, so that one that grows slowly shows before it needs another page. */
static void add_string(tp_census *census, tp_place place, zend_string *string)
{
    if (!ZSTR_IS_INTERNED(string) && is_first_visit(census, string)) {
        size_t size = ZEND_MM_ALIGNED_SIZE(_ZSTR_STRUCT_SIZE(ZSTR_LEN(string)));
        tp_census_add_bytes(census, place, size > ZEND_MM_MAX_SMALL_SIZE ? size : rounded(size));
    }
}

void tp_census_add_value(tp_census *census, tp_place place, const zval *value, bool is_opaque)
{
    if (Z_ISREF_P(value) && is_first_visit(census, Z_REF_P(value))) {
        tp_census_add_bytes(census, place, sizeof(zend_reference));
        value = Z_REFVAL_P(value);
    }
    if (Z_TYPE_P(value) == IS_STRING) {
        add_string(census, place, Z_STR_P(value));
    } else if (Z_REFCOUNTED_P(value) && is_first_visit(census, Z_COUNTED_P(value))) {
        pending next = {Z_COUNTED_P(value), {place, is_opaque}};
        TP_BUFFER_PUT_VALUE(&census->queue, next);
    }
}

static void add_member(tp_census *census, const zval *value, position at, const char *format, ...) TP_PRINTF(4);

static void add_member(tp_census *census, const zval *value, position at, const char *format, ...)
{
    tp_place place = at.place;
    if (!at.is_opaque && tp_census_wants(value)) {
        va_list arguments;
        va_start(arguments, format);
        place = add_place(census, at.place, format, arguments);
        va_end(arguments);
    }
    tp_census_add_value(census, place, value, place == at.place);
}

/* A table that has grown counts by its elements, so that its growth shows before its capacity next doubles. */
static void add_table(tp_census *census, tp_place place, const HashTable *table)
{
    size_t reserved = HT_IS_PACKED(table) ? HT_PACKED_SIZE(table) : HT_SIZE(table);
    reserved = HT_IS_INITIALIZED(table) ? rounded(reserved) : 0;
    size_t slot = HT_IS_PACKED(table) ? sizeof(zval) : sizeof(Bucket) + 2 * sizeof(uint32_t);
    size_t used = table->nTableSize > HT_MIN_SIZE ? table->nNumOfElements * slot : reserved;
    tp_census_add_bytes(census, place, sizeof(HashTable) + used);
    census->spare += (int64_t)reserved - (int64_t)used;
}

typedef enum {
    ELEMENTS,
    PROPERTIES,
    VARIABLES,
} table_kind;

static void add_entry(tp_census *census, const zval *value, position at, table_kind kind, zend_string *key)
{
    add_string(census, at.place, key);
    if (kind == ELEMENTS) {
        add_member(census, value, at, "['%.64s']", ZSTR_VAL(key));
    } else {
        add_member(census, value, at, kind == PROPERTIES ? "->%s" : "::$%s", ZSTR_VAL(key));
    }
}

static void visit_table(tp_census *census, HashTable *table, position at, table_kind kind)
{
    zend_ulong index = 0;
    zend_string *key = NULL;
    zval *value = NULL;
    position by_key = {at.place, at.is_opaque || table->nNumOfElements > MOST_NAMED_KEYS};
    position by_index = {at.place, at.is_opaque || table->nNumOfElements > MOST_NAMED_INDEXES};
    add_table(census, at.place, table);
    ZEND_HASH_FOREACH_KEY_VAL (table, index, key, value) {
        if (key) {
            add_entry(census, value, by_key, kind, key);
        } else {
            add_member(census, value, by_index, "[" ZEND_LONG_FMT "]", (zend_long)index);
        }
    }
    ZEND_HASH_FOREACH_END();
}

static bool only_mirrors_slots(HashTable *properties)
{
    const zval *value = NULL;
    ZEND_HASH_FOREACH_VAL (properties, value) {
        if (Z_TYPE_P(value) != IS_INDIRECT) {
            return false;
        }
    }
    ZEND_HASH_FOREACH_END();
    return GC_REFCOUNT(properties) == 1;
}

static void visit_properties(tp_census *census, zend_object *object, position at)
{
    for (int slot = 0; slot < object->ce->default_properties_count; slot++) {
        const zend_property_info *property = object->ce->properties_info_table[slot];
        const char *name = property ? zend_get_unmangled_property_name(property->name) : "?";
        add_member(census, &object->properties_table[slot], at, "->%s", name);
    }
    if (object->properties && is_first_visit(census, object->properties)) {
        visit_table(census, object->properties, at, PROPERTIES);
    }
}

static void visit_closure(tp_census *census, tp_closure *closure, position at)
{
    const zend_function *function = &closure->function;
    bool has_own = function->type == ZEND_USER_FUNCTION && !(function->common.fn_flags & ZEND_ACC_FAKE_CLOSURE);
    HashTable *variables = has_own ? tp_closure_variables(closure) : NULL;
    tp_census_add_bytes(census, at.place, rounded(sizeof(*closure)));
    if (tp_closure_this(closure)) {
        zval object;
        ZVAL_OBJ(&object, tp_closure_this(closure));
        add_member(census, &object, at, "::$this");
    }
    if (variables) {
        visit_table(census, variables, at, VARIABLES);
    }
}

/* The size of the large parts of built-in objects that get_gc does not list. */
static size_t hidden_bytes(zend_object *object)
{
    if (object->ce == zend_ce_fiber) {
        return ((zend_fiber *)object)->context.status == ZEND_FIBER_STATUS_SUSPENDED ? ZEND_FIBER_VM_STACK_SIZE : 0;
    }
    if (!instanceof_function(object->ce, spl_ce_SplDoublyLinkedList)) {
        return 0;
    }
    /* The built-in count() is called directly, because a subclass may override it with PHP code. */
    zval count;
    zend_function *method = zend_hash_str_find_ptr(&spl_ce_SplDoublyLinkedList->function_table, ZEND_STRL("count"));
    bool was_root = GC_INFO(object) != 0;
    zend_call_known_instance_method_with_0_params(method, object, &count);
    /* From 8.6 the call makes the list a root for the collector, whose next run would allocate it a property table. */
    if (!was_root) {
        GC_REMOVE_FROM_BUFFER(object);
    }
    return Z_TYPE(count) == IS_LONG ? (size_t)Z_LVAL(count) * LIST_NODE_BYTES : 0;
}

static void visit_object(tp_census *census, zend_object *object, position at)
{
    zval *values = NULL;
    int count = 0;
    bool had_properties = object->properties != NULL;
    HashTable *table = object->handlers->get_gc(object, &values, &count);
    table = table == object->properties ? NULL : table;
    /* Some built-in classes build the property table only to answer get_gc, and it would look like growth. */
    if (!had_properties && object->properties && only_mirrors_slots(object->properties)) {
        zend_array_destroy(object->properties);
        object->properties = NULL;
    }
    size_t size = (size_t)object->handlers->offset + sizeof(zend_object) + zend_object_properties_size(object->ce);
    tp_census_add_bytes(census, at.place, rounded(size) + hidden_bytes(object));
    visit_properties(census, object, at);
    for (int i = 0; values != object->properties_table && i < count; i++) {
        tp_census_add_bytes(census, at.place, sizeof(zval));
        tp_census_add_value(census, at.place, &values[i], true);
    }
    if (table && is_first_visit(census, table)) {
        visit_table(census, table, at, ELEMENTS);
    }
}

static void visit(tp_census *census, zend_refcounted *block, position at)
{
    if (GC_TYPE(block) == IS_ARRAY) {
        visit_table(census, (HashTable *)block, at, ELEMENTS);
    } else if (GC_TYPE(block) == IS_OBJECT && ((zend_object *)block)->ce == zend_ce_closure) {
        visit_closure(census, tp_closure_of((zend_object *)block), at);
    } else if (GC_TYPE(block) == IS_OBJECT) {
        visit_object(census, (zend_object *)block, at);
    } else if (GC_TYPE(block) == IS_RESOURCE) {
        bool is_stream = ((zend_resource *)block)->type == php_file_le_stream();
        tp_census_add_bytes(census, at.place, sizeof(zend_resource) + (is_stream ? sizeof(php_stream) : 0));
    }
}

static void follow_values(tp_census *census)
{
    /* A temporary buffer is used, because the engine's own would stay as large as the largest object needed. */
    zend_get_gc_buffer scratch = EG(get_gc_buffer);
    EG(get_gc_buffer) = (zend_get_gc_buffer){0};
    for (size_t done = 0; done < census->queue.size; done += sizeof(pending)) {
        pending next = *(pending *)(census->queue.bytes + done);
        visit(census, next.block, next.at);
    }
    if (EG(get_gc_buffer).start) {
        efree(EG(get_gc_buffer).start);
    }
    EG(get_gc_buffer) = scratch;
}

void tp_census_finish(tp_census *census, tp_buffer *out, tp_census_header *header)
{
    follow_values(census);
    header->spare = census->spare;
    header->place_count = place_count(census);
    TP_BUFFER_PUT_VALUE(out, *header);
    for (tp_place place = 0; place < header->place_count; place++) {
        tp_buffer_put_varint(out, record_of(census, place)->parent);
        tp_buffer_put_varint(out, (uint64_t)record_of(census, place)->bytes);
        tp_buffer_put_text(out, name_of(census, place));
    }
    out->failed |= census->places.failed || census->names.failed || census->queue.failed;
    tp_buffer_free(&census->places);
    tp_buffer_free(&census->names);
    tp_buffer_free(&census->queue);
    tp_map_free(&census->seen);
}
