#include "backend/process/parent/supervisor.h"

#include <errno.h>

#include "base/pages.h"
#include "base/process.h"
#include "base/socket.h"
#include "sched/health.h"
#include "sched/idle.h"
#include "sched/lanes.h"
#include "sched/outcome.h"
#include "backend/backend.h"

/* A false start is a child that could not be spawned, or died before it was ready. Each one doubles the pause. */
#define FIRST_PAUSE (10 * TP_MILLISECOND)
#define LONGEST_PAUSE TP_SECOND
/*
 * The seat is broken only after this many false starts in a row, over at least this long, so that a few kills or a
 * brief shortage fail no task.
 */
#define FEWEST_FALSE_STARTS 3
#define SHORTEST_TROUBLE TP_SECOND
/* A pausing supervisor is not woken when a closed pool's queue becomes empty, so it checks this often. */
#define PAUSE_SLICE (50 * TP_MILLISECOND)

typedef struct {
    unsigned count;
    tp_time since, pause;
} false_starts;

static void fold_gauges(tp_seat *seat)
{
    tp_supervisor *supervisor = seat->backend_state;
    tp_mutex_lock(&supervisor->lock);
    tp_gauge_fold(&supervisor->ledger, &supervisor->memory->gauges, true);
    tp_mutex_unlock(&supervisor->lock);
}

static void answer_until_gone(tp_supervisor *supervisor)
{
    int socket = supervisor->sockets[TP_LINK_CALLS];
    tp_spinner spinner = {0};
    for (bool is_alive = true; is_alive;) {
        bool is_in_slot = tp_frame_slot_wait(&supervisor->memory->call, &spinner);
        /* A busy child's gauges are read once a sample period. An idle child's rarely change. */
        tp_time patience = supervisor->wants_order ? 10 * TP_GAUGE_SAMPLE_PERIOD : TP_GAUGE_SAMPLE_PERIOD;
        if (is_in_slot || tp_socket_wait(socket, patience)) {
            is_alive = tp_supervisor_answer_call(supervisor, is_in_slot);
        } else {
            fold_gauges(supervisor->seat);
            tp_template_check(&supervisor->launcher->template);
            /* The child may have been frozen after it posted its result and before it rang. */
            tp_mutex_lock(&supervisor->lock);
            tp_supervisor_serve_mailbox(supervisor);
            tp_mutex_unlock(&supervisor->lock);
        }
    }
    tp_frame_slot_close(&supervisor->memory->call);
}

static void reap(tp_supervisor *supervisor, tp_buffer *cause)
{
    atomic_fetch_add(&supervisor->epoch, 1);
    tp_buffer_printf(cause, "The worker process ");
    tp_launch_reap(supervisor, cause);
}

static tp_message outcome_of(const tp_buffer *summary)
{
    return tp_outcome_of_summary((tp_text){(const char *)summary->bytes, summary->size});
}

static void fail_task(tp_seat *seat, const tp_buffer *cause)
{
    tp_result result = {.phase = seat->control->abort ? TP_CANCELLED : TP_WORKER_DIED,
                        .restarts = true,
                        .metrics = {.argument_bytes = (int64_t)tp_message_size(&seat->task->arguments)},
                        .outcome = outcome_of(cause)};
    tp_seat_finish(seat, &result);
}

/* Runs under the supervisor's lock. Returns whether the dead child had finished starting. */
static bool clean_up_after_death(tp_supervisor *supervisor, const tp_buffer *cause)
{
    tp_link_memory *memory = supervisor->memory;
    tp_seat *seat = supervisor->seat;
    supervisor->wants_order = memory->up.wants_order = false;
    tp_supervisor_serve_mailbox(supervisor);
    if (seat->lanes) {
        tp_supervisor_fail_lanes(supervisor, (tp_text){(const char *)cause->bytes, cause->size});
    }
    bool is_unbegun = seat->task && memory->started_run != seat->run && !seat->control->abort;
    supervisor->owes_job = is_unbegun && !tp_seat_requeue(seat) && !tp_task_has_ended(seat->task);
    if (seat->task && !supervisor->owes_job) {
        fail_task(seat, cause);
    } else if (!supervisor->was_told_to_leave && supervisor->has_started) {
        atomic_fetch_add(&seat->pool->restarts, 1);
    }
    tp_message_free(&supervisor->large_outcome);
    tp_gauge_fold(&supervisor->ledger, &memory->gauges, false);
    tp_gauge_unfold(&supervisor->ledger);
    memset(&memory->gauges, 0, sizeof(memory->gauges));
    memory->down.reader_is_asleep = memory->up.owns_pools = false;
    bool had_started = supervisor->has_started;
    supervisor->has_started = false;
    return had_started;
}

