#include "code/classes.h"

#include "zend_inheritance.h"

#include "code/files.h"
#include "code/missing.h"

enum {
    NO_CLASS,
    NAMED,
    NAMED_WITH_ORIGINS,
    ANONYMOUS,
};

static _Thread_local struct {
    /* Stem => its keys, in the order of their compilation. */
    HashTable *keys;
    uint32_t scanned;
    /* Lowercase name => the compiler's key, for the classes of borrowed files that are still to be declared. */
    HashTable *borrowed;
} sites;

/* The stem of a key that the compiler generated. Empty for any other key. */
static tp_text stem_of(const zend_string *key)
{
    const char *end =
        memchr(ZSTR_VAL(key), '\0', ZSTR_LEN(key)) ? zend_memrchr(ZSTR_VAL(key), '$', ZSTR_LEN(key)) : NULL;
    return (tp_text){ZSTR_VAL(key), end ? (size_t)(end - ZSTR_VAL(key)) : 0};
}

uint32_t tp_first_user_class(void)
{
    uint32_t position = EG(persistent_classes_count);
    for (; position; position--) {
        const zval *entry = &EG(class_table)->arData[position - 1].val;
        if (!Z_ISUNDEF_P(entry) && Z_CE_P(entry)->type != ZEND_USER_CLASS) {
            break;
        }
    }
    return position;
}

static void scan_class_table(void)
{
    HashTable *classes = EG(class_table);
    for (sites.scanned = sites.scanned ? sites.scanned : tp_first_user_class(); sites.scanned < classes->nNumUsed;) {
        Bucket *entry = &classes->arData[sites.scanned++];
        tp_text stem = Z_ISUNDEF(entry->val) ? (tp_text){0} : stem_of(entry->key);
        if (!stem.size) {
            continue;
        }
        zval *keys = zend_hash_str_find(sites.keys, stem.bytes, stem.size);
        if (!keys) {
            zval empty;
            array_init(&empty);
            keys = zend_hash_str_add_new(sites.keys, stem.bytes, stem.size, &empty);
        }
        add_next_index_str(keys, zend_string_copy(entry->key));
    }
}

static HashTable *keys_with_stem(tp_text stem)
{
    sites.keys = sites.keys ? sites.keys : zend_new_array(0);
    scan_class_table();
    zval *keys = zend_hash_str_find(sites.keys, stem.bytes, stem.size);
    return keys ? Z_ARR_P(keys) : NULL;
}

void tp_class_site_write(tp_buffer *out, zend_string *key, const zend_string *file)
{
    HashTable *keys = keys_with_stem(stem_of(key));
    uint32_t ordinal = keys ? zend_hash_num_elements(keys) - 1 : 0;
    while (ordinal && !zend_string_equals(Z_STR_P(zend_hash_index_find(keys, ordinal)), key)) {
        ordinal--;
    }
    tp_buffer_put_string(out, file);
    tp_buffer_put_text(out, stem_of(key));
    tp_buffer_put_varint(out, ordinal);
}

zend_string *tp_class_site_read(tp_cursor *cursor, zend_string **problem)
{
    tp_text path = tp_cursor_text(cursor);
    tp_text stem = tp_cursor_text(cursor);
    uint64_t ordinal = tp_cursor_varint(cursor);
    zend_string *failure = NULL;
    HashTable *keys = keys_with_stem(stem);
    if (!keys && !EG(exception)) {
        tp_missing_catch_up();
        failure = tp_file_compile(tp_file_find_or_add(path));
        keys = keys_with_stem(stem);
    }
    if (keys) {
        /* If the sender included the file twice, it has each class twice, and so higher ordinals. */
        zend_tmp_string_release(failure);
        return zend_string_copy(Z_STR_P(zend_hash_index_find(keys, ordinal % zend_hash_num_elements(keys))));
    }
    if (!*problem) {
        *problem = zend_strpprintf(0, "a class in %.*s cannot be loaded: %s", (int)path.size, path.bytes,
                                   failure ? ZSTR_VAL(failure) : "it is declared already, or the file has changed");
    }
    zend_tmp_string_release(failure);
    return ZSTR_EMPTY_ALLOC();
}

static HashTable *keys_at(const zend_string *lowercase_name, const zend_string *file, uint32_t line)
{
    zend_string *stem = zend_strpprintf(0, "%c%s%s:%" PRIu32, '\0', ZSTR_VAL(lowercase_name), ZSTR_VAL(file), line);
    HashTable *keys = keys_with_stem(tp_text_of_string(stem));
    zend_string_release(stem);
    return keys;
}

uint32_t tp_class_variant(const Bucket *entry)
{
    const zend_class_entry *class = Z_PTR(entry->val);
    HashTable *keys = class->ce_flags & ZEND_ACC_TOP_LEVEL
                          ? NULL
                          : keys_at(entry->key, class->info.user.filename, class->info.user.line_start);
    uint32_t following = 0;
    for (uint32_t i = 0; keys && i < zend_hash_num_elements(keys); i++) {
        const zval *namesake = zend_hash_find(EG(class_table), Z_STR_P(zend_hash_index_find(keys, i)));
        following += namesake && namesake > &entry->val;
    }
    return following;
}

