/* A pool as its owner's thread sees it. The Pool object and each of its futures hold it. */
#ifndef TP_API_OWNER_H
#define TP_API_OWNER_H

#include "api/api.h"
#include "observe/label.h"
#include "sched/pool.h"

typedef struct {
    tp_list_node node;
    uint32_t references;
    tp_pool *pool;
    /* Items come one to a batch: always where workers count them, and by default where a log lists them. */
    bool forbids_batches, logs_each_task;
    /* The Pool object has gone. */
    bool is_dropped;
    /* An exception dropped it that may go uncaught. It works on until that is known. */
    bool is_undecided;
    /* It was made after the script had failed, perhaps to report that, so the failure does not cancel it. */
    bool follows_failure;
    /* Futures with onDone() callbacks, by object handle: those still running, and those that dispatch() will call. */
    HashTable *watched, *due;
    /* What error handlers threw during tp_owner_take_reports_quietly(): a chain of this many exceptions, or null. */
    zend_object *put_off;
    unsigned put_off_count;
} tp_owner;

/* Takes the pool, and starts it. Null, with an exception, if it could not start. */
tp_owner *tp_owner_start(tp_pool *pool);
void tp_owner_release(tp_owner *owner);
/* The calling thread's pools whose workers have not been joined. */
const tp_list *tp_owners(void);

/* False in a forked child, which has none of the workers. */
bool tp_owner_is_alive(const tp_owner *owner);
/* These throw when they return false. */
bool tp_owner_require_alive(const tp_owner *owner);
bool tp_owner_require_open(tp_owner *owner);
bool tp_owner_wait_for_room(tp_owner *owner);
/* Takes the arguments, and retains the label. Null, with an exception, on failure. */
tp_task *tp_owner_submit(tp_owner *owner, tp_message *arguments, tp_label *label, uint32_t items, uint32_t flags,
                         tp_seat *seat);
/* Lets running tasks see what this thread has declared since they were submitted. */
void tp_owners_publish_environment(void);

/* Passes on the ends that workers have reported. It can raise warnings, and so throw. */
void tp_owner_take_reports(tp_owner *owner);
/* For a call that another task's failure must not abort. What an error handler throws waits for the call above. */
void tp_owner_take_reports_quietly(tp_owner *owner);
void tp_owners_take_reports(void);
bool tp_owners_have_reports(void);

/* Finishes the queued tasks, or after the deadline cancels them. A signal handler's exception ends the wait. */
void tp_owner_close(tp_owner *owner, tp_time deadline);
void tp_owner_cancel(tp_owner *owner);
/* For a pool that is going away: closes or cancels, as the script's state calls for. */
void tp_owner_finish(tp_owner *owner);
/* For the Pool object, when it is freed. Takes its reference, and runs no PHP code. */
void tp_owner_let_go(tp_owner *owner);
/* Runs no PHP code. */
void tp_owner_abandon(tp_owner *owner);

void tp_owners_end_request(void);
void tp_owners_after_request(void);

#endif
