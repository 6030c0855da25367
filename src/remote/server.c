#include "remote/server.h"

#include "remote/clients.h"
#include "submit/cleanup.h"
#include "submit/environment.h"
#include "submit/own_pool.h"
#include "wait/block.h"
#include "wait/signals.h"

/* The loop looks this often for the pool's warnings, and for a signal that came just before it slept. */
#define LONGEST_SLEEP (250 * TP_MILLISECOND)
/* Each check of a spin polls every client, so a server with more than this many does not spin. */
#define MOST_CLIENTS_TO_SPIN 16
/* The connections that are accepted before the others are served again. */
#define ACCEPTS_IN_A_ROW 64

enum {
    BELL,
    LISTENER,
    FIRST_CLIENT,
};

typedef struct {
    tp_hold *hold;
    const tp_unix_address *address;
    tp_unix_listener listener;
    tp_clients clients;
    tp_spinner spinner;
    bool has_events;
    struct pollfd watches[FIRST_CLIENT + TP_MOST_CLIENTS];
} server;

static void accept_clients(server *self, unsigned most)
{
    bool is_spare = false;
    for (int socket = -1; most && (socket = tp_unix_accept(&self->listener, &is_spare)) >= 0; most--) {
        tp_clients_add(&self->clients, socket, is_spare ? "the server has no file descriptor for more clients" : NULL);
        if (is_spare) {
            tp_unix_restore_spare(&self->listener);
        }
    }
}

static void stop_listening(server *self)
{
    if (self->listener.socket >= 0) {
        tp_unix_unlink(self->address, &self->listener);
        accept_clients(self, UINT_MAX);
        tp_unix_close_listener(&self->listener);
    }
}

static void obey_signals(server *self)
{
    unsigned signals = tp_unix_take_signals();
    if ((signals & TP_SIGNAL_RELOAD) && !self->hold->is_closed) {
        self->hold->calls->reload(self->hold);
    }
    if ((signals & TP_SIGNAL_STOP) && !self->clients.is_closing) {
        stop_listening(self);
        tp_clients_begin_closing(&self->clients);
    }
}

static bool poll_until(server *self, tp_time deadline)
{
    return self->has_events = tp_unix_poll(self->watches, FIRST_CLIENT + self->clients.count, deadline);
}

static bool has_news(void *context)
{
    server *self = context;
    tp_block_collect();
    return tp_backlog_has_news(&self->clients.backlog) || poll_until(self, 0);
}

/* Leaves the sockets' events in the watches, if there are any. */
static void wait_for_news(server *self, tp_time deadline, bool was_busy)
{
    tp_backlog *backlog = &self->clients.backlog;
    self->watches[BELL] = (struct pollfd){.fd = backlog->bell.listen, .events = POLLIN};
    self->watches[LISTENER] = (struct pollfd){.fd = self->listener.socket, .events = POLLIN};
    tp_clients_watch(&self->clients, self->watches + FIRST_CLIENT);
    if (poll_until(self, 0) || !deadline ||
        (was_busy && self->clients.count <= MOST_CLIENTS_TO_SPIN && tp_spin(&self->spinner, has_news, self))) {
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
    if (self->watches[BELL].revents) {
        tp_bell_silence(&self->clients.backlog.bell);
    }
    tp_clients_read(&self->clients, self->watches + FIRST_CLIENT);
    if (self->watches[LISTENER].revents) {
        accept_clients(self, ACCEPTS_IN_A_ROW);
    }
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
    tp_clients *clients = &self->clients;
    for (bool was_busy = false; run_php_handlers(self);) {
        obey_signals(self);
        was_busy |= tp_backlog_has_news(&clients->backlog);
        tp_time backlog_due = tp_backlog_advance(&clients->backlog);
        tp_time clients_due = tp_clients_flush(clients);
        if (clients->is_closing && !clients->count && tp_backlog_is_empty(&clients->backlog)) {
            return;
        }
        wait_for_news(self, TP_MIN(backlog_due, clients_due), was_busy);
        was_busy = self->has_events;
        if (self->has_events) {
            read_events(self);
        }
    }
}

static void destroy(server *self)
{
    tp_backlog *backlog = &self->clients.backlog;
    tp_backlog_free(backlog);
    tp_store_free(&self->clients.store);
    tp_handle_release(backlog->environment);
    if (backlog->bell.open) {
        tp_bell_close(&backlog->bell);
    }
    tp_free(TP_MEM_SCHEDULER, self, sizeof(*self));
}

static void shut_down(server *self)
{
    tp_backlog *backlog = &self->clients.backlog;
    tp_unix_restore_signals();
    if (!tp_hold_is_alive(self->hold)) {
        return;
    }
    stop_listening(self);
    tp_clients_remove_all(&self->clients);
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
    tp_bell *bell = &self->clients.backlog.bell;
    if (!tp_bell_open(bell)) {
        return strerror(errno);
    }
    if (!tp_unix_catch_signals(bell)) {
        return "this process is serving a pool already";
    }
    const char *problem = tp_unix_listen(self->address, &self->listener);
    if (problem) {
        tp_unix_restore_signals();
    }
    return problem;
}

static server *create(tp_hold *hold, const tp_unix_address *address, tp_handle *environment)
{
    server *self = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*self));
    self->hold = hold;
    self->address = address;
    self->clients.backlog.pool = tp_own_pool_of(hold);
    self->clients.backlog.environment = tp_handle_retain(environment);
    self->clients.welcome_flags = (hold->forbids_batches ? TP_WELCOME_FORBIDS_BATCHES : 0) |
                                  (hold->forbids_iterator_batches ? TP_WELCOME_FORBIDS_ITERATOR_BATCHES : 0) |
                                  (hold->prefers_no_batches ? TP_WELCOME_PREFERS_NO_BATCHES : 0);
    tp_clients_init(&self->clients);
    hold->calls->set_environment(hold, environment);
    return self;
}

void tp_serve(tp_hold *hold, const tp_unix_address *address)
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
        destroy(self);
        zend_throw_exception_ex(tp_errors.connection_exception, 0, "Cannot serve unix://%s: %s", address->path,
                                problem);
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
