#include "code/code.h"

#include "code/cache.h"
#include "code/files.h"
#include "code/partials.h"
#include "code/relink.h"
#include "code/snapshot.h"
#include "observe/meter.h"
#include "code/missing.h"

static void release_code(void *value)
{
    tp_code *code = value;
    tp_blob_release(code->snapshot);
    tp_handle_release((tp_handle *)code->label);
    tp_free(TP_MEM_CODE, code, sizeof(*code));
}

static void release_label(void *label)
{
    tp_handle_release(label);
}

/* In 8.2, a closure replaces its prototype's table of variables with a copy. By 8.5 it shares the prototype's table. */
static _Thread_local bool closures_replace_variables;

static void release_body(void *value)
{
    zend_op_array *body = value;
    /* The variables are freed here, because a closure that outlives this header would free only its own copy. */
    if (closures_replace_variables && body->refcount && body->static_variables) {
        zend_array_destroy(body->static_variables);
        body->static_variables = NULL;
    }
    destroy_op_array(body);
    efree(body);
}

/*
 * The keys of these caches are the address of the opcodes, the address of the function's name, and the snapshot's id.
 */
static _Thread_local tp_cache snapshots = {.release = release_code};
static _Thread_local tp_cache function_labels = {.release = release_label};
static _Thread_local tp_cache bodies = {.release = release_body};
/* Bodies whose named functions the function table may point into. */
static _Thread_local HashTable *pinned;

static bool may_use_this(const zend_op_array *code)
{
    for (const zend_op *op = code->opcodes; op < code->opcodes + code->last; op++) {
        /* Included code, a callable that names parent or self, and a variable variable can all reach $this. */
        if (op->opcode == ZEND_INCLUDE_OR_EVAL || op->opcode == ZEND_INIT_USER_CALL ||
            (op->opcode == ZEND_FETCH_R && op->op1_type != IS_CONST)) {
            return true;
        }
    }
    for (uint32_t i = 0; i < (uint32_t)code->last_literal; i++) {
        if (Z_TYPE(code->literals[i]) == IS_STRING && zend_string_equals_literal(Z_STR(code->literals[i]), "this")) {
            return true;
        }
    }
    for (uint32_t i = 0; i < code->num_dynamic_func_defs; i++) {
        if (may_use_this(code->dynamic_func_defs[i])) {
            return true;
        }
    }
    return code->fn_flags & ZEND_ACC_USES_THIS;
}

/* Class::f() passes $this on if f is an instance method that the object has. */
static bool static_call_takes_this(const zend_op *op, const tp_closure *closure)
{
    const zend_class_entry *class = closure->function.common.scope;
    if (op->op1_type == IS_CONST) {
        class = zend_hash_find_ptr(EG(class_table), Z_STR_P(RT_CONSTANT(op, op->op1) + 1));
    } else if (op->op1_type != IS_UNUSED) {
        return true;
    } else if ((op->op1.num & ZEND_FETCH_CLASS_MASK) != ZEND_FETCH_CLASS_SELF) {
        class =
            (op->op1.num & ZEND_FETCH_CLASS_MASK) == ZEND_FETCH_CLASS_PARENT ? class->parent : closure->called_scope;
    }
    if (!class || !instanceof_function(tp_closure_this(closure)->ce, class)) {
        return false;
    }
    const zend_function *method =
        op->op2_type == IS_CONST ? zend_hash_find_ptr(&class->function_table, Z_STR_P(RT_CONSTANT(op, op->op2) + 1))
                                 : NULL;
    return !method || !(method->common.fn_flags & ZEND_ACC_STATIC);
}

bool tp_code_passes_this_on(const zend_op_array *code, const tp_closure *closure)
{
    for (const zend_op *op = code->opcodes; op < code->opcodes + code->last; op++) {
        if (op->opcode == ZEND_INIT_STATIC_METHOD_CALL && static_call_takes_this(op, closure)) {
            return true;
        }
    }
    for (uint32_t i = 0; i < code->num_dynamic_func_defs; i++) {
        if (tp_code_passes_this_on(code->dynamic_func_defs[i], closure)) {
            return true;
        }
    }
    return false;
}

