#include "submit/channel.h"

#include "sched/deadlock.h"
#include "submit/cleanup.h"
#include "value/whole.h"

/* A rendezvous waits this long for a receiver that may be spinning, whatever the timeout. */
#define SPINNING_RECEIVER (20 * TP_MICROSECOND)

typedef struct {
    tp_channel *channel;
    tp_channel_call call;
    tp_watch watch;
    tp_time deadline;
    zval *value;
    bool has_parked;
} operation;

bool tp_channel_require_usable(const tp_channel *channel)
{
    if (!tp_channel_is_usable(channel)) {
        zend_throw_exception(tp_errors.closed_exception, "The channel belongs to the process that forked this one", 0);
    }
    return tp_channel_is_usable(channel);
}

void tp_channel_watch(tp_channel *channel, tp_channel_operation kind, tp_watch *watch, tp_waiter *waiter)
{
    /* A fiber that was suspended when the process forked ends its wait in the child too. */
    if (!tp_channel_is_usable(channel)) {
        return;
    }
    if (waiter) {
        *watch = (tp_watch){.wake = tp_waiter_wake, .target = waiter};
    }
    (waiter ? tp_watch_add : tp_watch_remove)(tp_channel_watch_list(channel, kind), watch);
}

bool tp_channel_check_wait(tp_wait_result result)
{
    if (result == TP_WAIT_TIMED_OUT) {
        zend_throw_exception(tp_errors.timeout_exception, "The wait timed out", 0);
    } else if (result == TP_WAIT_ABANDONED) {
        tp_deadlock_note_abandoned();
        zend_throw_exception(tp_errors.closed_exception, "The pool is ending, and nobody is left to serve the channel",
                             0);
    }
    return result == TP_WAIT_READY;
}

bool tp_channel_check_status(tp_channel_status status)
{
    if (status == TP_CHANNEL_CLOSED) {
        zend_throw_exception(tp_errors.closed_exception, "The channel is closed", 0);
    } else if (status == TP_CHANNEL_NO_MEMORY) {
        tp_throw_out_of_memory();
    }
    return status == TP_CHANNEL_DONE;
}

static bool attempt(void *context)
{
    operation *self = context;
    if (self->call.operation == TP_CHANNEL_RECEIVE) {
        tp_block_guard(&self->call);
        return tp_channel_try(self->channel, &self->call) || (self->has_parked && tp_holds_need_cleanup());
    }
    if (self->call.operation == TP_CHANNEL_SEND && !tp_channel_capacity(self->channel)) {
        tp_block_guard(&self->call);
    }
    return tp_channel_try(self->channel, &self->call);
}

static void withdraw(operation *self, uint64_t ticket)
{
    if (tp_channel_is_usable(self->channel)) {
        self->call = (tp_channel_call){.operation = TP_CHANNEL_WITHDRAW, .number = ticket};
        tp_channel_try(self->channel, &self->call);
    }
}

static void watch(void *context, tp_waiter *waiter)
{
    operation *self = context;
    self->has_parked = true;
    tp_channel_watch(self->channel, self->call.operation, &self->watch, waiter);
    tp_ignore_thread_wakes(waiter);
    if (self->call.operation == TP_CHANNEL_CONFIRM && tp_suspensions_are_ending()) {
        withdraw(self, self->call.number);
    }
}

static tp_wait_result perform(operation *self, tp_channel_operation kind)
{
    static const tp_condition possible = {attempt, watch, TP_BLOCKED_ON_CHANNEL};
    self->call.operation = kind;
    /* Senders form one queue and receivers another, but each offer has its own confirmation. */
    const char *queue = kind == TP_CHANNEL_CONFIRM ? NULL : (const char *)self->channel + (kind == TP_CHANNEL_SEND);
    return tp_block_in_queue(&possible, self, self->deadline, queue);
}

