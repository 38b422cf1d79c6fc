/* An answer as one JSON value, with all that a face needs to show it:
 *     {"source", "old_source", "warnings": [sentences], "tables": [TABLE]}
 *     TABLE   {"name", "title", "columns": [COLUMN], "rows", "offset", "omitted",
 *              "omitted_is_minimum", "is_list", "is_tree", "match", "note", "remark", "figures"}
 *     COLUMN  {"name", "type", "heading", "names", "is_sortable", "sort_key", "is_optional",
 *              "is_change"}
 * `omitted` counts the rows before `offset` too. `remark` says why there are no rows. `names` is
 * what a cell leads to: "object", "class", "method", "frame" or "thread". `sort_key` is what to
 * sort by for that column. What does not apply is null. It holds every row, so give the request a
 * limit. */
#pragma once

#include "report/workspace.h"

enum view_style {
    VIEW_DATA,    /* the rows that --json has */
    VIEW_PEOPLE,  /* the rows that text is made from, with whole stacks */
    VIEW_FIGURES, /* those, and the figures of a page */
};

/* NULL on failure. */
json_t *view_of(struct workspace *workspace, const struct request *request, enum view_style style,
                struct error *err);

/* What a column's cells lead to, as above; or NULL. */
const char *view_column_names(const struct column *column);
/* The list of COLUMN. Those that only people see are left out of VIEW_DATA. */
json_t *view_columns(const struct report *report, enum view_style style);
