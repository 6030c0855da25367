#include "sched/channel_ports.h"

/*
 * Copies are wasted if another receiver closes the port first. So an opening copies only a few times as many values as
 * were received through the last one.
 */
#define FEWEST_COPIES 4
#define COPY_GROWTH 4

typedef struct {
    tp_port *port;
    uint32_t left;
} copying;

void tp_ports_copy(tp_channel_ports *ports, const tp_message *message)
{
    if (ports->has_all_copies && !tp_port_put(ports->receiving, message)) {
        ports->has_all_copies = false;
        TP_POKE(ports->receiving->expects_more, false);
    }
}

void tp_ports_settle_sending(tp_channel_ports *ports, tp_channel_queue *queue, bool closes)
{
    tp_port *port = ports->sending;
    if (!port) {
        return;
    }
    uint32_t size = (closes ? tp_port_close : tp_port_progress_of)(port).size;
    while (ports->size_moved < size) {
        tp_message message = tp_port_read(port, &ports->size_moved);
        tp_channel_queue_add(queue, &message, false);
        tp_ports_copy(ports, &message);
    }
    ports->sending = closes ? NULL : port;
}

void tp_ports_settle_receiving(tp_channel_ports *ports, tp_channel_queue *queue, bool closes)
{
    tp_port *port = ports->receiving;
    if (!port) {
        return;
    }
    uint32_t count = (closes ? tp_port_close : tp_port_progress_of)(port).count;
    for (; ports->count_received < count; ports->count_received++) {
        tp_message message = tp_channel_queue_take(queue);
        tp_message_free(&message);
    }
    ports->receiving = closes ? NULL : port;
    ports->has_all_copies &= !closes;
}

void tp_ports_open_sending(tp_channel_ports *ports, tp_port *port, uint64_t channel_id, uint64_t room)
{
    TP_ASSERT(!ports->sending);
    tp_port_open(port, channel_id, room);
    ports->sending = port;
    ports->size_moved = 0;
    /* Values from a sending port reach the receiving one only when the receiver calls for them. */
    if (ports->receiving) {
        TP_POKE(ports->receiving->expects_more, false);
    }
}

static bool copy_while_wanted(const tp_message *message, void *context)
{
    copying *state = context;
    return state->left-- && tp_port_put(state->port, message);
}

void tp_ports_open_receiving(tp_channel_ports *ports, tp_channel_queue *queue, tp_port *port, uint64_t channel_id)
{
    TP_ASSERT(!ports->receiving);
    copying state = {port, TP_MAX(FEWEST_COPIES, COPY_GROWTH * ports->count_received)};
    tp_port_open(port, channel_id, 0);
    ports->receiving = port;
    ports->count_received = 0;
    ports->has_all_copies = tp_channel_queue_visit(queue, copy_while_wanted, &state);
    TP_POKE(port->expects_more, ports->has_all_copies && !ports->sending);
}
