/* The Sequence that stream() and settle() return. */
#ifndef TP_API_STREAM_H
#define TP_API_STREAM_H

#include "submit/flow.h"

void tp_stream_create_sequence(tp_flow_options *options, zval *sequence);

#endif
