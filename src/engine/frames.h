/* What the VM's call frames say: whether a task can be unwound here, and where an exception will end. */
#ifndef TP_ENGINE_FRAMES_H
#define TP_ENGINE_FRAMES_H

#include "engine/compat.h"

typedef enum {
    TP_WILL_BE_CAUGHT,
    /* Unless a finally block or native code swallows it. */
    TP_LIKELY_UNCAUGHT,
    TP_SURELY_UNCAUGHT,
} tp_exception_fate;

/* Stands under a worker's calls, so that the engine hands exceptions back in place of ending the request. */
void tp_frames_push_base(zend_execute_data *base);

/* Throws what no catch block catches, while finally blocks and destructors run. For internal functions. */
void tp_frames_unwind(void);
/* The same from the interrupt hook. False, with nothing done, if values would leak or be freed twice here. */
bool tp_frames_try_unwind(zend_execute_data *frame);
/* Whether a finally block or a destructor is running. */
bool tp_frames_are_cleaning_up(const zend_execute_data *frame);

/*
 * In the interrupt hook: the internal function that has just returned to `frame`, or null. `seen` is the value that
 * EG(current_execute_data) had when the interrupt was asked for; it is compared, never followed.
 */
const zend_function *tp_frames_returned_from(const zend_execute_data *frame, const void *seen);

/* That value, from another thread. */
const void *tp_frames_peek_current(const zend_executor_globals *engine);

/* Puts a pending exception aside meanwhile, as the engine does for a destructor. */
void tp_run_aside_from_exception(void (*work)(void *), void *context);

tp_exception_fate tp_frames_fate_of(const zend_object *exception);

#endif
