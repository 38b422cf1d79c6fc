/* The profile sections of java.hprof.txt. */
#include "format/extension.h"
#include "format/tags.h"
#include "format/text_writer.h"
#include "report/export/export.h"

enum { CHUNK_BYTES = 1 << 16 };

#define USED_TRACES                                                                                \
    "SELECT trace_serial FROM sample UNION SELECT trace_serial FROM site"                          \
    " UNION SELECT trace_serial FROM timing UNION SELECT trace_serial FROM monitor"                \
    " UNION SELECT trace_serial FROM activity WHERE trace_serial NOT NULL"
#define NEEDS_EXTENSIONS                                                                           \
    "SELECT EXISTS (SELECT 1 FROM property UNION ALL SELECT 1 FROM timing"                         \
    " UNION ALL SELECT 1 FROM monitor UNION ALL SELECT 1 FROM recording)"

/* Each query gives a trace, a class or NULL, and the counts; and one column is named `weight`. */
static const struct {
    enum text_table_kind kind;
    const char *sql;
} tables[] = {
    {TEXT_SITES_TABLE, "SELECT trace_serial, class_name, live_bytes AS weight, live_objects,"
                       " allocated_bytes, allocated_objects FROM site"},
    {TEXT_MONITORS_TABLE,
     "SELECT trace_serial, class_name, waits, waited_ns AS weight FROM monitor"},
    {TEXT_SAMPLES_TABLE, "SELECT trace_serial, NULL, samples AS weight FROM sample"},
    {TEXT_TIMES_TABLE, "SELECT trace_serial, NULL, calls, self_ns AS weight FROM timing"},
};

#define WITH_NATIVE_FRAMES                                                                             \
    "SELECT frame_id FROM activity JOIN trace_frame ON trace_frame.trace_serial = native_trace_serial" \
    " WHERE substr(frame_kinds, depth + 1, 1) = 'x'"
#define FRAMES_OF_ACTIVITY                                                                         \
    "SELECT group_concat(letter || iif(letter = 'x', -frame_id, ''), '') FROM"                     \
    " (SELECT substr(a.frame_kinds, depth + 1, 1) AS letter, frame_id FROM trace_frame"            \
    "  WHERE trace_serial = a.native_trace_serial ORDER BY depth LIMIT 1000)"

/* Other readers pass over these lines. They keep what the tables round or leave out. */
static const struct {
    const char *kind, *sql;
} extensions[] = {
    {"property", "SELECT name, value FROM property"},
    {"state", "SELECT trace_serial, is_event_thread, state, samples FROM sample_state"},
    {"site", "SELECT trace_serial, class_name, sum(live_bytes), sum(live_objects),"
             " sum(allocated_bytes), sum(allocated_objects) FROM site GROUP BY 1, 2"},
    {"site-total", "SELECT * FROM site_total"},
    {"monitor", "SELECT trace_serial, class_name, waits, waited_ns FROM monitor"},
    {"call", "SELECT * FROM timing WHERE self_ns NOTNULL AND total_ns NOTNULL"},
    {"time", "SELECT trace_serial, calls, self_ns FROM timing WHERE total_ns ISNULL"},
    {"inclusive-time", "SELECT trace_serial, calls, total_ns FROM timing WHERE self_ns ISNULL"},
    {"steps", "SELECT * FROM recording"},
    {"native", "SELECT -frame.id, source_file, name FROM frame JOIN method ON method.id = method_id"
               " WHERE frame.id IN (SELECT frame_id FROM (" WITH_NATIVE_FRAMES "))"},
    {"activity",
     "SELECT id, kind, coalesce(trace_serial, 0), coalesce(class_name, state, (" FRAMES_OF_ACTIVITY
     ")),"
     " is_event_thread FROM activity AS a"},
    {"at", "SELECT time_ms, printf('%d:%d:%d', activity_id, count, amount) FROM moment"
           " WHERE activity_id IN (SELECT id FROM activity)"},
};

struct text_export {
    sqlite3 *db;
    FILE *file;
    struct writer out;
    sqlite3_stmt *frames; /* of a trace, the innermost first */
    int64_t time_ms;
    struct error *err;
};

static void drain(struct text_export *text, struct writer *from) {
    if (error_forward(text->err, &from->error) && from->bytes.count)
        fwrite(from->bytes.items, 1, from->bytes.count, text->file);
    from->bytes.count = 0;
}

/* Sends on what has been written, and ends every loop once something has failed. */
static bool next_row(struct text_export *text, sqlite3_stmt *rows) {
    drain(text, &text->out);
    return rows && !error_is_set(text->err) && !ferror(text->file) && sql_next(rows, text->err);
}

static const char *text_at(sqlite3_stmt *row, int column) {
    const char *text = sql_column_text(row, column);
    return text ? text : "";
}

static uint32_t serial_at(sqlite3_stmt *row, int column) {
    return (uint32_t)sql_column_u64(row, column);
}

static void write_threads(struct text_export *text) {
    AUTO_STMT sqlite3_stmt *rows = sql_prepare(
        text->db, "SELECT serial, object_id, name, group_name FROM thread ORDER BY 1", text->err);
    while (next_row(text, rows))
        text_write_thread_start(&text->out, serial_at(rows, 0), sql_column_u64(rows, 1),
                                text_at(rows, 2), text_at(rows, 3));
}

