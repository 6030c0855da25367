#include "pprof/dtrace.h"

#include <inttypes.h>
#include <stdio.h>

#include "pprof/dtrace_lexer.h"
#include "pprof/model.h"

#define UTF8_BOM "\xef\xbb\xbf"
/* DTrace indents frames by this many columns, and no other kind of line. */
#define FRAME_INDENT 14
#define MESSAGE_SIZE 160

typedef enum {
    LOSS_STACK_WITHOUT_COUNT,
    LOSS_COUNT_WITHOUT_STACK,
    LOSS_CUT_OFF,
    LOSS_KINDS,
} loss_kind;

/* The stack being read. It enters the profile only when its count arrives, so that other text takes no memory. */
typedef struct {
    /* 0 while no stack is open. */
    uint64_t first_line;
    tp_buffer header;
    /* Each line is its size, its bytes and a newline. */
    tp_buffer frames;
    size_t frame_count, frame_bytes;
    /* Whether the stack has a line that can only be a frame, and whether the lines since the last blank one have. */
    bool certain, paragraph_certain;
    bool paragraph_has_text;
} open_stack;

struct tp_dtrace_reader {
    tp_profile *profile;
    bool last_snapshot;
    /* What the first line suggests that the input is, for the error message if no stack is found. */
    const char *input_hint;
    /* The number of the line being read. */
    uint64_t line;
    /* The start of a line whose end has not arrived. */
    tp_buffer partial;
    open_stack stack;
    /* Maps a frame's line to its location, so that each distinct line is parsed only once. */
    tp_table locations;
    struct {
        uint64_t count, first_line;
    } losses[LOSS_KINDS];
    char error[MESSAGE_SIZE];
    char warnings[LOSS_KINDS][MESSAGE_SIZE];
    size_t warning_count;
};

tp_dtrace_reader *tp_dtrace_create(bool last_snapshot)
{
    tp_dtrace_reader *reader = tp_alloc_or_abort(TP_MEM_PROFILER, sizeof(*reader));
    reader->profile = tp_profile_create(TP_PROFILE_STACKS, 0);
    reader->last_snapshot = last_snapshot;
    reader->line = 1;
    reader->partial = reader->stack.header = reader->stack.frames = tp_buffer_empty(TP_MEM_PROFILER);
    reader->locations = tp_table_empty();
    return reader;
}

void tp_dtrace_free(tp_dtrace_reader *reader)
{
    tp_profile_free(reader->profile);
    tp_buffer_free(&reader->partial);
    tp_buffer_free(&reader->stack.header);
    tp_buffer_free(&reader->stack.frames);
    tp_table_free(&reader->locations);
    tp_free(TP_MEM_PROFILER, reader, sizeof(*reader));
}

const char *tp_dtrace_error(const tp_dtrace_reader *reader)
{
    return reader->error[0] ? reader->error : NULL;
}

const char *tp_dtrace_warning(const tp_dtrace_reader *reader, size_t index)
{
    return index < reader->warning_count ? reader->warnings[index] : NULL;
}

static void fail(tp_dtrace_reader *reader, const char *cause)
{
    if (!tp_dtrace_error(reader)) {
        (void)snprintf(reader->error, MESSAGE_SIZE, "DTrace input, line %" PRIu64 ": %s", reader->line, cause);
    }
}

static void fail_at_limit(tp_dtrace_reader *reader, const char *what, size_t limit, const char *unit)
{
    char cause[MESSAGE_SIZE / 2];
    (void)snprintf(cause, sizeof(cause), "the %s is past the limit of %zu %s", what, limit, unit);
    fail(reader, cause);
}

static void fail_for_memory(tp_dtrace_reader *reader)
{
    fail(reader, "out of memory");
}

static bool has_stacks(const tp_dtrace_reader *reader)
{
    return reader->profile->stacks.count > 0;
}

/* Text before the first stack is expected, and is not counted as lost. */
static void note_loss(tp_dtrace_reader *reader, loss_kind kind, uint64_t line)
{
    if (has_stacks(reader) && !reader->losses[kind].count++) {
        reader->losses[kind].first_line = line;
    }
}

static void close_stack(open_stack *stack)
{
    stack->first_line = 0;
    stack->header.size = stack->frames.size = stack->frame_count = stack->frame_bytes = 0;
    stack->certain = stack->paragraph_certain = stack->paragraph_has_text = false;
}

static void abandon_stack(tp_dtrace_reader *reader)
{
    if (reader->stack.certain) {
        note_loss(reader, LOSS_STACK_WITHOUT_COUNT, reader->stack.first_line);
    }
    close_stack(&reader->stack);
}

