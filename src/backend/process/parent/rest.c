/*
 * Lets spare children rest during a burst of tiny tasks. Each outcome passes through the submitter, so where the
 * children and the submitter outnumber the CPUs, a second child only takes turns with the submitter and slows it
 * several times.
 *
 * A resting child gets no task while another is being fed tiny ones. It asks again after its rest, in case that other
 * child has begun a long task and no thread is serving the mailboxes.
 */
#include "backend/process/parent/supervisor.h"

#define TINY_TASK_SECONDS 3e-6F
#define SHORTEST_BURST 32
/* A child that has had no new task for this long is taken to be in a long one. */
#define LONGEST_GAP (300 * TP_MICROSECOND)
/* The rests of a large pool are longer, so that its children ask no more often in all. */
#define REST_FOR_EACH_WORKER (TP_MILLISECOND / 4)

void tp_rest_note_result(tp_supervisor *supervisor, const tp_metrics *metrics)
{
    tp_pool *pool = supervisor->seat->pool;
    bool counts = metrics->wall_time < TINY_TASK_SECONDS && pool->worker_count >= TP_MAX(pool->most_spinners, 2);
    supervisor->tiny_tasks = counts ? supervisor->tiny_tasks + 1 : 0;
    if (supervisor->tiny_tasks < SHORTEST_BURST) {
        return;
    }
    tp_time now = tp_now();
    if (TP_PEEK(pool->burst_seat) == supervisor->seat || now - TP_PEEK(pool->burst_seen_at) > LONGEST_GAP) {
        TP_POKE(pool->burst_seat, supervisor->seat);
        TP_POKE(pool->burst_seen_at, now);
    }
}

static bool is_spare(const tp_supervisor *supervisor)
{
    tp_seat *seat = supervisor->seat;
    tp_pool *pool = seat->pool;
    const tp_seat *busy = TP_PEEK(pool->burst_seat);
    return busy && busy != seat && !supervisor->owes_job && !supervisor->takes_orders && !TP_PEEK(pool->closed) &&
           TP_PEEK(pool->generation) == TP_PEEK(seat->started_under) && tp_queue_is_empty(&seat->inbox) &&
           tp_now() - TP_PEEK(pool->burst_seen_at) <= LONGEST_GAP;
}

bool tp_rest_decide(tp_supervisor *supervisor)
{
    tp_link_memory *memory = supervisor->memory;
    bool rests = is_spare(supervisor);
    if (rests == (TP_PEEK(memory->down.rest) != 0)) {
        return rests;
    }
    tp_time rest = TP_MAX(supervisor->seat->pool->worker_count * REST_FOR_EACH_WORKER, TP_MILLISECOND);
    atomic_store(&memory->down.rest, rests ? rest : 0);
    /* A child that is asleep already must wake to see that it has to ask again. */
    if (rests && atomic_load(&memory->down.reader_is_asleep)) {
        tp_supervisor_ring(supervisor, TP_LINK_JOB_BELL);
    }
    return rests;
}
