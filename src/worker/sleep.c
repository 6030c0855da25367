/* In a worker, these functions wait in tp_block(). Outside a worker, and for bad arguments, PHP's own versions run. */
#include "worker/sleep.h"

#include "wait/block.h"
#include "worker/worker.h"

static zif_handler original_sleep, original_usleep, original_nanosleep, original_sleep_until;

/* A script with an inline pool must let its tasks run while it sleeps. */
static bool is_ours(void)
{
    return tp_this_worker || tp_this_runner;
}

static bool never(void *context)
{
    (void)context;
    return false;
}

static void sleep_for(double seconds)
{
    static const tp_condition nothing = {never, tp_watch_nothing, TP_NOT_BLOCKED};
    tp_block(&nothing, NULL, tp_deadline_after(tp_duration(seconds)));
}

static ZEND_NAMED_FUNCTION(stoppable_sleep)
{
    zend_long seconds = 0;
    if (is_ours() && zend_parse_parameters(ZEND_NUM_ARGS(), "l", &seconds) == FAILURE) {
        RETURN_THROWS();
    }
    if (!is_ours() || seconds < 0) {
        original_sleep(INTERNAL_FUNCTION_PARAM_PASSTHRU);
        return;
    }
    sleep_for((double)seconds);
    RETURN_LONG(0);
}

static ZEND_NAMED_FUNCTION(stoppable_usleep)
{
    zend_long microseconds = 0;
    if (is_ours() && zend_parse_parameters(ZEND_NUM_ARGS(), "l", &microseconds) == FAILURE) {
        RETURN_THROWS();
    }
    if (!is_ours() || microseconds < 0) {
        original_usleep(INTERNAL_FUNCTION_PARAM_PASSTHRU);
        return;
    }
    sleep_for((double)microseconds / 1e6);
}

static ZEND_NAMED_FUNCTION(stoppable_nanosleep)
{
    zend_long seconds = 0;
    zend_long nanoseconds = 0;
    if (is_ours() && zend_parse_parameters(ZEND_NUM_ARGS(), "ll", &seconds, &nanoseconds) == FAILURE) {
        RETURN_THROWS();
    }
    if (!is_ours() || seconds < 0 || nanoseconds < 0 || nanoseconds >= TP_SECOND) {
        original_nanosleep(INTERNAL_FUNCTION_PARAM_PASSTHRU);
        return;
    }
    sleep_for((double)seconds + tp_seconds(nanoseconds));
    RETURN_TRUE;
}

static ZEND_NAMED_FUNCTION(stoppable_sleep_until)
{
    double timestamp = 0;
    if (is_ours() && zend_parse_parameters(ZEND_NUM_ARGS(), "d", &timestamp) == FAILURE) {
        RETURN_THROWS();
    }
    double seconds = timestamp - tp_seconds(tp_calendar_now());
    if (!is_ours() || !(seconds > 0)) {
        original_sleep_until(INTERNAL_FUNCTION_PARAM_PASSTHRU);
        return;
    }
    sleep_for(seconds);
    RETURN_TRUE;
}

void tp_sleep_startup(void)
{
    original_sleep = tp_replace_builtin("sleep", stoppable_sleep);
    original_usleep = tp_replace_builtin("usleep", stoppable_usleep);
    original_nanosleep = tp_replace_builtin("time_nanosleep", stoppable_nanosleep);
    original_sleep_until = tp_replace_builtin("time_sleep_until", stoppable_sleep_until);
}
