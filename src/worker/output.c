#include "worker/output.h"

#include "SAPI.h"
#include "php_main.h"
#include "php_network.h"
#include "php_variables.h"

#include "base/fork.h"
#include "base/turn.h"
#include "worker/worker.h"

#define POLL_MS 20
/* What a pipe that is writable at all takes without blocking. */
#define SURE_TO_FIT 4096

static sapi_module_struct server;
static tp_turn stdout_turn, stderr_turn;
static int (*redirected)(int descriptor, tp_text text);
static unsigned redirected_generation;
static _Thread_local tp_output_buffers aside;

void tp_output_redirect(int (*write)(int descriptor, tp_text text))
{
    redirected = write;
    redirected_generation = tp_fork_generation;
}

/* Stdout and stderr share a turn only if they are the same file, so that a stalled stdout does not block stderr. */
static tp_turn *turn_of(int descriptor)
{
    zend_stat_t out;
    zend_stat_t error;
    bool is_stdout = descriptor == STDOUT_FILENO ||
                     (zend_fstat(STDOUT_FILENO, &out) == 0 && zend_fstat(STDERR_FILENO, &error) == 0 &&
                      out.st_dev == error.st_dev && out.st_ino == error.st_ino);
    return is_stdout ? &stdout_turn : &stderr_turn;
}

/* With `polls`, this never blocks in write(), which only a signal could interrupt. */
static int write_in_turn(int descriptor, tp_text text, bool polls, bool (*gives_up)(void *), void *context)
{
    if (redirected && redirected_generation == tp_fork_generation) {
        return redirected(descriptor, text);
    }
    tp_turn *turn = turn_of(descriptor);
    if (!tp_turn_take(turn, gives_up, context)) {
        return 0;
    }
    int error = 0;
    for (bool is_held_up = false; text.size && !error && !(is_held_up && gives_up(context));) {
        is_held_up = polls && php_pollfd_for_ms(descriptor, POLLOUT, POLL_MS) == 0;
        ssize_t written =
            is_held_up ? 0 : write(descriptor, text.bytes, TP_MIN(text.size, polls ? SURE_TO_FIT : INT_MAX));
        if (written >= 0) {
            text = (tp_text){text.bytes + written, text.size - (size_t)written};
        } else if (errno == EAGAIN || errno == EINTR) {
            polls |= errno == EAGAIN;
            is_held_up = errno == EINTR;
        } else {
            error = errno;
        }
    }
    tp_turn_end(turn);
    return error;
}

static bool is_being_stopped(void *worker)
{
    return worker && tp_stop_is_wanted(&((tp_worker *)worker)->stopper);
}

int tp_output_write(int descriptor, tp_text text)
{
    /* A task that is being stopped polls, because the kicks that would end a blocked write may have ceased. */
    return write_in_turn(descriptor, text, is_being_stopped(tp_this_worker), is_being_stopped, tp_this_worker);
}

int tp_output_write_unless(int descriptor, tp_text text, bool (*gives_up)(void *), void *context)
{
    return write_in_turn(descriptor, text, true, gives_up, context);
}

static size_t write_as_server(const char *bytes, size_t size)
{
    volatile size_t written = 0;
    tp_turn_take(&stdout_turn, NULL, NULL);
    zend_try
    {
        written = server.ub_write(bytes, size);
    }
    zend_catch
    {
        tp_turn_end(&stdout_turn);
        zend_bailout();
    }
    zend_end_try();
    tp_turn_end(&stdout_turn);
    return written;
}

/* Ends the task as PHP ends a script whose output has nowhere to go. */
static void lose_output(tp_worker *worker, int error)
{
    PG(connection_status) |= PHP_CONNECTION_ABORTED;
    if (!PG(ignore_user_abort) && EG(bailout)) {
        if (!worker->fatal.size) {
            tp_buffer_printf(&worker->fatal, "Output could not be written to stdout: %s", strerror(error));
        }
        php_handle_aborted_connection();
    }
}

static size_t on_write(const char *bytes, size_t size)
{
    tp_worker *worker = tp_this_worker;
    if (!worker || (!worker->request_worker && !worker->run.options.captures_output)) {
        return strcmp(server.name, "cli") == 0 ? write_as_server(bytes, size) : server.ub_write(bytes, size);
    }
    if (worker->run.options.captures_output) {
        tp_buffer_put(&worker->run.output, bytes, size);
        return size;
    }
    int error = tp_output_write(STDOUT_FILENO, (tp_text){bytes, size});
    if (error) {
        lose_output(worker, error);
    }
    return size;
}

static int on_activate(void)
{
    return tp_request_worker() || !server.activate ? SUCCESS : server.activate();
}

static int on_deactivate(void)
{
    return tp_request_worker() || !server.deactivate ? SUCCESS : server.deactivate();
}

static void on_flush(void *context)
{
    if (!tp_request_worker() && server.flush) {
        server.flush(context);
    }
}

static char *on_getenv(const char *name, size_t size)
{
    return tp_request_worker() ? NULL : server.getenv(name, size);
}

static int on_send_headers(sapi_headers_struct *headers)
{
    return tp_request_worker() ? SAPI_HEADER_SENT_SUCCESSFULLY : server.send_headers(headers);
}

