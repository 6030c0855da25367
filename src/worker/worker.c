#include "worker/worker.h"

#include "base/fork.h"
#include "base/process.h"
#include "worker/stop.h"

_Thread_local tp_worker *tp_this_worker;

void tp_worker_init(tp_worker *worker, tp_link *link)
{
    worker->link = link;
    worker->host = worker->request_worker = worker;
    worker->fatal = tp_buffer_empty(TP_MEM_RESULTS);
    worker->fork_generation = tp_fork_generation;
    worker->settings = tp_pool_settings_of(link->settings);
    tp_stopper_init(&worker->stopper, link);
    tp_sampler_init(&worker->sampler, link->control, link->waiter);
}

void tp_worker_nudge(tp_worker *worker)
{
    tp_stopper_nudge(&worker->stopper);
    tp_sampler_nudge(&worker->sampler);
}

void tp_worker_destroy(tp_worker *worker)
{
    tp_timer_cancel(&worker->stopper.timer);
    tp_timer_cancel(&worker->sampler.timer);
    tp_buffer_free(&worker->fatal);
}

static void take_sample(tp_worker *worker, const zend_execute_data *frame, const zend_function *task)
{
    tp_time start = tp_now();
    tp_buffer sample = tp_buffer_empty(TP_MEM_PROFILER);
    worker->sampler.rests_until = TP_NEVER;
    tp_sampler_take(&worker->sampler, frame, task, &sample);
    if (!sample.failed) {
        worker->link->calls->sample(worker->link, &sample);
    }
    tp_buffer_free(&sample);
    tp_time end = tp_now();
    worker->sampler.rests_until = end + TP_MIN(end - start, TP_MILLISECOND);
}

bool tp_worker_attend(tp_worker *worker, const zend_execute_data *frame)
{
    tp_worker *host = worker->host;
    if (TP_UNLIKELY(TP_PEEK(host->sampler.due)) && TP_PEEK(host->sampler.in_task)) {
        take_sample(host, frame, worker->run.function);
    }
    return tp_stopper_is_due(&worker->stopper, frame);
}

static bool is_stop_wanted(void)
{
    return tp_stop_is_wanted(&tp_this_worker->stopper);
}

static bool may_stop_now(void)
{
    const tp_stopper *stopper = &tp_this_worker->stopper;
    const zend_execute_data *frame = EG(current_execute_data);
    return frame && !(TP_PEEK(stopper->noticed_at) && tp_stopper_spares(stopper, frame));
}

static bool attend(void)
{
    return tp_worker_attend(tp_this_worker, EG(current_execute_data));
}

void tp_worker_exit_if_forked(const tp_worker *worker)
{
    /* This is a process that a task forked. It has no pool to return to. */
    if (TP_UNLIKELY(worker->fork_generation != tp_fork_generation)) {
        tp_process_exit(EG(exit_status));
    }
}

static void prepare_waits(tp_worker *worker)
{
    const tp_link *link = worker->host->link;
    worker->for_waits = (tp_waiting_worker){.waiter = link->waiter,
                                            .control = link->control,
                                            .pool = link->pool,
                                            .fork_generation = worker->fork_generation,
                                            .run = &worker->stopper.run,
                                            .deadline = &worker->stopper.deadline,
                                            .is_stop_wanted = is_stop_wanted,
                                            .may_stop_now = may_stop_now,
                                            .attend = attend};
}

void tp_worker_switch(tp_worker *worker)
{
    tp_this_worker = worker;
    tp_block_enter_worker(worker ? &worker->for_waits : NULL);
}

void tp_worker_enter(tp_worker *worker)
{
    prepare_waits(worker);
    tp_worker_switch(worker);
}

void tp_worker_init_lane(tp_worker *worker, tp_link *link, tp_worker *host)
{
    tp_worker_init(worker, link);
    worker->host = host;
    worker->request_worker = host->request_worker;
    worker->settings = host->settings;
    worker->is_inline = worker->stopper.is_gentle = host->is_inline;
    worker->stopper.is_away = true;
    prepare_waits(worker);
}
