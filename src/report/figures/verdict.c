/* What a page opens with: the findings in words, the main totals, and the heap's parts. */
#include <string.h>

#include "report/figures/figures.h"
#include "report/listing.h"
#include "report/run.h"

/* `sql` selects from `r`, which has the rows of `report`, if there is one, with no filter. */
struct source_of_rows {
    const char *report;
    const char *sql;
    const char *when; /* a query that says whether to try, or NULL */
};

// clang-format off
#define LIVE_BYTES " (SELECT sum(bytes) FROM reachability WHERE name != 'unreachable') "
#define FINDING(topic, subject, text) "SELECT " topic " AS topic, " subject " AS subject, " text " AS text "
#define SIGNED_SIZE(bytes) "iif(" bytes " > 0, '+', '') || size_text(" bytes ")"
#define JVM_WORKER "CASE method WHEN '<gc>' THEN 'the garbage collector' WHEN '<jit>' THEN 'the JIT compiler' ELSE 'the JVM''s other threads' END"
#define OF_READINGS(value) " (SELECT " value " FROM system_reading) "

/* The weightiest come first. */
static const struct source_of_rows findings[] = {
    {"android", FINDING("'Android leak'", "name",
        "iif(section = 'activity', 'was destroyed', 'was detached') || ', but is still held by ' || holder")
        ", 'it retains ' || size_text(bytes) AS detail FROM r WHERE section IN ('activity', 'fragment') ORDER BY bytes DESC, id LIMIT 3",
        .when = "SELECT EXISTS (SELECT 1 FROM class WHERE name GLOB 'android*') AND EXISTS (SELECT 1 FROM reachability)"},
    {"problems", FINDING("'Problem'", "holder", "iif(holder IS NULL, '', '— ') || summary") ", advice AS detail FROM r LIMIT 3"},
    {"locks", FINDING("'Deadlock'", "owner", "'owns a ' || class || ' that ' || waiters || iif(waiters = 1, ' thread waits', ' threads wait') || ' for'")
        ", 'at ' || owner_at AS detail FROM r WHERE deadlock LIMIT 3",
        .when = "SELECT NOT EXISTS (SELECT 1 FROM heap) FROM thread_monitor LIMIT 1"},
    {"oom", FINDING("'Out of memory'", "thread", "'threw OutOfMemoryError'")
        ", 'at ' || thrown_at AS detail FROM r LIMIT 1"},
    {NULL, FINDING("'Heap'", "NULL", "iif(EXISTS (SELECT 1 FROM source WHERE partial), 'No problem stands out in what was read', 'No problem stands out')")
        ", (SELECT 'but a leak may be in what was lost' FROM source WHERE partial) AS detail WHERE" LIVE_BYTES "AND NOT EXISTS (SELECT 1 FROM problem)"},
    {NULL, FINDING("'CPU'", "method", "printf('is on top of the stack in %.0f%% of the samples of running threads', share)")
        ", 'methods' AS report FROM (SELECT method, 100.0 * sum(samples) / sum(sum(samples)) OVER () AS share"
        "  FROM sample_state AS s LEFT JOIN stack ON stack.trace_serial = s.trace_serial AND depth = 0"
        "  WHERE state = 'running' GROUP BY method) WHERE method NOT LIKE '<%' ORDER BY share DESC, method LIMIT 1"},
    {"methods", FINDING("iif(" PROPERTY("cpu") "IS 'wall', 'Wall time', 'CPU')", "method",
        "printf('is on top of the stack in %.0f%% of the samples', self_percent)")
        "FROM r WHERE method NOT LIKE '<%' AND self ORDER BY self DESC, method LIMIT 1"},
    {"methods", FINDING("'JVM'", "method", "printf('— %s took %.0f%% of the samples'," JVM_WORKER ", total_percent)")
        "FROM r WHERE method IN" JVM_MARKERS "AND total_percent >= 20 ORDER BY total DESC, method"},
    {"times", FINDING("'Time'", "method",
        "printf('takes %.0f%% of the time itself, in %,d call%s', self_percent, calls, iif(calls = 1, '', 's'))")
        "FROM r WHERE self_ns ORDER BY self_ns DESC, method LIMIT 1"},
    {"sites", FINDING("'Allocation'", "method",
        "printf('allocated %s%s, %.0f%% of all', iif(estimated, 'about ', ''), size_text(sum(allocated_bytes)),"
        "  100.0 * sum(allocated_bytes) / (SELECT allocated_bytes FROM site_total))")
        "FROM r WHERE method NOT NULL AND allocated_bytes GROUP BY method"
        " HAVING sum(allocated_bytes) >= (SELECT allocated_bytes FROM site_total) / 20 ORDER BY sum(allocated_bytes) DESC, method LIMIT 1"},
    {"monitors", FINDING("'Contention'", "method",
        "printf('waited %s for a lock on a %s', duration_text(sum(waited_ns)), class)")
        "FROM r GROUP BY method, class ORDER BY sum(waited_ns) DESC, method LIMIT 1"},
    {NULL, FINDING("'GC'", "NULL", "printf('Garbage collection paused the program for %.0f%% of the time', share)")
        "FROM (SELECT iif(" PROPERTY("range") "NOT NULL, (SELECT total(amount) FROM activity WHERE kind = 'pause'),"
        OF_READINGS("max(gc_pause_ns) - min(gc_pause_ns)") ") / 1e4 /" RECORDED_MS "AS share)"
        " WHERE share >= 5"},
};

