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

static bool send_parts(int socket, tp_frame_header *header, tp_text bytes, const tp_message *message)
{
    uint8_t storage[COALESCED_BYTES];
    tp_buffer out = tp_buffer_over(TP_MEM_SCHEDULER, storage, sizeof(storage));
    header->size = bytes.size;
    header->handle_count = message ? tp_message_handle_count(message) : 0;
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

bool tp_link_send(int socket, tp_frame_header *header, const tp_message *message)
{
    tp_text bytes =
        message ? (tp_text){(const char *)tp_message_bytes(message), tp_message_size(message)} : (tp_text){0};
    return send_parts(socket, header, bytes, message);
}

bool tp_link_send_bytes(int socket, tp_frame_header *header, tp_text bytes)
{
    return send_parts(socket, header, bytes, NULL);
}

/* Bytes that do not fit in memory are read and discarded, so that the next frame starts in the right place. */
static bool receive_into(int socket, tp_buffer *buffer, size_t size)
{
    if (tp_buffer_reserve(buffer, size)) {
        buffer->size += size;
        return !size || tp_socket_read(socket, buffer->bytes + buffer->size - size, size);
    }
    for (char waste[COALESCED_BYTES]; size; size -= TP_MIN(size, sizeof(waste))) {
        if (!tp_socket_read(socket, waste, TP_MIN(size, sizeof(waste)))) {
            return false;
        }
    }
    return true;
}

bool tp_link_receive_body(int socket, const tp_frame_header *header, tp_draft *draft, tp_buffer *ids)
{
    bool received = receive_into(socket, &draft->bytes, header->size) &&
                    receive_into(socket, ids, header->handle_count * sizeof(uint64_t));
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