zend_string *tp_class_key_at(const zend_string *lowercase_name, const zend_string *file, uint32_t line,
                             uint32_t variant)
{
    HashTable *keys = keys_at(lowercase_name, file, line);
    uint32_t count = keys ? zend_hash_num_elements(keys) : 0;
    zend_string *key = count ? Z_STR_P(zend_hash_index_find(keys, count - 1 - variant % count)) : NULL;
    return key && zend_hash_exists(EG(class_table), key) ? key : NULL;
}

static const tp_file *file_of(const zend_class_entry *class)
{
    return class->type == ZEND_USER_CLASS ? zend_hash_find_ptr(tp_files(), class->info.user.filename) : NULL;
}

static bool needs_origin(const zend_class_entry *class)
{
    const tp_file *file = class ? file_of(class) : NULL;
    return file && tp_file_is_private(file);
}

/* Writes the origins of a class's parents, interfaces and traits before its own. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the class's ancestry, which the engine recursed over to link it */
static void write_origins(tp_buffer *out, const zend_class_entry *class, HashTable *listed)
{
    if (!needs_origin(class) || !zend_hash_add_empty_element(listed, class->name)) {
        return;
    }
    write_origins(out, class->parent, listed);
    for (uint32_t i = 0; i < class->num_interfaces; i++) {
        write_origins(out, class->interfaces[i], listed);
    }
    for (uint32_t i = 0; i < class->num_traits; i++) {
        write_origins(out, zend_hash_find_ptr(EG(class_table), class->trait_names[i].lc_name), listed);
    }
    const tp_file *file = file_of(class);
    tp_buffer_put_string(out, class->name);
    tp_buffer_put_string(out, file->path);
    tp_buffer_put_varint(out, class->info.user.line_start);
    TP_BUFFER_PUT_VALUE(out, file->stamp.hash);
}

void tp_class_write(tp_buffer *out, const zend_class_entry *class)
{
    if (!class) {
        tp_buffer_put_byte(out, NO_CLASS);
        return;
    }
    bool anonymous = class->ce_flags & ZEND_ACC_ANON_CLASS;
    bool has_origins = !anonymous && needs_origin(class);
    tp_buffer_put_byte(out, anonymous ? ANONYMOUS : has_origins ? NAMED_WITH_ORIGINS : NAMED);
    tp_buffer_put_text(out, tp_text_of(ZSTR_VAL(class->name)));
    if (anonymous) {
        zend_string *key = zend_string_tolower(class->name);
        tp_class_site_write(out, key, class->info.user.filename);
        zend_string_release(key);
    } else if (has_origins) {
        HashTable *listed = zend_new_array(0);
        write_origins(out, class, listed);
        tp_buffer_put_varint(out, 0);
        zend_array_destroy(listed);
    }
}

static zend_class_entry *read_anonymous(tp_cursor *cursor, zend_string **problem)
{
    zend_string *key = tp_class_site_read(cursor, problem);
    zend_class_entry *class = zend_hash_find_ptr(EG(class_table), key);
    if (class && !(class->ce_flags & ZEND_ACC_LINKED)) {
        class = EG(exception) ? NULL : zend_do_link_class(class, NULL, key);
    }
    zend_string_release(key);
    return class;
}

typedef struct {
    tp_text name, path;
    uint32_t line;
    uint64_t hash;
} origin;

static bool read_origin(tp_cursor *cursor, origin *read)
{
    read->name = tp_cursor_text(cursor);
    if (read->name.size) {
        read->path = tp_cursor_text(cursor);
        read->line = (uint32_t)tp_cursor_varint(cursor);
        TP_CURSOR_READ_VALUE(cursor, read->hash);
    }
    return read->name.size != 0;
}

static void declare_quietly(tp_file *file, zend_string *lowercase_name, zend_string *key)
{
    /* The sender has already reported the deprecations that linking raises. */
    int reporting = EG(error_reporting);
    EG(error_reporting) &= ~E_DEPRECATED;
    tp_file_declare_class(file, lowercase_name, key);
    EG(error_reporting) = reporting;
}

/* Lists a borrowed file's classes that only running it would declare, because the borrowed class may use them. */
static void note_undeclared_classes(uint32_t position)
{
    for (; position < EG(class_table)->nNumUsed; position++) {
        const Bucket *entry = &EG(class_table)->arData[position];
        const zend_class_entry *class = Z_ISUNDEF(entry->val) ? NULL : Z_PTR(entry->val);
        if (class && ZSTR_VAL(entry->key)[0] == '\0' && (class->ce_flags & ZEND_ACC_TOP_LEVEL)) {
            zval key;
            zend_string *name = zend_string_tolower(class->name);
            ZVAL_STR_COPY(&key, entry->key);
            sites.borrowed = sites.borrowed ? sites.borrowed : zend_new_array(0);
            zend_hash_update(sites.borrowed, name, &key);
            zend_string_release(name);
        }
    }
}

