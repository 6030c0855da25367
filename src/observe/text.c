#include "observe/text.h"

#include <inttypes.h>

void tp_put_decimal(tp_buffer *out, uint64_t value, int decimals)
{
    uint64_t unit = 1;
    for (; decimals > 1 && value % 10 == 0; decimals--) {
        value /= 10;
    }
    for (int i = 0; i < decimals; i++) {
        unit *= 10;
    }
    tp_buffer_printf(out, "%" PRIu64, value / unit);
    if (decimals) {
        tp_buffer_printf(out, ".%0*" PRIu64, decimals, value % unit);
    }
}

void tp_put_quoted(tp_buffer *out, tp_text text, tp_quoting quoting)
{
    tp_buffer_put_byte(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.bytes[i];
        if (byte == '"' || byte == '\\' || byte == '\n') {
            tp_buffer_put_byte(out, '\\');
            tp_buffer_put_byte(out, byte == '\n' ? 'n' : byte);
        } else if (byte < ' ' && quoting == TP_QUOTE_FOR_JSON) {
            tp_buffer_printf(out, "\\u%04x", byte);
        } else {
            tp_buffer_put_byte(out, byte);
        }
    }
    tp_buffer_put_byte(out, '"');
}
