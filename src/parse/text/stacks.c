/* The threads, traces and frames of a text file. */
#include <inttypes.h>

#include "base/bytes.h"
#include "format/names.h"
#include "parse/text/text.h"

enum { LINE_UNKNOWN = -1, LINE_COMPILED = -2, NARROWEST_WRAP = 60, LONGEST_WRAPPED = 1000 };

static uint64_t intern_between(struct text_parser *text, const char *start, const char *end) {
    return catalog_intern(text->catalog, start, (size_t)(end - start), text->err);
}

static const char *last_of(const char *text, const char *word) {
    const char *last = NULL;
    for (const char *at = text; (at = strstr(at, word)); at++)
        last = at;
    return last;
}

/* Names are not escaped, so they are matched from both ends. Only Dalvik, which writes no header,
 * gives the object in decimal. */
static bool read_thread_start(struct text_parser *text, const char *line) {
    static const char between[] = "\", group=\"";
    uint64_t object_id, serial;
    const char *group = last_of(line, between), *end = line + strlen(line) - 2;
    bool is_decimal = !text->has_header && line[strspn(line, "0123456789")] == ',';
    if (!(is_decimal ? take_decimal : take_hex)(&line, &object_id) || !take(&line, ", id") ||
        !take_blanks(&line) || !take(&line, "=") || !take_blanks(&line) ||
        !take_decimal(&line, &serial) || !take(&line, ", name=\"") || !group || group < line ||
        group + strlen(between) > end || strcmp(end, "\")") != 0)
        return false;
    struct started_thread thread = {.serial = (uint32_t)serial,
                                    .object_id = object_id,
                                    .name_id = intern_between(text, line, group),
                                    .group_id = intern_between(text, group + strlen(between), end)};
    catalog_add_thread(text->catalog, thread, text->err);
    return true;
}

bool read_thread(struct text_parser *text, const char *line) {
    const char *rest = line;
    if (take(&rest, "THREAD START (obj="))
        return read_thread_start(text, rest);
    if (!take(&rest, "THREAD END (id") || line[strlen(line) - 1] != ')')
        return false;
    (void)VEC_PUSH(text->catalog->ended_threads, text->err, (uint32_t)decimal_after(rest, "="));
    return true;
}

bool read_trace_start(struct text_parser *text, const char *line) {
    uint64_t serial;
    if (!take(&line, "TRACE ") || !take_decimal(&line, &serial) || !take(&line, ":"))
        return false;
    text->section = IN_TRACE;
    text->trace = (struct trace){.serial = (uint32_t)serial,
                                 .thread = (uint32_t)decimal_after(line, "(thread="),
                                 .first_frame = text->catalog->trace_frames.count};
    return true;
}

/* A placeholder keeps the frame's caller from being taken for the leaf. */
static void drop_wrapped(struct text_parser *text) {
    static const char unknown[] = "<unknown method>";
    if (!text->wrapped.count)
        return;
    text->wrapped.count = 0;
    findings_add(text->catalog->findings, FINDING_BAD_LINE, text->wrapped_line, 1,
                 "A frame breaks off");
    parser_damage(text->parser, "the frame at line %" PRIu64 " breaks off", text->wrapped_line);
    if (!text->catalog->omits_stacks)
        (void)VEC_PUSH(text->catalog->trace_frames, text->err,
                       frame_of_method(text, unknown, strlen(unknown)));
}

void end_trace(struct text_parser *text) {
    struct catalog *catalog = text->catalog;
    drop_wrapped(text);
    text->trace.depth = (uint32_t)(catalog->trace_frames.count - text->trace.first_frame);
    catalog->position = text->section_line;
    if (!catalog->omits_stacks)
        catalog_add_trace(catalog, text->trace, text->err);
    catalog->position = text->lines.number;
}

/* `place` is what stands in brackets: "File.java:12", "File.java", "Native Method" and the like. */
static void read_place(struct text_parser *text, const char *place, const char *end,
                       struct frame *frame) {
    const char *colon = find_last(place, ':', (size_t)(end - place)),
               *line = colon ? colon + 1 : place;
    uint64_t number;
    if (take(&line, "Native "))
        frame->line = LINE_NATIVE;
    else if (take(&line, "Compiled "))
        frame->line = LINE_COMPILED;
    else if (colon && take_decimal(&line, &number))
        frame->line = (int32_t)min_u64(number, INT32_MAX);
    if ((colon || frame->line == LINE_UNKNOWN) && strncmp(place, "Unknown Source", 14) != 0)
        frame->source_id = intern_between(text, place, colon ? colon : end);
}

