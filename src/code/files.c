#include "code/files.h"

#include "ext/standard/file.h"
#include "zend_observer.h"

#include "base/clock.h"

static zend_op_array *(*next_compile_file)(zend_file_handle *handle, int type);

void (*tp_before_opening_file)(const zend_string *path);

static _Thread_local struct {
    HashTable *table;
    uint64_t version;
    bool is_worker, has_unrun;
} files;

static void free_code(zend_op_array **code)
{
    if (*code) {
        destroy_op_array(*code);
        efree(*code);
        *code = NULL;
    }
}

static void free_table(HashTable **table)
{
    if (*table) {
        zend_array_destroy(*table);
        *table = NULL;
    }
}

static void forget_compilation(tp_file *file)
{
    file->compiled = false;
    free_code(&file->unrun);
    free_code(&file->top_level);
    free_table(&file->declared_classes);
    free_table(&file->declared_functions);
    free_table(&file->nested);
}

static void free_file(zval *entry)
{
    tp_file *file = Z_PTR_P(entry);
    forget_compilation(file);
    zend_string_release(file->path);
    efree(file);
}

static tp_file *add_file(tp_text path)
{
    tp_file *file = ecalloc(1, sizeof(*file));
    file->path = tp_string_of_text(path);
    files.version++;
    return zend_hash_add_new_ptr(files.table, file->path, file);
}

static uint64_t hash_of(const zend_file_handle *handle)
{
    return handle->buf ? zend_hash_func(handle->buf, handle->len) : 0;
}

static void keep_top_level(tp_file *file, const zend_op_array *code)
{
    file->compiled = true;
    if (!files.is_worker || !code->num_dynamic_func_defs) {
        return;
    }
    file->top_level = emalloc(sizeof(*code));
    *file->top_level = *code;
    ZEND_MAP_PTR_INIT(file->top_level->run_time_cache, NULL);
    if (code->refcount) {
        ++*code->refcount;
    }
}

static void end_borrowing(tp_file *file)
{
    files.version += file->is_borrowed;
    file->is_borrowed = false;
}

static void record(const zend_file_handle *handle, const zend_op_array *code)
{
    uint64_t hash = hash_of(handle);
    tp_file *file = zend_hash_find_ptr(files.table, code->filename);
    bool is_new = !file || (hash && file->stamp.hash && hash != file->stamp.hash);
    if (is_new) {
        file = file ? file : add_file(tp_text_of_string(code->filename));
        forget_compilation(file);
        file->stamp.hash = hash;
        file->stamp.loaded_at = tp_calendar_now();
        file->stamp.autoloaded = tp_is_autoloading();
        files.version++;
    }
    end_borrowing(file);
    if (!file->compiled) {
        keep_top_level(file, code);
    }
}

/* Removes what we declared for the file, because its top level is about to run and will declare the same names. */
static void undeclare(tp_file *file)
{
    zend_string *name = NULL;
    zval *key = NULL;
    if (file->declared_classes) {
        ZEND_HASH_FOREACH_STR_KEY_VAL (file->declared_classes, name, key) {
            zend_hash_set_bucket_key(EG(class_table), (Bucket *)zend_hash_find(EG(class_table), name), Z_STR_P(key));
        }
        ZEND_HASH_FOREACH_END();
    }
    if (file->declared_functions) {
        ZEND_HASH_FOREACH_STR_KEY (file->declared_functions, name) {
            zend_function *function = zend_hash_find_ptr(EG(function_table), name);
            zend_destroy_static_vars(&function->op_array);
            zend_hash_del(EG(function_table), name);
        }
        ZEND_HASH_FOREACH_END();
    }
    free_table(&file->declared_classes);
    free_table(&file->declared_functions);
}

static zend_op_array *take_unrun(const zend_file_handle *handle)
{
    zend_string *path =
        handle->opened_path ? zend_string_copy(handle->opened_path) : zend_resolve_path(handle->filename);
    tp_file *file = path ? zend_hash_find_ptr(files.table, path) : NULL;
    zend_op_array *code = file ? file->unrun : NULL;
    if (code) {
        file->unrun = NULL;
        end_borrowing(file);
        undeclare(file);
        zend_hash_add_empty_element(&EG(included_files), path);
    }
    zend_tmp_string_release(path);
    return code;
}

static zend_op_array *on_compile_file(zend_file_handle *handle, int type)
{
    zend_op_array *code = files.table && files.has_unrun && handle->filename ? take_unrun(handle) : NULL;
    if (!code && (code = next_compile_file(handle, type)) && files.table) {
        record(handle, code);
    }
    return code;
}

