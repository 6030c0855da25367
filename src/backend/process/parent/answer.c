/* Answers a child's calls (see protocol.h), on the supervisor's thread. */
#include "backend/process/parent/supervisor.h"

#include "base/socket.h"
#include "observe/sampler.h"
#include "sched/channel.h"
#include "sched/completion.h"
#include "sched/guest.h"
#include "sched/lanes.h"
#include "worker/output.h"

/* The child's references to one handle. The parent counts them, so that it can release them if the child dies. */
typedef struct {
    tp_handle *handle;
    uint64_t count;
    /* For a channel: the changes that the child waits for, and the ticket of its offer if the channel is unbuffered. */
    tp_watch sending, receiving;
    uint64_t offer;
} kept_handle;

typedef struct {
    tp_supervisor *supervisor;
    tp_frame_header header, reply;
    tp_draft body;
    /* `payload` is sent with the reply. It points to `own`, which is freed afterwards, or to a borrowed message. */
    tp_message own;
    const tp_message *payload;
    bool must_hang_up;
} exchange;

static void tell_of_change(void *target)
{
    tp_supervisor *supervisor = target;
    atomic_fetch_add(&supervisor->memory->channel_changes, 1);
    atomic_fetch_add(&supervisor->epoch, 1);
    tp_supervisor_ring(supervisor, TP_LINK_NEWS_BELL);
}

/* Turns the caller's reference into one of the child's. Returns the handle's id, or 0 for a null handle. */
static uint64_t keep_for_child(tp_supervisor *supervisor, tp_handle *handle)
{
    if (!handle) {
        return 0;
    }
    kept_handle *held = tp_map_get(&supervisor->held, handle->id);
    if (held) {
        tp_handle_release(handle);
    } else {
        held = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*held));
        held->handle = handle;
        handle->pins++;
        held->sending = held->receiving = (tp_watch){.wake = tell_of_change, .target = supervisor};
        tp_map_add(&supervisor->held, handle->id, held);
    }
    held->count++;
    return held->handle->id;
}

static void drop(tp_supervisor *supervisor, kept_handle *held)
{
    if (held->handle->kind == TP_HANDLE_CHANNEL && tp_channel_is_usable((tp_channel *)held->handle)) {
        tp_channel *channel = (tp_channel *)held->handle;
        tp_watch_remove(tp_channel_watch_list(channel, TP_CHANNEL_SEND), &held->sending);
        tp_watch_remove(tp_channel_watch_list(channel, TP_CHANNEL_RECEIVE), &held->receiving);
        tp_channel_close_port(channel, tp_link_port(supervisor->memory, held->handle->id, TP_CHANNEL_SEND));
        tp_channel_close_port(channel, tp_link_port(supervisor->memory, held->handle->id, TP_CHANNEL_RECEIVE));
        if (held->offer) {
            tp_channel_try(channel, &(tp_channel_call){.operation = TP_CHANNEL_WITHDRAW, .number = held->offer});
        }
    }
    held->handle->pins--;
    tp_handle_release(held->handle);
    tp_free(TP_MEM_SCHEDULER, held, sizeof(*held));
}

static void release(tp_supervisor *supervisor, uint64_t id)
{
    kept_handle *held = tp_map_get(&supervisor->held, id);
    if (held && --held->count == 0) {
        drop(supervisor, tp_map_remove(&supervisor->held, id));
    }
}

void tp_supervisor_release_all(tp_supervisor *supervisor)
{
    for (size_t i = 0; i < supervisor->held.capacity; i++) {
        if (supervisor->held.slots[i].key) {
            drop(supervisor, supervisor->held.slots[i].value);
        }
    }
    tp_map_free(&supervisor->held);
}

static void fetch(exchange *call)
{
    tp_handle *handle = tp_handle_acquire(call->header.id);
    call->reply.handle_kind = handle ? handle->kind : TP_HANDLE_BLOB;
    if (call->reply.handle_kind == TP_HANDLE_ADDRESS) {
        TP_BUFFER_PUT_VALUE(&call->body.bytes, ((tp_address *)handle)->facts);
        tp_draft_seal(&call->body, &call->own);
        call->payload = &call->own;
    } else if (call->reply.handle_kind == TP_HANDLE_CHANNEL) {
        call->reply.number = tp_channel_capacity((tp_channel *)handle);
        call->reply.detail = tp_channel_is_usable((tp_channel *)handle);
    } else if (handle) {
        call->reply.detail = ((tp_blob *)handle)->category;
        call->payload = &((tp_blob *)handle)->message;
    }
    call->reply.id = keep_for_child(call->supervisor, handle);
}

static void publish(exchange *call)
{
    tp_handle *known = tp_handle_acquire_local(call->header.id);
    call->reply.id = keep_for_child(call->supervisor,
                                    known ? known : tp_blob_handle(tp_draft_seal_blob(&call->body, call->header.id)));
}

static void count_only_pinned(exchange *call)
{
    const tp_buffer *ids = &call->body.bytes;
    for (tp_cursor cursor = {ids->bytes}; cursor.at < ids->bytes + ids->size;) {
        const kept_handle *held = tp_map_get(&call->supervisor->held, tp_cursor_handle_id(&cursor));
        if (held && tp_handle_is_only_pinned(held->handle)) {
            call->reply.number += tp_message_size(&((tp_blob *)held->handle)->message);
        }
    }
}

