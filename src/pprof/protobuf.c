/* Writes a profile as the Profile message of pprof's profile.proto. */
#include "pprof/gzip.h"
#include "pprof/model.h"

enum {
    WIRE_VARINT = 0,
    WIRE_BYTES = 2
};

/* Field numbers, by message. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING_TABLE = 6,
    PROFILE_TIME_NANOS = 9,
    PROFILE_DURATION_NANOS = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
};
enum {
    VALUE_TYPE_TYPE = 1,
    VALUE_TYPE_UNIT = 2
};
enum {
    SAMPLE_LOCATION_ID = 1,
    SAMPLE_VALUE = 2,
    SAMPLE_LABEL = 3
};
enum {
    LABEL_KEY = 1,
    LABEL_STR = 2
};
enum {
    MAPPING_ID = 1,
    MAPPING_MEMORY_LIMIT = 3,
    MAPPING_FILENAME = 5,
    MAPPING_HAS_FUNCTIONS = 7
};
enum {
    LOCATION_ID = 1,
    LOCATION_MAPPING_ID = 2,
    LOCATION_ADDRESS = 3,
    LOCATION_LINE = 4
};
enum {
    LINE_FUNCTION_ID = 1,
    LINE_LINE = 2
};
enum {
    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_SYSTEM_NAME = 3,
    FUNCTION_FILENAME = 4
};

/* A message's length comes before it, so each level of nesting is built in a buffer of its own. */
typedef struct {
    const tp_profile *profile;
    tp_buffer top, message, part;
    uint64_t string_count;
} pprof_writer;

static void put_number(tp_buffer *out, unsigned field, uint64_t value)
{
    if (value) {
        tp_buffer_put_varint(out, field << 3 | WIRE_VARINT);
        tp_buffer_put_varint(out, value);
    }
}

static void put_bytes(tp_buffer *out, unsigned field, const void *bytes, size_t size)
{
    tp_buffer_put_varint(out, field << 3 | WIRE_BYTES);
    tp_buffer_put_text(out, (tp_text){bytes, size});
}

/* Moves `inner` into a field of `out`. */
static void nest(tp_buffer *out, unsigned field, tp_buffer *inner)
{
    put_bytes(out, field, inner->bytes, inner->size);
    out->failed |= inner->failed;
    inner->size = 0;
}

