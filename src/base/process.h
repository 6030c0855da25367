/* Starting, watching and ending child processes, and memory shared with them. Windows refuses with ENOSYS. */
#ifndef TP_BASE_PROCESS_H
#define TP_BASE_PROCESS_H

#include "base/buffer.h"

/* The number under which a child finds the first descriptor that it was given; the others follow. */
#define TP_FIRST_INHERITED_DESCRIPTOR 3
#define TP_MOST_INHERITED_DESCRIPTORS 8

typedef struct {
    /* Null-terminated; arguments[0] is the program's path. */
    char *const *arguments, *const *environment;
    /* The child inherits these descriptors and the three standard ones, and no others. */
    const int *descriptors;
    int descriptor_count;
    bool inherits_stdin;
} tp_process_plan;

/* Returns 0 or an errno value. */
int tp_process_spawn(const tp_process_plan *plan, int *process);
void tp_process_kill(int process, bool with_descendants);
/* Waits for the process to end, and appends the cause, such as "was killed by signal 11 (SIGSEGV)". */
void tp_process_reap(int process, tp_buffer *cause);
/* The same for a status from waitpid(). Not available on Windows. */
void tp_process_describe_end(int status, tp_buffer *cause);

int tp_process_id(void);
char **tp_process_environment(void);
void tp_process_unset_variable(const char *name);
/* Leaves the terminal's process group, so that Ctrl-C reaches only the parent. */
void tp_process_detach(void);
/* Registers a function that runs in every process that this one forks, before fork() returns there. */
void tp_process_call_in_forks(void (*call)(void));
/* Ends this process at once, running no exit handlers. */
_Noreturn void tp_process_exit(int status);
/* The file from which the code or data at this address was loaded, or null. */
const char *tp_process_library_of(const void *address);

/* Creates zeroed shared memory that has no name. Returns its descriptor, or -1. */
int tp_shared_memory_create(size_t size);
/* Null on failure. */
void *tp_shared_memory_map(int descriptor, size_t size);
void tp_shared_memory_close(int descriptor);

#endif
