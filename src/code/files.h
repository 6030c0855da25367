/*
 * Records the source files that this thread, or its submitter, has compiled. A worker gets the submitter's declarations
 * by compiling their files without running them. The records belong to the calling thread, and last until its request
 * ends.
 */
#ifndef TP_CODE_FILES_H
#define TP_CODE_FILES_H

#include "engine/compat.h"

/* What a file was like when the submitter loaded it. */
typedef struct {
    /* A hash of the contents, or 0 if OPcache served the file without reading it. */
    uint64_t hash;
    tp_time loaded_at;
    bool autoloaded;
} tp_file_stamp;

typedef struct {
    zend_string *path;
    tp_file_stamp stamp;
    bool compiled, inherited;
    /* The file was compiled only to decode an object from another thread. Workers do not inherit it. */
    bool is_borrowed;
    /* The top level, for the closures and conditional functions in it. */
    zend_op_array *top_level;
    /* Code that we compiled and never ran. A real include gets this code, because compiling again would redeclare. */
    zend_op_array *unrun;
    /* What we declared instead of running the file: lowercase name => the class's key, or null for a function. */
    HashTable *declared_classes, *declared_functions;
    /* The file's closures and conditional functions by line. Built when first needed. */
    HashTable *nested;
} tp_file;

/* Called with the path before another thread's file is opened through a stream wrapper. */
extern void (*tp_before_opening_file)(const zend_string *path);

void tp_files_startup(void);
void tp_files_shutdown(void);
/* A worker keeps each file's top level; a submitter has no use for it. */
void tp_files_begin_request(bool is_worker);
void tp_files_end_request(void);

/* Path => tp_file, in the order of their first loading. */
HashTable *tp_files(void);
/* Goes up whenever a file is added or has new contents. */
uint64_t tp_files_version(void);
tp_file *tp_file_find(tp_text path);
tp_file *tp_file_inherit(tp_text path, const tp_file_stamp *stamp);
/* For a file that another thread loaded and that this one may not know. Null if the path is not a file. */
tp_file *tp_file_find_or_add(tp_text path);
/* Records a file that OPcache compiled before this request began. */
void tp_file_add_preloaded(const zend_string *path);

/* Whether the threads that this one sends values to may never have heard of the file. */
bool tp_file_is_private(const tp_file *file);

bool tp_file_is_gone(const tp_file *file);
/* Both return the reason for a failure, or null on success. A null file stands for code that came from no file. */
zend_string *tp_file_check(tp_file *file);
zend_string *tp_file_compile(tp_file *file);
/*
 * Runs the file as `require` does in the global scope. Symbolic links are resolved again, whatever OPcache remembers.
 */
void tp_file_run(zend_string *path);

void tp_file_declare_function(tp_file *file, zend_string *lowercase_name, zend_op_array *function);
void tp_file_declare_class(tp_file *file, zend_string *lowercase_name, zend_string *key);
/* The `ordinal`-th closure or conditional function that starts on this line, or null. */
zend_op_array *tp_file_nested_at(tp_file *file, uint32_t line, uint32_t ordinal);

#endif
