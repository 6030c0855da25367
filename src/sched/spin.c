#include "sched/spin.h"

#include "base/cpus.h"
#include "base/thread.h"

/* A few times what it costs to park and be woken. */
#define LONGEST_SPIN (48 * TP_MICROSECOND)
#define MOST_HALVINGS 5
/* Every so often a spin has its full length, or two threads that both gave up would never learn that it pays again. */
#define FULL_SPIN_EVERY 32
#define YIELD_EVERY (8 * TP_MICROSECOND)
/* A yield that takes longer than this has run another thread. */
#define SWITCHED_YIELD (3 * TP_MICROSECOND / 2)
/* A yield that takes this long has lost a whole time slice, which parking would not have. */
#define COSTLY_YIELD (500 * TP_MICROSECOND)
#define YIELD_BAN_FACTOR 50
#define LONGEST_YIELD_BAN (250 * TP_MILLISECOND)
#define CHECKS_PER_CLOCK_READ 16

static tp_time yield(tp_spinner *spinner, tp_time before)
{
    tp_thread_yield();
    tp_time now = tp_now();
    spinner->crowded = now - before > SWITCHED_YIELD;
    if (now - before > COSTLY_YIELD) {
        spinner->no_yield_until = now + TP_MIN((now - before) * YIELD_BAN_FACTOR, LONGEST_YIELD_BAN);
        spinner->has_one_cpu = tp_cpu_affinity_count() == 1;
    }
    return now;
}

static bool check_briefly(bool (*ready)(void *), void *context)
{
    for (unsigned i = 0; i < CHECKS_PER_CLOCK_READ; i++) {
        if (ready(context)) {
            return true;
        }
        tp_cpu_relax();
    }
    return false;
}

static bool spin_for(tp_spinner *spinner, tp_time budget, bool (*ready)(void *), void *context)
{
    tp_time now = tp_now();
    tp_time end = now + budget;
    tp_time next_yield = spinner->crowded ? now : now + YIELD_EVERY;
    while (now < end) {
        if (now >= next_yield && now >= spinner->no_yield_until) {
            now = yield(spinner, now);
            next_yield = spinner->crowded ? now : now + YIELD_EVERY;
            if (ready(context)) {
                return true;
            }
        } else if (spinner->has_one_cpu && now < spinner->no_yield_until) {
            return ready(context);
        } else if (check_briefly(ready, context)) {
            return true;
        } else {
            now = tp_now();
        }
    }
    return false;
}

bool tp_spin(tp_spinner *spinner, bool (*ready)(void *), void *context)
{
    unsigned halvings = spinner->failures % FULL_SPIN_EVERY ? TP_MIN(spinner->failures, MOST_HALVINGS) : 0;
    bool succeeded = (!spinner->crowded && check_briefly(ready, context)) ||
                     spin_for(spinner, LONGEST_SPIN >> halvings, ready, context);
    spinner->failures = succeeded ? 0 : spinner->failures + 1;
    return succeeded;
}
