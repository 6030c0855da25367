/*
 * A growable byte buffer, and a cursor that reads one back. Once an allocation has failed, `failed` stays set and the
 * contents are incomplete, so a writer needs to check only once, when it has finished.
 */
#ifndef TP_BASE_BUFFER_H
#define TP_BASE_BUFFER_H

#include <string.h>

#include "base/alloc.h"

#define TP_VARINT_MAX_BYTES 10

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
    tp_category category;
    /* False while `bytes` is still the caller's own storage. */
    bool allocated;
    bool failed;
} tp_buffer;

static inline tp_buffer tp_buffer_empty(tp_category category)
{
    return (tp_buffer){.category = category};
}

/* Allocates nothing until the caller's storage is full. */
static inline tp_buffer tp_buffer_over(tp_category category, uint8_t *storage, size_t capacity)
{
    return (tp_buffer){.bytes = storage, .capacity = capacity, .category = category};
}

/* Leaves the buffer empty and ready for reuse. */
void tp_buffer_free(tp_buffer *buffer);
bool tp_buffer_grow(tp_buffer *buffer, size_t extra);
/* Frees the unused capacity of an allocated, non-empty buffer. */
void tp_buffer_trim(tp_buffer *buffer);
/* For a buffer that is used as a queue, of which the first `*spent` bytes are done with. It may drop those. */
void tp_buffer_drop_spent(tp_buffer *buffer, size_t *spent);
void tp_buffer_recategorize(tp_buffer *buffer, tp_category category);
void tp_buffer_printf(tp_buffer *buffer, const char *format, ...) TP_PRINTF(2);

static inline bool tp_buffer_reserve(tp_buffer *buffer, size_t extra)
{
    return TP_LIKELY(buffer->capacity - buffer->size >= extra) || tp_buffer_grow(buffer, extra);
}

static inline void tp_buffer_put(tp_buffer *buffer, const void *bytes, size_t size)
{
    if (size && tp_buffer_reserve(buffer, size)) {
        memcpy(buffer->bytes + buffer->size, bytes, size);
        buffer->size += size;
    }
}

#define TP_BUFFER_PUT_VALUE(buffer, value) tp_buffer_put((buffer), &(value), sizeof(value))

static inline void tp_buffer_put_byte(tp_buffer *buffer, uint8_t byte)
{
    TP_BUFFER_PUT_VALUE(buffer, byte);
}

/* Writes seven bits a byte, low bits first, as protobuf does. Returns the end of the bytes written. */
static inline uint8_t *tp_varint_write(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) {
        *out++ = (uint8_t)(value | 0x80);
    }
    *out++ = (uint8_t)value;
    return out;
}

static inline void tp_buffer_put_varint(tp_buffer *buffer, uint64_t value)
{
    if (tp_buffer_reserve(buffer, TP_VARINT_MAX_BYTES)) {
        buffer->size = (size_t)(tp_varint_write(buffer->bytes + buffer->size, value) - buffer->bytes);
    }
}

/* Borrowed bytes, which need not end in a NUL. */
typedef struct {
    const char *bytes;
    size_t size;
} tp_text;

static inline tp_text tp_text_of(const char *string)
{
    return (tp_text){string, strlen(string)};
}

static inline void tp_buffer_put_text(tp_buffer *buffer, tp_text text)
{
    tp_buffer_put_varint(buffer, text.size);
    tp_buffer_put(buffer, text.bytes, text.size);
}

/* A cursor checks no bounds, so it may read only bytes that this build wrote. */
typedef struct {
    const uint8_t *at;
} tp_cursor;

static inline uint8_t tp_cursor_byte(tp_cursor *cursor)
{
    return *cursor->at++;
}

static inline void tp_cursor_copy(tp_cursor *cursor, void *into, size_t size)
{
    memcpy(into, cursor->at, size);
    cursor->at += size;
}

#define TP_CURSOR_READ_VALUE(cursor, value) tp_cursor_copy((cursor), &(value), sizeof(value))

static inline uint64_t tp_cursor_varint(tp_cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = tp_cursor_byte(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (TP_LIKELY(byte < 0x80)) {
            return value;
        }
    }
}

static inline tp_text tp_cursor_text(tp_cursor *cursor)
{
    size_t size = tp_cursor_varint(cursor);
    cursor->at += size;
    return (tp_text){(const char *)cursor->at - size, size};
}

#endif
