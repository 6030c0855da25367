#include "sched/port.h"

#include "base/chaos.h"

/*
 * From its top bit down, `claimed` holds the OPEN flag, the count of messages, and their size in 16 bits. A message
 * takes at least three bytes, so the count cannot overflow into the flag.
 */
#define OPEN ((uint32_t)1 << 31)
#define ONE_MESSAGE ((uint32_t)1 << 16)

typedef uint16_t size_field;

static tp_port_progress progress_in(uint32_t claimed)
{
    return (tp_port_progress){(claimed & ~OPEN) / ONE_MESSAGE, claimed % ONE_MESSAGE};
}

void tp_port_open(tp_port *port, uint64_t channel_id, uint64_t most_sent)
{
    port->channel_id = channel_id;
    port->limit = (uint32_t)TP_MIN(most_sent, TP_PORT_BYTES);
    TP_POKE(port->is_watched, false);
    TP_POKE(port->filled, 0);
    atomic_store(&port->claimed, OPEN);
}

tp_port_progress tp_port_close(tp_port *port)
{
    TP_POKE(port->expects_more, false);
    return progress_in(atomic_exchange(&port->claimed, 0));
}

tp_port_progress tp_port_progress_of(tp_port *port)
{
    return progress_in(atomic_load(&port->claimed));
}

/* Returns the number of bytes written, which is 0 if the message does not fit. */
static uint32_t write_at(tp_port *port, uint32_t offset, const tp_message *message)
{
    size_t size = tp_message_size(message);
    if (tp_message_handle_count(message) || sizeof(size_field) + size > TP_PORT_BYTES - offset) {
        return 0;
    }
    memcpy(port->bytes + offset, &(size_field){(size_field)size}, sizeof(size_field));
    memcpy(port->bytes + offset + sizeof(size_field), tp_message_bytes(message), size);
    return (uint32_t)(sizeof(size_field) + size);
}

bool tp_port_put(tp_port *port, const tp_message *message)
{
    uint32_t written = write_at(port, TP_PEEK(port->filled), message);
    TP_BUMP(port->filled, written);
    return written != 0;
}

tp_message tp_port_read(const tp_port *port, uint32_t *offset)
{
    size_field size = 0;
    memcpy(&size, port->bytes + *offset, sizeof(size));
    *offset += (uint32_t)sizeof(size) + size;
    return tp_message_of_bytes(TP_MEM_CHANNELS, port->bytes + *offset - size, size);
}

static bool claim(tp_port *port, uint32_t claimed, uint32_t size)
{
    TP_CHAOS("port.claim");
    return atomic_compare_exchange_strong(&port->claimed, &claimed, claimed + ONE_MESSAGE + size);
}

bool tp_port_send(tp_port *port, const tp_message *message)
{
    uint32_t claimed = TP_PEEK(port->claimed);
    tp_port_progress sent = progress_in(claimed);
    uint32_t written = (claimed & OPEN) && sent.count < port->limit ? write_at(port, sent.size, message) : 0;
    return written && claim(port, claimed, written);
}

bool tp_port_has_message(tp_port *port)
{
    uint32_t claimed = TP_PEEK(port->claimed);
    uint32_t received = progress_in(claimed).size;
    /* The parent keeps writing to `filled`, so it is read only when the known messages have run out. */
    return (claimed & OPEN) && (received < port->limit || received < (port->limit = atomic_load(&port->filled)));
}

bool tp_port_receive(tp_port *port, tp_message *message)
{
    uint32_t claimed = TP_PEEK(port->claimed);
    if (!(claimed & OPEN)) {
        return false;
    }
    uint32_t start = progress_in(claimed).size;
    uint32_t end = start;
    *message = tp_port_read(port, &end);
    bool is_claimed = claim(port, claimed, end - start);
    if (!is_claimed) {
        tp_message_free(message);
    }
    return is_claimed;
}
