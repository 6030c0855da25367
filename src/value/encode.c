#include "value/encode_frame.h"

#include "value/lost_writes.h"

#define PREFETCH_DISTANCE ((ptrdiff_t)4)
#define PREFETCHED_LINES 3
#define NAME_SLOT_BITS 7
#define NAME_SLOTS (1 << NAME_SLOT_BITS)
/* A tag and the longest operand of a number, a count or a short string. */
#define SMALL_VALUE_BYTES (1 + TP_VARINT_MAX_BYTES + TP_LONG_STRING)

/* The latest short keys and literals, by hash. Rows repeat them, and the receiver then makes each once. */
struct tp_name_cache {
    zend_string *names[NAME_SLOTS];
    uint32_t numbers[NAME_SLOTS];
    /* For each slot: a counted reference to a map with the shape's keys, and a hash of the keys last seen there. */
    HashTable *shapes[TP_SHAPE_SLOTS];
    zend_ulong sightings[TP_SHAPE_SLOTS];
};

static size_t slot_of(zend_ulong hash, unsigned bits)
{
    return (size_t)((hash * 0x9e3779b97f4a7c15U) >> (64 - bits));
}

/* zval_ptr_dtor() is not used, because it would add every value that the encoder visits to the collector's roots. */
static void release(zend_refcounted *counted)
{
    if (counted && !(GC_FLAGS(counted) & GC_IMMUTABLE) && GC_DELREF(counted) == 0) {
        rc_dtor_func(counted);
    }
}

void tp_encode_hold(tp_encoder *encoder, zend_refcounted *counted)
{
    GC_TRY_ADDREF(counted);
    *TP_STACK_PUSH(encoder->held) = counted;
}

bool tp_encode_is_lenient(const tp_encoder *encoder)
{
    return encoder->frames.count ? TP_STACK_TOP(encoder->frames)->lenient : encoder->mode == TP_ENCODE_FAILURE;
}

void tp_encode_give_up(tp_encoder *encoder)
{
    bool is_exit = EG(exception) && !instanceof_function(EG(exception)->ce, zend_ce_throwable);
    if (tp_encode_is_lenient(encoder) && !is_exit) {
        zend_clear_exception();
        tp_encode_tag(encoder, TP_TAG_DROPPED);
        encoder->drop_count++;
    } else {
        encoder->failed = true;
    }
}

void tp_encode_refuse(tp_encoder *encoder, const char *format, ...)
{
    if (!tp_encode_is_lenient(encoder)) {
        va_list arguments;
        va_start(arguments, format);
        zend_string *cause = zend_vstrpprintf(0, format, arguments);
        va_end(arguments);
        zend_string *path = tp_encode_path(encoder);
        encoder->problem = zend_string_concat3(ZSTR_VAL(path), ZSTR_LEN(path), ZEND_STRL(" cannot be transferred: "),
                                               ZSTR_VAL(cause), ZSTR_LEN(cause));
        zend_string_release(path);
        zend_string_release(cause);
    }
    tp_encode_give_up(encoder);
}

zend_string *tp_encoder_explain(tp_encoder *encoder, const char *name_format, ...)
{
    zend_string *problem = encoder->problem;
    if (!problem) {
        return NULL;
    }
    va_list arguments;
    va_start(arguments, name_format);
    zend_string *name = zend_vstrpprintf(0, name_format, arguments);
    va_end(arguments);
    bool is_variable = ZSTR_VAL(problem)[0] == '\0';
    zend_string *explanation = zend_string_concat2(ZSTR_VAL(name), is_variable ? 0 : ZSTR_LEN(name),
                                                   ZSTR_VAL(problem) + is_variable, ZSTR_LEN(problem) - is_variable);
    zend_string_release(name);
    zend_string_release(problem);
    encoder->problem = NULL;
    return explanation;
}

