#include "base/platform.h"

#ifdef TP_HIREDIS

#include "remote/blobs.h"
#include "remote/redis/server.h"

/* What a task costs a worker beyond its own time. */
#define HANDOVER (10 * TP_MICROSECOND)
#define LONGEST_HOLD (10 * TP_MILLISECOND)
#define LONGEST_TO_LINE_UP (50 * TP_MICROSECOND)
#define LINED_UP_FOR_EACH_WORKER 32
#define FIELDS_A_TASK 4

/* One reply to a take. It lives while any of its tasks is held. */
typedef struct tp_take {
    redisReply *reply;
    /* As in blobs.h; and the names of those that are being fetched. */
    tp_map blobs, wanted;
    size_t references;
    tp_time ready_at;
} take;

typedef struct {
    tp_list_node node;
    take *take;
    uint64_t client;
    tp_text level, entry;
    tp_envelope envelope;
} held_task;

static void release(take *released)
{
    if (!--released->references) {
        freeReplyObject(released->reply);
        tp_blobs_release(&released->blobs);
        tp_map_free(&released->wanted);
        tp_free(TP_MEM_SCHEDULER, released, sizeof(*released));
    }
}

static void free_task(held_task *freed)
{
    release(freed->take);
    tp_free(TP_MEM_SCHEDULER, freed, sizeof(*freed));
}

static held_task *stop_holding(tp_redis_server *self, held_task *held)
{
    tp_list_remove(&self->held, &held->node);
    self->held_count--;
    return held;
}

static void let_go(tp_redis_server *self, held_task *held)
{
    free_task(stop_holding(self, held));
}

/* The pool starts tasks in order, so only the newest that were lined up can still be waiting. */
static void keep_lined_up(tp_redis_server *self, size_t count)
{
    for (; self->lined_up_count > count; self->lined_up_count--) {
        held_task *oldest = (held_task *)self->lined_up.first;
        tp_list_remove(&self->lined_up, &oldest->node);
        free_task(oldest);
    }
}

static void find_blob(tp_redis_server *self, take *from, uint64_t name)
{
    if (tp_map_get(&from->blobs, name) || tp_map_get(&from->wanted, name)) {
        return;
    }
    tp_blob *blob = tp_blobs_find(&from->blobs, name);
    if (blob) {
        tp_store_keep(&self->store, blob);
        return;
    }
    tp_words words = tp_redis_queue_blob_command(&self->queue, "GET", name);
    tp_redis_send(&self->sockets[TP_SERVER_TAKING], (tp_redis_tag){.kind = TP_REPLY_TO_FETCH, .id = name}, &words,
                  NULL);
    tp_map_add(&from->wanted, name, from);
}

/* A task goes before the held ones of its client that have a lower priority. */
static void hold(tp_redis_server *self, const held_task *task)
{
    held_task *added = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*added));
    tp_list_node *successor = NULL;
    *added = *task;
    for (held_task *before = (held_task *)self->held.last;
         before && before->client == task->client &&
         (int64_t)before->envelope.priority < (int64_t)task->envelope.priority;
         before = (held_task *)before->node.previous) {
        successor = &before->node;
    }
    tp_list_insert_before(&self->held, successor, &added->node);
    self->held_count++;
    task->take->references++;
}

static void read_task(tp_redis_server *self, take *from, size_t first)
{
    uint64_t id = tp_reply_number(tp_reply_at(from->reply, first + 2));
    held_task task = {.take = from,
                      .client = tp_reply_number(tp_reply_at(from->reply, first)),
                      .level = tp_reply_text(tp_reply_at(from->reply, first + 1)),
                      .entry = tp_reply_text(tp_reply_at(from->reply, first + 3))};
    tp_text envelopes;
    const char *problem = tp_signed_open(&self->queue.signer, TP_SIGNED_TASK, task.client, task.entry, &envelopes);
    while (!problem && tp_signed_next(&envelopes, &task.envelope) && task.envelope.kind == TP_ENVELOPE_ASK) {
        find_blob(self, from, task.envelope.id);
    }
    if (!problem && task.envelope.kind == TP_ENVELOPE_TASK && task.envelope.id == id) {
        hold(self, &task);
    } else if (task.client) {
        tp_results_reject(self, task.client, id, problem ? problem : "its entry is that of another task");
    }
}

