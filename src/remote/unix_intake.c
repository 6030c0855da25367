/* The server's end of a Unix socket, as an intake (intake.h): the listener, and the clients that it has accepted. */
#include "remote/unix_carrier.h"

/* The connections that are accepted before the others are served again. */
#define ACCEPTS_IN_A_ROW 64

typedef struct {
    const tp_unix_address *address;
    tp_unix_listener listener;
    tp_clients clients;
} unix_intake;

static tp_intake *create(const tp_served_address *address, uint64_t welcome_flags, tp_backlog **backlog)
{
    unix_intake *self = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*self));
    self->address = &address->socket;
    self->clients.welcome_flags = welcome_flags;
    tp_clients_init(&self->clients);
    *backlog = &self->clients.backlog;
    return (tp_intake *)self;
}

static const char *start(tp_intake *intake)
{
    unix_intake *self = (unix_intake *)intake;
    return tp_unix_listen(self->address, &self->listener);
}

static void accept_clients(unix_intake *self, unsigned most)
{
    bool is_spare = false;
    for (int socket = -1; most && (socket = tp_unix_accept(&self->listener, &is_spare)) >= 0; most--) {
        tp_clients_add(&self->clients, socket, is_spare ? "the server has no file descriptor for more clients" : NULL);
        if (is_spare) {
            tp_unix_restore_spare(&self->listener);
        }
    }
}

static void stop_listening(unix_intake *self)
{
    if (self->listener.socket >= 0) {
        tp_unix_unlink(self->address, &self->listener);
        accept_clients(self, UINT_MAX);
        tp_unix_close_listener(&self->listener);
    }
}

static tp_time flush(tp_intake *intake)
{
    return tp_clients_flush(&((unix_intake *)intake)->clients);
}

static size_t watch(tp_intake *intake, struct pollfd *watches)
{
    const unix_intake *self = (unix_intake *)intake;
    watches[0] = (struct pollfd){.fd = self->listener.socket, .events = POLLIN};
    tp_clients_watch(&self->clients, watches + 1);
    return 1 + self->clients.count;
}

static void read_events(tp_intake *intake, const struct pollfd *watches)
{
    unix_intake *self = (unix_intake *)intake;
    tp_clients_read(&self->clients, watches + 1);
    if (watches[0].revents) {
        accept_clients(self, ACCEPTS_IN_A_ROW);
    }
}

static void begin_closing(tp_intake *intake)
{
    unix_intake *self = (unix_intake *)intake;
    if (!self->clients.is_closing) {
        stop_listening(self);
        tp_clients_begin_closing(&self->clients);
    }
}

static bool has_closed(tp_intake *intake)
{
    const tp_clients *clients = &((unix_intake *)intake)->clients;
    return clients->is_closing && !clients->count;
}

static void stop(tp_intake *intake)
{
    stop_listening((unix_intake *)intake);
    tp_clients_remove_all(&((unix_intake *)intake)->clients);
}

static void destroy(tp_intake *intake)
{
    tp_store_free(&((unix_intake *)intake)->clients.store);
    tp_free(TP_MEM_SCHEDULER, intake, sizeof(unix_intake));
}

const tp_intake_calls tp_unix_intake = {.create = create,
                                        .start = start,
                                        .flush = flush,
                                        .watch = watch,
                                        .read = read_events,
                                        .begin_closing = begin_closing,
                                        .has_closed = has_closed,
                                        .stop = stop,
                                        .destroy = destroy};
