/* Compiler and processor details. TP_PORTABLE (--enable-taskpool-portable) turns the Linux-only paths off. */
#ifndef TP_BASE_PLATFORM_H
#define TP_BASE_PLATFORM_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__linux__) && !defined(TP_PORTABLE)
#define TP_LINUX 1
#endif

#if defined(__GNUC__) || defined(__clang__)
#define TP_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TP_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TP_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define TP_PREFETCH(address) __builtin_prefetch(address)
#define TP_UNCHECKED_BY_TSAN __attribute__((no_sanitize("thread")))
#else
#define TP_LIKELY(condition) (condition)
#define TP_UNLIKELY(condition) (condition)
#define TP_PRINTF(format_index)
#define TP_PREFETCH(address) ((void)(address))
#define TP_UNCHECKED_BY_TSAN
#endif

/* Test builds check the invariants that the headers state. */
#ifdef TP_TESTING
#include <stdio.h>
#include <stdlib.h>
#define TP_ASSERT(condition) ((condition) ? (void)0 : tp_fail_assertion(#condition, __FILE__, __LINE__))

static inline void tp_fail_assertion(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "taskpool: %s:%d: the assertion %s failed\n", file, line, condition);
    abort();
}
#else
#define TP_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#define TP_CACHE_LINE 64
/* Keeps the fields on either side off one cache line, whatever the alignment of the block. */
#define TP_LINE_GAP(name) char name[TP_CACHE_LINE]

#define TP_CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define TP_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define TP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TP_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Relaxed access to an atomic: it does not order any other memory access. */
#define TP_PEEK(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define TP_POKE(atomic, value) atomic_store_explicit(&(atomic), (value), memory_order_relaxed)
/* Adds to a counter that only one thread writes, and so needs no locked instruction. Any thread may read it. */
#define TP_BUMP(atomic, amount) atomic_store_explicit(&(atomic), TP_PEEK(atomic) + (amount), memory_order_release)

static inline void tp_cpu_relax(void)
{
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
    __builtin_ia32_pause();
#elif defined(__GNUC__) && defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
