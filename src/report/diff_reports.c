/* Addresses differ between runs, so things are matched by name. Garbage is left out. */
#include "report/diff_reports.h"

#include "report/figures/figures.h"

// clang-format off
#define BOTH_HAVE(table) "SELECT EXISTS (SELECT 1 FROM old." table ") AND EXISTS (SELECT 1 FROM main." table ")"
#define BOTH_SIDES(rows) "(" rows("old", "0") " UNION ALL " rows("main", "1") ")"
#define CHANGE(column, growth) \
    " sum(" column " * (NOT is_new)) AS old_" column ", sum(" column " * is_new) AS new_" column "," \
    " sum(" column " * (2 * is_new - 1)) AS " growth " "

#define LIVE(db, column) \
    " iif((" BOTH_HAVE("heap") "), (SELECT sum(coalesce(reachable_" column ", " column ")) FROM " db ".class)," \
    "   iif((" BOTH_HAVE("site_total") "), (SELECT live_" column " FROM " db ".site_total), NULL)) "

const char live_bytes_sql[] = "SELECT" LIVE("old", "bytes") "," LIVE("main", "bytes");

static const char summary_sql[] =
    "SELECT *, new_bytes - old_bytes AS growth_bytes, new_objects - old_objects AS growth_objects,"
    "  100.0 * (new_bytes - old_bytes) / old_bytes AS growth_percent,"
    "  iif(old_bytes, format('%+.1f%%', 100.0 * (new_bytes - old_bytes) / old_bytes), NULL) AS growth_note "
    "FROM (SELECT a.file AS old_file, b.file AS new_file, a.partial AS old_partial, b.partial AS new_partial,"
           LIVE("old", "bytes") "AS old_bytes," LIVE("main", "bytes") "AS new_bytes,"
           LIVE("old", "objects") "AS old_objects," LIVE("main", "objects") "AS new_objects,"
    "      (SELECT sum(samples) FROM old.sample) AS old_samples, (SELECT sum(samples) FROM main.sample) AS new_samples"
    "      FROM old.source AS a, main.source AS b)";

#define CLASS_ROWS(db, is_new) \
    "SELECT " is_new " AS is_new, stable_name(name) AS class, coalesce(reachable_objects, objects) AS objects," \
    "  coalesce(reachable_bytes, bytes) AS bytes FROM " db ".class WHERE (" BOTH_HAVE("heap") ")"

static const char classes_sql[] =
    "SELECT class," CHANGE("objects", "growth_objects") "," CHANGE("bytes", "growth_bytes")
    "FROM " BOTH_SIDES(CLASS_ROWS) " WHERE matches(:class, class) GROUP BY class HAVING growth_bytes OR growth_objects";

/* What a collection shares among its own nodes is still its own. */
#define IS_SHARED \
    "(field = '<shared>' AND step.class NOT GLOB 'java.util.*$*' AND" \
    " (down.described NOT NULL OR is_application(down.class) OR" \
    "  down.class GLOB '*Loader' OR down.class GLOB '*Thread'))"

/* An owner is a static field or a root, and the application's fields from there on. What lies between
 * those belongs to the one above. */
#define OWNER_ROWS(db, is_new) \
    "SELECT * FROM (WITH RECURSIVE" \
    "  step AS MATERIALIZED (SELECT d.rank, parent_rank, field, d.retained_bytes, lifted.owner AS known," \
    "      stable_name(class.name) AS class, stable_name(own.name) AS described" \
    "    FROM " db ".dominator AS d JOIN " db ".class ON class.id = class_id" \
    "      LEFT JOIN " db ".class AS own ON own.id = d.id AND d.objects = 1" \
    "      LEFT JOIN temp.lifted ON lifted.is_new = " is_new " AND lifted.rank = d.rank)," \
    "  down(rank, class, described, retained_bytes, owner, is_step) AS (" \
    "    SELECT rank, class, described, retained_bytes, coalesce(known, class)," \
    "      class != 'java.lang.Class' AND class NOT LIKE '%ClassLoader'" \
    "      FROM step WHERE parent_rank IS NULL" \
    "    UNION ALL SELECT step.rank, step.class, step.described, step.retained_bytes, CASE" \
    "        WHEN " IS_SHARED " THEN coalesce(known, 'shared ' || step.class)" \
    "        WHEN down.described NOT NULL THEN down.described || '.' || field" \
    "        WHEN field = 'threadLocals' THEN 'java.lang.Thread.threadLocals'" \
    "        WHEN field = '<local>' THEN 'local ' || step.class" \
    "        WHEN is_application(down.class) THEN owner || ' → ' || down.class || '.' || field ELSE owner END," \
    "      step.class != 'java.lang.Class' AND (" IS_SHARED " AND known IS NOT owner OR field IN ('<local>', 'threadLocals') OR" \
    "        (field NOT LIKE '<%' AND (down.described NOT NULL OR is_application(down.class))))" \
    "      FROM down JOIN step ON parent_rank = down.rank)" \
    "  SELECT " is_new " AS is_new, owner, retained_bytes AS bytes FROM down WHERE is_step AND (" BOTH_HAVE("reachability") "))"

static const char owners_sql[] =
    "SELECT owner," CHANGE("bytes", "growth_bytes")
    "FROM " BOTH_SIDES(OWNER_ROWS) " WHERE matches(:class, owner) GROUP BY owner HAVING growth_bytes";