static bool is_self_contained(const zend_op_array *code)
{
    static const uint8_t plain[] = {ZEND_RECV,
                                    ZEND_BIND_STATIC,
                                    ZEND_ASSIGN,
                                    ZEND_QM_ASSIGN,
                                    ZEND_ADD,
                                    ZEND_SUB,
                                    ZEND_MUL,
                                    ZEND_DIV,
                                    ZEND_MOD,
                                    ZEND_CONCAT,
                                    ZEND_FETCH_DIM_R,
                                    ZEND_INIT_ARRAY,
                                    ZEND_ADD_ARRAY_ELEMENT,
                                    ZEND_VERIFY_RETURN_TYPE,
                                    ZEND_RETURN};
    for (const zend_op *op = code->opcodes; op < code->opcodes + code->last; op++) {
        bool is_static = op->opcode == ZEND_BIND_STATIC && (op->extended_value & ZEND_BIND_REF);
        bool may_be_callable =
            op->opcode == ZEND_RECV && (ZEND_TYPE_FULL_MASK(code->arg_info[op->op1.num - 1].type) & MAY_BE_CALLABLE);
        if (is_static || may_be_callable || !memchr(plain, op->opcode, sizeof(plain))) {
            return false;
        }
    }
    return !(code->fn_flags & ZEND_ACC_HAS_RETURN_TYPE) ||
           !(ZEND_TYPE_FULL_MASK(code->arg_info[-1].type) & MAY_BE_CALLABLE);
}

tp_code *tp_code_of(const zend_op_array *closure)
{
    tp_code *code = tp_cache_get(&snapshots, (uintptr_t)closure->opcodes);
    if (TP_LIKELY(code)) {
        return code;
    }
    tp_draft draft;
    tp_draft_init(&draft, TP_MEM_CODE);
    tp_snapshot_write(&draft.bytes, closure);
    tp_blob *snapshot = tp_draft_seal_blob(&draft, 0);
    if (!snapshot) {
        return NULL;
    }
    code = tp_alloc_or_abort(TP_MEM_CODE, sizeof(*code));
    *code = (tp_code){
        .snapshot = snapshot, .may_use_this = may_use_this(closure), .is_self_contained = is_self_contained(closure)};
    tp_cache_add(&snapshots, (uintptr_t)closure->opcodes, code);
    return code;
}

static tp_label *label_from(zend_string *text)
{
    tp_label *label = tp_label_create(tp_text_of_string(text), false);
    zend_string_release(text);
    return label;
}

static tp_label *function_label(const zend_function *function)
{
    const zend_class_entry *scope = function->common.scope;
    /*
     * The cache's key is the name's address. That is stable for a declared function, but not for a __call() trampoline.
     */
    bool is_cacheable = ZSTR_IS_INTERNED(function->common.function_name);
    uint64_t key = (uintptr_t)function->common.function_name ^ ((uint64_t)(uintptr_t)scope * 0x9e3779b97f4a7c15U);
    tp_label *label = is_cacheable ? tp_cache_get(&function_labels, key) : NULL;
    if (!label) {
        label = label_from(zend_strpprintf(0, "%s%s%s", scope ? ZSTR_VAL(scope->name) : "", scope ? "::" : "",
                                           ZSTR_VAL(function->common.function_name)));
        if (!is_cacheable) {
            return label;
        }
        tp_cache_add(&function_labels, key, label);
    }
    return (tp_label *)tp_handle_retain(&label->handle);
}

tp_label *tp_code_label(const zend_function *function)
{
    bool is_literal = function->type == ZEND_USER_FUNCTION && !(function->common.fn_flags & ZEND_ACC_FAKE_CLOSURE);
    tp_code *code = is_literal ? tp_code_of(&function->op_array) : NULL;
    if (!code) {
        return function_label(function);
    }
    if (!code->label) {
        code->label = label_from(
            zend_strpprintf(0, "%s:%" PRIu32, ZSTR_VAL(function->op_array.filename), function->op_array.line_start));
    }
    return (tp_label *)tp_handle_retain(&code->label->handle);
}

bool tp_code_captures_by_reference(const zend_op_array *closure, uint32_t index)
{
    uint32_t wanted = (uint32_t)(index * sizeof(Bucket)) | ZEND_BIND_REF | ZEND_BIND_EXPLICIT;
    for (const zend_op *op = closure->opcodes; op < closure->opcodes + closure->last; op++) {
        if (op->opcode == ZEND_BIND_STATIC && op->extended_value == wanted) {
            return true;
        }
    }
    return false;
}

static bool has_snapshot(const zend_op_array *candidate, const tp_message *snapshot)
{
    tp_buffer bytes = tp_buffer_empty(TP_MEM_CODE);
    tp_snapshot_write(&bytes, candidate);
    bool same = bytes.size == tp_message_size(snapshot) && !bytes.failed &&
                memcmp(bytes.bytes, tp_message_bytes(snapshot), bytes.size) == 0;
    tp_buffer_free(&bytes);
    return same;
}

