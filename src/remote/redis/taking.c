#include "base/platform.h"

#ifdef TP_HIREDIS

#include "remote/blobs.h"
#include "remote/redis/server.h"

/* What a task costs a worker beyond its own time. */
#define HANDOVER (10 * TP_MICROSECOND)
#define LONGEST_HOLD (10 * TP_MILLISECOND)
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

static void let_go(tp_redis_server *self, held_task *held)
{
    tp_list_remove(&self->held, &held->node);
    self->held_count--;
    release(held->take);
    tp_free(TP_MEM_SCHEDULER, held, sizeof(*held));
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
static size_t free_workers(const tp_redis_server *self)
{
    const tp_backlog *backlog = &self->backlog;
    size_t places = tp_backlog_capacity(backlog) + backlog->pool->backoff_count;
    size_t used = backlog->in_pool + (size_t)backlog->queued_items;
    return places > used ? places - used : 0;
}

static void start_held_tasks(tp_redis_server *self)
{
    held_task *first = NULL;
    size_t room = free_workers(self);
    for (; room && (first = (held_task *)self->held.first) && first->take != self->fetching; room--) {
        if (tp_seen_add(&self->seen, first->entry)) {
            tp_results_submit(self, first->client, &first->envelope, &first->take->blobs);
        } else {
            tp_results_reject(self, first->client, first->envelope.id, "it has run before");
        }
        let_go(self, first);
    }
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

tp_time tp_taking_advance(tp_redis_server *self)
{
    if (self->has_ended_long_task && self->was_holding) {
        tp_taking_give_back(self, 0, 0);
    }
    self->has_ended_long_task = false;
    start_held_tasks(self);
    self->was_holding = self->held.first != NULL;
    tp_time due = tp_backlog_advance(&self->backlog);
    const held_task *first = (const held_task *)self->held.first;
    tp_time ready_at = first ? first->take->ready_at : TP_NEVER;
    if (first && (self->is_closing || (ready_at != TP_NEVER && tp_now() - ready_at > LONGEST_HOLD))) {
        tp_taking_give_back(self, 0, 0);
        self->task_time = TP_MAX(self->task_time, TP_WORK_TO_HOLD);
    } else if (ready_at != TP_NEVER) {
        /* Some may have been rejected, or have ended just now, which has made room. */
        due = free_workers(self) ? 0 : TP_MIN(due, ready_at + LONGEST_HOLD);
    }
    if (!self->is_taking && !self->fetching && !self->is_closing) {
        take_if_there_is_room(self);
    }
    /* Nothing tells a guest that a task has begun a backoff, which leaves its worker free. */
    return self->backlog.with_backoff ? TP_MIN(due, tp_now() + LONGEST_HOLD) : due;
}

void tp_taking_free(tp_redis_server *self)
{
    while (self->held.first) {
        let_go(self, (held_task *)self->held.first);
    }
    if (self->fetching) {
        stop_fetching(self);
    }
    self->is_taking = self->is_busy = false;
}

#endif
