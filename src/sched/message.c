#include "sched/message.h"

#include "base/chaos.h"

#define HANDLE_SIZE sizeof(tp_handle *)

void (*tp_on_shared_blob)(tp_blob *blob);

/* Tables follow bytes of any length, so they are not aligned. */
static tp_handle *handle_at(const uint8_t *table, size_t index)
{
    tp_handle *handle = NULL;
    memcpy((void *)&handle, table + index * HANDLE_SIZE, HANDLE_SIZE);
    return handle;
}

static void release_table(const uint8_t *table, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tp_handle_release(handle_at(table, i));
    }
}

static const uint8_t *table_of(const tp_message *message)
{
    return tp_message_bytes(message) + tp_message_size(message);
}

/* The part of a large message's block that holds nothing. */
static int64_t slack_of(const tp_message *message)
{
    return (int64_t)(message->large.capacity - message->large.size - message->large.handle_count * HANDLE_SIZE);
}

static void apply_block(tp_message *message, const tp_buffer *block, size_t handle_count)
{
    message->large.allocated = true;
    message->large.category = block->category;
    message->large.bytes = block->bytes;
    message->large.size = block->size - handle_count * HANDLE_SIZE;
    message->large.handle_count = handle_count;
    message->large.capacity = block->capacity;
    if (slack_of(message)) {
        tp_gauge_use(block->category, -slack_of(message));
    }
}

tp_handle *tp_message_handle(const tp_message *message, size_t index)
{
    return handle_at(table_of(message), index);
}

void tp_message_free_contents(tp_message *message)
{
    release_table(table_of(message), tp_message_handle_count(message));
    if (message->small.allocated) {
        if (slack_of(message)) {
            tp_gauge_use(message->large.category, slack_of(message));
        }
        tp_free(message->large.category, message->large.bytes, message->large.capacity);
    }
}

tp_message tp_message_of_bytes(tp_category category, const uint8_t *bytes, size_t size)
{
    tp_message message = {0};
    if (size <= TP_MESSAGE_INLINE_BYTES) {
        message.small.size = (uint8_t)size;
        memcpy(message.small.bytes, bytes, size);
        return message;
    }
    tp_buffer block = tp_buffer_over(category, tp_alloc_or_abort(category, size), size);
    tp_buffer_put(&block, bytes, size);
    apply_block(&message, &block, 0);
    return message;
}

bool tp_message_extend(tp_message *message, tp_draft *draft)
{
    size_t size = tp_message_size(message);
    size_t table_size = tp_message_handle_count(message) * HANDLE_SIZE;
    bool was_large = message->small.allocated;
    tp_buffer block = was_large ? tp_buffer_over(message->large.category, message->large.bytes, message->large.capacity)
                                : tp_buffer_over(draft->bytes.category, message->small.bytes, size + table_size);
    block.allocated = was_large;
    block.size = size + table_size;
    if (draft->bytes.failed || draft->handles.failed ||
        !tp_buffer_reserve(&block, draft->bytes.size + draft->handles.size + 1)) {
        return false;
    }
    if (was_large) {
        tp_gauge_use(block.category, slack_of(message));
    }
    memmove(block.bytes + size + draft->bytes.size, block.bytes + size, table_size);
    memcpy(block.bytes + size, draft->bytes.bytes, draft->bytes.size);
    block.size += draft->bytes.size;
    tp_buffer_put(&block, draft->handles.bytes, draft->handles.size);
    apply_block(message, &block, (table_size + draft->handles.size) / HANDLE_SIZE);
    draft->handles.size = 0;
    return true;
}

/* Field by field: copying a temporary whole stalls on its one-byte stores, for a tenth of a submit's time. */
static void start_over(tp_buffer *buffer, tp_category category, uint8_t *storage, size_t capacity)
{
    buffer->bytes = storage;
    buffer->size = 0;
    buffer->capacity = capacity;
    buffer->category = category;
    buffer->allocated = buffer->failed = false;
}

void tp_draft_init(tp_draft *draft, tp_category category)
{
    start_over(&draft->bytes, category, draft->first_bytes, sizeof(draft->first_bytes));
    start_over(&draft->handles, category, draft->first_handles, sizeof(draft->first_handles));
}

