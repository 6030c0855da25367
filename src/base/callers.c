#include "base/callers.h"

#ifdef _WIN32

unsigned tp_callers_count(unsigned most)
{
    return most;
}

#else

#include <unwind.h>

/* The frames that are not counted: that of tp_callers_count() and that of its caller. */
#define OWN_FRAMES 2

typedef struct {
    unsigned left;
    const void *last_function;
} walk;

static _Unwind_Reason_Code count_down(struct _Unwind_Context *frame, void *context)
{
    walk *state = context;
    void *function = _Unwind_FindEnclosingFunction((void *)_Unwind_GetIP(frame));
    state->left -= !function || function != state->last_function;
    state->last_function = function;
    return state->left ? _URC_NO_REASON : _URC_END_OF_STACK;
}

__attribute__((noinline)) unsigned tp_callers_count(unsigned most)
{
    walk state = {.left = most + OWN_FRAMES};
    _Unwind_Backtrace(count_down, &state);
    return state.left < most ? most - state.left : most;
}

#endif
