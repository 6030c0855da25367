#include "remote/server.h"

#include "remote/intake.h"
#include "submit/cleanup.h"
#include "submit/environment.h"
#include "submit/own_pool.h"
#include "wait/block.h"
#include "wait/signals.h"

/* The loop looks this often for the pool's warnings, and for a signal that came just before it slept. */
#define LONGEST_SLEEP (250 * TP_MILLISECOND)
/* An inline task that is ready to go on cannot end a poll, so the loop then looks this often. */
#define INLINE_SLEEP TP_MILLISECOND
/* Each check of a spin polls every socket, so a server with more than this many does not spin. */
#define MOST_WATCHES_TO_SPIN 18

typedef struct {
    tp_hold *hold;
    const tp_intake_calls *calls;
    tp_intake *intake;
    tp_backlog *backlog;
    tp_spinner spinner;
    bool has_events;
    /* The first is the bell's. */
    struct pollfd watches[1 + TP_MOST_INTAKE_WATCHES];
    size_t watch_count;
} server;

static void obey_signals(server *self)
{
    unsigned signals = tp_unix_take_signals();
    if ((signals & TP_SIGNAL_RELOAD) && !self->hold->is_closed) {
        self->hold->calls->reload(self->hold);
    }
    if (signals & TP_SIGNAL_STOP) {
        self->calls->begin_closing(self->intake);
    }
}

static bool poll_until(server *self, tp_time deadline)
{
    return self->has_events = tp_unix_poll(self->watches, self->watch_count, deadline);
}

static bool has_news(void *context)
{
    server *self = context;
    tp_block_collect();
    return tp_backlog_has_news(self->backlog) || poll_until(self, 0);
}

/* Leaves the sockets' events in the watches, if there are any. */
static void wait_for_news(server *self, tp_time deadline, bool was_busy)
{
    tp_backlog *backlog = self->backlog;
    if (tp_this_runner && backlog->in_pool) {
        tp_block_collect();
        deadline = TP_MIN(deadline, tp_now() + INLINE_SLEEP);
    }
    self->watches[0] = (struct pollfd){.fd = backlog->bell.listen, .events = POLLIN};
    self->watch_count = 1 + self->calls->watch(self->intake, self->watches + 1);
    if (poll_until(self, 0) || !deadline ||
        (was_busy && self->watch_count <= MOST_WATCHES_TO_SPIN && tp_spin(&self->spinner, has_news, self))) {
        return;
    }
    atomic_store(&backlog->is_asleep, true);
    if (!tp_backlog_has_news(backlog)) {
        poll_until(self, TP_MIN(deadline, tp_now() + LONGEST_SLEEP));
    }
    atomic_store(&backlog->is_asleep, false);
}

static void read_events(server *self)
{
    if (self->watches[0].revents) {
        tp_bell_silence(&self->backlog->bell);
    }
    self->calls->read(self->intake, self->watches + 1);
}

/* False if PHP code has thrown, has closed the pool, or has forked. */
static bool run_php_handlers(const server *self)
{
    if (tp_signals_dispatch()) {
        tp_hold_clean_up(self->hold);
    }
    return !EG(exception) && !self->hold->is_closed && tp_hold_require_alive(self->hold);
}

static void run(server *self)
{
    for (bool was_busy = false; run_php_handlers(self);) {
        obey_signals(self);
        was_busy |= tp_backlog_has_news(self->backlog);
        tp_time backlog_due = tp_backlog_advance(self->backlog);
        tp_time intake_due = self->calls->flush(self->intake);
        if (self->calls->has_closed(self->intake) && tp_backlog_is_empty(self->backlog)) {
            return;
        }
        wait_for_news(self, TP_MIN(backlog_due, intake_due), was_busy);
        was_busy = self->has_events;
        if (self->has_events) {
            read_events(self);
        }
    }
}

static void destroy(server *self)
{
    tp_backlog *backlog = self->backlog;
    tp_backlog_free(backlog);
    tp_handle_release(backlog->environment);
    if (backlog->bell.open) {
        tp_bell_close(&backlog->bell);
    }
    self->calls->destroy(self->intake);
    tp_free(TP_MEM_SCHEDULER, self, sizeof(*self));
}

static void shut_down(server *self)
{
    tp_backlog *backlog = self->backlog;
    tp_unix_restore_signals();
    if (!tp_hold_is_alive(self->hold)) {
        return;
    }
    self->calls->stop(self->intake);
    tp_backlog_cancel_all(backlog);
    while (!tp_backlog_is_empty(backlog)) {
        wait_for_news(self, tp_now() + TP_MILLISECOND, false);
        tp_backlog_advance(backlog);
    }
    destroy(self);
}

/* Returns null, or why it failed. The signals are caught first, since whoever sees the socket may send one. */
static const char *start(server *self)
{
    tp_bell *bell = &self->backlog->bell;
    if (!tp_bell_open(bell)) {
        return strerror(errno);
    }
    if (!tp_unix_catch_signals(bell)) {
        return "this process is serving a pool already";
    }
    const char *problem = self->calls->start(self->intake);
    if (problem) {
        tp_unix_restore_signals();
    }
    return problem;
}

static server *create(tp_hold *hold, const tp_served_address *address, tp_handle *environment)
{
    server *self = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*self));
    self->hold = hold;
    self->calls = address->intake;
    uint64_t welcome_flags = (hold->forbids_batches ? TP_WELCOME_FORBIDS_BATCHES : 0) |
                             (hold->forbids_iterator_batches ? TP_WELCOME_FORBIDS_ITERATOR_BATCHES : 0) |
                             (hold->prefers_no_batches ? TP_WELCOME_PREFERS_NO_BATCHES : 0);
    self->intake = self->calls->create(address, welcome_flags, &self->backlog);
    self->backlog->pool = tp_own_pool_of(hold);
    self->backlog->environment = tp_handle_retain(environment);
    hold->calls->set_environment(hold, environment);
    return self;
}

void tp_serve(tp_hold *hold, const tp_served_address *address)
{
    tp_environment_recheck_autoloaders();
    tp_handle *environment = tp_environment_current();
    if (!environment || !tp_hold_require_open(hold)) {
        tp_throw_out_of_memory();
        return;
    }
    server *self = create(hold, address, environment);
    const char *problem = start(self);
    if (problem) {
        zend_throw_exception_ex(tp_errors.connection_exception, 0, "Cannot serve %s: %s", address->shown, problem);
        destroy(self);
        return;
    }
    zend_try
    {
        run(self);
    }
    zend_catch
    {
        shut_down(self);
        zend_bailout();
    }
    zend_end_try();
    shut_down(self);
}
