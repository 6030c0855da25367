/*
 * A template is a child process that has started up once, and then only forks copies of itself on request. A copy is
 * ready far sooner than a spawned process, and shares the template's memory.
 *
 * The template is the parent of its copies. It reaps one only when asked, so a copy's id is not reused before then.
 *
 * Nothing depends on a template. It may refuse, die or freeze at any time: its copies then go on, and the caller spawns
 * what it still needs. A template refuses
 * - if it has more than one thread, since a copy would lack the others and could find their locks taken;
 * - a caller whose user or group is no longer its own, so that a caller that has given up root cannot get it back;
 * - on every system but Linux, since only there can it check those two things.
 */
#ifndef TP_BASE_TEMPLATE_H
#define TP_BASE_TEMPLATE_H

#include "base/process.h"
#include "base/thread.h"

typedef struct {
    /* Guards the next two fields, and is held from a question to its answer. */
    tp_mutex lock;
    /* Both are set only while there is a template process. */
    int socket, process;
    /* The number of copies so far. While it grows, a template that is slow to answer is busy and not frozen. */
    _Atomic unsigned copies;
} tp_template;

/* Any thread may call the functions between these two. The second ends the process, if there is one. */
void tp_template_init(tp_template *template);
void tp_template_destroy(tp_template *template);

/*
 * Spawns the process, which must call tp_template_serve(). The plan's `descriptors` are not used, and its
 * `descriptor_count` is that of each request. If this fails, every request does.
 */
void tp_template_start(tp_template *template, tp_process_plan plan);
/*
 * Asks for a copy that inherits these descriptors, as a spawned process would. It does not wait for the copy. The first
 * descriptor must be a socket, and the caller must close its own. False if there is no template.
 */
bool tp_template_request(tp_template *template, const int *descriptors, int count);
/* Waits on the other end of that socket for the copy's id, or returns 0. It gives up sooner once `hurries` is set. */
int tp_template_await(tp_template *template, int socket, const _Atomic bool *hurries);
/* Kills a copy, and then does what tp_process_reap() does. */
void tp_template_reap(tp_template *template, int process, tp_buffer *cause);
/* Reaps the template itself if it has died. Never waits for it. */
void tp_template_check(tp_template *template);

/* The template's side. It returns in each copy, and never in the template. */
void tp_template_serve(int descriptor_count);

#endif
