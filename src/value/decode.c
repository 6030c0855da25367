#include "value/decode_frame.h"

#include "base/pages.h"
#include "code/literal.h"
#include "engine/heap.h"
#include "value/destructor.h"
#include "value/native.h"

/* PHP maps a block of this size afresh, so its page faults cost more than filling it. */
#define HUGE_BLOCK ((size_t)2 << 20)
/* The memory limit is checked before a block this large, and after this many steps. */
#define CHECKED_BLOCK 4096
#define STEPS_BETWEEN_CHECKS 256
/*
 * How many values are hashed to tell whether a copy has changed. Each value takes at least a byte, so a few copies are
 * covered in full, while many copies that all refer to each other still take linear time.
 */
#define WATCHED_VALUES_PER_COPY 256
#define WATCHED_VALUES_PER_BYTE 8

void tp_decode_refuse(tp_decoder *decoder, zend_string *problem)
{
    bool is_exit = EG(exception) && !instanceof_function(EG(exception)->ce, zend_ce_throwable);
    if (decoder->lenient && !is_exit) {
        zend_clear_exception();
    } else if (!decoder->failed) {
        decoder->failed = true;
        decoder->problem = EG(exception) || !problem ? NULL : zend_string_copy(problem);
    }
    zend_tmp_string_release(problem);
}

void tp_decode_discard(tp_decoder *decoder, zval *value)
{
    if (Z_REFCOUNTED_P(value)) {
        decoder->discarded = decoder->discarded ? decoder->discarded : zend_new_array(0);
        zend_hash_next_index_insert_new(decoder->discarded, value);
    }
}

static void forget_names_and_classes(tp_decoder *decoder)
{
    while (decoder->names.items && decoder->names.count) {
        zend_string_release(decoder->names.items[--decoder->names.count]);
    }
    for (size_t i = 0; decoder->shapes && i < TP_SHAPE_SLOTS; i++) {
        if (decoder->shapes[i]) {
            zend_array_destroy(decoder->shapes[i]);
            decoder->shapes[i] = NULL;
        }
    }
    while (decoder->classes.items && decoder->classes.count) {
        zend_tmp_string_release(decoder->classes.items[--decoder->classes.count].problem);
    }
}

static void read_long_string(tp_decoder *decoder, zval *value)
{
    tp_text text = tp_cursor_text(&decoder->cursor);
    tp_heap_require_room(text.size);
    zend_string *string = zend_string_alloc(text.size, false);
    if (text.size >= HUGE_BLOCK) {
        tp_pages_prefer_huge(string, text.size);
    }
    memcpy(ZSTR_VAL(string), text.bytes, text.size);
    ZSTR_VAL(string)[text.size] = '\0';
    ZVAL_NEW_STR(value, string);
}

static void read_new_name(tp_decoder *decoder, zval *value)
{
    zend_string *name = tp_literal_read_string(&decoder->cursor);
    *TP_STACK_PUSH(decoder->names) = name;
    ZVAL_STR_COPY(value, name);
}

static void set_size(HashTable *list, uint32_t size)
{
    list->nNumUsed = list->nNumOfElements = size;
    list->nNextFreeElement = size;
}

/* fill_list() and fill_map() read values until one is not small, and return whether the array is full. */
static zend_always_inline bool fill_list(tp_decoder *decoder, HashTable *list, uint32_t count)
{
    const uint8_t *at = decoder->cursor.at;
    uint32_t size = list->nNumUsed;
    zval *elements = list->arPacked;
    size += tp_read_scalars(&at, &elements[size], count - size);
    while (size < count && tp_decode_small(decoder, &at, &elements[size])) {
        size++;
    }
    set_size(list, size);
    decoder->cursor.at = at;
    return size == count;
}

/* Adds a key without a lookup, since the keys are known to be distinct. Takes over the key's reference. */
static zend_always_inline zval *append_key(HashTable *map, const zval *key)
{
    uint32_t position = map->nNumUsed++;
    Bucket *entry = &map->arData[position];
    if (Z_TYPE_P(key) == IS_STRING) {
        entry->key = Z_STR_P(key);
        entry->h = zend_string_hash_val(entry->key);
        HT_FLAGS(map) &= Z_REFCOUNTED_P(key) ? ~(uint32_t)HASH_FLAG_STATIC_KEYS : ~0U;
    } else {
        entry->key = NULL;
        entry->h = (zend_ulong)Z_LVAL_P(key);
    }
    uint32_t slot = (uint32_t)entry->h | map->nTableMask;
    ZVAL_NULL(&entry->val);
    Z_NEXT(entry->val) = HT_HASH(map, slot);
    HT_HASH(map, slot) = HT_IDX_TO_HASH(position);
    map->nNumOfElements++;
    return &entry->val;
}

