/*
 * Classifies and splits single lines of DTrace's output. Each line must be trimmed, and followed in memory by a
 * newline.
 */
#ifndef TP_PPROF_DTRACE_LEXER_H
#define TP_PPROF_DTRACE_LEXER_H

#include "pprof/profile.h"

typedef enum {
    TP_LINE_BLANK,
    /* A message from dtrace itself, which can appear in the middle of a stack. */
    TP_LINE_DIAGNOSTIC,
    TP_LINE_HEADER,
    TP_LINE_FRAME,
    TP_LINE_FRAME_OR_HEADER,
    /* Either a frame with no module, such as a Java method, or other text. The lines around it decide which. */
    TP_LINE_TEXT,
    TP_LINE_COUNT,
    /* A number, but with a sign, a fraction or separators. */
    TP_LINE_BAD_COUNT,
} tp_line_kind;

tp_line_kind tp_dtrace_classify(const char *line);
/* Splits any line into a frame, whose texts point into the line. An offset becomes the frame's address. */
tp_frame tp_dtrace_split_frame(tp_text line);
/* Reads a TP_LINE_COUNT. Returns false if the number is too large. */
bool tp_dtrace_read_count(tp_text line, int64_t *count);

#endif
