#include "base/platform.h"

#ifdef TP_HIREDIS

#include "remote/redis/server.h"
#include "sched/outcome.h"

#define LARGEST_POST ((size_t)256 << 10)
/* Each shorter task moves the usual time this part of the way to its own. A longer one replaces it. */
#define SMOOTHING 4

typedef struct {
    tp_list_node node;
    tp_redis_server *server;
    uint64_t id;
    /* Null once the client has gone. */
    tp_account *account;
    /* The next entry for its results, and the tasks that end there. */
    tp_buffer entry;
    tp_words tasks;
    /* The account's final ENDs, and the posts that have no reply yet. */
    uint64_t ends, open_posts;
} client;

static client *client_for(tp_redis_server *self, uint64_t id)
{
    client *found = tp_map_get(&self->clients_by_id, id);
    if (!found) {
        found = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*found));
        *found =
            (client){.server = self, .id = id, .entry = tp_buffer_empty(TP_MEM_SCHEDULER), .tasks = tp_words_empty()};
        found->account = tp_account_open(&self->backlog, found);
        tp_list_append(&self->clients, &found->node);
        tp_map_add(&self->clients_by_id, id, found);
    }
    return found;
}

static void close_account(client *closed)
{
    if (closed->account) {
        tp_account_close(closed->account, true);
    }
    closed->account = NULL;
    tp_buffer_free(&closed->entry);
    tp_words_free(&closed->tasks);
}

static void remove_client(tp_redis_server *self, client *removed)
{
    close_account(removed);
    tp_list_remove(&self->clients, &removed->node);
    tp_map_remove(&self->clients_by_id, removed->id);
    tp_free(TP_MEM_SCHEDULER, removed, sizeof(*removed));
}

static void post(client *self)
{
    tp_redis_server *server = self->server;
    tp_words words = tp_redis_queue_script(&server->queue, tp_script_finish);
    tp_signed_seal(&server->queue.signer, TP_SIGNED_RESULTS, self->id, &self->entry);
    tp_words_add_number(&words, self->id);
    tp_words_take(&words, &self->entry);
    tp_redis_send(&server->sockets[TP_SERVER_COMMANDS],
                  (tp_redis_tag){.kind = TP_REPLY_TO_FINISH, .id = self->id, .number = self->ends}, &words,
                  &self->tasks);
    self->open_posts++;
}

static void add_end(client *self, const tp_envelope *end)
{
    tp_signed_add(&self->entry, end);
    if (end->flags & TP_END_IS_FINAL) {
        tp_words_add_number(&self->tasks, end->id);
    }
    if (self->tasks.count >= TP_MOST_TASKS_A_SCRIPT || self->entry.size >= LARGEST_POST) {
        post(self);
    }
}

static void note_time(tp_redis_server *server, const tp_envelope *end)
{
    tp_metrics metrics;
    memcpy(&metrics, end->metrics.bytes, sizeof(metrics));
    tp_time time = tp_duration(metrics.wall_time);
    if (end->flags & TP_END_HAS_STARTED) {
        server->task_time = TP_MAX(time, server->task_time + (time - server->task_time) / SMOOTHING);
        server->has_ended_task = true;
        server->has_ended_long_task |= time > TP_WORK_TO_HOLD;
    }
}

void tp_results_send(void *target, const tp_envelope *envelope)
{
    client *self = target;
    if (envelope->kind != TP_ENVELOPE_END) {
        tp_signed_add(&self->entry, envelope);
        return;
    }
    if (envelope->flags & TP_END_IS_FINAL) {
        self->ends++;
        note_time(self->server, envelope);
    }
    add_end(self, envelope);
}

void tp_results_reject(tp_redis_server *self, uint64_t client_id, uint64_t task, const char *cause)
{
    char summary[256];
    tp_metrics metrics = {0};
    client *owner = client_for(self, client_id);
    (void)snprintf(summary, sizeof(summary), "The server rejected the task: %s", cause);
    tp_message outcome = tp_outcome_of_summary(tp_text_of(summary));
    self->queue.rejected++;
    if (owner->account) {
        add_end(owner, &(tp_envelope){.kind = TP_ENVELOPE_END,
                                      .id = task,
                                      .flags = TP_END_IS_FINAL,
                                      .phase = TP_DISCONNECTED,
                                      .metrics = {(const char *)&metrics, sizeof(metrics)},
                                      .bytes = tp_message_text(&outcome)});
    }
    tp_message_free(&outcome);
    /* A detached task has nobody else to tell. Only the first since the last beat is logged, to bound the log. */
    if (self->queue.rejected == 1) {
        (void)snprintf(summary, sizeof(summary), "taskpool: rejected a task: %s", cause);
        php_log_err(summary);
    }
}

void tp_results_submit(tp_redis_server *self, uint64_t client_id, const tp_envelope *task, const tp_map *blobs)
{
    tp_account *account = client_for(self, client_id)->account;
    const char *problem = account ? tp_account_submit(account, task, blobs) : NULL;
    if (problem) {
        tp_results_reject(self, client_id, task->id, problem);
    }
}

tp_account *tp_results_account(const tp_redis_server *self, uint64_t client_id)
{
    const client *found = client_id ? tp_map_get(&self->clients_by_id, client_id) : NULL;
    return found ? found->account : NULL;
}

/* ENDs gather while a post has no reply, so that many short tasks need few scripts. */
void tp_results_post(tp_redis_server *self)
{
    for (tp_list_node *node = self->clients.first, *next = NULL; node; node = next) {
        client *each = (client *)node;
        next = node->next;
        if (!each->open_posts && (each->entry.size || each->entry.failed)) {
            post(each);
        } else if (!each->open_posts && !(each->account && tp_account_has_tasks(each->account))) {
            remove_client(self, each);
        }
    }
}

void tp_results_set_state(tp_redis_server *self, uint64_t client_id, tp_client_state state)
{
    tp_account *account = tp_results_account(self, client_id);
    if (account && state == TP_CLIENT_DROPPED) {
        tp_account_log_failures(account);
    } else if (account && state == TP_CLIENT_GONE) {
        close_account(tp_map_get(&self->clients_by_id, client_id));
    }
}

void tp_results_read_finish(tp_redis_server *self, tp_redis_tag tag, tp_client_state state)
{
    client *owner = tp_map_get(&self->clients_by_id, tag.id);
    owner->open_posts--;
    tp_results_set_state(self, tag.id, state);
    if (owner->account) {
        tp_account_confirm(owner->account, tag.number);
    }
}

void tp_results_list_clients(const tp_redis_server *self, tp_words *words)
{
    TP_LIST_FOREACH (&self->clients, node) {
        tp_words_add_number(words, ((const client *)node)->id);
    }
}

void tp_results_free(tp_redis_server *self)
{
    while (self->clients.first) {
        remove_client(self, (client *)self->clients.first);
    }
    tp_map_free(&self->clients_by_id);
}

#endif