/* If the map is not full on return, the last key has been added and its value comes next. */
static zend_always_inline bool fill_map(tp_decoder *decoder, HashTable *map, uint32_t count)
{
    const uint8_t *at = decoder->cursor.at;
    bool small = true;
    while (small && map->nNumUsed < count) {
        zval key;
        if (TP_UNLIKELY(!tp_decode_small(decoder, &at, &key))) {
            decoder->cursor.at = at;
            tp_decode_shell(decoder, &key);
            at = decoder->cursor.at;
        }
        small = tp_decode_small(decoder, &at, append_key(map, &key));
    }
    decoder->cursor.at = at;
    return small;
}

static HashTable *new_array(uint32_t count, bool is_list)
{
    size_t size = count * (is_list ? sizeof(zval) : sizeof(Bucket));
    if (size >= CHECKED_BLOCK) {
        tp_heap_require_room(size);
    }
    HashTable *array = zend_new_array(count);
    (is_list ? zend_hash_real_init_packed : zend_hash_real_init_mixed)(array);
    if (size >= HUGE_BLOCK) {
        tp_pages_prefer_huge(array->arData, size);
    }
    return array;
}

static void read_array(tp_decoder *decoder, bool is_list, zval *value)
{
    uint32_t count = (uint32_t)tp_cursor_varint(&decoder->cursor);
    HashTable *array = new_array(count, is_list);
    ZVAL_ARR(value, array);
    if (!is_list) {
        uint64_t next_free = tp_cursor_varint(&decoder->cursor);
        array->nNextFreeElement = (zend_long)((next_free >> 1) | (next_free << 63));
    }
    /* A flat array, the commonest kind, needs no frame. */
    if (!(is_list ? fill_list(decoder, array, count) : fill_map(decoder, array, count))) {
        tp_decode_enter(decoder, is_list ? TP_FILL_LIST : TP_FILL_MAP, array, count)->next = 1;
    }
}

static void read_new_shape(tp_decoder *decoder)
{
    decoder->shapes = decoder->shapes ? decoder->shapes : ecalloc(TP_SHAPE_SLOTS, sizeof(HashTable *));
    zend_long next_free = 0;
    TP_CURSOR_READ_VALUE(&decoder->cursor, next_free);
    HashTable **shape = &decoder->shapes[tp_cursor_byte(&decoder->cursor)];
    uint32_t count = tp_cursor_byte(&decoder->cursor);
    if (*shape) {
        zend_array_destroy(*shape);
    }
    for (*shape = new_array(count, false); count; count--) {
        zval key;
        ZVAL_STR(&key, tp_literal_read_string(&decoder->cursor));
        append_key(*shape, &key);
    }
    (*shape)->nNextFreeElement = next_free;
}

/* Returns the position of the first value that is not small. */
static zend_always_inline uint32_t fill_row(tp_decoder *decoder, HashTable *row, uint32_t position)
{
    const uint8_t *at = decoder->cursor.at;
    while (position < row->nNumUsed && tp_decode_small(decoder, &at, &row->arData[position].val)) {
        position++;
    }
    decoder->cursor.at = at;
    return position;
}

/* Copying the shape whole, hash slots and all, is far quicker than adding each key. */
static zend_always_inline void read_row(tp_decoder *decoder, zval *value)
{
    const HashTable *shape = decoder->shapes[tp_cursor_byte(&decoder->cursor)];
    void *data = shape->nTableSize == HT_MIN_SIZE ? emalloc(HT_SIZE_EX(HT_MIN_SIZE, HT_SIZE_TO_MASK(HT_MIN_SIZE)))
                                                  : emalloc(HT_SIZE(shape));
    HashTable *row = emalloc(sizeof(HashTable));
    *row = *shape;
    memcpy(data, HT_GET_DATA_ADDR(shape), HT_USED_SIZE(shape));
    HT_SET_DATA_ADDR(row, data);
    for (uint32_t i = 0; !(HT_FLAGS(shape) & HASH_FLAG_STATIC_KEYS) && i < shape->nNumUsed; i++) {
        zend_string_addref(shape->arData[i].key);
    }
    ZVAL_ARR(value, row);
    uint32_t position = fill_row(decoder, row, 0);
    if (position < row->nNumUsed) {
        tp_decode_enter(decoder, TP_FILL_ROW, row, row->nNumUsed)->next = position;
    }
}

