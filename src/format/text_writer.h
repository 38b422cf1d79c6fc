/* The lines of text hprof that several writers share. Names may be in the JVM's own spelling. */
#pragma once

#include "format/writer.h"

/* A name, with a space for each control character, so that it stays on its line. */
void text_write_name(struct writer *out, const char *name);
void text_write_class(struct writer *out, const char *name);
/* A space, the date as ctime has it, and a newline. */
void text_write_date(struct writer *out, uint64_t time_ms);

void text_write_header(struct writer *out, uint64_t time_ms);
/* `thread` may be 0. */
void text_write_trace(struct writer *out, uint32_t serial, uint32_t thread, bool is_empty);
void text_write_method(struct writer *out, const char *cls, const char *method);
void text_write_frame(struct writer *out, const char *cls, const char *method, const char *source,
                      int32_t line);
/* The start of a table's row: its rank, its share and the share of the rows so far. */
void text_write_rank(struct writer *out, size_t rank, uint64_t part, uint64_t so_far,
                     uint64_t total);

#define TEXT_COUNT_HEADING "rank   self  accum   count trace "
#define TEXT_SITES_HEADING                                                                         \
    "          percent          live          alloc'ed  stack class\n"                             \
    " rank   self  accum     bytes objs     bytes  objs trace name\n"