static bool has_work_left(tp_supervisor *supervisor)
{
    tp_mutex_lock(&supervisor->lock);
    bool has_work = !supervisor->was_told_to_leave && (supervisor->owes_job || !tp_seat_may_leave(supervisor->seat));
    tp_mutex_unlock(&supervisor->lock);
    return has_work;
}

static void note_false_start(false_starts *failures)
{
    failures->since = failures->count++ ? failures->since : tp_now();
    failures->pause = TP_MIN(TP_MAX(failures->pause * 2, FIRST_PAUSE), LONGEST_PAUSE);
}

/*
 * Marks the seat as broken. The supervisor then takes the seat's orders in place of a child, and a task that only this
 * seat can take is failed by the thread that serves the mailbox.
 */
static void break_seat(tp_supervisor *supervisor, const tp_buffer *cause)
{
    tp_buffer summary = tp_buffer_empty(TP_MEM_SCHEDULER);
    tp_buffer_printf(&summary, "%.*s before it could take a task; it runs %s (taskpool.php_binary)", (int)cause->size,
                     (const char *)cause->bytes, (const char *)supervisor->launcher->strings.bytes);
    tp_mutex_lock(&supervisor->lock);
    tp_seat_break(supervisor->seat, &(tp_failure){.outcome = outcome_of(&summary)}, false);
    supervisor->takes_orders = true;
    supervisor->wants_order = true;
    tp_supervisor_serve_mailbox(supervisor);
    tp_mutex_unlock(&supervisor->lock);
    tp_buffer_free(&summary);
}

/* Waits until the next start is due, the pool is reloaded, or no work is left. */
static void pause_between_starts(tp_supervisor *supervisor, const tp_buffer *cause, false_starts *failures)
{
    tp_time until = tp_now() + failures->pause;
    if (supervisor->memory->control.abort ||
        (failures->count >= FEWEST_FALSE_STARTS && tp_now() - failures->since >= SHORTEST_TROUBLE)) {
        break_seat(supervisor, cause);
    }
    while (!supervisor->was_reloaded && tp_now() < until && has_work_left(supervisor)) {
        tp_park(&supervisor->seat->waiter.parker, TP_MIN(until, tp_now() + PAUSE_SLICE));
    }
    tp_mutex_lock(&supervisor->lock);
    supervisor->takes_orders = false;
    supervisor->wants_order = false;
    if (atomic_exchange(&supervisor->was_reloaded, false)) {
        *failures = (false_starts){0};
    }
    tp_mutex_unlock(&supervisor->lock);
}

/* Starts a new child, and retries after pauses. Returns false if no work is left for one. */
static bool replace(tp_supervisor *supervisor, tp_buffer *cause, false_starts *failures)
{
    for (;; note_false_start(failures)) {
        if (failures->count) {
            pause_between_starts(supervisor, cause, failures);
        }
        if (!has_work_left(supervisor)) {
            return false;
        }
        int error = supervisor->memory->control.abort ? ECANCELED : tp_launch_begin(supervisor);
        error = error ? error : tp_launch_complete(supervisor);
        if (!error) {
            return true;
        }
        cause->size = 0;
        tp_buffer_printf(cause, "The worker process could not be started (%s)", strerror(error));
    }
}

