/* Counts the frames on the calling thread's C stack. */
#ifndef TP_BASE_CALLERS_H
#define TP_BASE_CALLERS_H

#include "base/platform.h"

/*
 * Returns how many functions lie above the calling one, up to `most`. A function that calls itself counts once. The
 * count ends at JIT-compiled code, which has no unwind tables. Returns `most` where the stack cannot be walked.
 */
unsigned tp_callers_count(unsigned most);

#endif
