/* The tables that come from extension lines: our agent's, and those in which the parsers pass on
 * what binary hprof has no record for. */
#include "format/extension.h"
#include "format/names.h"
#include "import/tables.h"
#include "import/timeline_rows.h"
#include "parse/mapping/mapping.h"

/* A field is a number (n), text (t), a class's name (c), or whichever of the first two fits (v).
 * Later versions of the agent may add kinds, and fields at the end. */
static const struct kind {
    const char *name, *fields, *sql;
} kinds[] = {
    {"property", "tv", "INSERT OR REPLACE INTO property VALUES (?,?)"},
    {"thread", "nnnnnt",
     "UPDATE thread SET java_id = ?2, is_virtual = ?3, started_ms = nullif(?4, 0),"
     " ended_ms = nullif(?5, 0), parent_group_name = nullif(?6, '') WHERE serial = ?1"},
    {"thread-object", "nn", "UPDATE thread SET object_id = ?2 WHERE serial = ?1"},
    {"state", "nntn",
     "INSERT INTO sample_state VALUES (?,?,?,?4) ON CONFLICT (trace_serial, is_event_thread, state) DO UPDATE SET samples = samples + ?4"},
    {"site", "ncnnnn",
     "INSERT OR REPLACE INTO site VALUES"
     " ((SELECT id FROM class WHERE name = ?2 ORDER BY objects DESC), ?2, ?1, ?3, ?4, ?5, ?6)"},
    {"site-total", "nnnn",
     "INSERT OR REPLACE INTO site_total (rowid, live_bytes, live_objects, allocated_bytes,"
     " allocated_objects) VALUES (1,?,?,?,?)"},
    {"monitor", "ncnn", "INSERT OR REPLACE INTO monitor VALUES (?,?,?,?)"},
    {"system", "nnnnnnnnnnn",
     "INSERT OR REPLACE INTO system_reading VALUES (?,?,?,?,?,?,?,?,?,?,?)"},
    {"cpu", "nnnn", "INSERT OR REPLACE INTO cpu_reading VALUES (?,?,?,?)"},
    {"network", "ntnn", "INSERT OR REPLACE INTO network_reading VALUES (?,?,?,?)"},
    {"time", "nnn",
     "INSERT INTO timing VALUES (?1, ?2, ?3, NULL) ON CONFLICT (trace_serial) DO UPDATE SET calls = calls + ?2, self_ns = self_ns + ?3"},
    {"call", "nnnn", "INSERT OR REPLACE INTO timing VALUES (?,?,?,?)"},
    {"inclusive-time", "nnn", "INSERT OR REPLACE INTO timing VALUES (?, ?, NULL, ?)"},
    {"monitor-more", "ncnn",
     "INSERT INTO monitor VALUES (?1, ?2, ?3, ?4) ON CONFLICT (trace_serial, class_name) DO UPDATE SET waits = waits + ?3, waited_ns = waited_ns + ?4"},
    {"locks-begin", "", "DELETE FROM thread_monitor"},
    {"lock", "nnct", "INSERT INTO thread_monitor VALUES (?,?,?,?)"},
    {"thread-state", "nnt",
     "INSERT INTO thread (serial, trace_serial, state) VALUES (?1, ?2, ?3) ON CONFLICT (serial) DO UPDATE SET trace_serial = ?2, state = ?3"},
    {"method-count", "nnnnn",
     "INSERT INTO method_count SELECT method_id, ?2, ?3, ?4, ?5 FROM frame WHERE id = ?1 AND ?5"},
    {"process", "nt", "INSERT OR REPLACE INTO process VALUES (?,?)"},
};

/* No honest count comes near this, and sums of such cannot overflow. */
#define MAX_NUMBER ((uint64_t)1 << 56)

static bool parse_number(const char *text, uint64_t *number) {
    *number = min_u64(strtoull(text, NULL, 10), MAX_NUMBER);
    return text[0] && text[strspn(text, "0123456789")] == '\0';
}

static bool is_well_formed(const struct kind *kind, const struct extension_reader *row) {
    uint64_t number;
    for (size_t i = 0; kind->fields[i]; i++)
        if (i >= row->field_count ||
            (kind->fields[i] == 'n' && !parse_number(row->fields[i], &number)))
            return false;
    return true;
}