/* `rest` is where the name ends, and a place or a descriptor starts. */
static uint64_t frame_of(struct text_parser *text, const char *start, const char *rest,
                         const char *end, bool has_place) {
    size_t known = text->frame_lines.keys.count;
    uint64_t id =
        (uint64_t)interner_add(&text->frame_lines, start, (size_t)(end - start), text->err) + 1;
    if (text->frame_lines.keys.count == known)
        return id;
    const char *dot = find_last(start, '.', (size_t)(rest - start));
    struct frame frame = {.id = id,
                          .name_id = intern_between(text, dot ? dot + 1 : start, rest),
                          .class_serial =
                              catalog_class_named(text->catalog, dot ? start : "<unknown class>",
                                                  dot ? (size_t)(dot - start) : 15, text->err),
                          .line = LINE_UNKNOWN};
    AUTO_FREE char *descriptor = has_place ? NULL : strndup(rest, (size_t)(end - rest));
    if (has_place)
        read_place(text, rest + 1, end - 1, &frame);
    else if (descriptor && rest < end &&
             descriptor_is_valid(descriptor)) /* old columns may cut it */
        frame.signature_id = intern_between(text, rest, end);
    catalog_add_frame(text->catalog, frame, text->err);
    return id;
}

uint64_t frame_of_method(struct text_parser *text, const char *method, size_t length) {
    const char *bracket = memchr(method, '(', length);
    return frame_of(text, method, bracket ? bracket : method + length, method + length, false);
}

/* A log's "at a.B.c(B.java:1)" is not one. Only Kotlin puts blanks further on. */
static bool starts_as_frame(const char *line) {
    size_t length = strcspn(line, line[0] == '<' ? ".(" : ".$( \t");
    return length && (line[length] == '.' || line[length] == '$') &&
           strncmp(line, EXTENSION_MAGIC, strlen(EXTENSION_MAGIC)) != 0;
}

/* Where its place starts, if it is a whole frame. */
static const char *bracket_of_frame(const char *line, size_t length) {
    const char *bracket = line[length - 1] == ')' ? find_last(line, '(', length) : NULL;
    return bracket && starts_as_frame(line) && !is_blank(bracket[-1]) &&
                   memchr(line, '.', (size_t)(bracket - line))
               ? bracket
               : NULL;
}

static bool read_whole_frame(struct text_parser *text, const char *line, size_t length) {
    const char *bracket = bracket_of_frame(line, length);
    if (bracket && !text->catalog->omits_stacks)
        (void)VEC_PUSH(text->catalog->trace_frames, text->err,
                       frame_of(text, line, bracket, line + length, true));
    return bracket != NULL;
}

static void add_wrapped(struct text_parser *text, const char *piece, size_t length) {
    if (!VEC_RESERVE(text->wrapped, length + 1, text->err))
        return;
    memcpy(text->wrapped.items + text->wrapped.count, piece, length + 1);
    text->wrapped.count += length;
}

/* Mail breaks a long line at a blank, such as that of "Native Method", or else anywhere. */
static bool goes_on_wrapped(struct text_parser *text, const char *line, size_t length) {
    const char *open = strchr(text->wrapped.items, '(');
    if ((open && strchr(line, '(')) || line_opens_section(line) ||
        text->wrapped.count > LONGEST_WRAPPED)
        return false;
    static const char *const first_words[] = {"Native", "Unknown", "Compiled"};
    for (size_t i = 0; open && i < COUNT_OF(first_words); i++) {
        const char *word = last_of(text->wrapped.items, first_words[i]);
        if (word && !word[strlen(first_words[i])] && (word[-1] == '(' || word[-1] == ':') &&
            line[0] != '.')
            add_wrapped(text, " ", 1);
    }
    add_wrapped(text, line, length);
    if (read_whole_frame(text, text->wrapped.items, text->wrapped.count))
        text->wrapped.count = 0;
    return true;
}

bool read_frame(struct text_parser *text, const char *line) {
    size_t length = strlen(line);
    if (text->wrapped.count && goes_on_wrapped(text, line, length))
        return true;
    drop_wrapped(text);
    if (strcmp(line, "<empty>") == 0 || read_whole_frame(text, line, length))
        return true;
    size_t word = strcspn(line, "( \t");
    bool is_start =
        line[word] == '(' ? !strchr(line, ')') : word == length && length >= NARROWEST_WRAP;
    if (!is_start || !starts_as_frame(line) || !text->lines.is_whole)
        return false;
    text->wrapped_line = text->lines.number;
    add_wrapped(text, line, length);
    return true;
}
