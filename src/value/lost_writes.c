#include "value/lost_writes.h"

#include "php_syslog.h"

#include "code/captures.h"
#include "code/code.h"

typedef struct {
    zend_reference *reference;
    /* How many closures of the message capture it. */
    uint32_t closure_count;
    /* What to log, if one of them writes it. */
    zend_string *line;
} capture;

/* The lines that this request has written. */
static _Thread_local HashTable *logged;

static capture *capture_of(tp_encoder *encoder, zend_reference *reference)
{
    zend_ulong key = (uintptr_t)reference >> 3;
    encoder->captures = encoder->captures ? encoder->captures : zend_new_array(0);
    capture *known = zend_hash_index_find_ptr(encoder->captures, key);
    if (known) {
        return known;
    }
    GC_ADDREF(reference);
    return zend_hash_index_add_mem(encoder->captures, key, &(capture){.reference = reference}, sizeof(capture));
}

void tp_lost_writes_note(tp_encoder *encoder, tp_closure *closure)
{
    const zend_op_array *code = &closure->function.op_array;
    const HashTable *variables = tp_closure_variables(closure);
    for (uint32_t i = 0; i < variables->nNumUsed; i++) {
        const Bucket *variable = &variables->arData[i];
        if (!Z_ISREF(variable->val) || Z_REFCOUNT(variable->val) == 1 || !tp_code_captures_by_reference(code, i)) {
            continue;
        }
        capture *found = capture_of(encoder, Z_REF(variable->val));
        found->closure_count++;
        if (!found->line && tp_code_writes_variable(code, variable->key)) {
            found->line = zend_strpprintf(0,
                                          "taskpool: the closure at %s:%" PRIu32 " writes $%s, which it captures by "
                                          "reference. A task writes its own copy, and the script will not see that; "
                                          "return the value, or send it through a Channel",
                                          ZSTR_VAL(code->filename), code->line_start, ZSTR_VAL(variable->key));
        }
    }
}

static void log_once(zend_string *line)
{
    logged = logged ? logged : zend_new_array(0);
    if (zend_hash_add_empty_element(logged, line)) {
        php_log_err_with_severity(ZSTR_VAL(line), LOG_WARNING);
    }
}

void tp_lost_writes_log(tp_encoder *encoder)
{
    /* This file has one reference, and the encoder has another because the value may come twice. */
    const uint32_t own_references = 2;
    capture *found = NULL;
    ZEND_HASH_FOREACH_PTR (encoder->captures, found) {
        if (found->line && !encoder->failed && GC_REFCOUNT(found->reference) > found->closure_count + own_references) {
            log_once(found->line);
        }
        zend_tmp_string_release(found->line);
        if (GC_DELREF(found->reference) == 0) {
            rc_dtor_func((zend_refcounted *)found->reference);
        }
        efree(found);
    }
    ZEND_HASH_FOREACH_END();
    zend_array_destroy(encoder->captures);
    encoder->captures = NULL;
}

void tp_lost_writes_end_request(void)
{
    if (logged) {
        zend_array_destroy(logged);
        logged = NULL;
    }
}