static const struct source_of_rows totals[] = {{NULL,
    "SELECT column1 AS label, column2 AS value FROM (VALUES"
    "  ('Heap', (SELECT size_text(bytes) FROM heap)),"
    "  ('Live', iif(" LIVE_BYTES ", size_text(" LIVE_BYTES "), NULL)),"
    "  ('Objects', (SELECT printf('%,d', objects) FROM heap)),"
    "  ('Range'," PROPERTY("range") "),"
    "  ('Recorded for', iif(" RECORDED_MS "> 1 AND" PROPERTY("range") "IS NULL, duration_text(1000000 *" RECORDED_MS "), NULL)),"
    "  ('CPU covered', printf('%.0f%%'," COVERED_PERCENT ") || iif(" COVERED_PERCENT "IS NULL, NULL, '')),"
    "  ('Samples', iif(" ALL_SAMPLES ", printf('%,d'," ALL_SAMPLES "), NULL)),"
    "  ('Calls', (SELECT iif(count(*), printf('%,d', sum(calls)), NULL) FROM timing)),"
    "  ('Allocated', (SELECT size_text(allocated_bytes) FROM site_total)),"
    "  ('Threads', (SELECT iif(count(*), printf('%,d', count(*)), NULL) FROM thread))) WHERE value NOT NULL"}};

/* What is left to say of a heap whose paths are lost. */
static const struct source_of_rows histogram_findings[] = {{"histogram",
    FINDING("'Largest class'", "class", "printf('takes %s, %.0f%% of what was read', size_text(bytes), percent)")
    ", 'what holds it cannot be told' AS detail FROM r ORDER BY bytes DESC, class LIMIT 1"}};

static const struct source_of_rows histogram_totals[] = {{NULL,
    "SELECT 'Heap read' AS label, size_text(bytes) AS value FROM heap"
    " UNION ALL SELECT 'Objects read', printf('%,d', objects) FROM heap"}};

static const struct source_of_rows no_comparison[] = {{NULL,
    FINDING("'Result'", "NULL", "'The live heaps cannot be compared: see the warning above'")}};

static const struct source_of_rows parts[] = {{NULL,
    "SELECT name AS label, size_text(bytes) AS value, 100.0 * bytes / sum(bytes) OVER () AS percent"
    " FROM reachability WHERE bytes > 0 ORDER BY name = 'unreachable', rowid"}};

#define CPU_NS(db) " (SELECT value FROM " db "_property WHERE name = 'interval_ns') *" \
    " iif((SELECT value FROM " db "_property WHERE name = 'cpu') IS 'wall'," \
    "   (SELECT sum(samples) FROM " db "_sample_state WHERE state = 'running'), (SELECT sum(samples) FROM " db "_sample)) "