static void stop_fetching(tp_redis_server *self)
{
    self->fetching->ready_at = tp_now();
    release(self->fetching);
    self->fetching = NULL;
}

void tp_taking_read_tasks(tp_redis_server *self, redisReply *reply)
{
    size_t count = tp_reply_count(reply) / FIELDS_A_TASK;
    take *added = self->fetching = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*added));
    *added = (take){.reply = reply,
                    .blobs.category = TP_MEM_SCHEDULER,
                    .wanted.category = TP_MEM_SCHEDULER,
                    .references = 1,
                    .ready_at = TP_NEVER};
    self->is_taking = false;
    self->is_busy = tp_reply_number(tp_reply_at(reply, 0)) || count > 1 || (count && self->backlog.cost);
    for (size_t i = 0; i < count; i++) {
        read_task(self, added, 1 + i * FIELDS_A_TASK);
    }
    if (!added->wanted.count) {
        stop_fetching(self);
    }
}

/* The tasks that need a missing or forged blob fail when they are submitted. */
void tp_taking_read_blob(tp_redis_server *self, uint64_t name, const redisReply *reply)
{
    take *from = self->fetching;
    tp_text envelopes;
    tp_envelope envelope;
    tp_blob *blob = NULL;
    if (!tp_signed_open(&self->queue.signer, TP_SIGNED_BLOB, name, tp_reply_text(reply), &envelopes) &&
        tp_signed_next(&envelopes, &envelope) && (blob = tp_blobs_receive(&from->blobs, &envelope))) {
        tp_store_keep(&self->store, blob);
    }
    tp_map_remove(&from->wanted, name);
    if (!from->wanted.count) {
        stop_fetching(self);
    }
}

static void send_back(tp_redis_server *self, uint64_t client, tp_words *tasks)
{
    if (tasks->count) {
        tp_words words = tp_redis_queue_script(&self->queue, tp_script_give_back);
        tp_words_add_number(&words, client);
        tp_redis_send(&self->sockets[TP_SERVER_COMMANDS], (tp_redis_tag){0}, &words, tasks);
    }
}

void tp_taking_give_back(tp_redis_server *self, uint64_t client, uint64_t task)
{
    tp_words tasks = tp_words_empty();
    uint64_t owner = 0;
    for (tp_list_node *node = self->held.first, *next = NULL; node; node = next) {
        held_task *held = (held_task *)node;
        next = node->next;
        if ((client && held->client != client) || (task && held->envelope.id != task)) {
            continue;
        }
        if (held->client != owner || tasks.count >= 3 * TP_MOST_TASKS_A_SCRIPT) {
            send_back(self, owner, &tasks);
            owner = held->client;
        }
        tp_words_add(&tasks, held->level);
        tp_words_add_number(&tasks, held->envelope.id);
        tp_words_add(&tasks, held->entry);
        let_go(self, held);
    }
    send_back(self, owner, &tasks);
}

/* A task in the backlog's own queues is about to start, or waits for its client's results to be posted. */
static size_t room(const tp_redis_server *self, size_t lookahead)
{
    const tp_backlog *backlog = &self->backlog;
    size_t places = tp_backlog_capacity(backlog) + backlog->pool->backoff_count + lookahead;
    size_t used = backlog->in_pool + (size_t)backlog->queued_items;
    return places > used ? places - used : 0;
}

static size_t free_workers(const tp_redis_server *self)
{
    return room(self, 0);
}

static held_task *next_held(const tp_redis_server *self)
{
    held_task *first = (held_task *)self->held.first;
    return first && first->take != self->fetching ? first : NULL;
}

static held_task *submit(tp_redis_server *self, held_task *held)
{
    if (tp_seen_add(&self->seen, held->entry)) {
        tp_results_submit(self, held->client, &held->envelope, &held->take->blobs);
    } else {
        tp_results_reject(self, held->client, held->envelope.id, "it has run before");
    }
    return stop_holding(self, held);
}

static void start_held_tasks(tp_redis_server *self)
{
    bool may_line_up = self->has_ended_task && self->task_time < LONGEST_TO_LINE_UP && !self->is_closing;
    self->backlog.lookahead = LINED_UP_FOR_EACH_WORKER * self->backlog.pool->worker_count;
    size_t to_start = free_workers(self);
    size_t to_line_up = may_line_up ? room(self, self->backlog.lookahead) - to_start : 0;
    held_task *next = NULL;
    keep_lined_up(self, self->backlog.in_pool + (size_t)self->backlog.queued_items);
    for (; to_start && (next = next_held(self)); to_start--) {
        free_task(submit(self, next));
    }
    for (; to_line_up && (next = next_held(self)) && !next->envelope.retries; to_line_up--) {
        tp_list_append(&self->lined_up, &submit(self, next)->node);
        self->lined_up_count++;
        self->lined_up_at = tp_now();
    }
}