static void write_thread_ends(struct text_export *text) {
    AUTO_STMT sqlite3_stmt *rows =
        sql_prepare(text->db, "SELECT serial FROM thread WHERE ended ORDER BY 1", text->err);
    while (next_row(text, rows))
        text_write_thread_end(&text->out, serial_at(rows, 0));
}

static void write_traces(struct text_export *text) {
    AUTO_STMT sqlite3_stmt *rows =
        sql_prepare(text->db,
                    "SELECT trace_serial, thread_serial FROM (" USED_TRACES
                    ") LEFT JOIN trace ON serial = trace_serial ORDER BY 1",
                    text->err);
    sqlite3_stmt *frame = text->frames;
    while (next_row(text, rows)) {
        bool more = SQL_FIND(frame, text->err, sql_int(sql_column_u64(rows, 0)));
        text_write_trace(&text->out, serial_at(rows, 0), serial_at(rows, 1), !more);
        for (; more; more = sql_next(frame, text->err))
            text_write_frame(&text->out, text_at(frame, 0), text_at(frame, 1), text_at(frame, 2),
                             sqlite3_column_int(frame, 4) ? LINE_NATIVE
                                                          : sqlite3_column_int(frame, 3));
    }
}

static void write_extension(struct text_export *text, const char *kind, const char *sql) {
    static const char all_text[] = "ssssss";
    CLEANUP(extension_lines_free) struct extension_lines lines = {0};
    AUTO_STMT sqlite3_stmt *rows = sql_prepare(text->db, sql, text->err);
    while (next_row(text, rows)) {
        const char *fields[sizeof all_text - 1] = {0};
        size_t count = min_u64((size_t)sqlite3_column_count(rows), COUNT_OF(fields));
        for (size_t i = 0; i < count; i++)
            fields[i] = text_at(rows, (int)i);
        extension_row(&lines, kind, all_text + COUNT_OF(fields) - count, fields[0], fields[1],
                      fields[2], fields[3], fields[4], fields[5]);
        if (lines.text.bytes.count >= CHUNK_BYTES)
            drain(text, &lines.text);
    }
    drain(text, &lines.text);
}

/* `rows` has the weight and the total before the columns of the table's query. */
static void write_row(struct text_export *text, struct text_table *table, sqlite3_stmt *rows) {
    uint64_t counts[4] = {0};
    for (int i = 0; i < (int)COUNT_OF(counts) && 4 + i < sqlite3_column_count(rows); i++)
        counts[i] = sql_column_u64(rows, 4 + i);
    struct text_row row = {serial_at(rows, 2), sql_column_u64(rows, 0), counts,
                           sql_column_text(rows, 3)};
    if (!row.cls && SQL_FIND(text->frames, text->err, sql_int(row.trace))) {
        row.cls = text_at(text->frames, 0);
        row.method = text_at(text->frames, 1);
    }
    text_write_row(&text->out, table, &row);
}

static void write_table(struct text_export *text, enum text_table_kind kind, const char *query) {
    AUTO_FREE char *sql = allocate_text(
        text->err,
        "SELECT weight, (SELECT total(weight) FROM (%s)), * FROM (%s) ORDER BY 1 DESC, 3, 4", query,
        query);
    AUTO_STMT sqlite3_stmt *rows = sql ? sql_prepare(text->db, sql, text->err) : NULL;
    if (!next_row(text, rows))
        return;
    struct text_table table = {kind, sql_column_u64(rows, 1)};
    text_write_table_start(&text->out, &table, (uint64_t)text->time_ms);
    do
        write_row(text, &table, rows);
    while (next_row(text, rows));
    text_write_table_end(&text->out, &table);
}

bool export_text(sqlite3 *db, const struct export_request *request UNUSED, FILE *out,
                 struct error *err) {
    AUTO_STMT sqlite3_stmt *frames =
        sql_prepare(db,
                    "SELECT class_name, name, source_file, line, is_native FROM trace_frame"
                    " JOIN frame ON frame.id = frame_id JOIN method ON method.id = method_id"
                    " WHERE trace_serial = ? ORDER BY depth",
                    err);
    struct text_export text = {db, out, .frames = frames, .err = err};
    int64_t has_profile = 0, needs_extensions = 0;
    if (!frames || !sql_read_int(db, "SELECT captured_ms FROM source", &text.time_ms, err) ||
        !sql_read_int(db, "SELECT EXISTS (" USED_TRACES ")", &has_profile, err) ||
        !sql_read_int(db, NEEDS_EXTENSIONS, &needs_extensions, err))
        return false;
    if (!has_profile)
        return error_set(err, ERROR_INPUT, "this file holds no profile with stacks");
    text_write_header(&text.out, (uint64_t)text.time_ms);
    write_threads(&text);
    write_traces(&text);
    write_thread_ends(&text);
    for (size_t i = 0; needs_extensions && i < COUNT_OF(extensions); i++)
        write_extension(&text, extensions[i].kind, extensions[i].sql);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        write_table(&text, tables[i].kind, tables[i].sql);
    drain(&text, &text.out);
    writer_free(&text.out);
    return !error_is_set(err);
}