#define METHOD_ROWS(db, is_new) \
    "SELECT " is_new " AS is_new, stable_name(method) AS method, 100.0 * self / whole AS self_percent," \
    "  100.0 * total / whole AS total_percent FROM " db ".method_samples, (SELECT sum(samples) AS whole FROM " db ".sample)" \
    " WHERE (" BOTH_HAVE("sample") ")"

static const char methods_sql[] =
    "SELECT method," CHANGE("self_percent", "self_change") "," CHANGE("total_percent", "total_change")
    "FROM " BOTH_SIDES(METHOD_ROWS) " WHERE matches(:method, method) GROUP BY method";

/* Lines move between builds, so a site is its class and its innermost method in the application. */
#define SITE_ROWS(db, is_new) \
    "SELECT " is_new " AS is_new, stable_name(class_name) AS class, live_bytes, allocated_bytes," \
    "  (SELECT stable_name(method) FROM " db ".stack WHERE stack.trace_serial = site.trace_serial" \
    "   ORDER BY NOT is_application(stack.class_name), depth) AS method FROM " db ".site WHERE (" BOTH_HAVE("site") ")"

static const char sites_sql[] =
    "SELECT class, method," CHANGE("live_bytes", "live_growth_bytes") "," CHANGE("allocated_bytes", "allocated_growth_bytes")
    "FROM " BOTH_SIDES(SITE_ROWS) " WHERE matches(:class, class) AND matches(:method, method) "
    "GROUP BY class, method HAVING live_growth_bytes OR allocated_growth_bytes";
// clang-format on

/* What shrank by much says more than what grew by next to nothing. */
#define GROWTH_FIRST "growth_bytes < 65536, abs(growth_bytes) DESC, growth_bytes DESC, "
#define NO_CHANGE "Nothing changed."

const struct report growth_summary_report = {
    .name = "summary",
    .title = "Summary",
    .help = "how much the live heap grew",
    .columns = (const struct column[]){{"old_file", COL_TEXT, "Old", BRIEF},
                                       {"new_file", COL_TEXT, "New", BRIEF},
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
                                       {COL_END}},
    .sql = summary_sql,
    .order = "old_file",
    .note_sql =
        "((SELECT 'The old file is damaged, so what it lost looks like growth.' FROM old.source WHERE partial))",
    .is_list = true,
    .figures = growth_figures,
};

const struct report owner_growth_report = {
    .name = "owners",
    .title = "Growth by owner",
    .help = "growth of retained bytes, by the path of fields that owns them",
    .columns = (const struct column[]){{"growth_bytes", COL_BYTES, "Growth", IS_CHANGE},
                                       {"old_bytes", COL_BYTES, "Before"},
                                       {"new_bytes", COL_BYTES, "After"},
                                       {"owner", COL_NAME, "Owner"},
                                       {COL_END}},
    .sql = owners_sql,
    .order = GROWTH_FIRST "owner",
    .no_match = NO_CHANGE,
    .present_sql = BOTH_HAVE("reachability"),
    .absent = "The files do not both hold a heap dump with its roots.",
    .in_overview = true,
    .figures = dominator_figures,
};

const struct report class_growth_report = {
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
    .in_overview = true,
};

const struct report method_change_report = {
    .name = "methods",
    .title = "Change in CPU share",
    .help = "change in each method's share of the CPU samples, in points",
    .columns = (const struct column[]){{"self_change", COL_PERCENT, "Self change", IS_CHANGE},
                                       {"old_self_percent", COL_PERCENT, "Before"},
                                       {"new_self_percent", COL_PERCENT, "After"},
                                       {"total_change", COL_PERCENT, "Total change", IS_CHANGE},
                                       {"old_total_percent", COL_PERCENT},
                                       {"new_total_percent", COL_PERCENT},
                                       {"method", COL_NAME, "Method"},
                                       {COL_END}},
    .sql = methods_sql,
    .order = "round(abs(self_change), 6) DESC, self_change DESC, abs(total_change) DESC, method",
    .present_sql = BOTH_HAVE("sample"),
    .absent = "The files do not both hold CPU samples.",
    .in_overview = true,
    .figures = sample_figures,
};

const struct report site_growth_report = {
    .name = "sites",
    .title = "Growth by allocation site",
    .help = "growth of live and allocated bytes, by class and allocating method",
    .columns = (const struct column[]){{"live_growth_bytes", COL_BYTES, "Live growth", IS_CHANGE},
                                       {"old_live_bytes", COL_BYTES},
                                       {"new_live_bytes", COL_BYTES, "Live after", OPTIONAL},
                                       {"allocated_growth_bytes", COL_BYTES, "Allocated growth",
                                        IS_CHANGE},
                                       {"old_allocated_bytes", COL_BYTES},
                                       {"new_allocated_bytes", COL_BYTES},
                                       {"class", COL_TEXT, "Class"},
                                       {"method", COL_NAME, "Method"},
                                       {COL_END}},
    .sql = sites_sql,
    .order = "live_growth_bytes DESC, allocated_growth_bytes DESC, class, method",
    .no_match = NO_CHANGE,
    .present_sql = BOTH_HAVE("site"),
    .absent = "The files do not both hold allocation sites.",
    .in_overview = true,
    .figures = site_figures,
};

static const struct report *const all[] = {&growth_summary_report, &owner_growth_report,
                                           &class_growth_report, &method_change_report,
                                           &site_growth_report};
const struct report_set diff_reports = {all, COUNT_OF(all)};
