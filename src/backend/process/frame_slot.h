/*
 * Carries one call or reply (see protocol.h) through shared memory, while the other side is spinning for it. That saves
 * both sides their system calls.
 *
 * A slot is closed, open or full. The reader opens it, and spins. The writer either fills it, or closes it and uses the
 * socket. A reader that has spun long enough closes it too, and goes to sleep on the socket. Filling succeeds only
 * while the slot is open, so the two always agree on where the frame is.
 */
#ifndef TP_BACKEND_PROCESS_FRAME_SLOT_H
#define TP_BACKEND_PROCESS_FRAME_SLOT_H

#include "sched/spin.h"

#define TP_FRAME_SLOT_BYTES 4096

/* A zeroed slot is closed. */
typedef struct {
    TP_LINE_GAP(gap);
    _Atomic uint32_t state;
    /* The frame as the socket would carry it. */
    uint8_t bytes[TP_FRAME_SLOT_BYTES];
} tp_frame_slot;

/* The reader's side. The second returns whether the slot has been filled, and leaves it closed. */
void tp_frame_slot_open(tp_frame_slot *slot);
bool tp_frame_slot_wait(tp_frame_slot *slot, tp_spinner *spinner);
/* The writer's side: it may write to `bytes` while the slot is open. False if the reader has given up meanwhile. */
bool tp_frame_slot_is_open(tp_frame_slot *slot);
bool tp_frame_slot_fill(tp_frame_slot *slot);
/* Either side. */
void tp_frame_slot_close(tp_frame_slot *slot);

#endif
