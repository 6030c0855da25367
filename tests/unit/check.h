/* Unit tests of the PHP-free folders: each *_test.c is a program that prints one "ok" or "not ok" line a test. */
#ifndef TP_TESTS_CHECK_H
#define TP_TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/fork.h"

#ifdef _WIN32
/* The C library there lacks it. */
static inline const void *memmem(const void *whole, size_t whole_size, const void *part, size_t part_size)
{
    for (size_t at = 0; at + part_size <= whole_size; at++) {
        if (memcmp((const char *)whole + at, part, part_size) == 0) {
            return (const char *)whole + at;
        }
    }
    return NULL;
}
#endif

static _Atomic int failed_checks;

static inline void check_at(bool holds, const char *condition, const char *file, int line)
{
    if (!holds) {
        printf("# %s:%d: %s\n", file, line, condition);
        failed_checks++;
    }
}

#define CHECK(condition) check_at((condition), #condition, __FILE__, __LINE__)

static inline void run_test(void (*test)(void), const char *name)
{
    static bool started;
    if (!started) {
        tp_fork_startup();
        started = true;
    }
    int before = failed_checks;
    test();
    printf("%s %s\n", failed_checks == before ? "ok" : "not ok", name);
    (void)fflush(stdout);
}

#define RUN(test) run_test(test, #test)
#define TESTS_EXIT_STATUS (failed_checks ? EXIT_FAILURE : EXIT_SUCCESS)

#endif
