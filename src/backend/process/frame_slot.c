#include "backend/process/frame_slot.h"

#include "base/chaos.h"

enum {
    CLOSED,
    OPEN,
    FULL,
};

void tp_frame_slot_open(tp_frame_slot *slot)
{
    atomic_store(&slot->state, OPEN);
}

bool tp_frame_slot_is_open(tp_frame_slot *slot)
{
    return atomic_load(&slot->state) == OPEN;
}

static bool is_decided(void *slot)
{
    return !tp_frame_slot_is_open(slot);
}

bool tp_frame_slot_wait(tp_frame_slot *slot, tp_spinner *spinner)
{
    if (tp_frame_slot_is_open(slot)) {
        tp_spin(spinner, is_decided, slot);
    }
    return atomic_exchange(&slot->state, CLOSED) == FULL;
}

bool tp_frame_slot_fill(tp_frame_slot *slot)
{
    uint32_t expected = OPEN;
    TP_CHAOS("slot.fill");
    return atomic_compare_exchange_strong(&slot->state, &expected, FULL);
}

void tp_frame_slot_close(tp_frame_slot *slot)
{
    atomic_store(&slot->state, CLOSED);
}
