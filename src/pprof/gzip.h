/* The gzip format, through zlib. */
#ifndef TP_PPROF_GZIP_H
#define TP_PPROF_GZIP_H

#include "base/buffer.h"

/* Appends to `out`. False if memory ran out. */
bool tp_gzip(const uint8_t *bytes, size_t size, tp_buffer *out);

#endif
