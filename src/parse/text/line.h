/* Lines of text from a reader, and the pieces of one. A `take` function moves past what it matches,
 * and leaves the text alone otherwise. */
#pragma once

#include <string.h>

#include "base/big.h"
#include "parse/input/reader.h"

#define OLD_PROFILE_HEADING "count callee caller time"
#define LINE_TOO_LONG "is longer than 1 MiB, which is the limit"

/* Starts zeroed but for `reader`. */
struct lines {
    struct reader *reader;
    uint64_t number;  /* of the last line, from 1 */
    bool is_whole;    /* a line break ended it */
    bool is_too_long; /* so only its start was kept */
    VEC(char) text;
};

/* The next line that is not blank, trimmed; NULL at the end. It may be changed in place. Any kind
 * of line break will do. */
char *lines_next(struct lines *lines, struct error *err);
void lines_free(struct lines *lines);
/* Removes a byte order mark, and white space at both ends. */
char *line_trim(char *line, size_t length);

/* Whether a trace, a table or a dump starts with this line. */
bool line_opens_section(const char *line);
/* Milliseconds since 1970 for ctime's date at the end of a line, taken as UTC; or 0. */
uint64_t date_ending(const char *line);

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool take(const char **text, const char *word) {
    size_t length = strlen(word);
    if (strncmp(*text, word, length) != 0)
        return false;
    *text += length;
    return true;
}

/* Always true, so that it fits in a chain. */
static inline bool take_blanks(const char **text) {
    while (is_blank(**text))
        ++*text;
    return true;
}

static inline bool take_decimal(const char **text, uint64_t *number) {
    const char *at = *text;
    for (*number = 0; *at >= '0' && *at <= '9' && at - *text < 19; at++)
        *number = *number * 10 + (uint64_t)(*at - '0');
    bool found = at > *text;
    *text = at;
    return found;
}

static inline bool take_hex(const char **text, uint64_t *number) {
    const char *at = *text;
    for (*number = 0; at - *text < 16; at++) {
        unsigned digit = (unsigned)(*at - '0'), letter = (unsigned)((*at | ' ') - 'a');
        if (digit > 9 && letter > 5)
            break;
        *number = *number << 4 | (digit > 9 ? letter + 10 : digit);
    }
    bool found = at > *text;
    *text = at;
    return found;
}

/* The number that follows `label` anywhere in `text`; 0 if there is none. */
static inline uint64_t decimal_after(const char *text, const char *label) {
    uint64_t number = 0;
    text = strstr(text, label);
    return text && take(&text, label) && take_blanks(&text) && take_decimal(&text, &number) ? number
                                                                                            : 0;
}
