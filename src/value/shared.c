#include "value/shared.h"

#include "zend_smart_str.h"

#include "base/hash.h"
#include "base/map.h"
#include "value/format.h"
#include "value/stack.h"

#define NAMED_STEPS 24

/* The start of the block. Until the block is first relocated, `base` is 0 and its pointers are offsets. */
typedef struct {
    uintptr_t base;
    /* The offset of the last array; each array follows the offset of the one before it. */
    size_t last_array;
    zval root;
    /* Keeps the smallest block out of a message's inline bytes, which are not aligned. */
    char padding[TP_MESSAGE_INLINE_BYTES];
} header;

typedef struct {
    const HashTable *source;
    size_t offset;
    uint32_t next;
    bool is_recorded;
} frame;

typedef struct {
    tp_draft draft;
    /* Address => offset; negative for an array that is still being copied. */
    HashTable copied;
    TP_STACK(frame) frames;
    /* The current value was reached through a reference, so it may repeat or contain itself even with a count of 1. */
    bool through_reference;
    zend_string *problem;
} builder;

static _Thread_local tp_map held = {.category = TP_MEM_SCHEDULER};
static _Thread_local int64_t held_bytes;
static _Thread_local bool has_grown;

static void *at(builder *state, size_t offset)
{
    return state->draft.bytes.bytes + offset;
}

static size_t append(builder *state, const void *bytes, size_t size)
{
    static const char zeroes[ZEND_MM_ALIGNMENT];
    size_t offset = state->draft.bytes.size;
    tp_buffer_put(&state->draft.bytes, bytes, size);
    tp_buffer_put(&state->draft.bytes, zeroes, ZEND_MM_ALIGNED_SIZE(size) - size);
    return offset;
}

static zval *record_of(builder *state, const void *address)
{
    return zend_hash_index_lookup(&state->copied, ((uintptr_t)address >> 3) | ((uint64_t)1 << 62));
}

static void refuse(builder *state, const char *cause, const char *detail)
{
    smart_str text = {0};
    smart_str_appends(&text, "$value");
    for (uint32_t i = 0; i < TP_MIN(state->frames.count, NAMED_STEPS); i++) {
        zval key;
        HashPosition position = state->frames.items[i].next - 1;
        zend_hash_get_current_key_zval_ex((HashTable *)state->frames.items[i].source, &key, &position);
        smart_str_appendc(&text, '[');
        smart_str_append_scalar(&text, &key, TP_LONG_STRING);
        smart_str_appendc(&text, ']');
        zval_ptr_dtor(&key);
    }
    smart_str_append_printf(&text, " cannot be shared: %s%s", cause, detail);
    state->problem = smart_str_extract(&text);
}

static size_t copy_string(builder *state, zend_string *string)
{
    zval *record = ZSTR_IS_INTERNED(string) || GC_REFCOUNT(string) > 1 ? record_of(state, string) : NULL;
    if (record && Z_TYPE_P(record) == IS_LONG) {
        return (size_t)Z_LVAL_P(record);
    }
    zend_string_hash_val(string);
    size_t offset = append(state, string, _ZSTR_STRUCT_SIZE(ZSTR_LEN(string)));
    if (!state->draft.bytes.failed) {
        zend_string *copy = at(state, offset);
        GC_SET_REFCOUNT(copy, 2);
        GC_TYPE_INFO(copy) = GC_STRING | (IS_STR_INTERNED << GC_FLAGS_SHIFT);
    }
    if (record) {
        ZVAL_LONG(record, (zend_long)offset);
    }
    return offset;
}

static size_t copy_array_shell(builder *state, const HashTable *source)
{
    static const uint32_t no_slots[] = {HT_INVALID_IDX, HT_INVALID_IDX};
    bool is_empty = HT_FLAGS(source) & HASH_FLAG_UNINITIALIZED;
    size_t previous = ((header *)at(state, 0))->last_array;
    append(state, &previous, sizeof(previous));
    size_t offset = append(state, source, sizeof(*source));
    size_t slots = append(state, is_empty ? (const void *)no_slots : HT_GET_DATA_ADDR(source),
                          HT_IS_PACKED(source) ? HT_PACKED_USED_SIZE(source) : HT_USED_SIZE(source));
    if (!state->draft.bytes.failed) {
        HashTable *copy = at(state, offset);
        GC_SET_REFCOUNT(copy, 2);
        GC_TYPE_INFO(copy) = GC_ARRAY | ((IS_ARRAY_IMMUTABLE | GC_NOT_COLLECTABLE) << GC_FLAGS_SHIFT);
        HT_FLAGS(copy) = (HT_FLAGS(copy) & HASH_FLAG_MASK) | HASH_FLAG_STATIC_KEYS;
        copy->nInternalPointer = 0;
        copy->arData = (Bucket *)(slots + HT_HASH_SIZE(source->nTableMask)); /* NOLINT(performance-no-int-to-ptr) */
        ((header *)at(state, 0))->last_array = offset;
    }
    return offset;
}