tp_encode_frame *tp_encode_enter(tp_encoder *encoder, tp_frame_kind kind, zend_refcounted *owner, HashTable *table)
{
    if (TP_UNLIKELY(encoder->frames.count >= TP_MAX_DEPTH)) {
        tp_encode_refuse(encoder, "its nesting is deeper than the limit of %d levels", TP_MAX_DEPTH);
        return NULL;
    }
    bool lenient = tp_encode_is_lenient(encoder);
    tp_encode_frame *frame = TP_STACK_PUSH(encoder->frames);
    *frame = (tp_encode_frame){.kind = kind, .lenient = lenient, .owner = owner, .table = table};
    if (owner) {
        GC_ADDREF(owner);
    }
    if (table) {
        GC_TRY_ADDREF(table);
    }
    return frame;
}

static void leave(tp_encoder *encoder)
{
    tp_encode_frame frame = encoder->frames.items[--encoder->frames.count];
    release((zend_refcounted *)frame.table);
    release((zend_refcounted *)frame.chosen);
    release(frame.owner);
}

static zval *number_of(tp_encoder *encoder, const zend_refcounted *counted)
{
    encoder->repeats = encoder->repeats ? encoder->repeats : zend_new_array(0);
    return zend_hash_index_lookup(encoder->repeats, ((uintptr_t)counted >> 3) | ((uint64_t)1 << 62));
}

/*
 * If something was dropped from a trace, the values first seen in that trace may be incomplete. Their numbers are
 * inverted, so that a later value that must be complete does not refer to them.
 */
void tp_encode_pass_trace(tp_encoder *encoder, tp_encode_frame *frame, bool at_start)
{
    if (at_start) {
        frame->held_before_trace = encoder->held.count;
        frame->drops_before_trace = encoder->drop_count;
    }
    for (uint32_t i = frame->held_before_trace;
         frame->drops_before_trace != encoder->drop_count && i < encoder->held.count; i++) {
        zval *number = number_of(encoder, encoder->held.items[i]);
        Z_LVAL_P(number) = Z_LVAL_P(number) < 0 ? Z_LVAL_P(number) : ~Z_LVAL_P(number);
    }
}

/* If the value came before, writes its number and returns true. Otherwise gives it a number for later. */
static bool put_if_repeated(tp_encoder *encoder, zend_refcounted *counted)
{
    zval *number = number_of(encoder, counted);
    if (Z_TYPE_P(number) == IS_LONG && (Z_LVAL_P(number) >= 0 || tp_encode_is_lenient(encoder))) {
        tp_encode_tag(encoder, TP_TAG_REPEAT);
        tp_buffer_put_varint(&encoder->draft->bytes,
                             (uint64_t)(Z_LVAL_P(number) < 0 ? ~Z_LVAL_P(number) : Z_LVAL_P(number)));
        return true;
    }
    ZVAL_LONG(number, encoder->repeat_count++);
    tp_encode_hold(encoder, counted);
    tp_encode_tag(encoder, TP_TAG_KEEP);
    return false;
}

static zend_always_inline uint8_t *write_short_string(uint8_t *out, tp_tag tag, const zend_string *string)
{
    size_t size = ZSTR_LEN(string);
    out[0] = (uint8_t)tag;
    out[1] = (uint8_t)size;
    /* Strings are padded to whole words, and a call to memcpy() costs more than these few. */
    for (size_t done = 0; done < size; done += 8) {
        memcpy(out + 2 + done, ZSTR_VAL(string) + done, 8);
    }
    return out + 2 + size;
}

static zend_never_inline uint8_t *write_new_name(tp_encoder *encoder, uint8_t *out, zend_string *name)
{
    encoder->names = encoder->names ? encoder->names : ecalloc(1, sizeof(tp_name_cache));
    size_t slot = slot_of(ZSTR_H(name), NAME_SLOT_BITS);
    zend_string *cached = encoder->names->names[slot];
    if (cached && zend_string_equal_content(cached, name)) {
        *out = TP_TAG_NAME;
        return tp_varint_write(out + 1, encoder->names->numbers[slot]);
    }
    release((zend_refcounted *)cached);
    encoder->names->names[slot] = zend_string_copy(name);
    encoder->names->numbers[slot] = encoder->name_count++;
    return write_short_string(out, TP_TAG_NEW_NAME, name);
}