static void supervise(tp_supervisor *supervisor, bool has_process, false_starts failures)
{
    tp_pool *pool = supervisor->seat->pool;
    while (has_process) {
        tp_buffer cause = tp_buffer_empty(TP_MEM_SCHEDULER);
        answer_until_gone(supervisor);
        reap(supervisor, &cause);
        tp_guests_end(supervisor, (tp_text){(const char *)cause.bytes, cause.size});
        tp_mutex_lock(&supervisor->lock);
        bool had_started = clean_up_after_death(supervisor, &cause);
        tp_mutex_unlock(&supervisor->lock);
        if (!tp_queue_is_empty(&pool->side_queue)) {
            tp_idle_wake_one(pool);
        }
        if (had_started) {
            failures = (false_starts){0};
        } else {
            note_false_start(&failures);
        }
        tp_supervisor_release_all(supervisor);
        has_process = replace(supervisor, &cause, &failures);
        tp_buffer_free(&cause);
    }
    tp_seat_leave(supervisor->seat);
}

/* The supervisor starts the child itself, so that a failure is retried like that of any replacement. */
static void run_supervisor_of_vacant_seat(void *supervisor)
{
    false_starts failures = {0};
    tp_buffer cause = tp_buffer_empty(TP_MEM_SCHEDULER);
    bool has_process = replace(supervisor, &cause, &failures);
    tp_buffer_free(&cause);
    supervise(supervisor, has_process, failures);
}

static void run_supervisor(void *supervisor)
{
    if (tp_launch_complete(supervisor) == 0) {
        supervise(supervisor, true, (false_starts){0});
    } else {
        run_supervisor_of_vacant_seat(supervisor);
    }
}

static int fill(tp_seat *seat)
{
    tp_supervisor *supervisor = seat->backend_state;
    tp_mutex_lock(&supervisor->lock);
    supervisor->was_told_to_leave = false;
    tp_mutex_unlock(&supervisor->lock);
    int error = tp_thread_start(&supervisor->thread, TP_SERVICE_STACK_SIZE, run_supervisor_of_vacant_seat, supervisor);
    supervisor->has_thread = !error;
    return error;
}

static void vacate(tp_seat *seat)
{
    tp_supervisor *supervisor = seat->backend_state;
    if (supervisor->has_thread) {
        tp_thread_join(&supervisor->thread);
        supervisor->has_thread = false;
    }
}

static void destroy(tp_supervisor *supervisor)
{
    if (supervisor->memory) {
        tp_pages_unmap(supervisor->memory, sizeof(tp_link_memory));
        tp_gauge_reserve(TP_MEM_SCHEDULER, -(int64_t)sizeof(tp_link_memory));
    }
    tp_shared_memory_close(supervisor->memory_descriptor);
    tp_watchdog_destroy(supervisor);
    tp_launcher_release(supervisor->launcher);
    tp_mutex_destroy(&supervisor->guests.completions.lock);
    tp_mutex_destroy(&supervisor->lock);
    tp_mutex_destroy(&supervisor->socket_lock);
    tp_free(TP_MEM_SCHEDULER, supervisor, sizeof(*supervisor));
}

static int open_memory(tp_supervisor *supervisor)
{
    supervisor->memory_descriptor = tp_descriptor_move_up(tp_shared_memory_create(sizeof(tp_link_memory)));
    if (supervisor->memory_descriptor < 0 ||
        !(supervisor->memory = tp_shared_memory_map(supervisor->memory_descriptor, sizeof(tp_link_memory)))) {
        return errno;
    }
    tp_gauge_reserve(TP_MEM_SCHEDULER, sizeof(tp_link_memory));
    tp_link_describe_build(supervisor->memory->build);
    supervisor->memory->settings_id = supervisor->seat->pool->settings->handle.id;
    supervisor->memory->index = supervisor->seat->index;
    supervisor->seat->control = &supervisor->memory->control;
    tp_seat_use_stop_slots(supervisor->seat, supervisor->memory->stop_slots);
    return 0;
}