zend_class_entry *tp_class_declare_borrowed(zend_string *lowercase_name)
{
    const zval *key = sites.borrowed ? zend_hash_find(sites.borrowed, lowercase_name) : NULL;
    const zend_class_entry *class = key ? zend_hash_find_ptr(EG(class_table), Z_STR_P(key)) : NULL;
    tp_file *file = class ? tp_file_find(tp_text_of_string(class->info.user.filename)) : NULL;
    if (!file || !file->is_borrowed || EG(exception) || zend_hash_exists(EG(class_table), lowercase_name)) {
        return NULL;
    }
    declare_quietly(file, lowercase_name, Z_STR_P(key));
    return EG(exception) ? NULL : zend_hash_find_ptr(EG(class_table), lowercase_name);
}

zend_string *tp_classes_borrow_file(tp_file *file)
{
    uint32_t first_new_class = EG(class_table)->nNumUsed;
    zend_string *problem = tp_file_compile(file);
    note_undeclared_classes(first_new_class);
    return problem;
}

/* Returns the reason for a failure, or null on success. */
static zend_string *borrow_class(const origin *wanted, zend_string *name)
{
    bool is_new = !tp_file_find(wanted->path);
    tp_file *file = tp_file_find_or_add(wanted->path);
    if (!file) {
        return zend_strpprintf(0, "its file %.*s is gone", (int)wanted->path.size, wanted->path.bytes);
    }
    file->is_borrowed |= is_new;
    if (file->is_borrowed && !file->compiled) {
        file->stamp.hash = wanted->hash;
    }
    zend_string *problem = tp_classes_borrow_file(file);
    zend_string *key = zend_string_tolower(name);
    zend_string *compiled_key =
        problem || zend_hash_exists(EG(class_table), key) ? NULL : tp_class_key_at(key, file->path, wanted->line, 0);
    if (compiled_key) {
        declare_quietly(file, key, compiled_key);
    }
    zend_string_release(key);
    return problem;
}

static zend_string *borrow_classes(tp_cursor origins)
{
    zend_string *problem = NULL;
    for (origin next; !problem && !EG(exception) && read_origin(&origins, &next);) {
        zend_string *name = tp_string_of_text(next.name);
        if (!zend_lookup_class(name) && !EG(exception)) {
            problem = borrow_class(&next, name);
        }
        zend_string_release(name);
    }
    return problem;
}

/* `origins` may be null. */
static zend_class_entry *find_named(tp_text text, const tp_cursor *origins, zend_string **problem)
{
    zend_string *name = tp_string_of_text(text);
    zend_string *failure = NULL;
    zend_class_entry *class = EG(exception) ? NULL : zend_lookup_class(name);
    if (!class && origins) {
        failure = borrow_classes(*origins);
        class = EG(exception) ? NULL : zend_lookup_class_ex(name, NULL, ZEND_FETCH_CLASS_NO_AUTOLOAD);
    }
    if (!class && !*problem) {
        const char *reason = failure ? ZSTR_VAL(failure) : tp_missing_reason(text);
        *problem = zend_strpprintf(0, "class %s cannot be loaded on this side%s%s", ZSTR_VAL(name), *reason ? ": " : "",
                                   reason);
    }
    zend_tmp_string_release(failure);
    zend_string_release(name);
    return class;
}

static zend_class_entry *read_class(tp_cursor *cursor, zend_string **problem, tp_text *name, bool uses_origins)
{
    uint8_t kind = tp_cursor_byte(cursor);
    if (kind == NO_CLASS) {
        return NULL;
    }
    tp_text text = tp_cursor_text(cursor);
    if (name) {
        *name = text;
    }
    if (kind == ANONYMOUS) {
        return read_anonymous(cursor, problem);
    }
    tp_cursor origins = *cursor;
    for (origin skipped; kind == NAMED_WITH_ORIGINS && read_origin(cursor, &skipped);) {
    }
    return find_named(text, kind == NAMED_WITH_ORIGINS && uses_origins ? &origins : NULL, problem);
}

zend_class_entry *tp_class_read(tp_cursor *cursor, zend_string **problem, tp_text *name)
{
    return read_class(cursor, problem, name, true);
}

zend_class_entry *tp_class_read_without_origins(tp_cursor *cursor, zend_string **problem, tp_text *name)
{
    return read_class(cursor, problem, name, false);
}

void tp_classes_end_request(void)
{
    if (sites.keys) {
        zend_array_destroy(sites.keys);
    }
    if (sites.borrowed) {
        zend_array_destroy(sites.borrowed);
    }
    memset(&sites, 0, sizeof(sites));
}
