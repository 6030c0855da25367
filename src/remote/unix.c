#include "remote/unix.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/socket.h"

#define PRIVATE_MODE 0600
#define WIDEST_MODE 0777

static bool copy_part(char *into, size_t capacity, const char *text, size_t size)
{
    if (!size || size >= capacity) {
        return false;
    }
    memcpy(into, text, size);
    into[size] = '\0';
    return true;
}

static bool parse_option(const char *option, size_t size, tp_unix_address *address)
{
    static const char mode[] = "mode=";
    static const char group[] = "group=";
    if (strncmp(option, group, strlen(group)) == 0) {
        return copy_part(address->group, sizeof(address->group), option + strlen(group), size - strlen(group));
    }
    if (strncmp(option, mode, strlen(mode)) != 0) {
        return false;
    }
    size_t digits = strspn(option + strlen(mode), "01234567");
    address->mode = (unsigned)strtoul(option + strlen(mode), NULL, 8);
    return digits && digits <= 4 && digits == size - strlen(mode) && address->mode <= WIDEST_MODE;
}

const char *tp_unix_parse(const char *text, tp_unix_address *address)
{
    size_t size = strcspn(text, "?");
    *address = (tp_unix_address){.mode = PRIVATE_MODE};
    if (text[0] != '/') {
        return "must have an absolute path, as in unix:///run/app/pool.sock";
    }
    if (!copy_part(address->path, sizeof(address->path), text, size)) {
        return "must have a path of at most 103 bytes";
    }
    for (const char *option = text + size; *option; option += size) {
        size = strcspn(++option, "&");
        if (!parse_option(option, size, address)) {
            return "can have only the options mode and group, as in ?mode=0660&group=www-data";
        }
    }
    return NULL;
}

static int milliseconds_until(tp_time deadline)
{
    tp_time left = deadline == TP_NEVER || !deadline ? 0 : TP_MAX(deadline - tp_now(), 0);
    return deadline == TP_NEVER ? -1 : (int)TP_MIN((left + TP_MILLISECOND - 1) / TP_MILLISECOND, INT_MAX);
}

#ifdef _WIN32

const char *tp_unix_listen(const tp_unix_address *address, tp_unix_listener *listener)
{
    (void)address;
    *listener = (tp_unix_listener){.socket = -1, .spare = -1};
    return "a pool cannot be served on Windows";
}

int tp_unix_connect(const tp_unix_address *address, tp_time deadline)
{
    (void)address;
    (void)deadline;
    errno = ENOTSUP;
    return -1;
}

/* The rest is never reached, since there is no socket. */

int tp_unix_accept(tp_unix_listener *listener, bool *is_spare)
{
    *is_spare = false;
    return listener->socket;
}

void tp_unix_restore_spare(tp_unix_listener *listener)
{
    (void)listener;
}

void tp_unix_unlink(const tp_unix_address *address, const tp_unix_listener *listener)
{
    (void)address;
    (void)listener;
}

void tp_unix_close_listener(tp_unix_listener *listener)
{
    (void)listener;
}

bool tp_unix_send(int socket, const void *bytes, size_t *size)
{
    return tp_socket_write(socket, bytes, *size);
}

bool tp_unix_receive(int socket, void *bytes, size_t *size)
{
    return tp_socket_read(socket, bytes, *size);
}

void tp_unix_hang_up(int socket)
{
    shutdown(socket, SD_BOTH);
}

bool tp_unix_poll(struct pollfd *watches, size_t count, tp_time deadline)
{
    return WSAPoll(watches, (ULONG)count, milliseconds_until(deadline)) > 0;
}

bool tp_unix_catch_signals(tp_bell *bell)
{
    return bell != NULL;
}

unsigned tp_unix_take_signals(void)
{
    return 0;
}

void tp_unix_restore_signals(void)
{
}

#else

#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif
#define GROUP_RECORD_BYTES 65536
#define BACKLOG 4096
#define LONGEST_LOCK_WAIT TP_SECOND

