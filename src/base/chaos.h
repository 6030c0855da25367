/*
 * Named points at which a test build (TP_TESTING) yields, sleeps or fails an allocation, to expose races. In other
 * builds they compile to nothing. The environment variable TASKPOOL_CHAOS, read at start-up, turns them on:
 * "SEED[,POINT=ACTION:PER_MILLE]...", where POINT may be "*", and ACTION is yield, delay or fail.
 */
#ifndef TP_BASE_CHAOS_H
#define TP_BASE_CHAOS_H

#include "base/platform.h"

#ifdef TP_TESTING
/* Null turns the points off. While one set of rules replaces another, no other thread may be running. */
void tp_chaos_configure(const char *settings);
/* True if the point is to fail. */
bool tp_chaos_visit(const char *point, bool can_fail);
#define TP_CHAOS(point) ((void)tp_chaos_visit(point, false))
#define TP_CHAOS_FAILS(point) tp_chaos_visit(point, true)
#else
#define tp_chaos_configure(settings) ((void)0)
#define TP_CHAOS(point) ((void)0)
#define TP_CHAOS_FAILS(point) false
#endif

#endif
