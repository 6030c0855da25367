/*
 * The child's side of the process backend. A child starts as an ordinary command-line PHP, and becomes a worker when
 * PHP is about to compile its first code. A template stops there, and forks the workers. A worker's main thread runs
 * the tasks, and a listener thread receives the parent's news (see protocol.h).
 */
#ifndef TP_BACKEND_PROCESS_CHILD_CHILD_H
#define TP_BACKEND_PROCESS_CHILD_CHILD_H

/* Does nothing in a process that was not started as a worker. */
void tp_child_startup(void);

#endif
