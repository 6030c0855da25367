/* The submitter's side of manifest.h. Each list of records ends with an empty name. */
#include "code/manifest.h"

#include "zend_observer.h"

#include "code/classes.h"
#include "code/files.h"

static _Thread_local struct {
    uint64_t links;
    uint32_t functions_seen, classes_seen;
    /* Path => the hash that was written. */
    HashTable *files_written;
    /* Class table positions that held a class not yet declared. Declaring renames the entry in place. */
    HashTable *undeclared;
    /* Function table positions that held a function of a borrowed file. */
    HashTable *borrowed_functions;
} written;

static void on_class_linked(zend_class_entry *class, zend_string *name)
{
    (void)class;
    (void)name;
    written.links++;
}

void tp_manifest_register_observer(void)
{
    zend_observer_class_linked_register(on_class_linked);
}

uint64_t tp_manifest_version(void)
{
    return written.links + tp_files_version() + EG(function_table)->nNumUsed + EG(class_table)->nNumUsed +
           EG(zend_constants)->nNumUsed;
}

static void write_files(tp_buffer *out)
{
    const tp_file *file = NULL;
    ZEND_HASH_FOREACH_PTR (tp_files(), file) {
        if (file->is_borrowed) {
            continue;
        }
        zval *hash = zend_hash_lookup(written.files_written, file->path);
        if (Z_TYPE_P(hash) == IS_NULL || (uint64_t)Z_LVAL_P(hash) != file->stamp.hash) {
            ZVAL_LONG(hash, (zend_long)file->stamp.hash);
            tp_buffer_put_string(out, file->path);
            TP_BUFFER_PUT_VALUE(out, file->stamp);
        }
    }
    ZEND_HASH_FOREACH_END();
    tp_buffer_put_varint(out, 0);
}

static void write_declaration(tp_buffer *out, const zend_string *key, tp_text name, const zend_string *file,
                              uint32_t line, uint32_t variant)
{
    tp_buffer_put_string(out, key);
    tp_buffer_put_text(out, name);
    tp_buffer_put_string(out, file);
    tp_buffer_put_varint(out, line);
    tp_buffer_put_varint(out, variant);
}

uint32_t tp_function_variant(const zend_op_array *function)
{
    if (function->fn_flags & ZEND_ACC_TOP_LEVEL) {
        return 0;
    }
    zend_ulong hash = function->num_args;
    for (uint32_t i = 0; i < function->last; i++) {
        hash = hash * 33 + function->opcodes[i].opcode;
    }
    for (uint32_t i = 0; i < (uint32_t)function->last_literal; i++) {
        const zval *literal = &function->literals[i];
        hash = hash * 33 + Z_TYPE_P(literal);
        if (Z_TYPE_P(literal) == IS_STRING) {
            hash += zend_hash_func(Z_STRVAL_P(literal), strlen(Z_STRVAL_P(literal)));
        } else if (Z_TYPE_P(literal) == IS_LONG || Z_TYPE_P(literal) == IS_DOUBLE) {
            hash += (zend_ulong)Z_LVAL_P(literal);
        }
    }
    return (uint32_t)(hash ^ ((uint64_t)hash >> 32));
}

static bool is_borrowed(const zend_string *path)
{
    const tp_file *file = tp_file_find(tp_text_of_string(path));
    return file && file->is_borrowed;
}

/* Returns false if the entry cannot be written yet, and must be tried again for the next manifest. */
static bool write_function_at(tp_buffer *out, zend_ulong position)
{
    const Bucket *entry = &EG(function_table)->arData[position];
    const zend_op_array *function =
        position >= EG(function_table)->nNumUsed || Z_ISUNDEF(entry->val) ? NULL : Z_PTR(entry->val);
    if (!function || function->type != ZEND_USER_FUNCTION) {
        return true;
    }
    if (is_borrowed(function->filename)) {
        return false;
    }
    write_declaration(out, entry->key, tp_text_of_string(function->function_name), function->filename,
                      function->line_start, tp_function_variant(function));
    return true;
}

