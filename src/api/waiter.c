#include "api/waiter.h"

#include "main/php_network.h"
#include "zend_closures.h"
#include "zend_fibers.h"
#include "zend_interfaces.h"

#include "base/fork.h"
#include "engine/frames.h"
#include "submit/cleanup.h"
#include "submit/subscription.h"

/* A Waiter that is set, or that was set when a wait that is still suspended began. */
typedef struct {
    tp_list_node node;
    zend_object *object;
    size_t suspended;
    /* The stream that it watches, or null. It is only compared. */
    const zend_resource *watched;
} loop;

/* One call of Waiter::suspend(). */
typedef struct {
    loop *loop;
    zend_long id;
} suspended_wait;

static zend_class_entry *waiter_class;

static _Thread_local struct {
    loop *current;
    tp_list loops;
    /* The waiter whose bell is open, or null. The rest is valid while there is one. */
    tp_waiter *bell_owner;
    unsigned fork_generation;
    zval stream, callback;
    zend_long last_id;
    bool is_main_suspended;
} thread;

static void call(const loop *self, const char *method, uint32_t count, zval *arguments)
{
    zend_object *object = self->object;
    zend_function *function = zend_hash_str_find_ptr(&object->ce->function_table, method, strlen(method));
    GC_ADDREF(object);
    zend_call_known_instance_method(function, object, NULL, count, arguments);
    OBJ_RELEASE(object);
}

static void close_bell(void)
{
    if (thread.bell_owner) {
        tp_waiter_close_bell(thread.bell_owner, thread.fork_generation != tp_fork_generation);
        thread.bell_owner = NULL;
        zval_ptr_dtor(&thread.stream);
        zval_ptr_dtor(&thread.callback);
    }
}

/* A forked child needs a bell of its own, or it would take its parent's rings. False with an exception. */
static bool open_bell(void)
{
    if (thread.bell_owner && thread.fork_generation == tp_fork_generation) {
        return true;
    }
    close_bell();
    tp_waiter *waiter = tp_block_waiter();
    int descriptor = tp_waiter_open_bell(waiter) ? tp_bell_share(&waiter->bell) : -1;
    if (descriptor < 0) {
        zend_throw_error(NULL, "The waiter's stream could not be opened: %s", strerror(errno));
        tp_waiter_close_bell(waiter, false);
        return false;
    }
    thread.bell_owner = waiter;
    thread.fork_generation = tp_fork_generation;
    php_stream *stream = php_stream_sock_open_from_socket(descriptor, NULL);
    php_stream_to_zval(stream, &thread.stream);
    zend_class_entry *scope = tp_classes.future;
    zend_create_fake_closure(&thread.callback, zend_hash_str_find_ptr(&scope->function_table, ZEND_STRL("wakefibers")),
                             scope, scope, NULL);
    /* Something may have happened while there was no bell. */
    tp_waiter_wake(waiter);
    return true;
}

static void unwatch(void *context)
{
    loop *self = context;
    if (self->watched) {
        self->watched = NULL;
        call(self, "unwatch", 0, NULL);
    }
}

static void watch(loop *self)
{
    if (open_bell() && self->watched != Z_RES(thread.stream)) {
        unwatch(self);
        self->watched = Z_RES(thread.stream);
        call(self, "watch", 2, (zval[]){thread.stream, thread.callback});
    }
}

static void free_loop(loop *self)
{
    zend_object *object = self->object;
    tp_list_remove(&thread.loops, &self->node);
    efree(self);
    OBJ_RELEASE(object);
}

static bool is_collecting_garbage(void)
{
#if PHP_VERSION_ID >= 80300
    zend_gc_status status;
    zend_gc_get_status(&status);
    return status.active;
#else
    /* The engine forbids switching fibers while it collects garbage. */
    return false;
#endif
}

static bool accepts(tp_blocked_on blocked_on)
{
    const zend_fiber *fiber = EG(active_fiber);
    /* An event loop sleeps in usleep() itself, and a stop or a fatal error may have left it unable to run. */
    if (blocked_on == TP_NOT_BLOCKED || tp_block_is_stopping() || CG(unclean_shutdown) || EG(exception) ||
        zend_fiber_switch_blocked() || is_collecting_garbage()) {
        return false;
    }
    /* A loop may run in a shutdown function, but a wait must not start one whose objects are being destroyed. */
    return fiber ? !(fiber->flags & ZEND_FIBER_FLAG_DESTROYED)
                 : !thread.is_main_suspended && !(EG(flags) & EG_FLAGS_IN_SHUTDOWN);
}

