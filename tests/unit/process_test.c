#include "support.h"

#include <errno.h>

#include "base/pages.h"
#include "base/kick.h"
#include "base/process.h"
#include "base/socket.h"

static int spawn(char *program, char *script, const int *descriptor, int *process)
{
    char *arguments[] = {program, "-c", script, NULL};
    char *environment[] = {"WORD=hi", NULL};
    return tp_process_spawn(&(tp_process_plan){arguments, environment, descriptor, descriptor != NULL, false}, process);
}

#ifdef _WIN32

static void processes_are_refused(void)
{
    int process = 1;
    CHECK(spawn("cmd.exe", "", NULL, &process) == ENOSYS && process == 0);
    CHECK(tp_shared_memory_create(4096) == -1 && errno == ENOSYS);
}

int main(void)
{
    RUN(processes_are_refused);
    return TESTS_EXIT_STATUS;
}

#else

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

static bool ends_with(int process, const char *expected)
{
    tp_buffer cause = tp_buffer_empty(TP_MEM_RESULTS);
    tp_process_reap(process, &cause);
    bool same = cause.size == strlen(expected) && memcmp(cause.bytes, expected, cause.size) == 0;
    tp_buffer_free(&cause);
    return same;
}

static void a_child_gets_its_descriptors_and_no_others(void)
{
    int ends[2];
    int process = 0;
    char word[2];
    REQUIRE(dup2(STDOUT_FILENO, 9) == 9 && tp_socket_pair(ends) == 0);
    REQUIRE(spawn("/bin/sh", "printf $WORD >&3; [ -e /dev/fd/9 ] || exit 7", &ends[1], &process) == 0);
    tp_socket_close(ends[1]);
    CHECK(tp_socket_read(ends[0], word, 2) && memcmp(word, "hi", 2) == 0);
    CHECK(ends_with(process, "exited with status 7"));
    tp_socket_close(ends[0]);
    close(9);
}

static void a_killed_child_names_the_signal(void)
{
    int process = 0;
    REQUIRE(spawn("/bin/sh", "exec sleep 60", NULL, &process) == 0);
    tp_process_kill(process, false);
    CHECK(ends_with(process, "was killed by signal 9 (SIGKILL)"));
}

static void a_missing_program_is_an_error(void)
{
    int process = 1;
#ifdef TP_UNDER_QEMU
    /* QEMU turns vfork() into fork(), so the C library cannot report the error, and the child exits instead. */
    REQUIRE(spawn("/nonexistent", "", NULL, &process) == 0);
    CHECK(ends_with(process, "exited with status 127"));
#else
    CHECK(spawn("/nonexistent", "", NULL, &process) == ENOENT && process == 0);
#endif
}

static void a_fork_shares_memory_but_no_socket_or_lock(void)
{
    int ends[2];
    int descriptor = tp_shared_memory_create(4096);
    unsigned *shared = tp_shared_memory_map(descriptor, 4096);
    REQUIRE(shared && !*shared && tp_socket_pair(ends) == 0);
    tp_global_lock(TP_LOCK_OPCACHE);
    int process = fork();
    if (process == 0) {
        for (unsigned id = 0; id < TP_LOCK_COUNT; id++) {
            tp_global_lock(id);
        }
        *shared = tp_fork_generation;
        tp_process_exit(fcntl(ends[0], F_GETFD) != -1);
    }
    tp_global_unlock(TP_LOCK_OPCACHE);
    CHECK(ends_with(process, "exited with status 0") && *shared == tp_fork_generation + 1);
    CHECK(tp_socket_write(ends[0], "x", 1));
    tp_socket_close(ends[0]);
    tp_socket_close(ends[1]);
    tp_pages_unmap(shared, 4096);
    tp_shared_memory_close(descriptor);
}

static void block(void *interrupted)
{
    *(_Atomic bool *)interrupted = poll(NULL, 0, PATIENCE / TP_MILLISECOND) < 0 && errno == EINTR;
}

static void a_kick_ends_a_blocking_call(void)
{
    _Atomic bool interrupted = false;
    tp_thread thread;
    start_threads(&thread, 1, block, &interrupted);
    /* One that comes before the call is lost. */
    WAIT_UNTIL((tp_kick(thread.id), interrupted));
    tp_thread_join(&thread);
}

int main(void)
{
    RUN_CLEAN(a_child_gets_its_descriptors_and_no_others);
    RUN_CLEAN(a_killed_child_names_the_signal);
    RUN_CLEAN(a_missing_program_is_an_error);
    RUN_CLEAN(a_fork_shares_memory_but_no_socket_or_lock);
    RUN_CLEAN(a_kick_ends_a_blocking_call);
    return TESTS_EXIT_STATUS;
}

#endif
