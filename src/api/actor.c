/* The class TaskPool\Actor. Its pool has one worker, and a call is a task that names a method in place of a closure. */
#include "api/future.h"
#include "api/pool_options.h"
#include "submit/actor.h"
#include "submit/call.h"
#include "submit/cleanup.h"
#include "submit/guest_hold.h"
#include "submit/own_pool.h"
#include "value/native.h"

#define LABEL_PREFIX "Actor::"

typedef struct {
    /* Both are null until the object is constructed. */
    tp_address *address;
    tp_hold *hold;
    /* The label of the last call, which is kept because a loop usually calls one method. */
    tp_label *label;
    bool is_starting;
    zend_object std;
} actor_object;

static zend_object_handlers handlers;

static actor_object *actor_of(zend_object *object)
{
    return TP_OBJECT_OF(actor_object, object);
}

ZEND_METHOD(TaskPool_Actor, __construct)
{
    actor_object *self = actor_of(Z_OBJ_P(ZEND_THIS));
    zend_object *factory = NULL;
    tp_pool_options options = {.workers = 1, .queue_size = TP_QUEUE_UNBOUNDED};
    ZEND_PARSE_PARAMETERS_START(1, 2)
    Z_PARAM_OBJ_OF_CLASS(factory, zend_ce_closure)
    Z_PARAM_OPTIONAL
    Z_PARAM_OBJ_OF_CLASS(options.backend, tp_classes.backend)
    ZEND_PARSE_PARAMETERS_END();
    if (!tp_require_callable_with(1, factory, 0) ||
        !tp_require_unconstructed(&self->std, self->hold || self->is_starting)) {
        RETURN_THROWS();
    }
    ZVAL_OBJ(&options.factory, factory);
    self->is_starting = true;
    tp_actors_leave_finished();
    self->hold = EG(exception) ? NULL : tp_pool_options_start(&options);
    self->is_starting = false;
    if (self->hold) {
        self->address = tp_own_pool_create_address(self->hold);
    }
}

static tp_label *label_for(actor_object *self, const zend_string *method)
{
    const tp_label *last = self->label;
    size_t start = strlen(LABEL_PREFIX);
    if (!last || last->size != start + ZSTR_LEN(method) ||
        memcmp(last->text + start, ZSTR_VAL(method), ZSTR_LEN(method)) != 0) {
        zend_string *text = zend_string_concat2(LABEL_PREFIX, start, ZSTR_VAL(method), ZSTR_LEN(method));
        tp_handle_release((tp_handle *)self->label);
        self->label = tp_label_create(tp_text_of_string(text), false);
        zend_string_release(text);
    }
    return (tp_label *)tp_handle_retain(&self->label->handle);
}

ZEND_METHOD(TaskPool_Actor, call)
{
    actor_object *self = actor_of(Z_OBJ_P(ZEND_THIS));
    zend_string *method = NULL;
    tp_call call = {.hold = self->hold};
    int count = 0;
    ZEND_PARSE_PARAMETERS_START(1, -1)
    Z_PARAM_STR(method)
    Z_PARAM_VARIADIC_WITH_NAMED(call.arguments, count, call.named)
    ZEND_PARSE_PARAMETERS_END();
    call.count = (uint32_t)count;
    if (!tp_require_constructed(&self->std, self->hold)) {
        RETURN_THROWS();
    }
    tp_hold_clean_up_quietly(call.hold);
    if (EG(exception) || !tp_hold_require_open(call.hold)) {
        RETURN_THROWS();
    }
    ZVAL_STR_COPY(&call.callable.closure, method);
    call.callable.label = label_for(self, method);
    tp_task *task = tp_call_submit(&call);
    if (task) {
        tp_future_init(tp_future_create(return_value), call.hold, task, 0);
    }
    tp_callable_release(&call.callable);
}

ZEND_METHOD(TaskPool_Actor, close)
{
    (void)return_value;
    actor_object *self = actor_of(Z_OBJ_P(ZEND_THIS));
    ZEND_PARSE_PARAMETERS_NONE();
    if (tp_require_constructed(&self->std, self->hold)) {
        tp_actor_close(self->hold);
    }
}

static void drop(zend_object *object)
{
    actor_object *self = actor_of(object);
    if (self->hold) {
        tp_actor_drop(self->hold, self->address);
    }
}

static void free_object(zend_object *object)
{
    actor_object *self = actor_of(object);
    tp_handle_release((tp_handle *)self->label);
    tp_handle_release((tp_handle *)self->address);
    if (self->hold) {
        tp_hold_release_for_object(self->hold);
    }
    self->label = NULL;
    self->address = NULL;
    self->hold = NULL;
    zend_object_std_dtor(object);
}

static int compare(zval *left, zval *right)
{
    ZEND_COMPARE_OBJECTS_FALLBACK(left, right);
    return actor_of(Z_OBJ_P(left))->address == actor_of(Z_OBJ_P(right))->address ? 0 : ZEND_UNCOMPARABLE;
}

static zend_object *create(zend_class_entry *class)
{
    return tp_object_create(class, &handlers);
}

static tp_handle *handle_of(zend_object *object)
{
    return (tp_handle *)actor_of(object)->address;
}

/* Such an actor ends with the worker that made it, and a worker process's parent has no way to call into it. */
static const char *refusal(zend_object *object, const void *destination)
{
    const tp_hold *hold = actor_of(object)->hold;
    bool is_made_by_task = hold && !hold->is_guest && tp_this_worker;
    return is_made_by_task && (!destination || ((const tp_hold *)destination)->is_guest)
               ? "it is a TaskPool\\Actor that a task made, which only that task's own pools and actors can be given. "
                 "Make it outside the pool instead"
               : NULL;
}

static void create_for(zval *object, zend_class_entry *class, tp_handle *handle)
{
    ZVAL_OBJ(object, create(class));
    actor_of(Z_OBJ_P(object))->address = (tp_address *)handle;
    actor_of(Z_OBJ_P(object))->hold = tp_hold_for_address((tp_address *)handle);
}

void tp_actor_class_init(zend_class_entry *class)
{
    class->create_object = create;
    tp_handlers_init(&handlers, offsetof(actor_object, std), free_object);
    handlers.dtor_obj = drop;
    handlers.compare = compare;
    tp_native_register(
        (tp_native_class){.class = class, .handle_of = handle_of, .create = create_for, .refusal = refusal});
}
