#include "worker/process/agent.h"

#include <errno.h>

#include "base/pages.h"
#include "base/process.h"
#include "base/socket.h"
#include "sched/health.h"
#include "sched/idle.h"
#include "sched/outcome.h"

/* A false start is a process that could not be spawned, or died before it was ready. The pause after one doubles. */
#define FIRST_PAUSE (10 * TP_MILLISECOND)
#define LONGEST_PAUSE TP_SECOND
/* The seat counts as broken after this many in a row, over this long. A few kills or a brief shortage fail no task. */
#define FEWEST_FALSE_STARTS 3
#define SHORTEST_TROUBLE TP_SECOND
/* Nothing wakes a pausing agent when the queue of a closed pool runs out, so it looks this often. */
#define PAUSE_SLICE (50 * TP_MILLISECOND)

typedef struct {
    unsigned count;
    tp_time since, pause;
} false_starts;

static void fold_gauges(tp_seat *seat)
{
    tp_agent *agent = seat->transport_state;
    tp_mutex_lock(&agent->lock);
    tp_gauge_fold(&agent->ledger, &agent->memory->gauges, true);
    tp_mutex_unlock(&agent->lock);
}

static void answer_until_gone(tp_agent *agent)
{
    int socket = agent->sockets[TP_WIRE_CALLS];
    for (bool is_alive = true; is_alive;) {
        /* A busy worker's gauges are read as often as they are sampled; an idle one's do not move. */
        tp_time patience = agent->is_hungry ? 10 * TP_GAUGE_SAMPLE_PERIOD : TP_GAUGE_SAMPLE_PERIOD;
        if (tp_socket_wait(socket, patience)) {
            is_alive = tp_agent_answer_call(agent);
        } else {
            fold_gauges(agent->seat);
            /* The worker may have been frozen between posting its result and telling us. */
            tp_mutex_lock(&agent->lock);
            tp_agent_serve_mailbox(agent);
            tp_mutex_unlock(&agent->lock);
        }
    }
}

