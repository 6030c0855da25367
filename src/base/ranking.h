/*
 * An intrusive priority queue, kept as a pairing heap. It allocates nothing, so no call can fail, and any node can be
 * removed. A zeroed ranking is empty. The caller does the locking.
 */
#ifndef TP_BASE_RANKING_H
#define TP_BASE_RANKING_H

#include "base/platform.h"

typedef struct tp_rank {
    /* The lowest key comes first, and among equal keys the lowest order. Neither may change while it is ranked. */
    int64_t key;
    uint64_t order;
    /* `previous` is the sibling before it, or the parent of a first child. */
    struct tp_rank *child, *next, *previous;
} tp_rank;

typedef struct {
    tp_rank *first;
} tp_ranking;

void tp_ranking_add(tp_ranking *ranking, tp_rank *node);
void tp_ranking_remove(tp_ranking *ranking, tp_rank *node);

#endif
