#include "base/platform.h"

#ifdef TP_HIREDIS

#include "remote/redis/uploads.h"

#include "remote/blobs.h"
#include "remote/names.h"
#include "remote/proxies.h"

typedef struct {
    /* The blob's id in this process, and the number of the last task that needed it. */
    uint64_t id, last_task;
    /* If this is the current era, the blobs that it needs have records too. */
    uint64_t era;
} record;

static const tp_blob *blob_at(const tp_message *message, size_t index)
{
    return (const tp_blob *)tp_message_handle(message, index);
}

static record *remember(tp_uploads *uploads, uint64_t name)
{
    record *added = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*added));
    *added = (record){0};
    tp_map_add(&uploads->records, name, added);
    return added;
}

static uint64_t milliseconds_to_keep(const tp_redis_queue *queue)
{
    return (uint64_t)(TP_LEASES_TO_KEEP * queue->lease / TP_MILLISECOND);
}

static void store(const tp_blob *blob, const tp_redis_queue *queue, tp_redis_socket *socket)
{
    tp_buffer entry = tp_buffer_empty(TP_MEM_SCHEDULER);
    tp_words words = tp_redis_queue_blob_command(queue, "SET", blob->name);
    tp_names_put_message(&entry, tp_signed_add,
                         &(tp_envelope){.kind = TP_ENVELOPE_BLOB, .id = blob->name, .flags = tp_blob_role_of(blob)},
                         &blob->message);
    tp_signed_seal(&queue->signer, TP_SIGNED_BLOB, blob->name, &entry);
    tp_words_take(&words, &entry);
    tp_words_add_string(&words, "PX");
    tp_words_add_number(&words, milliseconds_to_keep(queue));
    tp_redis_send(socket, (tp_redis_tag){0}, &words, NULL);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most TP_DEEPEST_BLOB deep */
bool tp_uploads_send(tp_uploads *uploads, const tp_message *message, const tp_redis_queue *queue,
                     tp_redis_socket *socket, uint64_t kind)
{
    for (size_t i = 0; i < tp_message_handle_count(message); i++) {
        const tp_blob *blob = blob_at(message, i);
        record *found = tp_map_get(&uploads->records, blob->name);
        if (found && found->id == blob->handle.id && found->era == uploads->era) {
            continue;
        }
        if (!tp_uploads_send(uploads, &blob->message, queue, socket, kind)) {
            return false;
        }
        if (!found && uploads->asked) {
            return false;
        }
        if (!found && tp_message_size(&blob->message) >= TP_SMALLEST_TO_ASK_FOR && uploads->lacked != blob->name) {
            tp_words words = tp_redis_queue_blob_command(queue, "PEXPIRE", uploads->asked = blob->name);
            tp_words_add_number(&words, milliseconds_to_keep(queue));
            tp_redis_send(socket, (tp_redis_tag){.kind = kind}, &words, NULL);
            return false;
        }
        if (!found) {
            store(blob, queue, socket);
        }
        found = found ? found : remember(uploads, blob->name);
        found->id = blob->handle.id;
        found->era = uploads->era;
    }
    return true;
}

void tp_uploads_read_answer(tp_uploads *uploads, bool is_there)
{
    if (is_there) {
        remember(uploads, uploads->asked);
    }
    uploads->lacked = is_there ? 0 : uploads->asked;
    uploads->asked = 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most TP_DEEPEST_BLOB deep */
static void name_blobs(tp_uploads *uploads, tp_buffer *entry, const tp_message *message, uint64_t number)
{
    for (size_t i = 0; i < tp_message_handle_count(message); i++) {
        const tp_blob *blob = blob_at(message, i);
        record *found = tp_map_get(&uploads->records, blob->name);
        TP_ASSERT(found);
        if (found->last_task != number) {
            found->last_task = number;
            name_blobs(uploads, entry, &blob->message, number);
            tp_signed_add(entry, &(tp_envelope){.kind = TP_ENVELOPE_ASK, .id = blob->name});
        }
    }
}

void tp_uploads_write_task(tp_uploads *uploads, tp_buffer *entry, tp_envelope *envelope, const tp_message *message,
                           uint64_t number)
{
    name_blobs(uploads, entry, message, number);
    tp_names_put_message(entry, tp_signed_add, envelope, message);
    uploads->lacked = 0;
}

static bool is_needed(const record *checked, uint64_t oldest)
{
    tp_handle *blob = checked->id ? tp_handle_acquire_local(checked->id) : NULL;
    tp_handle_release(blob);
    return blob || checked->last_task >= oldest;
}

void tp_uploads_list(tp_uploads *uploads, uint64_t oldest, tp_words *words)
{
    tp_buffer names = tp_buffer_empty(TP_MEM_SCHEDULER);
    tp_map kept = {.category = TP_MEM_SCHEDULER};
    for (size_t i = 0; i < uploads->records.capacity; i++) {
        tp_map_slot slot = uploads->records.slots[i];
        if (slot.key && is_needed(slot.value, oldest)) {
            tp_map_add(&kept, slot.key, slot.value);
            tp_buffer_printf(&names, "%" PRIu64 " ", slot.key);
        } else if (slot.key) {
            tp_free(TP_MEM_SCHEDULER, slot.value, sizeof(record));
        }
    }
    tp_map_free(&uploads->records);
    uploads->records = kept;
    uploads->era++;
    tp_words_take(words, &names);
}

void tp_uploads_free(tp_uploads *uploads)
{
    for (size_t i = 0; i < uploads->records.capacity; i++) {
        if (uploads->records.slots[i].key) {
            tp_free(TP_MEM_SCHEDULER, uploads->records.slots[i].value, sizeof(record));
        }
    }
    tp_map_free(&uploads->records);
}

#endif
