#include "parse/text/line.h"

#include <time.h>

enum { MAX_LINE_BYTES = 1 << 20, STEP_BYTES = 256 };

/* What HTML mail and wikis make of indentation. Returns the new length. */
static size_t replace_no_break_spaces(char *line, size_t length) {
    if (!memchr(line, '\xA0', length))
        return length;
    size_t kept = 0;
    for (size_t at = 0; at < length; at++) {
        bool is_space = line[at] == '\xC2' && at + 1 < length && line[at + 1] == '\xA0';
        line[kept++] = (char)(is_space ? ' ' : line[at]);
        at += is_space;
    }
    return kept;
}

char *line_trim(char *line, size_t length) {
    length = replace_no_break_spaces(line, length);
    while (length &&
           (is_blank(line[length - 1]) || line[length - 1] == '\x1A')) /* DOS's last byte */
        length--;
    line[length] = '\0';
    const char *start = line;
    take(&start, "\xEF\xBB\xBF");
    take_blanks(&start);
    return line + (start - line);
}

/* In short steps, or a file with only one kind of break would be searched far for the other. */
static size_t line_length(struct reader *reader, bool *is_whole) {
    size_t length = 0;
    for (*is_whole = false;
         !*is_whole && length < MAX_LINE_BYTES && reader_need(reader, length + 1);) {
        const uint8_t *start = reader->pos + length;
        size_t step = min_u64(reader_available(reader) - length, STEP_BYTES);
        const uint8_t *feed = memchr(start, '\n', step);
        const uint8_t *carriage = memchr(start, '\r', feed ? (size_t)(feed - start) : step);
        *is_whole = feed || carriage;
        length += *is_whole ? (size_t)((carriage ? carriage : feed) - start) : step;
    }
    return length;
}

char *lines_next(struct lines *lines, struct error *err) {
    struct reader *reader = lines->reader;
    while (reader_need(reader, 1)) {
        size_t length = line_length(reader, &lines->is_whole);
        if (!VEC_RESERVE(lines->text, length + 1, err))
            return NULL;
        memcpy(lines->text.items, reader->pos, length);
        for (char *nul = lines->text.items;
             (nul = memchr(nul, 0, length - (size_t)(nul - lines->text.items)));)
            *nul++ = '?'; /* what a lost write leaves must not pass for a blank line */
        lines->is_too_long = false;
        size_t rest = length;
        while (!lines->is_whole && rest >= MAX_LINE_BYTES) {
            reader->pos += rest;
            rest = line_length(reader, &lines->is_whole);
            lines->is_too_long |= rest > 0;
        }
        reader->pos += rest + lines->is_whole;
        if (lines->is_whole && reader->pos[-1] == '\r' && reader_need(reader, 1) &&
            reader->pos[0] == '\n')
            reader->pos++;
        lines->number++;
        char *line = line_trim(lines->text.items, length);
        if (line[0] || lines->is_too_long)
            return line;
    }
    return NULL;
}

bool line_opens_section(const char *line) {
    uint64_t serial;
    if (take(&line, "TRACE "))
        return take_decimal(&line, &serial) && take(&line, ":") &&
               (!line[0] || (take_blanks(&line) && take(&line, "(")));
    return take(&line, OLD_PROFILE_HEADING) || take(&line, "CPU SAMPLES BEGIN") ||
           take(&line, "CPU TIME (ms) BEGIN") || take(&line, "SITES BEGIN") ||
           take(&line, "HEAP DUMP BEGIN") || take(&line, "MONITOR TIME BEGIN") ||
           take(&line, "MONITOR DUMP BEGIN");
}

void lines_free(struct lines *lines) {
    VEC_FREE(lines->text);
}

uint64_t date_ending(const char *line) {
    enum { DATE_LENGTH = 24 };
    struct tm parts = {0};
    size_t length = strlen(line);
    if (length < DATE_LENGTH ||
        !strptime(line + length - DATE_LENGTH, "%a %b %d %H:%M:%S %Y", &parts))
        return 0;
    time_t seconds = timegm(&parts);
    return seconds > 0 ? (uint64_t)seconds * 1000 : 0;
}
