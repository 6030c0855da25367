#include "submit/guest_hold.h"

#include "submit/subtasks.h"
#include "submit/cleanup.h"
#include "submit/context.h"
#include "wait/block.h"

static _Thread_local unsigned hold_count;

bool tp_guest_has_holds(void)
{
    return hold_count && tp_this_worker;
}

static void leave_unused_holds(void)
{
    for (tp_list_node *node = tp_holds()->first, *next = NULL; node; node = next) {
        tp_hold *hold = (tp_hold *)node;
        next = node->next;
        if (hold->is_guest && hold->references == 1 && !hold->first_to_clean_up && !hold->deferred) {
            hold->references++;
            tp_hold_leave(hold);
            tp_hold_release(hold);
        }
    }
}

static void end_job(bool has_failed, bool may_run_php)
{
    tp_this_worker->end_next_job = tp_subtasks_end_job(has_failed) ? end_job : NULL;
    /* A job that runs in place leaves the rest to the outermost, whose warnings must not fail it. */
    if (may_run_php && !tp_this_worker->stopper.depth) {
        tp_holds_clean_up();
        leave_unused_holds();
    }
}

static void call_at_end_of_job(void)
{
    if (tp_this_worker) {
        tp_this_worker->run.end_guest_holds = end_job;
    }
}

static bool has_channel(const tp_message *message)
{
    for (size_t i = 0; i < tp_message_handle_count(message); i++) {
        if (tp_message_handle(message, i)->kind == TP_HANDLE_CHANNEL) {
            return true;
        }
    }
    return false;
}

/*
 * Only a running task of a pool may submit to it. An inline task can leave its Pool in a static property, where the
 * tasks of other pools may find it; and a teardown or a last destructor runs when the pool may have no worker left.
 */
static bool may_submit(const tp_hold *hold)
{
    const tp_worker *worker = tp_this_worker;
    return hold->is_actor ? worker != NULL : tp_guest_is_worker_of(hold->address) && TP_PEEK(worker->stopper.run);
}

/* The error is one of tp_guest_calls.submit, or EPERM if may_submit() said no. The caller reports ENOMEM. */
static void throw_refusal(tp_hold *hold, int error)
{
    if (error == EPERM && tp_guest_is_worker_of(hold->address) && tp_this_worker->lanes && EG(active_fiber)) {
        zend_throw_error(NULL, "Only a task itself can submit to its pool: with a concurrency above 1, the callbacks "
                               "and fibers of an event loop belong to no task");
    } else if (error == EXDEV) {
        zend_throw_error(NULL, "A worker process cannot give its pool the future of a pool that it made itself, unless "
                               "that has ended: await it first");
    } else if (error != ENOMEM) {
        tp_hold_throw_closed(hold);
    }
}

static bool submit(tp_hold *hold, tp_task *task, int worker)
{
    (void)worker;
    int error = EPERM;
    if (may_submit(hold)) {
        task->submitter = &hold->submitter;
        task->state |= TP_TASK_KEPT_BY_JOB | (has_channel(&task->arguments) ? TP_TASK_HAS_CHANNEL : 0);
        error = hold->address->calls->submit(hold->address, task, tp_guest_seat());
    }
    if (error) {
        throw_refusal(hold, error);
        return false;
    }
    tp_subtasks_add(hold, task);
    call_at_end_of_job();
    return true;
}

static bool cancel(tp_hold *hold, tp_task *task)
{
    return !tp_task_has_ended(task) && hold->address->calls->cancel(hold->address, task);
}

static void count_cancelled(tp_hold *hold, int64_t items)
{
    /* Only a pool's owner may count items that were never queued. */
    (void)hold;
    (void)items;
}

static bool is_always_so(tp_hold *hold)
{
    (void)hold;
    return true;
}

/* A guest never waits for room, and cannot close the pool. */
static void ignore_flag(tp_hold *hold, bool flag)
{
    (void)hold;
    (void)flag;
}

static void set_finishing(tp_hold *hold, bool is_finishing, tp_time deadline)
{
    (void)deadline;
    ignore_flag(hold, is_finishing);
}

static tp_stats stats(tp_hold *hold)
{
    return hold->address->calls->stats(hold->address);
}

static void leave(tp_hold *hold)
{
    hold_count--;
    hold->references--;
    if (tp_this_worker && hold->references > 1) {
        tp_subtasks_disown_all(hold);
    }
}

static void destroy(tp_hold *hold)
{
    tp_guest_wait_for_enders();
    tp_handle_release(&hold->address->handle);
    tp_free(TP_MEM_SCHEDULER, hold, sizeof(*hold));
}

static bool write_running_context(tp_hold *hold, tp_draft *draft, HashTable **originals)
{
    (void)hold;
    (void)originals;
    return tp_context_hand_on(draft, tp_running_context());
}

static tp_hold *create(tp_address *address)
{
    static const tp_hold_calls calls = {.submit = submit,
                                        .cancel = cancel,
                                        .count_cancelled = count_cancelled,
                                        .has_room = is_always_so,
                                        .watch_room = ignore_flag,
                                        .stats = stats,
                                        .close = ignore_flag,
                                        .set_finishing = set_finishing,
                                        .has_finished = is_always_so,
                                        .leave = leave,
                                        .destroy = destroy};
    const tp_address_facts *facts = &address->facts;
    tp_hold *hold = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*hold));
    *hold = (tp_hold){.backend = facts->backend,
                      .worker_count = facts->worker_count,
                      .concurrency = facts->concurrency,
                      .is_guest = true,
                      .is_actor = facts->is_actor,
                      .address = (tp_address *)tp_handle_retain(&address->handle),
                      .address_id = address->handle.id,
                      .forbids_batches = facts->forbids_batches,
                      .forbids_iterator_batches = facts->forbids_iterator_batches,
                      .prefers_no_batches = facts->prefers_no_batches,
                      .write_context = facts->is_actor ? NULL : write_running_context};
    tp_hold_init(hold, &calls);
    hold->fork_generation = address->fork_generation;
    hold_count++;
    call_at_end_of_job();
    return hold;
}

tp_hold *tp_hold_for_address(tp_address *address)
{
    tp_hold *hold = (tp_hold *)tp_holds()->first;
    /* An inline task shares its thread with the pool's owner, but is a guest like any other task. */
    bool is_guest = tp_this_worker && tp_this_worker->is_inline && tp_guest_is_worker_of(address);
    while (hold && (hold->address_id != address->handle.id || (is_guest && !hold->is_guest))) {
        hold = (tp_hold *)hold->node.next;
    }
    hold = hold ? hold : create(address);
    hold->references++;
    return hold;
}

void tp_hold_release_for_object(tp_hold *hold)
{
    if (tp_list_holds(tp_holds(), &hold->node)) {
        call_at_end_of_job();
    }
    tp_hold_release(hold);
}
