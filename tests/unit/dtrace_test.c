#include "check.h"

#include <inttypes.h>

#include "pprof/dtrace.h"
#include "pprof/dtrace_lexer.h"

#define INDENT "              "
#define ROUND_TRIPS 2000

static tp_buffer new_buffer(void)
{
    return tp_buffer_empty(TP_MEM_RESULTS);
}

static tp_text text_in(const tp_buffer *buffer)
{
    return (tp_text){(const char *)buffer->bytes, buffer->size};
}

static bool same(tp_text a, tp_text b)
{
    return a.size == b.size && (!a.size || memcmp(a.bytes, b.bytes, a.size) == 0);
}

/* Appends the messages to `out`, a line each. */
static tp_profile *convert(tp_text input, size_t step, bool last_snapshot, tp_buffer *out)
{
    tp_dtrace_reader *reader = tp_dtrace_create(last_snapshot);
    for (size_t at = 0; at < input.size; at += step) {
        tp_dtrace_feed(reader, input.bytes + at, TP_MIN(step, input.size - at));
    }
    tp_profile *profile = tp_dtrace_finish(reader);
    if (!profile) {
        tp_buffer_printf(out, "%s\n", tp_dtrace_error(reader));
    }
    for (size_t i = 0; tp_dtrace_warning(reader, i); i++) {
        tp_buffer_printf(out, "%s\n", tp_dtrace_warning(reader, i));
    }
    tp_dtrace_free(reader);
    return profile;
}

/* Whether the messages and then the folded stacks are as expected, however the input arrives. */
static bool text_gives(tp_text input, bool last_snapshot, const char *expected)
{
    static const size_t steps[] = {1, 7, SIZE_MAX / 2};
    bool holds = true;
    for (size_t i = 0; holds && i < TP_COUNT_OF(steps); i++) {
        tp_buffer out = new_buffer();
        tp_profile *profile = convert(input, steps[i], last_snapshot, &out);
        holds = (!profile || tp_profile_write_folded(profile, &out)) && same(text_in(&out), tp_text_of(expected));
        if (!holds) {
            printf("# got: %.*s\n", (int)TP_MIN(out.size, 300), (const char *)out.bytes);
        }
        tp_profile_free(profile);
        tp_buffer_free(&out);
    }
    return holds;
}

static bool gives(const char *input, const char *expected)
{
    return text_gives(tp_text_of(input), false, expected);
}

static bool splits(const char *line, const char *module, const char *function, uint64_t address)
{
    tp_frame frame = tp_dtrace_split_frame((tp_text){line, strlen(line) - 1});
    return same(frame.module, tp_text_of(module)) && same(frame.function, tp_text_of(function)) &&
           frame.address == address;
}

static void frames_split_into_module_function_and_address(void)
{
    CHECK(splits("libc.so.1`read+0xA\n", "libc.so.1", "read", 10));
    CHECK(splits("a`read+12\n", "a", "read", 12));
    CHECK(splits("0xffffffffffffffff\n", "", "0xffffffffffffffff", UINT64_MAX));
    CHECK(splits("0x10000000000000000\n", "", "0x10000000000000000", 0));
    CHECK(splits("unix`0xb8\n", "unix", "0xb8", 0xb8));
    CHECK(splits("a`V::operator+\n", "a", "V::operator+", 0));
    CHECK(splits("a`V::operator+++0x1\n", "a", "V::operator++", 1));
    CHECK(splits("libc++.so`operator+(A, B) const+0x2\n", "libc++.so", "operator+(A, B) const", 2));
    CHECK(splits("My App``anonymous namespace'::f+0x3\n", "My App", "`anonymous namespace'::f", 3));
    CHECK(splits("java/lang/Thread.run()V\n", "", "java/lang/Thread.run()V", 0));
}

static void stacks_are_read_with_and_without_headers(void)
{
    CHECK(gives("junk\n42\nsee `man dtrace`\n  Label :  \n a`f+0x1\n 0x2\n 3\nOther:\na`g\n4\n", "0x2;a`f 3\na`g 4\n"));
    CHECK(gives("CPU ID FUNCTION:NAME\n 0 1 :tick-1s\n\n a`f\n a`main\n 1\n\n a`g\n 2\n", "a`main;a`f 1\na`g 2\n"));
    CHECK(gives("Label:\n5\n", "[no frames] 5\n"));
    CHECK(gives("Started:\nCPU ID\n\na`f\n1\n", "a`f 1\n"));
    CHECK(gives("a`f\ndtrace: 3 drops on CPU 0\na`g:\n1\n", "a`g:;a`f 1\n"));
}

static void kernel_and_user_stacks_are_joined(void)
{
    CHECK(gives("k`trap\n\nu`main\n1\n\nk`idle\n\n2\n", "u`main;k`trap 1\nk`idle 2\n"));
}

