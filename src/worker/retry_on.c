#include "worker/retry_on.h"

#include "engine/errors.h"
#include "sched/task.h"

bool tp_retry_on_matches(tp_text names, const zend_class_entry *class)
{
    bool matches = false;
    for (size_t start = 0, end = 0; end < names.size && !matches; end++) {
        if (names.bytes[end] == '\n') {
            zend_string *name = zend_string_init(names.bytes + start, end - start, false);
            /* A class that has not been loaded has no instances. */
            const zend_class_entry *named = zend_lookup_class_ex(name, NULL, ZEND_FETCH_CLASS_NO_AUTOLOAD);
            zend_string_release(name);
            matches = named && instanceof_function(class, named);
            start = end + 1;
        }
    }
    return matches;
}

uint32_t tp_retry_on_phases(tp_text names)
{
    return (uint32_t)tp_retry_on_matches(names, tp_errors.worker_error) << TP_WORKER_DIED |
           (uint32_t)tp_retry_on_matches(names, tp_errors.task_timeout_exception) << TP_TIMED_OUT |
           (uint32_t)tp_retry_on_matches(names, tp_errors.transfer_error) << TP_REFUSED;
}
