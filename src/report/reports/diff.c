/* Addresses differ between runs, so things are matched by name. Garbage is left out. */
#include "report/reports/reports.h"

#include "report/figures/figures.h"
#include "report/listing.h"
#include "report/workspace.h"

// clang-format off
#define BOTH_SIDES(rows) "(" rows("old", "0") " UNION ALL " rows("main", "1") ")"
#define CHANGE(column, growth) \
    " sum(" column " * (NOT is_new)) AS old_" column ", sum(" column " * is_new) AS new_" column "," \
    " sum(" column " * (2 * is_new - 1)) AS " growth " "

#define BOTH_RECORDED(table) "SELECT EXISTS (SELECT 1 FROM old_" table ") AND EXISTS (SELECT 1 FROM main_" table ")"
#define RANGE(db) "(SELECT value FROM " db "_property WHERE name = 'range')"
#define CPU_MODE(db) "(SELECT value FROM " db "_property WHERE name = 'cpu')"
#define IS_WALL(db) "(" CPU_MODE(db) " IS 'wall')"
#define ARE_UNLIKE "(" IS_WALL("old") " != " IS_WALL("main") ")"

/* NULL for a file that does not show all of it. */
#define LIVE(db, is_in_doubt, column) \
    " iif((" BOTH_HAVE("heap") ") AND coalesce(" RANGE("old") "," RANGE("main") ") IS NULL," \
    "   (SELECT sum(coalesce(reachable_" column ", " column ")) FROM " db ".class WHERE NOT " is_in_doubt ")," \
    "   iif((" BOTH_RECORDED("site_total") "), (SELECT live_" column " FROM " db "_site_total), NULL)) "

/* Its parameters say whether the old and the new heap are in doubt. */
static const char summary_sql[] =
    "SELECT *, new_bytes - old_bytes AS growth_bytes, new_objects - old_objects AS growth_objects,"
    "  round(100.0 * (new_bytes - old_bytes) / old_bytes, 3) AS growth_percent,"
    "  iif(old_bytes AND new_bytes NOT NULL, printf('%+.1f%%', 100.0 * (new_bytes - old_bytes) / old_bytes), NULL) AS growth_note "
    "FROM (SELECT a.file AS old_file, b.file AS new_file, a.partial AS old_partial, b.partial AS new_partial,"
           LIVE("old", "?1", "bytes") "AS old_bytes," LIVE("main", "?2", "bytes") "AS new_bytes,"
           LIVE("old", "?1", "objects") "AS old_objects," LIVE("main", "?2", "objects") "AS new_objects,"
    "      (SELECT sum(samples) FROM old_sample) AS old_samples, (SELECT sum(samples) FROM main_sample) AS new_samples,"
           CPU_MODE("old") "AS old_cpu_mode," CPU_MODE("main") "AS new_cpu_mode,"
           RANGE("old") "AS shown_old_range," RANGE("main") "AS shown_new_range"
    "      FROM old.source AS a, main.source AS b)";

#define CLASS_ROWS(db, is_new) \
    "SELECT " is_new " AS is_new, stable_name(name) AS class, coalesce(reachable_objects, objects) AS objects," \
    "  coalesce(reachable_bytes, bytes) AS bytes FROM " db ".class WHERE (" BOTH_HAVE("heap") ")"

static const char classes_sql[] =
    "SELECT class," CHANGE("objects", "growth_objects") "," CHANGE("bytes", "growth_bytes")
    "FROM " BOTH_SIDES(CLASS_ROWS) " WHERE matches(:class, class) AND :withheld IS NOT 1 GROUP BY class"
    " HAVING (growth_bytes OR growth_objects) AND (growth_bytes > 0 OR NOT (" NEW_IS_PARTIAL "))";

/* Samples by the clock include waiting, so against CPU samples only those of running threads count. */
#define LIKE_SAMPLES(db) \
    "SELECT trace_serial, samples FROM " db "_sample WHERE NOT (" ARE_UNLIKE " AND " IS_WALL(db) ")" \
    " UNION ALL SELECT trace_serial, sum(samples) FROM " db "_sample_state" \
    " WHERE state = 'running' AND " ARE_UNLIKE " AND " IS_WALL(db) " GROUP BY trace_serial"

