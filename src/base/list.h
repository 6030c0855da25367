/* An intrusive doubly linked list. A zeroed tp_list is empty. The caller does the locking. */
#ifndef TP_BASE_LIST_H
#define TP_BASE_LIST_H

#include "base/platform.h"

typedef struct tp_list_node {
    struct tp_list_node *previous, *next;
} tp_list_node;

typedef struct {
    tp_list_node *first, *last;
} tp_list;

#define TP_LIST_FOREACH(list, node) for (tp_list_node * (node) = (list)->first; (node); (node) = (node)->next)

/* A null successor means the end. */
static inline void tp_list_insert_before(tp_list *list, tp_list_node *successor, tp_list_node *node)
{
    node->next = successor;
    node->previous = successor ? successor->previous : list->last;
    *(node->previous ? &node->previous->next : &list->first) = node;
    *(successor ? &successor->previous : &list->last) = node;
}

static inline void tp_list_append(tp_list *list, tp_list_node *node)
{
    tp_list_insert_before(list, NULL, node);
}

static inline void tp_list_remove(tp_list *list, tp_list_node *node)
{
    *(node->previous ? &node->previous->next : &list->first) = node->next;
    *(node->next ? &node->next->previous : &list->last) = node->previous;
    node->previous = node->next = NULL;
}

/* Whether the node is in this list. The node must not be in any other. */
static inline bool tp_list_holds(const tp_list *list, const tp_list_node *node)
{
    return node->previous || list->first == node;
}

#endif
