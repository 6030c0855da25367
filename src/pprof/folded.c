/* Folded stacks. The format has no place for labels, lines or addresses, so stacks that differ only there add up. */
#include "pprof/model.h"

#include <inttypes.h>

/* The format has no escapes, so a semicolon in a name becomes a colon, and a control character becomes a space. */
static void put_name(tp_buffer *line, tp_text name)
{
    size_t start = line->size;
    tp_buffer_put(line, name.bytes, name.size);
    for (size_t i = start; i < line->size; i++) {
        if (line->bytes[i] == ';') {
            line->bytes[i] = ':';
        } else if (line->bytes[i] < ' ' || line->bytes[i] == 0x7f) {
            line->bytes[i] = ' ';
        }
    }
}

static void put_frame(tp_buffer *line, const tp_profile *profile, uint32_t id)
{
    tp_location_key location;
    tp_function_key function;
    TP_TABLE_READ_KEY(&profile->locations, id, location);
    TP_TABLE_READ_KEY(&profile->functions, location.function, function);
    tp_text module = tp_table_key(&profile->mappings, location.mapping);
    tp_text name = tp_table_key(&profile->strings, function.name);
    if (module.size) {
        put_name(line, module);
        tp_buffer_put_byte(line, '`');
    }
    put_name(line, name.size ? name : tp_text_of("[unknown]"));
}

static void put_frames_root_first(tp_buffer *line, const tp_profile *profile, tp_stack_view stack)
{
    const uint8_t *first = stack.locations.at;
    if (first == stack.end) {
        put_name(line, tp_text_of("[no frames]"));
    }
    for (const uint8_t *at = stack.end; at != first;) {
        /* Only the last byte of a varint is below 0x80. */
        do {
            at--;
        } while (at != first && at[-1] >= 0x80);
        put_frame(line, profile, (uint32_t)tp_cursor_varint(&(tp_cursor){at}));
        if (at != first) {
            tp_buffer_put_byte(line, ';');
        }
    }
}

static bool add_up_lines(tp_table *lines, const tp_profile *profile)
{
    tp_buffer line = tp_buffer_empty(TP_MEM_PROFILER);
    bool whole = true;
    for (uint32_t id = 1; whole && id <= profile->stacks.count; id++) {
        tp_stack_view stack = tp_profile_stack(profile, id);
        line.size = 0;
        put_frames_root_first(&line, profile, stack);
        uint32_t line_id = line.failed ? 0 : tp_table_intern(lines, line.bytes, line.size);
        whole = line_id != 0;
        if (whole) {
            tp_table_at(lines, line_id)->value += stack.count;
        }
    }
    tp_buffer_free(&line);
    return whole;
}

bool tp_profile_write_folded(const tp_profile *profile, tp_buffer *out)
{
    tp_table lines = tp_table_empty();
    bool whole = add_up_lines(&lines, profile);
    for (uint32_t id = 1; whole && id <= lines.count; id++) {
        tp_text line = tp_table_key(&lines, id);
        tp_buffer_put(out, line.bytes, line.size);
        tp_buffer_printf(out, " %" PRId64 "\n", tp_table_at(&lines, id)->value);
    }
    tp_table_free(&lines);
    return whole && !out->failed;
}
