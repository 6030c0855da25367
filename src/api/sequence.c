#include "api/sequence.h"

typedef struct {
    const tp_sequence_source *source;
    /* Null once the sequence has ended. */
    void *state;
    zval key, value;
    bool has_started, has_moved_on, has_failed, is_running;
    zend_object std;
} sequence;

static zend_object_handlers handlers;

void tp_sequence_create(zval *result, const tp_sequence_source *source, void *state)
{
    ZVAL_OBJ(result, tp_object_create(tp_classes.sequence, &handlers));
    sequence *self = TP_OBJECT_OF(sequence, Z_OBJ_P(result));
    self->source = source;
    self->state = state;
}

static void clear(zval *place)
{
    zval old = *place;
    ZVAL_UNDEF(place);
    zval_ptr_dtor(&old);
}

static void end(sequence *self)
{
    void *state = self->state;
    self->state = NULL;
    if (state) {
        self->source->free(state);
    }
}

static void advance(sequence *self)
{
    if (self->is_running) {
        zend_throw_error(NULL, "This sequence is already fetching its next value");
        return;
    }
    zval key;
    zval value;
    self->has_moved_on = self->has_started;
    self->has_started = self->is_running = true;
    clear(&self->key);
    clear(&self->value);
    if (self->state && !EG(exception) && tp_require_live_request() && self->source->next(self->state, &key, &value)) {
        ZVAL_COPY_VALUE(&self->key, &key);
        ZVAL_COPY_VALUE(&self->value, &value);
    } else {
        self->has_failed |= self->state && EG(exception);
        end(self);
    }
    self->is_running = false;
}

static sequence *started(zend_execute_data *execute_data)
{
    sequence *self = TP_OBJECT_OF(sequence, Z_OBJ_P(ZEND_THIS));
    if (zend_parse_parameters_none() == SUCCESS && !self->has_started) {
        advance(self);
    }
    return self;
}

static void return_if_set(zval *return_value, zval *value)
{
    if (!Z_ISUNDEF_P(value)) {
        RETURN_COPY(value);
    }
}

ZEND_METHOD(TaskPool_Sequence, rewind)
{
    (void)return_value;
    const sequence *self = started(execute_data);
    /* A second loop would repeat a value, or seem to have seen them all. */
    if (!EG(exception) && (self->has_failed || (self->has_moved_on && self->state))) {
        zend_throw_error(NULL, "Cannot rewind a sequence that has %s", self->has_failed ? "failed" : "moved on");
    }
}

ZEND_METHOD(TaskPool_Sequence, valid)
{
    RETURN_BOOL(!Z_ISUNDEF(started(execute_data)->value));
}

ZEND_METHOD(TaskPool_Sequence, current)
{
    return_if_set(return_value, &started(execute_data)->value);
}

ZEND_METHOD(TaskPool_Sequence, key)
{
    return_if_set(return_value, &started(execute_data)->key);
}

ZEND_METHOD(TaskPool_Sequence, next)
{
    (void)return_value;
    sequence *self = started(execute_data);
    if (!EG(exception)) {
        advance(self);
    }
}

/* Ends the source. At the end of a script, this runs before the pool's destructor finishes what is still queued. */
static void drop(zend_object *object)
{
    sequence *self = TP_OBJECT_OF(sequence, object);
    if (!self->is_running) {
        end(self);
    }
}

static void free_object(zend_object *object)
{
    sequence *self = TP_OBJECT_OF(sequence, object);
    end(self);
    clear(&self->key);
    clear(&self->value);
    zend_object_std_dtor(object);
}

static HashTable *get_gc(zend_object *object, zval **values, int *count)
{
    sequence *self = TP_OBJECT_OF(sequence, object);
    zend_get_gc_buffer *buffer = zend_get_gc_buffer_create();
    zend_get_gc_buffer_add_zval(buffer, &self->key);
    zend_get_gc_buffer_add_zval(buffer, &self->value);
    if (self->state && !self->is_running && self->source->show) {
        self->source->show(self->state, buffer);
    }
    zend_get_gc_buffer_use(buffer, values, count);
    return NULL;
}

static zend_object *create(zend_class_entry *class)
{
    return tp_object_create(class, &handlers);
}

void tp_sequence_class_init(zend_class_entry *class)
{
    class->create_object = create;
    tp_handlers_init(&handlers, offsetof(sequence, std), free_object);
    handlers.dtor_obj = drop;
    handlers.get_gc = get_gc;
}