static zend_always_inline uint8_t *write_name(tp_encoder *encoder, uint8_t *out, zend_string *name)
{
    size_t slot = slot_of(ZSTR_H(name), NAME_SLOT_BITS);
    if (TP_LIKELY(encoder->names && encoder->names->names[slot] == name)) {
        *out = TP_TAG_NAME;
        return tp_varint_write(out + 1, encoder->names->numbers[slot]);
    }
    return write_new_name(encoder, out, name);
}

/* Needs SMALL_VALUE_BYTES of room. Null, with nothing written, for any value that is not small. */
static zend_always_inline uint8_t *write_small(tp_encoder *encoder, uint8_t *out, const zval *value)
{
    if (Z_TYPE_P(value) != IS_STRING) {
        return tp_write_scalar(out, value);
    }
    if (Z_STRLEN_P(value) >= TP_LONG_STRING) {
        return NULL;
    }
    return !Z_REFCOUNTED_P(value) && encoder->names ? write_name(encoder, out, Z_STR_P(value))
                                                    : write_short_string(out, TP_TAG_STRING, Z_STR_P(value));
}

/* Also returns true if memory ran out. The draft records that failure. */
static zend_always_inline bool put_if_small(tp_encoder *encoder, const zval *value)
{
    tp_buffer *bytes = &encoder->draft->bytes;
    if (!tp_buffer_reserve(bytes, SMALL_VALUE_BYTES)) {
        return true;
    }
    uint8_t *end = write_small(encoder, bytes->bytes + bytes->size, value);
    if (end) {
        bytes->size = (size_t)(end - bytes->bytes);
    }
    return end != NULL;
}

static void put_long_string(tp_encoder *encoder, zend_string *string, bool may_repeat)
{
    if (!may_repeat || !put_if_repeated(encoder, (zend_refcounted *)string)) {
        tp_encode_tag(encoder, TP_TAG_STRING);
        tp_buffer_put_string(&encoder->draft->bytes, string);
    }
}

static zend_always_inline void put_key(tp_encoder *encoder, zend_string *key, zend_ulong index)
{
    tp_buffer *bytes = &encoder->draft->bytes;
    if (TP_UNLIKELY(key && ZSTR_LEN(key) >= TP_LONG_STRING)) {
        put_long_string(encoder, key, true);
    } else if (tp_buffer_reserve(bytes, SMALL_VALUE_BYTES)) {
        uint8_t *out = bytes->bytes + bytes->size;
        out = key ? write_name(encoder, out, key) : tp_write_integer(out, (zend_long)index);
        bytes->size = (size_t)(out - bytes->bytes);
    }
}

void tp_encode_key(tp_encoder *encoder, zend_string *key, zend_ulong index)
{
    put_key(encoder, key, index);
}

/* A long list of rows is bound by cache misses: first on each row's header, then on its entries. */
static zend_always_inline void prefetch_after(const zval *element, const zval *end)
{
    if (end - element <= 2 * PREFETCH_DISTANCE) {
        return;
    }
    const zval *soon = element + PREFETCH_DISTANCE;
    TP_PREFETCH(Z_PTR(soon[PREFETCH_DISTANCE]));
    for (size_t line = 0; Z_TYPE_P(soon) == IS_ARRAY && line < PREFETCHED_LINES; line++) {
        TP_PREFETCH((const char *)Z_ARR_P(soon)->arData + line * TP_CACHE_LINE);
    }
}

/*
 * The put_small_in functions write elements from `*next` on. They return the first that is not small, or null at the
 * end.
 */
static zend_always_inline zval *put_small_in_list(tp_encoder *encoder, const HashTable *list, uint32_t *next)
{
    zval *end = list->arPacked + list->nNumUsed;
    for (zval *element = list->arPacked + *next; element < end; element++) {
        /* The last element is left out, so that there is always one for the rest of the loop. */
        if (Z_TYPE_P(element) < IS_STRING) {
            element += tp_encode_scalars(&encoder->draft->bytes, element, (size_t)(end - element) - 1);
        }
        if (!put_if_small(encoder, element)) {
            *next = (uint32_t)(element - list->arPacked) + 1;
            prefetch_after(element, end);
            return element;
        }
    }
    return NULL;
}