void tp_files_startup(void)
{
    next_compile_file = zend_compile_file;
    zend_compile_file = on_compile_file;
}

void tp_files_shutdown(void)
{
    if (zend_compile_file == on_compile_file) {
        zend_compile_file = next_compile_file;
    }
}

void tp_files_begin_request(bool is_worker)
{
    ALLOC_HASHTABLE(files.table);
    zend_hash_init(files.table, 8, NULL, free_file, false);
    files.is_worker = is_worker;
    files.has_unrun = false;
}

void tp_files_end_request(void)
{
    HashTable *table = files.table;
    files.table = NULL;
    if (table) {
        zend_hash_destroy(table);
        FREE_HASHTABLE(table);
    }
}

HashTable *tp_files(void)
{
    return files.table;
}

uint64_t tp_files_version(void)
{
    return files.version;
}

tp_file *tp_file_find(tp_text path)
{
    return zend_hash_str_find_ptr(files.table, path.bytes, path.size);
}

bool tp_file_is_private(const tp_file *file)
{
    return file->is_borrowed || (files.is_worker && !file->inherited);
}

tp_file *tp_file_inherit(tp_text path, const tp_file_stamp *stamp)
{
    tp_file *file = tp_file_find(path);
    if (file && file->inherited && file->stamp.hash && stamp->hash && file->stamp.hash != stamp->hash) {
        forget_compilation(file);
    }
    file = file ? file : add_file(path);
    file->inherited = true;
    end_borrowing(file);
    if (!file->compiled) {
        file->stamp = *stamp;
    }
    return file;
}

static bool modification_time(const zend_string *path, tp_time *time)
{
    php_stream_statbuf status;
    if (php_stream_stat_path_ex(ZSTR_VAL(path), PHP_STREAM_URL_STAT_QUIET, &status, NULL) != 0) {
        return false;
    }
    *time = (tp_time)status.sb.st_mtime * TP_SECOND;
    return true;
}

bool tp_file_is_gone(const tp_file *file)
{
    tp_time modified = 0;
    return !modification_time(file->path, &modified);
}

/* Adds a file whose loading we did not see. It has no stamp to check, and a worker compiles it only on demand. */
static tp_file *add_unseen_file(tp_text path)
{
    tp_file *file = add_file(path);
    file->stamp = (tp_file_stamp){.loaded_at = TP_NEVER, .autoloaded = true};
    return file;
}

void tp_file_add_preloaded(const zend_string *path)
{
    if (!tp_file_find(tp_text_of_string(path))) {
        add_unseen_file(tp_text_of_string(path));
    }
}

tp_file *tp_file_find_or_add(tp_text path)
{
    tp_file *file = tp_file_find(path);
    zend_string *name = tp_string_of_text(path);
    tp_time modified = 0;
    if (!file && modification_time(name, &modified)) {
        file = add_unseen_file(path);
    }
    zend_string_release(name);
    return file;
}

static zend_string *open_unchanged(tp_file *file, zend_file_handle *handle)
{
    tp_time modified = 0;
    char *contents = NULL;
    size_t size = 0;
    zend_stream_init_filename_ex(handle, file->path);
    if (!modification_time(file->path, &modified) || zend_stream_fixup(handle, &contents, &size) != SUCCESS) {
        return zend_strpprintf(0, "%s cannot be read: it is no file, or was changed or removed after it was loaded",
                               ZSTR_VAL(file->path));
    }
    if (file->stamp.hash ? hash_of(handle) != file->stamp.hash : modified > file->stamp.loaded_at) {
        return zend_strpprintf(0, "%s was edited after it was loaded, and its code has changed on disk",
                               ZSTR_VAL(file->path));
    }
    return NULL;
}

static bool is_url(const zend_string *path)
{
    return strstr(ZSTR_VAL(path), "://") != NULL;
}

/*
 * A program can replace the wrapper for plain files with one that rewrites code. The file may have been loaded before
 * that, so it is tried without the program's wrappers first.
 */
static zend_string *open_as_loaded(tp_file *file, zend_file_handle *handle)
{
    if (!is_url(file->path)) {
        HashTable *wrappers = FG(stream_wrappers);
        FG(stream_wrappers) = NULL;
        zend_string *problem = open_unchanged(file, handle);
        FG(stream_wrappers) = wrappers;
        if (!problem) {
            return NULL;
        }
        zend_string_release(problem);
        zend_destroy_file_handle(handle);
    }
    tp_before_opening_file(file->path);
    return open_unchanged(file, handle);
}

