/* Formats numbers and labels for the metrics log and for Prometheus. Nothing here depends on the locale. */
#ifndef TP_OBSERVE_TEXT_H
#define TP_OBSERVE_TEXT_H

#include "base/buffer.h"

/* Appends value / 10^decimals exactly, with no trailing zeroes beyond the first decimal. */
void tp_put_decimal(tp_buffer *out, uint64_t value, int decimals);

typedef enum {
    TP_QUOTE_FOR_JSON,
    TP_QUOTE_FOR_PROMETHEUS,
} tp_quoting;

/* The text must be valid UTF-8. */
void tp_put_quoted(tp_buffer *out, tp_text text, tp_quoting quoting);

static inline tp_text tp_text_in(const tp_buffer *buffer)
{
    return (tp_text){buffer->size ? (const char *)buffer->bytes : "", buffer->size};
}

#endif
