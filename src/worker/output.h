/*
 * A worker's output, and its distance from the SAPI: a web server's callbacks expect a client, and a worker has
 * none. Each write to stdout or stderr happens whole, in its turn, in the first submitter's process.
 */
#ifndef TP_WORKER_OUTPUT_H
#define TP_WORKER_OUTPUT_H

#include "engine/compat.h"

void tp_output_startup(void);
void tp_output_shutdown(void);
/* Defines STDIN, STDOUT and STDERR for a worker's request. */
void tp_output_open_standard_streams(void);
/* Around a task whose output is captured, which the bootstrap's output buffers would otherwise take. */
void tp_output_set_buffers_aside(void);
void tp_output_put_buffers_back(void);
/* Flushes and removes the top output buffer whatever its flags say, as the end of a script does. */
bool tp_output_end_buffer(void);
/* After a bailout: moves what the output buffers hold, without running their handlers. */
void tp_output_take_buffered(tp_buffer *into);
/* Any thread. Both return 0 or an errno value. A task that is being stopped drops what it would have to wait for. */
int tp_output_write(int descriptor, tp_text text);
/* For a thread that no signal interrupts: while the reader stalls, it asks whether to drop the rest. */
int tp_output_write_unless(int descriptor, tp_text text, bool (*gives_up)(void *), void *context);
/* In a worker process, where it passes all output up. */
void tp_output_redirect(int (*write)(int descriptor, tp_text text));

#endif
