/* Output formats. They see columns and rows, and know nothing of heaps. A row is a JSON object with
 * a value for each column, in base units and valid UTF-8; each format does its own escaping. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/error.h"
#include "report/report.h"

struct output_format;

struct output {
    const struct output_format *format;
    FILE *file;
    int width;           /* of the terminal; 0 for no limit */
    bool brief;          /* for the overview */
    bool hides_damage;   /* text needs no warning, since the rows say it */
    bool shows_caveats;  /* a query does not: its rows are the user's own, and say only "partial" */
    bool shows_sites;    /* so the warning that they are estimates is due */
    size_t frames;       /* of each stack, for people; 0 for all */
    size_t table_count;  /* that will be written */
    size_t tables_begun; /* the current one too */
    json_t *source;      /* the file: "file", "partial" and "damage" at least */
    json_t *old_source;  /* the one that it is compared with, or NULL */

    const char *const *filters; /* FILTER_LIMIT patterns or NULLs; or NULL */
    int64_t offset;             /* the rows of each table that come before its page */

    /* The current table. */
    const struct report *report;
    bool is_tree;
    const char *match; /* the words that its rows must have, or NULL; at first, the request's */
    bool has_uncounted_rows; /* more may be omitted than end_table is told */
    json_t *figures;         /* to show above the rows of a page; or NULL */
    size_t rows_written;
    const char *note;    /* for people, at the end of the table; or NULL */
    size_t rows_flushed; /* of those that were held */
    json_t *held_rows;   /* by a format that must see them all first */
};

/* Any may be NULL. Failed writes show in ferror(file). */
struct output_format {
    const char *name;
    bool for_people, names_tables;
    bool is_page; /* it draws figures, and has room for more */
    void (*begin)(struct output *out);
    void (*begin_table)(struct output *out);
    void (*row)(struct output *out, json_t *row);
    /* `remark` says why there are no rows, or is NULL. */
    void (*end_table)(struct output *out, int64_t omitted, const char *remark);
    void (*end)(struct output *out);
};

extern const struct output_format text_format, json_format, ndjson_format, csv_format, html_format;

/* The error lists the formats. */
const struct output_format *output_format_named(const char *name, struct error *err);

/* These call the format's functions, and keep count. */
void output_begin(struct output *out, size_t table_count);
void output_begin_table(struct output *out, const struct report *report);
void output_end_table(struct output *out, int64_t omitted, const char *remark);
void output_end(struct output *out);

static inline bool output_has_failed(const struct output *out) {
    return out->file && ferror(out->file);
}

/* Why the results are partial, or NULL if they are not. */
const char *output_damage(const struct output *out);
/* The messages to open with, for people; NULL after the last. */
const char *output_warning(const struct output *out, size_t index);
/* For bare rows: the codes of the caveats that "partial" does not cover. NULL if there are none. */
json_t *output_caveat_codes(const struct output *out);
/* Whether the format adds a key of this name to each row, for the file's labels. */
bool output_reserves(const struct output *out, const char *name);
/* Writes valid UTF-8, with \uXXXX for what a terminal would obey: any format may end up on one. */
void output_put_inert(FILE *file, const char *text, size_t size);
/* Keeps a row in `held_rows`. True when those should be written now, and then released. */
bool output_hold_row(struct output *out, json_t *row);
void output_release_rows(struct output *out);
/* Whether a column is for people, and has a value in some held row. */
bool output_shows(const struct output *out, const struct column *column);
/* A value as people read it, unescaped; "" for null. It lasts until `buffer` or the row changes. */
struct short_text;
const char *output_cell(const struct column *column, const json_t *row, struct short_text *buffer);
/* A row's depth in a tree, or 0. */
int output_depth(const struct output *out, const json_t *row);