static void read_native(tp_decoder *decoder, zval *value)
{
    const tp_native_class *native = tp_native_class_at(tp_cursor_byte(&decoder->cursor));
    tp_handle *handle = tp_handle_acquire(tp_cursor_handle_id(&decoder->cursor));
    if (handle) {
        native->create(value, native->class, handle);
    } else {
        tp_decode_refuse(decoder, zend_strpprintf(0, "memory ran out for a %s", ZSTR_VAL(native->class->name)));
    }
}

static void read_kept(tp_decoder *decoder, zval *value)
{
    uint32_t number = decoder->repeats.count;
    ZVAL_UNDEF(TP_STACK_PUSH(decoder->repeats));
    tp_decode_shell(decoder, value);
    ZVAL_COPY_VALUE(&decoder->repeats.items[number], value);
}

static void read_copy(tp_decoder *decoder, tp_tag tag, zval *value)
{
    uint32_t origin = (uint32_t)tp_cursor_varint(&decoder->cursor);
    uint32_t place = decoder->destructible.count;
    tp_decode_shell(decoder, value);
    if (place < decoder->destructible.count) {
        decoder->destructible.items[place].tag = decoder->is_borrowed ? TP_TAG_COPY : tag;
        decoder->destructible.items[place].origin = origin;
    }
}

void tp_decode_shell(tp_decoder *decoder, zval *value)
{
    if (tp_decode_small(decoder, &decoder->cursor.at, value)) {
        return;
    }
    tp_tag tag = tp_cursor_byte(&decoder->cursor);
    ZVAL_UNDEF(value);
    switch (tag) {
    case TP_TAG_STRING:
        read_long_string(decoder, value);
        break;
    case TP_TAG_NEW_NAME:
        read_new_name(decoder, value);
        break;
    case TP_TAG_LIST:
    case TP_TAG_MAP:
        read_array(decoder, tag == TP_TAG_LIST, value);
        break;
    case TP_TAG_NEW_SHAPE:
        read_new_shape(decoder);
        tp_decode_shell(decoder, value);
        break;
    case TP_TAG_ROW:
        read_row(decoder, value);
        break;
    case TP_TAG_REFERENCE:
        ZVAL_NEW_REF(value, &EG(uninitialized_zval));
        tp_decode_enter(decoder, TP_FILL_REFERENCE, Z_REF_P(value), 1);
        break;
    case TP_TAG_CLOSURE:
    case TP_TAG_CALLABLE:
        tp_decode_closure(decoder, tag, value);
        break;
    case TP_TAG_NATIVE:
        read_native(decoder, value);
        break;
    case TP_TAG_KEEP:
        read_kept(decoder, value);
        break;
    case TP_TAG_REPEAT:
        ZVAL_COPY(value, &decoder->repeats.items[tp_cursor_varint(&decoder->cursor)]);
        break;
    case TP_TAG_COPY:
    case TP_TAG_RETURNED_COPY:
    case TP_TAG_MOVED:
        read_copy(decoder, tag, value);
        break;
    case TP_TAG_RESTART:
        forget_names_and_classes(decoder);
        tp_decode_shell(decoder, value);
        break;
    case TP_TAG_DROPPED:
        break;
    default:
        tp_decode_object(decoder, tag, value);
    }
}

/* Decodes into a temporary, because the collector may run meanwhile and must find a valid value in `place`. */
static void read_into(tp_decoder *decoder, zval *place)
{
    zval value;
    tp_decode_shell(decoder, &value);
    if (!Z_ISUNDEF(value)) {
        ZVAL_COPY_VALUE(place, &value);
    }
}

static void step_in_list(tp_decoder *decoder, tp_decode_frame *frame)
{
    HashTable *list = frame->container;
    if (fill_list(decoder, list, frame->count)) {
        decoder->frames.count--;
        return;
    }
    zval *place = &list->arPacked[list->nNumUsed];
    ZVAL_NULL(place);
    set_size(list, list->nNumUsed + 1);
    read_into(decoder, place);
}

static void step_in_map(tp_decoder *decoder, tp_decode_frame *frame)
{
    HashTable *map = frame->container;
    bool value_is_due = frame->next;
    frame->next = 0;
    if (!value_is_due && fill_map(decoder, map, frame->count)) {
        decoder->frames.count--;
    } else {
        read_into(decoder, &map->arData[map->nNumUsed - 1].val);
    }
}

static void step_in_row(tp_decoder *decoder, tp_decode_frame *frame)
{
    HashTable *row = frame->container;
    uint32_t position = fill_row(decoder, row, frame->next);
    frame->next = position + 1;
    if (position == frame->count) {
        decoder->frames.count--;
    } else {
        read_into(decoder, &row->arData[position].val);
    }
}

