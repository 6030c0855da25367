/* Sends PHP values through a channel and receives them, waiting where sched/channel.h would block. */
#ifndef TP_SUBMIT_CHANNEL_H
#define TP_SUBMIT_CHANNEL_H

#include "sched/channel.h"
#include "wait/block.h"

/* False, with an exception, in a forked child. */
bool tp_channel_require_usable(const tp_channel *channel);
/* Throws if the value was not sent. */
void tp_channel_send(tp_channel *channel, zval *value, tp_time deadline);
/* Returns false with an exception, or without one if the channel is closed and empty. */
bool tp_channel_receive(tp_channel *channel, tp_time deadline, zval *value);
/* The same, but instead of waiting it sets `*would_block` and returns false. */
bool tp_channel_receive_now(tp_channel *channel, zval *value, bool *would_block);
/* Does the work of a tp_condition's `watch` for one operation on a channel. */
void tp_channel_watch(tp_channel *channel, tp_channel_operation kind, tp_watch *watch, tp_waiter *waiter);
/* False, with an exception, unless it is TP_WAIT_READY. */
bool tp_channel_check_wait(tp_wait_result result);
/* False, with an exception, unless it is TP_CHANNEL_DONE. */
bool tp_channel_check_status(tp_channel_status status);

#endif
