/*
 * reduce(): workers fold their own batches, and the submitter folds the batches' results in the items' order. It keeps
 * only the total and the batches in flight.
 */
#ifndef TP_SUBMIT_REDUCE_H
#define TP_SUBMIT_REDUCE_H

#include "submit/flow.h"

/* Sets `reduced`, or throws. There is no initial value if `initial` is a null pointer or PHP's null. */
void tp_flow_reduce(tp_flow_options *options, zval *initial, zval *reduced);

#endif
