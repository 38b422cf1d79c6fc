/* The reports on a heap snapshot. */
#include "report/reports/reports.h"

#include <string.h>

#include "report/figures/figures.h"
#include "report/reports/under.h"

const struct report histogram_report = {
    .name = "histogram",
    .title = "Classes by size",
    .help = "objects, bytes and retained bytes for each class",
    .columns =
        (const struct column[]){
            {"bytes", COL_BYTES, "Bytes"},
            {"percent", COL_PERCENT, "Heap", OPTIONAL},
            {"objects", COL_COUNT, "Objects"},
            {"reachable_objects", COL_COUNT, "Reachable", OPTIONAL | NEEDS_GRAPH},
            {"reachable_bytes", COL_BYTES, NULL, NEEDS_GRAPH},
            {"retained_bytes", COL_BYTES, "Retained", NEEDS_GRAPH},
            {"class", COL_NAME, "Class"},
            {"class_id", COL_ID},
            {"loader_id", COL_ID},
            {COL_END},
        },
    .list = list_classes_under,
    .filters = {[FILTER_CLASS] = true},
    .takes_under = true,
    .sql = "SELECT name AS class, iif(id < 0, NULL, id) AS class_id, loader_id, objects, bytes,"
           "  100.0 * bytes / (SELECT bytes FROM heap) AS percent,"
           "  reachable_objects, reachable_bytes, retained_bytes "
           "FROM class WHERE objects > 0 AND matches(:class, name)",
    .order = "bytes DESC, class, class_id",
    .note_sql = NO_ROOTS_NOTE,
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .in_overview = true,
    .is_quick = true,
};

/* With --class, the rows that match are shown with the rows that lead to them. */
static const char dominators_sql[] =
    "WITH RECURSIVE wanted(rank) AS ("
    "  SELECT rank FROM dominator JOIN class ON class.id = class_id"
    "    LEFT JOIN class AS own ON own.id = dominator.id"
    "  WHERE matches(:class, class.name) OR (dominator.objects = 1 AND matches(:class, own.name))"
    "  UNION SELECT parent_rank FROM dominator JOIN wanted USING (rank))"
    "SELECT rank, position, depth, d.id, class.name AS class, field, d.objects, folded_objects,"
    "  d.bytes, d.retained_bytes, own.name AS class_object, holder, held_by, named.name AS thread,"
    "  100.0 * d.retained_bytes /"
    "    (SELECT sum(bytes) FROM reachability WHERE name != 'unreachable') AS percent,"
    "  coalesce(field || ' ', '') || coalesce('class ' || own.name, class.name) ||"
    "    coalesce(iif(:people, ' \"' || named.name || '\"', NULL), '') ||"
    "    iif(folded_objects, printf(' (+%,d chained)', folded_objects), '') ||"
    "    coalesce(' (held by ' || holder || ')', '') AS label "
    "FROM dominator AS d JOIN class ON class.id = class_id"
    "  LEFT JOIN class AS own ON own.id = d.id AND d.objects = 1"
    "  LEFT JOIN (SELECT object_id, min(name) AS name FROM thread GROUP BY object_id) AS named"
    "    ON named.object_id = d.id AND d.objects = 1 "
    "WHERE :class IS NULL OR rank IN wanted";

/* Where the database left out the smaller rows, those may match, sort first or be on the page. */
static bool needs_whole_tree(sqlite3 *db, const struct request *request, struct error *err) {
    int64_t stored = 0, all = 0;
    if (!sql_read_int(db, "SELECT count(*) FROM dominator", &stored, err) ||
        !sql_read_int(db, "SELECT _dominator_rows FROM heap", &all, err) || stored >= all)
        return false;
    bool is_largest_first =
        !request->sort || !report_sort_column(&dominators_report, request->sort) ||
        (strcmp(request->sort, "retained_bytes") == 0 && request->direction != ASCENDING);
    return request->filters[FILTER_CLASS] || !is_largest_first ||
           request->limit > stored - request->offset || (!request->limit && request->sort);
}

const struct report dominators_report = {
    .name = "dominators",
    .title = "What holds the memory",
    .help = "the dominator tree: what keeps the most memory alive, field by field",
    .columns =
        (const struct column[]){
            {"retained_bytes", COL_BYTES, "Retained"},
            {"percent", COL_PERCENT, "Live"},
            {"bytes", COL_BYTES, "Shallow", OPTIONAL},
            {"objects", COL_COUNT, "Objects"},
            {"id", COL_ID, "Id", OPTIONAL},
            {"label", COL_NAME, "Field and class", FOR_PEOPLE},
            {"depth", COL_NUMBER},
            {"field", COL_TEXT},
            {"holder", COL_TEXT},
            {"class", COL_TEXT},
            {"class_object", COL_TEXT},
            {"folded_objects", COL_COUNT},
            {"held_by", COL_JSON},
            {"thread", COL_TEXT},
            {COL_END},
        },
    .list = list_dominators_under,
    .filters = {[FILTER_CLASS] = true},
    .takes_under = true,
    .needs_list = needs_whole_tree,
    .sql = dominators_sql,
    .order = "rank",
    .note_sql = NO_ROOTS_NOTE,
    .tree_order = "position",
    .unlisted_sql = "SELECT iif(:class IS NULL,"
                    "  _dominator_rows - (SELECT count(*) FROM dominator), 0) FROM heap",
    .present_sql = HAS_HEAP,
    .absent = NO_HEAP,
    .in_overview = true,
    .reads_results = true,
    .rests_on_paths = true,
    .figures = dominator_figures,
};
