/* Text hprof, in all its dialects: the loop over lines, and which section each belongs to. */
#include "parse/text/text.h"

#include <inttypes.h>
#include <stdio.h>

#include "format/tags.h"

#define FIND(text, kind, ...)                                                                      \
    findings_add(&(text)->parser->scan->findings, FINDING_##kind, (text)->lines.number, 1,         \
                 __VA_ARGS__)

static const char *const section_names[] = {[IN_TRACE] = "the traces",
                                            [IN_SAMPLES] = "CPU SAMPLES",
                                            [IN_TIMES] = "CPU TIME",
                                            [IN_SITES] = "SITES",
                                            [IN_MONITOR_TIMES] = "MONITOR TIME",
                                            [IN_MONITORS] = "MONITOR DUMP",
                                            [IN_HEAP] = "HEAP DUMP",
                                            [IN_OLD] = "the table"};

static bool awaits_end(enum section section) {
    return section != IN_NONE && section != IN_TRACE && section != IN_OLD;
}

static void leave_section(struct text_parser *text) {
    if (text->section == IN_TRACE)
        end_trace(text);
    if (text->section == IN_HEAP)
        end_text_heap(text);
    text->section = IN_NONE;
}

static void note_unreadable(struct text_parser *text, const char *why) {
    FIND(text, BAD_LINE, "A line in %s %s", section_names[text->section], why);
    parser_damage(text->parser, "line %" PRIu64 ", in %s, %s", text->lines.number,
                  section_names[text->section], why);
}

static bool read_section_line(struct text_parser *text, const char *line) {
    switch (text->section) {
    case IN_NONE:
        return false;
    case IN_TRACE:
        return read_frame(text, line);
    case IN_HEAP:
        return read_heap_line(text, line);
    case IN_MONITORS:
        return read_monitor_line(text, line);
    case IN_OLD:
        return read_old_row(text, line);
    default:
        return read_table_line(text, line);
    }
}

static bool read_section_start(struct text_parser *text, const char *line) {
    if (!line_opens_section(line))
        return false;
    enum section before = text->section;
    uint64_t began_at = text->section_line;
    leave_section(text);
    text->section_line = text->lines.number;
    if (take(&line, "HEAP DUMP BEGIN")) {
        text->section = IN_HEAP;
        text->total = decimal_after(line, "(");
        begin_text_heap(text);
    } else if (take(&line, "MONITOR DUMP BEGIN")) {
        text->section = IN_MONITORS;
        extension_row(&text->rows, "locks-begin", "i", 0);
    } else if (take(&line, OLD_PROFILE_HEADING)) {
        text->section = IN_OLD;
        text->parser->scan->kind = FILE_OLD_PROFILE;
    } else if (!read_trace_start(text, line)) {
        read_table_start(text, line);
    }
    text->has_results |= text->section != IN_TRACE;
    if (awaits_end(before)) {
        FIND(text, TRUNCATED, "%s, from line %" PRIu64 ", has no end", section_names[before],
             began_at);
        parser_damage(text->parser, "%s breaks off at line %" PRIu64, section_names[before],
                      text->lines.number);
    }
    return true;
}

/* False once a second profile starts, whose serials would be mixed up with the first's. */
static bool read_header(struct text_parser *text, const char *line) {
    struct scan *scan = text->parser->scan;
    if (text->has_header && (text->has_results || text->catalog->traces.count)) {
        FIND(text, SECOND_HEADER, "Another profile starts here");
        parser_damage(text->parser, "another profile starts at line %" PRIu64 ", and was not read",
                      text->lines.number);
        return false;
    }
    text->has_header = true;
    snprintf(scan->version, sizeof scan->version, "%.*s", (int)strspn(line, "0123456789."), line);
    scan->time_ms = date_ending(line);
    return true;
}

/* The preamble is prose, which ends at a row of dashes or at the first real line. */
static void read_other(struct text_parser *text, const char *line, bool *in_preamble) {
    if (take(&line, "--------")) {
        *in_preamble = false;
    } else if (*in_preamble) {
        text->is_jvmpi |= strstr(line, "-Xhprof") != NULL;
    } else if (awaits_end(text->section) ||
               (text->section == IN_OLD && line[0] >= '0' && line[0] <= '9')) {
        note_unreadable(text, text->section == IN_HEAP && !strpbrk(line, " \t")
                                  ? "has lost the tab between its name and its id"
                                  : "cannot be read");
    } else if (!take(&line, "WAIT") && !take(&line, "SLEEP: ") &&
               !take(&line, "EXIT: ")) { /* monitor events */
        FIND(text, STRAY_LINE, "A line is no part of hprof");
    }
}

