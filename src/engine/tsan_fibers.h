/*
 * Tells ThreadSanitizer of the switches between fibers, as PHP does only for AddressSanitizer. It otherwise takes all
 * of a thread's fibers for one stack, forgets the zend_try of one when another makes its own, and ends the process at
 * the next bailout. In other builds this does nothing.
 */
#ifndef TP_ENGINE_TSAN_FIBERS_H
#define TP_ENGINE_TSAN_FIBERS_H

#ifdef __SANITIZE_THREAD__

#include <sanitizer/tsan_interface.h>

#include "base/fork.h"
#include "engine/compat.h"
#include "zend_extensions.h"
#include "zend_fibers.h"
#include "zend_observer.h"

/* To the sanitizer each fiber is a thread, and those are large and limited. Further fibers count as the main one. */
#define TP_TSAN_MOST_FIBERS 64

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer's own function, which its header leaves out. */
void __tsan_func_entry(void *caller);

static int tp_tsan_slot;
static _Thread_local void *tp_tsan_main_fiber;
static _Thread_local unsigned tp_tsan_fiber_count;

TP_UNCHECKED_BY_TSAN static void tp_tsan_note_switch(zend_fiber_context *from, zend_fiber_context *to)
{
    (void)from;
    /* After a fork the sanitizer sees no order between fibers, and would report their every access as a race. */
    if (tp_fork_generation) {
        return;
    }
    bool is_new = to->status == ZEND_FIBER_STATUS_INIT;
    tp_tsan_main_fiber = tp_tsan_main_fiber ? tp_tsan_main_fiber : __tsan_get_current_fiber();
    if (is_new && to->kind != zend_ce_fiber) {
        /* A further stack for the running code, as in stack.h, is part of the running fiber. */
        to->reserved[tp_tsan_slot] = __tsan_get_current_fiber();
    } else if (is_new && tp_tsan_fiber_count < TP_TSAN_MOST_FIBERS) {
        to->reserved[tp_tsan_slot] = __tsan_create_fiber(0);
        tp_tsan_fiber_count++;
    }
    __tsan_switch_to_fiber(to->reserved[tp_tsan_slot] ? to->reserved[tp_tsan_slot] : tp_tsan_main_fiber, 0);
    /* The engine's function that called this one is yet to return, and will do so on the new fiber's record of calls.
     */
    if (is_new) {
        __tsan_func_entry(__builtin_return_address(0));
    }
}

static void tp_tsan_note_end(zend_fiber_context *context)
{
    if (context->reserved[tp_tsan_slot] && context->kind == zend_ce_fiber && !tp_fork_generation) {
        __tsan_destroy_fiber(context->reserved[tp_tsan_slot]);
        context->reserved[tp_tsan_slot] = NULL;
        tp_tsan_fiber_count--;
    }
}

static inline void tp_tsan_follow_fibers(void)
{
    tp_tsan_slot = zend_get_resource_handle("taskpool");
    zend_observer_fiber_switch_register(tp_tsan_note_switch);
    zend_observer_fiber_destroy_register(tp_tsan_note_end);
}

#else

static inline void tp_tsan_follow_fibers(void)
{
}

#endif

#endif
