#include "report/run.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/leaks.h"
#include "format/names.h"
#include "report/figures/figures.h"
#include "report/functions.h"
#include "sql/virtual.h"

enum { PAGE_ROWS = 200, PAGE_TREE_ROWS = 2000 };

struct runner {
    sqlite3 *db;
    const struct report_request *request;
    struct output *out;
    sqlite3_stmt *frames;
    const struct report *report; /* in hand */
    json_t *said;                /* the notes so far, as keys */
    struct error *err;
};

json_t *report_text(const char *text, struct error *err) {
    AUTO_FREE char *valid = text ? text_from_utf8((const uint8_t *)text, strlen(text), err) : NULL;
    return json_string(valid ? valid : "");
}

static json_t *frames_of(const struct runner *runner, uint64_t trace) {
    json_t *frames = json_array();
    for (bool more =
             SQL_FIND(runner->frames, runner->err, sql_int(trace), sql_int(runner->out->brief));
         more; more = sql_next(runner->frames, runner->err))
        json_array_append_new(frames, report_text(sql_column_text(runner->frames, 0), runner->err));
    return frames;
}

static json_t *lines_of(const char *text, struct error *err) {
    json_t *lines = json_array();
    AUTO_FREE char *copy = text && text[0] ? allocate_text(err, "%s", text) : NULL;
    for (char *rest = copy; rest;)
        json_array_append_new(lines, report_text(strsep(&rest, "\x1F"), err));
    return lines;
}

static json_t *value_of(const struct runner *runner, const struct column *column,
                        sqlite3_stmt *stmt, int index) {
    if (column->type == COL_LINES)
        return lines_of(sql_column_text(stmt, index), runner->err);
    if (sqlite3_column_type(stmt, index) == SQLITE_NULL)
        return column->type == COL_FRAMES ? json_array() : json_null();
    if (column_is_text(column))
        return report_text(sql_column_text(stmt, index), runner->err);
    switch (column->type) {
    case COL_FRAMES:
        return frames_of(runner, sql_column_u64(stmt, index));
    case COL_JSON: {
        json_t *value = json_loads(sql_column_text(stmt, index), 0, NULL);
        return value ? value : json_null();
    }
    case COL_PERCENT:
        return json_real(sqlite3_column_double(stmt, index));
    case COL_ID:
        return json_sprintf("0x%" PRIx64, sql_column_u64(stmt, index));
    case COL_BOOL:
        return json_boolean(sqlite3_column_int(stmt, index));
    default:
        return json_integer(sqlite3_column_int64(stmt, index));
    }
}

/* `stmt` gives the columns in order. NULL on failure. */
static json_t *row_of(const struct runner *runner, const struct column *columns,
                      sqlite3_stmt *stmt) {
    json_t *row = json_object();
    for (int i = 0; columns[i].type; i++)
        if ((column_is_data(&columns[i]) || runner->out->format->for_people) &&
            json_object_set_new(row, columns[i].name, value_of(runner, &columns[i], stmt, i)) != 0)
            error_no_memory(runner->err);
    if (!error_is_set(runner->err))
        return row;
    json_decref(row);
    return NULL;
}

static void append_columns(sqlite3_str *sql, const struct column *columns) {
    for (const struct column *column = columns; column->type; column++)
        sqlite3_str_appendf(sql, column->type == COL_PERCENT ? "%sround(\"%w\", 3)" : "%s\"%w\"",
                            column == columns ? "SELECT " : ", ", column->name);
}

static const struct column *sort_column(const struct runner *runner, const struct report *report) {
    return runner->request->sort ? report_sort_column(report, runner->request->sort) : NULL;
}

static int64_t limit_of(const struct runner *runner) {
    if (!runner->request->may_show_more || !runner->out->format->is_page)
        return runner->request->limit;
    return runner->report->tree_order ? PAGE_TREE_ROWS : PAGE_ROWS;
}

static sqlite3_str *rows_sql(const struct runner *runner, const struct report *report) {
    const struct report_request *request = runner->request;
    const struct column *sort = sort_column(runner, report);
    sqlite3_str *order = sqlite3_str_new(NULL), *sql = sqlite3_str_new(NULL);
    if (sort) {
        bool ascends =
            request->direction == NATURAL ? column_is_text(sort) : request->direction == ASCENDING;
        sqlite3_str_appendf(order, "\"%w\" %s NULLS LAST, ", sort->name, ascends ? "ASC" : "DESC");
    }
    sqlite3_str_appendall(order, report->order);
    const char *chosen_by = sqlite3_str_value(order);
    append_columns(sql, report->columns);
    /* The last column counts the rows, so that a slow query need not run again for that. */
    sqlite3_str_appendf(
        sql, ", _rows FROM (SELECT *, %s AS _rows FROM (%s) ORDER BY %s LIMIT %lld) ORDER BY %s",
        report->reads_objects ? "count(*) OVER ()" : "NULL", report->sql, chosen_by,
        limit_of(runner) && !report->limits_itself ? (long long)limit_of(runner) : -1,
        runner->out->is_tree ? report->tree_order : chosen_by);
    sqlite3_free(sqlite3_str_finish(order));
    return sql;
}

