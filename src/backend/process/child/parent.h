/*
 * A child's calls to its parent (see protocol.h). Any thread of the child may call, and calls are made one at a time.
 * If the parent has gone, a call ends the child instead of returning.
 */
#ifndef TP_BACKEND_PROCESS_CHILD_PARENT_H
#define TP_BACKEND_PROCESS_CHILD_PARENT_H

#include "backend/process/protocol.h"
#include "sched/guest.h"

/* Sets `tp_parent`. `others` supplies `call_channel` and `spin`, whose modules depend on this one. */
void tp_parent_startup(tp_link_memory *memory, tp_parent_calls others);
/* Sets the calls for each stand-in address that this process fetches from the parent. */
void tp_parent_set_guest_calls(const tp_guest_calls *calls);
/* Makes one call. The caller still owns `message`, and `reply` receives the reply's body. Both may be null. */
tp_frame_header tp_parent_call(tp_frame_header header, const tp_message *message, tp_draft *reply);
tp_frame_header tp_parent_call_with_bytes(tp_frame_header header, tp_text bytes);
/* Waits until the parent has handled the releases sent so far, which get no reply of their own. */
void tp_parent_flush_releases(void);
/* Sends the parent those of the message's handles that it lacks. False if memory ran out, or one is no blob. */
bool tp_parent_publish(const tp_message *message);
_Noreturn void tp_parent_die(void);

#endif
