#include "report/gates.h"

#include "base/units.h"
#include "report/listing.h"
#include "report/reports/reports.h"

/* A class that was never loaded passes, but may be a typing error. */
bool gate_on_class(struct workspace *workspace, const char *classes, struct listener listener,
                   struct error *err) {
    AUTO_STMT sqlite3_stmt *count = sql_prepare(
        workspace->db,
        "WITH RECURSIVE banned(id) AS (SELECT id FROM class WHERE is_named(?, name)"
        "  UNION SELECT class.id FROM class JOIN banned ON super_id = banned.id) "
        "SELECT (SELECT count(*) FROM banned JOIN object ON class_id = banned.id WHERE reachability = 'strong'),"
        "  EXISTS (SELECT 1 FROM banned), EXISTS (SELECT 1 FROM reachability), file FROM source",
        err);
    if (!SQL_FIND(count, err, sql_text(classes)) || !sql_column_u64(count, 2))
        return error_set(err, ERROR_INPUT, "--fail-on-class needs a heap dump with its roots");
    if (!sql_column_u64(count, 1))
        tell(listener, "no class in the dump is named %s", classes);
    if (sql_column_u64(count, 0))
        tell(listener, "%s: instances of %s that are strongly reachable: %s",
             sql_column_text(count, 3), classes, sql_column_text(count, 0));
    return sql_column_u64(count, 0) > 0;
}

bool gate_on_growth(struct workspace *workspace, struct workspace *old, struct growth_limit limit,
                    struct listener listener, struct error *err) {
    struct request request = {{{&growth_summary_report}}, 1, .old = old};
    json_auto_t *rows = workspace_rows(workspace, &request, err);
    const json_t *summary = json_array_get(rows, 0);
    if (!json_is_integer(json_object_get(summary, "old_bytes")))
        return error_set(
            err, ERROR_INPUT,
            "--fail-on-growth needs two heap dumps, or two profiles with allocation sites");
    int64_t before = integer_at(summary, "old_bytes"), growth = integer_at(summary, "growth_bytes");
    if ((double)growth <= (limit.is_percent ? limit.most / 100 * (double)before : limit.most))
        return false;
    tell(listener, "the live heap grew by %s, from %s, which is more than %s",
         units_bytes(growth).text, units_bytes(before).text, limit.text);
    return true;
}
