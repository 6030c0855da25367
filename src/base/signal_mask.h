/*
 * A program inherits the signal mask of the thread that starts it, and our threads block the script's signals. So a
 * thread lifts its mask while it starts a program, and restores it afterwards. On Windows these functions do nothing.
 */
#ifndef TP_BASE_SIGNAL_MASK_H
#define TP_BASE_SIGNAL_MASK_H

void tp_signal_mask_lift(void);
/* Does nothing unless this thread's mask is lifted. */
void tp_signal_mask_restore(void);

#endif
