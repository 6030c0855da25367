/*
 * The object of an Actor, in the one worker of that actor's pool. The worker makes it when its request begins, and
 * drops it when that ends. If the factory throws, the next call fails with that exception, and each later call tries
 * the factory again.
 */
#ifndef TP_WORKER_ACTOR_H
#define TP_WORKER_ACTOR_H

#include "worker/worker.h"

void tp_actor_begin(const tp_worker *worker);
/* False with an exception. Otherwise the caller must make the call, which frees what __call() needed. */
bool tp_actor_find_method(const tp_worker *worker, zend_string *name, zend_fcall_info_cache *cache);
/* It can run destructors. */
void tp_actor_end(tp_worker *worker);

#endif
