/*
 * Closures' code between threads. The sender snapshots it once; the receiver keeps one body for each snapshot, and
 * each closure made from that has its own header, variables and run-time cache. All state is the calling thread's.
 */
#ifndef TP_CODE_CODE_H
#define TP_CODE_CODE_H

#include "engine/compat.h"
#include "observe/label.h"
#include "sched/message.h"

typedef struct {
    tp_blob *snapshot;
    /* Made when first asked for. */
    tp_label *label;
    bool may_use_this;
    /* It names no function, class or constant, and has no loop for the JIT. */
    bool is_self_contained;
} tp_code;

/* Valid until the next call. Null if memory ran out. */
tp_code *tp_code_of(const zend_op_array *closure);
/* A new reference to the default label of a task that calls this function. */
tp_label *tp_code_label(const zend_function *function);
/* What `may_use_this` cannot know: whether a parent::f() or its like in `code` takes this closure's $this. */
bool tp_code_passes_this_on(const zend_op_array *code, const tp_closure *closure);
/* Whether the closure's `index`-th variable is a `use (&$name)`. */
bool tp_code_captures_by_reference(const zend_op_array *closure, uint32_t index);

/* The variables are left for the caller to fill in. False, with `*problem` set, if the code cannot run here. */
bool tp_code_create_closure(zval *closure, uint64_t snapshot_id, zend_class_entry *scope,
                            zend_class_entry *called_scope, zend_string **problem);

/* The engine is freeing this code, and may use its address again. */
void tp_code_forget(zend_op_array *code);
void tp_code_end_request(void);
/* Once the function table has been cleared. */
void tp_code_after_request(void);

#endif
