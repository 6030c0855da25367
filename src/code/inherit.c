/* The worker's side of manifest.h: declares the submitter's functions and classes. */
#include "code/manifest.h"

#include "code/classes.h"
#include "code/files.h"
#include "code/missing.h"
#include "code/source.h"

#define COMPOSER_MARK "/composer/autoload_real.php"

typedef struct {
    tp_text key, name, file;
    uint32_t line, variant;
} declaration;

static zend_class_entry *(*next_autoload)(zend_string *name, zend_string *lowercase_name);

static _Thread_local struct {
    /* Lowercase name => its record in a manifest. */
    HashTable *classes;
    bool marks_included, aliases_due;
} inherited;

static bool read_declaration(tp_cursor *cursor, declaration *read)
{
    read->key = tp_cursor_text(cursor);
    if (read->key.size) {
        read->name = tp_cursor_text(cursor);
        read->file = tp_cursor_text(cursor);
        read->line = (uint32_t)tp_cursor_varint(cursor);
        read->variant = (uint32_t)tp_cursor_varint(cursor);
    }
    return read->key.size != 0;
}

static void mark_included(const tp_file *file)
{
    if (inherited.marks_included && file->inherited && (file->compiled || !file->stamp.autoloaded)) {
        zend_hash_add_empty_element(&EG(included_files), file->path);
    }
}

void tp_manifest_mark_files_included(void)
{
    const tp_file *file = NULL;
    inherited.marks_included = true;
    ZEND_HASH_FOREACH_PTR (tp_files(), file) {
        mark_included(file);
    }
    ZEND_HASH_FOREACH_END();
}

static bool compile_for(const declaration *wanted, tp_file *file)
{
    zend_string *problem = tp_file_compile(file);
    if (problem) {
        tp_missing_note(wanted->key, problem);
    } else {
        mark_included(file);
    }
    return !problem;
}

/* The variant only breaks ties, because the two sides may have optimized the function differently. */
static zend_op_array *find_conditional_function(const declaration *wanted, tp_file *file, const zend_string *key)
{
    zend_op_array *found = NULL;
    zend_op_array *function = NULL;
    for (uint32_t i = 0; (function = tp_file_nested_at(file, wanted->line, i)); i++) {
        if (zend_string_equals_ci(function->function_name, key) &&
            (!found || tp_function_variant(function) == wanted->variant)) {
            found = function;
        }
    }
    return found;
}

static void declare_function(const declaration *wanted)
{
    tp_file *file = tp_file_find(wanted->file);
    zend_string *key = tp_string_of_text(wanted->key);
    if (!zend_hash_exists(EG(function_table), key) && compile_for(wanted, file) &&
        !zend_hash_exists(EG(function_table), key)) {
        zend_op_array *function = find_conditional_function(wanted, file, key);
        if (function) {
            tp_file_declare_function(file, key, function);
        } else {
            tp_missing_note(wanted->key,
                            zend_strpprintf(0, "%s was edited after it declared this function", ZSTR_VAL(file->path)));
        }
    }
    zend_string_release(key);
}

static zend_class_entry *linked_class(zend_string *key)
{
    zend_class_entry *class = zend_hash_find_ptr(EG(class_table), key);
    return class && (class->ce_flags & ZEND_ACC_LINKED) ? class : NULL;
}

static zend_class_entry *declare_alias(const declaration *wanted)
{
    zend_string *problem = NULL;
    zend_class_entry *class = tp_class_read(&(tp_cursor){(const uint8_t *)wanted->name.bytes}, &problem, NULL);
    if (problem) {
        tp_missing_note(wanted->key, problem);
    }
    if (class && !zend_hash_str_exists(EG(class_table), wanted->key.bytes, wanted->key.size)) {
        zend_register_class_alias_ex(wanted->key.bytes, wanted->key.size, class, false);
    }
    return class;
}

