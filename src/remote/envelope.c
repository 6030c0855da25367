/* An envelope is a byte for its kind, then its numbers as varints, then its texts, each after its size. */
#include "remote/envelope.h"

/* The start of a Shared value's block, which is read when the blob is made. */
#define SMALLEST_SHARED 64
#define AT(field) offsetof(tp_envelope, field)

/* The offsets of each kind's fields, up to the first 0. */
static const struct {
    uint8_t numbers[9], texts[5];
} layouts[TP_ENVELOPE_KINDS] = {
    [TP_ENVELOPE_HELLO] = {.texts = {AT(bytes)}},
    [TP_ENVELOPE_STATUS] = {.numbers = {AT(flags)}},
    [TP_ENVELOPE_REPORT] = {.texts = {AT(bytes)}},
    [TP_ENVELOPE_REFUSAL] = {.texts = {AT(bytes)}},
    [TP_ENVELOPE_WELCOME] = {.numbers = {AT(flags), AT(workers)}},
    [TP_ENVELOPE_BLOB] = {{AT(id), AT(flags)}, {AT(names), AT(bytes)}},
    [TP_ENVELOPE_ASK] = {.numbers = {AT(id)}},
    [TP_ENVELOPE_ANSWER] = {.numbers = {AT(id), AT(flags)}},
    [TP_ENVELOPE_TASK] = {{AT(id), AT(flags), AT(seen), AT(items), AT(priority), AT(backoff), AT(retries),
                           AT(retried_phases)},
                          {AT(label), AT(names), AT(inputs), AT(bytes)}},
    [TP_ENVELOPE_END] = {{AT(id), AT(flags), AT(phase), AT(worker), AT(retries), AT(timeout)},
                         {AT(label), AT(names), AT(metrics), AT(bytes)}},
    [TP_ENVELOPE_SEEN] = {.numbers = {AT(seen)}},
    [TP_ENVELOPE_CANCEL] = {.numbers = {AT(id)}},
    [TP_ENVELOPE_SPLIT] = {.numbers = {AT(id)}},
    [TP_ENVELOPE_COUNTS] = {.numbers = {AT(items), AT(workers), AT(restarts)}},
    [TP_ENVELOPE_DROP] = {.numbers = {AT(seen)}},
};

void tp_envelope_write(tp_buffer *out, const tp_envelope *envelope)
{
    const char *fields = (const char *)envelope;
    tp_buffer_put_byte(out, (uint8_t)envelope->kind);
    for (const uint8_t *offset = layouts[envelope->kind].numbers; *offset; offset++) {
        tp_buffer_put_varint(out, *(const uint64_t *)(fields + *offset));
    }
    for (const uint8_t *offset = layouts[envelope->kind].texts; *offset; offset++) {
        tp_buffer_put_text(out, *(const tp_text *)(fields + *offset));
    }
}

static tp_text take(tp_text *input, size_t size)
{
    tp_text taken = {input->bytes, size};
    *input = (tp_text){input->bytes + size, input->size - size};
    return taken;
}

static bool read_number(tp_text *input, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; shift < 64 && input->size; shift += 7) {
        uint8_t byte = (uint8_t)*take(input, 1).bytes;
        *number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return true;
        }
    }
    return false;
}

static bool read_fields(tp_text input, tp_envelope *envelope)
{
    char *fields = (char *)envelope;
    for (const uint8_t *offset = layouts[envelope->kind].numbers; *offset; offset++) {
        if (!read_number(&input, (uint64_t *)(fields + *offset))) {
            return false;
        }
    }
    for (const uint8_t *offset = layouts[envelope->kind].texts; *offset; offset++) {
        uint64_t size = 0;
        if (!read_number(&input, &size) || size > input.size) {
            return false;
        }
        *(tp_text *)(fields + *offset) = take(&input, size);
    }
    return !input.size;
}

static bool are_names_valid(tp_text names)
{
    for (uint64_t name = 1; name && names.size >= sizeof(name);) {
        memcpy(&name, take(&names, sizeof(name)).bytes, sizeof(name));
        if (!name) {
            return false;
        }
    }
    return !names.size;
}

static bool is_task_valid(const tp_envelope *task)
{
    tp_text inputs = task->inputs;
    for (tp_named_input input; inputs.size >= sizeof(input);) {
        memcpy(&input, take(&inputs, sizeof(input)).bytes, sizeof(input));
        if (!input.id || input.slot > task->bytes.size || task->bytes.size - input.slot < sizeof(uint64_t)) {
            return false;
        }
    }
    return !inputs.size && task->id && task->items && task->items <= task->bytes.size && task->backoff <= INT64_MAX &&
           task->retries <= UINT32_MAX && task->retried_phases <= UINT32_MAX;
}

static bool is_end_valid(const tp_envelope *end)
{
    tp_metrics metrics;
    if (end->metrics.size != sizeof(metrics)) {
        return false;
    }
    memcpy(&metrics, end->metrics.bytes, sizeof(metrics));
    return end->id && end->phase >= TP_RETURNED && end->phase <= TP_DISCONNECTED && end->worker <= UINT16_MAX &&
           (uint64_t)metrics.result_bytes <= end->bytes.size;
}

static bool is_valid(const tp_envelope *envelope)
{
    switch (envelope->kind) {
    case TP_ENVELOPE_TASK:
        return is_task_valid(envelope);
    case TP_ENVELOPE_END:
        return is_end_valid(envelope);
    case TP_ENVELOPE_BLOB:
        return envelope->id && envelope->flags < TP_BLOB_ROLES &&
               (envelope->flags != TP_BLOB_SHARED || envelope->bytes.size >= SMALLEST_SHARED);
    case TP_ENVELOPE_WELCOME:
        return envelope->workers && envelope->workers <= UINT16_MAX;
    case TP_ENVELOPE_ASK:
    case TP_ENVELOPE_ANSWER:
    case TP_ENVELOPE_CANCEL:
    case TP_ENVELOPE_SPLIT:
        return envelope->id != 0;
    default:
        return true;
    }
}

const char *tp_envelope_parse(tp_text input, tp_envelope *envelope)
{
    if (!input.size || (uint8_t)input.bytes[0] >= TP_ENVELOPE_KINDS) {
        return "an envelope is of no known kind";
    }
    *envelope = (tp_envelope){.kind = (tp_envelope_kind)*take(&input, 1).bytes};
    if (!read_fields(input, envelope)) {
        return "an envelope's fields do not fit its size";
    }
    return are_names_valid(envelope->names) && is_valid(envelope) ? NULL : "an envelope has an impossible value";
}
