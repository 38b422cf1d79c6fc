/* An answer for a model: hprof-report's JSON, but small, and with the way to go on.
 *     {"source", "old_source", "warnings", NAME: TABLE, ...}
 *     TABLE   {"rows", "omitted", "omitted_is_minimum", "note", "remark", "withheld",
 *              "cut", "next_page"}
 * What does not apply is left out, and so is null in a report's row. */
#pragma once

#include "report/workspace.h"

enum {
    MOST_ROWS = 200,
    ROWS_BYTES = 20000, /* of all the rows in one answer */
    ROW_BYTES = 8000,
    DEFAULT_FRAMES = 12,
};

struct answer_options {
    const json_t *arguments; /* of the call, for `next_page` */
    int64_t skip;            /* rows at the start of the page that an earlier answer gave */
    int64_t frames;          /* of each stack; 0 for all */
    bool is_ungrouped;       /* the rows that --json has, and not those that text is made from */
    bool shows_values;
};

/* The request must have a limit. NULL on failure. */
json_t *answer_of(struct workspace *workspace, const struct request *request,
                  struct answer_options options, struct error *err);
