#ifndef TP_API_CHANNEL_H
#define TP_API_CHANNEL_H

#include "api/api.h"
#include "sched/channel.h"
#include "worker/block.h"

/* Null, with an exception, if it is not usable. */
tp_channel *tp_channel_from(zend_object *object);
/* False with an exception, or without one if it is closed and empty. */
bool tp_channel_receive(tp_channel *channel, tp_time deadline, zval *value);
/* The same, but where that would wait, it is false with `*would_block` set. */
bool tp_channel_receive_now(tp_channel *channel, zval *value, bool *would_block);
/* As tp_condition's watch. */
void tp_channel_watch(tp_channel *channel, tp_channel_operation kind, tp_watch *watch, tp_waiter *waiter);
/* False, with an exception, unless it is TP_WAIT_READY. */
bool tp_channel_check_wait(tp_wait_result result);

#endif
