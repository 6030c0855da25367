#include "base/template.h"

#include "base/socket.h"

void tp_template_init(tp_template *template)
{
    tp_mutex_init(&template->lock);
    template->socket = -1;
    template->process = 0;
    template->copies = 0;
}

#ifndef TP_LINUX

/* There is never a template process here, so there are no copies either. */
void tp_template_destroy(tp_template *template)
{
    tp_mutex_destroy(&template->lock);
}

void tp_template_start(tp_template *template, tp_process_plan plan)
{
    (void)template;
    (void)plan;
}

bool tp_template_request(tp_template *template, const int *descriptors, int count)
{
    (void)template;
    (void)descriptors;
    (void)count;
    return false;
}

int tp_template_await(tp_template *template, int socket, const _Atomic bool *hurries)
{
    (void)template;
    (void)socket;
    (void)hurries;
    return 0;
}

void tp_template_reap(tp_template *template, int process, tp_buffer *cause)
{
    (void)template;
    tp_process_reap(process, cause);
}

void tp_template_check(tp_template *template)
{
    (void)template;
}

void tp_template_serve(int descriptor_count)
{
    (void)descriptor_count;
    tp_process_exit(0);
}

#else

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SLICE (50 * TP_MILLISECOND)
/*
 * A template that stays silent for this many slices is given up. Slices are counted instead of time, because the time
 * during which this process is itself stopped must not count.
 */
#define MOST_SLICES 100
#define MOST_SLICES_IN_A_HURRY 20
/* A request is one int: this value with the copy's descriptors, or the id of a copy to reap. */
#define FORK 0

typedef union {
    char bytes[CMSG_SPACE(TP_MOST_INHERITED_DESCRIPTORS * sizeof(int)) + CMSG_SPACE(sizeof(struct ucred))];
    struct cmsghdr alignment;
} control_space;

typedef struct {
    int process;
    int descriptors[TP_MOST_INHERITED_DESCRIPTORS];
    int descriptor_count;
    struct ucred sender;
} request;

/* The caller has the lock. */
static void end(tp_template *template)
{
    if (!template->process) {
        return;
    }
    /* The script's own SIGCHLD handling may have reaped a dead template, and then its id is no longer ours. */
    if (!tp_socket_has_ended(template->socket)) {
        tp_process_kill(template->process, false);
    }
    tp_socket_close(template->socket);
    while (waitpid(template->process, NULL, 0) < 0 && errno == EINTR) {
    }
    template->socket = -1;
    template->process = 0;
}

void tp_template_destroy(tp_template *template)
{
    end(template);
    tp_mutex_destroy(&template->lock);
}

void tp_template_start(tp_template *template, tp_process_plan plan)
{
    int ends[2];
    int descriptors[TP_MOST_INHERITED_DESCRIPTORS];
    if (tp_socket_pair(ends) != 0) {
        return;
    }
    setsockopt(ends[1], SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int));
    struct timeval patience = {.tv_sec = MOST_SLICES * SLICE / TP_SECOND};
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
    /* The socket takes every descriptor number that a copy will need, so that the template opens no file there. */
    for (int i = 0; i < plan.descriptor_count; i++) {
        descriptors[i] = ends[1];
    }
    plan.descriptors = descriptors;
    if (tp_process_spawn(&plan, &template->process) == 0) {
        template->socket = tp_socket_move_up(ends[0]);
    } else {
        tp_socket_close(ends[0]);
    }
    tp_socket_close(ends[1]);
}

bool tp_template_request(tp_template *template, const int *descriptors, int count)
{
    control_space control = {0};
    size_t size = (size_t)count * sizeof(int);
    struct msghdr message = {.msg_iov = &(struct iovec){&(int){FORK}, sizeof(int)},
                             .msg_iovlen = 1,
                             .msg_control = control.bytes,
                             .msg_controllen = CMSG_SPACE(size)};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), descriptors, size);
    tp_mutex_lock(&template->lock);
    bool is_sent = template->process && sendmsg(template->socket, &message, MSG_NOSIGNAL) > 0;
    if (!is_sent && errno == EAGAIN) {
        end(template);
    }
    tp_mutex_unlock(&template->lock);
    return is_sent;
}

/* Waits until the socket is readable, and wakes the template if it has been stopped. False if it stays silent. */
static bool wait_for_answer(tp_template *template, int socket, const _Atomic bool *hurries, bool has_lock)
{
    unsigned copies = template->copies;
    for (int slices = 1; !tp_socket_wait(socket, SLICE); slices++) {
        slices = copies == template->copies ? slices : 0;
        copies = template->copies;
        if (slices >= (hurries && *hurries ? MOST_SLICES_IN_A_HURRY : MOST_SLICES)) {
            return false;
        }
        /* Another thread that has the lock is waiting for the template too, and will wake it. */
        if (!has_lock && !tp_mutex_try_lock(&template->lock)) {
            continue;
        }
        if (template->process && !tp_socket_has_ended(template->socket)) {
            kill(template->process, SIGCONT);
        }
        if (!has_lock) {
            tp_mutex_unlock(&template->lock);
        }
    }
    return true;
}

