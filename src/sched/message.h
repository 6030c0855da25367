/*
 * A message is flat bytes with no pointers in them, owned by one side at a time. The bytes name handles by id; a
 * table behind them keeps those handles alive, so a message is released without being decoded.
 */
#ifndef TP_SCHED_MESSAGE_H
#define TP_SCHED_MESSAGE_H

#include "base/buffer.h"
#include "sched/handle.h"

#define TP_MESSAGE_INLINE_BYTES 37

/* A zeroed message is empty. Assigning a message moves it. */
typedef union {
    struct {
        bool allocated;
        uint8_t size, handle_count;
        uint8_t bytes[TP_MESSAGE_INLINE_BYTES];
    } small;
    struct {
        bool allocated;
        tp_category category;
        uint8_t *bytes;
        size_t size, handle_count, capacity;
    } large;
} tp_message;

/* A message that is being written. A draft points into itself, so it must not be moved. */
typedef struct {
    tp_buffer bytes, handles;
    uint8_t first_bytes[256], first_handles[4 * sizeof(tp_handle *)];
} tp_draft;

/* What a served pool needs to know about a blob. */
typedef enum {
    TP_BLOB_PLAIN,
    TP_BLOB_LOCAL,
    /* See code/source.h. */
    TP_BLOB_SOURCE,
    TP_BLOB_SHARED,
    TP_BLOB_ROLES,
} tp_blob_role;

/* An immutable message that any number of threads may read. */
typedef struct {
    tp_handle handle;
    tp_category category;
    tp_blob_role role;
    tp_message message;
    /* For remote/names.c: 0 until it is named, and a handle that is released with the blob. */
    _Atomic uint64_t name;
    tp_handle *reservation;
} tp_blob;

static inline const uint8_t *tp_message_bytes(const tp_message *message)
{
    return message->small.allocated ? message->large.bytes : message->small.bytes;
}

static inline size_t tp_message_size(const tp_message *message)
{
    return message->small.allocated ? message->large.size : message->small.size;
}

static inline size_t tp_message_handle_count(const tp_message *message)
{
    return message->small.allocated ? message->large.handle_count : message->small.handle_count;
}

static inline tp_cursor tp_message_cursor(const tp_message *message)
{
    return (tp_cursor){tp_message_bytes(message)};
}

tp_handle *tp_message_handle(const tp_message *message, size_t index);
/* Only for tp_message_free(). */
void tp_message_free_contents(tp_message *message);

/* Leaves the message empty. */
static inline void tp_message_free(tp_message *message)
{
    if (message->small.allocated || message->small.handle_count) {
        tp_message_free_contents(message);
    }
    message->small.allocated = false;
    message->small.size = message->small.handle_count = 0;
}

/* Ends a message that was written straight into `small.bytes`, up to `end`. There must be room for the handle. */
static inline void tp_message_seal_in_place(tp_message *message, uint8_t *end, tp_handle *handle)
{
    TP_ASSERT(end + sizeof(tp_handle *) <= message->small.bytes + TP_MESSAGE_INLINE_BYTES);
    memcpy(end, (void *)&handle, sizeof(tp_handle *));
    message->small.allocated = false;
    message->small.size = (uint8_t)(end - message->small.bytes);
    message->small.handle_count = 1;
    tp_handle_retain(handle);
}

/* A message without handles. Running out of memory ends the process, so `size` must be small. */
tp_message tp_message_of_bytes(tp_category category, const uint8_t *bytes, size_t size);
/* Adds a copy of a draft's bytes, and takes its handles. False, with both unchanged, if memory ran out. */
bool tp_message_extend(tp_message *message, tp_draft *draft);

void tp_draft_init(tp_draft *draft, tp_category category);
/* Leaves the draft empty and ready for reuse. */
void tp_draft_clear(tp_draft *draft);
/* Keeps the handle alive for as long as the message. */
void tp_draft_hold(tp_draft *draft, tp_handle *handle);
/* Keeps the handle alive and writes its id. A null handle is written as 0. */
void tp_draft_put_handle(tp_draft *draft, tp_handle *handle);
void tp_draft_put_message(tp_draft *draft, const tp_message *message);
/* Moves the contents into `message`, and clears the draft. False, with an empty message, if memory ran out. */
bool tp_draft_seal(tp_draft *draft, tp_message *message);
/* The same, into a blob. An id of 0 asks for a new one. */
tp_blob *tp_draft_seal_blob(tp_draft *draft, uint64_t id);

static inline uint64_t tp_cursor_handle_id(tp_cursor *cursor)
{
    uint64_t id = 0;
    TP_CURSOR_READ_VALUE(cursor, id);
    return id;
}

static inline tp_handle *tp_blob_handle(tp_blob *blob)
{
    return (tp_handle *)blob;
}

static inline tp_blob *tp_blob_acquire(uint64_t id)
{
    return id ? (tp_blob *)tp_handle_acquire(id) : NULL;
}

static inline void tp_blob_release(tp_blob *blob)
{
    tp_handle_release(tp_blob_handle(blob));
}

/* Called with each new blob of TP_MEM_SHARED before any other thread can see the blob. */
extern void (*tp_on_shared_blob)(tp_blob *blob);

#endif
