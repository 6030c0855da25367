#include "backend/process/child/parent.h"

#include "base/fork.h"
#include "base/process.h"
#include "base/socket.h"
#include "sched/channel.h"

#define SOCKET (TP_FIRST_INHERITED_DESCRIPTOR + TP_LINK_CALLS)

/* Locked from the start of a call to the end of its reply, so that the calls of different threads do not mix. */
static tp_mutex socket_lock;
static tp_spinner spinner;
static tp_link_memory *memory;
static unsigned generation;
static _Atomic bool has_unflushed_release;
static const tp_guest_calls *guest_calls;

void tp_parent_die(void)
{
    tp_process_kill(tp_process_id(), true);
    tp_process_exit(1);
}

static tp_frame_header exchange(tp_frame_header header, const tp_message *message, tp_text bytes, tp_draft *body,
                                tp_buffer *ids)
{
    tp_frame_header reply = {0};
    /* A process that a task forked must not use the socket, so its calls fail. */
    if (generation != tp_fork_generation) {
        return (tp_frame_header){.detail = TP_CHANNEL_CLOSED};
    }
    tp_mutex_lock(&socket_lock);
    bool has_reply = header.kind > TP_CALL_RELEASE;
    /* Spinning for the reply pays only if the supervisor is awake. */
    (has_reply && tp_frame_slot_is_open(&memory->call) ? tp_frame_slot_open : tp_frame_slot_close)(&memory->reply);
    bool is_alive = tp_link_send(SOCKET, &memory->call, &header, message, bytes);
    if (is_alive && has_reply) {
        tp_frame_source source = {SOCKET, tp_frame_slot_wait(&memory->reply, &spinner) ? memory->reply.bytes : NULL};
        is_alive =
            tp_link_receive_header(&source, &reply) && (!body || tp_link_receive_body(&source, &reply, body, ids));
    }
    has_unflushed_release = header.kind == TP_CALL_RELEASE || (header.kind == TP_CALL_RING && has_unflushed_release);
    if (!is_alive) {
        tp_parent_die();
    }
    tp_mutex_unlock(&socket_lock);
    return reply;
}

static void release(uint64_t id)
{
    exchange((tp_frame_header){.kind = TP_CALL_RELEASE, .id = id}, NULL, (tp_text){0}, NULL, NULL);
}

tp_frame_header tp_parent_call(tp_frame_header header, const tp_message *message, tp_draft *reply)
{
    tp_buffer ids = tp_buffer_empty(TP_MEM_SCHEDULER);
    tp_frame_header answer = exchange(header, message, (tp_text){0}, reply, &ids);
    /* The parent keeps a job's handles alive while the job runs, so the child fetches each only when it is needed. */
    if (reply && header.kind != TP_CALL_JOB && header.kind != TP_CALL_TAKE && header.kind != TP_CALL_START_IN_PLACE) {
        tp_link_retain_all(reply, ids.bytes, ids.size / sizeof(uint64_t));
    }
    bool were_kept_for_reply = header.kind == TP_CALL_CHANNEL || header.kind >= TP_CALL_FINISH_IN_PLACE;
    for (size_t at = 0; were_kept_for_reply && at < ids.size; at += sizeof(uint64_t)) {
        release(tp_cursor_handle_id(&(tp_cursor){ids.bytes + at}));
    }
    tp_buffer_free(&ids);
    return answer;
}

void tp_parent_flush_releases(void)
{
    if (has_unflushed_release) {
        exchange((tp_frame_header){.kind = TP_CALL_SYNC}, NULL, (tp_text){0}, NULL, NULL);
    }
}

tp_frame_header tp_parent_call_with_bytes(tp_frame_header header, tp_text bytes)
{
    return exchange(header, NULL, bytes, NULL, NULL);
}

bool tp_parent_publish(const tp_message *message)
{
    for (size_t i = 0; i < tp_message_handle_count(message); i++) {
        tp_blob *blob = (tp_blob *)tp_message_handle(message, i);
        if (blob->handle.kept_by_parent) {
            continue;
        }
        if (blob->handle.kind != TP_HANDLE_BLOB) {
            return false;
        }
        tp_frame_header header = {.kind = TP_CALL_PUBLISH, .id = blob->handle.id, .detail = blob->category};
        if (!tp_parent_publish(&blob->message) || !tp_parent_call(header, &blob->message, NULL).id) {
            return false;
        }
        if (atomic_exchange(&blob->handle.kept_by_parent, true)) {
            release(blob->handle.id);
        }
    }
    return true;
}

static tp_handle *fetch(uint64_t id)
{
    tp_draft draft;
    tp_handle *handle = NULL;
    tp_draft_init(&draft, TP_MEM_CODE);
    tp_frame_header reply = tp_parent_call((tp_frame_header){.kind = TP_CALL_FETCH, .id = id}, NULL, &draft);
    if (reply.id && reply.handle_kind == TP_HANDLE_ADDRESS) {
        tp_address_facts facts;
        memcpy(&facts, draft.bytes.bytes, sizeof(facts));
        handle = &tp_address_create_stand_in(id, &facts, guest_calls)->handle;
    } else if (reply.id && reply.handle_kind == TP_HANDLE_CHANNEL) {
        handle = tp_channel_handle(tp_channel_create_stand_in(id, reply.number, reply.detail));
    } else if (reply.id) {
        tp_buffer_recategorize(&draft.bytes, reply.detail);
        handle = tp_blob_handle(tp_draft_seal_blob(&draft, id));
    }
    if (handle) {
        handle->kept_by_parent = true;
    } else if (reply.id) {
        release(id);
    }
    return handle;
}

static bool exists(uint64_t id)
{
    return tp_parent_call((tp_frame_header){.kind = TP_CALL_EXISTS, .id = id}, NULL, NULL).flag;
}

static int64_t count_only_pinned(const uint64_t *ids, size_t count)
{
    tp_text bytes = {(const char *)ids, count * sizeof(*ids)};
    return (int64_t)tp_parent_call_with_bytes((tp_frame_header){.kind = TP_CALL_COUNT_ONLY_PINNED}, bytes).number;
}

static uint64_t create_channel(uint64_t capacity)
{
    return tp_parent_call((tp_frame_header){.kind = TP_CALL_CREATE_CHANNEL, .number = capacity}, NULL, NULL).id;
}

void tp_parent_set_guest_calls(const tp_guest_calls *calls)
{
    guest_calls = calls;
}

void tp_parent_startup(tp_link_memory *link_memory, tp_parent_calls others)
{
    static tp_parent_calls link;
    link =
        (tp_parent_calls){fetch, exists, release, count_only_pinned, create_channel, others.call_channel, others.spin};
    memory = link_memory;
    tp_mutex_init(&socket_lock);
    generation = tp_fork_generation;
    tp_parent = &link;
}
