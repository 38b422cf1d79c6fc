#include "report/scope.h"

#include <stdio.h>
#include <string.h>

#include "report/time_text.h"

enum { WITH_RANGE = 1, WITH_NATIVE = 2 };

// clang-format off
#define SUMS(kind, objects, bytes) \
    " max(sum(iif(kind = '" kind "', amount, 0)), 0) AS " bytes ", max(sum(iif(kind = '" kind "', count, 0)), 0) AS " objects " "
#define SITE_SUMS SUMS("live", "live_objects", "live_bytes") "," SUMS("allocation", "allocated_objects", "allocated_bytes")
#define OF_RECORDING(value) " (SELECT " value " FROM $recording) "
#define ENDING_IN(marker) \
    " iif(value, (SELECT coalesce(sum(samples), 0) FROM $sample AS s WHERE (SELECT method FROM @stack" \
    "   WHERE stack.trace_serial = s.trace_serial ORDER BY depth DESC LIMIT 1) GLOB '" marker "'), 0) "

/* In each query, @ is the stored database and $ starts the name of a table above. ?1 and ?2 are the
 * range, ?3 says whether native frames show, and ?4 is the range in words. A row that the agent's
 * cutoff left out stays out. */
static const struct scoped_table {
    const char *name;
    unsigned scopes;
    const char *sql;
    bool has_index; /* by trace_serial */
} tables[] = {
    {"recording", WITH_RANGE, "SELECT started_ms, step_ms, ?1 AS from_ms, ?2 AS until_ms FROM @recording"},
    {"moment", WITH_RANGE, "SELECT * FROM @moment WHERE time_ms >= ?1 AND time_ms < ?2"},
    /* A column without a type could not use its index. */
    {"activity", WITH_RANGE | WITH_NATIVE,
     "SELECT id, kind, CAST(iif(?3 AND kind = 'sample', native_trace_serial, trace_serial) AS INTEGER) AS trace_serial,"
     "  class_name, state, is_event_thread, native_trace_serial,"
     "  iif(?3, replace(frame_kinds, 'x', 'n'), frame_kinds) AS frame_kinds, m.count, m.amount "
     "FROM (SELECT id, count, amount FROM @activity WHERE ?4 IS NULL UNION ALL"
     "      SELECT activity_id, sum(count), sum(amount) FROM @moment WHERE time_ms >= ?1 AND time_ms < ?2"
     "      GROUP BY activity_id) AS m JOIN @activity USING (id) "
     "WHERE kind != 'sample' OR trace_serial IN (SELECT trace_serial FROM @sample)", true},
    /* The second part is the samples whose details were lost to damage. */
    {"sample", WITH_RANGE | WITH_NATIVE,
     "SELECT trace_serial, sum(count) AS samples FROM (SELECT trace_serial, count FROM $activity WHERE kind = 'sample'"
     "  UNION ALL SELECT trace_serial, max(0, samples - coalesce((SELECT sum(count) FROM @activity AS a"
     "    WHERE a.trace_serial = s.trace_serial AND kind = 'sample'), 0)) FROM @sample AS s WHERE ?4 IS NULL) "
     "GROUP BY trace_serial HAVING samples > 0", true},
    {"sample_state", WITH_RANGE,
     "SELECT trace_serial, is_event_thread, state, sum(count) AS samples FROM $activity"
     " JOIN @sample_state USING (trace_serial, is_event_thread, state) GROUP BY 1, 2, 3"},
    {"site", WITH_RANGE,
     "SELECT class_id, class_name, trace_serial," SITE_SUMS
     "FROM @site CROSS JOIN $activity USING (trace_serial, class_name) WHERE kind IN ('allocation', 'live')"
     " GROUP BY site.rowid"},
    {"site_total", WITH_RANGE,
     "SELECT a.* FROM @site_total, (SELECT" SITE_SUMS "FROM $activity) AS a WHERE a.allocated_bytes NOT NULL"},
    {"monitor", WITH_RANGE,
     "SELECT trace_serial, class_name, sum(count) AS waits, sum(amount) AS waited_ns FROM $activity"
     " JOIN @monitor USING (trace_serial, class_name) WHERE kind = 'wait' GROUP BY 1, 2"},
    {"timing", WITH_RANGE, "SELECT * FROM @timing WHERE false"},
    /* The readings are running totals, so the range needs one on each side. */
    {"system_reading", WITH_RANGE,
     "SELECT * FROM @system_reading WHERE time_ms"
     " BETWEEN coalesce((SELECT max(time_ms) FROM @system_reading WHERE time_ms <=" OF_RECORDING("started_ms + from_ms") "), 0)"
     " AND coalesce((SELECT min(time_ms) FROM @system_reading WHERE time_ms >=" OF_RECORDING("started_ms + until_ms") "), time_ms)"},
    {"property", WITH_RANGE,
     "SELECT name, CASE name WHEN 'failed_walks' THEN" ENDING_IN("<failed walk>*")
     "  WHEN 'dropped_samples' THEN" ENDING_IN("<dropped>*") "WHEN 'cut_stacks' THEN" ENDING_IN("<limit>*")
     "  WHEN 'allocation_samples' THEN coalesce(CAST(round(1.0 * value * (SELECT allocated_bytes FROM $site_total)"
     "    / (SELECT allocated_bytes FROM @site_total)) AS INTEGER), 0) ELSE value END AS value "
     "FROM @property WHERE name NOT IN ('process_cpu_ns', 'sampled_cpu_ns', 'failed_native_walks', 'range') UNION ALL SELECT 'range', ?4"},
};
// clang-format on

