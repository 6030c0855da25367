/*
 * A source is the closure's file as a `place` with no name, a byte that says whether that file declares functions, and
 * the places of declarations up to one with no name. A class's own source has an empty path as its file.
 */
#include "code/source.h"

#include "code/cache.h"
#include "code/classes.h"
#include "code/code.h"
#include "code/files.h"
#include "code/missing.h"

#define MOST_CHECKED 1024

typedef struct {
    tp_text name, path;
    uint32_t line;
    bool is_class;
    /* The hash is 0 if OPcache served the file without reading it. */
    uint64_t hash;
    tp_time modified_at;
} place;

bool (*_Atomic tp_wants_sources)(const void *destination);

static void release_source(void *source)
{
    tp_blob_release(source);
}

/* The key is a closure's snapshot's id, or the address of a class or of a named function's opcodes. */
static _Thread_local tp_cache written = {.release = release_source};

static _Thread_local struct {
    tp_text ids;
    /* The ids of the sources whose declarations are all here, and are the same code. */
    HashTable *checked;
} current;

static void write_place(tp_buffer *out, const zend_string *name, const zend_string *path, uint32_t line, bool is_class)
{
    const tp_file *file = tp_file_find(tp_text_of_string(path));
    uint64_t hash = file ? file->stamp.hash : 0;
    zend_stat_t status;
    tp_time modified_at = ZSTR_LEN(path) && VCWD_STAT(ZSTR_VAL(path), &status) == 0 ? status.st_mtime * TP_SECOND : 0;
    tp_buffer_put_string(out, name);
    tp_buffer_put_string(out, path);
    tp_buffer_put_varint(out, line);
    tp_buffer_put_byte(out, is_class);
    TP_BUFFER_PUT_VALUE(out, hash);
    TP_BUFFER_PUT_VALUE(out, modified_at);
}

static void write_class(tp_buffer *out, const zend_class_entry *class)
{
    write_place(out, class->name, class->info.user.filename, class->info.user.line_start, true);
}

static void write_names_in(tp_buffer *out, const zend_op_array *code, HashTable *listed);

/* NOLINTNEXTLINE(misc-no-recursion): each function of one file is visited once */
static void write_function(tp_buffer *out, const zend_op_array *function, const zend_string *file, HashTable *listed)
{
    if (zend_hash_index_add_empty_element(listed, (uintptr_t)function->opcodes)) {
        write_place(out, function->function_name, function->filename, function->line_start, false);
        if (zend_string_equals(function->filename, file)) {
            write_names_in(out, function, listed);
        }
    }
}

/* The compiler adds each name in lowercase to the literals, so those are looked up as they are. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the closures nest, which the compiler recursed over too */
static void write_names_in(tp_buffer *out, const zend_op_array *code, HashTable *listed)
{
    for (uint32_t i = 0; i < (uint32_t)code->last_literal; i++) {
        const zval *literal = &code->literals[i];
        if (Z_TYPE_P(literal) != IS_STRING || !Z_STRVAL_P(literal)[0]) {
            continue;
        }
        const zend_function *function = zend_hash_find_ptr(EG(function_table), Z_STR_P(literal));
        const zend_class_entry *class = zend_hash_find_ptr(EG(class_table), Z_STR_P(literal));
        if (function && function->type == ZEND_USER_FUNCTION) {
            write_function(out, &function->op_array, code->filename, listed);
        }
        if (class && class->type == ZEND_USER_CLASS && !(class->ce_flags & ZEND_ACC_ANON_CLASS) &&
            zend_hash_index_add_empty_element(listed, (uintptr_t) class)) {
            write_class(out, class);
        }
    }
    for (uint32_t i = 0; i < code->num_dynamic_func_defs; i++) {
        write_names_in(out, code->dynamic_func_defs[i], listed);
    }
}

static bool declares_functions(const zend_string *path)
{
    for (uint32_t i = EG(persistent_functions_count); i < EG(function_table)->nNumUsed; i++) {
        const zval *entry = &EG(function_table)->arData[i].val;
        if (!Z_ISUNDEF_P(entry) && Z_FUNC_P(entry)->type == ZEND_USER_FUNCTION &&
            zend_string_equals(Z_FUNC_P(entry)->op_array.filename, path)) {
            return true;
        }
    }
    return false;
}

static void write_source(tp_buffer *out, const zend_op_array *code, const zend_class_entry *class)
{
    write_place(out, ZSTR_EMPTY_ALLOC(), code ? code->filename : ZSTR_EMPTY_ALLOC(), 0, false);
    tp_buffer_put_byte(out, code && declares_functions(code->filename));
    if (code) {
        HashTable *listed = zend_new_array(0);
        if ((code->fn_flags & ZEND_ACC_FAKE_CLOSURE) && !code->scope) {
            write_function(out, code, code->filename, listed);
        } else {
            write_names_in(out, code, listed);
        }
        zend_array_destroy(listed);
    } else {
        write_class(out, class);
    }
    tp_buffer_put_varint(out, 0);
}

