/*
 * A handle is something that messages name by id: code, a channel or a shared value. Handles are reference-counted, and
 * any thread may keep one. Ids are unique across a parent and its worker processes, and a worker process fetches a
 * handle that it lacks from the parent.
 */
#ifndef TP_SCHED_HANDLE_H
#define TP_SCHED_HANDLE_H

#include "sched/spin.h"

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
    /* The parent keeps its own handle with this id alive until this one is destroyed. */
    _Atomic bool kept_by_parent;
    /* How many of the references are pins: those of a thread that has read a Shared value, and of a worker process. */
    _Atomic int64_t pins;
} tp_handle;

struct tp_channel;
struct tp_channel_call;

/* The calls from a worker process to its parent. Any thread may make them. */
typedef struct {
    tp_handle *(*fetch)(uint64_t id);
    bool (*exists)(uint64_t id);
    void (*release)(uint64_t id);
    /* Returns the total size of those of these blobs that only pins keep alive in the parent. */
    int64_t (*count_only_pinned)(const uint64_t *ids, size_t count);
    /* Returns the id of a new channel that the parent keeps for this process, or 0. */
    uint64_t (*create_channel)(uint64_t capacity);
    void (*call_channel)(struct tp_channel *channel, struct tp_channel_call *call);
    /* Takes the place of tp_spin() in a wait for tasks, which may be running in the parent's pools. */
    bool (*spin)(tp_spinner *spinner, bool (*ready)(void *), void *context);
} tp_parent_calls;

/* Set only in a worker process. It is null again in a process that a task forks. */
extern const tp_parent_calls *tp_parent;

/* Starts with one reference. An id of 0 asks for a new one. */
void tp_handle_init(tp_handle *handle, tp_handle_kind kind, uint64_t id, void (*destroy)(tp_handle *));
/* Both return a new reference, or null. Only the first asks the parent for a handle that this process lacks. */
tp_handle *tp_handle_acquire(uint64_t id);
tp_handle *tp_handle_acquire_local(uint64_t id);
bool tp_handle_exists(uint64_t id);
/* Only for tp_handle_release(). */
void tp_handle_destroy(tp_handle *handle);
void tp_handles_shutdown(void);

/* The handle may be null. */
static inline void tp_handle_release(tp_handle *handle)
{
    if (handle && TP_UNLIKELY(atomic_fetch_sub_explicit(&handle->references, 1, memory_order_acq_rel) == 1)) {
        tp_handle_destroy(handle);
    }
}

/* Whether no object or message in this process refers to the handle any more. */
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