/* Takes `text`. Parameters that the query lacks are passed over. */
static sqlite3_stmt *prepare(const struct runner *runner, sqlite3_str *text, const char *argument) {
    char *sql = sqlite3_str_finish(text);
    sqlite3_stmt *stmt = sql ? sql_prepare(runner->db, sql, runner->err) : NULL;
    sqlite3_free(sql);
    if (!stmt) {
        error_no_memory(runner->err);
        return NULL;
    }
    for (int i = 1; i <= sqlite3_bind_parameter_count(stmt); i++) {
        const char *name = sqlite3_bind_parameter_name(stmt, i) + 1, *value = argument;
        for (int filter = 0; filter < FILTER_LIMIT; filter++)
            if (strcmp(name, filter_names[filter]) == 0)
                value = runner->request->filters[filter];
        if (strcmp(name, "file") == 0)
            value = runner->request->file;
        if (strcmp(name, "rows") == 0)
            sqlite3_bind_int64(
                stmt, i,
                runner->request->sort && !runner->report->limits_itself ? 0 : limit_of(runner));
        else if (runner->out && (strcmp(name, "people") == 0 || strcmp(name, "brief") == 0))
            sqlite3_bind_int(stmt, i,
                             name[0] == 'p' ? runner->out->format->for_people : runner->out->brief);
        else
            sqlite3_bind_text(stmt, i, value, -1, SQLITE_STATIC);
    }
    return stmt;
}

static int64_t count_omitted(const struct runner *runner, const struct report *report,
                             const char *argument, int64_t known_rows) {
    int64_t written = (int64_t)runner->out->rows_written;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "SELECT (%s)", report->unlisted_sql ? report->unlisted_sql : "0");
    if (known_rows)
        sqlite3_str_appendf(sql, " + %lld", (long long)(known_rows - written));
    else if (written && !report->limits_itself && written == limit_of(runner))
        sqlite3_str_appendf(sql, " + count(*) - %lld FROM (%s)", (long long)written, report->sql);
    AUTO_STMT sqlite3_stmt *stmt = prepare(runner, sql, argument);
    return stmt && sql_next(stmt, runner->err) ? sqlite3_column_int64(stmt, 0) : 0;
}

/* Each sentence is said once, however many reports have it. NULL if there is nothing to say. */
static json_t *note_on(const struct runner *runner, const struct report *report) {
    if (!report->note_sql || !runner->out->format->for_people)
        return NULL;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "SELECT * FROM (VALUES %s) WHERE column1 NOT NULL", report->note_sql);
    AUTO_STMT sqlite3_stmt *stmt = prepare(runner, sql, NULL);
    json_t *note = NULL;
    while (stmt && sql_next(stmt, runner->err)) {
        json_auto_t *sentence = report_text(sql_column_text(stmt, 0), runner->err), *before = note;
        const char *text = json_string_value(sentence);
        if (!text || json_object_get(runner->said, text) ||
            json_object_set_new(runner->said, text, json_true()) != 0)
            note = json_incref(before);
        else
            note = before ? json_sprintf("%s %s", json_string_value(before), text)
                          : json_incref(sentence);
    }
    return note;
}

bool report_is_present(sqlite3 *db, const struct report *report, struct error *err) {
    int64_t present = 1;
    return !report->present_sql ||
           (sql_read_int(db, report->present_sql, &present, err) && present);
}

static json_t *figures_of(const struct runner *runner, const struct report *report) {
    if (!report->figures || !runner->out->format->is_page)
        return NULL;
    json_t *figures = json_array();
    report->figures(
        &(struct figure_source){runner->db, runner->request->old, runner->request->filters},
        figures, runner->err);
    return figures;
}

