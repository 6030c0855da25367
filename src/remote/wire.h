/*
 * Carries envelopes over a stream socket that does not block. Each travels as a frame: the four bytes "TPL1", the
 * envelope's size in four bytes with the lowest first, and the envelope. The caller does the locking.
 */
#ifndef TP_REMOTE_WIRE_H
#define TP_REMOTE_WIRE_H

#include "remote/envelope.h"

/* The largest envelope before a peer is known to be ours. */
#define TP_LARGEST_GREETING 4096

typedef struct {
    int socket;
    tp_buffer in, out;
    /* How much of `in` has been parsed, and how much of `out` has been written. */
    size_t parsed, written;
    size_t largest;
} tp_wire;

typedef enum {
    TP_WIRE_IDLE,
    TP_WIRE_RECEIVED,
    /* The peer has hung up, or memory ran out. */
    TP_WIRE_ENDED,
} tp_wire_news;

tp_wire tp_wire_over(int socket);
/* Closes the socket too. */
void tp_wire_close(tp_wire *wire);

/* Reads once. The envelopes that were parsed before are no longer valid. */
tp_wire_news tp_wire_receive(tp_wire *wire);
/* False if no whole frame is there, or with `*problem` set if the bytes are no frame. */
bool tp_wire_next(tp_wire *wire, tp_envelope *envelope, const char **problem);

/* Queues a frame in a wire's `out`. Returns where its copy of the envelope's `bytes` is, or null if memory ran out. */
uint8_t *tp_wire_put(tp_buffer *out, const tp_envelope *envelope);
/* Writes as much as the socket takes. False if the peer has gone, or if a frame was lost for lack of memory. */
bool tp_wire_flush(tp_wire *wire);

static inline size_t tp_wire_unwritten(const tp_wire *wire)
{
    return wire->out.size - wire->written;
}

#endif