struct narrower {
    sqlite3 *db;
    const char *stored, *prefix; /* for @ and $ */
    const char *file;
    struct scoped *scoped;
    int64_t from_ms, until_ms, step_ms;
    struct error *err;
};

static sqlite3_stmt *prepare(const struct narrower *narrower, const char *head, const char *sql) {
    CLEANUP(writer_free) struct writer text = {0};
    writer_printf(&text, "%s", head);
    for (const char *at = sql; *at; at++)
        if (*at == '@' || *at == '$')
            writer_printf(&text, "%s", *at == '@' ? narrower->stored : narrower->prefix);
        else
            writer_bytes(&text, at, 1);
    writer_bytes(&text, "", 1);
    return error_forward(narrower->err, &text.error)
               ? sql_prepare(narrower->db, (const char *)text.bytes.items, narrower->err)
               : NULL;
}

static bool is_so(const struct narrower *narrower, const char *sql) {
    AUTO_STMT sqlite3_stmt *stmt = error_is_set(narrower->err) ? NULL : prepare(narrower, "", sql);
    return stmt && sql_next(stmt, narrower->err);
}

/* A database from before there were times has no table for them. */
static bool has_times(const struct narrower *narrower) {
    return is_so(narrower, "SELECT 1 FROM @sqlite_master WHERE name = 'recording'") &&
           is_so(narrower, "SELECT 1 FROM @recording WHERE step_ms > 0");
}

/* Takes the message. The old side of a comparison has them from its own connection. */
static void add_caveat(const struct narrower *narrower, const char *code, json_t *message) {
    struct scoped *scoped = narrower->scoped;
    json_auto_t *caveat = json_pack("{ss so}", "code", code, "message", message);
    if (narrower->prefix[0])
        return;
    scoped->caveats = scoped->caveats ? scoped->caveats : json_array();
    if (json_array_append(scoped->caveats, caveat) != 0)
        error_no_memory(narrower->err);
}

static bool check_has_times(const struct narrower *narrower) {
    bool has_calls = is_so(narrower, "SELECT 1 FROM @timing");
    if (has_calls &&
        !(has_times(narrower) && is_so(narrower, "SELECT 1 FROM @activity WHERE kind != 'pause'")))
        return error_set(narrower->err, ERROR_INPUT,
                         "%s cannot be narrowed to a range of time: " NO_TIMES_OF_CALLS,
                         narrower->file);
    if (!has_times(narrower))
        return error_set(narrower->err, ERROR_INPUT,
                         "%s cannot be narrowed to a range of time, since it does not say when "
                         "things happened; only the profiles of our agent after release 1.0.0 do",
                         narrower->file);
    if (has_calls)
        add_caveat(narrower, "no-times",
                   json_string("Method times are left out of this range: " NO_TIMES_OF_CALLS "."));
    return !error_is_set(narrower->err);
}

