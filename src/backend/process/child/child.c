#include "backend/process/child/child.h"

#include "worker/life.h"

#include "SAPI.h"
#include "php_main.h"

#include "base/process.h"
#include "base/socket.h"
#include "base/template.h"
#include "engine/heap.h"
#include "sched/channel.h"
#include "sched/deadlock.h"
#include "wait/signals.h"
#include "worker/output.h"
#include "worker/lanes.h"
#include "backend/process/child/channels.h"
#include "backend/process/child/lanes.h"
#include "backend/process/child/parent.h"
#include "backend/process/child/proxies.h"

#define DESCRIPTOR(which) (TP_FIRST_INHERITED_DESCRIPTOR + (which))
/* After a task this long, the submitter has probably stopped spinning, so the child rings the supervisor at once. */
#define LONG_TASK_SECONDS 30e-6F
#define EXIT_CANNOT_WORK 78

static zend_op_array *(*next_compile_string)(zend_string *source, const char *file, zend_compile_position position);

static struct {
    tp_link link;
    tp_waiter waiter;
    tp_worker worker;
    tp_link_memory *memory;
    tp_thread listener;
    _Atomic uint32_t orders_seen;
    bool has_asked;
    tp_handle *environment;
    tp_draft large_job;
} child;

static void call_simply(tp_call_kind kind)
{
    tp_parent_call((tp_frame_header){.kind = kind}, NULL, NULL);
}

static void note_pool(tp_pool *pool, void *found)
{
    (void)pool;
    *(bool *)found = true;
}

static void post(bool has_result, bool wants_order)
{
    TP_ASSERT(!child.has_asked);
    bool owns_pools = false;
    tp_pools_visit(note_pool, &owns_pools);
    TP_POKE(child.memory->up.owns_pools, owns_pools);
    child.memory->up.has_result = has_result;
    child.memory->up.wants_order = child.has_asked = wants_order;
    atomic_fetch_add(&child.memory->up.number, 1);
}

static bool has_order(void *context)
{
    (void)context;
    return atomic_load(&child.memory->down.number) != child.orders_seen;
}

static bool has_order_or_rest(void *context)
{
    return has_order(context) || TP_PEEK(child.memory->down.rest);
}

static void wait_for_order(void)
{
    tp_link_memory *memory = child.memory;
    if (tp_spin(&child.waiter.spinner, has_order_or_rest, NULL) && has_order(NULL)) {
        return;
    }
    atomic_store(&memory->down.reader_is_asleep, true);
    if (TP_PEEK(memory->down.up_served) != TP_PEEK(memory->up.number)) {
        call_simply(TP_CALL_RING);
    }
    while (!has_order(NULL)) {
        tp_time rest = atomic_load(&memory->down.rest);
        if (rest && !tp_socket_wait(DESCRIPTOR(TP_LINK_JOB_BELL), rest)) {
            call_simply(TP_CALL_RING);
        } else if (!tp_socket_take_rings(DESCRIPTOR(TP_LINK_JOB_BELL), true)) {
            tp_parent_die();
        }
    }
    atomic_store(&memory->down.reader_is_asleep, false);
}

static void check(bool condition, const char *problem, const char *detail)
{
    if (!condition) {
        (void)fprintf(stderr, "taskpool: this worker process %s%s\n", problem, detail);
        tp_process_exit(EXIT_CANNOT_WORK);
    }
}

/* This fetches all that the environment refers to. A task must not run without it, and so fails with its worker. */
static tp_handle *fetch_environment(uint64_t id)
{
    tp_handle *environment = tp_handle_acquire(id);
    check(environment != NULL, "could not fetch the script's code and settings: ", "memory ran out");
    return environment;
}

static void read_job(tp_job *job)
{
    tp_link_memory *memory = child.memory;
    TP_POKE(memory->started_run, memory->down.run);
    if (!child.environment || child.environment->id != memory->down.environment_id) {
        tp_handle *environment = fetch_environment(memory->down.environment_id);
        tp_handle_release(child.environment);
        child.environment = environment;
    }
    *job = (tp_job){memory->down.bytes,        memory->down.size, child.environment,
                    memory->down.submitted_at, memory->down.run,  memory->down.items};
    if (job->size > TP_MAILBOX_BYTES) {
        tp_parent_call((tp_frame_header){.kind = TP_CALL_JOB}, NULL, &child.large_job);
        job->bytes = child.large_job.bytes.bytes;
    }
    if (child.large_job.bytes.failed) {
        tp_process_exit(ENOMEM);
    }
}

static tp_order take(tp_link *link, tp_job *job)
{
    (void)link;
    if (!child.has_asked) {
        post(false, true);
    }
    wait_for_order();
    child.orders_seen++;
    TP_ASSERT(child.memory->down.number == child.orders_seen);
    child.has_asked = false;
    if (child.memory->down.order == TP_ORDER_RUN) {
        read_job(job);
    }
    return child.memory->down.order;
}