/* Returns the name of a top-level function in `node` that exists already, or null. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the file's blocks, which the compiler recurses over too */
static zend_string *find_taken_function(zend_ast *node, zend_string **space)
{
    zend_string *name = NULL;
    if (node && node->kind == ZEND_AST_STMT_LIST) {
        const zend_ast_list *statements = zend_ast_get_list(node);
        for (uint32_t i = 0; !name && i < statements->children; i++) {
            name = find_taken_function(statements->child[i], space);
        }
    } else if (node && node->kind == ZEND_AST_NAMESPACE) {
        *space = node->child[0] ? zend_ast_get_str(node->child[0]) : NULL;
        name = find_taken_function(node->child[1], space);
    } else if (node && node->kind == ZEND_AST_FUNC_DECL) {
        name = zend_strpprintf(0, "%s%s%s", *space ? ZSTR_VAL(*space) : "", *space ? "\\" : "",
                               ZSTR_VAL(((zend_ast_decl *)node)->name));
        if (!zend_hash_find_ptr_lc(EG(function_table), name)) {
            zend_string_release(name);
            name = NULL;
        }
    }
    return name;
}

/* Compiling a file that redeclares a function is a fatal error, which a task's result must not cause. */
static zend_string *check_functions(const tp_file *file, const zend_file_handle *handle)
{
    zend_arena *arena = NULL;
    zend_string *space = NULL;
    zend_string *source = zend_string_init(handle->buf, handle->len, false);
    zend_ast *tree = zend_compile_string_to_ast(source, &arena, file->path);
    zend_string_release(source);
    if (!tree) {
        zend_clear_exception();
        return NULL;
    }
    zend_string *name = find_taken_function(tree, &space);
    zend_string *problem = name ? zend_strpprintf(0, "%s declares the function %s(), which this side has already",
                                                  ZSTR_VAL(file->path), ZSTR_VAL(name))
                                : NULL;
    zend_tmp_string_release(name);
    zend_ast_destroy(tree);
    zend_arena_destroy(arena);
    return problem;
}

static zend_string *compile_unrun(tp_file *file, zend_file_handle *handle)
{
    bool was_included = zend_hash_exists(&EG(included_files), file->path);
    bool skipped_shebang = CG(skip_shebang);
    uint32_t options = CG(compiler_options);
    CG(skip_shebang) = true;
    /* Constants must not be inlined: those that exist now may not have existed when the submitter compiled the file. */
    CG(compiler_options) |= ZEND_COMPILE_NO_CONSTANT_SUBSTITUTION;
    file->unrun = next_compile_file(handle, ZEND_INCLUDE);
    CG(skip_shebang) = skipped_shebang;
    CG(compiler_options) = options;
    if (!was_included) {
        zend_hash_del(&EG(included_files), file->path);
    }
    if (!file->unrun) {
        zend_clear_exception();
        return zend_strpprintf(0, "%s no longer compiles: it has changed since it was loaded", ZSTR_VAL(file->path));
    }
    files.has_unrun = true;
    keep_top_level(file, file->unrun);
    return NULL;
}

static zend_string *load(tp_file *file, bool compile)
{
    if (!file) {
        return ZSTR_INIT_LITERAL("it was declared by eval() or php -r, and workers see only what files declare", false);
    }
    if (file->compiled) {
        return NULL;
    }
    /* The submitter has already reported this file's warnings. */
    int reporting = EG(error_reporting);
    int handled = EG(user_error_handler_error_reporting);
    EG(error_reporting) &= E_FATAL_ERRORS;
    EG(user_error_handler_error_reporting) = 0;
    zend_file_handle handle;
    zend_string *problem = open_as_loaded(file, &handle);
    /* Opening the file may load a stream wrapper's class, and that may have compiled this very file. */
    if (!problem && compile && !file->compiled) {
        problem = file->inherited ? NULL : check_functions(file, &handle);
        problem = problem ? problem : compile_unrun(file, &handle);
    }
    zend_destroy_file_handle(&handle);
    EG(error_reporting) = reporting;
    EG(user_error_handler_error_reporting) = handled;
    return problem;
}

zend_string *tp_file_check(tp_file *file)
{
    return load(file, false);
}

zend_string *tp_file_compile(tp_file *file)
{
    return load(file, true);
}