static bool is_alias(const declaration *class)
{
    return zend_binary_strcasecmp(class->name.bytes, class->name.size, class->key.bytes, class->key.size) != 0;
}

static zend_class_entry *declare_class(const declaration *wanted, zend_string *key)
{
    if (is_alias(wanted)) {
        return declare_alias(wanted);
    }
    tp_file *file = tp_file_find(wanted->file);
    if (compile_for(wanted, file) && !zend_hash_exists(EG(class_table), key)) {
        zend_string *compiled_key = tp_class_key_at(key, file->path, wanted->line, wanted->variant);
        if (compiled_key) {
            /* The submitter has already reported the deprecations that linking raises. */
            int reporting = EG(error_reporting);
            EG(error_reporting) &= ~E_DEPRECATED;
            tp_file_declare_class(file, key, compiled_key);
            EG(error_reporting) = reporting;
        }
    }
    return linked_class(key);
}

static bool find_class(zend_string *key, declaration *found)
{
    tp_cursor cursor = {zend_hash_find_ptr(inherited.classes, key)};
    return cursor.at && read_declaration(&cursor, found);
}

/* A file that the submitter autoloaded is autoloaded here too, because its top level may set up its class. */
static zend_class_entry *inherit_class(const declaration *wanted, zend_string *name, zend_string *key)
{
    tp_file *file = tp_file_find(wanted->file);
    if (!file || (file->stamp.autoloaded && !file->compiled)) {
        zend_string *problem = file ? tp_file_check(file) : NULL;
        if (problem) {
            tp_missing_note(wanted->key, problem);
        }
        /* After a deploy has removed the old release, the autoloaders may find the class in the new one. */
        if (problem && !tp_file_is_gone(file)) {
            return NULL;
        }
        zend_class_entry *class = next_autoload(name, key);
        if (class || EG(exception)) {
            return class;
        }
    }
    return declare_class(wanted, key);
}

static zend_class_entry *load_class(zend_string *name, zend_string *key)
{
    declaration wanted;
    if (!inherited.classes) {
        return next_autoload(name, key);
    }
    if (!find_class(key, &wanted)) {
        tp_missing_catch_up();
        zend_class_entry *class = linked_class(key);
        if (class || !find_class(key, &wanted)) {
            return class ? class : next_autoload(name, key);
        }
    }
    return inherit_class(&wanted, name, key);
}

static zend_class_entry *on_autoload(zend_string *name, zend_string *key)
{
    zend_class_entry *class = load_class(name, key);
    class = class ? class : tp_class_declare_borrowed(key);
    return class ? class : tp_sources_find_class(key);
}

/* Composer's start-up code sets static state that its loader needs, and runs the packages' "files". */
static void start_composer(const tp_file *mark)
{
    int folder_size = (int)(ZSTR_LEN(mark->path) - strlen(COMPOSER_MARK));
    zend_string *path = zend_strpprintf(0, "%.*s/autoload.php", folder_size, ZSTR_VAL(mark->path));
    const tp_file *file = zend_hash_find_ptr(tp_files(), path);
    bool is_due = file && !zend_hash_exists(&EG(included_files), mark->path);
    zend_string_release(path);
    if (is_due && !EG(exception)) {
        tp_file_run(file->path);
    }
}

static bool is_composer_mark(tp_text path)
{
    size_t size = strlen(COMPOSER_MARK);
    return path.size > size && memcmp(path.bytes + path.size - size, COMPOSER_MARK, size) == 0;
}

static void visit_files(tp_cursor *cursor, void (*visit)(const tp_file *file))
{
    for (tp_text path; (path = tp_cursor_text(cursor)).size;) {
        tp_file_stamp stamp;
        TP_CURSOR_READ_VALUE(cursor, stamp);
        tp_file *file = tp_file_inherit(path, &stamp);
        if (visit) {
            visit(file);
        }
    }
}

static void start_if_composer(const tp_file *file)
{
    if (is_composer_mark(tp_text_of_string(file->path))) {
        start_composer(file);
    }
}

