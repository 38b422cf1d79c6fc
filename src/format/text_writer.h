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
void text_write_thread_start(struct writer *out, uint32_t serial, uint64_t object_id,
                             const char *name, const char *group);
void text_write_thread_end(struct writer *out, uint32_t serial);

enum text_table_kind {
    TEXT_SAMPLES_TABLE,
    TEXT_SITES_TABLE,
    TEXT_MONITORS_TABLE,
    TEXT_TIMES_TABLE
};

/* Rows are ranked by their weight: samples, live bytes or nanoseconds. */
struct text_table {
    enum text_table_kind kind;
    uint64_t total_weight;
    uint64_t rows, weight; /* so far */
};

struct text_row {
    uint32_t trace;
    uint64_t weight;
    /* Samples, waits or calls; or a site's live bytes and objects, then those allocated. */
    const uint64_t *counts;
    /* What was allocated or locked; or the innermost method, with NULLs for an empty trace. */
    const char *cls, *method;
};

void text_write_table_start(struct writer *out, const struct text_table *table, uint64_t time_ms);
void text_write_row(struct writer *out, struct text_table *table, const struct text_row *row);
void text_write_table_end(struct writer *out, const struct text_table *table);
