#include "report/run.h"

#include <string.h>

#include "report/figures/figures.h"
#include "report/listing.h"
#include "report/results.h"
#include "sql/vtab.h"

enum { PAGE_ROWS = 200, PAGE_TREE_ROWS = 2000 };

struct runner {
    struct workspace *workspace;
    const struct request *request;
    struct output *out;
    struct error *err;
    sqlite3_stmt *frames;
    json_t *said; /* the notes so far, as keys */

    /* The report in hand. */
    const struct report *report;
    const char *argument;
    const struct column *sort;
    int64_t limit;
    struct leaders *leaders; /* that choose its rows in place of the limit, or NULL */
    uint32_t under;
    json_t *listed_note; /* what its listing had to say, or NULL */
};

static void runner_free(struct runner *runner) {
    sqlite3_finalize(runner->frames);
    json_decref(runner->said);
    json_decref(runner->listed_note);
}

static void take_report(struct runner *runner, const struct chosen_report *chosen) {
    const struct request *request = runner->request;
    const struct report *report = runner->report = chosen->report;
    runner->argument = chosen->argument;
    runner->sort = request->sort ? report_sort_column(report, request->sort) : NULL;
    runner->limit = request->limit;
    if (request->is_default_limit && !request->wants_overview && runner->out->format->is_page)
        runner->limit = report->tree_order ? PAGE_TREE_ROWS : PAGE_ROWS;
    runner->out->is_tree = report->tree_order && !runner->sort;
}

/* The summary of a file is one row, which every page has. */
static int64_t offset_of(const struct runner *runner) {
    return runner->report->is_list ? 0 : runner->request->offset;
}

static bool ascends(const struct runner *runner) {
    enum direction direction = runner->request->direction;
    return direction == NATURAL ? column_is_text(runner->sort) : direction == ASCENDING;
}

/* Counts one more frame in the gap that the list ends with. */
static void leave_out(json_t *frames) {
    json_t *last = json_array_get(frames, json_array_size(frames) - 1);
    if (json_is_integer(last))
        json_integer_set(last, json_integer_value(last) + 1);
    else
        json_array_append_new(frames, json_integer(1));
}

/* For people a long stack is cut: a number stands for the frames left out. It keeps its top, and
 * half as many of the application's frames below. The overview has room for one frame, and the
 * application's innermost says most. */
static json_t *frames_of(struct runner *runner, const json_t *trace) {
    const struct output *out = runner->out;
    size_t top = out->format->for_people && out->frames ? out->frames : SIZE_MAX,
           below = out->brief ? 0 : (top + 1) / 2;
    json_t *frames = json_array();
    if (!runner->frames)
        runner->frames = sql_prepare(
            runner->workspace->db,
            "SELECT text, iif(depth >= ?3, tier(class_name), 0) FROM stack WHERE trace_serial = ?1"
            " ORDER BY iif(?2, tier(class_name), 0), depth",
            runner->err);
    for (bool more =
             json_is_integer(trace) &&
             SQL_FIND(runner->frames, runner->err, sql_int((uint64_t)json_integer_value(trace)),
                      sql_int(out->brief), sql_int(min_u64(top, INT32_MAX)));
         more; more = sql_next(runner->frames, runner->err)) {
        bool is_own = !top && below && sqlite3_column_int(runner->frames, 1) == TIER_APPLICATION;
        if (top || is_own)
            json_array_append_new(frames,
                                  report_text(sql_column_text(runner->frames, 0), runner->err));
        else if (!out->brief)
            leave_out(frames);
        below -= is_own;
        top -= top > 0;
    }
    return frames;
}