static void call_suspend(suspended_wait *wait, tp_time until)
{
    bool is_main = !EG(active_fiber);
    tp_time start = tp_now();
    zval arguments[2];
    ZVAL_LONG(&arguments[0], wait->id);
    ZVAL_NULL(&arguments[1]);
    if (until != TP_NEVER) {
        ZVAL_DOUBLE(&arguments[1], tp_seconds(TP_MAX(until - start, 0)));
    }
    thread.is_main_suspended |= is_main;
    call(wait->loop, "suspend", 2, arguments);
    /* The waits of a task's other fibers overlap, so they do not count as its waiting time. */
    if (is_main) {
        thread.is_main_suspended = false;
        tp_block_count_wait(tp_now() - start);
    }
}

static void suspend(tp_suspension *suspension, tp_time until)
{
    suspended_wait wait = {thread.current, ++thread.last_id};
    loop *self = wait.loop;
    suspension->scheduler_state = &wait;
    self->suspended++;
    watch(self);
    if (!EG(exception)) {
        call_suspend(&wait, until);
    }
    if (self->suspended == 1) {
        tp_run_aside_from_exception(unwatch, self);
    }
    if (!--self->suspended && self != thread.current) {
        free_loop(self);
    }
}

static void resume(tp_suspension *suspension)
{
    const suspended_wait *wait = suspension->scheduler_state;
    zval id;
    ZVAL_LONG(&id, wait->id);
    call(wait->loop, "resume", 1, &id);
}

/* The closure that Waiter::watch() is given. */
ZEND_METHOD(TaskPool_Future, wakeFibers)
{
    (void)return_value;
    bool is_idle = false;
    bool is_empty = false;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "|bb", &is_idle, &is_empty) == FAILURE || !thread.bell_owner) {
        return;
    }
    if (thread.fork_generation != tp_fork_generation) {
        /* The loop still watches the parent's bell. The child's own starts out rung, and ends the inherited waits. */
        if (thread.current && thread.current->watched) {
            watch(thread.current);
        }
        return;
    }
    if (is_idle) {
        tp_block_note_idle(is_empty);
        return;
    }
    /* While the bell is still rung, the wake-ups that this causes need no system call. */
    tp_subscriptions_deliver();
    tp_waiter_silence_bell(thread.bell_owner);
    tp_suspensions_dispatch();
    /* Warnings are raised now, because a fiber may be waiting to hear from a task that has failed. */
    if (!EG(exception)) {
        tp_holds_clean_up();
    }
}

static loop *loop_of(zend_object *object)
{
    TP_LIST_FOREACH (&thread.loops, node) {
        if (((loop *)node)->object == object) {
            return (loop *)node;
        }
    }
    loop *added = ecalloc(1, sizeof(*added));
    added->object = object;
    GC_ADDREF(object);
    tp_list_append(&thread.loops, &added->node);
    return added;
}

ZEND_FUNCTION(TaskPool_set_waiter)
{
    static const tp_scheduler scheduler = {.accepts = accepts, .suspend = suspend, .resume = resume};
    zval *waiter = NULL;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "O!", &waiter, waiter_class) == FAILURE || !tp_require_live_request() ||
        (waiter && !open_bell())) {
        RETURN_THROWS();
    }
    loop *before = thread.current;
    thread.current = waiter ? loop_of(Z_OBJ_P(waiter)) : NULL;
    tp_this_scheduler = waiter ? &scheduler : NULL;
    if (before) {
        RETVAL_OBJ_COPY(before->object);
    }
    if (before && before != thread.current && !before->suspended) {
        free_loop(before);
    }
    if (!thread.loops.first) {
        close_bell();
    }
}

void tp_waiter_class_init(zend_class_entry *class)
{
    waiter_class = class;
}

void tp_waiters_end_request(void)
{
    tp_suspensions_end_request();
    thread.current = NULL;
    thread.is_main_suspended = false;
    while (thread.loops.first) {
        free_loop((loop *)thread.loops.first);
    }
    close_bell();
}
