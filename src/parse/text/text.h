/* The state that the parts of the text parser share. Private to src/parse.
 *
 * A line is known by its words and never by its indentation, which mail and editors change. The
 * `read` functions return false for a line that is not theirs; failures show in `err`. */
#pragma once

#include "base/interner.h"
#include "format/extension.h"
#include "parse/parser.h"
#include "parse/text/line.h"

enum section {
    IN_NONE,
    IN_TRACE,
    IN_SAMPLES,
    IN_TIMES,
    IN_SITES,
    IN_MONITOR_TIMES,
    IN_MONITORS,
    IN_HEAP,
    IN_OLD
};

struct text_heap;

struct text_parser {
    struct parser *parser;
    struct catalog *catalog;
    struct error *err;
    struct lines lines;
    enum section section;
    uint64_t section_line;
    bool has_header, is_jvmpi, has_results;
    struct trace trace; /* that is being read */
    VEC(char) wrapped;  /* the start of a frame that was broken over lines */
    uint64_t wrapped_line;
    struct interner frame_lines; /* a frame's id is its number, plus one */
    uint64_t total, sum;         /* of the table that is being read: as stated, and of its rows */
    uint64_t rank;               /* of its last row */
    struct extension_lines rows; /* for the tables that binary hprof lacks */
    uint32_t monitor_count;
    char monitor_class[256];
    struct text_heap *heap;
};

bool read_thread(struct text_parser *text, const char *line);
bool read_trace_start(struct text_parser *text, const char *line);
bool read_frame(struct text_parser *text, const char *line);
void end_trace(struct text_parser *text);
/* The id of a frame that is written "class.method" and then maybe "(descriptor)". */
uint64_t frame_of_method(struct text_parser *text, const char *method, size_t length);

void read_table_start(struct text_parser *text, const char *line);
/* A row, a heading or the end of the table in hand. */
bool read_table_line(struct text_parser *text, const char *line);
bool read_old_row(struct text_parser *text, const char *line);
bool read_monitor_line(struct text_parser *text, const char *line);

void begin_text_heap(struct text_parser *text);
bool read_heap_line(struct text_parser *text, const char *line);
void end_text_heap(struct text_parser *text);
