/* Chooses the rows of a long table for a page, whose reader may sort it by any column: the first in
 * the report's own order, and those at both ends of each column. Memory does not grow with the
 * rows. */
#pragma once

#include "report/report.h"

struct leaders {
    const struct column *columns;
    size_t first_rows; /* that are kept whatever they hold */
    json_t *rows;      /* in the order that they came */
    json_t *ranges;    /* for each column, by its name: [least, most] among the dropped rows */
    int64_t dropped;
};

struct leaders leaders_new(const struct column *columns, size_t first_rows);
void leaders_free(struct leaders *leaders);

/* Takes the row. */
void leaders_add(struct leaders *leaders, json_t *row, struct error *err);
/* Call this after the last row, before reading the members. */
void leaders_finish(struct leaders *leaders, struct error *err);
