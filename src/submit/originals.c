#include "submit/originals.h"

#include "value/destructor.h"
#include "value/whole.h"

/* A task's address => its list. Null while it is empty. */
static _Thread_local HashTable *lists;

static zend_ulong key_of(const tp_task *task)
{
    return (uintptr_t)task >> 4;
}

void tp_task_keep_originals(tp_task *task, HashTable *originals)
{
    if (originals) {
        task->has_originals = true;
        lists = lists ? lists : zend_new_array(0);
        GC_ADDREF(originals);
        zend_hash_index_update_ptr(lists, key_of(task), originals);
    }
}

HashTable *tp_task_originals(const tp_task *task)
{
    return lists ? zend_hash_index_find_ptr(lists, key_of(task)) : NULL;
}

static void release(zend_ulong key)
{
    HashTable *originals = zend_hash_index_find_ptr(lists, key);
    zend_hash_index_del(lists, key);
    if (!zend_hash_num_elements(lists)) {
        zend_array_destroy(lists);
        lists = NULL;
    }
    tp_originals_release(originals);
}

void tp_task_release_originals_slowly(tp_task *task)
{
    task->has_originals = false;
    if (lists) {
        release(key_of(task));
    }
}

void tp_task_release_originals_unless_needed(tp_task *task)
{
    if (!tp_results_have_destructors(task)) {
        tp_task_release_originals(task);
    }
}

void tp_results_drop(tp_task *task)
{
    if (TP_LIKELY(!tp_results_have_destructors(task))) {
        return;
    }
    tp_decoder decoder;
    task->metrics.has_destructors = false;
    tp_decoder_init(&decoder, tp_message_bytes(&task->outcome));
    tp_drop_values(&decoder, task->metrics.items_done);
    tp_decoder_free(&decoder);
}

void tp_originals_end_request(void)
{
    while (lists) {
        zend_try
        {
            release(lists->arData[lists->nNumUsed - 1].h);
        }
        zend_end_try();
    }
    tp_originals_reset();
}
