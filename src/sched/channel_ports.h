/*
 * Keeps a channel's queue in step with its open ports (see port.h): at most one for sending and one for receiving. Only
 * channel.c uses this, with both of the queue's locks held.
 *
 * The values in the sending port come after all those in the queue, and are moved there when somebody needs them. The
 * receiving port has copies of the first values of the queue, which stay there until the child is seen to have claimed
 * them. Whoever else sends or receives first closes the port for that direction. So the order is that of one queue.
 */
#ifndef TP_SCHED_CHANNEL_PORTS_H
#define TP_SCHED_CHANNEL_PORTS_H

#include "sched/channel_queue.h"
#include "sched/port.h"

/* Zeroed, it has no open port. */
typedef struct {
    tp_port *sending, *receiving;
    /* The size of what has been moved out of the sending port, and the count of what was received through the other. */
    uint32_t size_moved, count_received;
    /* The receiving port has a copy of every value in the queue. */
    bool has_all_copies;
} tp_channel_ports;

/* These bring the queue up to date with what the child has done, and with `closes` close the port first. */
void tp_ports_settle_sending(tp_channel_ports *ports, tp_channel_queue *queue, bool closes);
void tp_ports_settle_receiving(tp_channel_ports *ports, tp_channel_queue *queue, bool closes);
/* No port for the same direction may be open. `room` is the number of values that the channel can still take. */
void tp_ports_open_sending(tp_channel_ports *ports, tp_port *port, uint64_t channel_id, uint64_t room);
void tp_ports_open_receiving(tp_channel_ports *ports, tp_channel_queue *queue, tp_port *port, uint64_t channel_id);
/* Must be called for each value that is added to the queue. Without an open port it needs only the senders' lock. */
void tp_ports_copy(tp_channel_ports *ports, const tp_message *message);

#endif
