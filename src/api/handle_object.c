#include "api/handle_object.h"

#include "value/local.h"
#include "value/native.h"

typedef struct {
    tp_handle *handle;
    zend_object std;
} handle_object;

static zend_object_handlers handlers;

tp_handle **tp_handle_place(zend_object *object)
{
    return &TP_OBJECT_OF(handle_object, object)->handle;
}

static tp_handle *handle_of(zend_object *object)
{
    return *tp_handle_place(object);
}

tp_handle *tp_handle_from(zend_object *object)
{
    return tp_require_constructed(object, handle_of(object)) ? handle_of(object) : NULL;
}

void tp_handle_construct(zend_object *object, tp_handle *handle)
{
    if (!handle) {
        tp_throw_out_of_memory();
    } else if (tp_require_unconstructed(object, handle_of(object))) {
        *tp_handle_place(object) = handle;
    } else {
        tp_handle_release(handle);
    }
}

static zend_object *create(zend_class_entry *class)
{
    return tp_object_create(class, &handlers);
}

static void create_for(zval *object, zend_class_entry *class, tp_handle *handle)
{
    ZVAL_OBJ(object, create(class));
    *tp_handle_place(Z_OBJ_P(object)) = handle;
}

static void free_object(zend_object *object)
{
    tp_handle *handle = handle_of(object);
    uint64_t id = handle ? handle->id : 0;
    *tp_handle_place(object) = NULL;
    tp_handle_release(handle);
    if (id && object->ce == tp_classes.local) {
        tp_local_forget_if_gone(id);
    }
    zend_object_std_dtor(object);
}

static int compare(zval *left, zval *right)
{
    ZEND_COMPARE_OBJECTS_FALLBACK(left, right);
    return handle_of(Z_OBJ_P(left)) == handle_of(Z_OBJ_P(right)) ? 0 : ZEND_UNCOMPARABLE;
}

void tp_handle_class_init(zend_class_entry *class)
{
    class->create_object = create;
    tp_handlers_init(&handlers, offsetof(handle_object, std), free_object);
    handlers.compare = compare;
    tp_native_register((tp_native_class){.class = class, .handle_of = handle_of, .create = create_for});
}