int tp_template_await(tp_template *template, int socket, const _Atomic bool *hurries)
{
    int process = 0;
    if (!wait_for_answer(template, socket, hurries, false)) {
        tp_mutex_lock(&template->lock);
        end(template);
        tp_mutex_unlock(&template->lock);
        return 0;
    }
    /* A refused request, or one that the template never read, closes the socket. */
    if (!tp_socket_read(socket, &process, sizeof(process))) {
        return 0;
    }
    template->copies++;
    return process;
}

static bool ask_for_status(tp_template *template, int process, int *status)
{
    return template->process && tp_socket_write(template->socket, &process, sizeof(process)) &&
           wait_for_answer(template, template->socket, NULL, true) &&
           tp_socket_read(template->socket, status, sizeof(*status));
}

void tp_template_reap(tp_template *template, int process, tp_buffer *cause)
{
    int status = 0;
    tp_mutex_lock(&template->lock);
    bool has_status = ask_for_status(template, process, &status);
    if (!has_status) {
        end(template);
    }
    tp_mutex_unlock(&template->lock);
    /* A container's first process inherits the orphans, and must reap them. */
    if (has_status || (getpid() == 1 && waitpid(process, &status, 0) == process)) {
        tp_process_describe_end(status, cause);
    } else {
        tp_buffer_printf(cause, "ended, and its status was lost with the process that had forked it");
    }
}

void tp_template_check(tp_template *template)
{
    if (tp_mutex_try_lock(&template->lock)) {
        if (template->process && tp_socket_has_ended(template->socket)) {
            end(template);
        }
        tp_mutex_unlock(&template->lock);
    }
}

static bool has_one_thread(void)
{
    int count = 0;
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry = NULL; threads && (entry = readdir(threads));) {
        count += entry->d_name[0] != '.';
    }
    if (threads) {
        closedir(threads);
    }
    return count == 1;
}

/* False if the caller has gone. */
static bool receive(request *received)
{
    control_space control;
    *received = (request){0};
    struct msghdr message = {.msg_iov = &(struct iovec){&received->process, sizeof(int)},
                             .msg_iovlen = 1,
                             .msg_control = control.bytes,
                             .msg_controllen = sizeof(control.bytes)};
    ssize_t size = 0;
    while ((size = recvmsg(TP_FIRST_INHERITED_DESCRIPTOR, &message, 0)) < 0 && errno == EINTR) {
    }
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); size > 0 && part; part = CMSG_NXTHDR(&message, part)) {
        size_t part_size = TP_MIN(part->cmsg_len - CMSG_LEN(0), sizeof(received->descriptors));
        if (part->cmsg_type == SCM_RIGHTS) {
            memcpy(received->descriptors, CMSG_DATA(part), part_size);
            received->descriptor_count = (int)(part_size / sizeof(int));
        } else if (part->cmsg_type == SCM_CREDENTIALS) {
            memcpy(&received->sender, CMSG_DATA(part), sizeof(received->sender));
        }
    }
    return size == sizeof(int);
}

/*
 * The kernel supplies these credentials. The pid is 0 for a sender in another pid namespace, which is refused because
 * a copy's id would mean a different process there.
 */
static bool is_entitled(const struct ucred *sender)
{
    return sender->pid && sender->uid == getuid() && sender->gid == getgid();
}

static void reap_copy(int process)
{
    int status = 0;
    /* The first wait proves that the process is a copy, so that no other is killed. */
    if (process > 0 && waitpid(process, &status, WNOHANG) == 0) {
        tp_process_kill(process, false);
        while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
        }
    }
    tp_socket_write(TP_FIRST_INHERITED_DESCRIPTOR, &status, sizeof(status));
}

/* Returns true in the copy. */
static bool fork_copy(const request *received, int descriptor_count)
{
    bool is_copy = received->descriptor_count == descriptor_count && is_entitled(&received->sender) && fork() == 0;
    for (int i = 0; i < received->descriptor_count; i++) {
        if (is_copy) {
            dup2(received->descriptors[i], TP_FIRST_INHERITED_DESCRIPTOR + i);
        }
        close(received->descriptors[i]);
    }
    if (is_copy && !tp_socket_write(TP_FIRST_INHERITED_DESCRIPTOR, &(int){getpid()}, sizeof(int))) {
        tp_process_exit(0);
    }
    return is_copy;
}

void tp_template_serve(int descriptor_count)
{
    if (!has_one_thread()) {
        tp_process_exit(0);
    }
    /* A script that ignores SIGCHLD has passed that on, and the kernel would discard the copies' statuses. */
    (void)signal(SIGCHLD, SIG_DFL);
    for (request received; receive(&received);) {
        if (received.process != FORK) {
            reap_copy(received.process);
        } else if (fork_copy(&received, descriptor_count)) {
            return;
        }
    }
    tp_process_exit(0);
}

#endif