static zend_always_inline zval *put_small_in_map(tp_encoder *encoder, const HashTable *map, uint32_t *next)
{
    bool packed = HT_IS_PACKED(map);
    for (uint32_t i = *next; i < map->nNumUsed; i++) {
        zval *element = packed ? &map->arPacked[i] : &map->arData[i].val;
        if (TP_UNLIKELY(Z_ISUNDEF_P(element))) {
            continue;
        }
        put_key(encoder, packed ? NULL : map->arData[i].key, packed ? i : map->arData[i].h);
        if (!put_if_small(encoder, element)) {
            *next = i + 1;
            return element;
        }
    }
    return NULL;
}

static zend_always_inline zval *put_small_in_row(tp_encoder *encoder, const HashTable *row, uint32_t *next)
{
    tp_buffer *bytes = &encoder->draft->bytes;
    if (!tp_buffer_reserve(bytes, (size_t)row->nNumUsed * SMALL_VALUE_BYTES)) {
        return NULL;
    }
    uint8_t *out = bytes->bytes + bytes->size;
    Bucket *entry = row->arData + *next;
    Bucket *end = row->arData + row->nNumUsed;
    for (uint8_t *after = NULL; entry < end && (after = write_small(encoder, out, &entry->val)); entry++) {
        out = after;
    }
    bytes->size = (size_t)(out - bytes->bytes);
    *next = (uint32_t)(entry - row->arData) + 1;
    return entry < end ? &entry->val : NULL;
}

static zend_always_inline bool has_keys_of(const HashTable *map, const HashTable *shape)
{
    if (!shape || shape->nNumUsed != map->nNumUsed || shape->nNextFreeElement != map->nNextFreeElement) {
        return false;
    }
    for (uint32_t i = 0; i < map->nNumUsed; i++) {
        zend_string *key = map->arData[i].key;
        if (key != shape->arData[i].key && !(key && zend_string_equal_content(key, shape->arData[i].key))) {
            return false;
        }
    }
    return true;
}

static zend_never_inline bool put_new_shape(tp_encoder *encoder, const HashTable *map, size_t slot)
{
    for (uint32_t i = 0; i < map->nNumUsed; i++) {
        if (!map->arData[i].key || ZSTR_LEN(map->arData[i].key) >= TP_LONG_STRING) {
            return false;
        }
    }
    release((zend_refcounted *)encoder->names->shapes[slot]);
    HashTable *shape = encoder->names->shapes[slot] = zend_new_array(map->nNumUsed);
    shape->nNextFreeElement = map->nNextFreeElement;
    tp_encode_tag(encoder, TP_TAG_NEW_SHAPE);
    TP_BUFFER_PUT_VALUE(&encoder->draft->bytes, shape->nNextFreeElement);
    tp_buffer_put_byte(&encoder->draft->bytes, (uint8_t)slot);
    tp_buffer_put_byte(&encoder->draft->bytes, (uint8_t)map->nNumUsed);
    for (uint32_t i = 0; i < map->nNumUsed; i++) {
        zend_hash_add_empty_element(shape, map->arData[i].key);
        tp_buffer_put_string(&encoder->draft->bytes, map->arData[i].key);
    }
    return true;
}

/* Keys become a shape when they come a second time. False, with nothing written, for any other array. */
static zend_always_inline bool put_row_header(tp_encoder *encoder, const HashTable *map)
{
    if (!encoder->names || HT_IS_PACKED(map) || !HT_IS_WITHOUT_HOLES(map) || map->nNumUsed - 1 >= TP_LARGEST_SHAPE) {
        return false;
    }
    zend_ulong mark = map->arData[0].h + 31 * map->arData[map->nNumUsed - 1].h + map->nNumUsed;
    size_t slot = slot_of(mark, NAME_SLOT_BITS) % TP_SHAPE_SLOTS;
    zend_ulong last_mark = encoder->names->sightings[slot];
    encoder->names->sightings[slot] = mark;
    if (!has_keys_of(map, encoder->names->shapes[slot]) && (mark != last_mark || !put_new_shape(encoder, map, slot))) {
        return false;
    }
    const uint8_t header[] = {TP_TAG_ROW, (uint8_t)slot};
    TP_BUFFER_PUT_VALUE(&encoder->draft->bytes, header);
    return true;
}