/* The format gets each column that it shows, in order, and nothing else. */
static void write_row(struct runner *runner, const json_t *given) {
    struct output *out = runner->out;
    json_auto_t *row = json_object();
    for (const struct column *column = runner->report->columns; column->type; column++) {
        if (!column_is_data(column) && !out->format->for_people)
            continue;
        bool is_withheld = column->flags & NEEDS_GRAPH && runner->request->withholds_paths;
        json_t *value = is_withheld ? NULL : json_object_get(given, column->name);
        value = column->type == COL_FRAMES  ? frames_of(runner, value)
                : value                     ? json_incref(value)
                : column->type == COL_LINES ? json_array()
                                            : json_null();
        if (json_object_set_new(row, column->name, value) != 0)
            error_no_memory(runner->err);
    }
    if (!error_is_set(runner->err))
        out->format->row(out, row);
    out->rows_written++;
}

static void bind(const struct runner *runner, sqlite3_stmt *stmt, int index) {
    const struct request *request = runner->request;
    const char *name = sqlite3_bind_parameter_name(stmt, index) + 1, *text = runner->argument;
    bool may_merge_rows = runner->report->limits_itself || !(request->sort || request->offset);
    for (int filter = 0; filter < FILTER_LIMIT; filter++)
        text = strcmp(name, filter_names[filter]) == 0 ? request->filters[filter] : text;
    if (strcmp(name, "rows") == 0)
        sqlite3_bind_int64(stmt, index, may_merge_rows ? runner->limit : 0);
    else if (strcmp(name, "offset") == 0)
        sqlite3_bind_int64(stmt, index, request->offset);
    else if (strcmp(name, "people") == 0)
        sqlite3_bind_int(stmt, index, runner->out->format->for_people);
    else if (strcmp(name, "values") == 0)
        sqlite3_bind_int(stmt, index, request->shows_values);
    else if (strcmp(name, "withheld") == 0)
        sqlite3_bind_int(stmt, index, request->withholds_paths);
    else if (strcmp(name, "brief") == 0)
        sqlite3_bind_int(stmt, index, runner->out->brief);
    else
        sqlite3_bind_text(stmt, index, text, -1, SQLITE_STATIC);
}

/* Takes `sql`, which is SQLite's to free. */
static sqlite3_stmt *prepare(const struct runner *runner, char *sql) {
    sqlite3_stmt *stmt = sql ? sql_prepare(runner->workspace->db, sql, runner->err) : NULL;
    sqlite3_free(sql);
    if (!stmt)
        error_no_memory(runner->err);
    for (int i = 1; i <= sqlite3_bind_parameter_count(stmt); i++)
        bind(runner, stmt, i);
    return stmt;
}

static int64_t read_count(const struct runner *runner, char *sql) {
    AUTO_STMT sqlite3_stmt *stmt = prepare(runner, sql);
    return stmt && sql_next(stmt, runner->err) ? sqlite3_column_int64(stmt, 0) : 0;
}

static char *page_sql(const struct runner *runner) {
    const struct report *report = runner->report;
    sqlite3_str *order = sqlite3_str_new(NULL), *sql = sqlite3_str_new(NULL);
    if (runner->sort)
        sqlite3_str_appendf(order, "\"%w\" %s NULLS LAST, ", runner->sort->name,
                            ascends(runner) ? "ASC" : "DESC");
    sqlite3_str_appendall(order, report->order);
    for (const struct column *column = report->columns; column->type; column++)
        sqlite3_str_appendf(
            sql, column->type == COL_PERCENT ? "%sround(\"%w\", 3) AS \"%w\"" : "%s\"%w\"",
            column == report->columns ? "SELECT " : ", ", column->name, column->name);
    sqlite3_str_appendf(
        sql, " FROM (SELECT * FROM (%s) ORDER BY %s LIMIT %lld OFFSET %lld) ORDER BY %s",
        report->sql, sqlite3_str_value(order),
        runner->limit && !report->limits_itself && !runner->leaders ? (long long)runner->limit : -1,
        report->limits_itself ? 0 : (long long)offset_of(runner),
        runner->out->is_tree ? report->tree_order : sqlite3_str_value(order));
    sqlite3_free(sqlite3_str_finish(order));
    return sqlite3_str_finish(sql);
}

