/*
 * Every change to a queue is one Lua script, so no crash can leave it half made. Each script's one key is the prefix of
 * its *group*: those clients and servers of the queue that have the same build and secret. Its first argument is the
 * caller, which is a client's id or a server's name, and its second the caller's lease in milliseconds.
 *
 * After "taskpool:{QUEUE}:" come these keys. All expire: a lease as its name says, and the rest after
 * TP_LEASES_TO_KEEP leases, unless a client or a server that needs them renews them.
 *
 *   servers                 hash     a server's lease key => its facts, in JSON
 *   clients                 zset     the clients' ids, by the end of their leases
 *   rejected                counter  the entries that failed a check
 *   GROUP:turns             list     the clients that have queued tasks, in the order in which servers attend to them
 *   GROUP:bell              list     has an element while `turns` has. Each element wakes one server.
 *   GROUP:blob:NAME         string   a signed BLOB
 *   GROUP:swept             string   keeps all servers but one from renewing the detached clients in `turns`
 *   GROUP:SERVER            string   its lease: "taking", "closing", or "cut" once it has had to connect again
 *   GROUP:SERVER:orders     list     "KIND CLIENT TASK…", where KIND is an envelope's
 *   GROUP:SERVER:wake       list     ends its wait for the bell
 *   GROUP:SERVER:metrics    string   in Prometheus's format
 *   GROUP:CLIENT:lease      hash     `puts` so far, whether it has `dropped` or `detached`, and the `blobs` it needs
 *   GROUP:CLIENT:LEVEL      stream   its queued tasks of one priority. Late ones have a level just before.
 *   GROUP:CLIENT:levels     zset     those levels, the most urgent first
 *   GROUP:CLIENT:queued     hash     a task => its level and its entry's id. Any other entry is a copy,
 *                                    and is rejected.
 *   GROUP:CLIENT:taken      hash     a task => its server, with "!" added once it is cancelled
 *   GROUP:CLIENT:results    stream   a tp_results_kind, the tasks that it ends, and their signed ENDs
 *
 * A task is in `queued`, then in `taken`, then in `results`. Only its server moves it on from `taken` while that
 * server's lease lasts, and only its client afterwards. So a task ends once.
 */
#ifndef TP_REMOTE_REDIS_SCRIPTS_H
#define TP_REMOTE_REDIS_SCRIPTS_H

#define TP_LEASES_TO_KEEP 6
/* Lua can pass about 8,000 values to a command. */
#define TP_MOST_TASKS_A_SCRIPT 1000
/* Sixteen hexadecimal digits for the priority, and then 0 for a task that came back or is late, or 1. */
#define TP_LEVEL_SIZE 17

typedef enum {
    TP_RESULTS_SIGNED = 1,
    /* The tasks were cancelled before they started. */
    TP_RESULTS_WITHDRAWN,
    /* Servers log the failures that come after this entry. */
    TP_RESULTS_DROPPED,
} tp_results_kind;

/* What a server learns about a client. */
typedef enum {
    TP_CLIENT_GONE,
    TP_CLIENT_PRESENT,
    TP_CLIENT_DROPPED,
} tp_client_state;

/* The parts of the reply to a client's beat. The lists of tasks are texts with spaces. */
enum {
    TP_BEAT_CLIENT,
    TP_BEAT_WORKERS,
    TP_BEAT_FLAGS,
    TP_BEAT_RESTARTS,
    /* The builds of the other groups' servers, one a line. */
    TP_BEAT_OTHER_BUILDS,
    TP_BEAT_DIED,
    TP_BEAT_CUT,
    TP_BEAT_UNSERVED,
    TP_BEAT_RUNNING,
};

/* scripts.c gives each one's further arguments. */
extern const char tp_script_client_beat[], tp_script_put[], tp_script_order[], tp_script_drop[], tp_script_detach[],
    tp_script_client_leave[];
extern const char tp_script_server_join[], tp_script_server_beat[], tp_script_take[], tp_script_give_back[],
    tp_script_finish[], tp_script_server_close[], tp_script_server_leave[];
extern const char tp_script_status[];

#endif
