#include "base/chaos.h"

#ifdef TP_TESTING

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/parker.h"

#define LONGEST_DELAY (300 * TP_MICROSECOND)

static struct rule {
    char point[48], action[8];
    unsigned long per_mille;
} rules[16];
static _Atomic size_t rule_count;
static _Atomic uint64_t random_state;

void tp_chaos_configure(const char *settings)
{
    rule_count = 0;
    if (!settings) {
        return;
    }
    random_state = strtoull(settings, NULL, 10);
    for (const char *at = strchr(settings, ','); at && rule_count < TP_COUNT_OF(rules); at = strchr(at + 1, ',')) {
        struct rule *rule = &rules[rule_count];
        int length = 0;
        if (sscanf(at, ",%47[^=]=%7[^:]:%n", rule->point, rule->action, &length) == 2 && length) {
            rule->per_mille = strtoul(at + length, NULL, 10);
            rule_count++;
        }
    }
}

/* The order is relaxed, so that drawing a number does not synchronise the threads under test and hide their races. */
static uint64_t next_random(void)
{
    uint64_t mixed = atomic_fetch_add_explicit(&random_state, 0x9e3779b97f4a7c15U, memory_order_relaxed);
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    return (mixed ^ (mixed >> 27)) >> 8;
}

static void delay(void)
{
    tp_parker parker;
    tp_parker_init(&parker);
    tp_park(&parker, tp_now() + (tp_time)(next_random() % LONGEST_DELAY));
    tp_parker_destroy(&parker);
}

bool tp_chaos_visit(const char *point, bool can_fail)
{
    for (const struct rule *rule = rules; rule < rules + rule_count; rule++) {
        if ((strcmp(rule->point, "*") != 0 && strcmp(rule->point, point) != 0) ||
            next_random() % 1000 >= rule->per_mille) {
            continue;
        }
        if (strcmp(rule->action, "yield") == 0) {
            tp_thread_yield();
        } else if (strcmp(rule->action, "delay") == 0) {
            delay();
        } else if (can_fail) {
            return true;
        }
    }
    return false;
}

#endif
