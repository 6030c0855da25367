#include "submit/state_capture.h"

#include "value/whole.h"

static _Thread_local tp_blob *blobs[TP_STATE_KIND_COUNT];

/* A value that cannot cross is left out. */
static void write_entry(tp_draft *draft, tp_state_kind kind, const zend_string *name, zval *value)
{
    size_t start = draft->bytes.size;
    size_t size = 0;
    tp_packing packing = {.value = value, .name = ""};
    tp_buffer_put_byte(&draft->bytes, TP_ENTRY_PLAIN);
    tp_buffer_put_string(&draft->bytes, name);
    TP_BUFFER_PUT_VALUE(&draft->bytes, size);
    size_t value_start = draft->bytes.size;
    if (!EG(exception) && tp_pack(draft, &packing) && !draft->bytes.failed) {
        size = draft->bytes.size - value_start;
        memcpy(draft->bytes.bytes + value_start - sizeof(size), &size, sizeof(size));
        /* A default can name its callback in a string. */
        bool names_code = kind == TP_STATE_WRAPPERS || zend_string_equals_literal(name, "notification") ||
                          zend_string_equals_literal(name, "libxml_set_external_entity_loader");
        draft->bytes.bytes[start] = packing.has_code || names_code ? TP_ENTRY_NEEDS_CODE : TP_ENTRY_PLAIN;
        return;
    }
    if (EG(exception) && instanceof_function(EG(exception)->ce, zend_ce_throwable)) {
        zend_clear_exception();
    }
    zend_tmp_string_release(packing.problem);
    draft->bytes.size = start;
}

static bool write_kind(tp_draft *draft, void *context)
{
    tp_state_kind kind = *(tp_state_kind *)context;
    HashTable *entries = tp_state_read(kind);
    zend_ulong number = 0;
    zend_string *key = NULL;
    zval *value = NULL;
    ZEND_HASH_FOREACH_KEY_VAL (entries, number, key, value) {
        zend_string *name = key ? zend_string_copy(key) : zend_long_to_str((zend_long)number);
        ZVAL_DEREF(value);
        write_entry(draft, kind, name, value);
        zend_string_release(name);
    }
    ZEND_HASH_FOREACH_END();
    zend_array_release(entries);
    tp_buffer_put_byte(&draft->bytes, TP_ENTRY_NONE);
    return !EG(exception);
}

static bool has_same_contents(const tp_blob *blob, const tp_buffer *bytes)
{
    if (!blob) {
        return bytes->size == 1;
    }
    return tp_message_size(&blob->message) == bytes->size &&
           memcmp(tp_message_bytes(&blob->message), bytes->bytes, bytes->size) == 0;
}

static bool capture_kind(tp_state_kind kind, bool *has_changed)
{
    tp_draft draft;
    tp_draft_init(&draft, TP_MEM_CODE);
    bool is_written = tp_guard_draft(&draft, write_kind, &kind) && !draft.bytes.failed;
    if (!is_written || has_same_contents(blobs[kind], &draft.bytes)) {
        tp_draft_clear(&draft);
        return is_written;
    }
    tp_blob *fresh = tp_draft_seal_blob(&draft, 0);
    if (fresh) {
        tp_blob_release(blobs[kind]);
        blobs[kind] = fresh;
        *has_changed = true;
    }
    return fresh != NULL;
}

bool tp_state_capture(bool *has_changed)
{
    uint32_t changes = tp_state_changes();
    bool succeeded = true;
    tp_state_mark_seen();
    for (tp_state_kind kind = 0; kind < TP_STATE_KIND_COUNT; kind++) {
        if ((changes >> kind & 1) && !(succeeded && capture_kind(kind, has_changed))) {
            succeeded = false;
            tp_state_note_change(kind);
        }
    }
    return succeeded;
}

void tp_state_write(tp_draft *draft)
{
    for (size_t i = 0; i < TP_STATE_KIND_COUNT; i++) {
        tp_draft_put_handle(draft, tp_blob_handle(blobs[i]));
    }
}

void tp_state_end_capture(void)
{
    for (size_t i = 0; i < TP_STATE_KIND_COUNT; i++) {
        tp_blob_release(blobs[i]);
        blobs[i] = NULL;
    }
}
