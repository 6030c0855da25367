#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/pages.h"

/* Room for the few bytes that follow a huge string, which would otherwise double the block. */
#define GROWTH_SLACK 256
#define HUGE_WRITE ((size_t)4 << 20)

void tp_buffer_free(tp_buffer *buffer)
{
    if (buffer->allocated) {
        tp_free(buffer->category, buffer->bytes, buffer->capacity);
    }
    *buffer = tp_buffer_empty(buffer->category);
}

bool tp_buffer_grow(tp_buffer *buffer, size_t extra)
{
    if (buffer->failed || extra > SIZE_MAX / 4) {
        buffer->failed = true;
        return false;
    }
    size_t capacity = TP_MAX(buffer->capacity * 2, buffer->size + extra + GROWTH_SLACK);
    uint8_t *bytes = buffer->allocated ? tp_realloc(buffer->category, buffer->bytes, buffer->capacity, capacity)
                                       : tp_alloc(buffer->category, capacity);
    if (!bytes) {
        buffer->failed = true;
        return false;
    }
    if (extra >= HUGE_WRITE) {
        tp_pages_prefer_huge(bytes, buffer->size + extra);
    }
    if (!buffer->allocated && buffer->size) {
        memcpy(bytes, buffer->bytes, buffer->size);
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    buffer->allocated = true;
    return true;
}

void tp_buffer_trim(tp_buffer *buffer)
{
    if (!buffer->allocated || !buffer->size || buffer->capacity - buffer->size <= buffer->size / 32) {
        return;
    }
    uint8_t *bytes = tp_realloc(buffer->category, buffer->bytes, buffer->capacity, buffer->size);
    if (bytes) {
        buffer->bytes = bytes;
        buffer->capacity = buffer->size;
    }
}

/* Bytes are moved only once half of the buffer is spent, so that each byte costs a constant time. */
void tp_buffer_drop_spent(tp_buffer *buffer, size_t *spent)
{
    const size_t largest_idle = (size_t)64 << 10;
    if (*spent && *spent >= buffer->size - *spent) {
        memmove(buffer->bytes, buffer->bytes + *spent, buffer->size - *spent);
        buffer->size -= *spent;
        *spent = 0;
    }
    if (!buffer->size && buffer->capacity > largest_idle) {
        tp_buffer_free(buffer);
    }
}

void tp_buffer_recategorize(tp_buffer *buffer, tp_category category)
{
    if (buffer->allocated) {
        tp_recategorize(buffer->category, category, buffer->capacity);
    }
    buffer->category = category;
}

void tp_buffer_printf(tp_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (size > 0 && tp_buffer_reserve(buffer, (size_t)size + 1)) {
        va_start(arguments, format);
        (void)vsnprintf((char *)buffer->bytes + buffer->size, (size_t)size + 1, format, arguments);
        va_end(arguments);
        buffer->size += (size_t)size;
    }
}
