/*
 * A port is memory that a worker process (the child) shares with its parent. Through it the child sends to one channel,
 * or receives from one, without a call. Only messages without handles fit through a port.
 *
 * A port is closed, then open for one channel, then closed again. The parent opens it only while the child waits for
 * the reply to a call, and may close it at any time. The child claims each message with one compare-and-swap on
 * `claimed`, which fails once the port is closed. So no lock is shared, and a child that is killed has either moved a
 * whole message or none of it.
 *
 * Each opening fills `bytes` once from the start, with a size and then the bytes of each message.
 */
#ifndef TP_SCHED_PORT_H
#define TP_SCHED_PORT_H

#include "sched/message.h"

#define TP_PORT_BYTES ((uint32_t)32 << 10)

/* A zeroed port is closed. */
typedef struct {
    /* The channel for which it was last opened. */
    uint64_t channel_id;
    /* A thread waits for what the child will do next, so the child must then make a TP_CHANNEL_NOTIFY call. */
    _Atomic bool is_watched;
    /* For receiving: each new value will be put here as soon as it is sent, so it is worth waiting for. */
    _Atomic bool expects_more;
    TP_LINE_GAP(before_claimed);
    /* Whether the port is open, and the count and the size of the messages that the child has sent or received. */
    _Atomic uint32_t claimed;
    /* For sending: how many messages the child may send in all. For receiving: its last reading of `filled`. */
    uint32_t limit;
    TP_LINE_GAP(before_filled);
    /* For receiving: the size of the messages that the parent has put here. */
    _Atomic uint32_t filled;
    TP_LINE_GAP(before_bytes);
    uint8_t bytes[TP_PORT_BYTES];
} tp_port;

/* How much the child has sent or received since the port was opened. */
typedef struct {
    uint32_t count, size;
} tp_port_progress;

/* The parent's side. `most_sent` is 0 for a port that receives. */
void tp_port_open(tp_port *port, uint64_t channel_id, uint64_t most_sent);
tp_port_progress tp_port_close(tp_port *port);
tp_port_progress tp_port_progress_of(tp_port *port);
/* Copies the message, for the child to receive. False if it does not fit. */
bool tp_port_put(tp_port *port, const tp_message *message);
/* Returns the message that the child has sent at `*offset`, and moves that to the next one. */
tp_message tp_port_read(const tp_port *port, uint32_t *offset);

/* The child's side, for one thread at a time. If these return false, nothing has changed, and the child must call. */
bool tp_port_send(tp_port *port, const tp_message *message);
bool tp_port_has_message(tp_port *port);
/* Only after tp_port_has_message(). */
bool tp_port_receive(tp_port *port, tp_message *message);

#endif
