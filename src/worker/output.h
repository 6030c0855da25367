/*
 * Handles a worker's output, and keeps a worker away from the SAPI, because a web server's callbacks expect a client
 * and a worker has none. Writes to stdout or stderr are made one at a time, each in full, in the script's own process.
 */
#ifndef TP_WORKER_OUTPUT_H
#define TP_WORKER_OUTPUT_H

#include "engine/compat.h"

#include "main/php_output.h"

/* Output buffers that have been set aside. There are none if `top` is null. */
typedef struct {
    zend_stack buffers;
    php_output_handler *top, *running;
} tp_output_buffers;

/* Those that the outer job had set aside, and its own. */
typedef struct {
    tp_output_buffers aside, own;
} tp_outer_output;

/* All that a lane has of output buffers. */
typedef tp_outer_output tp_output_state;

void tp_output_startup(void);
void tp_output_shutdown(void);
/* Defines STDIN, STDOUT and STDERR for a worker's request. */
void tp_output_open_standard_streams(void);
/* Called before and after a task whose output is captured, so that the bootstrap's buffers do not take that output. */
void tp_output_set_buffers_aside(void);
void tp_output_put_buffers_back(void);
/* Around a job that runs in place, whose output must not depend on where it runs. */
tp_outer_output tp_output_enter_inner(void);
void tp_output_leave_inner(const tp_outer_output *outer);
void tp_output_state_init(tp_output_state *state);
void tp_output_state_free(tp_output_state *state);
/* Exchanges the thread's output buffers with these. */
void tp_output_swap(tp_output_state *state);
/* Flushes and removes the top output buffer whatever its flags say, as the end of a script does. */
bool tp_output_end_buffer(void);
/* After a bailout, moves the contents of the output buffers to `into` without running their handlers. */
void tp_output_take_buffered(tp_buffer *into);
/*
 * Any thread may call these two, which return 0 or an errno value. A task that is being stopped does not wait for a
 * stalled reader, and its output is dropped.
 */
int tp_output_write(int descriptor, tp_text text);
/* For a thread that no kick reaches. While the reader stalls, `gives_up` is asked whether to drop the rest. */
int tp_output_write_unless(int descriptor, tp_text text, bool (*gives_up)(void *), void *context);
/* Makes a worker process pass all its output to `write`, which sends it to the parent. */
void tp_output_redirect(int (*write)(int descriptor, tp_text text));

#endif
