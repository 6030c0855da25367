#include "base/ranking.h"

/* Makes one tree of two, either of which may be null. */
static tp_rank *merge(tp_rank *one, tp_rank *other)
{
    if (!one || !other) {
        return one ? one : other;
    }
    bool is_one_first = one->key != other->key ? one->key < other->key : one->order < other->order;
    tp_rank *parent = is_one_first ? one : other;
    tp_rank *child = is_one_first ? other : one;
    child->previous = parent;
    child->next = parent->child;
    if (child->next) {
        child->next->previous = child;
    }
    parent->child = child;
    return parent;
}

/* Takes the first tree off a list of siblings, or returns null. */
static tp_rank *take_tree(tp_rank **siblings)
{
    tp_rank *tree = *siblings;
    if (tree) {
        *siblings = tree->next;
        tree->next = tree->previous = NULL;
    }
    return tree;
}

/* Merging in pairs first is what keeps a removal logarithmic on average. */
static tp_rank *merge_siblings(tp_rank *siblings)
{
    tp_rank *pairs = NULL;
    while (siblings) {
        tp_rank *left = take_tree(&siblings);
        tp_rank *pair = merge(left, take_tree(&siblings));
        pair->next = pairs;
        pairs = pair;
    }
    tp_rank *tree = NULL;
    while (pairs) {
        tree = merge(tree, take_tree(&pairs));
    }
    return tree;
}

void tp_ranking_add(tp_ranking *ranking, tp_rank *node)
{
    node->child = node->next = node->previous = NULL;
    ranking->first = merge(ranking->first, node);
}

void tp_ranking_remove(tp_ranking *ranking, tp_rank *node)
{
    tp_rank *previous = node->previous;
    if (!previous) {
        TP_ASSERT(ranking->first == node);
        ranking->first = NULL;
    } else {
        *(previous->child == node ? &previous->child : &previous->next) = node->next;
        if (node->next) {
            node->next->previous = previous;
        }
    }
    ranking->first = merge(ranking->first, merge_siblings(node->child));
}
