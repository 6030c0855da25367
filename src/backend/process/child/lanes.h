/* The child's side of lanes: they take and finish their tasks by calls to the parent (see protocol.h). */
#ifndef TP_BACKEND_PROCESS_CHILD_LANES_H
#define TP_BACKEND_PROCESS_CHILD_LANES_H

#include "backend/process/protocol.h"
#include "worker/link.h"

extern const tp_lane_calls tp_child_lane_calls;

#endif