#define METHOD_ROWS(db, is_new) \
    "SELECT * FROM (WITH picked AS (" LIKE_SAMPLES(db) ")" \
    "  SELECT " is_new " AS is_new, stable_name(method) AS method, 100.0 * sum(samples * is_leaf) / whole AS self_percent," \
    "    100.0 * sum(samples) / whole AS total_percent" \
    "  FROM (SELECT method, samples, min(depth) = 0 AS is_leaf FROM picked JOIN " db ".stack USING (trace_serial)" \
    "        GROUP BY trace_serial, method), (SELECT sum(samples) AS whole FROM picked)" \
    "  WHERE (" BOTH_RECORDED("sample") ") GROUP BY method)"

static const char methods_sql[] =
    "SELECT method," CHANGE("self_percent", "self_growth_points") "," CHANGE("total_percent", "total_growth_points")
    "FROM " BOTH_SIDES(METHOD_ROWS) " WHERE matches(:method, method) GROUP BY method";

#define TIME_ROWS(db, is_new) \
    "SELECT " is_new " AS is_new, stable_name(method) AS method, calls, self_ns, total_ns" \
    " FROM (" METHOD_TIMES(db, "") ") WHERE (" BOTH_HAVE("timing") ")"

static const char times_sql[] =
    "SELECT method," CHANGE("self_ns", "self_growth_ns") "," CHANGE("total_ns", "total_growth_ns") "," CHANGE("calls", "growth_calls")
    "FROM " BOTH_SIDES(TIME_ROWS) " WHERE matches(:method, method) "
    "GROUP BY method HAVING self_growth_ns OR total_growth_ns OR growth_calls";

/* The square of the standard error that --sites gives, in bytes. `gap` is the mean between samples,
 * and NULL where the counts are exact. */
#define VARIANCE(kind) \
    " gap * " kind "_bytes * " kind "_bytes / max(" kind "_bytes, gap)" \
    "   * exp(-0.5 * " kind "_bytes / max(" kind "_objects, 1) / gap) AS " kind "_variance,"
#define GAP(db) \
    "(SELECT (SELECT 1.0 * allocated_bytes FROM " db "_site_total) /" \
    "  (SELECT value FROM " db "_property WHERE name = 'allocation_samples') AS gap)"
#define IS_SAMPLED(db) "((SELECT value FROM " db "_property WHERE name = 'sites') IS 'sampled')"
#define ARE_ESTIMATES "(" IS_SAMPLED("old") " OR " IS_SAMPLED("main") ")"
/* The two recordings are independent, so their variances add up. */
#define GROWTH_ERROR(kind, name) \
    " iif(" ARE_ESTIMATES ", round(2 * sqrt(total(" kind "_variance))), NULL) AS " name
#define GROWTH_ERRORS(kind) GROWTH_ERROR(kind, kind "_error") "," GROWTH_ERROR(kind, kind "_growth_error_bytes")

/* Lines move between builds, so a site is its class and its innermost method in the application. */
#define SITE_ROWS(db, is_new) \
    "SELECT " is_new " AS is_new, stable_name(class_name) AS class, live_bytes, allocated_bytes," \
       VARIANCE("live") VARIANCE("allocated") \
    "  (SELECT stable_name(method) FROM " db ".stack WHERE stack.trace_serial = site.trace_serial" \
    "   ORDER BY tier(stack.class_name), stack.method GLOB '*.<init>', depth) AS method" \
    " FROM " GAP(db) " JOIN " db "_site AS site ON true WHERE (" BOTH_RECORDED("site") ")"

static const char sites_sql[] =
    "SELECT class, method," CHANGE("live_bytes", "live_growth_bytes") "," CHANGE("allocated_bytes", "allocated_growth_bytes") ","
       GROWTH_ERRORS("live") "," GROWTH_ERRORS("allocated") " "
    "FROM " BOTH_SIDES(SITE_ROWS) " WHERE matches(:class, class) AND matches(:method, method) "
    "GROUP BY class, method HAVING live_growth_bytes OR allocated_growth_bytes";
