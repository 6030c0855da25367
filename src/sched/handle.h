/*
 * Things that messages name by id: code, channels, shared values. A handle is counted and any thread may hold it.
 * Ids are unique across a submitter and its worker processes; a worker process fetches what it lacks from the parent.
 */
#ifndef TP_SCHED_HANDLE_H
#define TP_SCHED_HANDLE_H

#include "base/platform.h"

typedef enum {
    TP_HANDLE_BLOB,
    TP_HANDLE_CHANNEL,
    /* See guest.h. */
    TP_HANDLE_ADDRESS,
    /* Has no id, and never travels. */
    TP_HANDLE_PRIVATE,
} tp_handle_kind;

typedef struct tp_handle {
    _Atomic int64_t references;
    uint64_t id;
    void (*destroy)(struct tp_handle *handle);
    struct tp_handle *next_dying;
    tp_handle_kind kind;
    /* The submitter's process keeps its twin alive for us. */
    _Atomic bool kept_by_parent;
    /* How many of the references are pins: those of a thread that has read a Shared value, and of a worker process. */
    _Atomic int64_t pins;
} tp_handle;

struct tp_channel;
struct tp_channel_call;

/* The way from a worker process to its submitter. Any thread may call. */
typedef struct {
    tp_handle *(*fetch)(uint64_t id);
    bool (*exists)(uint64_t id);
    void (*release)(uint64_t id);
    /* Of the blobs with these ids: the bytes of those that only pins hold there. */
    int64_t (*count_only_pinned)(const uint64_t *ids, size_t count);
    /* Returns the id of a channel that is held for us, or 0. */
    uint64_t (*create_channel)(uint64_t capacity);
    void (*call_channel)(struct tp_channel *channel, struct tp_channel_call *call);
} tp_parent_calls;

/* Null but in a worker process, and null again in a child that it forks. */
extern const tp_parent_calls *tp_parent;

/* Starts with one reference. An id of 0 asks for a new one. */
void tp_handle_init(tp_handle *handle, tp_handle_kind kind, uint64_t id, void (*destroy)(tp_handle *));
/* A new reference, or null. */
tp_handle *tp_handle_acquire(uint64_t id);
tp_handle *tp_handle_acquire_local(uint64_t id);
bool tp_handle_exists(uint64_t id);
/* Takes null too. */
void tp_handle_release(tp_handle *handle);
void tp_handles_shutdown(void);

/* No object and no message holds it any more in this process. */
static inline bool tp_handle_is_only_pinned(tp_handle *handle)
{
    return atomic_load(&handle->references) <= atomic_load(&handle->pins);
}

static inline tp_handle *tp_handle_retain(tp_handle *handle)
{
    if (handle) {
        atomic_fetch_add_explicit(&handle->references, 1, memory_order_relaxed);
    }
    return handle;
}

#endif
