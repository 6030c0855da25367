/* libFuzzer target for the DTrace reader and both writers. However the input is cut up, the outcome must be the same.
 */
#include <stdlib.h>

#include "base/fork.h"
#include "pprof/dtrace.h"

static void require(bool holds)
{
    if (!holds) {
        abort();
    }
}

/* Each folded line must end in a space and a count, and hold no control character. */
static void check_folded(const tp_buffer *folded)
{
    for (size_t at = 0; at < folded->size; at++) {
        require(folded->bytes[at] >= ' ' || folded->bytes[at] == '\n');
        if (folded->bytes[at] == '\n') {
            size_t start = at;
            while (start && folded->bytes[start - 1] >= '0' && folded->bytes[start - 1] <= '9') {
                start--;
            }
            require(start > 1 && start < at && folded->bytes[start - 1] == ' ');
        }
    }
}

static tp_buffer outcome_of(const char *input, size_t size, size_t step)
{
    tp_buffer outcome = tp_buffer_empty(TP_MEM_RESULTS);
    tp_dtrace_reader *reader = tp_dtrace_create(size % 2);
    for (size_t at = 0; at < size; at += step) {
        tp_dtrace_feed(reader, input + at, TP_MIN(step, size - at));
    }
    tp_profile *profile = tp_dtrace_finish(reader);
    require(!profile != !tp_dtrace_error(reader));
    if (profile) {
        require(tp_profile_write_folded(profile, &outcome) && outcome.size);
        check_folded(&outcome);
        require(tp_profile_write_pprof(profile, &outcome));
    } else {
        tp_buffer_printf(&outcome, "%s", tp_dtrace_error(reader));
    }
    for (size_t i = 0; tp_dtrace_warning(reader, i); i++) {
        tp_buffer_printf(&outcome, "%s", tp_dtrace_warning(reader, i));
    }
    tp_profile_free(profile);
    tp_dtrace_free(reader);
    return outcome;
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    tp_fork_startup();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tp_buffer whole = outcome_of((const char *)data, size, size);
    tp_buffer pieces = outcome_of((const char *)data, size, 1 + size % 13);
    require(whole.size == pieces.size && memcmp(whole.bytes, pieces.bytes, whole.size) == 0);
    tp_buffer_free(&whole);
    tp_buffer_free(&pieces);
    return 0;
}
