#include "base/process.h"

#ifdef _WIN32

#include <errno.h>
#include <stdlib.h>
#include <windows.h>

int tp_process_id(void)
{
    return (int)GetCurrentProcessId();
}

char **tp_process_environment(void)
{
    return _environ;
}

void tp_process_unset_variable(const char *name)
{
    _putenv_s(name, "");
}

void tp_process_exit(int status)
{
    _exit(status);
}

int tp_process_spawn(const tp_process_plan *plan, int *process)
{
    (void)plan;
    *process = 0;
    return ENOSYS;
}

int tp_shared_memory_create(size_t size)
{
    (void)size;
    errno = ENOSYS;
    return -1;
}

/* The remaining functions act on a child or its memory, and on Windows there is never a child. */
void tp_process_kill(int process, bool with_descendants)
{
    (void)process;
    (void)with_descendants;
}

void tp_process_reap(int process, tp_buffer *cause)
{
    (void)process;
    tp_buffer_printf(cause, "was never started");
}

void tp_process_detach(void)
{
}

void tp_process_call_in_forks(void (*call)(void))
{
    (void)call;
}

const char *tp_process_library_of(const void *address)
{
    (void)address;
    return NULL;
}

void *tp_shared_memory_map(int descriptor, size_t size)
{
    (void)descriptor;
    (void)size;
    errno = ENOSYS;
    return NULL;
}

void tp_shared_memory_close(int descriptor)
{
    (void)descriptor;
}

#else

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(TP_LINUX) && defined(__GLIBC__)
#if __GLIBC_PREREQ(2, 34)
#define HAS_CLOSEFROM 1
#endif
#endif

#ifdef __APPLE__
/* On macOS, a library cannot link to `environ` directly. */
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#elif defined(__GLIBC__)
/*
 * PHP loads extensions with RTLD_DEEPBIND, so `environ` would resolve to libc's variable. The program may have its own
 * copy of that variable, and only that copy is kept up to date.
 */
static char **program_environment(void)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    char ***variable = (char ***)dlsym(program, "__environ");
    dlclose(program);
    return *variable;
}
#define environ program_environment()
#else
extern char **environ; /* NOLINT(readability-redundant-declaration): only some systems' headers have it */
#endif

static void close_from(posix_spawn_file_actions_t *actions, int first)
{
#ifdef HAS_CLOSEFROM
    posix_spawn_file_actions_addclosefrom_np(actions, first);
#else
    DIR *folder = opendir("/dev/fd");
    for (struct dirent *entry = NULL; folder && (entry = readdir(folder));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor >= first && !(fcntl(descriptor, F_GETFD) & FD_CLOEXEC)) {
            posix_spawn_file_actions_addclose(actions, descriptor);
        }
    }
    if (folder) {
        closedir(folder);
    }
#endif
}

static int spawn_with(const tp_process_plan *plan, const posix_spawn_file_actions_t *actions, int *process)
{
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t pid = 0;
    int error = posix_spawn(&pid, plan->arguments[0], actions, &attributes, plan->arguments, plan->environment);
    posix_spawnattr_destroy(&attributes);
    *process = error ? 0 : pid;
    return error;
}

int tp_process_spawn(const tp_process_plan *plan, int *process)
{
    int first_free = TP_FIRST_INHERITED_DESCRIPTOR + plan->descriptor_count;
    int copies[TP_MOST_INHERITED_DESCRIPTORS];
    int error = 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < plan->descriptor_count; i++) {
        /* Each is first copied above the target range, so that one dup2() cannot overwrite the source of another. */
        copies[i] = fcntl(plan->descriptors[i], F_DUPFD_CLOEXEC, first_free);
        error = copies[i] < 0 ? errno : error;
        posix_spawn_file_actions_adddup2(&actions, copies[i], TP_FIRST_INHERITED_DESCRIPTOR + i);
    }
    if (!plan->inherits_stdin) {
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    close_from(&actions, first_free);
    error = error ? error : spawn_with(plan, &actions, process);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < plan->descriptor_count; i++) {
        close(copies[i]);
    }
    return error;
}

void tp_process_kill(int process, bool with_descendants)
{
    /* A child leads a process group only once it has detached. Until then, only the child itself can be killed. */
    if (process > 1 && (!with_descendants || kill(-process, SIGKILL) != 0)) {
        kill(process, SIGKILL);
    }
}

static const char *signal_name(int number)
{
    static const struct {
        int number;
        const char *name;
    } names[] = {{SIGABRT, "SIGABRT"}, {SIGALRM, "SIGALRM"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
                 {SIGHUP, "SIGHUP"},   {SIGILL, "SIGILL"},   {SIGINT, "SIGINT"},   {SIGKILL, "SIGKILL"},
                 {SIGPIPE, "SIGPIPE"}, {SIGQUIT, "SIGQUIT"}, {SIGSEGV, "SIGSEGV"}, {SIGSYS, "SIGSYS"},
                 {SIGTERM, "SIGTERM"}, {SIGTRAP, "SIGTRAP"}, {SIGUSR1, "SIGUSR1"}, {SIGUSR2, "SIGUSR2"},
                 {SIGXCPU, "SIGXCPU"}, {SIGXFSZ, "SIGXFSZ"}};
    for (size_t i = 0; i < TP_COUNT_OF(names); i++) {
        if (names[i].number == number) {
            return names[i].name;
        }
    }
    return strsignal(number);
}

void tp_process_reap(int process, tp_buffer *cause)
{
    int status = 0;
    pid_t reaped = 0;
    while ((reaped = waitpid(process, &status, 0)) < 0 && errno == EINTR) {
    }
    if (reaped < 0) {
        tp_buffer_printf(cause, "ended, and the script's own SIGCHLD handling took its status");
    } else {
        tp_process_describe_end(status, cause);
    }
}

void tp_process_describe_end(int status, tp_buffer *cause)
{
    if (WIFSIGNALED(status)) {
        tp_buffer_printf(cause, "was killed by signal %d (%s)", WTERMSIG(status), signal_name(WTERMSIG(status)));
    } else {
        tp_buffer_printf(cause, "exited with status %d", WEXITSTATUS(status));
    }
}

int tp_process_id(void)
{
    return getpid();
}

char **tp_process_environment(void)
{
    return environ;
}

void tp_process_unset_variable(const char *name)
{
    unsetenv(name);
}

void tp_process_detach(void)
{
    setsid();
}

void tp_process_call_in_forks(void (*call)(void))
{
    pthread_atfork(NULL, NULL, call);
}

void tp_process_exit(int status)
{
    _exit(status);
}

const char *tp_process_library_of(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fname : NULL;
}

static int create_nameless_file(void)
{
#ifdef TP_LINUX
    return memfd_create("taskpool", MFD_CLOEXEC);
#else
    static _Atomic unsigned counter;
    char name[32];
    (void)snprintf(name, sizeof(name), "/tp%x.%x.%x", (unsigned)getpid(), counter++, (unsigned)tp_now());
    int descriptor = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (descriptor >= 0) {
        shm_unlink(name);
    }
    return descriptor;
#endif
}

int tp_shared_memory_create(size_t size)
{
    int descriptor = create_nameless_file();
    if (descriptor >= 0 && ftruncate(descriptor, (off_t)size) != 0) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

void *tp_shared_memory_map(int descriptor, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void tp_shared_memory_close(int descriptor)
{
    close(descriptor);
}

#endif