/* Returns how many rows were dropped. The page learns what those held from a figure. */
static int64_t write_leaders(struct runner *runner) {
    struct leaders *leaders = runner->leaders;
    leaders_finish(leaders, runner->err);
    for (size_t i = 0; i < json_array_size(leaders->rows) && !output_has_failed(runner->out); i++)
        write_row(runner, json_array_get(leaders->rows, i));
    if (leaders->dropped)
        json_array_append_new(runner->out->figures, json_pack("{ss sI sO}", "kind", "cut", "first",
                                                              (json_int_t)leaders->first_rows,
                                                              "ranges", leaders->ranges));
    return leaders->dropped;
}

/* These two write one page, and return how many rows there are besides. */
static int64_t write_queried_rows(struct runner *runner) {
    const struct report *report = runner->report;
    AUTO_STMT sqlite3_stmt *rows = prepare(runner, page_sql(runner));
    if (error_is_set(runner->err))
        return 0;
    output_begin_table(runner->out, report);
    while (!output_has_failed(runner->out) && !error_is_set(runner->err) &&
           sql_next(rows, runner->err)) {
        json_auto_t *row = row_of_query(rows, report->columns, runner->err);
        if (runner->leaders)
            leaders_add(runner->leaders, json_incref(row), runner->err);
        else
            write_row(runner, row);
    }
    int64_t written = (int64_t)runner->out->rows_written, omitted = 0;
    if (runner->leaders)
        omitted = write_leaders(runner);
    else if (!report->limits_itself && (offset_of(runner) || (written && written == runner->limit)))
        omitted =
            read_count(runner, sqlite3_mprintf("SELECT count(*) FROM (%s)", report->sql)) - written;
    return omitted + (report->unlisted_sql
                          ? read_count(runner, sqlite3_mprintf("%s", report->unlisted_sql))
                          : 0);
}

static int64_t write_listed_rows(struct runner *runner) {
    struct objects *objects = runner->workspace->objects;
    int64_t offset = offset_of(runner), end = INT64_MAX;
    if (runner->limit && !runner->leaders && runner->limit < INT64_MAX - offset)
        end = offset + runner->limit;
    AUTO_ANALYSIS(analysis, objects);
    struct listing listing = {objects,
                              &analysis,
                              runner->request,
                              runner->report,
                              runner->argument,
                              runner->out->format->for_people,
                              runner->out->brief,
                              json_array(),
                              .first = runner->sort ? 0 : offset,
                              .end = runner->sort ? INT64_MAX : end,
                              .under = runner->report->takes_under ? runner->under : NO_NODE,
                              .sort = runner->sort,
                              .ascends = runner->sort && ascends(runner),
                              .page_end = end,
                              .leaders = runner->leaders};
    if (!runner->report->sql || objects_load(objects))
        runner->report->list(&listing);
    runner->out->has_uncounted_rows = listing.has_uncounted_rows;
    runner->listed_note = listing_note(&listing);
    if (runner->sort)
        listing_sort(&listing, offset);
    json_auto_t *rows = listing.rows;
    if (!objects_ok(objects))
        return error_forward(runner->err, &objects->error);
    output_begin_table(runner->out, runner->report);
    for (size_t i = 0; i < json_array_size(rows) && !output_has_failed(runner->out); i++)
        write_row(runner, json_array_get(rows, i));
    if (runner->leaders)
        write_leaders(runner);
    return listing.total - (int64_t)runner->out->rows_written;
}

/* A page's reader sorts it, so it gets the rows that lead in any column. That takes making them
 * all, which is too slow for the reports that may have a row for each object. */
static bool wants_leaders(const struct runner *runner) {
    const struct request *request = runner->request;
    const struct report *report = runner->report;
    return runner->out->format->is_page && request->is_default_limit && !runner->sort &&
           !request->offset && !report->tree_order && !report->limits_itself &&
           (!report->reads_objects || report->in_page || request->old);
}

