/* What our agent records and hprof has no record for. It travels as lines of printable ASCII, each
 * in a UTF8 record that nothing refers to, or as it is in a text file:
 *     HPROF-TOOLKIT 1 KIND;FIELD,FIELD;FIELD,FIELD
 * docs/formats.md lists the kinds and their fields. */
#pragma once

#include "format/writer.h"

#define EXTENSION_MAGIC "HPROF-TOOLKIT "
enum { EXTENSION_VERSION = 1, EXTENSION_MAX_FIELDS = 16, EXTENSION_MAX_TEXT = 2000 };

/* With 8-byte ids, ours all have these high bits, which no address has. */
#define AGENT_ID_MARK ((uint64_t)0x4850 << 48)

static inline bool is_agent_id(uint64_t id) {
    return id >> 48 == AGENT_ID_MARK >> 48;
}

/* Collects rows into lines, each ending in a newline. It starts zeroed. */
struct extension_lines {
    struct writer text;
    const char *kind; /* of the last line */
    size_t line_start;
};

/* `types` has a letter for each field that follows: 'i' for unsigned, 'l' for uint64_t, 's' for a
 * string, of which EXTENSION_MAX_TEXT bytes are kept. */
void extension_row(struct extension_lines *lines, const char *kind, const char *types, ...);
void extension_lines_free(struct extension_lines *lines);

/* Takes a line apart, in place. */
struct extension_reader {
    char *kind, *rest;
    char *fields[EXTENSION_MAX_FIELDS]; /* of the current row, unescaped */
    size_t field_count;
};

/* False unless the line is of a version that this release reads. */
bool extension_open(struct extension_reader *reader, char *line);
bool extension_next_row(struct extension_reader *reader);