static const struct source_of_rows growth_findings[] = {
    {"summary", FINDING("'Heap'", "NULL", "'The live heap shrank by ' || size_text(-growth_bytes)")
        "FROM r WHERE growth_bytes <= -65536"},
    {"owners", FINDING("'Grew most'", "owner", "'grew by ' || size_text(growth_bytes)")
        ", printf('from %s to %s', size_text(old_bytes), size_text(new_bytes)) AS detail"
        " FROM r WHERE growth_bytes >= 65536 ORDER BY growth_bytes DESC, length(owner) DESC, owner LIMIT 1"},
    {"classes", FINDING("'Class'", "class",
        "'grew by ' || size_text(growth_bytes)")
        ", printf('from %,d to %,d objects', old_objects, new_objects) AS detail FROM r WHERE growth_bytes >= 65536 ORDER BY growth_bytes DESC, class LIMIT 1"},
    /* Shares alone would hide a program that got slower throughout. */
    {NULL, FINDING("'CPU'", "NULL", "printf('The sampled CPU time went from %s to %s', duration_text(old_ns), duration_text(new_ns))")
        ", 'methods' AS report, 'This does not allow for how long each ran.' AS detail"
        " FROM (SELECT" CPU_NS("old") "AS old_ns," CPU_NS("main") "AS new_ns) WHERE abs(new_ns - old_ns) >= old_ns / 10"},
    {"methods", FINDING("'CPU'", "method",
        "printf('went from %.0f%% to %.0f%% of the samples', old_self_percent, new_self_percent)")
        "FROM r WHERE self_growth_points >= 1 AND method NOT LIKE '<%' ORDER BY self_growth_points DESC, method LIMIT 1"},
    {"methods", FINDING("'CPU'", "method",
        "printf('went from %.0f%% to %.0f%% of the samples, with what it calls', old_total_percent, new_total_percent)")
        "FROM r WHERE total_growth_points >= max(5, 2 * (SELECT max(self_growth_points) FROM r))"
        " AND method NOT LIKE '<%' ORDER BY total_growth_points DESC, new_total_percent, method LIMIT 1"},
    {"methods", FINDING("'JVM'", "method",
        "printf('— %s went from %.0f%% to %.0f%% of the samples'," JVM_WORKER ", old_total_percent, new_total_percent)")
        "FROM r WHERE method IN" JVM_MARKERS "AND total_growth_points >= 5 ORDER BY total_growth_points DESC, method"},
    {"times", FINDING("'Time'", "method",
        "printf('went from %s to %s itself', duration_text(old_self_ns), duration_text(new_self_ns))")
        ", printf('from %,d to %,d calls', old_calls, new_calls) AS detail"
        " FROM r WHERE self_growth_ns > (SELECT sum(old_self_ns) / 100 FROM r) ORDER BY self_growth_ns DESC, method LIMIT 1"},
    {"sites", FINDING("'Allocation'", "method",
        "printf('has %s more of %s live', size_text(live_growth_bytes), class)")
        "FROM r WHERE live_growth_bytes >= 65536 ORDER BY live_growth_bytes DESC, class, method LIMIT 1"},
};

#define IN_BOTH(table) "EXISTS (SELECT 1 FROM old." table ") AND EXISTS (SELECT 1 FROM main." table ")"

static const struct source_of_rows no_growth_findings[] = {{NULL,
    FINDING("'Result'", "NULL", "CASE"
        " WHEN " IN_BOTH("heap") " OR " IN_BOTH("site") " THEN 'No class, owner or allocation site grew by 64 KiB'"
        " WHEN " IN_BOTH("sample") " THEN 'No method gained 1% of the samples'"
        " WHEN " IN_BOTH("timing") " THEN 'No method grew by 1% of the time'"
        " ELSE 'Nothing to compare: the files hold different kinds of data' END")}};

static const struct source_of_rows growth_totals[] = {{"summary",
    "SELECT 'Live before' AS label, size_text(old_bytes) AS value FROM r WHERE old_bytes NOT NULL"
    " UNION ALL SELECT 'Live after', size_text(new_bytes) FROM r WHERE new_bytes NOT NULL"
    " UNION ALL SELECT 'Growth', " SIGNED_SIZE("growth_bytes") " FROM r WHERE growth_bytes NOT NULL"
    " UNION ALL SELECT 'Objects', printf('%+,d', growth_objects) FROM r WHERE growth_objects NOT NULL"
    " UNION ALL SELECT 'Samples before', printf('%,d', old_samples) FROM r WHERE old_samples"
    " UNION ALL SELECT 'Samples after', printf('%,d', new_samples) FROM r WHERE new_samples"}};
