#include "report/gates.h"

#include "base/units.h"
#include "report/listing.h"
#include "report/reports/reports.h"

/* A class that was never loaded passes, but may be a typing error. */
enum gate gate_on_class(struct workspace *workspace, const char *classes, struct listener listener,
                        struct error *err) {
    AUTO_STMT sqlite3_stmt *count = sql_prepare(
        workspace->db,
        "WITH RECURSIVE banned(id) AS (SELECT id FROM class WHERE is_named(?, name)"
        "  UNION SELECT class.id FROM class JOIN banned ON super_id = banned.id) "
        "SELECT (SELECT count(*) FROM banned JOIN object ON class_id = banned.id WHERE reachability = 'strong'),"
        "  EXISTS (SELECT 1 FROM banned), EXISTS (SELECT 1 FROM reachability), file,"
        "  (SELECT sum(objects - reachable_objects) FROM banned JOIN class USING (id))," LACKS_PARKED_FRAMES
        "," HAS_PARKED_STACKS "OR" HAS_LOOSE_VALUE_MAPS "FROM source",
        err);
    if (!caveats_read(workspace->objects, &workspace->caveats, err) ||
        !SQL_FIND(count, err, sql_text(classes)) || !sql_column_u64(count, 2)) {
        error_record(err, ERROR_INPUT, "--fail-on-class needs a heap dump with its roots");
        return GATE_UNDECIDED;
    }
    if (!sql_column_u64(count, 1))
        tell(listener, "no class in the dump is named %s", classes);
    if (sql_column_u64(count, 0)) {
        tell(listener, "%s: instances of %s that are strongly reachable: %s",
             sql_column_text(count, 3), classes, sql_column_text(count, 0));
        return GATE_FAILED;
    }
    bool may_hide_holders = workspace->caveats.trust != TRUST_ALL || sql_column_u64(count, 5) ||
                            (sql_column_u64(count, 6) && !has_garbage(workspace->objects));
    if (!may_hide_holders || !sql_column_u64(count, 4))
        return GATE_PASSED;
    tell(
        listener,
        "%s: --fail-on-class cannot decide: the dump may not show what holds the instances of %s that look unreachable: %s",
        sql_column_text(count, 3), classes, sql_column_text(count, 4));
    return GATE_UNDECIDED;
}

enum gate gate_on_growth(struct workspace *workspace, struct workspace *old,
                         struct growth_limit limit, struct listener listener, struct error *err) {
    struct request request = {{{&growth_summary_report}}, 1, .old = old};
    json_auto_t *rows = workspace_rows(workspace, &request, err);
    const json_t *summary = json_array_get(rows, 0);
    if (!json_is_integer(json_object_get(summary, "old_bytes"))) {
        error_record(
            err, ERROR_INPUT,
            "--fail-on-growth needs two heap dumps, or two profiles with allocation sites");
        return GATE_UNDECIDED;
    }
    int64_t before = integer_at(summary, "old_bytes"), growth = integer_at(summary, "growth_bytes");
    bool is_within =
        (double)growth <= (limit.is_percent ? limit.most / 100 * (double)before : limit.most);
    if (is_within && workspace->caveats.trust != TRUST_ALL) {
        tell(listener,
             "--fail-on-growth cannot decide: the new file does not show all that is live");
        return GATE_UNDECIDED;
    }
    if (is_within)
        return GATE_PASSED;
    tell(listener, "the live heap grew by %s, from %s, which is more than %s",
         units_bytes(growth).text, units_bytes(before).text, limit.text);
    return GATE_FAILED;
}