static void add_source(tp_draft *draft, uint64_t key, const zend_op_array *code, const zend_class_entry *class)
{
    tp_blob *source = tp_cache_get(&written, key);
    if (!source) {
        tp_draft bytes;
        tp_draft_init(&bytes, TP_MEM_CODE);
        write_source(&bytes.bytes, code, class);
        if (!(source = tp_draft_seal_blob(&bytes, 0))) {
            draft->handles.failed = true;
            return;
        }
        source->role = TP_BLOB_SOURCE;
        tp_cache_add(&written, key, source);
    }
    tp_draft_hold(draft, &source->handle);
}

void tp_source_add_function(tp_draft *draft, const zend_function *function)
{
    if (function->type != ZEND_USER_FUNCTION) {
        return;
    }
    /* A closure's opcodes can be freed, and their address used again. */
    bool is_named = function->common.fn_flags & ZEND_ACC_FAKE_CLOSURE;
    const tp_code *code = is_named ? NULL : tp_code_of(&function->op_array);
    if (is_named || code) {
        add_source(draft, code ? code->snapshot->handle.id : (uintptr_t)function->op_array.opcodes, &function->op_array,
                   NULL);
    }
}

void tp_source_add_class(tp_draft *draft, const zend_class_entry *class)
{
    if (class->type == ZEND_USER_CLASS && !(class->ce_flags & ZEND_ACC_ANON_CLASS)) {
        add_source(draft, (uintptr_t) class, NULL, class);
    }
}

static place read_place(tp_cursor *cursor)
{
    place read = {.name = tp_cursor_text(cursor)};
    read.path = tp_cursor_text(cursor);
    read.line = (uint32_t)tp_cursor_varint(cursor);
    read.is_class = tp_cursor_byte(cursor);
    TP_CURSOR_READ_VALUE(cursor, read.hash);
    TP_CURSOR_READ_VALUE(cursor, read.modified_at);
    return read;
}

static bool has_path(const tp_file *file, tp_text path)
{
    return zend_string_equals_cstr(file->path, path.bytes, path.size);
}

static bool is_same_file(const tp_file *file, const place *wanted)
{
    if (file->stamp.hash && wanted->hash) {
        return file->stamp.hash == wanted->hash;
    }
    return has_path(file, wanted->path) && wanted->modified_at <= file->stamp.loaded_at;
}

/* Compiles a closure's file, and returns it. On failure it returns null, and notes the reason for `name`. */
static tp_file *borrow(const place *wanted, tp_text name)
{
    bool is_new = !tp_file_find(wanted->path);
    tp_file *file = tp_file_find_or_add(wanted->path);
    if (file && (is_new || (file->is_borrowed && !file->compiled))) {
        file->is_borrowed = true;
        file->stamp = (tp_file_stamp){.hash = wanted->hash, .loaded_at = wanted->modified_at};
    }
    zend_string *problem = NULL;
    if (!file || !is_same_file(file, wanted)) {
        problem = zend_strpprintf(0, "the server %s %.*s", file ? "has loaded another version of" : "has no file",
                                  (int)wanted->path.size, wanted->path.bytes);
    } else {
        problem = tp_classes_borrow_file(file);
    }
    if (problem) {
        tp_missing_note(name, problem);
    }
    return problem ? NULL : file;
}

/* Returns a source's bytes, or null. They are copied to PHP's heap, so that a bailout does not leak the blob. */
static zend_string *copy_source(size_t offset)
{
    uint64_t id = tp_cursor_handle_id(&(tp_cursor){(const uint8_t *)current.ids.bytes + offset});
    tp_blob *source = tp_blob_acquire(id);
    zend_string *copy = source ? zend_string_init((const char *)tp_message_bytes(&source->message),
                                                  tp_message_size(&source->message), false)
                               : NULL;
    tp_blob_release(source);
    return copy;
}

zend_class_entry *tp_sources_find_class(zend_string *lowercase_name)
{
    zend_class_entry *class = NULL;
    for (size_t at = 0; at < current.ids.size && !class && !EG(exception); at += sizeof(uint64_t)) {
        zend_string *source = copy_source(at);
        place file = source ? read_place(&(tp_cursor){(const uint8_t *)ZSTR_VAL(source)}) : (place){0};
        if (file.path.size && borrow(&file, tp_text_of_string(lowercase_name))) {
            class = zend_lookup_class_ex(lowercase_name, NULL, ZEND_FETCH_CLASS_NO_AUTOLOAD);
            class = class ? class : tp_class_declare_borrowed(lowercase_name);
        }
        zend_tmp_string_release(source);
    }
    return class;
}