static int start_with_child(tp_supervisor *supervisor)
{
    int error = tp_launch_begin(supervisor);
    if (!error && (error = tp_thread_start(&supervisor->thread, TP_SERVICE_STACK_SIZE, run_supervisor, supervisor)) &&
        tp_launch_complete(supervisor) == 0) {
        tp_buffer cause = tp_buffer_empty(TP_MEM_SCHEDULER);
        reap(supervisor, &cause);
        tp_buffer_free(&cause);
    }
    supervisor->has_thread = !error;
    return error;
}

/* The seats start in order, so the first makes the launcher for all. */
static tp_launcher *launcher_for(const tp_seat *seat)
{
    if (seat->index == 0) {
        return tp_launcher_create(seat->pool);
    }
    const tp_supervisor *first = seat->pool->seats[0].backend_state;
    first->launcher->users++;
    return first->launcher;
}

static int start(tp_seat *seat)
{
    tp_supervisor *supervisor = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*supervisor));
    supervisor->seat = seat;
    supervisor->epoch = 1;
    for (int i = 0; i < TP_LINK_SOCKETS; i++) {
        supervisor->sockets[i] = -1;
    }
    tp_watchdog_init(supervisor);
    tp_guests_init(supervisor);
    supervisor->held.category = TP_MEM_SCHEDULER;
    tp_mutex_init(&supervisor->lock);
    tp_mutex_init(&supervisor->socket_lock);
    seat->backend_state = supervisor;
    supervisor->launcher = launcher_for(seat);
    int error = open_memory(supervisor);
    if (!error && !seat->left) {
        error = start_with_child(supervisor);
    }
    if (error) {
        destroy(supervisor);
    }
    return error;
}

static void join(tp_seat *seat)
{
    tp_supervisor *supervisor = seat->backend_state;
    vacate(seat);
    tp_timer_cancel(&supervisor->watchdog);
    destroy(supervisor);
}

/*
 * The child's listener answers a probe asynchronously, so one call sends the probe and a later call finds the answer.
 */
static bool is_stuck(tp_seat *seat, tp_stuck_report *report)
{
    tp_supervisor *supervisor = seat->backend_state;
    uint64_t epoch = supervisor->epoch;
    report->wake_ups += epoch;
    if (supervisor->wants_order && !supervisor->memory->up.owns_pools) {
        return !tp_pool_is_running_out(seat->pool) &&
               (!tp_pool_has_queued(seat->pool) || tp_health_leaves_queue_to_others(seat)) &&
               tp_queue_is_empty(&seat->inbox);
    }
    if (supervisor->memory->stuck_at == epoch) {
        tp_stuck_report_add(report, &supervisor->memory->stuck_report);
        return true;
    }
    supervisor->memory->probe = epoch;
    tp_supervisor_ring(supervisor, TP_LINK_NEWS_BELL);
    return false;
}

static void abandon(tp_seat *seat, tp_abandon_scope scope)
{
    tp_supervisor *supervisor = seat->backend_state;
    supervisor->memory->abandon_scope = scope;
    atomic_fetch_add(&supervisor->memory->abandons, 1);
    atomic_fetch_add(&supervisor->epoch, 1);
    tp_supervisor_ring(supervisor, TP_LINK_NEWS_BELL);
}

static void announce(tp_seat *seat)
{
    tp_supervisor *supervisor = seat->backend_state;
    atomic_fetch_add(&supervisor->memory->task_news, 1);
    atomic_fetch_add(&supervisor->epoch, 1);
    tp_supervisor_ring(supervisor, TP_LINK_NEWS_BELL);
}

const tp_backend tp_process_backend = {.name = "Processes",
                                       .worker_noun = "process (see taskpool.php_binary)",
                                       .start = start,
                                       .fill = fill,
                                       .vacate = vacate,
                                       .join = join,
                                       .nudge = tp_watchdog_nudge,
                                       .is_stuck = is_stuck,
                                       .abandon = abandon,
                                       .feed = tp_supervisor_feed,
                                       .collect = tp_supervisor_collect,
                                       .fold_gauges = fold_gauges,
                                       .announce = announce};
