/*
 * The source files that this thread has compiled, or that its submitter has. A worker gets the submitter's
 * declarations by compiling their files without running them. All of it lasts until the request ends.
 */
#ifndef TP_CODE_FILES_H
#define TP_CODE_FILES_H

#include "engine/compat.h"

/* What a file was like when the submitter loaded it. */
typedef struct {
    /* Of its contents; 0 if OPcache served it unread. */
    uint64_t hash;
    tp_time loaded_at;
    bool autoloaded;
} tp_file_stamp;

typedef struct {
    zend_string *path;
    tp_file_stamp stamp;
    bool compiled, inherited;
    /* Compiled only to read an object that came from another thread. Workers do not inherit it. */
    bool is_borrowed;
    /* The top level, for the closures and conditional functions in it. */
    zend_op_array *top_level;
    /* Compiled by us and never run: a real include gets this, as compiling again would redeclare. */
    zend_op_array *unrun;
    /* What we declared in its place: lowercase name => the class's key, or null for a function. */
    HashTable *declared_classes, *declared_functions;
    /* Its closures and conditional functions by line; made on demand. */
    HashTable *nested;
} tp_file;

/* Called with the path before one of the other side's files is opened through its stream wrapper. */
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
/* For a file that the other side loaded and we know nothing of. Null if it is no file. */
tp_file *tp_file_find_or_add(tp_text path);
/* For a file that OPcache compiled before this request began. */
void tp_file_add_preloaded(const zend_string *path);

/* Whether the threads that this one sends values to may never have heard of the file. */
bool tp_file_is_private(const tp_file *file);

bool tp_file_is_gone(const tp_file *file);
/* Both return why they failed, or null. Both take a null file, which stands for code that came from no file. */
zend_string *tp_file_check(tp_file *file);
zend_string *tp_file_compile(tp_file *file);
/* As `require` in the global scope. Links in the path are followed anew, whatever OPcache remembers. */
void tp_file_run(zend_string *path);

void tp_file_declare_function(tp_file *file, zend_string *lowercase_name, zend_op_array *function);
void tp_file_declare_class(tp_file *file, zend_string *lowercase_name, zend_string *key);
/* The `ordinal`-th closure or conditional function that starts on this line, or null. */
zend_op_array *tp_file_nested_at(tp_file *file, uint32_t line, uint32_t ordinal);

#endif
