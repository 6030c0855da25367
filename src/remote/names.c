#include "remote/names.h"

#include "base/hash.h"
#include "remote/blobs.h"
#include "value/local.h"
#include "value/shared.h"

/* Ids count up, so those of one process nearly always agree in their upper half. */
#define ID_HALF sizeof(uint32_t)
#ifdef WORDS_BIGENDIAN
#define UPPER_HALF 0
#else
#define UPPER_HALF ID_HALF
#endif

static tp_blob *blob_at(const tp_message *message, size_t index)
{
    return (tp_blob *)tp_message_handle(message, index);
}

static void replace_ids_like(uint64_t id, const tp_map *blobs, uint8_t *copy, size_t size)
{
    const char *half = (const char *)&id + UPPER_HALF;
    const char *end = (const char *)copy + size + UPPER_HALF - ID_HALF;
    for (const char *at = (const char *)copy + UPPER_HALF; (at = zend_memnstr(at, half, ID_HALF, end)); at++) {
        uint8_t *place = copy + (at - (const char *)copy) - UPPER_HALF;
        uint64_t found = tp_cursor_handle_id(&(tp_cursor){place});
        const tp_blob *blob = found ? tp_map_get(blobs, found) : NULL;
        if (blob) {
            memcpy(place, &(uint64_t){blob->name}, sizeof(uint64_t));
        }
    }
}

/*
 * A message does not record where its ids are, since that would slow every local task down. They are searched for
 * instead: an id is 63 scrambled bits that no PHP code can read, so other bytes do not equal one.
 */
void tp_names_replace_ids(const tp_message *message, uint8_t *copy)
{
    tp_map blobs = {.category = TP_MEM_SCHEDULER};
    tp_map halves = {.category = TP_MEM_SCHEDULER};
    for (size_t i = 0; i < tp_message_handle_count(message); i++) {
        tp_blob *blob = blob_at(message, i);
        uint64_t half = blob->handle.id | UINT32_MAX;
        if (blob->name != blob->handle.id && !tp_map_get(&blobs, blob->handle.id)) {
            tp_map_add(&blobs, blob->handle.id, blob);
            if (!tp_map_get(&halves, half)) {
                tp_map_add(&halves, half, blob);
            }
        }
    }
    for (size_t i = 0; i < halves.capacity && tp_message_size(message) >= sizeof(uint64_t); i++) {
        if (halves.slots[i].key) {
            replace_ids_like(halves.slots[i].key, &blobs, copy, tp_message_size(message));
        }
    }
    tp_map_free(&blobs);
    tp_map_free(&halves);
}

void tp_names_list(const tp_message *message, tp_buffer *names)
{
    for (size_t i = 0; i < tp_message_handle_count(message); i++) {
        tp_buffer_put(names, &(uint64_t){blob_at(message, i)->name}, sizeof(uint64_t));
    }
}

void tp_names_put_message(tp_buffer *out, tp_envelope_put *put, tp_envelope *envelope, const tp_message *message)
{
    uint8_t storage[8 * sizeof(uint64_t)];
    tp_buffer names = tp_buffer_over(TP_MEM_SCHEDULER, storage, sizeof(storage));
    tp_names_list(message, &names);
    envelope->names = tp_buffer_text(&names);
    envelope->bytes = tp_message_text(message);
    out->failed |= names.failed;
    uint8_t *copy = put(out, envelope);
    if (copy) {
        tp_names_replace_ids(message, copy);
    }
    tp_buffer_free(&names);
}

/* False if memory ran out. */
static bool hash_contents(const tp_blob *blob, uint64_t *hash)
{
    if (tp_blob_role_of(blob) == TP_BLOB_SHARED) {
        *hash = tp_shared_hash(blob);
        return true;
    }
    tp_buffer copy = tp_buffer_empty(TP_MEM_CODE);
    tp_buffer_put(&copy, tp_message_bytes(&blob->message), tp_message_size(&blob->message));
    bool is_whole = !copy.failed;
    if (is_whole) {
        tp_names_replace_ids(&blob->message, copy.bytes);
        *hash = tp_hash(blob->role, copy.bytes, copy.size);
    }
    tp_buffer_free(&copy);
    return is_whole;
}

/* A place is taken while an empty blob with a certain id exists. The Local keeps that blob alive. */
static uint64_t take_place(uint64_t hash, const void *client, tp_blob **reservation)
{
    for (uint64_t place = 0;; place++) {
        uint64_t name = tp_hash(hash, &place, sizeof(place));
        uint64_t id = tp_hash(name, (const void *)&client, sizeof(client)) | 1;
        tp_handle *taken = tp_handle_acquire_local(id);
        tp_handle_release(taken);
        if (!taken) {
            tp_draft nothing;
            tp_draft_init(&nothing, TP_MEM_CODE);
            *reservation = tp_draft_seal_blob(&nothing, id);
            return name;
        }
    }
}

static const char *name_all(const tp_message *message, const void *client, unsigned depth);

/* NOLINTNEXTLINE(misc-no-recursion): at most TP_DEEPEST_BLOB deep */
static const char *name_one(tp_blob *blob, const void *client, unsigned depth)
{
    uint64_t name = 0;
    tp_blob *reservation = NULL;
    const char *problem = name_all(&blob->message, client, depth + 1);
    if (problem || !hash_contents(blob, &name)) {
        return problem ? problem : "memory ran out";
    }
    if (blob->role == TP_BLOB_LOCAL) {
        name = take_place(name, client, &reservation);
    }
    if (atomic_compare_exchange_strong(&blob->name, &(uint64_t){0}, name | 1)) {
        blob->reservation = tp_blob_handle(reservation);
    } else {
        tp_blob_release(reservation);
    }
    return NULL;
}

/* Places go by the order in which the Locals were made, and not by which is sent first. */
/* NOLINTNEXTLINE(misc-no-recursion): at most TP_DEEPEST_BLOB deep */
static void name_older_locals(const tp_blob *local, const void *client, unsigned depth)
{
    for (tp_blob *older = NULL; (older = tp_local_take_older(local));) {
        if (!older->name) {
            name_one(older, client, depth);
        }
        tp_blob_release(older);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): at most TP_DEEPEST_BLOB deep */
static const char *name_handle(tp_handle *handle, const void *client, unsigned depth)
{
    tp_blob *blob = (tp_blob *)handle;
    const char *problem = tp_blob_refusal(handle, depth);
    if (!problem && !blob->name && blob->role == TP_BLOB_LOCAL) {
        name_older_locals(blob, client, depth);
    }
    return problem || blob->name ? problem : name_one(blob, client, depth);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most TP_DEEPEST_BLOB deep */
static const char *name_all(const tp_message *message, const void *client, unsigned depth)
{
    const char *problem = NULL;
    for (size_t i = 0; !problem && i < tp_message_handle_count(message); i++) {
        problem = name_handle(tp_message_handle(message, i), client, depth);
    }
    return problem;
}

const char *tp_names_give(const tp_message *message, const void *client)
{
    return name_all(message, client, 0);
}

const char *tp_names_give_in_draft(const tp_draft *draft, const void *client)
{
    const char *problem = NULL;
    for (tp_cursor table = {draft->handles.bytes}; !problem && table.at < draft->handles.bytes + draft->handles.size;) {
        tp_handle *handle = NULL;
        tp_cursor_copy(&table, (void *)&handle, sizeof(void *));
        problem = name_handle(handle, client, 0);
    }
    return problem;
}
