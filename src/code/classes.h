/*
 * Naming a class so that another thread finds its own. The compiler files an anonymous or not yet declared class
 * under "STEM$counter"; the counter differs in each compilation, so we send its site: file, stem and ordinal.
 *
 * A named class whose file the other side may not know comes with its origins: where it, and the classes, interfaces
 * and traits that it needs, are declared. A reader that cannot autoload it compiles those files without running them.
 */
#ifndef TP_CODE_CLASSES_H
#define TP_CODE_CLASSES_H

#include "engine/compat.h"

/* Takes null too. */
void tp_class_write(tp_buffer *out, const zend_class_entry *class);
/*
 * May autoload. Null if null was written; or with `*problem` set, or an exception thrown, if it cannot be had.
 * `name`, if given, receives its name as people read it.
 */
zend_class_entry *tp_class_read(tp_cursor *cursor, zend_string **problem, tp_text *name);
/* For a failure, which has a stand-in for a missing class and so loads no file for one. */
zend_class_entry *tp_class_read_without_origins(tp_cursor *cursor, zend_string **problem, tp_text *name);

void tp_class_site_write(tp_buffer *out, zend_string *key, const zend_string *file);
/* This thread's key for that class. On failure it sets `*problem`, unless that is set, and returns some string. */
zend_string *tp_class_site_read(tp_cursor *cursor, zend_string **problem);
/* Tells a declared class from namesakes on the same line: how many of them follow its entry in the class table. */
uint32_t tp_class_variant(const Bucket *entry);
/* The key of a compiled class that is still to be declared, or null. */
zend_string *tp_class_key_at(const zend_string *lowercase_name, const zend_string *file, uint32_t line,
                             uint32_t variant);

/* The last resort of autoloading: a class that shares its file with one that came with its origins. */
zend_class_entry *tp_class_declare_borrowed(zend_string *lowercase_name);
/* The class table's position after PHP's own classes, where those of opcache.preload begin. */
uint32_t tp_first_user_class(void);

void tp_classes_end_request(void);

#endif