static bool write_row(const struct kind *kind, sqlite3_stmt *stmt,
                      const struct extension_reader *row, const struct mapping *mapping,
                      struct error *err) {
    struct sql_value values[EXTENSION_MAX_FIELDS];
    char *texts[EXTENSION_MAX_FIELDS] = {0};
    size_t count = strlen(kind->fields);
    for (size_t i = 0; i < count; i++) {
        char type = kind->fields[i];
        uint64_t number;
        if (parse_number(row->fields[i], &number) && (type == 'n' || type == 'v')) {
            values[i] = sql_int(number);
            continue;
        }
        AUTO_FREE char *source = type == 'c' ? class_name_to_source(row->fields[i], err) : NULL;
        AUTO_FREE char *mapped = mapping_class(mapping, source, err);
        const char *text = mapped ? mapped : source ? source : row->fields[i];
        values[i] = sql_text(texts[i] = text_from_utf8((const uint8_t *)text, strlen(text), err));
    }
    sql_start(stmt, values, count, err);
    for (size_t i = 0; i < count; i++)
        free(texts[i]);
    return !error_is_set(err);
}

/* With no statements, it only notes the rows that are malformed. */
static bool write_line(sqlite3_stmt *const *statements, const char *text,
                       const struct catalog *catalog, struct error *err) {
    AUTO_FREE char *line = allocate_text(err, "%s", text);
    struct extension_reader reader;
    if (!line || !extension_open(&reader, line))
        return line != NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        while (strcmp(kinds[i].name, reader.kind) == 0 && extension_next_row(&reader))
            if (!is_well_formed(&kinds[i], &reader))
                note_bad_row(catalog, kinds[i].name);
            else if (statements &&
                     !write_row(&kinds[i], statements[i], &reader, catalog->mapping, err))
                return false;
    return true;
}

static bool write_lines(sqlite3_stmt *const *statements, const struct catalog *catalog,
                        struct error *err) {
    const byte_vec *lines = &catalog->extension_lines;
    for (size_t at = 0; at < lines->count && !error_is_set(err);
         at += strlen((const char *)lines->items + at) + 1)
        write_line(statements, (const char *)lines->items + at, catalog, err);
    return !error_is_set(err);
}

bool check_extensions(const struct catalog *catalog, struct error *err) {
    CLEANUP(timeline_rows_free) struct timeline_rows rows = {0};
    return write_lines(NULL, catalog, err) && timeline_rows_read(&rows, catalog, err);
}

/* What the system does not tell is 0 throughout. */
static bool clear_lacking_readings(sqlite3 *db, struct error *err) {
#define CLEAR(column, sign)                                                                        \
    "UPDATE system_reading SET " column " = NULL WHERE (SELECT max(" sign                          \
    ") FROM system_reading) = 0;"
    return sql_exec(db,
                    CLEAR("busy_ticks", "ticks") CLEAR("ticks", "ticks")
                        CLEAR("context_switches", "context_switches")
                            CLEAR("resident_bytes", "resident_bytes"),
                    err);
}

/* Our rows of sites say all that the standard table does, with counts beyond 32 bits. */
bool write_extensions(sqlite3 *db, const struct catalog *catalog, struct error *err) {
    if (!catalog->extension_lines.count)
        return true;
    if (catalog->is_ours)
        sql_exec(
            db,
            "DELETE FROM site; DELETE FROM site_total; CREATE UNIQUE INDEX _site_key ON site (trace_serial, class_name)",
            err);
    sqlite3_stmt *statements[COUNT_OF(kinds)];
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        statements[i] = sql_prepare(db, kinds[i].sql, err);
    write_lines(statements, catalog, err);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        sqlite3_finalize(statements[i]);
    return !error_is_set(err) && sql_exec(db, "DROP INDEX IF EXISTS _site_key", err) &&
           clear_lacking_readings(db, err);
}

/* The dumper numbers threads in its own way, and its roots use those numbers. */
bool merge_agent_threads(sqlite3 *db, struct error *err) {
    return sql_exec(
        db,
        "CREATE TABLE _twin (ours INTEGER PRIMARY KEY, theirs INTEGER);"
        "INSERT OR IGNORE INTO _twin SELECT ours.serial, theirs.serial FROM thread AS ours"
        "  JOIN thread AS theirs USING (object_id)"
        "  WHERE ours.java_id IS NOT NULL AND theirs.java_id IS NULL;"
        "UPDATE thread SET java_id = own.java_id, is_virtual = own.is_virtual,"
        "  started_ms = own.started_ms, name = coalesce(thread.name, own.name),"
        "  group_name = coalesce(thread.group_name, own.group_name),"
        "  parent_group_name = coalesce(thread.parent_group_name, own.parent_group_name)"
        "  FROM _twin JOIN thread AS own ON own.serial = ours WHERE thread.serial = theirs;"
        "UPDATE trace SET thread_serial = theirs FROM _twin WHERE thread_serial = ours;"
        "UPDATE thread_monitor SET thread_serial = theirs FROM _twin WHERE thread_serial = ours;"
        "UPDATE property SET value = theirs FROM _twin"
        "  WHERE name = 'out_of_memory_thread' AND value = ours;"
        "DELETE FROM thread WHERE serial IN (SELECT ours FROM _twin); DROP TABLE _twin",
        err);
}
