#include "value/destructor.h"

#include "value/fingerprint.h"
#include "value/stack.h"

/* A list can hold a future whose task has a list in turn, and so on down a chain of any length. */
#define DEEPEST_RELEASE 32

struct tp_destructor {
    /* This comes first, so that the object's pointer to its handlers also points to this record. */
    zend_object_handlers handlers;
    const zend_object_handlers *usual;
    /* Null once the object has been freed. */
    zend_object *object;
    /* For a copy. `original` is a counted reference, and is null unless the copy came back to its original's thread. */
    uint64_t fingerprint;
    size_t most_values;
    uint32_t origin;
    zend_object *original;
    HashTable *originals;
    /* How many lists of originals the object is in, and how many moves are open. */
    uint32_t keepers, moves;
    bool is_copy, was_moved, has_outlived_move;
    /*
     * At the end of a script PHP destructs even objects that are in use. This one was kept then, so it destructs on
     * release.
     */
    bool is_overdue;
};

/* The lists that are being destroyed, one inside another, and those that were put off for lying too deep. */
static _Thread_local struct {
    unsigned depth;
    TP_STACK(HashTable *) put_off;
} releases;

static void free_object(zend_object *object);

static tp_destructor *record_of(const zend_object *object)
{
    return object->handlers->free_obj == free_object ? (tp_destructor *)object->handlers : NULL;
}

static bool is_unchanged_copy(const tp_destructor *record)
{
    return record->is_copy && tp_fingerprint(record->object, record->most_values) == record->fingerprint;
}

static void destruct(zend_object *object)
{
    tp_destructor *record = record_of(object);
    if (record->moves) {
        record->was_moved = true;
    } else if (record->keepers) {
        record->is_overdue = true;
    } else if (!is_unchanged_copy(record)) {
        record->usual->dtor_obj(object);
    }
}

static void free_object(zend_object *object)
{
    tp_destructor *record = record_of(object);
    zend_object *original = record->original;
    HashTable *originals = record->originals;
    object->handlers = record->usual;
    record->object = NULL;
    if (!record->moves) {
        efree(record);
    }
    object->handlers->free_obj(object);
    if (original) {
        OBJ_RELEASE(original);
    }
    tp_originals_release(originals);
}

/* Cloning uses the usual handlers, because some built-in classes compare handlers or pass them on to the clone. */
static zend_object *clone_object(zend_object *object)
{
    tp_destructor *record = record_of(object);
    object->handlers = record->usual;
    zend_object *clone = record->usual->clone_obj(object);
    /* __clone() may have sent the object, and so given it a second record. */
    tp_destructor *second = record_of(object);
    if (second) {
        record->keepers += second->keepers;
        efree(second);
    }
    object->handlers = &record->handlers;
    return clone;
}

static tp_destructor *attach(zend_object *object)
{
    tp_destructor *record = record_of(object);
    if (record) {
        return record;
    }
    record = emalloc(sizeof(*record));
    *record = (tp_destructor){.handlers = *object->handlers, .usual = object->handlers, .object = object};
    record->handlers.dtor_obj = destruct;
    record->handlers.free_obj = free_object;
    if (record->handlers.offset && record->handlers.clone_obj) {
        record->handlers.clone_obj = clone_object;
    }
    object->handlers = &record->handlers;
    return record;
}

static bool is_user_code(const zend_function *method)
{
    return method && method->type == ZEND_USER_FUNCTION;
}

bool tp_destructor_is_managed(const zend_class_entry *class)
{
    const HashTable *methods = &class->function_table;
    return is_user_code(class->destructor) && !is_user_code(class->__serialize) &&
           !is_user_code(class->__unserialize) &&
           !is_user_code(zend_hash_find_ptr(methods, ZSTR_KNOWN(ZEND_STR_SLEEP))) &&
           !is_user_code(zend_hash_find_ptr(methods, ZSTR_KNOWN(ZEND_STR_WAKEUP))) &&
           (!class->serialize || class->__serialize);
}

static void release_original(zval *entry)
{
    if (Z_TYPE_P(entry) == IS_PTR) {
        tp_originals_release(Z_PTR_P(entry));
        return;
    }
    zend_object *object = Z_OBJ_P(entry);
    /* Null if the engine has freed it already, at the end of a request. */
    tp_destructor *record = record_of(object);
    if (record && record->keepers && --record->keepers == 0 && record->is_overdue && EG(active) &&
        !CG(unclean_shutdown)) {
        record->is_overdue = false;
        destruct(object);
    }
    OBJ_RELEASE(object);
}

