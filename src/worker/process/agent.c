#include "worker/process/agent.h"

#include "base/pages.h"
#include "base/process.h"
#include "base/socket.h"
#include "worker/stop.h"

/* A worker that dies this often in a row before asking for a task is not started again until a reload. */
#define MOST_FALSE_STARTS 3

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

/* With the lock held. Says whether the dead worker had ever asked for a task. */
static bool settle_estate(tp_agent *agent, const tp_buffer *cause)
{
    tp_wire_memory *memory = agent->memory;
    tp_seat *seat = agent->seat;
    agent->is_hungry = memory->up.wants_order = false;
    tp_agent_serve_mailbox(agent);
    agent->owes_job = seat->task && memory->started_run != seat->run && !tp_task_has_ended(seat->task);
    if (seat->task && !agent->owes_job) {
        tp_agent_fail_task(agent, (tp_text){(const char *)cause->bytes, cause->size}, true);
    } else if (!agent->was_told_to_leave && agent->has_asked) {
        atomic_fetch_add(&seat->pool->restarts, 1);
    }
    tp_message_free(&agent->large_outcome);
    tp_gauge_fold(&agent->ledger, &memory->gauges, false);
    tp_gauge_unfold(&agent->ledger);
    memset(&memory->gauges, 0, sizeof(memory->gauges));
    memory->down.reader_is_asleep = memory->up.owns_pools = false;
    bool had_asked = agent->has_asked;
    agent->has_asked = false;
    return had_asked;
}

/* Fails tasks until the pool is reloaded or closed, and says which. */
static tp_order stay_broken(tp_agent *agent, const tp_buffer *cause)
{
    tp_mutex_lock(&agent->lock);
    tp_buffer_printf(&agent->breakdown, "%.*s before it could take a task; it runs %s (taskpool.php_binary)",
                     (int)cause->size, (const char *)cause->bytes, (const char *)agent->launch.bytes);
    agent->order_when_broken = TP_ORDER_NONE;
    agent->is_hungry = true;
    tp_agent_serve_mailbox(agent);
    while (agent->order_when_broken == TP_ORDER_NONE) {
        tp_mutex_unlock(&agent->lock);
        tp_park(&agent->seat->waiter.parker, TP_NEVER);
        tp_mutex_lock(&agent->lock);
    }
    tp_buffer_free(&agent->breakdown);
    tp_mutex_unlock(&agent->lock);
    return agent->order_when_broken;
}

static bool has_work_left(tp_agent *agent)
{
    tp_seat *seat = agent->seat;
    return !agent->was_told_to_leave && (agent->owes_job || !seat->pool->closed ||
                                         !tp_queue_is_empty(&seat->pool->queue) || !tp_queue_is_empty(&seat->inbox));
}

/* False if the seat is to be left. */
static bool replace(tp_agent *agent, tp_buffer *cause, unsigned *false_starts)
{
    while (has_work_left(agent)) {
        if (*false_starts < MOST_FALSE_STARTS && !agent->memory->control.abort) {
            int error = tp_launch(agent);
            if (!error) {
                return true;
            }
            cause->size = 0;
            tp_buffer_printf(cause, "The worker process could not be started (%s)", strerror(error));
        }
        if (stay_broken(agent, cause) == TP_ORDER_LEAVE) {
            return false;
        }
        *false_starts = 0;
    }
    return false;
}

static void run_agent(void *argument)
{
    tp_agent *agent = argument;
    unsigned false_starts = 0;
    for (bool has_process = true; has_process;) {
        tp_buffer cause = tp_buffer_empty(TP_MEM_SCHEDULER);
        answer_until_gone(agent);
        bury(agent, &cause);
        tp_mutex_lock(&agent->lock);
        false_starts = settle_estate(agent, &cause) ? 0 : false_starts + 1;
        tp_mutex_unlock(&agent->lock);
        tp_agent_release_all(agent);
        has_process = replace(agent, &cause, &false_starts);
        tp_buffer_free(&cause);
    }
    tp_seat_leave(agent->seat);
}

static tp_time kill_if_stuck(tp_timer *timer, tp_time now)
{
    tp_agent *agent = TP_CONTAINER_OF(timer, tp_agent, kill_timer);
    tp_control *control = &agent->memory->control;
    tp_time due = agent->nudged_at + TP_STOP_KILL;
    if (now < due || !tp_mutex_try_lock(&agent->lock)) {
        return TP_MAX(due, now + TP_MILLISECOND);
    }
    tp_mutex_lock(&agent->socket_lock);
    if (control->abort ||
        (agent->seat->task && control->stop_run == agent->seat->run && agent->memory->up.number == agent->up_served)) {
        tp_process_kill(agent->process, true);
    }
    tp_mutex_unlock(&agent->socket_lock);
    tp_mutex_unlock(&agent->lock);
    return TP_NEVER;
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
    agent->memory_descriptor = tp_shared_memory_create(sizeof(tp_wire_memory));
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
    agent->kill_timer.fire = kill_if_stuck;
    agent->held.category = agent->breakdown.category = agent->launch.category = TP_MEM_SCHEDULER;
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
    tp_timer_cancel(&agent->kill_timer);
    destroy(agent);
}

static void nudge(tp_seat *seat)
{
    tp_agent *agent = seat->transport_state;
    agent->nudged_at = tp_now();
    atomic_fetch_add(&agent->memory->nudges, 1);
    atomic_fetch_add(&agent->epoch, 1);
    tp_agent_ring(agent, TP_WIRE_NEWS_BELL);
    tp_timer_arm(&agent->kill_timer, agent->nudged_at + TP_STOP_KILL);
}

/* The worker's listener answers a probe in its own time, so a later call finds the answer. */
static bool is_stuck(tp_seat *seat, uint64_t *progress)
{
    tp_agent *agent = seat->transport_state;
    uint64_t epoch = agent->epoch;
    *progress += epoch;
    if (agent->is_hungry && !agent->memory->up.owns_pools) {
        return tp_queue_is_empty(&seat->pool->queue) && tp_queue_is_empty(&seat->inbox);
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

const tp_transport tp_process_transport = {start,      join, nudge, is_stuck, abandon, tp_agent_feed, tp_agent_collect,
                                           fold_gauges};