/* Makes a frame for an array that has an element that is not small. A flat array, the commonest kind, needs none. */
static void pause_in(tp_encoder *encoder, tp_frame_kind kind, HashTable *array, uint32_t next)
{
    tp_encode_frame *frame = tp_encode_enter(encoder, kind, NULL, array);
    frame->next = next;
    frame->paused = true;
}

static void put_array(tp_encoder *encoder, HashTable *array)
{
    uint32_t next = 0;
    tp_buffer *bytes = &encoder->draft->bytes;
    uint32_t count = zend_hash_num_elements(array);
    bool is_list = HT_IS_PACKED(array) && HT_IS_WITHOUT_HOLES(array) && array->nNextFreeElement == count;
    if (TP_UNLIKELY(encoder->frames.count >= TP_MAX_DEPTH)) {
        tp_encode_enter(encoder, TP_IN_LIST, NULL, array);
        return;
    }
    if (put_row_header(encoder, array)) {
        if (put_small_in_row(encoder, array, &next)) {
            pause_in(encoder, TP_IN_ROW, array, next);
        }
        return;
    }
    if (!tp_buffer_reserve(bytes, 1 + 2 * TP_VARINT_MAX_BYTES + (size_t)count * (1 + sizeof(int32_t)))) {
        return;
    }
    uint8_t *out = bytes->bytes + bytes->size;
    *out = is_list ? TP_TAG_LIST : TP_TAG_MAP;
    out = tp_varint_write(out + 1, count);
    if (!is_list) {
        /* ZEND_LONG_MIN, which stands for none, becomes 1, and the usual values stay small. */
        uint64_t next_free = (uint64_t)array->nNextFreeElement;
        out = tp_varint_write(out, (next_free << 1) | (next_free >> 63));
    }
    bytes->size = (size_t)(out - bytes->bytes);

    if (is_list ? put_small_in_list(encoder, array, &next) : put_small_in_map(encoder, array, &next)) {
        pause_in(encoder, is_list ? TP_IN_LIST : TP_IN_MAP, array, next);
    }
}

static bool is_blank(const HashTable *array)
{
    return !zend_hash_num_elements(array) && (array->nNextFreeElement == 0 || array->nNextFreeElement == ZEND_LONG_MIN);
}

static void put_reference(tp_encoder *encoder, zend_reference *reference)
{
    if (tp_encode_enter(encoder, TP_IN_REFERENCE, (zend_refcounted *)reference, NULL)) {
        tp_encode_tag(encoder, TP_TAG_REFERENCE);
    }
}

static void put_value(tp_encoder *encoder, zval *value)
{
    bool has_parent = encoder->frames.count != 0;
    bool aliased = has_parent && TP_STACK_TOP(encoder->frames)->aliased;
    /* A closure's variable stays a reference, because that is how the VM recognises an initialized static variable. */
    if (Z_ISREF_P(value) && Z_REFCOUNT_P(value) == 1 &&
        !(has_parent && TP_STACK_TOP(encoder->frames)->kind == TP_IN_CLOSURE)) {
        value = Z_REFVAL_P(value);
    }
    if (put_if_small(encoder, value)) {
        return;
    }
    /*
     * An object with a count of 1 can still come twice: a cast shares the table that contains it, and a hook may return
     * it.
     */
    bool may_repeat = Z_TYPE_P(value) == IS_OBJECT || !Z_REFCOUNTED_P(value) || Z_REFCOUNT_P(value) > 1 || aliased;
    if (Z_TYPE_P(value) == IS_STRING) {
        put_long_string(encoder, Z_STR_P(value), may_repeat);
    } else if (Z_TYPE_P(value) == IS_RESOURCE) {
        const char *type = zend_rsrc_list_get_rsrc_type(Z_RES_P(value));
        tp_encode_refuse(encoder, "it is a resource (%s). %s", type ? type : "closed", tp_encode_advice(encoder, NULL));
    } else if (Z_TYPE_P(value) == IS_ARRAY && is_blank(Z_ARR_P(value))) {
        tp_encode_tag(encoder, TP_TAG_EMPTY_ARRAY);
    } else if (Z_TYPE_P(value) < IS_ARRAY || Z_TYPE_P(value) > IS_REFERENCE) {
        tp_encode_tag(encoder, TP_TAG_NULL);
    } else if (may_repeat && put_if_repeated(encoder, Z_COUNTED_P(value))) {
        return;
    } else if (Z_TYPE_P(value) == IS_ARRAY) {
        put_array(encoder, Z_ARR_P(value));
    } else if (Z_TYPE_P(value) == IS_OBJECT) {
        tp_encode_object(encoder, Z_OBJ_P(value));
    } else {
        put_reference(encoder, Z_REF_P(value));
    }
}