/* The handles must live until the child has fetched them. The child then releases these references. */
static void reply_with_own(exchange *call)
{
    call->payload = &call->own;
    for (size_t i = 0; i < tp_message_handle_count(&call->own); i++) {
        keep_for_child(call->supervisor, tp_handle_retain(tp_message_handle(&call->own, i)));
    }
}

/* Several channels share each of the child's ports, and the one that is used takes it over. */
static tp_port *free_port(tp_supervisor *supervisor, uint64_t channel_id, tp_channel_operation operation)
{
    tp_port *port = tp_link_port(supervisor->memory, channel_id, operation);
    bool was_for_another = port->channel_id && port->channel_id != channel_id;
    const kept_handle *other = was_for_another ? tp_map_get(&supervisor->held, port->channel_id) : NULL;
    if (other) {
        tp_channel_close_port((tp_channel *)other->handle, port);
    }
    return port;
}

static void use_channel(exchange *call, kept_handle *held)
{
    tp_channel *channel = (tp_channel *)held->handle;
    tp_channel_call use = {.operation = call->header.detail, .number = call->header.number};
    use.stop_run = tp_channel_is_guarded(use.operation) && use.number
                       ? tp_stop_slot(&call->supervisor->memory->control, (uint32_t)use.number)
                       : NULL;
    if (use.operation == TP_CHANNEL_NOTIFY) {
        use.port = tp_link_port(call->supervisor->memory, held->handle->id, (tp_channel_operation)use.number);
    } else if (tp_channel_is_guarded(use.operation) && tp_channel_capacity(channel)) {
        use.port = free_port(call->supervisor, held->handle->id, use.operation);
    }
    if (!tp_draft_seal(&call->body, &use.message)) {
        use.status = TP_CHANNEL_NO_MEMORY;
    } else if (!tp_channel_try(channel, &use) && use.operation != TP_CHANNEL_WITHDRAW) {
        tp_watch_add(tp_channel_watch_list(channel, use.operation),
                     use.operation < TP_CHANNEL_RECEIVE ? &held->sending : &held->receiving);
        tp_channel_try(channel, &use);
    }
    if (use.operation == TP_CHANNEL_SEND && use.status == TP_CHANNEL_DONE && !tp_channel_capacity(channel)) {
        held->offer = use.number;
    }
    call->reply = (tp_frame_header){.detail = use.status, .number = use.number, .flag = use.peer_is_waking};
    call->own = use.message;
    if (use.operation == TP_CHANNEL_RECEIVE) {
        reply_with_own(call);
    }
}

static void answer_guest(exchange *call)
{
    tp_draft reply;
    tp_draft_init(&reply, TP_MEM_RESULTS);
    tp_guest_call guest_call = {.header = &call->header, .body = &call->body, .reply = &reply};
    call->reply = tp_guests_answer(call->supervisor, &guest_call);
    /* The child would wait for ever for the records that are lost. It is replaced, and its task fails. */
    call->must_hang_up = !tp_draft_seal(&reply, &call->own);
    reply_with_own(call);
    call->payload = guest_call.borrowed ? guest_call.borrowed : call->payload;
}

static tp_failure failure_in(exchange *call)
{
    tp_failure failure = {.value_bytes = (int64_t)call->header.number};
    tp_draft_seal(&call->body, &failure.outcome);
    return failure;
}

/* Runs under the supervisor's lock. The child is waiting for the reply, so it cannot finish its task meanwhile. */
static void act_for_seat(exchange *call)
{
    tp_supervisor *supervisor = call->supervisor;
    tp_seat *seat = supervisor->seat;
    if (call->header.kind == TP_CALL_REPORT_FAILURE) {
        tp_failure failure = failure_in(call);
        tp_submitter_report_failure(seat->pool->owner, &failure);
    } else if (call->header.kind == TP_CALL_BREAK_SEAT) {
        tp_failure failure = failure_in(call);
        supervisor->has_started = true;
        tp_seat_break(seat, &failure, true);
    } else if (call->header.kind == TP_CALL_TAKE) {
        call->payload = tp_supervisor_give_task(supervisor, &call->header);
    } else if (call->header.kind == TP_CALL_FINISH) {
        tp_supervisor_finish_task(supervisor, &call->header, &call->body);
    } else if (!seat->task) {
        return;
    } else if (call->header.kind == TP_CALL_JOB) {
        call->payload = &seat->task->arguments;
    } else if (call->header.kind == TP_CALL_OUTCOME) {
        tp_draft_seal(&call->body, &supervisor->large_outcome);
    } else if (call->header.kind == TP_CALL_SAMPLE && !call->body.bytes.failed) {
        tp_sample_record(seat, call->body.bytes.bytes);
    } else if (call->header.kind == TP_CALL_EXPIRE) {
        *tp_stop_slot(seat->control, seat->run) = seat->run;
        tp_seat_expire(seat);
    }
}