void tp_draft_clear(tp_draft *draft)
{
    release_table(draft->handles.bytes, draft->handles.size / HANDLE_SIZE);
    if (draft->bytes.allocated || draft->handles.allocated) {
        tp_buffer_free(&draft->handles);
        tp_buffer_free(&draft->bytes);
    }
    tp_draft_init(draft, draft->bytes.category);
}

void tp_draft_hold(tp_draft *draft, tp_handle *handle)
{
    size_t count = draft->handles.size / HANDLE_SIZE;
    bool repeated = count && handle_at(draft->handles.bytes, count - 1) == handle;
    if (!repeated && tp_buffer_reserve(&draft->handles, HANDLE_SIZE)) {
        tp_handle_retain(handle);
        tp_buffer_put(&draft->handles, (const void *)&handle, HANDLE_SIZE);
    }
}

void tp_draft_put_handle(tp_draft *draft, tp_handle *handle)
{
    uint64_t id = handle ? handle->id : 0;
    TP_BUFFER_PUT_VALUE(&draft->bytes, id);
    if (handle) {
        tp_draft_hold(draft, handle);
    }
}

void tp_draft_put_message(tp_draft *draft, const tp_message *message)
{
    tp_buffer_put(&draft->bytes, tp_message_bytes(message), tp_message_size(message));
    for (size_t i = 0; i < tp_message_handle_count(message); i++) {
        tp_draft_hold(draft, tp_message_handle(message, i));
    }
}

static bool move_to_block(tp_draft *draft, tp_message *message)
{
    tp_buffer block = draft->bytes;
    /* A worker process ends if it has no memory for the script's code, so tests inject no failure there. */
    if (TP_CHAOS_FAILS("message.alloc") && !(tp_parent && block.category == TP_MEM_CODE)) {
        return false;
    }
    if (!block.allocated) {
        size_t size = block.size + draft->handles.size;
        block = tp_buffer_over(block.category, tp_alloc(block.category, size), size);
        if (!block.bytes) {
            return false;
        }
        tp_buffer_put(&block, draft->bytes.bytes, draft->bytes.size);
    }
    tp_buffer_put(&block, draft->handles.bytes, draft->handles.size);
    if (block.failed) {
        return false;
    }
    tp_buffer_trim(&block);
    apply_block(message, &block, draft->handles.size / HANDLE_SIZE);
    draft->bytes = tp_buffer_empty(block.category);
    return true;
}

bool tp_draft_seal(tp_draft *draft, tp_message *message)
{
    bool sealed = !draft->bytes.failed && !draft->handles.failed;
    message->small.allocated = false;
    message->small.size = message->small.handle_count = 0;
    if (sealed && draft->bytes.size + draft->handles.size <= TP_MESSAGE_INLINE_BYTES) {
        message->small.size = (uint8_t)draft->bytes.size;
        message->small.handle_count = (uint8_t)(draft->handles.size / HANDLE_SIZE);
        memcpy(message->small.bytes, draft->bytes.bytes, draft->bytes.size);
        if (!draft->handles.size && !draft->bytes.allocated && !draft->handles.allocated) {
            draft->bytes.size = 0;
            return true;
        }
        memcpy(message->small.bytes + draft->bytes.size, draft->handles.bytes, draft->handles.size);
    } else if (sealed) {
        sealed = move_to_block(draft, message);
    }
    if (sealed) {
        draft->handles.size = 0;
    }
    tp_draft_clear(draft);
    return sealed;
}

static void destroy_blob(tp_handle *handle)
{
    tp_blob *blob = (tp_blob *)handle;
    tp_message_free(&blob->message);
    tp_handle_release(blob->reservation);
    tp_free(blob->category, blob, sizeof(*blob));
}

tp_blob *tp_draft_seal_blob(tp_draft *draft, uint64_t id)
{
    tp_message message;
    if (!tp_draft_seal(draft, &message)) {
        return NULL;
    }
    tp_blob *blob = tp_alloc_or_abort(draft->bytes.category, sizeof(*blob));
    blob->category = draft->bytes.category;
    blob->message = message;
    if (blob->category == TP_MEM_SHARED && tp_on_shared_blob) {
        tp_on_shared_blob(blob);
    }
    tp_handle_init(&blob->handle, TP_HANDLE_BLOB, id, destroy_blob);
    return blob;
}
