#include "pprof/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

/* zlib's sizes have 32 bits, so input and output space are given to it in steps. */
#define STEP 65536
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define MEMORY_LEVEL 8

/* zlib does not say how large a block is when it frees it. */
typedef union {
    size_t size;
    long double alignment;
} block_header;

static void *allocate(void *context, unsigned count, unsigned item_size)
{
    (void)context;
    size_t size = sizeof(block_header) + (size_t)count * item_size;
    block_header *header = tp_alloc(TP_MEM_PROFILER, size);
    if (!header) {
        return NULL;
    }
    header->size = size;
    return header + 1;
}

static void release(void *context, void *block)
{
    (void)context;
    block_header *header = (block_header *)block - 1;
    tp_free(TP_MEM_PROFILER, header, header->size);
}

bool tp_gzip(const uint8_t *bytes, size_t size, tp_buffer *out)
{
    z_stream stream = {.next_in = bytes, .zalloc = allocate, .zfree = release};
    int status = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    if (status != Z_OK) {
        return false;
    }
    while (status == Z_OK && tp_buffer_reserve(out, STEP)) {
        size_t left = size - (size_t)(stream.next_in - bytes);
        stream.avail_in = (unsigned)TP_MIN(left, STEP);
        stream.next_out = out->bytes + out->size;
        stream.avail_out = STEP;
        status = deflate(&stream, left <= STEP ? Z_FINISH : Z_NO_FLUSH);
        out->size += STEP - stream.avail_out;
    }
    deflateEnd(&stream);
    return status == Z_STREAM_END && !out->failed;
}
