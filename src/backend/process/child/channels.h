/* A child's use of its parent's channels: through a port (see sched/port.h) if one is open, and by a call if not. */
#ifndef TP_BACKEND_PROCESS_CHILD_CHANNELS_H
#define TP_BACKEND_PROCESS_CHILD_CHANNELS_H

#include "backend/process/protocol.h"

void tp_child_channels_startup(tp_link_memory *memory);
/* Any thread. */
void tp_child_call_channel(tp_channel *channel, tp_channel_call *call);

#endif
