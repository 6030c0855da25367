#include "remote/store.h"

#define MOST_LOCALS 256
#define MOST_OTHERS 1024
#define MOST_LOCAL_BYTES ((size_t)64 << 20)
#define MOST_OTHER_BYTES ((size_t)256 << 20)

typedef struct {
    tp_list_node node;
    tp_blob *blob;
} entry;

static void trim(tp_store *store, tp_shelf *shelf, size_t most, size_t most_bytes)
{
    while (shelf->count > most || shelf->bytes > most_bytes) {
        entry *oldest = (entry *)shelf->blobs.first;
        tp_list_remove(&shelf->blobs, &oldest->node);
        tp_map_remove(&store->entries, oldest->blob->handle.id);
        shelf->count--;
        shelf->bytes -= tp_message_size(&oldest->blob->message);
        tp_blob_release(oldest->blob);
        tp_free(TP_MEM_SCHEDULER, oldest, sizeof(*oldest));
    }
}

void tp_store_keep(tp_store *store, tp_blob *blob)
{
    tp_shelf *shelf = blob->role == TP_BLOB_LOCAL ? &store->locals : &store->others;
    entry *kept = tp_map_get(&store->entries, blob->handle.id);
    if (kept) {
        tp_list_remove(&shelf->blobs, &kept->node);
    } else {
        kept = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*kept));
        kept->blob = (tp_blob *)tp_handle_retain(&blob->handle);
        tp_map_add(&store->entries, blob->handle.id, kept);
        shelf->count++;
        shelf->bytes += tp_message_size(&blob->message);
    }
    tp_list_append(&shelf->blobs, &kept->node);
    trim(store, &store->locals, MOST_LOCALS, MOST_LOCAL_BYTES);
    trim(store, &store->others, MOST_OTHERS, MOST_OTHER_BYTES);
}

void tp_store_free(tp_store *store)
{
    trim(store, &store->locals, 0, 0);
    trim(store, &store->others, 0, 0);
    tp_map_free(&store->entries);
}