static bool is_padding(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static tp_text trim_end(tp_text text)
{
    while (text.size && is_padding(text.bytes[text.size - 1])) {
        text.size--;
    }
    return text;
}

static tp_text skip(tp_text text, size_t size)
{
    return (tp_text){text.bytes + size, text.size - size};
}

static bool starts_with(tp_text text, const char *prefix)
{
    return text.size >= strlen(prefix) && memcmp(text.bytes, prefix, strlen(prefix)) == 0;
}

/* Files that were joined have a BOM at the start of each. */
static tp_text trim_start(tp_text text)
{
    static const char spaces[] = "        ";
    for (;;) {
        while (starts_with(text, spaces)) {
            text = skip(text, strlen(spaces));
        }
        while (text.size && is_padding(*text.bytes)) {
            text = skip(text, 1);
        }
        if (!starts_with(text, UTF8_BOM)) {
            return text;
        }
        text = skip(text, strlen(UTF8_BOM));
    }
}

static void take_header(tp_dtrace_reader *reader, tp_text line)
{
    tp_text label = trim_end((tp_text){line.bytes, line.size - 1});
    abandon_stack(reader);
    reader->stack.first_line = reader->line;
    tp_buffer_put(&reader->stack.header, label.bytes, label.size);
    if (reader->stack.header.failed) {
        fail_for_memory(reader);
    }
}

/* `end` is where the line ends in the stack's buffer. */
static void take_frame(tp_dtrace_reader *reader, tp_text line, size_t end, bool certain)
{
    open_stack *stack = &reader->stack;
    stack->frames.size = end;
    stack->frame_bytes += line.size;
    stack->first_line = stack->first_line ? stack->first_line : reader->line;
    stack->certain |= certain;
    stack->paragraph_certain |= certain;
    stack->paragraph_has_text |= !certain;
    if (++stack->frame_count > TP_DTRACE_MAX_FRAMES) {
        fail_at_limit(reader, "stack", TP_DTRACE_MAX_FRAMES, "frames");
    } else if (stack->frame_bytes > TP_DTRACE_MAX_STACK_BYTES) {
        fail_at_limit(reader, "stack", TP_DTRACE_MAX_STACK_BYTES, "bytes");
    }
}

/*
 * A blank line may separate a kernel stack from its user stack. So it discards the open stack only if the lines before
 * it were plain text with no certain frame.
 */
static void take_blank(tp_dtrace_reader *reader)
{
    if (reader->stack.paragraph_has_text && !reader->stack.paragraph_certain) {
        abandon_stack(reader);
    }
    reader->stack.paragraph_certain = reader->stack.paragraph_has_text = false;
}

static uint32_t location_of(tp_dtrace_reader *reader, tp_text line)
{
    uint32_t id = tp_table_intern(&reader->locations, line.bytes, line.size);
    if (!id) {
        return 0;
    }
    tp_table_entry *entry = tp_table_at(&reader->locations, id);
    if (!entry->value) {
        tp_frame frame = tp_dtrace_split_frame(line);
        entry->value = tp_profile_location(reader->profile, &frame);
    }
    return (uint32_t)entry->value;
}

static tp_count_status count_stack(tp_dtrace_reader *reader, int64_t count)
{
    const open_stack *stack = &reader->stack;
    tp_profile_label header = {tp_text_of("header"), {(const char *)stack->header.bytes, stack->header.size}};
    tp_profile_begin_stack(reader->profile, &header, header.value.size ? 1 : 0);
    tp_cursor frames = {stack->frames.bytes};
    for (size_t i = 0; i < stack->frame_count; i++) {
        tp_profile_push_id(reader->profile, location_of(reader, tp_cursor_text(&frames)));
        tp_cursor_byte(&frames);
    }
    return tp_profile_count_stack(reader->profile, count, reader->last_snapshot);
}

static void take_count(tp_dtrace_reader *reader, tp_text line)
{
    int64_t count;
    if (!reader->stack.first_line) {
        /* The number could be an empty stack's count, but just as well a time stamp or another aggregation. */
        note_loss(reader, LOSS_COUNT_WITHOUT_STACK, reader->line);
        return;
    }
    tp_count_status status = tp_dtrace_read_count(line, &count) ? count_stack(reader, count) : TP_COUNT_OVERFLOW;
    if (status == TP_COUNT_OVERFLOW) {
        fail(reader, "the count overflows: all counts together must stay below 2^63");
    } else if (status == TP_COUNT_NO_MEMORY) {
        fail_for_memory(reader);
    }
    close_stack(&reader->stack);
}

/*
 * Copies the line to just past the stack's end, where it can stay if it is a frame, as most lines are. Returns the
 * copy, or null if memory ran out.
 */
static const char *stage_line(tp_buffer *frames, tp_text line, size_t *end)
{
    if (!tp_buffer_reserve(frames, TP_VARINT_MAX_BYTES + line.size + 1)) {
        return NULL;
    }
    uint8_t *copy = tp_varint_write(frames->bytes + frames->size, line.size);
    memcpy(copy, line.bytes, line.size);
    copy[line.size] = '\n';
    *end = (size_t)(copy - frames->bytes) + line.size + 1;
    return (const char *)copy;
}

static void take_line(tp_dtrace_reader *reader, tp_text padded)
{
    open_stack *stack = &reader->stack;
    tp_text line = trim_end(trim_start(padded));
    size_t end;
    const char *staged = stage_line(&stack->frames, line, &end);
    if (!staged) {
        fail_for_memory(reader);
        return;
    }
    tp_line_kind kind = tp_dtrace_classify(staged);
    if (kind == TP_LINE_FRAME || (kind == TP_LINE_FRAME_OR_HEADER && stack->first_line)) {
        take_frame(reader, line, end, true);
    } else if (kind == TP_LINE_HEADER || kind == TP_LINE_FRAME_OR_HEADER) {
        take_header(reader, line);
    } else if (kind == TP_LINE_TEXT && (stack->first_line || line.bytes - padded.bytes == FRAME_INDENT)) {
        take_frame(reader, line, end, false);
    } else if (kind == TP_LINE_BLANK) {
        take_blank(reader);
    } else if (kind == TP_LINE_COUNT) {
        take_count(reader, line);
    } else if (kind == TP_LINE_BAD_COUNT && stack->certain) {
        fail(reader, "a count must be plain digits, with no sign, fraction or separator");
    }
}

static const char *input_hint_of(tp_text first_line)
{
    if (starts_with(first_line, "\xff\xfe") || starts_with(first_line, "\xfe\xff")) {
        return "no stack found: the input is UTF-16, so convert it to UTF-8";
    }
    if (starts_with(first_line, "\x1f\x8b")) {
        return "no stack found: the input is gzipped, so unpack it";
    }
    if (memchr(first_line.bytes, '\r', trim_end(first_line).size)) {
        return "no stack found: lines must end in LF or CRLF, not in CR alone";
    }
    return NULL;
}

/* Takes a piece of a line. `ends` says that the piece is the line's last. */
static void take_piece(tp_dtrace_reader *reader, tp_text piece, bool ends)
{
    if (piece.size > TP_DTRACE_MAX_LINE_BYTES - reader->partial.size) {
        fail_at_limit(reader, "line", TP_DTRACE_MAX_LINE_BYTES, "bytes");
        return;
    }
    if (!ends || reader->partial.size) {
        tp_buffer_put(&reader->partial, piece.bytes, piece.size);
        piece = (tp_text){(const char *)reader->partial.bytes, reader->partial.size};
    }
    if (reader->partial.failed) {
        fail_for_memory(reader);
    } else if (ends) {
        if (reader->line == 1) {
            reader->input_hint = input_hint_of(piece);
        }
        take_line(reader, piece);
        reader->partial.size = 0;
        reader->line++;
    }
}

bool tp_dtrace_feed(tp_dtrace_reader *reader, const char *bytes, size_t size)
{
    tp_text rest = {bytes, size};
    while (rest.size && !tp_dtrace_error(reader)) {
        const char *newline = memchr(rest.bytes, '\n', rest.size);
        tp_text piece = {rest.bytes, newline ? (size_t)(newline - rest.bytes) : rest.size};
        take_piece(reader, piece, newline != NULL);
        rest = skip(rest, piece.size + (newline ? 1 : 0));
    }
    return !tp_dtrace_error(reader);
}

static void describe_losses(tp_dtrace_reader *reader)
{
    static const char *const causes[LOSS_KINDS] = {
        [LOSS_STACK_WITHOUT_COUNT] = "a stack with no count was left out",
        [LOSS_COUNT_WITHOUT_STACK] = "a count with no stack was left out",
        [LOSS_CUT_OFF] = "the last stack is cut off before its count, and was left out",
    };
    for (size_t kind = 0; kind < LOSS_KINDS; kind++) {
        uint64_t count = reader->losses[kind].count;
        char more[MESSAGE_SIZE / 4] = "";
        if (count > 1) {
            (void)snprintf(more, sizeof(more), " (and %" PRIu64 " more)", count - 1);
        }
        if (count) {
            (void)snprintf(reader->warnings[reader->warning_count++], MESSAGE_SIZE,
                           "DTrace input, line %" PRIu64 ": %s%s", reader->losses[kind].first_line, causes[kind], more);
        }
    }
}

static const char *why_no_stack(const tp_dtrace_reader *reader)
{
    if (reader->input_hint) {
        return reader->input_hint;
    }
    return reader->stack.certain ? "no stack found: the input ends before any count on a line of its own"
                                 : "no stack found: expected frames, one a line, and then a count";
}

tp_profile *tp_dtrace_finish(tp_dtrace_reader *reader)
{
    if (reader->partial.size) {
        tp_dtrace_feed(reader, "\n", 1);
    }
    if (!has_stacks(reader)) {
        reader->line = TP_MAX(reader->line - 1, 1);
        fail(reader, why_no_stack(reader));
    }
    if (tp_dtrace_error(reader)) {
        return NULL;
    }
    if (reader->stack.first_line) {
        note_loss(reader, LOSS_CUT_OFF, reader->stack.first_line);
    }
    describe_losses(reader);
    tp_profile *profile = reader->profile;
    reader->profile = NULL;
    return profile;
}
