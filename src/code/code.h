/*
 * Carries closures' code between threads. The sender makes one snapshot of the code (see snapshot.h). The receiver
 * makes one op_array from each snapshot, called its body. Each closure made from a body has its own header, variables
 * and run-time cache. All state belongs to the calling thread.
 */
#ifndef TP_CODE_CODE_H
#define TP_CODE_CODE_H

#include "engine/compat.h"
#include "observe/label.h"
#include "sched/message.h"

typedef struct {
    tp_blob *snapshot;
    /* Null until tp_code_label() first needs it. */
    tp_label *label;
    bool may_use_this;
    /* The code names no function, class or constant, and has no loop that the JIT could speed up. */
    bool is_self_contained;
} tp_code;

/* Returns the closure's cached snapshot, valid until the next call, or null if memory ran out. */
tp_code *tp_code_of(const zend_op_array *closure);
/* A new reference to the default label of a task that calls this function. */
tp_label *tp_code_label(const zend_function *function);
/*
 * Whether a call such as parent::f() in `code` passes on this closure's $this. `may_use_this` cannot cover that,
 * because the answer depends on the closure's class.
 */
bool tp_code_passes_this_on(const zend_op_array *code, const tp_closure *closure);
/* Whether the closure's `index`-th variable is a `use (&$name)`. */
bool tp_code_captures_by_reference(const zend_op_array *closure, uint32_t index);

/* Makes a closure, whose variables the caller fills in. False, with `*problem` set, if the code cannot run here. */
bool tp_code_create_closure(zval *closure, uint64_t snapshot_id, zend_class_entry *scope,
                            zend_class_entry *called_scope, zend_string **problem);

/* Called when the engine frees code. Its snapshot is dropped, because the address may be reused. */
void tp_code_forget(zend_op_array *code);
void tp_code_end_request(void);
/* Call this once the function table has been cleared. */
void tp_code_after_request(void);

#endif