static void step(tp_decoder *decoder, tp_decode_frame *frame)
{
    switch (frame->kind) {
    case TP_FILL_LIST:
        step_in_list(decoder, frame);
        break;
    case TP_FILL_MAP:
        step_in_map(decoder, frame);
        break;
    case TP_FILL_ROW:
        step_in_row(decoder, frame);
        break;
    case TP_FILL_REFERENCE:
        decoder->frames.count--;
        read_into(decoder, &((zend_reference *)frame->container)->val);
        break;
    case TP_FILL_CLOSURE:
        tp_decode_step_in_closure(decoder, frame);
        break;
    default:
        tp_decode_step_in_object(decoder, frame);
    }
}

static void disarm_destructors(tp_decoder *decoder)
{
    for (uint32_t i = 0; i < decoder->destructible.count; i++) {
        GC_ADD_FLAGS(decoder->destructible.items[i].object, IS_OBJ_DESTRUCTOR_CALLED);
    }
}

bool tp_decode(tp_decoder *decoder, zval *value)
{
    if (tp_decode_small(decoder, &decoder->cursor.at, value)) {
        return true;
    }
    ZVAL_NULL(value);
    read_into(decoder, value);
    for (uint32_t steps = 1; decoder->frames.count && !decoder->failed; steps++) {
        if (steps % STEPS_BETWEEN_CHECKS == 0) {
            tp_heap_require_room(0);
        }
        step(decoder, TP_STACK_TOP(decoder->frames));
    }
    if (decoder->failed || decoder->lenient) {
        disarm_destructors(decoder);
    }
    return !decoder->failed;
}

static void release_objects(tp_decoder *decoder)
{
    for (uint32_t i = 0; i < decoder->hooks.count; i++) {
        zval_ptr_dtor(&decoder->hooks.items[i].data);
        OBJ_RELEASE(decoder->hooks.items[i].object);
    }
    for (uint32_t i = 0; i < decoder->destructible.count; i++) {
        OBJ_RELEASE(decoder->destructible.items[i].object);
    }
    decoder->hooks.count = decoder->destructible.count = 0;
    if (decoder->discarded) {
        zend_array_destroy(decoder->discarded);
        decoder->discarded = NULL;
    }
}

/* Runs after __unserialize() and __wakeup(), so that their changes do not count as changes to the copy. */
static void watch_copies(tp_decoder *decoder)
{
    size_t bytes = (size_t)(decoder->cursor.at - decoder->start);
    decoder->start = decoder->cursor.at;
    for (uint32_t i = 0; i < decoder->destructible.count; i++) {
        const tp_destructible *copy = &decoder->destructible.items[i];
        if (copy->tag == TP_TAG_COPY || copy->tag == TP_TAG_RETURNED_COPY) {
            tp_copy_watch(copy->object, copy->origin,
                          WATCHED_VALUES_PER_COPY + WATCHED_VALUES_PER_BYTE * bytes / decoder->destructible.count);
        }
        if (copy->tag == TP_TAG_RETURNED_COPY) {
            tp_copy_keep_original(copy->object, copy->origin);
            tp_copy_keep_originals(copy->object, decoder->originals);
        }
    }
}

bool tp_decoder_complete_slowly(tp_decoder *decoder)
{
    for (uint32_t i = 0; i < decoder->hooks.count && !decoder->failed; i++) {
        if (!tp_decode_run_hook(&decoder->hooks.items[i])) {
            tp_decode_refuse(decoder, NULL);
            disarm_destructors(decoder);
        }
    }
    if (!decoder->failed && !decoder->lenient) {
        watch_copies(decoder);
    }
    release_objects(decoder);
    return !decoder->failed;
}

bool tp_decode_any_whole(tp_decoder *decoder, zval *value)
{
    if (tp_decode(decoder, value) && tp_decoder_complete(decoder)) {
        return true;
    }
    zval_ptr_dtor(value);
    ZVAL_UNDEF(value);
    return false;
}

void tp_decoder_free_slowly(tp_decoder *decoder)
{
    if (decoder->classes.items || decoder->names.items || decoder->shapes || decoder->discarded) {
        disarm_destructors(decoder);
        release_objects(decoder);
        forget_names_and_classes(decoder);
        TP_STACK_FREE(decoder->destructible);
        TP_STACK_FREE(decoder->names);
        if (decoder->shapes) {
            efree((void *)decoder->shapes);
        }
        TP_STACK_FREE(decoder->classes);
        TP_STACK_FREE(decoder->hooks);
    }
    TP_STACK_FREE(decoder->frames);
    TP_STACK_FREE(decoder->repeats);
    zend_tmp_string_release(decoder->problem);
}
