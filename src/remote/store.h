/*
 * Keeps the blobs that a server's clients have sent, so that a later request finds them, and the workers keep what they
 * made of them. The least recently sent go first. A blob that a task or a connection still uses outlives its place
 * here.
 */
#ifndef TP_REMOTE_STORE_H
#define TP_REMOTE_STORE_H

#include "base/list.h"
#include "base/map.h"
#include "sched/message.h"

typedef struct {
    tp_list blobs;
    size_t count, bytes;
} tp_shelf;

/* A store that is zeroed except for the map's category is empty. */
typedef struct {
    tp_map entries;
    /* Locals have a bound of their own, since each worker keeps a value for each. */
    tp_shelf locals, others;
} tp_store;

void tp_store_keep(tp_store *store, tp_blob *blob);
void tp_store_free(tp_store *store);

#endif