/* In whole microseconds, so that 0.3s is no hair short of 300 ms. */
static double place_of(const char *text, double otherwise, int64_t started_ms, int64_t length_ms) {
    struct given_time time;
    if (!text || !parse_time("", text, &time, &(struct error){0}))
        return otherwise;
    return __builtin_floor(time_in_recording(time, started_ms, length_ms) * 1e3 + 0.5) / 1e3;
}

static bool refuse_range(const struct narrower *narrower, struct scope scope, int64_t started_ms,
                         int64_t first_ms, int64_t last_ms) {
    bool is_clock =
        (scope.from && strchr(scope.from, ':')) || (scope.until && strchr(scope.until, ':'));
    return error_set(
        narrower->err, ERROR_INPUT,
        "the range from %s until %s has no part of %s, which runs from %s to %s (%s to %s)%s",
        scope.from ? scope.from : "the start", scope.until ? scope.until : "the end",
        narrower->file, seconds_text(first_ms).text, seconds_text(last_ms).text,
        clock_text(started_ms + first_ms).text, clock_text(started_ms + last_ms).text,
        is_clock ? "; a clock time is local unless Z follows it" : "");
}

/* The range grows to whole steps. */
static bool find_range(struct narrower *narrower, struct scope scope) {
    AUTO_STMT sqlite3_stmt *row =
        prepare(narrower, "", "SELECT started_ms, step_ms, from_ms, until_ms FROM @recording");
    if (!row || !sql_next(row, narrower->err))
        return false;
    int64_t started = sqlite3_column_int64(row, 0), step = sqlite3_column_int64(row, 1),
            first = sqlite3_column_int64(row, 2), last = sqlite3_column_int64(row, 3);
    double from = place_of(scope.from, (double)first, started, last),
           until = place_of(scope.until, (double)last, started, last);
    from = from > (double)first ? from : (double)first;
    until = until < (double)last ? until : (double)last;
    if (from >= until)
        return refuse_range(narrower, scope, started, first, last);
    narrower->step_ms = step;
    narrower->from_ms = (int64_t)from / step * step;
    narrower->until_ms = (int64_t)min_u64(
        (uint64_t)last, (uint64_t)(((int64_t)__builtin_ceil(until) + step - 1) / step * step));
    if ((double)narrower->from_ms != from || (double)narrower->until_ms != until)
        add_caveat(
            narrower, "coarse-range",
            json_sprintf("This recording keeps time in steps of %s, so the range was widened: "
                         "it is from %s to %s.",
                         seconds_text(step).text, seconds_text(narrower->from_ms).text,
                         seconds_text(narrower->until_ms).text));
    return true;
}

static bool has_native_frames(const struct narrower *narrower) {
    if (has_times(narrower) &&
        is_so(narrower, "SELECT 1 FROM @activity WHERE native_trace_serial != trace_serial"))
        return true;
    add_caveat(narrower, "no-native-frames",
               json_string("This file holds no native frames, so --native changes nothing. Our "
                           "agent records them with cpu=samples."));
    return false;
}

static bool make_index(const struct narrower *narrower, const char *name) {
    AUTO_FREE char *sql = allocate_text(
        narrower->err, "CREATE INDEX temp._$%s_by_trace ON $%s (trace_serial)", name, name);
    AUTO_STMT sqlite3_stmt *create = sql ? prepare(narrower, "", sql) : NULL;
    return SQL_RUN(create, narrower->err, SQL_NULL);
}

