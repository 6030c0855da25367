/*
 * Gets the lines of the metrics log to their file or pipe. Each line is one write, so any number of workers and pools
 * can share a file.
 *
 * - A line that cannot be written is counted as lost, and costs no other line.
 * - Lines for a full pipe wait in a backlog of bounded size. When that is full too, a writer waits only for as long as
 *   the reader goes on reading, so a reader that has stalled holds up no task.
 */
#ifndef TP_OBSERVE_LOG_WRITER_H
#define TP_OBSERVE_LOG_WRITER_H

#include "base/buffer.h"
#include "base/thread.h"
#include "sched/timer.h"

typedef struct {
    /* -1 if there is no log. */
    int descriptor;
    bool is_file;
    _Atomic int64_t lost_lines;
    /* Sends the backlog when no new line arrives to do so. */
    tp_timer timer;
    /* Guards the rest, and every write. */
    tp_mutex lock;
    tp_buffer backlog;
    /* The bytes at the start of the backlog that have been written. */
    size_t sent;
    /* When the reader last took something, or the backlog began. */
    tp_time progress_at;
    /* The file ends in the middle of a line. */
    bool ends_in_stump;
} tp_log_writer;

/* Opens the log relative to the calling PHP thread's working directory. Returns a descriptor, or -1 with errno set. */
int tp_log_open(const char *path);
/* Takes over the descriptor, which may be -1. */
void tp_log_writer_init(tp_log_writer *writer, int descriptor);
/*
 * Any thread may call this. The line must end in its only newline. Returns whether later calls may soon have to wait.
 */
bool tp_log_writer_put(tp_log_writer *writer, tp_text line);
/* Sends the backlog until the deadline, or until the reader has stalled for some seconds. The rest is lost. */
void tp_log_writer_close(tp_log_writer *writer, tp_time deadline);

#endif
