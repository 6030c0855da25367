#include "sched/handle.h"

#include "base/fork.h"
#include "base/map.h"
#include "base/process.h"

const tp_parent_calls *tp_parent;

/* Both guarded by TP_LOCK_HANDLES. */
static tp_map registry = {.category = TP_MEM_SCHEDULER};
static uint64_t last_id;

/* Each process counts up from a scrambled start, so that their ranges do not meet. Forks differ by their ids. */
static uint64_t new_id(void)
{
    if (!last_id) {
        uint64_t seed = (uint64_t)tp_now() ^ ((uint64_t)(uintptr_t)&seed << 16) ^ ((uint64_t)tp_process_id() << 40);
        last_id = (seed * 0x9e3779b97f4a7c15U) >> 1;
    }
    return ++last_id;
}

void tp_handle_init(tp_handle *handle, tp_handle_kind kind, uint64_t id, void (*destroy)(tp_handle *))
{
    *handle = (tp_handle){.references = 1, .kind = kind, .destroy = destroy};
    if (kind == TP_HANDLE_PRIVATE) {
        return;
    }
    tp_global_lock(TP_LOCK_HANDLES);
    handle->id = id ? id : new_id();
    /* An earlier handle with this id may still be listed while another thread destroys it. */
    tp_map_remove(&registry, handle->id);
    tp_map_add(&registry, handle->id, handle);
    tp_global_unlock(TP_LOCK_HANDLES);
}

tp_handle *tp_handle_acquire_local(uint64_t id)
{
    tp_global_lock(TP_LOCK_HANDLES);
    tp_handle *handle = tp_map_get(&registry, id);
    int64_t references = handle ? TP_PEEK(handle->references) : 0;
    while (references && !atomic_compare_exchange_weak(&handle->references, &references, references + 1)) {
    }
    tp_global_unlock(TP_LOCK_HANDLES);
    return references ? handle : NULL;
}

tp_handle *tp_handle_acquire(uint64_t id)
{
    tp_handle *handle = tp_handle_acquire_local(id);
    return handle || !tp_parent ? handle : tp_parent->fetch(id);
}

bool tp_handle_exists(uint64_t id)
{
    tp_handle *handle = tp_handle_acquire_local(id);
    tp_handle_release(handle);
    return handle || (tp_parent && tp_parent->exists(id));
}

static void destroy(tp_handle *handle)
{
    uint64_t id = handle->id;
    if (id) {
        tp_global_lock(TP_LOCK_HANDLES);
        if (tp_map_get(&registry, id) == handle) {
            tp_map_remove(&registry, id);
        }
        tp_global_unlock(TP_LOCK_HANDLES);
    }
    if (handle->kept_by_parent && tp_parent) {
        tp_parent->release(id);
    }
    handle->destroy(handle);
}

void tp_handle_destroy(tp_handle *handle)
{
    /* Handles refer to handles in chains of any length, so they are destroyed from a list instead of by recursion. */
    static _Thread_local tp_handle *to_destroy;
    static _Thread_local bool destroying;
    handle->next_dying = to_destroy;
    to_destroy = handle;
    if (destroying) {
        return;
    }
    destroying = true;
    while ((handle = to_destroy)) {
        to_destroy = handle->next_dying;
        destroy(handle);
    }
    destroying = false;
}

void tp_handles_shutdown(void)
{
    /* A channel that was sent into itself is never destroyed, and then the registry must stay. */
    if (!registry.count) {
        tp_map_free(&registry);
    }
}
