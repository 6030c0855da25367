#include "backend/process/protocol.h"

#include "base/socket.h"
#include "engine/compat.h"
#include "base/version.h"

#define COALESCED_BYTES 4096

void tp_link_describe_build(char build[128])
{
    (void)snprintf(build, 128, "PHP %s, %s, taskpool %s (%zu)", zend_get_module_version("Core"), ZEND_MODULE_BUILD_ID,
                   TP_VERSION, sizeof(tp_link_memory));
}

static bool send_on_socket(int socket, const tp_frame_header *header, tp_text bytes, const tp_message *message)
{
    uint8_t storage[COALESCED_BYTES];
    tp_buffer out = tp_buffer_over(TP_MEM_SCHEDULER, storage, sizeof(storage));
    TP_BUFFER_PUT_VALUE(&out, *header);
    bool sent = true;
    if (bytes.size <= out.capacity - out.size) {
        tp_buffer_put(&out, bytes.bytes, bytes.size);
    } else {
        sent = tp_socket_write(socket, storage, out.size) && tp_socket_write(socket, bytes.bytes, bytes.size);
        out.size = 0;
    }
    for (size_t i = 0; i < header->handle_count; i++) {
        if (out.capacity - out.size < sizeof(uint64_t)) {
            sent = sent && tp_socket_write(socket, storage, out.size);
            out.size = 0;
        }
        TP_BUFFER_PUT_VALUE(&out, tp_message_handle(message, i)->id);
    }
    return sent && tp_socket_write(socket, storage, out.size);
}

static bool send_in_slot(tp_frame_slot *slot, const tp_frame_header *header, tp_text bytes, const tp_message *message)
{
    if (!tp_frame_slot_is_open(slot)) {
        return false;
    }
    if (sizeof(*header) + bytes.size + header->handle_count * sizeof(uint64_t) > sizeof(slot->bytes)) {
        tp_frame_slot_close(slot);
        return false;
    }
    tp_buffer out = tp_buffer_over(TP_MEM_SCHEDULER, slot->bytes, sizeof(slot->bytes));
    TP_BUFFER_PUT_VALUE(&out, *header);
    tp_buffer_put(&out, bytes.bytes, bytes.size);
    for (size_t i = 0; i < header->handle_count; i++) {
        TP_BUFFER_PUT_VALUE(&out, tp_message_handle(message, i)->id);
    }
    return tp_frame_slot_fill(slot);
}

bool tp_link_send(int socket, tp_frame_slot *slot, tp_frame_header *header, const tp_message *message, tp_text bytes)
{
    tp_text body = message ? (tp_text){(const char *)tp_message_bytes(message), tp_message_size(message)} : bytes;
    header->size = body.size;
    header->handle_count = message ? tp_message_handle_count(message) : 0;
    return send_in_slot(slot, header, body, message) || send_on_socket(socket, header, body, message);
}

static bool receive(tp_frame_source *source, void *into, size_t size)
{
    if (!source->in_slot) {
        return tp_socket_read(source->socket, into, size);
    }
    memcpy(into, source->in_slot, size);
    source->in_slot += size;
    return true;
}

bool tp_link_receive_header(tp_frame_source *source, tp_frame_header *header)
{
    return receive(source, header, sizeof(*header));
}

/* Bytes that do not fit in memory are read and discarded, so that the next frame starts in the right place. */
static bool receive_into(tp_frame_source *source, tp_buffer *buffer, size_t size)
{
    if (tp_buffer_reserve(buffer, size)) {
        buffer->size += size;
        return !size || receive(source, buffer->bytes + buffer->size - size, size);
    }
    for (char waste[COALESCED_BYTES]; size; size -= TP_MIN(size, sizeof(waste))) {
        if (!receive(source, waste, TP_MIN(size, sizeof(waste)))) {
            return false;
        }
    }
    return true;
}

bool tp_link_receive_body(tp_frame_source *source, const tp_frame_header *header, tp_draft *draft, tp_buffer *ids)
{
    bool received = receive_into(source, &draft->bytes, header->size) &&
                    receive_into(source, ids, header->handle_count * sizeof(uint64_t));
    draft->handles.failed |= ids->failed;
    return received;
}

void tp_link_retain_all(tp_draft *draft, const uint8_t *ids, size_t count)
{
    tp_cursor cursor = {ids};
    for (size_t i = 0; i < count; i++) {
        tp_handle *handle = tp_handle_acquire(tp_cursor_handle_id(&cursor));
        if (handle) {
            tp_draft_hold(draft, handle);
            tp_handle_release(handle);
        } else {
            draft->handles.failed = true;
        }
    }
}
