/* What a page shows above a report's rows. A figure is a JSON object with a `kind`:
 *     verdict, tiles, bar   `rows` of text, which the HTML writer lays out
 *     flame, treemap        a tree: see tree.h
 *     heat                  weights over time: see heat.h
 *     chart                 `times` in milliseconds, and `series` of `values`
 *     cut                   how many `first` rows were kept, and the `ranges` of those dropped: see
 * leaders.h Each maker appends to `figures` those that the file has data for. */
#pragma once

#include "report/workspace.h"

struct figure_source {
    sqlite3 *db;
    sqlite3 *old; /* the file to compare with, or NULL */
    struct workspace *workspace;
    const struct request *request;
    const struct report *report; /* that the figures go with */
    const char *argument;        /* of that report, or NULL */
};

/* verdict.c */
figure_maker summary_figures, growth_figures;
/* flames.c. With `old`, they show the difference. Without, a flame may have its `heat`, and
 * as `native` the same flame with native frames. */
figure_maker sample_figures, time_figures, site_figures, monitor_figures, dominator_figures;
/* These flames can be opened further. They also have `opens`, the PATH of --call-tree for each node
 * or null; `trail`, {"name", "open"} from the top down to their root; the `weight`, `inverted`,
 * `byThread` and `focus` that those go with; the `weights` that the file has; and `hasNative`. */
figure_maker call_tree_figures, caller_figures, callee_figures;
/* heat.c. Each also has the `weight` of --call-tree that it goes with. */
figure_maker timeline_figures;
/* charts.c */
figure_maker system_figures;

/* "count", "bytes", "duration" or "percent": how the page's script spells a number. */
static inline const char *figure_type(enum column_type type) {
    return type == COL_BYTES      ? "bytes"
           : type == COL_DURATION ? "duration"
           : type == COL_PERCENT  ? "percent"
                                  : "count";
}
