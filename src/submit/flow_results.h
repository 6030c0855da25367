/* The receiving side of a flow: it waits for batches, and learns from their times how large the next should be. */
#ifndef TP_SUBMIT_FLOW_RESULTS_H
#define TP_SUBMIT_FLOW_RESULTS_H

#include "submit/flow.h"

/* The next batch that has ended; it stays the flow's until it is discarded. Null at the end, or with an exception. */
tp_batch *tp_flow_next(tp_flow *flow);

#endif
