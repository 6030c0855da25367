/*
 * Writes a class into a message so that another thread finds its own version of that class.
 *
 * The compiler lists an anonymous or not yet declared class under the key "STEM$counter". The counter differs in each
 * compilation, so we send the class's site instead: its file, stem and ordinal.
 *
 * A named class whose file the receiver may not know comes with its origins: the places that declare it and the
 * classes, interfaces and traits that it needs. A receiver that cannot autoload the class borrows those files, which
 * means that it compiles them without running them.
 */
#ifndef TP_CODE_CLASSES_H
#define TP_CODE_CLASSES_H

#include "code/files.h"

/* The class may be null. */
void tp_class_write(tp_buffer *out, const zend_class_entry *class);
/*
 * Reads a class, and may autoload it. Returns null if null was written. Also returns null if the class cannot be
 * loaded, with `*problem` set or an exception thrown. `name`, if given, receives the name to show in messages.
 */
zend_class_entry *tp_class_read(tp_cursor *cursor, zend_string **problem, tp_text *name);
/* The same, but borrows no file. It is for exceptions, where a stand-in replaces a missing class. */
zend_class_entry *tp_class_read_without_origins(tp_cursor *cursor, zend_string **problem, tp_text *name);

void tp_class_site_write(tp_buffer *out, zend_string *key, const zend_string *file);
/* Returns this thread's key for the class at a site. On failure it returns "", and sets `*problem` if that is null. */
zend_string *tp_class_site_read(tp_cursor *cursor, zend_string **problem);
/* Tells apart classes of one name on one line: returns how many of them follow this entry in the class table. */
uint32_t tp_class_variant(const Bucket *entry);
/* The key of a compiled class that is still to be declared, or null. */
zend_string *tp_class_key_at(const zend_string *lowercase_name, const zend_string *file, uint32_t line,
                             uint32_t variant);

/* As tp_file_compile(), and lets autoloading declare the classes that only running the file would. */
zend_string *tp_classes_borrow_file(tp_file *file);
/* The last step of autoloading: declares a class from a file that was borrowed for another class. */
zend_class_entry *tp_class_declare_borrowed(zend_string *lowercase_name);
/* The class table's position after PHP's own classes, where those of opcache.preload begin. */
uint32_t tp_first_user_class(void);

void tp_classes_end_request(void);

#endif