static size_t copy_array(builder *state, const HashTable *source)
{
    zval *record = GC_REFCOUNT(source) > 1 || state->through_reference ? record_of(state, source) : NULL;
    if (record && Z_TYPE_P(record) == IS_LONG) {
        if (Z_LVAL_P(record) < 0) {
            refuse(state, "it contains itself", "");
        }
        return (size_t)Z_LVAL_P(record);
    }
    if (state->frames.count >= TP_MAX_DEPTH) {
        refuse(state, "its nesting is deeper than the limit of " ZEND_TOSTR(TP_MAX_DEPTH) " levels", "");
        return 0;
    }
    size_t offset = copy_array_shell(state, source);
    *TP_STACK_PUSH(state->frames) = (frame){.source = source, .offset = offset, .is_recorded = record != NULL};
    if (record) {
        ZVAL_LONG(record, -1);
    }
    return offset;
}

/* `place` is the offset of the value's copy. */
static void copy_value(builder *state, zval *value, size_t place)
{
    state->through_reference = Z_ISREF_P(value);
    ZVAL_DEREF(value);
    zval copy = *value;
    if (Z_TYPE_P(value) == IS_STRING) {
        Z_LVAL(copy) = (zend_long)copy_string(state, Z_STR_P(value));
    } else if (Z_TYPE_P(value) == IS_ARRAY) {
        Z_LVAL(copy) = (zend_long)copy_array(state, Z_ARR_P(value));
    } else if (Z_TYPE_P(value) > IS_ARRAY) {
        refuse(state, "only scalars, strings and arrays can, and it is of type ",
               Z_TYPE_P(value) == IS_OBJECT ? ZSTR_VAL(Z_OBJCE_P(value)->name) : "resource");
    }
    Z_TYPE_INFO(copy) = Z_TYPE_P(value);
    if (!state->draft.bytes.failed) {
        ZVAL_COPY_VALUE((zval *)at(state, place), &copy);
    }
}

static void copy_next_element(builder *state, frame *top)
{
    const HashTable *source = top->source;
    if (top->next == source->nNumUsed) {
        if (top->is_recorded) {
            ZVAL_LONG(record_of(state, source), (zend_long)top->offset);
        }
        state->frames.count--;
        return;
    }
    uint32_t position = top->next++;
    zval *element = ZEND_HASH_ELEMENT(source, position);
    size_t place = (size_t)((HashTable *)at(state, top->offset))->arData + position * ZEND_HASH_ELEMENT_SIZE(source);
    if (Z_ISUNDEF_P(element)) {
        return;
    }
    if (!HT_IS_PACKED(source) && source->arData[position].key) {
        size_t key = copy_string(state, source->arData[position].key);
        memcpy(at(state, place + offsetof(Bucket, key)), &key, sizeof(key));
    }
    copy_value(state, element, place);
}

static void move_pointer(void *pointer, uintptr_t distance)
{
    uintptr_t address = 0;
    memcpy(&address, pointer, sizeof(address));
    address += distance;
    memcpy(pointer, &address, sizeof(address));
}

static void move_value(zval *value, uintptr_t distance)
{
    if (Z_TYPE_P(value) == IS_STRING || Z_TYPE_P(value) == IS_ARRAY) {
        move_pointer(&value->value, distance);
    }
}

static void move_block(tp_blob *blob)
{
    uint8_t *block = blob->message.large.bytes;
    header *start = (header *)block;
    uintptr_t distance = (uintptr_t)block - start->base;
    start->base = (uintptr_t)block;
    move_value(&start->root, distance);
    for (size_t offset = start->last_array; offset; offset = ((size_t *)(block + offset))[-1]) {
        HashTable *array = (HashTable *)(block + offset);
        array->pDestructor = ZVAL_PTR_DTOR;
        move_pointer((void *)&array->arData, distance);
        for (uint32_t i = 0; i < array->nNumUsed; i++) {
            zval *element = ZEND_HASH_ELEMENT(array, i);
            move_value(element, distance);
            if (!HT_IS_PACKED(array) && !Z_ISUNDEF_P(element) && array->arData[i].key) {
                move_pointer((void *)&array->arData[i].key, distance);
            }
        }
    }
}

/* An array stands for its offset in the block. A zval's unused bytes may be anything, so they are left out. */
static uint64_t hash_value(uint64_t hash, const zval *value, uintptr_t base)
{
    uint64_t words[] = {Z_TYPE_P(value), 0};
    if (Z_TYPE_P(value) == IS_STRING) {
        words[1] = tp_hash(hash, Z_STRVAL_P(value), Z_STRLEN_P(value));
    } else if (Z_TYPE_P(value) == IS_ARRAY) {
        words[1] = (uintptr_t)Z_ARR_P(value) - base;
    } else if (Z_TYPE_P(value) == IS_LONG || Z_TYPE_P(value) == IS_DOUBLE) {
        memcpy(&words[1], &value->value, Z_TYPE_P(value) == IS_LONG ? sizeof(zend_long) : sizeof(double));
    }
    return tp_hash(hash, words, sizeof(words));
}