/* Type checks, instanceof and catch never autoload, so an alias cannot wait to be asked for. */
void tp_manifest_declare_aliases(void)
{
    for (uint32_t i = 0;
         inherited.classes && inherited.aliases_due && i < inherited.classes->nNumUsed && !EG(exception); i++) {
        declaration class;
        if (read_declaration(&(tp_cursor){Z_PTR(inherited.classes->arData[i].val)}, &class) && is_alias(&class)) {
            declare_alias(&class);
        }
    }
    inherited.aliases_due = false;
}

/* class_exists($name, false) and the like do not autoload, so an inherited class is declared before they look. */
static void load_if_inherited(zend_execute_data *execute_data)
{
    const zval *name = ZEND_CALL_ARG(execute_data, 1);
    if (!inherited.classes || ZEND_NUM_ARGS() < 2 || Z_TYPE_P(name) != IS_STRING) {
        return;
    }
    size_t skipped = Z_STRVAL_P(name)[0] == '\\';

    const uint8_t *record =
        zend_hash_str_find_ptr_lc(inherited.classes, Z_STRVAL_P(name) + skipped, Z_STRLEN_P(name) - skipped);
    declaration class;
    if (record && read_declaration(&(tp_cursor){record}, &class) && tp_file_find(class.file)) {
        zend_lookup_class(Z_STR_P(name));
    }
}

#define EXISTENCE_CHECKS(X) X(class_exists) X(interface_exists) X(trait_exists) X(enum_exists)
#define DEFINE_CHECK(name)                                                                                             \
    static zif_handler original_##name;                                                                                \
    static ZEND_NAMED_FUNCTION(inheriting_##name)                                                                      \
    {                                                                                                                  \
        load_if_inherited(execute_data);                                                                               \
        original_##name(INTERNAL_FUNCTION_PARAM_PASSTHRU);                                                             \
    }
#define INSTALL_CHECK(name) original_##name = tp_replace_builtin(#name, inheriting_##name);

EXISTENCE_CHECKS(DEFINE_CHECK)

void tp_inherit_wrap_builtins(void)
{
    EXISTENCE_CHECKS(INSTALL_CHECK)
}

/*
 * Compiles the files that the submitter required, because code may use their classes without autoloading them, as when
 * the compiler binds a subclass early.
 */
static void compile_required_classes(tp_cursor classes)
{
    for (declaration next; !EG(exception) && read_declaration(&classes, &next);) {
        tp_file *file = tp_file_find(next.file);
        if (file && !file->compiled && !file->stamp.autoloaded) {
            compile_for(&next, file);
        }
    }
}

void tp_manifest_apply(tp_cursor *cursor)
{
    const tp_cursor files = *cursor;
    declaration next;
    inherited.classes = inherited.classes ? inherited.classes : zend_new_array(0);
    visit_files(cursor, NULL);
    const tp_cursor classes = *cursor;
    for (const uint8_t *record = cursor->at; read_declaration(cursor, &next); record = cursor->at) {
        zend_hash_str_update_ptr(inherited.classes, next.key.bytes, next.key.size, (void *)record);
        inherited.aliases_due |= is_alias(&next);
    }
    visit_files(&(tp_cursor){files.at}, start_if_composer);
    visit_files(&(tp_cursor){files.at}, mark_included);
    compile_required_classes(classes);
    while (read_declaration(cursor, &next)) {
        if (!EG(exception)) {
            declare_function(&next);
        }
    }
}

void tp_inherit_startup(void)
{
    next_autoload = zend_autoload;
    zend_autoload = on_autoload;
}

void tp_inherit_shutdown(void)
{
    if (zend_autoload == on_autoload) {
        zend_autoload = next_autoload;
    }
}

void tp_inherit_end_request(void)
{
    if (inherited.classes) {
        zend_array_destroy(inherited.classes);
    }
    memset(&inherited, 0, sizeof(inherited));
}