static int64_t write_rows(struct runner *runner) {
    const struct report *report = runner->report;
    bool is_listed = !report->sql || (report->takes_under && runner->under) ||
                     (report->needs_list &&
                      report->needs_list(runner->workspace->db, runner->request, runner->err));
    runner->out->has_uncounted_rows = false;
    CLEANUP(leaders_free)
    struct leaders leaders = leaders_new(report->columns, (size_t)runner->limit);
    runner->leaders = wants_leaders(runner) ? &leaders : NULL;
    int64_t omitted = (is_listed ? write_listed_rows : write_queried_rows)(runner);
    runner->leaders = NULL;
    return omitted;
}

/* Each sentence is said once, however many reports have it. NULL if there is nothing to say. */
static json_t *note_of(struct runner *runner) {
    json_t *note = runner->listed_note;
    runner->listed_note = NULL;
    if (!runner->report->note_sql || !runner->out->format->for_people)
        return note;
    AUTO_STMT sqlite3_stmt *stmt =
        prepare(runner, sqlite3_mprintf("SELECT * FROM (VALUES %s) WHERE column1 NOT NULL",
                                        runner->report->note_sql));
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

static json_t *figures_of(const struct runner *runner) {
    const struct request *request = runner->request;
    if (!runner->report->figures || !runner->out->format->is_page ||
        (runner->report->rests_on_paths && request->withholds_paths) ||
        (runner->report->takes_under && runner->under)) /* they draw the whole heap */
        return json_array();
    json_t *figures = json_array();
    runner->report->figures(&(struct figure_source){runner->workspace->db,
                                                    request->old ? request->old->db : NULL,
                                                    runner->workspace, request, runner->report},
                            figures, runner->err);
    return figures;
}

/* Why a report has no rows. */
static const char *remark_on(const struct runner *runner, int64_t omitted) {
    const struct report *report = runner->report;
    if (omitted && runner->request->offset)
        return "No rows from that offset on.";
    if (!report_is_present(runner->workspace->db, report, runner->err))
        return report->absent;
    if (!report->no_match)
        return "No rows.";
    for (enum filter filter = 0; filter < FILTER_LIMIT; filter++)
        if (runner->request->filters[filter] && report_takes_filter(report, filter))
            return "No rows match the filter, which says nothing of the rest.";
    if ((report->rests_on_paths || runner->request->old) &&
        trust_in(runner->workspace, runner->request) != TRUST_ALL)
        return "Nothing was found, but that proves nothing: see the warning above.";
    return report->no_match;
}

static bool run_report(struct runner *runner, const struct chosen_report *chosen) {
    struct output *out = runner->out;
    take_report(runner, chosen);
    if (runner->report->in_text && out->format == &text_format && !runner->sort)
        runner->report = runner->report->in_text(runner->argument);
    json_auto_t *figures UNUSED = out->figures = figures_of(runner);
    int64_t omitted = error_is_set(runner->err) ? 0 : write_rows(runner);
    if (error_is_set(runner->err) || (chosen->is_extra && !out->rows_written))
        return !error_is_set(runner->err);
    json_auto_t *note = note_of(runner);
    out->note = json_string_value(note);
    const char *remark = out->rows_written ? NULL : remark_on(runner, omitted);
    if (!error_is_set(runner->err))
        output_end_table(out, omitted, remark);
    return !error_is_set(runner->err);
}

json_t *report_source(const struct workspace *workspace, struct error *err) {
    static const struct column columns[] = {
        {"file", COL_TEXT},        {"partial", COL_BOOL},     {"damage", COL_TEXT},
        {"member", COL_TEXT},      {"format", COL_TEXT},      {"version", COL_TEXT},
        {"file_bytes", COL_BYTES}, {"dump_bytes", COL_BYTES}, {"captured_ms", COL_NUMBER},
        {"options", COL_TEXT},     {"labels", COL_JSON},      {COL_END}};
    AUTO_STMT sqlite3_stmt *stmt = sql_prepare(
        workspace->db,
        "SELECT file, partial, damage, member, format, version, file_bytes, dump_bytes, captured_ms, options,"
        " (SELECT json_group_object(key, value) FROM (SELECT * FROM label ORDER BY key)) AS labels FROM source",
        err);
    if (stmt && sql_next(stmt, err))
        return json_with(row_of_query(stmt, columns, err),
                         JSON_MEMBERS({"caveats", json_deep_copy(workspace->caveats.list)}));
    error_record(err, ERROR_INPUT, "the database is damaged: it names no source");
    return NULL;
}

static bool find_under(struct runner *runner) {
    struct objects *objects = runner->workspace->objects;
    const char *text = runner->request->under;
    uint64_t id;
    runner->under = objects_load(objects) && id_in_text(text, &id) ? node_of(objects, id) : NO_NODE;
    bool is_garbage = strength_of(objects, runner->under) == REACH_UNREACHABLE;
    if (!objects_ok(objects))
        return error_forward(runner->err, &objects->error);
    if (!runner->under)
        return error_set(runner->err, ERROR_INPUT, "no object has the id %s", text);
    return !is_garbage ||
           error_set(runner->err, ERROR_INPUT, "%s is unreachable, so it retains nothing", text);
}

/* What can fail before there is any output. */
static bool get_ready(struct runner *runner, const struct chosen_report *chosen) {
    struct objects *objects = runner->workspace->objects;
    const struct report *report = chosen->report;
    take_report(runner, chosen);
    if (report->reads_objects && !objects_load(objects))
        return error_forward(runner->err, &objects->error);
    if (report->takes_under && runner->request->under && !find_under(runner))
        return false;
    if ((report->reads_results ||
         (report->figures && runner->out->format->is_page && !runner->request->old)) &&
        !results_refresh(runner->workspace, runner->err))
        return false;
    AUTO_STMT sqlite3_stmt *refusal =
        report->refusal_sql ? prepare(runner, sqlite3_mprintf("%s", report->refusal_sql)) : NULL;
    if (refusal && sql_next(refusal, runner->err))
        error_record(runner->err, ERROR_INPUT, "%s", sql_column_text(refusal, 0));
    if (report->check && !error_is_set(runner->err)) {
        report->check(objects, runner->request, runner->argument);
        error_forward(runner->err, &objects->error);
    }
    return !error_is_set(runner->err);
}

bool reports_run(struct workspace *workspace, const struct request *request, struct output *out,
                 struct error *err) {
    CLEANUP(runner_free)
    struct runner runner = {workspace, request, out, err, .said = json_object()};
    json_auto_t *source UNUSED = out->source = report_source(workspace, err);
    json_auto_t *old_source UNUSED = out->old_source =
        request->old ? report_source(request->old, err) : NULL;
    if (request->old)
        json_object_set_new(source, "caveats",
                            caveats_of_both(&request->old->caveats, &workspace->caveats));
    out->shows_caveats = true;
    json_auto_t *held_rows UNUSED = out->held_rows = json_array();
    for (size_t i = 0; i < request->count && !error_is_set(err); i++)
        get_ready(&runner, &request->chosen[i]);
    if (error_is_set(err))
        return false;
    out->filters = request->filters;
    out->offset = request->offset;
    output_begin(out, request->count);
    for (size_t i = 0; i < request->count; i++)
        if (!run_report(&runner, &request->chosen[i]))
            return false;
    output_end(out);
    return true;
}

static void keep_row(struct output *out, json_t *row) {
    json_array_append(out->held_rows, row);
}

json_t *report_rows_of(struct workspace *workspace, const struct request *request, bool for_people,
                       struct error *err) {
    json_auto_t *rows = json_array();
    struct output out = {&(struct output_format){.for_people = for_people, .row = keep_row},
                         .held_rows = rows};
    CLEANUP(runner_free) struct runner runner = {workspace, request, &out, err};
    if (get_ready(&runner, request->chosen))
        write_rows(&runner);
    return error_is_set(err) ? NULL : json_incref(rows);
}