static HashTable *create_if_null(HashTable **originals)
{
    if (!*originals) {
        ALLOC_HASHTABLE(*originals);
        zend_hash_init(*originals, 0, NULL, release_original, false);
    }
    /*
     * Its holders share one list, which may still grow. A debug build would take that for a missed copy. The first
     * insertion clears this flag, so it is set each time.
     */
    HT_ALLOW_COW_VIOLATION(*originals);
    return *originals;
}

void tp_originals_add(HashTable **originals, zend_object *object)
{
    zval entry;
    attach(object)->keepers++;
    ZVAL_OBJ_COPY(&entry, object);
    zend_hash_next_index_insert_new(create_if_null(originals), &entry);
}

void tp_originals_add_list(HashTable **originals, HashTable **inner)
{
    GC_ADDREF(create_if_null(inner));
    zend_hash_next_index_insert_ptr(create_if_null(originals), *inner);
}

void tp_originals_add_overdue(HashTable *originals, zend_object *object)
{
    tp_originals_add(&originals, object);
    record_of(object)->is_overdue = true;
}

void tp_originals_merge(HashTable **originals, HashTable *more)
{
    const zval *entry = NULL;
    ZEND_HASH_FOREACH_VAL (more, entry) {
        TP_ASSERT(Z_TYPE_P(entry) == IS_OBJECT);
        tp_originals_add(originals, Z_OBJ_P(entry));
    }
    ZEND_HASH_FOREACH_END();
    tp_originals_release(more);
}

static void destroy_list(HashTable *originals)
{
    zend_hash_destroy(originals);
    FREE_HASHTABLE(originals);
}

void tp_originals_release(HashTable *originals)
{
    if (!originals || GC_DELREF(originals)) {
        return;
    }
    if (releases.depth >= DEEPEST_RELEASE) {
        *TP_STACK_PUSH(releases.put_off) = originals;
        return;
    }
    bool is_deepest = ++releases.depth == DEEPEST_RELEASE;
    destroy_list(originals);
    if (is_deepest) {
        while (releases.put_off.count) {
            destroy_list(releases.put_off.items[--releases.put_off.count]);
        }
        TP_STACK_FREE(releases.put_off);
        memset(&releases.put_off, 0, sizeof(releases.put_off));
    }
    releases.depth--;
}

void tp_originals_reset(void)
{
    memset(&releases, 0, sizeof(releases));
}

void tp_copy_watch(zend_object *copy, uint32_t origin, size_t most_values)
{
    tp_destructor *record = attach(copy);
    record->fingerprint = tp_fingerprint(copy, most_values);
    record->most_values = most_values;
    record->origin = origin;
    record->is_copy = true;
}

void tp_copy_keep_original(zend_object *copy, uint32_t handle)
{
    zend_object *original = handle < EG(objects_store).top ? EG(objects_store).object_buckets[handle] : NULL;
    const tp_destructor *kept =
        original && IS_OBJ_VALID(original) && original->ce == copy->ce ? record_of(original) : NULL;
    if (kept && kept->keepers && original != copy) {
        /* An object that goes back and forth must not keep each of its earlier copies. */
        original = kept->original ? kept->original : original;
        GC_ADDREF(original);
        attach(copy)->original = original;
    }
}

void tp_copy_keep_originals(zend_object *copy, HashTable *originals)
{
    if (originals) {
        GC_ADDREF(originals);
        attach(copy)->originals = originals;
    }
}

uint32_t tp_copy_origin_if_unchanged(zend_object *object)
{
    const tp_destructor *record = record_of(object);
    return record && is_unchanged_copy(record) ? record->origin : 0;
}

tp_destructor *tp_move_begin(zend_object *object)
{
    tp_destructor *record = attach(object);
    record->moves++;
    return record;
}

bool tp_move_needs_collection(const tp_destructor *move)
{
    /* An object that outlived an earlier move is kept by the worker, and must not cost a collection each time. */
    return move->object && !move->was_moved && !move->has_outlived_move;
}

bool tp_move_end(tp_destructor *move)
{
    bool was_moved = move->was_moved;
    move->has_outlived_move = true;
    if (--move->moves == 0 && !move->object) {
        efree(move);
    }
    return was_moved;
}
