/* The worker process's side: it takes over the command-line PHP just before that would run its first code. */
#ifndef TP_BACKEND_PROCESS_CHILD_CHILD_H
#define TP_BACKEND_PROCESS_CHILD_CHILD_H

/* Does nothing in a process that was not started as a worker. */
void tp_child_startup(void);

#endif