static void write_outcome(const tp_message *outcome)
{
    tp_link_memory *memory = child.memory;
    size_t size = tp_message_size(outcome);
    size_t handle_count = tp_message_handle_count(outcome);
    bool is_published = tp_parent_publish(outcome);
    memory->up.is_large = !is_published || size + handle_count * sizeof(uint64_t) > TP_MAILBOX_BYTES;
    if (memory->up.is_large) {
        tp_parent_call((tp_frame_header){.kind = TP_CALL_OUTCOME}, is_published ? outcome : NULL, NULL);
        return;
    }
    memory->up.size = (uint32_t)size;
    memory->up.handle_count = (uint32_t)handle_count;
    memcpy(memory->up.bytes, tp_message_bytes(outcome), size);
    for (size_t i = 0; i < handle_count; i++) {
        memcpy(memory->up.bytes + size + i * sizeof(uint64_t), &tp_message_handle(outcome, i)->id, sizeof(uint64_t));
    }
}

static void finish(tp_link *link, tp_result *result)
{
    (void)link;
    tp_link_memory *memory = child.memory;
    tp_draft_clear(&child.large_job);
    write_outcome(&result->outcome);
    memory->up.phase = result->phase;
    memory->up.restarts = result->restarts;
    memory->up.metrics = result->metrics;
    /*
     * An outcome with handles is freed after the post, because the parent needs the handles until it has read it. Any
     * other outcome is freed first, so that the gauges are up to date when the task ends.
     */
    if (!tp_message_handle_count(&result->outcome)) {
        tp_message_free(&result->outcome);
    }
    /* The parent must have freed what the task released by the time the task is seen to end. */
    tp_parent_flush_releases();
    post(true, !result->restarts);
    tp_message_free(&result->outcome);
    if (result->restarts || result->metrics.wall_time > LONG_TASK_SECONDS) {
        call_simply(result->restarts ? TP_CALL_SYNC : TP_CALL_RING);
    }
}

static void expire(tp_link *link)
{
    (void)link;
    /* Set before the call. The supervisor may be blocked in writing the task's output, and gives up only on this. */
    child.memory->control.stop_run = child.memory->started_run;
    call_simply(TP_CALL_EXPIRE);
}

static void send_failure(tp_call_kind kind, tp_message *outcome, int64_t value_bytes)
{
    bool is_published = tp_parent_publish(outcome);
    tp_parent_call((tp_frame_header){.kind = kind, .number = (uint64_t)value_bytes}, is_published ? outcome : NULL,
                   NULL);
    tp_message_free(outcome);
}

static void report_failure(tp_link *link, tp_message *outcome, int64_t value_bytes)
{
    (void)link;
    send_failure(TP_CALL_REPORT_FAILURE, outcome, value_bytes);
}

static void break_seat(tp_link *link, tp_message *outcome, int64_t value_bytes)
{
    (void)link;
    send_failure(TP_CALL_BREAK_SEAT, outcome, value_bytes);
}

static tp_handle *latest_environment(tp_link *link)
{
    (void)link;
    uint64_t id = tp_parent_call((tp_frame_header){.kind = TP_CALL_ENVIRONMENT}, NULL, NULL).id;
    tp_handle *environment = id ? fetch_environment(id) : NULL;
    tp_parent->release(id);
    return environment;
}

static void sample(tp_link *link, const tp_buffer *taken)
{
    (void)link;
    tp_parent_call_with_bytes((tp_frame_header){.kind = TP_CALL_SAMPLE},
                              (tp_text){(const char *)taken->bytes, taken->size});
}

static int write_through_parent(int descriptor, tp_text text)
{
    tp_frame_header call = {.kind = TP_CALL_WRITE, .detail = (uint32_t)descriptor};
    return (int)tp_parent_call_with_bytes(call, text).detail;
}

static bool has_changed(_Atomic uint64_t *counter, uint64_t *seen)
{
    uint64_t before = *seen;
    *seen = atomic_load(counter);
    return *seen != before;
}

static bool is_all_stuck(tp_stuck_report *report)
{
    /* Between tasks the main thread sleeps on the job bell, so only pools that tasks made can be running. */
    if (child.memory->down.reader_is_asleep) {
        return child.memory->down.number == child.orders_seen && tp_family_is_stuck(&child.waiter, report);
    }
    tp_stuck_report after = {0};
    bool is_stuck = tp_lanes_are_stuck(&child.worker, &child.waiter, report);
    uint64_t wake_ups = report->wake_ups;
    report->may_end_by_itself |= report->blocked_on == TP_BLOCKED_ON_CHANNEL && tp_signals_have_handlers();
    return is_stuck && tp_family_is_stuck(&child.waiter, report) && tp_waiter_is_stuck(&child.waiter, &after) &&
           after.wake_ups == wake_ups;
}