// clang-format on

/* What shrank by much says more than what grew by next to nothing. */
#define GROWTH_FIRST "growth_bytes < 65536, abs(growth_bytes) DESC, growth_bytes DESC, "
#define NO_CHANGE "Nothing changed."

static bool is_in_doubt(const struct caveats *caveats) {
    return caveats->trust == TRUST_NO_PATHS || caveat_message(caveats, "partial");
}

static void list_summary(struct listing *listing) {
    struct objects *objects = listing->objects;
    CLEANUP(caveats_free) struct caveats caveats = {0};
    if (!caveats_read(objects, &caveats, &objects->error))
        return;
    FOR_EACH_ROW (row, objects, summary_sql, sql_int(is_in_doubt(&listing->request->old->caveats)),
                  sql_int(is_in_doubt(&caveats)))
        if (listing_wants_next(listing))
            listing_add(listing, row_of_query(row, listing->report->columns, &objects->error));
}

static const struct report growth_summary_report = {
    .name = "summary",
    .title = "Summary",
    .help = "how much the live heap grew",
    .columns =
        (const struct column[]){{"old_file", COL_TEXT, "Old", BRIEF},
                                {"new_file", COL_TEXT, "New", BRIEF},
                                {"shown_old_range", COL_TEXT, "Old range", FOR_PEOPLE | BRIEF},
                                {"shown_new_range", COL_TEXT, "New range", FOR_PEOPLE | BRIEF},
                                {"old_partial", COL_BOOL},
                                {"new_partial", COL_BOOL},
                                {"old_bytes", COL_BYTES, "Live before", BRIEF},
                                {"new_bytes", COL_BYTES, "Live after", BRIEF},
                                {"growth_bytes", COL_BYTES, "Growth", BRIEF},
                                {"growth_note", COL_NOTE, "", FOR_PEOPLE | BRIEF},
                                {"growth_percent", COL_PERCENT},
                                {"old_objects", COL_COUNT},
                                {"new_objects", COL_COUNT},
                                {"growth_objects", COL_COUNT, "More objects"},
                                {"old_samples", COL_COUNT, "Samples before"},
                                {"new_samples", COL_COUNT, "Samples after"},
                                {"old_cpu_mode", COL_TEXT},
                                {"new_cpu_mode", COL_TEXT},
                                {COL_END}},
    .list = list_summary,
    .takes_range = true,
    .takes_native = true,
    .note_sql =
        "((SELECT 'The old file is damaged, so what it lost looks like growth.' FROM old.source WHERE partial)),"
        "((SELECT 'The new file is damaged, so what seems to have shrunk is left out.' FROM main.source WHERE partial))",
    .is_list = true,
    .figures = growth_figures,
};

static const struct report class_growth_report = {
    .name = "classes",
    .title = "Growth by class",
    .help = "growth of reachable objects and bytes, by class",
    .columns = (const struct column[]){{"growth_bytes", COL_BYTES, "Growth", IS_CHANGE},
                                       {"growth_objects", COL_COUNT, "Objects", IS_CHANGE},
                                       {"old_bytes", COL_BYTES, "Before"},
                                       {"new_bytes", COL_BYTES, "After"},
                                       {"old_objects", COL_COUNT},
                                       {"new_objects", COL_COUNT},
                                       {"class", COL_NAME, "Class"},
                                       {COL_END}},
    .sql = classes_sql,
    .order = GROWTH_FIRST "class",
    .no_match = NO_CHANGE,
    .present_sql = BOTH_HAVE("heap"),
    .absent = "The files do not both hold a heap dump.",
    .rests_on_paths = true,
    .in_overview = true,
};

