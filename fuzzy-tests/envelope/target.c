/* Any bytes must be refused, or be an envelope that a frame carries unchanged. They are also tried as frames. */
#include <stdlib.h>

#include "base/fork.h"
#include "remote/wire.h"

static void check_round_trip(const tp_envelope *envelope)
{
    tp_wire first = tp_wire_over(-1);
    tp_wire second = tp_wire_over(-1);
    tp_envelope again;
    const char *problem = NULL;
    tp_wire_put(&first, envelope);
    tp_buffer_put(&second.in, first.out.bytes, first.out.size);
    second.largest = TP_LARGEST_ENVELOPE;
    if (!tp_wire_next(&second, &again, &problem) || !tp_wire_put(&second, &again) ||
        second.out.size != first.out.size || memcmp(first.out.bytes, second.out.bytes, first.out.size) != 0) {
        abort();
    }
    tp_wire_close(&first);
    tp_wire_close(&second);
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count;
    (void)arguments;
    tp_fork_startup();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    tp_envelope envelope;
    const char *problem = tp_envelope_parse((tp_text){(const char *)bytes, size}, &envelope);
    if (!problem) {
        check_round_trip(&envelope);
    }
    tp_wire wire = tp_wire_over(-1);
    tp_buffer_put(&wire.in, bytes, size);
    while (tp_wire_next(&wire, &envelope, &problem)) {
        check_round_trip(&envelope);
    }
    tp_wire_close(&wire);
    return 0;
}