static bool run_report(struct runner *runner, const struct chosen_report *chosen) {
    const struct report *report = runner->report = chosen->report;
    const char *argument = chosen->argument;
    struct output *out = runner->out;
    json_auto_t *figures UNUSED = out->figures = figures_of(runner, report);
    out->is_tree = report->tree_order && !sort_column(runner, report);
    AUTO_STMT sqlite3_stmt *rows = prepare(runner, rows_sql(runner, report), argument);
    if (error_is_set(runner->err))
        return false;
    output_begin_table(out, report);
    int64_t known_rows = 0;
    for (; !ferror(out->file) && sql_next(rows, runner->err); out->rows_written++) {
        known_rows = sqlite3_column_int64(rows, sqlite3_column_count(rows) - 1);
        json_auto_t *row = row_of(runner, report->columns, rows);
        if (!row)
            return false;
        out->format->row(out, row);
    }
    if (chosen->is_extra && !out->rows_written)
        return !error_is_set(runner->err);
    int64_t omitted = count_omitted(runner, report, argument, known_rows);
    json_auto_t *note = note_on(runner, report);
    out->note = json_string_value(note);
    const char *remark = NULL, *no_match = report->no_match ? report->no_match : "No rows.";
    if (!out->rows_written)
        remark = report_is_present(runner->db, report, runner->err) ? no_match : report->absent;
    if (!error_is_set(runner->err))
        output_end_table(out, omitted, remark);
    return !error_is_set(runner->err);
}

json_t *report_source(sqlite3 *db, struct error *err) {
    const struct runner *runner =
        &(struct runner){db, &(struct report_request){.count = 0}, .err = err};
    static const struct column columns[] = {
        {"file", COL_TEXT},        {"partial", COL_BOOL},     {"damage", COL_TEXT},
        {"member", COL_TEXT},      {"format", COL_TEXT},      {"version", COL_TEXT},
        {"file_bytes", COL_BYTES}, {"dump_bytes", COL_BYTES}, {"captured_ms", COL_NUMBER},
        {"options", COL_TEXT},     {"labels", COL_JSON},      {COL_END}};
    sqlite3_str *sql = sqlite3_str_new(NULL);
    append_columns(sql, columns);
    sqlite3_str_appendall(sql, " FROM source, (SELECT json_group_object(key, value) AS labels"
                               " FROM (SELECT * FROM label ORDER BY key))");
    AUTO_STMT sqlite3_stmt *stmt = prepare(runner, sql, NULL);
    if (stmt && sql_next(stmt, runner->err))
        return row_of(runner, columns, stmt);
    error_record(runner->err, ERROR_INPUT, "the database is damaged: it names no source");
    return NULL;
}

bool register_object_readers(sqlite3 *db, struct error *err) {
    struct objects *objects = virtual_register(db, err);
    return objects && register_leak_tables(objects, err);
}

/* Before any output. */
static bool get_ready(struct runner *runner) {
    bool has_objects = false;
    for (size_t i = 0; i < runner->request->count && !error_is_set(runner->err); i++) {
        const struct report *report = runner->report = runner->request->chosen[i].report;
        if (report->reads_objects && !has_objects)
            has_objects = register_object_readers(runner->db, runner->err);
        if (!report->refusal_sql || error_is_set(runner->err))
            continue;
        sqlite3_str *sql = sqlite3_str_new(NULL);
        sqlite3_str_appendall(sql, report->refusal_sql);
        AUTO_STMT sqlite3_stmt *refusal = prepare(runner, sql, runner->request->chosen[i].argument);
        if (refusal && sql_next(refusal, runner->err))
            error_record(runner->err, ERROR_INPUT, "%s", sql_column_text(refusal, 0));
    }
    return !error_is_set(runner->err);
}

bool reports_run(sqlite3 *db, const struct report_request *request, struct output *out,
                 struct error *err) {
    if (!register_report_functions(db, err))
        return false;
    /* The overview has room for one frame, and the application's innermost says most. */
    AUTO_STMT sqlite3_stmt *frames = sql_prepare(
        db,
        "SELECT text FROM stack WHERE trace_serial = ? ORDER BY ? AND NOT is_application(class_name), depth",
        err);
    json_auto_t *said = json_object();
    struct runner runner = {db, request, out, frames, .said = said, .err = err};
    json_auto_t *source UNUSED = out->source = frames ? report_source(db, err) : NULL;
    json_auto_t *old_source UNUSED = out->old_source =
        request->old ? report_source(request->old, err) : NULL;
    json_auto_t *held_rows UNUSED = out->held_rows = json_array();
    if (!source || !held_rows || !get_ready(&runner))
        return error_no_memory(err);
    out->filters = request->filters;
    output_begin(out, request->count);
    for (size_t i = 0; i < request->count; i++)
        if (!run_report(&runner, &request->chosen[i]))
            return false;
    output_end(out);
    return true;
}