static void listen_for_news(void *argument)
{
    tp_link_memory *memory = argument;
    uint64_t nudges = 0;
    uint64_t channel_changes = 0;
    uint64_t task_news = 0;
    uint64_t abandons = memory->abandons;
    while (tp_socket_take_rings(DESCRIPTOR(TP_LINK_NEWS_BELL), true)) {
        /* The probe is read first, so that the answer takes account of all the news that came before the probe. */
        uint64_t probe = memory->probe;
        if (has_changed(&memory->nudges, &nudges)) {
            tp_lanes_nudge(&child.worker);
        }
        if (has_changed(&memory->channel_changes, &channel_changes)) {
            tp_watch_list_wake(&tp_stand_in_watches);
        }
        if (has_changed(&memory->task_news, &task_news)) {
            tp_waiter_wake(&child.waiter);
        }
        tp_proxies_collect();
        if (has_changed(&memory->abandons, &abandons)) {
            tp_abandon_scope scope = memory->abandon_scope;
            tp_family_abandon_waits(&child.waiter, scope);
            if (scope == TP_ABANDON_EVERYWHERE) {
                tp_waiter_abandon(&child.waiter);
            }
        }
        memory->ping_seen = memory->ping;
        tp_stuck_report report = {0};
        if (probe != memory->stuck_at && is_all_stuck(&report)) {
            memory->stuck_report = report;
            memory->stuck_at = probe;
        }
    }
    tp_parent_die();
}

/* Removes the launch variables, so that a PHP process that a task starts does not become a worker too. */
static void forget_launch_variables(void)
{
    char name[sizeof(TP_INI_VARIABLE_PREFIX) + 16] = TP_WORKER_VARIABLE;
    for (unsigned number = 0; getenv(name); number++) {
        tp_process_unset_variable(name);
        (void)snprintf(name, sizeof(name), TP_INI_VARIABLE_PREFIX "%u", number);
    }
}

/* Runs in a process that a task forked, which must neither call the parent nor count its memory as the worker's. */
static void disconnect_from_parent(void)
{
    static tp_gauges own_gauges;
    if (tp_parent) {
        tp_parent = NULL;
        tp_gauge_relocate(&own_gauges);
    }
}

static void connect_to_parent(void)
{
    static const tp_link_calls calls = {take, finish, expire, report_failure, break_seat, latest_environment, sample};
    char build[sizeof(child.memory->build)];
    tp_link_describe_build(build);
    child.memory = tp_shared_memory_map(DESCRIPTOR(TP_LINK_MEMORY), sizeof(tp_link_memory));
    check(child.memory != NULL, "has no submitter", "");
    check(strcmp(build, child.memory->build) == 0, "is not the same build as its submitter: ", child.memory->build);
    tp_shared_memory_close(DESCRIPTOR(TP_LINK_MEMORY));
    for (int i = 0; i < TP_LINK_SOCKETS; i++) {
        tp_socket_set_up(DESCRIPTOR(i));
    }
    child.orders_seen = child.memory->down.number;
    tp_gauge_relocate(&child.memory->gauges);
    tp_child_channels_startup(child.memory);
    tp_parent_startup(child.memory, (tp_parent_calls){.call_channel = tp_child_call_channel, .spin = tp_proxies_spin});
    tp_proxies_startup(child.memory);
    tp_process_call_in_forks(disconnect_from_parent);
    tp_output_redirect(write_through_parent);
    tp_parker_init(&child.waiter.parker);
    tp_draft_init(&child.large_job, TP_MEM_ARGUMENTS);
    child.link = (tp_link){
        &calls, &child.memory->control, &child.waiter, tp_blob_acquire(child.memory->settings_id), child.memory->index,
        NULL,   &tp_child_lane_calls};
    check(child.link.settings != NULL, "could not fetch its settings", "");
}

/* Returns in each worker that is forked. That happens between two requests, as in PHP-FPM, so they share no seed. */
static void become_template(void)
{
    /* Each worker would write what is still buffered. */
    (void)fflush(NULL);
    tp_template_serve(TP_LINK_DESCRIPTORS);
    tp_process_detach();
#if PHP_VERSION_ID >= 80500
    php_child_init();
#endif
}

static zend_op_array *become_worker(zend_string *source, const char *file, zend_compile_position position)
{
    (void)source;
    (void)file;
    (void)position;
    zend_compile_string = next_compile_string;
    const char *role = getenv(TP_WORKER_VARIABLE);
    bool is_template = role && strcmp(role, TP_TEMPLATE_ROLE) == 0;
    tp_process_detach();
    forget_launch_variables();
    /* The request that the command-line PHP began ends here. This function never returns to that request's frames. */
    CG(unclean_shutdown) = true;
    php_request_shutdown(NULL);
    EG(bailout) = NULL;
    if (is_template) {
        become_template();
    }
    connect_to_parent();
    tp_worker_init(&child.worker, &child.link);
    if (child.worker.settings.concurrency > 1) {
        tp_lanes_create(&child.worker);
    }
    int error = tp_timers_retain();
    error = error ? error : tp_thread_start(&child.listener, TP_SERVICE_STACK_SIZE, listen_for_news, child.memory);
    check(!error, "could not start a thread: ", strerror(error));
    tp_heap_start_gauging();
    tp_worker_main(&child.worker);
    (void)fflush(NULL);
    tp_process_exit(0);
}

void tp_child_startup(void)
{
    if (getenv(TP_WORKER_VARIABLE) && strcmp(sapi_module.name, "cli") == 0) {
        next_compile_string = zend_compile_string;
        zend_compile_string = become_worker;
    }
}
