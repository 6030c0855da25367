#include "check.h"

#include <zlib.h>

#include "pprof/gzip.h"
#include "pprof/profile.h"

#define LITERAL(string) ((tp_text){string, sizeof(string) - 1})

static bool add(tp_profile *profile, const char *leaf, uint32_t line, const char *label, int64_t count)
{
    tp_frame frames[] = {{.function = tp_text_of(leaf), .line = line}, {.function = tp_text_of("main")}};
    tp_profile_label labels[] = {{tp_text_of("task"), tp_text_of(label)}};
    return tp_profile_add(profile, &(tp_sample){frames, TP_COUNT_OF(frames), labels, TP_COUNT_OF(labels), count});
}

static bool folds_to(const tp_profile *profile, const char *expected)
{
    tp_buffer out = tp_buffer_empty(TP_MEM_RESULTS);
    bool same = tp_profile_write_folded(profile, &out) && out.size == strlen(expected) &&
                (!out.size || memcmp(out.bytes, expected, out.size) == 0);
    tp_buffer_free(&out);
    return same;
}

/* Frees `packed`, and returns the size of what it held, or 0. */
static size_t gunzip(tp_buffer *packed, uint8_t *into, size_t capacity)
{
    z_stream stream = {.next_in = packed->bytes, .avail_in = (unsigned)packed->size};
    stream.next_out = into;
    stream.avail_out = (unsigned)capacity;
    bool whole = inflateInit2(&stream, MAX_WBITS + 16) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    tp_buffer_free(packed);
    return whole ? stream.total_out : 0;
}

static bool message_holds(const tp_profile *profile, tp_text part)
{
    uint8_t message[4096];
    tp_buffer out = tp_buffer_empty(TP_MEM_RESULTS);
    CHECK(tp_profile_write_pprof(profile, &out));
    return memmem(message, gunzip(&out, message, sizeof(message)), part.bytes, part.size) != NULL;
}

static int64_t profiler_bytes(void)
{
    tp_gauge_reading readings[TP_MEM_CATEGORIES + 1];
    tp_gauge_read(readings);
    return readings[TP_MEM_PROFILER].live;
}

static void folded_stacks_add_up_across_lines_and_labels(void)
{
    tp_profile *profile = tp_profile_create(TP_PROFILE_CPU, TP_MILLISECOND);
    CHECK(folds_to(profile, ""));
    CHECK(add(profile, "a", 1, "x", 1) && add(profile, "b", 1, "x", 2));
    CHECK(add(profile, "a", 2, "x", 4) && add(profile, "a", 1, "y", 8) && add(profile, "a", 1, "x", 16));
    CHECK(tp_profile_add(profile, &(tp_sample){.count = 5}));
    CHECK(folds_to(profile, "main;a 29\nmain;b 2\n[no frames] 5\n"));
    tp_profile_free(profile);
}

static void names_cannot_break_the_folded_format(void)
{
    tp_profile *profile = tp_profile_create(TP_PROFILE_STACKS, 0);
    CHECK(add(profile, "a;b 7\r\nc\033", 0, "", 1) && add(profile, "", 0, "", 2));
    CHECK(folds_to(profile, "main;a:b 7  c  1\nmain;[unknown] 2\n"));
    tp_profile_free(profile);
}

static void a_sample_has_its_locations_values_and_labels(void)
{
    tp_profile *profile = tp_profile_create(TP_PROFILE_WALL, 100);
    CHECK(add(profile, "a", 7, "x", 3));
    /* Locations 1 and 2; the values 3 and 300; a label of strings 1 and 2. */
    CHECK(message_holds(profile, LITERAL("\x12\x0f\x0a\x02\x01\x02\x12\x03\x03\xac\x02\x1a\x04\x08\x01\x10\x02")));
    CHECK(message_holds(profile, LITERAL("\x32\x00\x32\x04task\x32\x01x")));
    CHECK(message_holds(profile, LITERAL("wall")) && !message_holds(profile, LITERAL("cpu")));
    tp_profile_free(profile);
}

static void protobuf_strings_are_always_utf8(void)
{
    tp_profile *profile = tp_profile_create(TP_PROFILE_STACKS, 0);
    CHECK(add(profile, "\xc3\xa9\xf0\x9f\x90\x98 \xe9 \xc0\x80 \xed\xa0\x80 \xe2\x82", 0, "", 1));
    CHECK(message_holds(profile, LITERAL("\xc3\xa9\xf0\x9f\x90\x98 \\xe9 \\xc0\\x80 \\xed\\xa0\\x80 \\xe2\\x82")));
    tp_profile_free(profile);
}

static void the_total_time_cannot_overflow(void)
{
    tp_profile *profile = tp_profile_create(TP_PROFILE_CPU, 1000);
    CHECK(add(profile, "a", 0, "", INT64_MAX / 1000 - 1) && add(profile, "b", 0, "", 1));
    CHECK(!add(profile, "b", 0, "", 1) && !add(profile, "b", 0, "", -1));
    CHECK(folds_to(profile, "main;a 9223372036854774\nmain;b 1\n"));
    tp_profile_free(profile);
}

static void memory_goes_by_distinct_stacks(void)
{
    tp_profile *profile = tp_profile_create(TP_PROFILE_CPU, 1);
    int64_t after_round[20];
    for (size_t round = 0; round < TP_COUNT_OF(after_round); round++) {
        for (uint32_t line = 0; line < 1000; line++) {
            CHECK(add(profile, "a", line, "x", 1));
        }
        after_round[round] = profiler_bytes();
    }
    CHECK(after_round[0] > 1000 && after_round[19] == after_round[0]);
    CHECK(folds_to(profile, "main;a 20000\n"));
    tp_profile_free(profile);
    CHECK(profiler_bytes() == 0);
}

static void gzip_takes_input_of_many_steps(void)
{
    static uint8_t plain[300000];
    static uint8_t unpacked[sizeof(plain)];
    uint32_t noise = 1;
    for (size_t i = 0; i < sizeof(plain); i++) {
        noise = noise * 1664525 + 1013904223;
        plain[i] = (uint8_t)(noise >> 24);
    }
    tp_buffer out = tp_buffer_empty(TP_MEM_RESULTS);
    CHECK(tp_gzip(plain, sizeof(plain), &out));
    CHECK(gunzip(&out, unpacked, sizeof(unpacked)) == sizeof(plain) && memcmp(plain, unpacked, sizeof(plain)) == 0);
}

int main(void)
{
    RUN(folded_stacks_add_up_across_lines_and_labels);
    RUN(names_cannot_break_the_folded_format);
    RUN(a_sample_has_its_locations_values_and_labels);
    RUN(protobuf_strings_are_always_utf8);
    RUN(the_total_time_cannot_overflow);
    RUN(memory_goes_by_distinct_stacks);
    RUN(gzip_takes_input_of_many_steps);
    return TESTS_EXIT_STATUS;
}
