#include "observe/log_writer.h"

#include "engine/compat.h"

#include <fcntl.h>

#include "php_network.h"

#define APPENDING (O_WRONLY | O_CREAT | O_APPEND)
#define LARGEST_BACKLOG ((size_t)4 << 20)
/* An empty backlog keeps this much memory for the next lines. */
#define KEPT_CAPACITY ((size_t)16 << 10)
#define RETRY_MS 10
/* A reader counts as stalled after taking nothing for this long: while tasks run, and when the pool ends. */
#define STALL_TIME (500 * TP_MILLISECOND)
#define STALL_TIME_AT_END (5 * TP_SECOND)

#ifdef _WIN32

int tp_log_open(const char *path)
{
    return VCWD_OPEN_MODE(path, APPENDING | O_BINARY | O_NOINHERIT, 0666);
}

/* Windows has no non-blocking descriptors, so every log is written like a file. */
static bool is_file(int descriptor)
{
    (void)descriptor;
    return true;
}

static bool end_partial_line(int descriptor)
{
    (void)descriptor;
    return false;
}

#else

int tp_log_open(const char *path)
{
    /* O_NONBLOCK also makes opening a FIFO that has no reader fail instead of hang. */
    return VCWD_OPEN_MODE(path, APPENDING | O_CLOEXEC | O_NONBLOCK, 0666);
}

static bool is_file(int descriptor)
{
    zend_stat_t status;
    return zend_fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

/*
 * Ends a partly written line by overwriting its last byte with a newline. That works on a full disk, and keeps the next
 * line, even another writer's, from being joined to this one.
 */
static bool end_partial_line(int descriptor)
{
    int flags = fcntl(descriptor, F_GETFL);
    bool is_ended = fcntl(descriptor, F_SETFL, flags & ~O_APPEND) == 0 &&
                    pwrite(descriptor, "\n", 1, lseek(descriptor, 0, SEEK_CUR) - 1) == 1;
    (void)fcntl(descriptor, F_SETFL, flags);
    return is_ended;
}

#endif

static ssize_t write_once(int descriptor, tp_text text)
{
    ssize_t written = 0;
    do {
        written = write(descriptor, text.bytes, (unsigned)text.size);
    } while (written < 0 && errno == EINTR);
    return written;
}

/* This function and those down to put_in_backlog() run under the writer's lock. */
static void put_in_file(tp_log_writer *writer, tp_text line)
{
    writer->ends_in_stump = writer->ends_in_stump && write_once(writer->descriptor, tp_text_of("\n")) != 1;
    ssize_t written = writer->ends_in_stump ? 0 : write_once(writer->descriptor, line);
    if (written != (ssize_t)line.size) {
        writer->lost_lines++;
        writer->ends_in_stump |= written > 0 && !end_partial_line(writer->descriptor);
    }
}

static size_t unsent(const tp_log_writer *writer)
{
    return writer->backlog.size - writer->sent;
}

static tp_text next_unsent_line(const tp_log_writer *writer)
{
    const char *start = (const char *)writer->backlog.bytes + writer->sent;
    return (tp_text){start, (size_t)((const char *)memchr(start, '\n', unsent(writer)) - start) + 1};
}

static void send_backlog(tp_log_writer *writer)
{
    tp_buffer *backlog = &writer->backlog;
    while (unsent(writer)) {
        tp_text line = next_unsent_line(writer);
        ssize_t written = write_once(writer->descriptor, line);
        if (written < 0 && errno == EAGAIN) {
            break;
        }
        writer->lost_lines += written <= 0;
        writer->sent += written > 0 ? (size_t)written : line.size;
        writer->progress_at = tp_now();
    }
    if (writer->sent > unsent(writer)) {
        memmove(backlog->bytes, backlog->bytes + writer->sent, unsent(writer));
        backlog->size -= writer->sent;
        writer->sent = 0;
    }
    if (!backlog->size && backlog->capacity > KEPT_CAPACITY) {
        tp_buffer_free(backlog);
    }
}

/* Sends until at most `most` bytes are left, the reader has stalled or the deadline has come. */
static void wait_for_reader(tp_log_writer *writer, size_t most, tp_time stall_time, tp_time deadline)
{
    send_backlog(writer);
    while (unsent(writer) > most && tp_now() < TP_MIN(writer->progress_at + stall_time, deadline)) {
        tp_mutex_unlock(&writer->lock);
        php_pollfd_for_ms(writer->descriptor, POLLOUT, RETRY_MS);
        tp_mutex_lock(&writer->lock);
        send_backlog(writer);
    }
}

static void put_in_backlog(tp_log_writer *writer, tp_text line)
{
    wait_for_reader(writer, LARGEST_BACKLOG - line.size, STALL_TIME, TP_NEVER);
    if (unsent(writer) + line.size > LARGEST_BACKLOG || !tp_buffer_reserve(&writer->backlog, line.size)) {
        writer->backlog.failed = false;
        writer->lost_lines++;
        return;
    }
    writer->progress_at = unsent(writer) ? writer->progress_at : tp_now();
    tp_buffer_put(&writer->backlog, line.bytes, line.size);
    send_backlog(writer);
}

static tp_time retry(tp_timer *timer, tp_time now)
{
    tp_log_writer *writer = TP_CONTAINER_OF(timer, tp_log_writer, timer);
    bool is_done = false;
    if (tp_mutex_try_lock(&writer->lock)) {
        send_backlog(writer);
        is_done = !unsent(writer);
        tp_mutex_unlock(&writer->lock);
    }
    return is_done ? TP_NEVER : now + RETRY_MS * TP_MILLISECOND;
}

void tp_log_writer_init(tp_log_writer *writer, int descriptor)
{
    *writer = (tp_log_writer){.descriptor = descriptor,
                              .is_file = descriptor >= 0 && is_file(descriptor),
                              .timer = {.fire = retry},
                              .backlog = tp_buffer_empty(TP_MEM_METRICS)};
    tp_mutex_init(&writer->lock);
}

bool tp_log_writer_put(tp_log_writer *writer, tp_text line)
{
    tp_mutex_lock(&writer->lock);
    (writer->is_file ? put_in_file : put_in_backlog)(writer, line);
    size_t left = unsent(writer);
    tp_mutex_unlock(&writer->lock);
    if (left) {
        tp_timer_arm(&writer->timer, tp_now() + RETRY_MS * TP_MILLISECOND);
    }
    return left > LARGEST_BACKLOG / 2;
}

void tp_log_writer_close(tp_log_writer *writer, tp_time deadline)
{
    if (writer->descriptor >= 0) {
        tp_timer_cancel(&writer->timer);
        tp_mutex_lock(&writer->lock);
        wait_for_reader(writer, 0, STALL_TIME_AT_END, deadline);
        for (; unsent(writer); writer->sent += next_unsent_line(writer).size) {
            writer->lost_lines++;
        }
        tp_mutex_unlock(&writer->lock);
        close(writer->descriptor);
    }
    tp_buffer_free(&writer->backlog);
    tp_mutex_destroy(&writer->lock);
}