/* Copied opcodes get no JIT, so look for the same closure in OPcache's own compilation of its file. */
static const zend_op_array *find_opcache_copy(tp_snapshot_origin origin, const tp_message *snapshot)
{
    tp_file *file = origin.from_opcache ? tp_file_find(origin.file) : NULL;
    if (!file || !(file->compiled || (file->inherited && !file->stamp.autoloaded))) {
        return NULL;
    }
    zend_string *problem = tp_file_compile(file);
    if (problem) {
        zend_string_release(problem);
        return NULL;
    }
    const zend_op_array *candidate = NULL;
    for (uint32_t i = 0; (candidate = tp_file_nested_at(file, origin.line, i)); i++) {
        if (tp_code_is_opcache_owned(candidate) && has_snapshot(candidate, snapshot)) {
            return tp_code_has_memo_slots(candidate) ? NULL : candidate;
        }
    }
    return NULL;
}

/* Makes a body that has its own header and uses OPcache's opcodes. */
static void share_opcodes(zend_op_array *body, const zend_op_array *opcache_copy)
{
    *body = *opcache_copy;
    body->fn_flags = (body->fn_flags & ~ZEND_ACC_IMMUTABLE) | ZEND_ACC_HEAP_RT_CACHE;
    zend_string_addref(body->function_name);
    ZEND_MAP_PTR_INIT(body->run_time_cache, emalloc(sizeof(void *)));
    ZEND_MAP_PTR_INIT(body->static_variables_ptr, NULL);
}

static void pin(const zend_op_array *body)
{
    pinned = pinned ? pinned : zend_new_array(0);
    zend_op_array *holder = zend_hash_next_index_insert_mem(pinned, (void *)body, sizeof(*body));
    ZEND_MAP_PTR_INIT(holder->run_time_cache, NULL);

    zend_string_addref(holder->function_name);
    ++*holder->refcount;
}

static zend_op_array *load_body(const tp_message *snapshot, zend_string **problem)
{
    tp_code_reader reader = {.cursor = tp_message_cursor(snapshot)};
    const zend_op_array *opcache_copy = find_opcache_copy(tp_snapshot_read_origin(&reader.cursor), snapshot);
    zend_op_array *body = emalloc(sizeof(*body));
    if (opcache_copy) {
        share_opcodes(body, opcache_copy);
        return body;
    }
    tp_code_read(&reader, body);
    if (reader.problem) {
        *problem = reader.problem;
        release_body(body);
        return NULL;
    }
    if (reader.declares_functions) {
        pin(body);
    }
    return body;
}

static zend_op_array *fetch_body(uint64_t id, zend_string **problem)
{
    tp_missing_catch_up();
    tp_blob *snapshot = tp_blob_acquire(id);
    if (!snapshot) {
        *problem = ZSTR_INIT_LITERAL("memory ran out while fetching its code", false);
        return NULL;
    }
    zend_op_array *volatile body = NULL;
    size_t heap_before = zend_memory_usage(false);
    zend_try
    {
        body = load_body(&snapshot->message, problem);
    }
    zend_catch
    {
        tp_blob_release(snapshot);
        zend_bailout();
    }
    zend_end_try();
    tp_blob_release(snapshot);
    if (body) {
        /* tp_missing_catch_up() may have loaded the same code meanwhile. */
        tp_cache_remove(&bodies, id);
        tp_cache_add(&bodies, id, body);
    }
    tp_meter_exclude((int64_t)zend_memory_usage(false) - (int64_t)heap_before);
    return body;
}

bool tp_code_create_closure(zval *closure, uint64_t snapshot_id, zend_class_entry *scope,
                            zend_class_entry *called_scope, zend_string **problem)
{
    tp_partials_release_called_code();
    zend_op_array *body = tp_cache_get(&bodies, snapshot_id);
    if (TP_UNLIKELY(!body) && !(body = fetch_body(snapshot_id, problem))) {
        return false;
    }
    zend_create_closure(closure, (zend_function *)body, scope, called_scope, NULL);
    if (body->static_variables) {
        closures_replace_variables =
            tp_closure_of(Z_OBJ_P(closure))->function.op_array.static_variables != body->static_variables;
    }
    return true;
}

void tp_code_forget(zend_op_array *code)
{
    tp_cache_remove(&snapshots, (uintptr_t)code->opcodes);
    tp_partials_forget(code);
}

void tp_code_end_request(void)
{
    tp_cache_clear(&bodies);
    tp_cache_clear(&snapshots);
    tp_cache_clear(&function_labels);
    tp_partials_end_request();
}

void tp_code_after_request(void)
{
    zend_op_array *body = NULL;
    /* After a fatal error the engine's structures may be inconsistent, so they are left to go with the whole heap. */
    if (pinned && !CG(unclean_shutdown)) {
        ZEND_HASH_FOREACH_PTR (pinned, body) {
            body->static_variables = closures_replace_variables ? NULL : body->static_variables;
            release_body(body);
        }
        ZEND_HASH_FOREACH_END();
        zend_array_destroy(pinned);
    }
    pinned = NULL;
    tp_partials_after_request();
}
