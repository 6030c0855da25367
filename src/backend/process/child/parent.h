/* A worker process's calls to its submitter. Any of its threads may call. If the submitter has gone, they end the
 * process. */
#ifndef TP_BACKEND_PROCESS_CHILD_PARENT_H
#define TP_BACKEND_PROCESS_CHILD_PARENT_H

#include "backend/process/protocol.h"

void tp_parent_startup(void);
/* The message, which may be null, stays the caller's. What comes with the reply goes to `reply`, which may be null. */
tp_frame_header tp_parent_call(tp_frame_header header, const tp_message *message, tp_draft *reply);
tp_frame_header tp_parent_call_with_bytes(tp_frame_header header, tp_text bytes);
/* A release gets no reply; this waits until those sent so far have taken effect. */
void tp_parent_flush_releases(void);
/* Makes sure that the submitter has all the message's handles. False if its memory ran out. */
bool tp_parent_publish(const tp_message *message);
_Noreturn void tp_parent_die(void);

#endif
