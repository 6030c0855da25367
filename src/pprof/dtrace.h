/*
 * Turns the stacks that DTrace prints into a profile. The input may arrive in pieces of any size, and only the distinct
 * stacks and the one being read are kept in memory. Only one thread at a time may use a reader.
 */
#ifndef TP_PPROF_DTRACE_H
#define TP_PPROF_DTRACE_H

#include "pprof/profile.h"

#define TP_DTRACE_MAX_LINE_BYTES ((size_t)1 << 20)
#define TP_DTRACE_MAX_STACK_BYTES ((size_t)16 << 20)
#define TP_DTRACE_MAX_FRAMES ((size_t)65536)

typedef struct tp_dtrace_reader tp_dtrace_reader;

/* With `last_snapshot`, a stack's count replaces its earlier ones instead of adding to them. */
tp_dtrace_reader *tp_dtrace_create(bool last_snapshot);
void tp_dtrace_free(tp_dtrace_reader *reader);

/* Returns false after an error, from when on further input is ignored. */
bool tp_dtrace_feed(tp_dtrace_reader *reader, const char *bytes, size_t size);
/* Ends the input; call it only once. Returns a profile that the caller owns, or null after an error. */
tp_profile *tp_dtrace_finish(tp_dtrace_reader *reader);

/* Messages name a line, quote nothing from the input, and live as long as the reader. Null if there is none. */
const char *tp_dtrace_error(const tp_dtrace_reader *reader);
const char *tp_dtrace_warning(const tp_dtrace_reader *reader, size_t index);

#endif