/* Declares a function that is inside a condition, which compiling its file does not. */
static void declare_conditional(tp_file *file, const place *wanted, zend_string *key)
{
    zend_op_array *function = NULL;
    for (uint32_t i = 0; (function = tp_file_nested_at(file, wanted->line, i)); i++) {
        if (zend_string_equals_ci(function->function_name, key) && !zend_hash_exists(EG(function_table), key)) {
            tp_file_declare_function(file, key, function);
        }
    }
}

/* Returns the path of this side's declaration, and its line; or null. */
static const zend_string *find_declaration(const place *wanted, const place *closure_file, uint32_t *line)
{
    zend_string *name = tp_string_of_text(wanted->name);
    zend_string *key = zend_string_tolower(name);
    const zend_string *path = NULL;
    if (wanted->is_class) {
        const zend_class_entry *class = zend_lookup_class(name);
        path = class && class->type == ZEND_USER_CLASS ? class->info.user.filename : NULL;
        *line = path ? class->info.user.line_start : 0;
    } else {
        bool is_beside = wanted->path.size == closure_file->path.size &&
                         memcmp(wanted->path.bytes, closure_file->path.bytes, wanted->path.size) == 0;
        tp_file *file = is_beside && !zend_hash_exists(EG(function_table), key) ? borrow(wanted, wanted->name) : NULL;
        if (file) {
            declare_conditional(file, wanted, key);
        }
        const zend_function *function = zend_hash_find_ptr(EG(function_table), key);
        path = function && function->type == ZEND_USER_FUNCTION ? function->op_array.filename : NULL;
        *line = path ? function->op_array.line_start : 0;
    }
    zend_string_release(name);
    zend_string_release(key);
    return path;
}

static zend_string *compare(const place *wanted, const zend_string *path, uint32_t line, bool *is_stale)
{
    const tp_file *file = tp_file_find(tp_text_of_string(path));
    bool has_same_path = zend_string_equals_cstr(path, wanted->path.bytes, wanted->path.size);
    if (line == wanted->line && (file ? is_same_file(file, wanted) : has_same_path)) {
        return NULL;
    }
    *is_stale = file && file->is_borrowed;
    return zend_strpprintf(0,
                           "%s %.*s%s is other code on the server: the client has it at %.*s:%" PRIu32
                           ", and the server at %s:%" PRIu32 "%s",
                           wanted->is_class ? "class" : "function", (int)wanted->name.size, wanted->name.bytes,
                           wanted->is_class ? "" : "()", (int)wanted->path.size, wanted->path.bytes, wanted->line,
                           ZSTR_VAL(path), line, has_same_path ? ", from before that file changed" : "");
}

/* A name that is missing is left to PHP's own error, since the task may never need it. */
static zend_string *check(tp_cursor cursor, bool *is_complete, bool *is_stale)
{
    place file = read_place(&cursor);
    bool has_functions = tp_cursor_byte(&cursor);
    zend_string *problem = NULL;
    while (*cursor.at && !problem && !EG(exception)) {
        place wanted = read_place(&cursor);
        uint32_t line = 0;
        const zend_string *path = find_declaration(&wanted, &file, &line);
        *is_complete &= path != NULL;
        problem = path ? compare(&wanted, path, line, is_stale) : NULL;
    }
    /* The task may call a function by a name that it computes or is given, and nothing autoloads functions. */
    if (has_functions && !problem && !EG(exception)) {
        borrow(&file, tp_text_of(""));
    }
    return problem;
}

zend_string *tp_sources_enter(tp_text ids, bool *is_stale)
{
    zend_string *problem = NULL;
    current.ids = ids;
    current.checked = current.checked ? current.checked : zend_new_array(0);
    for (size_t at = 0; at < ids.size && !problem && !EG(exception); at += sizeof(uint64_t)) {
        uint64_t id = tp_cursor_handle_id(&(tp_cursor){(const uint8_t *)ids.bytes + at});
        zend_string *source = zend_hash_index_exists(current.checked, id) ? NULL : copy_source(at);
        bool is_complete = source != NULL;
        problem = source ? check((tp_cursor){(const uint8_t *)ZSTR_VAL(source)}, &is_complete, is_stale) : NULL;
        zend_tmp_string_release(source);
        if (zend_hash_num_elements(current.checked) == MOST_CHECKED) {
            zend_hash_clean(current.checked);
        }
        if (is_complete && !problem && !EG(exception)) {
            zend_hash_index_add_empty_element(current.checked, id);
        }
    }
    return problem;
}

void tp_sources_leave(void)
{
    current.ids = (tp_text){0};
}

void tp_sources_swap(tp_text *ids)
{
    tp_text running = current.ids;
    current.ids = *ids;
    *ids = running;
}

void tp_sources_end_request(void)
{
    tp_cache_clear(&written);
    if (current.checked) {
        zend_array_destroy(current.checked);
    }
    memset(&current, 0, sizeof(current));
}