static bool is_end(const char *line) {
    size_t length = strlen(line);
    return length > 4 && strcmp(line + length - 4, " END") == 0;
}

static bool read_anywhere(struct text_parser *text, const char *line) {
    if (strncmp(line, EXTENSION_MAGIC, strlen(EXTENSION_MAGIC)) != 0)
        return read_thread(text, line);
    if (text->section == IN_TRACE)
        leave_section(text);
    text->catalog->is_ours = text->has_results = true;
    return text->lines.is_whole && /* or any number in it may be cut */
           catalog_add_extension(text->catalog, (const uint8_t *)line, strlen(line), text->err);
}

static void note_cut(struct text_parser *text, const char *where) {
    FIND(text, TRUNCATED, "The file ends in %s", where);
    parser_damage(text->parser, "the file is cut short at line %" PRIu64 ", in %s",
                  text->lines.number, where);
}

/* For an unread line with no line break after it, which may also be from a log. */
static bool looks_cut(const struct text_parser *text, const char *line) {
    static const char *const starts[] = {"THREAD ", "TRACE ",   "CPU ",         "SITES ",
                                         "HEAP ",   "MONITOR ", EXTENSION_MAGIC};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(line, starts[i], min_u64(strlen(line), strlen(starts[i]))) == 0)
            return true;
    return text->section != IN_NONE;
}

/* It may also be from a log, between sections. */
static void note_too_long(struct text_parser *text, const char *line) {
    if (!looks_cut(text, line)) {
        FIND(text, STRAY_LINE, "A line " LINE_TOO_LONG);
        return;
    }
    FIND(text, BAD_LINE, "A line " LINE_TOO_LONG);
    parser_damage(text->parser, "line %" PRIu64 " " LINE_TOO_LONG, text->lines.number);
}

/* Traces are written just before the tables that use them. */
static void check_ending(struct text_parser *text, bool last_line_is_cut) {
    if (awaits_end(text->section) || (text->section == IN_TRACE && !text->catalog->is_ours))
        note_cut(text, section_names[text->section]);
    else if (last_line_is_cut)
        note_cut(text, "the middle of a line");
    else if (!text->has_results)
        FIND(text, NO_DATA, "The file has no heap, samples or sites");
}

static void read_lines(struct text_parser *text) {
    bool in_preamble = true, is_cut = false;
    for (char *line; !error_is_set(text->err) && (line = lines_next(&text->lines, text->err));) {
        const char *rest = line;
        text->catalog->position = text->lines.number;
        if (text->lines.is_too_long) {
            note_too_long(text, line);
            continue;
        }
        if (!text->lines.is_whole && awaits_end(text->section) && !is_end(line))
            continue; /* any number in it may be cut */
        if (read_section_line(text, line) || read_anywhere(text, line) ||
            read_section_start(text, line))
            in_preamble = false;
        else if (!text->lines.is_whole && !in_preamble && looks_cut(text, line))
            is_cut = true;
        else if (!take(&rest, HPROF_MAGIC))
            read_other(text, line, &in_preamble);
        else if (!read_header(text, rest))
            return;
    }
    check_ending(text, is_cut);
}

bool parse_text(struct parser *parser, size_t start) {
    struct catalog *catalog = &parser->scan->catalog;
    struct text_parser text = {parser, catalog, parser->err, {parser->reader}};
    for (size_t i = 0; i < start; i++)
        text.lines.number += parser->reader->pos[i] == '\n';
    parser->reader->pos += start;
    catalog->has_settings = true;
    read_lines(&text);
    leave_section(&text);
    if (!catalog->is_ours) /* which has the same in its own lines, and exactly */
        catalog_add_rows(catalog, &text.rows, text.err);
    extension_lines_free(&text.rows);
    interner_free(&text.frame_lines);
    VEC_FREE(text.wrapped);
    lines_free(&text.lines);
    return !error_is_set(text.err);
}