/* The size of the well-formed UTF-8 character at `at`, or 0. */
static size_t character_size(const uint8_t *at, size_t left)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*at < 0x80) {
        return 1;
    }
    size_t size = 2 + (size_t)(*at >= 0xe0) + (size_t)(*at >= 0xf0);
    if (*at < 0xc0 || *at > 0xf4 || size > left) {
        return 0;
    }
    uint32_t code = *at & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (at[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= smallest[size] && code <= 0x10ffff && !surrogate ? size : 0;
}

/* Returns the string's index. Strict protobuf readers refuse invalid UTF-8, so such bytes are written as \xNN. */
static uint64_t add_string(pprof_writer *writer, tp_text text)
{
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    for (size_t at = 0; at < text.size;) {
        size_t size = character_size(bytes + at, text.size - at);
        if (size) {
            tp_buffer_put(&writer->part, bytes + at, size);
        } else {
            tp_buffer_printf(&writer->part, "\\x%02x", bytes[at]);
        }
        at += TP_MAX(size, 1);
    }
    nest(&writer->top, PROFILE_STRING_TABLE, &writer->part);
    return writer->string_count++;
}

/* The empty string must come first, which also makes each of the profile's string ids its index. */
static void put_strings(pprof_writer *writer)
{
    add_string(writer, tp_text_of(""));
    for (uint32_t id = 1; id <= writer->profile->strings.count; id++) {
        add_string(writer, tp_table_key(&writer->profile->strings, id));
    }
}

static void put_value_type(pprof_writer *writer, unsigned field, const char *type, const char *unit)
{
    put_number(&writer->message, VALUE_TYPE_TYPE, add_string(writer, tp_text_of(type)));
    put_number(&writer->message, VALUE_TYPE_UNIT, add_string(writer, tp_text_of(unit)));
    nest(&writer->top, field, &writer->message);
}

static void put_description(pprof_writer *writer)
{
    const tp_profile *profile = writer->profile;
    if (profile->kind == TP_PROFILE_STACKS) {
        put_value_type(writer, PROFILE_SAMPLE_TYPE, "stacks", "count");
    } else {
        const char *clock = profile->kind == TP_PROFILE_CPU ? "cpu" : "wall";
        put_value_type(writer, PROFILE_SAMPLE_TYPE, "samples", "count");
        put_value_type(writer, PROFILE_SAMPLE_TYPE, clock, "nanoseconds");
        put_value_type(writer, PROFILE_PERIOD_TYPE, clock, "nanoseconds");
    }
    put_number(&writer->top, PROFILE_PERIOD, (uint64_t)profile->period);
    put_number(&writer->top, PROFILE_TIME_NANOS, (uint64_t)profile->calendar_start);
    put_number(&writer->top, PROFILE_DURATION_NANOS, (uint64_t)profile->duration);
}

static void put_sample(pprof_writer *writer, uint32_t id)
{
    tp_stack_view stack = tp_profile_stack(writer->profile, id);
    put_bytes(&writer->message, SAMPLE_LOCATION_ID, stack.locations.at, (size_t)(stack.end - stack.locations.at));
    tp_buffer_put_varint(&writer->part, (uint64_t)stack.count);
    if (writer->profile->kind != TP_PROFILE_STACKS) {
        tp_buffer_put_varint(&writer->part, (uint64_t)(stack.count * writer->profile->period));
    }
    nest(&writer->message, SAMPLE_VALUE, &writer->part);
    for (size_t i = 0; i < stack.label_count; i++) {
        put_number(&writer->part, LABEL_KEY, tp_cursor_varint(&stack.labels));
        put_number(&writer->part, LABEL_STR, tp_cursor_varint(&stack.labels));
        nest(&writer->message, SAMPLE_LABEL, &writer->part);
    }
    nest(&writer->top, PROFILE_SAMPLE, &writer->message);
}

/*
 * A module's addresses are unknown, so its mapping spans them all. HAS_FUNCTIONS keeps pprof from looking for the
 * binary.
 */
static void put_mapping(pprof_writer *writer, uint32_t id)
{
    put_number(&writer->message, MAPPING_ID, id);
    put_number(&writer->message, MAPPING_MEMORY_LIMIT, UINT64_MAX);
    put_number(&writer->message, MAPPING_FILENAME, add_string(writer, tp_table_key(&writer->profile->mappings, id)));
    put_number(&writer->message, MAPPING_HAS_FUNCTIONS, true);
    nest(&writer->top, PROFILE_MAPPING, &writer->message);
}

static void put_location(pprof_writer *writer, uint32_t id)
{
    tp_location_key location;
    TP_TABLE_READ_KEY(&writer->profile->locations, id, location);
    put_number(&writer->message, LOCATION_ID, id);
    put_number(&writer->message, LOCATION_MAPPING_ID, location.mapping);
    put_number(&writer->message, LOCATION_ADDRESS, location.address);
    put_number(&writer->part, LINE_FUNCTION_ID, location.function);
    put_number(&writer->part, LINE_LINE, location.line);
    nest(&writer->message, LOCATION_LINE, &writer->part);
    nest(&writer->top, PROFILE_LOCATION, &writer->message);
}

static void put_function(pprof_writer *writer, uint32_t id)
{
    tp_function_key function;
    TP_TABLE_READ_KEY(&writer->profile->functions, id, function);
    put_number(&writer->message, FUNCTION_ID, id);
    put_number(&writer->message, FUNCTION_NAME, function.name);
    /* pprof demangles a name that equals its system name. That helps a C++ name, but would truncate other names. */
    tp_text name = tp_table_key(&writer->profile->strings, function.name);
    if (name.size > 2 && memcmp(name.bytes, "_Z", 2) == 0) {
        put_number(&writer->message, FUNCTION_SYSTEM_NAME, function.name);
    }
    put_number(&writer->message, FUNCTION_FILENAME, function.file);
    nest(&writer->top, PROFILE_FUNCTION, &writer->message);
}

static void put_each(pprof_writer *writer, const tp_table *table, void (*put)(pprof_writer *, uint32_t))
{
    for (uint32_t id = 1; id <= table->count; id++) {
        put(writer, id);
    }
}

bool tp_profile_write_pprof(const tp_profile *profile, tp_buffer *out)
{
    tp_buffer empty = tp_buffer_empty(TP_MEM_PROFILER);
    pprof_writer writer = {.profile = profile, .top = empty, .message = empty, .part = empty};
    put_strings(&writer);
    put_description(&writer);
    put_each(&writer, &profile->stacks, put_sample);
    put_each(&writer, &profile->mappings, put_mapping);
    put_each(&writer, &profile->locations, put_location);
    put_each(&writer, &profile->functions, put_function);
    bool whole = !writer.top.failed && tp_gzip(writer.top.bytes, writer.top.size, out);
    tp_buffer_free(&writer.top);
    tp_buffer_free(&writer.message);
    tp_buffer_free(&writer.part);
    return whole;
}
