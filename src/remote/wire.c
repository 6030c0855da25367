#include "remote/wire.h"

#include "base/socket.h"
#include "remote/unix.h"

#define MARK_SIZE 4
#define HEADER_SIZE 8
#define SMALLEST_READ ((size_t)4 << 10)
#define LARGEST_READ ((size_t)256 << 10)

static const uint8_t mark[MARK_SIZE] = {'T', 'P', 'L', '1'};

tp_wire tp_wire_over(int socket)
{
    return (tp_wire){.socket = socket,
                     .in = tp_buffer_empty(TP_MEM_SCHEDULER),
                     .out = tp_buffer_empty(TP_MEM_SCHEDULER),
                     .largest = TP_LARGEST_GREETING};
}

void tp_wire_close(tp_wire *wire)
{
    tp_socket_close(wire->socket);
    tp_buffer_free(&wire->in);
    tp_buffer_free(&wire->out);
    *wire = tp_wire_over(-1);
}

tp_wire_news tp_wire_receive(tp_wire *wire)
{
    tp_buffer *in = &wire->in;
    tp_buffer_drop_spent(in, &wire->parsed);
    /* The buffer grows with what has arrived, and not with the size that a header claims. */
    if (!tp_buffer_reserve(in, TP_MIN(TP_MAX(in->size, SMALLEST_READ), LARGEST_READ))) {
        return TP_WIRE_ENDED;
    }
    size_t size = TP_MIN(in->capacity - in->size, LARGEST_READ);
    if (!tp_unix_receive(wire->socket, in->bytes + in->size, &size)) {
        return TP_WIRE_ENDED;
    }
    in->size += size;
    return size ? TP_WIRE_RECEIVED : TP_WIRE_IDLE;
}

bool tp_wire_next(tp_wire *wire, tp_envelope *envelope, const char **problem)
{
    size_t available = wire->in.size - wire->parsed;
    *problem = NULL;
    if (!available) {
        tp_buffer_drop_spent(&wire->in, &wire->parsed);
        return false;
    }
    const uint8_t *header = wire->in.bytes + wire->parsed;
    if (memcmp(header, mark, TP_MIN(available, MARK_SIZE)) != 0) {
        *problem = "the bytes are not in taskpool's protocol";
    }
    if (*problem || available < HEADER_SIZE) {
        return false;
    }
    size_t size = 0;
    for (size_t i = HEADER_SIZE; i > MARK_SIZE; i--) {
        size = size << 8 | header[i - 1];
    }
    if (size > wire->largest) {
        *problem = "a frame is larger than the limit";
    }
    if (*problem || available - HEADER_SIZE < size) {
        return false;
    }
    wire->parsed += HEADER_SIZE + size;
    *problem = tp_envelope_parse((tp_text){(const char *)header + HEADER_SIZE, size}, envelope);
    return !*problem;
}

uint8_t *tp_wire_put(tp_buffer *out, const tp_envelope *envelope)
{
    size_t start = out->size;
    TP_BUFFER_PUT_VALUE(out, mark);
    tp_buffer_put(out, &(uint32_t){0}, HEADER_SIZE - MARK_SIZE);
    tp_envelope_write(out, envelope);
    if (out->failed) {
        return NULL;
    }
    for (size_t i = MARK_SIZE, size = out->size - start - HEADER_SIZE; i < HEADER_SIZE; i++, size >>= 8) {
        out->bytes[start + i] = (uint8_t)size;
    }
    return out->bytes + out->size - envelope->bytes.size;
}

bool tp_wire_flush(tp_wire *wire)
{
    size_t size = tp_wire_unwritten(wire);
    if (wire->out.failed || (size && !tp_unix_send(wire->socket, wire->out.bytes + wire->written, &size))) {
        return false;
    }
    wire->written += size;
    tp_buffer_drop_spent(&wire->out, &wire->written);
    return true;
}
