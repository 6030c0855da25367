/*
 * The environment variables, the umask and the locale belong to the process, so worker threads share them with the
 * script. PHP resets them at the end of any request that touched them, which would undo what the script has set. On a
 * thread-safe PHP this module takes that job over for worker threads:
 *
 * - What a worker thread sets lasts until the script sets the same thing, or until the last worker request that set
 *   anything has ended. Then the script's own latest value is back.
 * - While a worker thread repeats the script's start-up code, it sets nothing: the script may have moved on since.
 */
#ifndef TP_WORKER_PROCESS_WIDE_H
#define TP_WORKER_PROCESS_WIDE_H

#include <locale.h>

#include "engine/compat.h"

#ifdef __GLIBC__
#define TP_LOCALE_CATEGORY_COUNT 12
#else
#define TP_LOCALE_CATEGORY_COUNT 6
#endif

/* What LC_ALL stands for. */
extern const int tp_locale_categories[TP_LOCALE_CATEGORY_COUNT];

void tp_process_wide_startup(void);
void tp_process_wide_end_request(void);

/* Reads the umask without briefly setting another, which would affect a file that another thread creates. */
int tp_process_wide_umask(void);
/* Returns a new string with the name of the category's locale. */
zend_string *tp_process_wide_locale(int category);
/* Brings this thread's copies of LC_CTYPE, which PCRE and basename() go by, in line with the process. */
void tp_process_wide_follow_locale(void);

#endif