void tp_file_run(zend_string *path)
{
    zend_file_handle handle;
    char resolved[MAXPATHLEN];
    if (is_url(path)) {
        tp_before_opening_file(path);
    }
    if (IS_ABSOLUTE_PATH(ZSTR_VAL(path), ZSTR_LEN(path)) && VCWD_REALPATH(ZSTR_VAL(path), resolved)) {
        zend_stream_init_filename(&handle, resolved);
    } else {
        zend_stream_init_filename_ex(&handle, path);
    }
    zend_op_array *code = zend_compile_file(&handle, ZEND_REQUIRE);
    zend_destroy_file_handle(&handle);
    if (!code) {
        return;
    }
    zend_hash_add_empty_element(&EG(included_files), code->filename);
    /* zend_execute() is not used, because it would share the variables of whichever function is running. */
    zend_execute_data *frame =
        zend_vm_stack_push_call_frame(ZEND_CALL_TOP_CODE | ZEND_CALL_HAS_SYMBOL_TABLE, (zend_function *)code, 0, NULL);
    frame->symbol_table = &EG(symbol_table);
    zend_init_code_execute_data(frame, code, NULL);
    ZEND_OBSERVER_FCALL_BEGIN(frame);
    zend_execute_ex(frame);
    zend_vm_stack_free_call_frame(frame);
    zend_destroy_static_vars(code);
    free_code(&code);
}

static HashTable *table_at(HashTable **table)
{
    return *table ? *table : (*table = zend_new_array(0));
}

void tp_file_declare_function(tp_file *file, zend_string *lowercase_name, zend_op_array *function)
{
    zval name;
    ZVAL_STR(&name, lowercase_name);
    do_bind_function((zend_function *)function, &name);
    if (file->unrun) {
        zend_hash_add_empty_element(table_at(&file->declared_functions), lowercase_name);
    }
}

void tp_file_declare_class(tp_file *file, zend_string *lowercase_name, zend_string *key)
{
    zval names[2];
    ZVAL_STR(&names[0], lowercase_name);
    ZVAL_STR(&names[1], key);
    zend_string_hash_val(lowercase_name);
    if (do_bind_class(names, NULL) == SUCCESS && file->unrun) {
        Z_TRY_ADDREF(names[1]);
        zend_hash_update(table_at(&file->declared_classes), lowercase_name, &names[1]);
    }
}

static zend_ulong place_of(uint32_t line, uint32_t ordinal)
{
    return ((zend_ulong)ordinal << 32) | (uint32_t)(line + ordinal * 0x9e3779b1U);
}

static void index_nested(zend_op_array *code, void *context)
{
    tp_file *file = context;
    if (code->type == ZEND_INTERNAL_FUNCTION || !zend_string_equals(code->filename, file->path)) {
        return;
    }
    for (uint32_t i = 0; i < code->num_dynamic_func_defs; i++) {
        zend_op_array *nested = code->dynamic_func_defs[i];
        uint32_t ordinal = 0;
        void *taken = NULL;
        while ((taken = zend_hash_index_find_ptr(file->nested, place_of(nested->line_start, ordinal))) &&
               taken != nested) {
            ordinal++;
        }
        if (!taken) {
            zend_hash_index_add_new_ptr(file->nested, place_of(nested->line_start, ordinal), nested);
            index_nested(nested, file);
        }
    }
}

static void index_functions(tp_file *file, HashTable *functions)
{
    zend_op_array *function = NULL;
    ZEND_HASH_FOREACH_PTR (functions, function) {
        index_nested(function, file);
    }
    ZEND_HASH_FOREACH_END();
}

static void index_file(tp_file *file)
{
    file->nested = zend_new_array(0);
    if (file->top_level) {
        index_nested(file->top_level, file);
    }
    index_functions(file, EG(function_table));
    zend_class_entry *class = NULL;
    ZEND_HASH_FOREACH_PTR (EG(class_table), class) {
        if (class->type == ZEND_USER_CLASS && zend_string_equals(class->info.user.filename, file->path)) {
            index_functions(file, &class->function_table);
            tp_visit_property_hooks(class, index_nested, file);
        }
    }
    ZEND_HASH_FOREACH_END();
}

zend_op_array *tp_file_nested_at(tp_file *file, uint32_t line, uint32_t ordinal)
{
    if (!file->nested) {
        index_file(file);
    }
    return zend_hash_index_find_ptr(file->nested, place_of(line, ordinal));
}
