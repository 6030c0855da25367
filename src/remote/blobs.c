#include "remote/blobs.h"

#include "base/fork.h"
#include "base/version.h"
#include "engine/compat.h"

void tp_describe_build(char build[128])
{
    (void)snprintf(build, 128, "PHP %s (%s, %zu-bit) with taskpool %s", zend_get_module_version("Core"),
                   ZEND_MODULE_BUILD_ID, 8 * sizeof(void *), TP_VERSION);
}

const char *tp_blob_refusal(const tp_handle *handle, unsigned depth)
{
    if (handle->kind == TP_HANDLE_CHANNEL) {
        return "a TaskPool\\Channel cannot cross between a served pool and its client";
    }
    if (handle->kind != TP_HANDLE_BLOB) {
        return "a TaskPool\\Actor or a TaskPool\\Pool cannot cross between a served pool and its client";
    }
    if (depth > TP_DEEPEST_BLOB) {
        return "its Locals capture each other more than " ZEND_TOSTR(TP_DEEPEST_BLOB) " levels deep";
    }
    const tp_message *message = &((const tp_blob *)handle)->message;
    size_t size = tp_message_size(message) + tp_message_handle_count(message) * sizeof(uint64_t);
    return size > TP_LARGEST_PAYLOAD ? TP_TOO_LARGE : NULL;
}

static void fill(tp_draft *draft, const tp_map *received, const tp_envelope *envelope)
{
    tp_cursor names = {(const uint8_t *)envelope->names.bytes};
    /* With room for the table, so that sealing does not copy the bytes again. */
    tp_buffer_reserve(&draft->bytes, envelope->bytes.size + envelope->names.size);
    tp_buffer_put(&draft->bytes, envelope->bytes.bytes, envelope->bytes.size);
    for (size_t left = envelope->names.size / sizeof(uint64_t); left; left--) {
        tp_handle *handle = tp_map_get(received, tp_cursor_handle_id(&names));
        if (handle) {
            tp_draft_hold(draft, handle);
        } else {
            draft->handles.failed = true;
        }
    }
}

bool tp_blobs_unpack(const tp_map *received, const tp_envelope *envelope, tp_category category, tp_message *message)
{
    tp_draft draft;
    tp_draft_init(&draft, category);
    fill(&draft, received, envelope);
    return tp_draft_seal(&draft, message);
}

tp_blob *tp_blobs_find(tp_map *received, uint64_t name)
{
    tp_handle *handle = tp_map_get(received, name);
    if (handle || !(handle = tp_handle_acquire_local(name))) {
        return (tp_blob *)handle;
    }
    if (handle->kind != TP_HANDLE_BLOB) {
        tp_handle_release(handle);
        return NULL;
    }
    tp_map_add(received, name, handle);
    return (tp_blob *)handle;
}

tp_blob *tp_blobs_receive(tp_map *received, const tp_envelope *envelope)
{
    tp_blob *blob = tp_blobs_find(received, envelope->id);
    if (blob) {
        return blob;
    }
    tp_draft draft;
    tp_draft_init(&draft, envelope->flags == TP_BLOB_SHARED ? TP_MEM_SHARED : TP_MEM_CODE);
    fill(&draft, received, envelope);
    /* Two connections may receive the same blob at once, and an id must stand for only one. */
    tp_global_lock(TP_LOCK_PROCESS_WIDE);
    if (!(blob = tp_blobs_find(received, envelope->id)) && (blob = tp_draft_seal_blob(&draft, envelope->id))) {
        blob->role = (tp_blob_role)envelope->flags;
        blob->name = envelope->id;
        tp_map_add(received, envelope->id, blob);
    }
    tp_global_unlock(TP_LOCK_PROCESS_WIDE);
    tp_draft_clear(&draft);
    return blob;
}

void tp_blobs_release(tp_map *received)
{
    for (size_t i = 0; i < received->capacity; i++) {
        if (received->slots[i].key) {
            tp_handle_release(received->slots[i].value);
        }
    }
    tp_map_free(received);
}