static void frames_with_no_module_are_told_from_junk(void)
{
    CHECK(gives("  java\n" INDENT "Foo.bar()V\n" INDENT "<< adaptor >>\n" INDENT "0x1\n1\n",
                "0x1;<< adaptor >>;Foo.bar()V 1\n"));
    CHECK(gives("Label:\nFoo.bar(Ljava/io/File;)V\n1\n", "Foo.bar(Ljava/io/File:)V 1\n"));
    CHECK(gives(INDENT "junk\n\nMy App`f+0x1\n1\n", "My App`f 1\n"));
}

static void snapshots_add_up_or_replace(void)
{
    tp_text input = tp_text_of("A:\na`f+0x1\n1\nA:\na`f+0x2\n10\nB:\na`f+0x1\n100\nA:\na`f+0x1\n1000\n");
    CHECK(text_gives(input, false, "a`f 1111\n"));
    CHECK(text_gives(input, true, "a`f 1110\n"));
    CHECK(text_gives(tp_text_of("a`f\n9223372036854775807\na`f\n9223372036854775806\na`g\n1\n"), true,
                     "a`f 9223372036854775806\na`g 1\n"));
}

static void what_is_left_out_gets_a_warning(void)
{
    CHECK(gives("a`f\n1\n\na`g\na`ma",
                "DTrace input, line 4: the last stack is cut off before its count, and was left out\na`f 1\n"));
    CHECK(
        gives("a`f\n1\na`g\nA:\na`h\n2\n", "DTrace input, line 3: a stack with no count was left out\na`f 1\na`h 2\n"));
    CHECK(
        gives("a`f\n1\n\n7\n\n8\n", "DTrace input, line 4: a count with no stack was left out (and 1 more)\na`f 1\n"));
}

#define NO_STACK ": no stack found: "
#define OVERFLOWS ": the count overflows: all counts together must stay below 2^63\n"

static void errors_name_their_line(void)
{
    CHECK(gives("", "DTrace input, line 1" NO_STACK "expected frames, one a line, and then a count\n"));
    CHECK(gives("a\na`f\n", "DTrace input, line 2" NO_STACK "the input ends before any count on a line of its own\n"));
    CHECK(gives("\xff\xfex", "DTrace input, line 1" NO_STACK "the input is UTF-16, so convert it to UTF-8\n"));
    CHECK(gives("\x1f\x8b", "DTrace input, line 1" NO_STACK "the input is gzipped, so unpack it\n"));
    CHECK(gives("a`f\r1\r", "DTrace input, line 1" NO_STACK "lines must end in LF or CRLF, not in CR alone\n"));
    CHECK(gives("a`f\n9223372036854775808\n", "DTrace input, line 2" OVERFLOWS));
    CHECK(gives("a`f\n18446744073709551617\n", "DTrace input, line 2" OVERFLOWS));
    CHECK(gives("a`f\n9223372036854775807\na`g\n1\n", "DTrace input, line 4" OVERFLOWS));
    CHECK(gives("a`f\n1,024\n",
                "DTrace input, line 2: a count must be plain digits, with no sign, fraction or separator\n"));
}

/* Whether one stack of so many frames of that size gives these messages. */
static bool limit_gives(size_t frames, size_t frame_size, const char *expected)
{
    tp_buffer input = new_buffer();
    tp_buffer out = new_buffer();
    for (size_t i = 0; i < frames; i++) {
        tp_buffer_printf(&input, "a`%0*d\n", (int)frame_size - 2, 0);
    }
    tp_buffer_printf(&input, "1\n");
    tp_profile_free(convert(text_in(&input), 4096, false, &out));
    bool holds = same(text_in(&out), tp_text_of(expected));
    tp_buffer_free(&input);
    tp_buffer_free(&out);
    return holds;
}

static void limits_are_exact(void)
{
    CHECK(limit_gives(1, TP_DTRACE_MAX_LINE_BYTES, ""));
    CHECK(limit_gives(1, TP_DTRACE_MAX_LINE_BYTES + 1,
                      "DTrace input, line 1: the line is past the limit of 1048576 bytes\n"));
    CHECK(limit_gives(TP_DTRACE_MAX_FRAMES, 3, ""));
    CHECK(limit_gives(TP_DTRACE_MAX_FRAMES + 1, 3,
                      "DTrace input, line 65537: the stack is past the limit of 65536 frames\n"));
    CHECK(limit_gives(16, TP_DTRACE_MAX_LINE_BYTES, ""));
    CHECK(limit_gives(17, TP_DTRACE_MAX_LINE_BYTES,
                      "DTrace input, line 17: the stack is past the limit of 16777216 bytes\n"));
}

static int64_t profiler_bytes(void)
{
    tp_gauge_reading readings[TP_MEM_CATEGORIES + 1];
    tp_gauge_read(readings);
    return readings[TP_MEM_PROFILER].live;
}