static void hand_over(operation *self)
{
    uint64_t ticket = self->call.number;
    volatile tp_wait_result result = TP_WAIT_READY;
    if (self->deadline != TP_NEVER) {
        tp_time least = tp_now() + (self->call.peer_is_waking ? TP_CHANNEL_WAKING_TIME : SPINNING_RECEIVER);
        self->deadline = TP_MAX(self->deadline, least);
    }
    zend_try
    {
        result = perform(self, TP_CHANNEL_CONFIRM);
    }
    zend_catch
    {
        withdraw(self, ticket);
        zend_bailout();
    }
    zend_end_try();
    if (result != TP_WAIT_READY || self->call.status != TP_CHANNEL_DONE) {
        withdraw(self, ticket);
    }
    if (self->call.status != TP_CHANNEL_DONE && tp_channel_check_wait(result)) {
        tp_channel_check_status(TP_CHANNEL_CLOSED);
    }
}

static bool send_message(operation *self)
{
    if (tp_channel_check_wait(perform(self, TP_CHANNEL_SEND)) && tp_channel_check_status(self->call.status) &&
        !tp_channel_capacity(self->channel)) {
        hand_over(self);
    }
    return true;
}

static bool decode_message(operation *self)
{
    zend_string *problem = NULL;
    tp_cursor cursor = tp_message_cursor(&self->call.message);
    bool decoded = tp_unpack(&cursor, self->value, &problem);
    if (problem) {
        zend_throw_exception_ex(tp_errors.transfer_error, 0, "$value cannot be transferred: %s", ZSTR_VAL(problem));
        zend_string_release(problem);
    }
    return decoded;
}

/* Frees the message afterwards, even after a fatal error. */
static bool with_message(operation *self, bool (*work)(operation *))
{
    tp_message *message = &self->call.message;
    if (!message->small.allocated && !message->small.handle_count) {
        return work(self);
    }
    volatile bool succeeded = false;
    zend_try
    {
        succeeded = work(self);
    }
    zend_catch
    {
        tp_message_free(message);
        zend_bailout();
    }
    zend_end_try();
    tp_message_free(message);
    return succeeded;
}

static bool accept_value(operation *self)
{
    return self->call.status != TP_CHANNEL_CLOSED && tp_channel_check_status(self->call.status) &&
           with_message(self, decode_message);
}

static tp_wait_result wait_for_value(operation *self)
{
    tp_wait_result result = perform(self, TP_CHANNEL_RECEIVE);
    if (TP_UNLIKELY(result == TP_WAIT_TIMED_OUT) && self->call.peer_is_waking) {
        self->deadline = tp_now() + TP_CHANNEL_WAKING_TIME;
        result = perform(self, TP_CHANNEL_RECEIVE);
    }
    return result;
}

bool tp_channel_receive(tp_channel *channel, tp_time deadline, zval *value)
{
    operation self = {.channel = channel, .deadline = deadline, .value = value};
    while (!EG(exception) && tp_channel_check_wait(wait_for_value(&self))) {
        if (TP_LIKELY(self.call.status != TP_CHANNEL_WOULD_BLOCK)) {
            return accept_value(&self);
        }
        /* Warnings are raised now, because the task that was to send may have failed, and the wait may never end. */
        tp_holds_clean_up();
    }
    return false;
}

bool tp_channel_receive_now(tp_channel *channel, zval *value, bool *would_block)
{
    operation self = {.channel = channel, .call = {.operation = TP_CHANNEL_RECEIVE}, .value = value};
    *would_block = !attempt(&self);
    return !*would_block && accept_value(&self);
}

void tp_channel_send(tp_channel *channel, zval *value, tp_time deadline)
{
    operation self = {.channel = channel, .deadline = deadline};
    tp_packing packing = {.name = "$value", .value = value};
    tp_draft draft;
    tp_draft_init(&draft, TP_MEM_CHANNELS);
    if (tp_pack(&draft, &packing) && packing.has_code) {
        tp_holds_publish_environment();
    }
    if (packing.problem || EG(exception)) {
        tp_draft_clear(&draft);
        tp_throw_transfer_error(packing.problem);
    } else if (!tp_draft_seal(&draft, &self.call.message)) {
        tp_throw_out_of_memory();
    } else {
        with_message(&self, send_message);
    }
}