// clang-format on

static json_t *row_of(sqlite3_stmt *stmt, const char *report, struct error *err) {
    json_t *row = report ? json_pack("{ss}", "report", report) : json_object();
    for (int i = 0; i < sqlite3_column_count(stmt); i++)
        if (sqlite3_column_type(stmt, i) != SQLITE_NULL)
            json_object_set_new(row, sqlite3_column_name(stmt, i),
                                sqlite3_column_type(stmt, i) == SQLITE_FLOAT
                                    ? json_real(sqlite3_column_double(stmt, i))
                                    : report_text(sql_column_text(stmt, i), err));
    return row;
}

static const struct report *report_named(const struct figure_source *source, const char *name) {
    const struct report *const *report = source->request->set->reports;
    while (strcmp((*report)->name, name) != 0)
        report++;
    return *report;
}

/* A query for all the rows of a report. Those that come from an analysis are put in it as JSON. */
static char *rows_sql(const struct figure_source *source, const char *name, struct error *err) {
    const struct report *report = name ? report_named(source, name) : NULL;
    if (!name || report->sql)
        return sqlite3_mprintf("%s", name ? report->sql : "SELECT 1");
    struct request request = {{{report}}, 1, .old = source->request->old};
    json_auto_t *rows = report_rows_of(source->workspace, &request, true, err);
    AUTO_FREE char *text = json_dumps(rows, JSON_COMPACT);
    sqlite3_str *sql = sqlite3_str_new(NULL);
    for (const struct column *column = report->columns; column->type; column++)
        sqlite3_str_appendf(sql, "%s json_extract(value, '$.%s') AS \"%w\"",
                            column == report->columns ? "SELECT" : ",", column->name, column->name);
    sqlite3_str_appendf(sql, " FROM json_each(%Q)", text);
    return sqlite3_str_finish(sql);
}

static bool add_rows(const struct figure_source *from, const char *kind,
                     const struct source_of_rows *sources, size_t count, json_t *figures,
                     struct error *err) {
    sqlite3 *db = from->db;
    json_auto_t *rows = json_array();
    for (const struct source_of_rows *source = sources; source < sources + count; source++) {
        int64_t applies = 1;
        if (source->report && request_has_range(from->request) &&
            !report_named(from, source->report)->takes_range)
            continue;
        if (source->when && (!sql_read_int(db, source->when, &applies, err) || !applies))
            continue;
        char *inner = rows_sql(from, source->report, err);
        AUTO_FREE char *sql = inner || error_no_memory(err)
                                  ? allocate_text(err, "WITH r AS (%s) %s", inner, source->sql)
                                  : NULL;
        sqlite3_free(inner);
        AUTO_STMT sqlite3_stmt *stmt = sql ? sql_prepare(db, sql, err) : NULL;
        while (stmt && sql_next(stmt, err))
            json_array_append_new(rows, row_of(stmt, source->report, err));
    }
    if (json_array_size(rows))
        json_array_append_new(figures, json_pack("{ss sO}", "kind", kind, "rows", rows));
    return !error_is_set(err);
}

#define ADD_ROWS(kind, sources) add_rows(source, kind, sources, COUNT_OF(sources), figures, err)

bool summary_figures(const struct figure_source *source, json_t *figures, struct error *err) {
    if (source->request->withholds_paths)
        return ADD_ROWS("verdict", histogram_findings) && ADD_ROWS("tiles", histogram_totals);
    return ADD_ROWS("verdict", findings) && ADD_ROWS("tiles", totals) && ADD_ROWS("bar", parts);
}

bool growth_figures(const struct figure_source *source, json_t *figures, struct error *err) {
    if (trust_in(source->workspace, source->request) != TRUST_ALL)
        return ADD_ROWS("verdict", no_comparison);
    return ADD_ROWS("verdict", growth_findings) &&
           (json_array_size(figures) || ADD_ROWS("verdict", no_growth_findings)) &&
           ADD_ROWS("tiles", growth_totals);
}
