#include "worker/inner_timeout.h"

#include "base/fork.h"
#include "base/kick.h"

/* It goes on to interrupt the worker as the stopper's own timer would, which cannot be armed from inside a timer. */
static tp_time expire(tp_timer *timer, tp_time now)
{
    tp_inner_timeout *self = TP_CONTAINER_OF(timer, tp_inner_timeout, timer);
    tp_stopper *stopper = self->stopper;
    if (!stopper->expired_depth || self->depth < stopper->expired_depth) {
        stopper->expired_depth = self->depth;
    }
    return stopper->timer.fire(&stopper->timer, now);
}

void tp_inner_timeout_begin(tp_inner_timeout *self, tp_stopper *stopper)
{
    *self = (tp_inner_timeout){
        .timer.fire = expire, .stopper = stopper, .outer = stopper->inner, .depth = ++stopper->depth};
    stopper->inner = self;
}

void tp_inner_timeout_set(tp_inner_timeout *self, tp_time deadline)
{
    self->stopper->inner_timeouts += !self->is_set;
    self->is_set = true;
    tp_timer_arm(&self->timer, deadline);
}

bool tp_inner_timeout_end(tp_inner_timeout *self)
{
    tp_stopper *stopper = self->stopper;
    stopper->inner = self->outer;
    stopper->depth--;
    if (!self->is_set) {
        return false;
    }
    tp_timer_cancel(&self->timer);
    stopper->inner_timeouts--;
    tp_global_lock(TP_LOCK_TIMERS);
    bool has_expired = stopper->expired_depth == self->depth;
    if (has_expired) {
        stopper->expired_depth = 0;
        stopper->wanted_since = 0;
        stopper->noticed_at = 0;
    }
    tp_global_unlock(TP_LOCK_TIMERS);
    if (has_expired) {
        tp_kick_absorb();
    }
    return has_expired;
}