static const struct report method_growth_report = {
    .name = "methods",
    .title = "Growth in share of samples",
    .help = "growth of each method's share of the samples, in percentage points",
    .columns =
        (const struct column[]){{"self_growth_points", COL_PERCENT, "Self growth", IS_CHANGE},
                                {"old_self_percent", COL_PERCENT, "Before"},
                                {"new_self_percent", COL_PERCENT, "After"},
                                {"total_growth_points", COL_PERCENT, "Total growth", IS_CHANGE},
                                {"old_total_percent", COL_PERCENT},
                                {"new_total_percent", COL_PERCENT},
                                {"method", COL_NAME, "Method"},
                                {COL_END}},
    .sql = methods_sql,
    .takes_range = true,
    .takes_native = true,
    .order =
        "round(abs(self_growth_points), 6) DESC, self_growth_points DESC, abs(total_growth_points) DESC, method",
    .note_sql =
        "((SELECT printf('The %s file was sampled by the clock and the other by CPU time, so only its running threads are compared.',"
        " iif(" IS_WALL("old") ", 'old', 'new')) WHERE " ARE_UNLIKE
                               " AND (" BOTH_RECORDED("sample") ")))",
    .present_sql = BOTH_RECORDED("sample"),
    .absent = "The files do not both hold CPU samples.",
    .in_overview = true,
    .figures = sample_figures,
};

static const struct report time_growth_report = {
    .name = "times",
    .title = "Growth in method times",
    .help = "growth of each method's self time, total time and calls",
    .columns = (const struct column[]){{"self_growth_ns", COL_DURATION, "Self growth", IS_CHANGE},
                                       {"old_self_ns", COL_DURATION, "Before"},
                                       {"new_self_ns", COL_DURATION, "After"},
                                       {"total_growth_ns", COL_DURATION, "Total growth", IS_CHANGE},
                                       {"old_total_ns", COL_DURATION},
                                       {"new_total_ns", COL_DURATION},
                                       {"growth_calls", COL_COUNT, "More calls", IS_CHANGE},
                                       {"old_calls", COL_COUNT},
                                       {"new_calls", COL_COUNT},
                                       {"method", COL_NAME, "Method"},
                                       {COL_END}},
    .sql = times_sql,
    .order = "abs(self_growth_ns) DESC, self_growth_ns DESC, abs(growth_calls) DESC, method",
    .no_match = NO_CHANGE,
    .present_sql = BOTH_HAVE("timing"),
    .absent = "The files do not both hold method times.",
    .in_overview = true,
    .figures = time_figures,
};

static const struct report site_growth_report = {
    .name = "sites",
    .title = "Growth by allocation site",
    .help = "growth of live and allocated bytes, by class and allocating method",
    .columns = (const struct column[]){{"live_growth_bytes", COL_BYTES, "Live growth", IS_CHANGE},
                                       {"live_error", COL_BYTES, "± Error", FOR_PEOPLE},
                                       {"old_live_bytes", COL_BYTES},
                                       {"new_live_bytes", COL_BYTES, "Live after", OPTIONAL},
                                       {"allocated_growth_bytes", COL_BYTES, "Allocated growth",
                                        IS_CHANGE},
                                       {"allocated_error", COL_BYTES, "± Error", FOR_PEOPLE},
                                       {"old_allocated_bytes", COL_BYTES},
                                       {"new_allocated_bytes", COL_BYTES},
                                       {"class", COL_TEXT, "Class"},
                                       {"method", COL_NAME, "Method"},
                                       {"live_growth_error_bytes", COL_BYTES},
                                       {"allocated_growth_error_bytes", COL_BYTES},
                                       {COL_END}},
    .sql = sites_sql,
    .takes_range = true,
    .note_sql =
        "((SELECT 'These are estimates; ± is two standard errors, roughly. A smaller growth may be chance.'"
        " WHERE " ARE_ESTIMATES " AND (" BOTH_RECORDED("site") ")))",
    .order = "live_growth_bytes DESC, allocated_growth_bytes DESC, class, method",
    .no_match = NO_CHANGE,
    .present_sql = BOTH_RECORDED("site"),
    .absent = "The files do not both hold allocation sites.",
    .in_overview = true,
    .figures = site_figures,
};

static const struct report *const all[] = {&growth_summary_report, &owner_growth_report,
                                           &class_growth_report,   &method_growth_report,
                                           &time_growth_report,    &site_growth_report};
const struct report_set diff_reports = {all, COUNT_OF(all)};
