/* re2c turns dtrace_lexer.re into dtrace_lexer.c: edit only the first. */
#include "pprof/dtrace_lexer.h"

/*!re2c
    re2c:define:YYCTYPE = "uint8_t";
    re2c:define:YYCURSOR = "cursor";
    re2c:define:YYMARKER = "marker";
    re2c:yyfill:enable = 0;
    re2c:sentinel = 10;
    re2c:flags:tags = 1;
    re2c:flags:bit-vectors = 1;
    re2c:flags:nested-ifs = 1;
    re2c:indent:string = "    ";

    end = "\n";
    any = [^\n];
    digits = [0-9]+;
    hex = "0" [xX] [0-9a-fA-F]+;
    solid = [^ \t`\n];
    module = [^`\n]* solid;
*/

tp_line_kind tp_dtrace_classify(const char *line)
{
    const uint8_t *cursor = (const uint8_t *)line;
    /* Every rule takes the whole line, so the first that fits wins. A module with spaces could be a sentence. */
    /*!re2c
        end                                 { return TP_LINE_BLANK; }
        "dtrace: " any* end                 { return TP_LINE_DIAGNOSTIC; }
        digits end                          { return TP_LINE_COUNT; }
        [-+]? digits ([,._'] digits)* end   { return TP_LINE_BAD_COUNT; }
        solid+ "`" any* ":" end             { return TP_LINE_FRAME_OR_HEADER; }
        any* ":" end                        { return TP_LINE_HEADER; }
        (hex | solid+ "`" any+) end         { return TP_LINE_FRAME; }
        module "`" any+ "+" hex end         { return TP_LINE_FRAME; }
        any+ end                            { return TP_LINE_TEXT; }
    */
}

static tp_text between(const uint8_t *start, const uint8_t *end)
{
    return (tp_text){(const char *)start, (size_t)(end - start)};
}

static bool read_digits(tp_text digits, unsigned base, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < digits.size; i++) {
        unsigned character = (uint8_t)digits.bytes[i];
        unsigned digit = character <= '9' ? character - '0' : (character | 0x20) - 'a' + 10;
        if (*number > (UINT64_MAX - digit) / base) {
            return false;
        }
        *number = *number * base + digit;
    }
    return true;
}

bool tp_dtrace_read_count(tp_text line, int64_t *count)
{
    uint64_t number;
    bool fits = read_digits(line, 10, &number) && number <= INT64_MAX;
    *count = fits ? (int64_t)number : 0;
    return fits;
}

/* Digits that fit no address stay in the name. */
static tp_frame frame_at(tp_text whole, const uint8_t *name_end, const uint8_t *digits, unsigned base)
{
    const uint8_t *start = (const uint8_t *)whole.bytes;
    uint64_t address;
    if (!read_digits(between(digits, start + whole.size), base, &address)) {
        return (tp_frame){.function = whole};
    }
    return (tp_frame){.function = between(start, name_end), .address = address};
}

static tp_frame split_symbol(tp_text symbol)
{
    const uint8_t *cursor = (const uint8_t *)symbol.bytes;
    const uint8_t *plus;
    /*!stags:re2c format = "const uint8_t *@@ = NULL;"; */
    /*!re2c
        hex end                     { return frame_at(symbol, cursor - 1, (const uint8_t *)symbol.bytes + 2, 16); }
        any+ @plus "+" hex end      { return frame_at(symbol, plus, plus + 3, 16); }
        any+ @plus "+" digits end   { return frame_at(symbol, plus, plus + 1, 10); }
        any* end                    { return (tp_frame){.function = symbol}; }
    */
}

/* Empty if the line names none. */
static tp_text module_of(tp_text line)
{
    const uint8_t *start = (const uint8_t *)line.bytes;
    const uint8_t *cursor = start;
    const uint8_t *marker;
    /*!re2c
        module "`" any  { return between(start, cursor - 2); }
        *               { return between(start, start); }
    */
}

tp_frame tp_dtrace_split_frame(tp_text line)
{
    tp_text module = module_of(line);
    size_t skipped = module.size ? module.size + 1 : 0;
    tp_frame frame = split_symbol((tp_text){line.bytes + skipped, line.size - skipped});
    frame.module = module;
    return frame;
}
