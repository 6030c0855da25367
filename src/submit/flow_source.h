/* The sending side of a flow: it reads the items, and encodes them into batches. */
#ifndef TP_SUBMIT_FLOW_SOURCE_H
#define TP_SUBMIT_FLOW_SOURCE_H

#include "submit/flow.h"

/* Sends batches until the window is full. A stream's failure to read or send goes to its `failure`. */
void tp_flow_fill(tp_flow *flow);

#endif