uint64_t tp_shared_hash(const tp_blob *blob)
{
    const uint8_t *block = tp_message_bytes(&blob->message);
    const header *start = (const header *)block;
    uint64_t hash = hash_value(TP_BLOB_SHARED, &start->root, start->base);
    for (size_t offset = start->last_array; offset; offset = ((const size_t *)(block + offset))[-1]) {
        const HashTable *array = (const HashTable *)(block + offset);
        const uint64_t facts[] = {offset, array->nNumUsed, (uint64_t)array->nNextFreeElement, HT_IS_PACKED(array)};
        hash = tp_hash(hash, facts, sizeof(facts));
        for (uint32_t i = 0; i < array->nNumUsed; i++) {
            const zval *element = ZEND_HASH_ELEMENT(array, i);
            const Bucket *entry = HT_IS_PACKED(array) || Z_ISUNDEF_P(element) ? NULL : &array->arData[i];
            if (entry) {
                hash = entry->key ? tp_hash(~hash, ZSTR_VAL(entry->key), ZSTR_LEN(entry->key))
                                  : tp_hash(hash, &entry->h, sizeof(entry->h));
            }
            hash = hash_value(hash, element, start->base);
        }
    }
    return hash;
}

void tp_shared_startup(void)
{
    tp_on_shared_blob = move_block;
}

static void build(builder *state, zval *value)
{
    append(state, &(header){0}, sizeof(header));
    copy_value(state, value, offsetof(header, root));
    while (state->frames.count && !state->problem && !state->draft.bytes.failed) {
        copy_next_element(state, TP_STACK_TOP(state->frames));
    }
}

tp_blob *tp_shared_create(zval *value, zend_string **problem)
{
    builder state = {0};
    tp_draft_init(&state.draft, TP_MEM_SHARED);
    /* The draft's first bytes are not aligned for a zval. */
    tp_buffer_grow(&state.draft.bytes, sizeof(header));
    zend_hash_init(&state.copied, 8, NULL, NULL, false);
    zend_try
    {
        build(&state, value);
    }
    zend_catch
    {
        tp_draft_clear(&state.draft);
        zend_bailout();
    }
    zend_end_try();
    zend_hash_destroy(&state.copied);
    TP_STACK_FREE(state.frames);
    tp_blob *blob = state.problem ? NULL : tp_draft_seal_blob(&state.draft, 0);
    tp_draft_clear(&state.draft);
    *problem =
        blob || state.problem ? state.problem : ZSTR_INIT_LITERAL("$value cannot be shared: memory ran out", false);
    return blob;
}

void tp_shared_get(tp_blob *blob, zval *value)
{
    ZVAL_COPY_VALUE(value, &((const header *)tp_message_bytes(&blob->message))->root);
    if (Z_TYPE_P(value) >= IS_STRING && !tp_map_get(&held, blob->handle.id)) {
        tp_map_add(&held, blob->handle.id, tp_handle_retain(&blob->handle));
        blob->handle.pins++;
        has_grown = true;
        held_bytes += (int64_t)tp_message_size(&blob->message);
    }
}

bool tp_shared_unused_exceeds(int64_t bytes)
{
    if (held_bytes <= bytes) {
        return false;
    }
    int64_t unused = 0;
    /* The parent may still have handles to these blocks, so it is asked. */
    tp_buffer ids = tp_buffer_empty(TP_MEM_SCHEDULER);
    for (size_t i = 0; i < held.capacity; i++) {
        tp_blob *blob = held.slots[i].value;
        if (!blob || !tp_handle_is_only_pinned(&blob->handle)) {
            continue;
        }
        if (blob->handle.kept_by_parent) {
            TP_BUFFER_PUT_VALUE(&ids, blob->handle.id);
        } else {
            unused += (int64_t)tp_message_size(&blob->message);
        }
    }
    if (ids.size && tp_parent) {
        unused += tp_parent->count_only_pinned((const uint64_t *)ids.bytes, ids.size / sizeof(uint64_t));
    }
    tp_buffer_free(&ids);
    return unused > bytes;
}

bool tp_shared_held_has_grown(void)
{
    bool had_grown = has_grown;
    has_grown = false;
    return had_grown;
}

void tp_shared_after_request(void)
{
    for (size_t i = 0; i < held.capacity; i++) {
        tp_handle *handle = held.slots[i].value;
        if (handle) {
            handle->pins--;
            tp_handle_release(handle);
        }
    }
    tp_map_free(&held);
    held_bytes = 0;
}