static zval *next_in(tp_encoder *encoder, tp_encode_frame *frame)
{
    if (frame->paused) {
        frame->paused = false;
        return ZEND_HASH_ELEMENT(frame->table, frame->next - 1);
    }
    switch (frame->kind) {
    case TP_IN_LIST:
        return put_small_in_list(encoder, frame->table, &frame->next);
    case TP_IN_MAP:
        return put_small_in_map(encoder, frame->table, &frame->next);
    case TP_IN_ROW:
        return put_small_in_row(encoder, frame->table, &frame->next);
    case TP_IN_REFERENCE:
        return frame->next++ ? NULL : &((zend_reference *)frame->owner)->val;
    case TP_IN_CLOSURE:
        return tp_encode_next_in_closure(encoder, frame);
    default: {
        zval *child = NULL;
        while ((child = tp_encode_next_in_object(encoder, frame)) && put_if_small(encoder, child)) {
        }
        return child;
    }
    }
}

static bool encode_slowly(tp_encoder *encoder, zval *value, tp_encode_mode mode)
{
    encoder->mode = mode;
    encoder->failed = false;
    put_value(encoder, value);
    while (encoder->frames.count) {
        zval *child = encoder->failed ? NULL : next_in(encoder, TP_STACK_TOP(encoder->frames));
        if (child) {
            put_value(encoder, child);
        } else {
            leave(encoder);
        }
    }
    return !encoder->failed;
}

bool tp_encode_any(tp_encoder *encoder, zval *value, tp_encode_mode mode)
{
    return put_if_small(encoder, value) || encode_slowly(encoder, value, mode);
}

void tp_encoder_forget_slowly(tp_encoder *encoder)
{
    if (encoder->captures) {
        tp_lost_writes_log(encoder);
    }
    if (encoder->repeats) {
        zend_array_destroy(encoder->repeats);
        encoder->repeats = NULL;
    }
    encoder->repeat_count = encoder->moves.count = 0;
    while (encoder->held.count) {
        release(encoder->held.items[--encoder->held.count]);
    }
}

void tp_encoder_free_slowly(tp_encoder *encoder)
{
    if (encoder->held.items) {
        tp_encoder_forget_slowly(encoder);
        TP_STACK_FREE(encoder->held);
        TP_STACK_FREE(encoder->moves);
    }
    TP_STACK_FREE(encoder->frames);
    if (encoder->names) {
        for (size_t i = 0; i < NAME_SLOTS; i++) {
            release((zend_refcounted *)encoder->names->names[i]);
        }
        for (size_t i = 0; i < TP_SHAPE_SLOTS; i++) {
            release((zend_refcounted *)encoder->names->shapes[i]);
        }
        efree(encoder->names);
    }
    if (encoder->classes) {
        zend_array_destroy(encoder->classes);
    }
    zend_tmp_string_release(encoder->problem);
    tp_encoder_init(encoder, encoder->draft);
}

void tp_encoder_restart(tp_encoder *encoder)
{
    HashTable **originals = encoder->originals;
    const void *destination = encoder->destination;
    tp_encoder_free_slowly(encoder);
    encoder->originals = originals;
    encoder->destination = destination;
    tp_encode_tag(encoder, TP_TAG_RESTART);
}
