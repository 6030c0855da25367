/* A label is a task's name in metrics and profiles. Labels are immutable, so any thread may keep a reference to one. */
#ifndef TP_OBSERVE_LABEL_H
#define TP_OBSERVE_LABEL_H

#include "base/buffer.h"
#include "sched/handle.h"

/* Histograms are kept for this many given labels, and as many derived ones; the rest share index 0. */
#define TP_LABELS_PER_KIND 100
#define TP_LABEL_INDEXES (2 * TP_LABELS_PER_KIND + 1)
/* What a histogram keeps of a longer label. */
#define TP_INDEXED_LABEL_BYTES 256

typedef struct {
    tp_handle handle;
    uint16_t index;
    bool is_given;
    size_t size;
    char text[];
} tp_label;

/*
 * `given` means that a user chose the label. Given labels have indexes of their own, which derived ones cannot use up.
 */
tp_label *tp_label_create(tp_text text, bool given);
/* The label at an index, in valid UTF-8 and unique. Its bytes are null for an unused index. Needs TP_LOCK_METRICS. */
tp_text tp_label_at(unsigned index);
/* Appends the text with each byte that is not part of valid UTF-8 replaced by U+FFFD. */
void tp_put_valid_utf8(tp_buffer *out, tp_text text);
void tp_labels_shutdown(void);

static inline tp_text tp_label_text(const tp_handle *label)
{
    return (tp_text){((const tp_label *)label)->text, ((const tp_label *)label)->size};
}

#endif
