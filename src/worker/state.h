/*
 * The state of a process or a request that tasks inherit beside code and ini settings. Each kind of it is a map from
 * names to PHP values. This module reads the calling thread's own state and notices when it changes; state_capture.h
 * writes it down for workers, and state_apply.h applies it there.
 *
 * As a blob, a kind is a list of entries: a tp_entry_mark, the name, a size_t, and that many bytes of a packed value.
 */
#ifndef TP_WORKER_STATE_H
#define TP_WORKER_STATE_H

#include "engine/compat.h"

/* In the order in which a worker applies them. */
typedef enum {
    /* "ids" => a string of uint32_t, in the order of tp_identity_field. */
    TP_STATE_IDENTITY,
    /* What getenv() gives. */
    TP_STATE_VARIABLES,
    TP_STATE_UMASK,
    /* A category's number => its locale. */
    TP_STATE_LOCALE,
    /* The kinds above belong to the process, and the rest to the request. */
    TP_STATE_ENV,
    TP_STATE_SERVER,
    /* The globals "argv" and "argc", and as "getopt" the arguments that getopt() reads. */
    TP_STATE_ARGUMENTS,
    /* An alias or a path => the path; and "" => true after Phar::interceptFileFuncs(). */
    TP_STATE_PHARS,
    /* A function of mbstring or libxml => the argument with which it set a default. */
    TP_STATE_DEFAULTS,
    /* Of the default stream context: "wrapper\0option" => the value, and "notification". */
    TP_STATE_CONTEXT,
    /* A protocol => a byte of flags and then its class as tp_class_write() gives it, or false if it was removed. */
    TP_STATE_WRAPPERS,
    TP_STATE_KIND_COUNT,
} tp_state_kind;

typedef enum {
    TP_ENTRY_NONE,
    TP_ENTRY_PLAIN,
    /* It can be applied only once the worker has the submitter's code. */
    TP_ENTRY_NEEDS_CODE,
} tp_entry_mark;

typedef enum {
    TP_REAL_USER,
    TP_EFFECTIVE_USER,
    TP_REAL_GROUP,
    TP_EFFECTIVE_GROUP,
    /* The supplementary groups fill the rest. */
    TP_OTHER_GROUPS,
} tp_identity_field;

void tp_state_startup(void);
void tp_state_end_request(void);

/* Returns a new reference to the kind's map, which the caller must not change. */
HashTable *tp_state_read(tp_state_kind kind);
/* The kinds that may have changed since tp_state_mark_seen(), one bit each. It is cheap enough for every submit(). */
uint32_t tp_state_changes(void);
void tp_state_mark_seen(void);
void tp_state_note_change(tp_state_kind kind);

/* Called for each entry that a built-in function sets on this thread, even if the value stays the same. */
extern _Thread_local void (*tp_state_observer)(tp_state_kind kind, tp_text name);

/* Called when this thread has changed the process's ids, and none of its user ids is root's any more. */
extern _Thread_local void (*tp_on_leaving_root)(void);

/* Whether the two are the very same value. An equal string or array at another address is not the same. */
static inline bool tp_is_same_value(const zval *one, const zval *other)
{
    return Z_TYPE_P(one) == Z_TYPE_P(other) && (Z_TYPE_P(one) <= IS_TRUE || Z_LVAL_P(one) == Z_LVAL_P(other));
}

/* The value of a global variable, or null. */
static inline zval *tp_global_variable(zend_string *name)
{
    zval *value = zend_hash_find_ind(&EG(symbol_table), name);
    return value && Z_ISREF_P(value) ? Z_REFVAL_P(value) : value;
}

#endif
