#include "submit/callbacks.h"

#include "submit/cleanup.h"

static void move_to(tp_list *list, tp_future_extras *extras)
{
    if (extras->list) {
        tp_list_remove(extras->list, &extras->node);
    }
    extras->list = list;
    if (list) {
        tp_list_append(list, &extras->node);
    }
}

static void make_due(tp_subscription *subscription, tp_task *task)
{
    move_to(&tp_hold_of(task)->due, TP_CONTAINER_OF(subscription, tp_future_extras, subscription));
}

void tp_callbacks_add(tp_future *future, zval *callback)
{
    tp_future_extras *extras = tp_future_extras_of(future);
    tp_hold *hold = future->hold;
    extras->callbacks = extras->callbacks ? extras->callbacks : zend_new_array(0);
    Z_ADDREF_P(callback);
    zend_hash_next_index_insert_new(extras->callbacks, callback);
    if (extras->list) {
        return;
    }
    GC_ADDREF(&future->std);
    extras->future = future;
    extras->subscription.on_end = make_due;
    if (tp_subscribe(future->task, &extras->subscription, TP_TASK_SUBSCRIBED_TO_END | TP_TASK_RINGS)) {
        move_to(&hold->watched, extras);
    } else {
        move_to(&hold->due, extras);
        tp_submitter_set_bell(&hold->submitter, true);
    }
}

/* Takes the future's first callback off its list, and calls it. */
static void call_back(tp_future_extras *extras)
{
    zval future;
    zval callback;
    zval result;
    HashTable *spent = NULL;
    ZVAL_OBJ(&future, &extras->future->std);
    ZVAL_COPY(&callback, zend_hash_get_current_data(extras->callbacks));
    if (zend_hash_move_forward(extras->callbacks) == SUCCESS &&
        zend_hash_has_more_elements(extras->callbacks) == SUCCESS) {
        Z_ADDREF(future);
    } else {
        spent = extras->callbacks;
        extras->callbacks = NULL;
        move_to(NULL, extras);
    }
    call_user_function(NULL, NULL, &callback, &result, 1, &future);
    /* The list is freed after the call, because a destructor that threw would prevent the call. */
    if (spent) {
        zend_array_destroy(spent);
    }
    zval_ptr_dtor(&result);
    zval_ptr_dtor(&callback);
    zval_ptr_dtor(&future);
}

/* dispatch() calls only the callbacks that are due now, so that callbacks which submit tasks cannot keep it going. */
static zend_long count_due(const tp_hold *hold)
{
    zend_long count = 0;
    TP_LIST_FOREACH (&hold->due, node) {
        const HashTable *callbacks = ((tp_future_extras *)node)->callbacks;
        count += zend_hash_num_elements(callbacks) - callbacks->nInternalPointer;
    }
    return count;
}

zend_long tp_callbacks_dispatch(tp_hold *hold)
{
    zend_long count = 0;
    tp_block_collect();
    tp_hold_clean_up(hold);
    for (zend_long due = count_due(hold); count < due && !EG(exception) && hold->due.first; count++) {
        call_back((tp_future_extras *)hold->due.first);
    }
    /* The bell is silenced first. A task that ends later rings it again, and one that ended earlier is found below. */
    tp_submitter_set_bell(&hold->submitter, false);
    tp_hold_clean_up(hold);
    if (hold->due.first) {
        tp_submitter_set_bell(&hold->submitter, true);
    }
    return count;
}

void tp_callbacks_show(const tp_hold *hold, zend_get_gc_buffer *buffer)
{
    const tp_list *lists[] = {&hold->watched, &hold->due};
    for (size_t i = 0; i < TP_COUNT_OF(lists); i++) {
        TP_LIST_FOREACH (lists[i], node) {
            zend_get_gc_buffer_add_obj(buffer, &((tp_future_extras *)node)->future->std);
        }
    }
}

void tp_callbacks_discard(tp_hold *hold)
{
    while (hold->watched.first || hold->due.first) {
        tp_future_extras *extras = (tp_future_extras *)(hold->watched.first ? hold->watched.first : hold->due.first);
        tp_unsubscribe(&extras->subscription);
        move_to(NULL, extras);
        OBJ_RELEASE(&extras->future->std);
    }
}
