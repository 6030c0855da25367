/* What a pool's constructor tells its workers, and what a Task tells the one that runs it. */
#ifndef TP_WORKER_SETTINGS_H
#define TP_WORKER_SETTINGS_H

#include "sched/message.h"

/* Starts a pool's settings. Then come: ini pairs up to an empty name, the bootstrap, the teardown, $around, and
 * an actor's factory. */
typedef struct {
    /* 0 for no limit. */
    int64_t max_tasks, max_heap;
    /* The tasks that a worker runs at once. */
    size_t concurrency;
    /* The offsets of the packed values, or 0. The bootstrap is a closure or a path. */
    size_t bootstrap, teardown, around, factory;
} tp_pool_settings;

static inline tp_pool_settings tp_pool_settings_of(const tp_blob *blob)
{
    tp_pool_settings settings;
    memcpy(&settings, tp_message_bytes(&blob->message), sizeof(settings));
    return settings;
}

/*
 * Starts a task's message, in its short form. Then come the context if it has one, the callable, and either the
 * arguments (a count and values, a count and named values) or a batch's items, each a whole value. For a call to an
 * actor, the callable is the method's name.
 */
typedef struct {
    /* 0 for no limit. */
    tp_time timeout;
    int64_t memory_limit;
    /* See retry_on.h. It is empty for a task without retries, and points into the message once that has been read. */
    tp_text retry_on;
    bool is_batch, captures_output, has_context;
    /*
     * A batch of reduce(): $combine follows the callable. The outcome still has a value for each item that was done,
     * but all are null except the last, which is the fold of the batch.
     */
    bool folds;
    /* A new worker can run it without first compiling the submitter's files. */
    bool is_self_contained;
    /* It is a client's task in a served pool: see served.h. */
    bool is_served;
} tp_task_options;

#define TP_OPTION_SELF_CONTAINED 8

/* Whether the short form is one byte, in which only TP_OPTION_SELF_CONTAINED may be set. */
static inline bool tp_task_options_are_default(const tp_task_options *options)
{
    return !(options->timeout | options->memory_limit | (int64_t)options->retry_on.size) &&
           !(options->is_batch || options->captures_output || options->has_context || options->folds);
}

static inline void tp_task_options_write(tp_buffer *out, const tp_task_options *options)
{
    bool is_limited = options->timeout || options->memory_limit;
    tp_buffer_put_byte(out,
                       (uint8_t)(options->is_batch | options->captures_output << 1 | is_limited << 2 |
                                 options->has_context << 4 | options->folds << 5 | (options->retry_on.size != 0) << 6));
    if (is_limited) {
        tp_buffer_put_varint(out, (uint64_t)options->timeout);
        tp_buffer_put_varint(out, (uint64_t)options->memory_limit);
    }
    if (options->retry_on.size) {
        tp_buffer_put_text(out, options->retry_on);
    }
}

/* This flag is set afterwards, because it is known only once the whole message has been written. */
static inline void tp_task_options_mark_self_contained(tp_buffer *message)
{
    message->bytes[0] |= TP_OPTION_SELF_CONTAINED;
}

static inline void tp_task_options_mark_served(uint8_t *message)
{
    message[0] |= 128;
}

static inline tp_task_options tp_task_options_read(tp_cursor *cursor)
{
    uint8_t flags = tp_cursor_byte(cursor);
    tp_task_options options = {.is_batch = flags & 1,
                               .captures_output = flags & 2,
                               .is_self_contained = flags & TP_OPTION_SELF_CONTAINED,
                               .has_context = flags & 16,
                               .folds = flags & 32,
                               .is_served = flags & 128};
    if (flags & 4) {
        options.timeout = (tp_time)tp_cursor_varint(cursor);
        options.memory_limit = (int64_t)tp_cursor_varint(cursor);
    }
    if (flags & 64) {
        options.retry_on = tp_cursor_text(cursor);
    }
    return options;
}

/* A context is a text that holds the number of its handles, their ids, and a packed value. An empty one means null. */
static inline void tp_context_write(tp_draft *draft, const tp_message *packed)
{
    uint8_t storage[16];
    size_t count = tp_message_handle_count(packed);
    tp_buffer start = tp_buffer_over(TP_MEM_ARGUMENTS, storage, sizeof(storage));
    tp_buffer_put_varint(&start, count);
    tp_buffer_put_varint(&draft->bytes, start.size + count * sizeof(uint64_t) + tp_message_size(packed));
    tp_buffer_put(&draft->bytes, start.bytes, start.size);
    for (size_t i = 0; i < count; i++) {
        tp_draft_put_handle(draft, tp_message_handle(packed, i));
    }
    tp_buffer_put(&draft->bytes, tp_message_bytes(packed), tp_message_size(packed));
}

/* Returns a cursor at the packed value of a context, which must not be empty. */
static inline tp_cursor tp_context_value(tp_text context)
{
    tp_cursor cursor = {(const uint8_t *)context.bytes};
    uint64_t count = tp_cursor_varint(&cursor);
    return (tp_cursor){cursor.at + count * sizeof(uint64_t)};
}

#endif
