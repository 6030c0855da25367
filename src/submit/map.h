/* map(): runs a flow to its end, and puts the results under the items' keys. */
#ifndef TP_SUBMIT_MAP_H
#define TP_SUBMIT_MAP_H

#include "submit/flow.h"

void tp_flow_map(tp_flow_options *options, zval *mapped);

#endif