static void on_register_variables(zval *variables)
{
    if (tp_request_worker() && strcmp(server.name, "cli") != 0) {
        php_import_environment_variables(variables);
    } else {
        server.register_server_variables(variables);
    }
}

void tp_output_startup(void)
{
    server = sapi_module;
    sapi_module.ub_write = on_write;
    sapi_module.activate = on_activate;
    sapi_module.deactivate = on_deactivate;
    sapi_module.flush = on_flush;
    sapi_module.getenv = server.getenv ? on_getenv : NULL;
    sapi_module.send_headers = server.send_headers ? on_send_headers : NULL;
    sapi_module.register_server_variables = server.register_server_variables ? on_register_variables : NULL;
}

void tp_output_shutdown(void)
{
    if (sapi_module.ub_write == on_write) {
        sapi_module.ub_write = server.ub_write;
        sapi_module.activate = server.activate;
        sapi_module.deactivate = server.deactivate;
        sapi_module.flush = server.flush;
        sapi_module.getenv = server.getenv;
        sapi_module.send_headers = server.send_headers;
        sapi_module.register_server_variables = server.register_server_variables;
    }
}

void tp_output_set_buffers_aside(void)
{
    if (OG(active)) {
        aside.buffers = OG(handlers);
        aside.top = OG(active);
        zend_stack_init(&OG(handlers), sizeof(php_output_handler *));
        aside.running = OG(running);
        OG(active) = OG(running) = NULL;
    }
}

void tp_output_put_buffers_back(void)
{
    /*
     * Only a bailout leaves the task's buffers open or turns output off, and then the whole heap is about to be freed.
     */
    if (aside.top && (OG(flags) & PHP_OUTPUT_ACTIVATED)) {
        zend_stack_destroy(&OG(handlers));
        OG(handlers) = aside.buffers;
        OG(active) = aside.top;
        OG(running) = aside.running;
    }
    aside.top = NULL;
}

tp_outer_output tp_output_enter_inner(void)
{
    tp_outer_output outer = {.aside = aside};
    aside.top = NULL;
    tp_output_set_buffers_aside();
    outer.own = aside;
    aside.top = NULL;
    return outer;
}

void tp_output_leave_inner(const tp_outer_output *outer)
{
    aside = outer->own;
    tp_output_put_buffers_back();
    aside = outer->aside;
}

void tp_output_state_init(tp_output_state *state)
{
    *state = (tp_output_state){0};
    zend_stack_init(&state->own.buffers, sizeof(php_output_handler *));
}

void tp_output_state_free(tp_output_state *state)
{
    zend_stack_destroy(&state->own.buffers);
}

void tp_output_swap(tp_output_state *state)
{
    tp_output_state before = {.aside = aside, .own = {OG(handlers), OG(active), OG(running)}};
    aside = state->aside;
    OG(handlers) = state->own.buffers;
    OG(active) = state->own.top;
    OG(running) = state->own.running;
    *state = before;
}

bool tp_output_end_buffer(void)
{
    OG(active)->flags |= PHP_OUTPUT_HANDLER_REMOVABLE;
    return php_output_end() == SUCCESS;
}

void tp_output_take_buffered(tp_buffer *into)
{
    php_output_handler **buffers = zend_stack_base(&OG(handlers));
    for (int level = 0; level < php_output_get_level(); level++) {
        tp_buffer_put(into, buffers[level]->buffer.data, buffers[level]->buffer.used);
        buffers[level]->buffer.used = 0;
    }
}

static ssize_t write_to_stream(php_stream *stream, const char *bytes, size_t size)
{
    int descriptor = strcmp(stream->orig_path, "php://stderr") == 0 ? STDERR_FILENO : STDOUT_FILENO;
    int error = tp_output_write(descriptor, (tp_text){bytes, size});
    if (error && !(stream->flags & PHP_STREAM_FLAG_SUPPRESS_ERRORS)) {
        php_error_docref(NULL, E_NOTICE, "Write of %zu bytes failed with errno=%d %s", size, error, strerror(error));
    }
    return error ? -1 : (ssize_t)size;
}

/* The descriptor stays open, because the whole process uses it. */
static int close_stream(php_stream *stream, int close_handle)
{
    (void)close_handle;
    return php_stream_stdio_ops.close(stream, false);
}

static void open_standard_stream(const char *name, const char *path, int descriptor)
{
    static _Thread_local php_stream_ops operations;
    operations = php_stream_stdio_ops;
    operations.write = write_to_stream;
    operations.close = close_stream;
    php_stream *stream = php_stream_fopen_from_fd(descriptor, descriptor == STDIN_FILENO ? "rb" : "wb", NULL);
    if (!stream) {
        return;
    }
    stream->ops = &operations;
    stream->orig_path = estrdup(path);
    stream->flags |= descriptor == STDIN_FILENO ? 0 : PHP_STREAM_FLAG_NO_SEEK;
    zend_constant constant = {.name = zend_string_init(name, strlen(name), false)};
    php_stream_to_zval(stream, &constant.value);
    ZEND_CONSTANT_SET_FLAGS(&constant, 0, 0);
    zend_register_constant(&constant);
}

void tp_output_open_standard_streams(void)
{
    open_standard_stream("STDIN", "php://stdin", STDIN_FILENO);
    open_standard_stream("STDOUT", "php://stdout", STDOUT_FILENO);
    open_standard_stream("STDERR", "php://stderr", STDERR_FILENO);
}
