/* The arguments of Pool's constructor: checking them, and starting the pool that they describe. */
#ifndef TP_API_POOL_OPTIONS_H
#define TP_API_POOL_OPTIONS_H

#include "api/api.h"
#include "submit/hold.h"

/* The constructor's arguments. A number that was null is 0 here, except for the queue's size. */
typedef struct {
    zend_long workers, queue_size, memory_limit, max_tasks, max_heap, concurrency;
    /* Whether $minWorkers was given. */
    bool has_min_workers;
    zend_long min_workers;
    double idle_timeout;
    zval bootstrap, teardown, around;
    /* Set only for an Actor. */
    zval factory;
    HashTable *ini;
    zend_object *backend, *context;
} tp_pool_options;

/* All of these throw when they fail. The first takes a null closure too. */
bool tp_require_callable_with(uint32_t argument, zend_object *closure, uint32_t count);
bool tp_pool_options_parse(zend_execute_data *execute_data, tp_pool_options *options);
tp_hold *tp_pool_options_start(tp_pool_options *options);
zend_string *tp_find_bootstrap_file(uint32_t argument, zend_string *given);

#endif