static bool make_table(const struct narrower *narrower, const struct scoped_table *table,
                       unsigned scopes) {
    char head[80], words[100];
    snprintf(head, sizeof head, "CREATE TEMP TABLE %s%s AS ", narrower->prefix, table->name);
    snprintf(words, sizeof words, "%s to %s", seconds_text(narrower->from_ms).text,
             seconds_text(narrower->until_ms).text);
    writer_printf(&narrower->scoped->undo, "DROP TABLE IF EXISTS temp.%s%s;", narrower->prefix,
                  table->name);
    AUTO_STMT sqlite3_stmt *create = prepare(narrower, head, table->sql);
    return error_forward(narrower->err, &narrower->scoped->undo.error) &&
           SQL_RUN(create, narrower->err, sql_int((uint64_t)narrower->from_ms),
                   sql_int((uint64_t)narrower->until_ms), sql_int((scopes & WITH_NATIVE) != 0),
                   sql_text(scopes & WITH_RANGE ? words : NULL)) &&
           (!table->has_index || make_index(narrower, table->name));
}

/* Gives the scopes that took effect. */
static unsigned narrow(struct narrower *narrower, struct scope scope) {
    unsigned scopes = scope_has_range(scope) ? WITH_RANGE : 0;
    if (scopes && !(check_has_times(narrower) && find_range(narrower, scope)))
        return 0;
    scopes |= scope.shows_native && has_native_frames(narrower) ? WITH_NATIVE : 0;
    for (size_t i = 0; i < COUNT_OF(tables) && !error_is_set(narrower->err); i++)
        if (tables[i].scopes & scopes)
            make_table(narrower, &tables[i], scopes);
    return scopes;
}

bool scope_check(struct scope scope, const char *prefix, struct error *err) {
    char from_flag[16], until_flag[16];
    snprintf(from_flag, sizeof from_flag, "%sfrom", prefix);
    snprintf(until_flag, sizeof until_flag, "%suntil", prefix);
    struct given_time from, until;
    if ((scope.from && !parse_time(from_flag, scope.from, &from, err)) ||
        (scope.until && !parse_time(until_flag, scope.until, &until, err)))
        return false;
    return !scope.from || !scope.until || from.base != AFTER_START || until.base != AFTER_START ||
           from.ms < until.ms ||
           error_set(err, ERROR_INPUT, "--%s %s is not before --%s %s", from_flag, scope.from,
                     until_flag, scope.until);
}

bool scope_begin(sqlite3 *db, struct scope scope, const char *file, struct scoped *scoped,
                 struct error *err) {
    struct narrower narrower = {db, "main.", "", file, .scoped = scoped, .err = err};
    narrow(&narrower, scope);
    scoped->from_ms = narrower.from_ms;
    scoped->until_ms = narrower.until_ms;
    scoped->step_ms = narrower.step_ms;
    return !error_is_set(err);
}

static bool add_view(sqlite3 *db, const char *side, const char *source, const char *name,
                     struct scoped *scoped, struct error *err) {
    AUTO_FREE char *sql = allocate_text(err, "CREATE TEMP VIEW %s_%s AS SELECT * FROM %s%s", side,
                                        name, source, name);
    writer_printf(&scoped->undo, "DROP VIEW IF EXISTS temp.%s_%s;", side, name);
    return sql && error_forward(err, &scoped->undo.error) && sql_exec(db, sql, err);
}

bool scope_begin_comparison(sqlite3 *db, struct scope of_old, struct scoped *scoped,
                            struct error *err) {
    struct narrower narrower = {db, "old.", "old_", "the old file", .scoped = scoped, .err = err};
    unsigned scopes = narrow(&narrower, of_old);
    for (size_t i = 0; i < COUNT_OF(tables) && !error_is_set(err); i++)
        if (add_view(db, "main", "", tables[i].name, scoped, err) && !(tables[i].scopes & scopes))
            add_view(db, "old", "old.", tables[i].name, scoped, err);
    return !error_is_set(err);
}

void scope_end(sqlite3 *db, struct scoped *scoped) {
    if (scoped->undo.bytes.count) {
        writer_bytes(&scoped->undo, "", 1);
        if (!error_is_set(&scoped->undo.error))
            sqlite3_exec(db, (const char *)scoped->undo.bytes.items, NULL, NULL, NULL);
    }
    writer_free(&scoped->undo);
    json_decref(scoped->caveats);
    *scoped = (struct scoped){0};
}