/*
 * Whether to give up a blocked write, because the task is being stopped or the child has died. A child sends nothing
 * while it waits for a reply, so a readable socket means that it has died.
 */
static bool is_write_unwanted(void *context)
{
    tp_supervisor *supervisor = context;
    tp_control *control = &supervisor->memory->control;
    return control->abort || tp_run_is_stopped(control, supervisor->memory->started_run) ||
           tp_socket_wait(supervisor->sockets[TP_LINK_CALLS], 0);
}

static void answer(exchange *call)
{
    tp_supervisor *supervisor = call->supervisor;
    switch (call->header.kind) {
    case TP_CALL_RELEASE:
        release(supervisor, call->header.id);
        break;
    case TP_CALL_ENVIRONMENT:
        call->reply.id = keep_for_child(supervisor, tp_pool_environment(supervisor->seat->pool));
        break;
    case TP_CALL_WRITE:
        call->reply.detail = (uint32_t)tp_output_write_unless(
            (int)call->header.detail, (tp_text){(const char *)call->body.bytes.bytes, call->body.bytes.size},
            is_write_unwanted, supervisor);
        break;
    case TP_CALL_FETCH:
        fetch(call);
        break;
    case TP_CALL_EXISTS:
        call->reply.flag = tp_handle_exists(call->header.id);
        break;
    case TP_CALL_COUNT_ONLY_PINNED:
        count_only_pinned(call);
        break;
    case TP_CALL_PUBLISH:
        publish(call);
        break;
    case TP_CALL_CREATE_CHANNEL:
        call->reply.id = keep_for_child(supervisor, tp_channel_handle(tp_channel_create(call->header.number)));
        break;
    case TP_CALL_CHANNEL:
        use_channel(call, tp_map_get(&supervisor->held, call->header.id));
        break;
    default:
        tp_mutex_lock(&supervisor->lock);
        act_for_seat(call);
        tp_mutex_unlock(&supervisor->lock);
    }
    if (call->header.kind == TP_CALL_EXPIRE) {
        supervisor->seat->pool->backend->nudge(supervisor->seat);
    }
}

static tp_category category_of(const tp_frame_header *header)
{
    if (header->kind == TP_CALL_PUBLISH) {
        return header->detail;
    }
    if (header->kind == TP_CALL_SUBMIT) {
        return TP_MEM_ARGUMENTS;
    }
    return header->kind == TP_CALL_CHANNEL ? TP_MEM_CHANNELS : TP_MEM_RESULTS;
}

/* A blocked child still takes samples, retries its channel and polls. None of that counts as progress. */
static bool is_progress(const exchange *call)
{
    switch (call->header.kind) {
    case TP_CALL_CHANNEL:
        return call->reply.detail != TP_CHANNEL_WOULD_BLOCK;
    case TP_CALL_TAKE:
        return call->payload != NULL;
    case TP_CALL_START_IN_PLACE:
    case TP_CALL_CLOSE_ACTOR:
        return call->reply.flag;
    default:
        return call->header.kind != TP_CALL_SAMPLE;
    }
}

static bool send_reply(exchange *call)
{
    tp_link_memory *memory = call->supervisor->memory;
    /* A child that has made one call often makes another at once. */
    tp_frame_slot_open(&memory->call);
    return tp_link_send(call->supervisor->sockets[TP_LINK_CALLS], &memory->reply, &call->reply, call->payload,
                        (tp_text){0});
}

bool tp_supervisor_answer_call(tp_supervisor *supervisor, bool is_in_slot)
{
    tp_frame_source source = {supervisor->sockets[TP_LINK_CALLS], is_in_slot ? supervisor->memory->call.bytes : NULL};
    exchange call = {.supervisor = supervisor};
    if (!tp_link_receive_header(&source, &call.header)) {
        return false;
    }
    /* The mailbox is served first, because a posted result may name a handle that this call releases. */
    tp_mutex_lock(&supervisor->lock);
    tp_supervisor_serve_mailbox(supervisor);
    if (TP_UNLIKELY(supervisor->seat->lanes)) {
        uint32_t run =
            call.header.kind == TP_CALL_EXPIRE ? (uint32_t)call.header.number : supervisor->memory->started_run;
        tp_seat_enter_lane(supervisor->seat, run & supervisor->seat->pool->lane_mask);
    }
    tp_mutex_unlock(&supervisor->lock);
    tp_buffer ids = tp_buffer_empty(TP_MEM_SCHEDULER);
    tp_draft_init(&call.body, category_of(&call.header));
    bool is_alive = tp_link_receive_body(&source, &call.header, &call.body, &ids);
    if (is_alive) {
        tp_link_retain_all(&call.body, ids.bytes, ids.size / sizeof(uint64_t));
        (call.header.kind >= TP_CALL_SUBMIT ? answer_guest : answer)(&call);
        atomic_fetch_add(&supervisor->epoch, is_progress(&call));
        is_alive = call.header.kind <= TP_CALL_RELEASE || (!call.must_hang_up && send_reply(&call));
    }
    tp_message_free(&call.own);
    tp_draft_clear(&call.body);
    tp_buffer_free(&ids);
    return is_alive;
}