/* Gives back all the tasks that have not started. */
static void give_back_all(tp_redis_server *self)
{
    for (held_task *last = NULL; (last = (held_task *)self->lined_up.last); self->lined_up_count--) {
        tp_account *account = tp_results_account(self, last->client);
        tp_list_remove(&self->lined_up, &last->node);
        if (account && tp_account_withdraw(account, last->envelope.id)) {
            tp_seen_remove(&self->seen, last->entry);
            tp_list_insert_before(&self->held, self->held.first, &last->node);
            self->held_count++;
        } else {
            free_task(last);
        }
    }
    tp_taking_give_back(self, 0, 0);
}

/* The script follows the wait at once, so a task needs no second round trip. */
static void send_take(tp_redis_server *self, size_t room)
{
    tp_redis_socket *socket = &self->sockets[TP_SERVER_TAKING];
    char bell[256];
    tp_words words = tp_words_empty();
    (void)snprintf(bell, sizeof(bell), "%sbell", self->queue.group);
    tp_words_add_string(&words, "BLPOP");
    tp_words_add_string(&words, bell);
    tp_redis_queue_add_key(&self->queue, &words, "wake");
    tp_redis_queue_add_wait(&self->queue, &words);
    tp_redis_send(socket, (tp_redis_tag){0}, &words, NULL);
    words = tp_redis_queue_script(&self->queue, tp_script_take);
    tp_words_add_number(&words, TP_MIN(room, TP_MOST_TASKS_A_SCRIPT));
    tp_redis_send(socket, (tp_redis_tag){.kind = TP_REPLY_TO_TAKE}, &words, NULL);
    self->is_taking = true;
}

static void take_if_there_is_room(tp_redis_server *self)
{
    size_t to_start = free_workers(self);
    size_t to_hold =
        self->is_busy ? tp_backlog_capacity(&self->backlog) * (size_t)(TP_WORK_TO_HOLD / (self->task_time + HANDOVER))
                      : 0;
    /* It waits until half is used up, so that each script moves many tasks. */
    if (self->held_count < to_start + (to_hold + 1) / 2) {
        send_take(self, to_start + to_hold - self->held_count);
    }
}

/* Returns when the tasks that wait here will have waited too long. */
static tp_time end_of_holding(const tp_redis_server *self)
{
    const held_task *first = next_held(self);
    tp_time since =
        TP_MIN(first ? first->take->ready_at : TP_NEVER, self->lined_up.first ? self->lined_up_at : TP_NEVER);
    return since == TP_NEVER ? TP_NEVER : self->is_closing ? 0 : since + LONGEST_HOLD;
}

tp_time tp_taking_advance(tp_redis_server *self)
{
    if (self->has_ended_long_task && self->was_holding) {
        give_back_all(self);
    }
    start_held_tasks(self);
    self->has_ended_task = self->has_ended_long_task = false;
    self->was_holding = self->held.first || self->lined_up.first;
    tp_time due = tp_backlog_advance(&self->backlog);
    if (tp_now() >= end_of_holding(self)) {
        give_back_all(self);
        self->task_time = TP_MAX(self->task_time, TP_WORK_TO_HOLD);
    }
    /* Some tasks may have been rejected, or have ended just now, which has made room. */
    due = next_held(self) && free_workers(self) ? 0 : TP_MIN(due, end_of_holding(self));
    if (!self->is_taking && !self->fetching && !self->is_closing) {
        take_if_there_is_room(self);
    }
    /* Nothing tells a guest that a task has begun a backoff, which leaves its worker free. */
    return self->backlog.with_backoff ? TP_MIN(due, tp_now() + LONGEST_HOLD) : due;
}

void tp_taking_free(tp_redis_server *self)
{
    keep_lined_up(self, 0);
    while (self->held.first) {
        let_go(self, (held_task *)self->held.first);
    }
    if (self->fetching) {
        stop_fetching(self);
    }
    self->is_taking = self->is_busy = false;
}

#endif