static int set_up(int socket)
{
    if (socket >= 0) {
        tp_socket_set_up(socket);
        fcntl(socket, F_SETFL, O_NONBLOCK);
    }
    return socket;
}

static int open_socket(const tp_unix_address *address, struct sockaddr_un *name)
{
    *name = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(name->sun_path, address->path, sizeof(address->path));
#ifdef TP_LINUX
    return set_up(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
#else
    return set_up(socket(AF_UNIX, SOCK_STREAM, 0));
#endif
}

int tp_unix_connect(const tp_unix_address *address, tp_time deadline)
{
    struct sockaddr_un name;
    int socket = open_socket(address, &name);
    while (socket >= 0 && connect(socket, (struct sockaddr *)&name, sizeof(name)) != 0) {
        int error = errno;
        /* EAGAIN means that the server's backlog is full, and there is no event for its end. */
        if (error != EAGAIN || tp_now() >= deadline) {
            tp_socket_close(socket);
            errno = error;
            return -1;
        }
        poll(NULL, 0, 1);
    }
    return socket;
}

static bool find_group(const char *name, gid_t *id)
{
    char storage[GROUP_RECORD_BYTES];
    struct group record;
    struct group *found = NULL;
    *id = (gid_t)-1;
    if (*name && !name[strspn(name, "0123456789")]) {
        *id = (gid_t)strtoul(name, NULL, 10);
    } else if (*name && getgrnam_r(name, &record, storage, sizeof(storage), &found) == 0 && found) {
        *id = found->gr_gid;
    }
    return !*name || *id != (gid_t)-1;
}

static const char *remove_if_stale(const tp_unix_address *address)
{
    struct stat status;
    if (lstat(address->path, &status) != 0) {
        return NULL;
    }
    if (!S_ISSOCK(status.st_mode)) {
        return "the file exists, and is not a socket";
    }
    int probe = tp_unix_connect(address, 0);
    if (probe >= 0 || errno == EAGAIN) {
        tp_socket_close(probe);
        return "another server is listening there already";
    }
    return errno == ENOENT || (errno == ECONNREFUSED && unlink(address->path) == 0) ? NULL : strerror(errno);
}

/* Nobody can connect before listen(), so the socket is never open to more users than its mode allows. */
static const char *bind_and_listen(const tp_unix_address *address, gid_t group, tp_unix_listener *listener)
{
    struct sockaddr_un name;
    struct stat status;
    listener->socket = open_socket(address, &name);
    if (listener->socket < 0 || bind(listener->socket, (struct sockaddr *)&name, sizeof(name)) != 0) {
        return strerror(errno);
    }
    if (chown(address->path, (uid_t)-1, group) != 0 || chmod(address->path, address->mode) != 0 ||
        stat(address->path, &status) != 0 || listen(listener->socket, BACKLOG) != 0) {
        const char *problem = strerror(errno);
        unlink(address->path);
        return problem;
    }
    listener->device = status.st_dev;
    listener->inode = status.st_ino;
    return NULL;
}

/* Of two servers that start at once, the second would otherwise take the first one's new socket for a stale one. */
static int lock_folder(const tp_unix_address *address)
{
    tp_unix_address folder = *address;
    strrchr(folder.path, '/')[1] = '\0';
    int descriptor = open(folder.path, O_RDONLY | O_CLOEXEC);
    tp_time deadline = tp_now() + LONGEST_LOCK_WAIT;
    while (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && tp_now() < deadline) {
        poll(NULL, 0, 1);
    }
    return descriptor;
}

const char *tp_unix_listen(const tp_unix_address *address, tp_unix_listener *listener)
{
    gid_t group = 0;
    *listener = (tp_unix_listener){.socket = -1, .spare = -1};
    if (!find_group(address->group, &group)) {
        return "its group does not exist";
    }
    int folder = lock_folder(address);
    const char *problem = remove_if_stale(address);
    problem = problem ? problem : bind_and_listen(address, group, listener);
    if (folder >= 0) {
        flock(folder, LOCK_UN);
        close(folder);
    }
    (problem ? tp_unix_close_listener : tp_unix_restore_spare)(listener);
    return problem;
}

static int accept_one(int socket)
{
#ifdef TP_LINUX
    return set_up(accept4(socket, NULL, NULL, SOCK_CLOEXEC));
#else
    return set_up(accept(socket, NULL, NULL));
#endif
}

int tp_unix_accept(tp_unix_listener *listener, bool *is_spare)
{
    int socket = accept_one(listener->socket);
    *is_spare = socket < 0 && (errno == EMFILE || errno == ENFILE);
    if (*is_spare) {
        tp_socket_close(listener->spare);
        listener->spare = -1;
        socket = accept_one(listener->socket);
    }
    if (*is_spare && socket < 0) {
        tp_unix_restore_spare(listener);
    }
    return socket;
}

void tp_unix_restore_spare(tp_unix_listener *listener)
{
    listener->spare = open("/dev/null", O_RDONLY | O_CLOEXEC);
}

void tp_unix_unlink(const tp_unix_address *address, const tp_unix_listener *listener)
{
    struct stat status;
    if (lstat(address->path, &status) == 0 && (uint64_t)status.st_dev == listener->device &&
        status.st_ino == listener->inode) {
        unlink(address->path);
    }
}

void tp_unix_close_listener(tp_unix_listener *listener)
{
    tp_socket_close(listener->socket);
    tp_socket_close(listener->spare);
    listener->socket = listener->spare = -1;
}

bool tp_unix_send(int socket, const void *bytes, size_t *size)
{
    ssize_t sent = send(socket, bytes, *size, MSG_NOSIGNAL);
    *size = sent < 0 ? 0 : (size_t)sent;
    return sent >= 0 || errno == EAGAIN || errno == EINTR;
}

bool tp_unix_receive(int socket, void *bytes, size_t *size)
{
    ssize_t received = recv(socket, bytes, *size, 0);
    *size = received < 0 ? 0 : (size_t)received;
    return received > 0 || (received < 0 && (errno == EAGAIN || errno == EINTR));
}

void tp_unix_hang_up(int socket)
{
    shutdown(socket, SHUT_RDWR);
}

bool tp_unix_poll(struct pollfd *watches, size_t count, tp_time deadline)
{
    return poll(watches, count, milliseconds_until(deadline)) > 0;
}

static const int caught_signals[] = {SIGTERM, SIGINT, SIGHUP};
static struct sigaction earlier_actions[TP_COUNT_OF(caught_signals)];
static _Atomic(tp_bell *) signal_bell;
static _Atomic unsigned pending_signals;
static pid_t catching_process;

static void on_signal(int number)
{
    int error = errno;
    tp_bell *bell = signal_bell;
    /* A process that a task forks inherits this handler, and must still die of the signal. */
    if (getpid() != catching_process) {
        (void)signal(number, SIG_DFL);
        (void)raise(number);
    } else if (bell) {
        pending_signals |= number == SIGHUP ? TP_SIGNAL_RELOAD : TP_SIGNAL_STOP;
        tp_bell_ring(bell);
    }
    errno = error;
}

bool tp_unix_catch_signals(tp_bell *bell)
{
    tp_bell *none = NULL;
    if (!atomic_compare_exchange_strong(&signal_bell, &none, bell)) {
        return false;
    }
    pending_signals = 0;
    catching_process = getpid();
    for (size_t i = 0; i < TP_COUNT_OF(caught_signals); i++) {
        sigaction(caught_signals[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART},
                  &earlier_actions[i]);
    }
    return true;
}

unsigned tp_unix_take_signals(void)
{
    return TP_PEEK(pending_signals) ? atomic_exchange(&pending_signals, 0) : 0;
}

void tp_unix_restore_signals(void)
{
    for (size_t i = 0; i < TP_COUNT_OF(caught_signals); i++) {
        sigaction(caught_signals[i], &earlier_actions[i], NULL);
    }
    signal_bell = NULL;
}

#endif
