#include "observe/label.h"

#include "base/fork.h"
#include "engine/compat.h"

#include "ext/standard/html.h"

#define OVERFLOW_LABEL "(other)"

/* Guarded by TP_LOCK_METRICS. */
static tp_buffer indexed[TP_LABEL_INDEXES];
static unsigned indexed_count = 1, count_by_kind[2];

void tp_put_valid_utf8(tp_buffer *out, tp_text text)
{
    for (size_t position = 0; position < text.size;) {
        size_t start = position;
        zend_result status = SUCCESS;
        php_next_utf8_char((const unsigned char *)text.bytes, text.size, &position, (void *)&status);
        tp_text character = status == SUCCESS ? (tp_text){text.bytes + start, position - start} : tp_text_of("\uFFFD");
        tp_buffer_put(out, character.bytes, character.size);
    }
}

tp_text tp_label_at(unsigned index)
{
    if (index == 0) {
        return tp_text_of(OVERFLOW_LABEL);
    }
    const char *bytes = indexed[index].size ? (const char *)indexed[index].bytes : "";
    return (tp_text){index < indexed_count ? bytes : NULL, indexed[index].size};
}

static uint16_t index_of(tp_text text, bool given)
{
    uint8_t storage[3 * TP_INDEXED_LABEL_BYTES];
    tp_buffer clean = tp_buffer_over(TP_MEM_METRICS, storage, sizeof(storage));
    tp_put_valid_utf8(&clean, (tp_text){text.bytes, TP_MIN(text.size, TP_INDEXED_LABEL_BYTES)});
    unsigned index = 0;
    tp_global_lock(TP_LOCK_METRICS);
    for (; index < indexed_count; index++) {
        tp_text known = tp_label_at(index);
        if (known.size == clean.size && memcmp(known.bytes, storage, clean.size) == 0) {
            break;
        }
    }
    if (index == indexed_count && count_by_kind[given] == TP_LABELS_PER_KIND) {
        index = 0;
    } else if (index == indexed_count) {
        indexed[indexed_count++] = tp_buffer_empty(TP_MEM_METRICS);
        tp_buffer_put(&indexed[index], storage, clean.size);
        tp_buffer_trim(&indexed[index]);
        count_by_kind[given]++;
    }
    tp_global_unlock(TP_LOCK_METRICS);
    return (uint16_t)index;
}

static void destroy(tp_handle *handle)
{
    tp_free(TP_MEM_METRICS, handle, sizeof(tp_label) + ((tp_label *)handle)->size);
}

tp_label *tp_label_create(tp_text text, bool given)
{
    tp_label *label = tp_alloc_or_abort(TP_MEM_METRICS, sizeof(tp_label) + text.size);
    tp_handle_init(&label->handle, TP_HANDLE_PRIVATE, 0, destroy);
    label->index = index_of(text, given);
    label->is_given = given;
    label->size = text.size;
    memcpy(label->text, text.bytes, text.size);
    return label;
}

void tp_labels_shutdown(void)
{
    for (; indexed_count > 1; indexed_count--) {
        tp_buffer_free(&indexed[indexed_count - 1]);
    }
}
