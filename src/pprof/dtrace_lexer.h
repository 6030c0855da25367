/* What one line of DTrace's output is. A line here has no padding, and a newline follows it in memory. */
#ifndef TP_PPROF_DTRACE_LEXER_H
#define TP_PPROF_DTRACE_LEXER_H

#include "pprof/profile.h"

typedef enum {
    TP_LINE_BLANK,
    /* From dtrace itself; it can land in the middle of a stack. */
    TP_LINE_DIAGNOSTIC,
    TP_LINE_HEADER,
    TP_LINE_FRAME,
    TP_LINE_FRAME_OR_HEADER,
    /* A frame with no module, such as a Java method, or junk: its neighbours decide. */
    TP_LINE_TEXT,
    TP_LINE_COUNT,
    /* A number, but with a sign, a fraction or separators. */
    TP_LINE_BAD_COUNT,
} tp_line_kind;

tp_line_kind tp_dtrace_classify(const char *line);
/* Any line makes a frame, which points into it. An offset becomes the address. */
tp_frame tp_dtrace_split_frame(tp_text line);
/* For a TP_LINE_COUNT. False if it does not fit. */
bool tp_dtrace_read_count(tp_text line, int64_t *count);

#endif
