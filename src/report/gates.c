#include "report/gates.h"

#include "base/units.h"
#include "objects/classes.h"
#include "report/hidden.h"

#define BANNED                                                                                     \
    "WITH RECURSIVE banned(id) AS (SELECT id FROM class WHERE is_named(?, name)"                   \
    "  UNION SELECT class.id FROM class JOIN banned ON super_id = banned.id) "

/* For when no instance is strongly reachable. */
static enum gate gate_on_hidden(struct workspace *workspace, const char *file, const char *classes,
                                struct listener listener, struct error *err) {
    struct objects *objects = workspace->objects;
    AUTO_HIDDEN struct hidden hidden = {0};
    bool is_whole = workspace->caveats.trust == TRUST_ALL;
    enum hiding how = HIDES_NOTHING;
    int64_t count = 0;
    if (workspace->caveats.trust != TRUST_NO_PATHS)
        hidden_find(objects, &hidden);
    FOR_EACH_ROW (row, objects,
                  BANNED "SELECT object.id, reachability = 'unreachable' FROM banned"
                         " JOIN object ON class_id = banned.id",
                  sql_text(classes)) {
        enum hiding own = hiding_of(objects, &hidden, node_of(objects, sql_column_u64(row, 0)));
        how = own ? own : how;
        count += own || (!is_whole && sql_column_u64(row, 1));
    }
    if (!error_forward(err, &objects->error))
        return GATE_UNDECIDED;
    if (!count)
        return GATE_PASSED;
    tell(
        listener,
        "%s: --fail-on-class cannot decide: the dump may not show what holds the instances of %s that look dead: %s%s%s",
        file, classes, units_count(count).text, how ? ". " : "", how ? hidden_reason(how) : "");
    return GATE_UNDECIDED;
}

/* A class that was never loaded passes, but may be a typing error. */
enum gate gate_on_class(struct workspace *workspace, const char *classes, struct listener listener,
                        struct error *err) {
    AUTO_STMT sqlite3_stmt *count = sql_prepare(
        workspace->db,
        BANNED
        "SELECT (SELECT count(*) FROM banned JOIN object ON class_id = banned.id WHERE reachability = 'strong'),"
        "  EXISTS (SELECT 1 FROM banned), EXISTS (SELECT 1 FROM reachability), file,"
        "  (SELECT sum(objects) FROM banned JOIN class USING (id)) FROM source",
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
    return sql_column_u64(count, 4)
               ? gate_on_hidden(workspace, sql_column_text(count, 3), classes, listener, err)
               : GATE_PASSED;
}

/* What one file of a comparison has live. The first two are -1 where it does not tell. */
struct live {
    int64_t in_heap, in_sites;
    struct hidden hidden;
};

static void live_free(struct live *live) {
    hidden_free(&live->hidden);
}

static bool read_live(struct workspace *workspace, struct live *live, struct error *err) {
    if (!caveats_read(workspace->objects, &workspace->caveats, err))
        return false;
    if (workspace->caveats.trust != TRUST_NO_PATHS)
        hidden_find(workspace->objects, &live->hidden);
    return error_forward(err, &workspace->objects->error) &&
           sql_read_int(
               workspace->db,
               "SELECT coalesce(sum(coalesce(reachable_bytes, class.bytes)), -1) FROM heap, class",
               &live->in_heap, err) &&
           sql_read_int(workspace->db, "SELECT coalesce(sum(live_bytes), -1) FROM site_total",
                        &live->in_sites, err);
}

static enum gate undecided(struct listener listener, const char *side, enum hiding how) {
    tell(listener, "--fail-on-growth cannot decide: the %s file does not show all that is live%s%s",
         side, how ? ". " : "", how ? hidden_reason(how) : "");
    return GATE_UNDECIDED;
}

/* The verdict must hold whether or not what may be hidden is alive. */
enum gate gate_on_growth(struct workspace *workspace, struct workspace *old,
                         struct growth_limit limit, struct listener listener, struct error *err) {
    CLEANUP(live_free) struct live was = {0};
    CLEANUP(live_free) struct live is = {0};
    if (!read_live(old, &was, err) || !read_live(workspace, &is, err))
        return GATE_UNDECIDED;
    bool has_heaps = was.in_heap >= 0 && is.in_heap >= 0;
    if (!has_heaps && (was.in_sites < 0 || is.in_sites < 0)) {
        error_record(
            err, ERROR_INPUT,
            "--fail-on-growth needs two heap dumps, or two profiles with allocation sites");
        return GATE_UNDECIDED;
    }
    int64_t before = has_heaps ? was.in_heap : was.in_sites,
            growth = (has_heaps ? is.in_heap : is.in_sites) - before;
    double allowed = limit.is_percent ? limit.most / 100 * (double)before : limit.most,
           excess = (double)growth - allowed,
           more_at_least = (double)is.hidden.least_bytes - (double)was.hidden.most_bytes,
           more_at_most = (double)is.hidden.most_bytes - (double)was.hidden.least_bytes;
    if (old->caveats.trust == TRUST_NO_PATHS ||
        (excess > 0 && has_heaps && excess + more_at_least <= 0))
        return undecided(listener, "old", was.hidden.how);
    if (excess > 0) {
        tell(listener, "the live heap grew by %s, from %s, which is more than %s",
             units_bytes(growth).text, units_bytes(before).text, limit.text);
        return GATE_FAILED;
    }
    if (workspace->caveats.trust != TRUST_ALL || (has_heaps && excess + more_at_most > 0))
        return undecided(listener, "new", is.hidden.how);
    return GATE_PASSED;
}
