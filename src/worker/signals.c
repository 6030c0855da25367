#include "worker/signals.h"

#include "base/fork.h"
#include "base/signal_mask.h"
#include "worker/worker.h"
#include "wait/signals.h"

static zif_handler original_signal;

static bool shares_the_process(const tp_worker *worker)
{
    return worker && worker->link->pool && worker->fork_generation == tp_fork_generation;
}

static ZEND_NAMED_FUNCTION(noted_signal)
{
    /* pcntl_signal() would replace the script's handler, and reset the signal when the worker ends. */
    if (shares_the_process(tp_request_worker())) {
        php_error_docref(NULL, E_WARNING, "A worker thread cannot handle signals; use Backend::Processes");
        RETURN_FALSE;
    }
    tp_signals_note_handler();
    original_signal(INTERNAL_FUNCTION_PARAM_PASSTHRU);
}

static const char *const program_starters[] = {"exec",      "mail",       "passthru", "popen",
                                               "proc_open", "shell_exec", "system"};
static zif_handler original_starters[TP_COUNT_OF(program_starters)];
static ssize_t (*original_read)(php_stream *stream, char *buffer, size_t size);

/* exec() and the like go on to read the program's output, so the mask is restored at the first read. */
static ssize_t read_with_signals_blocked(php_stream *stream, char *buffer, size_t size)
{
    tp_signal_mask_restore();
    return original_read(stream, buffer, size);
}

/* A worker thread blocks the script's signals. A program that inherited that mask would ignore SIGTERM. */
static ZEND_NAMED_FUNCTION(start_program)
{
    size_t index = 0;
    while (strcmp(program_starters[index], ZSTR_VAL(EX(func)->common.function_name)) != 0) {
        index++;
    }
    if (shares_the_process(tp_request_worker())) {
        tp_signal_mask_lift();
    }
    original_starters[index](INTERNAL_FUNCTION_PARAM_PASSTHRU);
    tp_signal_mask_restore();
}

void tp_signals_startup(void)
{
    for (size_t i = 0; TP_THREAD_SAFE && i < TP_COUNT_OF(program_starters); i++) {
        original_starters[i] = tp_replace_builtin(program_starters[i], start_program);
    }
    if (TP_THREAD_SAFE && !original_read) {
        original_read = php_stream_stdio_ops.read;
        php_stream_stdio_ops.read = read_with_signals_blocked;
    }
    original_signal = tp_replace_builtin("pcntl_signal", noted_signal);
}

void tp_signals_shutdown(void)
{
    if (php_stream_stdio_ops.read == read_with_signals_blocked) {
        php_stream_stdio_ops.read = original_read;
        original_read = NULL;
    }
}
