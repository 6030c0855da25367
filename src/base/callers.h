/* A look up the C stack. */
#ifndef TP_BASE_CALLERS_H
#define TP_BASE_CALLERS_H

#include "base/platform.h"

/*
 * How many functions lie above the calling one, up to `most`; one that calls itself counts once. Generated code has
 * no unwind tables, so it is the last that counts. Where the stack cannot be walked, the answer is `most`.
 */
unsigned tp_callers_count(unsigned most);

#endif