static void bury(tp_agent *agent, tp_buffer *cause)
{
    atomic_fetch_add(&agent->epoch, 1);
    tp_mutex_lock(&agent->socket_lock);
    int process = agent->process;
    agent->process = 0;
    for (int i = 0; i < TP_WIRE_SOCKETS; i++) {
        tp_socket_close(agent->sockets[i]);
        agent->sockets[i] = -1;
    }
    tp_mutex_unlock(&agent->socket_lock);
    /* It may only have closed its socket, by exec() for one. A dead process keeps the status that it has. */
    tp_process_kill(process, false);
    tp_buffer_printf(cause, "The worker process ");
    tp_process_reap(process, cause);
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

/* With the lock held. Says whether the dead worker had got through its start. */
static bool settle_estate(tp_agent *agent, const tp_buffer *cause)
{
    tp_wire_memory *memory = agent->memory;
    tp_seat *seat = agent->seat;
    agent->is_hungry = memory->up.wants_order = false;
    tp_agent_serve_mailbox(agent);
    bool is_unbegun = seat->task && memory->started_run != seat->run && !seat->control->abort;
    agent->owes_job = is_unbegun && !tp_seat_requeue(seat) && !tp_task_has_ended(seat->task);
    if (seat->task && !agent->owes_job) {
        fail_task(seat, cause);
    } else if (!agent->was_told_to_leave && agent->has_started) {
        atomic_fetch_add(&seat->pool->restarts, 1);
    }
    tp_message_free(&agent->large_outcome);
    tp_gauge_fold(&agent->ledger, &memory->gauges, false);
    tp_gauge_unfold(&agent->ledger);
    memset(&memory->gauges, 0, sizeof(memory->gauges));
    memory->down.reader_is_asleep = memory->up.owns_pools = false;
    bool had_started = agent->has_started;
    agent->has_started = false;
    return had_started;
}

static bool has_work_left(tp_agent *agent)
{
    tp_mutex_lock(&agent->lock);
    bool has_work = !agent->was_told_to_leave && (agent->owes_job || !tp_seat_may_leave(agent->seat));
    tp_mutex_unlock(&agent->lock);
    return has_work;
}

static void note_false_start(false_starts *failures)
{
    failures->since = failures->count++ ? failures->since : tp_now();
    failures->pause = TP_MIN(TP_MAX(failures->pause * 2, FIRST_PAUSE), LONGEST_PAUSE);
}

/* From now on the agent takes the seat's orders, and whoever feeds the seat fails the tasks that it must take. */
static void break_seat(tp_agent *agent, const tp_buffer *cause)
{
    tp_buffer summary = tp_buffer_empty(TP_MEM_SCHEDULER);
    tp_buffer_printf(&summary, "%.*s before it could take a task; it runs %s (taskpool.php_binary)", (int)cause->size,
                     (const char *)cause->bytes, (const char *)agent->launch.bytes);
    tp_mutex_lock(&agent->lock);
    tp_seat_break(agent->seat, &(tp_failure){.outcome = outcome_of(&summary)}, false);
    agent->takes_orders = true;
    agent->is_hungry = true;
    tp_agent_serve_mailbox(agent);
    tp_mutex_unlock(&agent->lock);
    tp_buffer_free(&summary);
}

/* Waits until the next start is due, the pool is reloaded, or no work is left. */
static void pause_between_starts(tp_agent *agent, const tp_buffer *cause, false_starts *failures)
{
    tp_time until = tp_now() + failures->pause;
    if (agent->memory->control.abort ||
        (failures->count >= FEWEST_FALSE_STARTS && tp_now() - failures->since >= SHORTEST_TROUBLE)) {
        break_seat(agent, cause);
    }
    while (!agent->was_reloaded && tp_now() < until && has_work_left(agent)) {
        tp_park(&agent->seat->waiter.parker, TP_MIN(until, tp_now() + PAUSE_SLICE));
    }
    tp_mutex_lock(&agent->lock);
    agent->takes_orders = false;
    agent->is_hungry = false;
    if (atomic_exchange(&agent->was_reloaded, false)) {
        *failures = (false_starts){0};
    }
    tp_mutex_unlock(&agent->lock);
}

/* False if the seat is to be left. */
static bool replace(tp_agent *agent, tp_buffer *cause, false_starts *failures)
{
    for (;; note_false_start(failures)) {
        if (failures->count) {
            pause_between_starts(agent, cause, failures);
        }
        if (!has_work_left(agent)) {
            return false;
        }
        int error = agent->memory->control.abort ? ECANCELED : tp_launch(agent);
        if (!error) {
            return true;
        }
        cause->size = 0;
        tp_buffer_printf(cause, "The worker process could not be started (%s)", strerror(error));
    }
}

static void run_agent(void *argument)
{
    tp_agent *agent = argument;
    tp_pool *pool = agent->seat->pool;
    false_starts failures = {0};
    for (bool has_process = true; has_process;) {
        tp_buffer cause = tp_buffer_empty(TP_MEM_SCHEDULER);
        answer_until_gone(agent);
        bury(agent, &cause);
        tp_mutex_lock(&agent->lock);
        bool had_started = settle_estate(agent, &cause);
        tp_mutex_unlock(&agent->lock);
        if (!tp_queue_is_empty(&pool->requeued)) {
            tp_idle_wake_one(pool);
        }
        if (had_started) {
            failures = (false_starts){0};
        } else {
            note_false_start(&failures);
        }
        tp_agent_release_all(agent);
        has_process = replace(agent, &cause, &failures);
        tp_buffer_free(&cause);
    }
    tp_seat_leave(agent->seat);
}

static void destroy(tp_agent *agent)
{
    if (agent->memory) {
        tp_pages_unmap(agent->memory, sizeof(tp_wire_memory));
        tp_gauge_reserve(TP_MEM_SCHEDULER, -(int64_t)sizeof(tp_wire_memory));
    }
    tp_shared_memory_close(agent->memory_descriptor);
    tp_buffer_free(&agent->launch);
    tp_mutex_destroy(&agent->lock);
    tp_mutex_destroy(&agent->socket_lock);
    tp_free(TP_MEM_SCHEDULER, agent, sizeof(*agent));
}

static int open_memory(tp_agent *agent)
{
    agent->memory_descriptor = tp_descriptor_move_up(tp_shared_memory_create(sizeof(tp_wire_memory)));
    if (agent->memory_descriptor < 0 ||
        !(agent->memory = tp_shared_memory_map(agent->memory_descriptor, sizeof(tp_wire_memory)))) {
        return errno;
    }
    tp_gauge_reserve(TP_MEM_SCHEDULER, sizeof(tp_wire_memory));
    tp_wire_describe_build(agent->memory->build);
    agent->memory->settings_id = agent->seat->pool->settings->handle.id;
    agent->memory->index = agent->seat->index;
    agent->seat->control = &agent->memory->control;
    return 0;
}

static int start(tp_seat *seat)
{
    tp_agent *agent = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*agent));
    agent->seat = seat;
    agent->epoch = 1;
    tp_watchdog_init(agent);
    agent->held.category = agent->launch.category = TP_MEM_SCHEDULER;
    tp_mutex_init(&agent->lock);
    tp_mutex_init(&agent->socket_lock);
    seat->transport_state = agent;
    tp_launch_describe(agent);
    int error = open_memory(agent);
    error = error ? error : tp_launch(agent);
    if (!error && (error = tp_thread_start(&agent->thread, TP_SERVICE_STACK_SIZE, run_agent, agent))) {
        tp_buffer cause = tp_buffer_empty(TP_MEM_SCHEDULER);
        bury(agent, &cause);
        tp_buffer_free(&cause);
    }
    if (error) {
        destroy(agent);
    }
    return error;
}

static void join(tp_seat *seat)
{
    tp_agent *agent = seat->transport_state;
    tp_thread_join(&agent->thread);
    tp_timer_cancel(&agent->watchdog);
    destroy(agent);
}

/* The worker's listener answers a probe in its own time, so a later call finds the answer. */
static bool is_stuck(tp_seat *seat, uint64_t *progress)
{
    tp_agent *agent = seat->transport_state;
    uint64_t epoch = agent->epoch;
    *progress += epoch;
    if (agent->is_hungry && !agent->memory->up.owns_pools) {
        return (!tp_pool_has_queued(seat->pool) || tp_health_stands_aside(seat)) && tp_queue_is_empty(&seat->inbox);
    }
    if (agent->memory->stuck_at == epoch) {
        return true;
    }
    agent->memory->probe = epoch;
    tp_agent_ring(agent, TP_WIRE_NEWS_BELL);
    return false;
}

static void abandon(tp_seat *seat, bool own)
{
    tp_agent *agent = seat->transport_state;
    agent->memory->abandons_own = own;
    atomic_fetch_add(&agent->memory->abandons, 1);
    atomic_fetch_add(&agent->epoch, 1);
    tp_agent_ring(agent, TP_WIRE_NEWS_BELL);
}

const tp_transport tp_process_transport = {start,   join,          tp_watchdog_nudge, is_stuck,
                                           abandon, tp_agent_feed, tp_agent_collect,  fold_gauges};
