/* Makes sleep(), usleep() and the like end at once when their task is stopped. */
#ifndef TP_WORKER_SLEEP_H
#define TP_WORKER_SLEEP_H

void tp_sleep_startup(void);

#endif