/* Writes the table's entries from `*seen` on, and those that were put off before. */
static void write_table(tp_buffer *out, const HashTable *table, uint32_t *seen, HashTable *deferred,
                        bool (*write_at)(tp_buffer *, zend_ulong))
{
    zend_ulong position = 0;
    ZEND_HASH_FOREACH_NUM_KEY (deferred, position) {
        if (write_at(out, position)) {
            zend_hash_index_del(deferred, position);
        }
    }
    ZEND_HASH_FOREACH_END();
    for (; *seen < table->nNumUsed; ++*seen) {
        if (!write_at(out, *seen)) {
            zend_hash_index_add_empty_element(deferred, *seen);
        }
    }
    tp_buffer_put_varint(out, 0);
}

/* An alias's record has its class as tp_class_write() gives it, instead of a name, since the class may be anonymous. */
static void write_alias(tp_buffer *out, const Bucket *entry)
{
    tp_buffer class = tp_buffer_empty(TP_MEM_CODE);
    tp_class_write(&class, Z_PTR(entry->val));
    write_declaration(out, entry->key, (tp_text){(const char *)class.bytes, class.size}, ZSTR_EMPTY_ALLOC(), 0, 0);
    out->failed |= class.failed;
    tp_buffer_free(&class);
}

/* Returns false if the entry cannot be written yet, and must be tried again for the next manifest. */
static bool write_class_at(tp_buffer *out, zend_ulong position)
{
    const Bucket *entry = &EG(class_table)->arData[position];
    if (position >= EG(class_table)->nNumUsed || Z_ISUNDEF(entry->val)) {
        return true;
    }
    if (Z_TYPE(entry->val) == IS_ALIAS_PTR) {
        write_alias(out, entry);
        return true;
    }
    const zend_class_entry *class = Z_PTR(entry->val);
    if (class->ce_flags & ZEND_ACC_ANON_CLASS) {
        return true;
    }
    if (ZSTR_VAL(entry->key)[0] == '\0' || !(class->ce_flags & ZEND_ACC_LINKED)) {
        return false;
    }
    bool is_user = class->type == ZEND_USER_CLASS;
    if (is_user && is_borrowed(class->info.user.filename)) {
        return false;
    }
    write_declaration(out, entry->key, tp_text_of_string(class->name),
                      is_user ? class->info.user.filename : ZSTR_EMPTY_ALLOC(),
                      is_user ? class->info.user.line_start : 0, is_user ? tp_class_variant(entry) : 0);
    return true;
}

/* A worker process has not run opcache.preload, so those declarations are listed as any others are. */
static void begin_at_preloaded(void)
{
    written.classes_seen = tp_first_user_class();
    for (uint32_t i = written.classes_seen; i < EG(persistent_classes_count); i++) {
        const zval *entry = &EG(class_table)->arData[i].val;
        if (!Z_ISUNDEF_P(entry) && Z_CE_P(entry)->type == ZEND_USER_CLASS) {
            tp_file_add_preloaded(Z_CE_P(entry)->info.user.filename);
        }
    }
    for (written.functions_seen = EG(persistent_functions_count); written.functions_seen; written.functions_seen--) {
        const zval *entry = &EG(function_table)->arData[written.functions_seen - 1].val;
        if (Z_ISUNDEF_P(entry) || Z_FUNC_P(entry)->type != ZEND_USER_FUNCTION) {
            break;
        }
        tp_file_add_preloaded(Z_FUNC_P(entry)->op_array.filename);
    }
}

void tp_manifest_write(tp_buffer *out)
{
    if (!written.files_written) {
        written.files_written = zend_new_array(0);
        written.undeclared = zend_new_array(0);
        written.borrowed_functions = zend_new_array(0);
        begin_at_preloaded();
    }
    write_files(out);
    write_table(out, EG(class_table), &written.classes_seen, written.undeclared, write_class_at);
    write_table(out, EG(function_table), &written.functions_seen, written.borrowed_functions, write_function_at);
}

void tp_manifest_end_request(void)
{
    if (written.files_written) {
        zend_array_destroy(written.files_written);
        zend_array_destroy(written.undeclared);
        zend_array_destroy(written.borrowed_functions);
    }
    memset(&written, 0, sizeof(written));
}
