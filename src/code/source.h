/*
 * A served pool's workers do not inherit a client's declarations. Each closure and class in a client's task comes with
 * a source instead: a blob that has the closure's file, and says where the client has the functions and classes that
 * the closure names. So a request pays only for the names that its tasks use.
 *
 * A worker uses its own function or class if that is the same code, and otherwise fails the task. One that it lacks is
 * looked for in the files of the task's closures, which it compiles without running them. All state belongs to the
 * calling thread.
 */
#ifndef TP_CODE_SOURCE_H
#define TP_CODE_SOURCE_H

#include "engine/compat.h"
#include "sched/message.h"

/* Whether an encoder's destination needs sources. Null until the process first connects to a served pool. */
extern bool (*_Atomic tp_wants_sources)(const void *destination);

static inline bool tp_source_is_wanted(const void *destination)
{
    bool (*wants)(const void *) = TP_PEEK(tp_wants_sources);
    return TP_UNLIKELY(wants) && wants(destination);
}

/* Both have the draft keep a source, and write nothing. */
void tp_source_add_function(tp_draft *draft, const zend_function *function);
void tp_source_add_class(tp_draft *draft, const zend_class_entry *class);

/*
 * For a worker: `ids` has the ids of a task's sources, and must last until tp_sources_leave(). Returns why the task
 * cannot run, or null. `*is_stale` is set if a new request might be able to run it. It can run autoloaders.
 */
zend_string *tp_sources_enter(tp_text ids, bool *is_stale);
void tp_sources_leave(void);
/* Exchanges the ids of the running task with `ids`, at a switch between tasks. */
void tp_sources_swap(tp_text *ids);
/* The last step of autoloading. */
zend_class_entry *tp_sources_find_class(zend_string *lowercase_name);

void tp_sources_end_request(void);

#endif