static void repeats_and_junk_take_no_memory(void)
{
    tp_dtrace_reader *reader = tp_dtrace_create(false);
    int64_t early = 0;
    for (int i = 0; i < 50000; i++) {
        char input[100];
        int size = snprintf(input, sizeof(input), "junk %d\nHeader %d:\nlost`f%d\nA:\na`f%d\n1\n", i, i, i, i % 10);
        CHECK(tp_dtrace_feed(reader, input, (size_t)size));
        early = i == 100 ? profiler_bytes() : early;
    }
    CHECK(early > 0 && profiler_bytes() == early);
    tp_dtrace_free(reader);
    CHECK(profiler_bytes() == 0);
}

static uint64_t random_state;

static size_t below(size_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(random_state >> 33) % limit;
}

#define ONE_OF(array) ((array)[below(TP_COUNT_OF(array))])

static void pad(tp_buffer *input)
{
    static const char *const paddings[] = {"", " ", "\t", INDENT, " \t "};
    tp_buffer_printf(input, "%s", ONE_OF(paddings));
}

static void end_line(tp_buffer *input)
{
    pad(input);
    tp_buffer_printf(input, below(2) ? "\n" : "\r\n");
    pad(input);
}

static tp_frame print_frame(tp_buffer *input)
{
    static const char *const modules[] = {"unix", "libc++.so.1", "caf\xe9"};
    static const char *const functions[] = {
        "main", "operator+", "V::operator++(int)", "<T as U>::f::{{closure}}", "-[View draw:]", "a;b", "\xff\xfe", "7",
    };
    if (!below(8)) {
        tp_buffer_printf(input, "0xfe01");
        return (tp_frame){.function = tp_text_of("0xfe01"), .address = 0xfe01};
    }
    tp_frame frame = {.module = tp_text_of(ONE_OF(modules))};
    frame.function = tp_text_of(ONE_OF(functions));
    frame.address = below(3) * 0xab;
    tp_buffer_printf(input, "%s`%s", frame.module.bytes, frame.function.bytes);
    if (frame.address) {
        tp_buffer_printf(input, "+0x%" PRIx64, frame.address);
    }
    return frame;
}

static void print_stack(tp_buffer *input, tp_profile *model)
{
    static const char *const headers[] = {"Label", "read: 2 bytes", "\xe9"};
    tp_frame frames[6];
    tp_profile_label label = {tp_text_of("header"), tp_text_of(ONE_OF(headers))};
    tp_sample sample = {.frames = frames, .labels = &label, .label_count = below(2)};
    sample.frame_count = 1 + below(TP_COUNT_OF(frames));
    sample.count = (int64_t)below(1000000);
    if (sample.label_count) {
        tp_buffer_printf(input, "%s:", label.value.bytes);
        end_line(input);
    }
    for (size_t i = 0; i < sample.frame_count; i++) {
        frames[i] = print_frame(input);
        do {
            end_line(input);
        } while (!below(10));
    }
    tp_buffer_printf(input, "%" PRId64, sample.count);
    CHECK(tp_profile_add(model, &sample));
}

/* The pprof form holds everything: labels, modules, addresses and counts. */
static bool round_trips(void)
{
    tp_buffer input = new_buffer();
    tp_buffer expected = new_buffer();
    tp_buffer actual = new_buffer();
    tp_profile *model = tp_profile_create(TP_PROFILE_STACKS, 0);
    tp_buffer_printf(&input, "%s", below(2) ? "\xef\xbb\xbf" : "");
    for (size_t left = 1 + below(40); left--;) {
        tp_buffer_printf(&input, "%s", below(5) ? "" : "CPU ID FUNCTION:NAME\n 0 1 :tick-1s\n\n");
        print_stack(&input, model);
        if (left || below(2)) {
            end_line(&input);
        }
    }
    tp_profile *read = convert(text_in(&input), 1 + below(200), false, &actual);
    bool holds = read && tp_profile_write_pprof(read, &actual) && tp_profile_write_pprof(model, &expected) &&
                 same(text_in(&actual), text_in(&expected));
    tp_profile_free(read);
    tp_profile_free(model);
    tp_buffer_free(&input);
    tp_buffer_free(&expected);
    tp_buffer_free(&actual);
    return holds;
}

static void printed_stacks_are_read_back_the_same(void)
{
    for (uint64_t seed = 1; seed <= ROUND_TRIPS; seed++) {
        random_state = seed;
        bool holds = round_trips();
        CHECK(holds);
        if (!holds) {
            printf("# seed %" PRIu64 "\n", seed);
            return;
        }
    }
}

int main(void)
{
    RUN(frames_split_into_module_function_and_address);
    RUN(stacks_are_read_with_and_without_headers);
    RUN(kernel_and_user_stacks_are_joined);
    RUN(frames_with_no_module_are_told_from_junk);
    RUN(snapshots_add_up_or_replace);
    RUN(what_is_left_out_gets_a_warning);
    RUN(errors_name_their_line);
    RUN(limits_are_exact);
    RUN(repeats_and_junk_take_no_memory);
    RUN(printed_stacks_are_read_back_the_same);
    return TESTS_EXIT_STATUS;
}
