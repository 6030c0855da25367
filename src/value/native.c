#include "value/native.h"

static tp_native_class natives[12];
static int native_count;

void tp_native_register(tp_native_class native)
{
    ZEND_ASSERT(native_count < (int)TP_COUNT_OF(natives));
    natives[native_count++] = native;
}

int tp_native_kind_of(const zend_class_entry *class)
{
    int kind = class->type == ZEND_INTERNAL_CLASS ? native_count - 1 : -1;
    while (kind >= 0 && natives[kind].class != class) {
        kind--;
    }
    return kind;
}

const tp_native_class *tp_native_class_at(int kind)
{
    return &natives[kind];
}
