#include "report/run.h"

#include "base/units.h"
#include "report/figures/figures.h"
#include "report/listing.h"
#include "report/results.h"
#include "report/runner.h"
#include "report/stacks.h"
#include "report/time_text.h"
#include "sql/vtab.h"

enum { PAGE_ROWS = 200, PAGE_TREE_ROWS = 2000 };

static void runner_free(struct runner *runner) {
    sqlite3_finalize(runner->frames);
    json_decref(runner->said);
    json_decref(runner->listed_note);
}

/* A list is one row about the file. Among other reports it heads them, whatever they are asked. */
static void take_report(struct runner *runner, const struct chosen_report *chosen) {
    const struct request *request = runner->request;
    const struct report *report = chosen->report;
    if (report->variant)
        report = report->variant(runner->workspace, request, chosen->argument, runner->err);
    runner->report = report;
    runner->argument = chosen->argument;
    runner->match = report->is_list && request->count > 1 ? NULL : request->match;
    runner->sort = request->sort ? report_sort_column(report, request->sort) : NULL;
    runner->ascends =
        runner->sort && (request->direction == NATURAL ? column_is_text(runner->sort)
                                                       : request->direction == ASCENDING);
    if (!runner->sort && runner->match && report->tree_order) /* some rows are no tree */
        runner->sort = &report->columns[0];
    runner->offset = report->is_list ? 0 : request->offset;
    runner->limit = request->limit;
    if (request->is_default_limit && !request->wants_overview && runner->out->format->is_page)
        runner->limit = report->tree_order ? PAGE_TREE_ROWS : PAGE_ROWS;
    if (request->is_default_limit && !runner->sort && report->usual_rows)
        runner->limit = report->usual_rows;
    runner->out->is_tree = report->tree_order && !runner->sort;
    runner->out->match = runner->match;
}

/* Takes both, and accepts NULL for either. */
static json_t *followed_by(json_t *text, json_t *sentence) {
    if (!text || !sentence)
        return text ? text : sentence;
    json_auto_t *first = text, *second = sentence;
    return json_sprintf("%s %s", json_string_value(first), json_string_value(second));
}

static json_t *note_on_match(const struct runner *runner, int64_t omitted) {
    int64_t matched = (int64_t)runner->out->rows_written + omitted;
    if (!runner->match || !matched || runner->report->is_list)
        return NULL;
    json_auto_t *words = report_text(runner->match, runner->err);
    return json_sprintf("Rows that match \"%s\": %s of %s.", json_string_value(words),
                        units_count(matched).text, units_count(matched + runner->unmatched).text);
}

static json_t *range_in_words(const struct workspace *workspace) {
    const struct scoped *scoped = &workspace->scoped;
    return scoped->step_ms ? json_sprintf("%s to %s", seconds_text(scoped->from_ms).text,
                                          seconds_text(scoped->until_ms).text)
                           : json_string("all");
}

/* A summary has the range among its rows. */
static json_t *note_on_range(const struct runner *runner) {
    const struct workspace *old = runner->request->old;
    if (!request_has_range(runner->request) || runner->out->tables_begun > 1 ||
        runner->report->is_list)
        return NULL;
    json_auto_t *range = range_in_words(runner->workspace),
                *old_range = old ? range_in_words(old) : NULL;
    return old ? json_sprintf("This compares %s of the old recording with %s of the new.",
                              json_string_value(old_range), json_string_value(range))
               : json_sprintf("This is only %s of the recording.", json_string_value(range));
}

/* Each sentence is said once, however many reports have it. NULL if there is nothing to say. */
static json_t *note_of(struct runner *runner, int64_t omitted) {
    static const char cut[] = "Where a value has \"…\", only what it shows was searched.";
    json_t *note = followed_by(followed_by(note_on_range(runner), note_on_match(runner, omitted)),
                               json_string(runner->has_cut_values ? cut : NULL));
    note = followed_by(note, runner->listed_note);
    runner->listed_note = NULL;
    if (!runner->report->note_sql || !runner->out->format->for_people ||
        (!runner->out->rows_written &&
         !report_is_present(runner->workspace->db, runner->report, runner->err)))
        return note;
    AUTO_STMT sqlite3_stmt *stmt = prepare_report_sql(
        runner, sqlite3_mprintf("SELECT * FROM (VALUES %s) WHERE column1 NOT NULL",
                                runner->report->note_sql));
    while (stmt && sql_next(stmt, runner->err)) {
        json_auto_t *sentence = report_text(sql_column_text(stmt, 0), runner->err);
        const char *text = json_string_value(sentence);
        if (text && !json_object_get(runner->said, text) &&
            json_object_set_new(runner->said, text, json_true()) == 0)
            note = followed_by(note, json_incref(sentence));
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
    runner->report->figures(
        &(struct figure_source){runner->workspace->db, request->old ? request->old->db : NULL,
                                runner->workspace, request, runner->report, runner->argument},
        figures, runner->err);
    return figures;
}

/* Why a report has no rows. */
static const char *remark_on(const struct runner *runner, const struct chosen_report *chosen,
                             int64_t omitted) {
    const struct report *report = runner->report;
    if (omitted && runner->request->offset)
        return "No rows from that offset on.";
    if (!report_is_present(runner->workspace->db, report, runner->err))
        return chosen->is_in_file ? "Nothing of this kind was recorded in that range of time."
                                  : report->absent;
    if (runner->listed_remark)
        return runner->listed_remark;
    if (runner->match)
        return "No rows have all the words of --match, which says nothing of the rest.";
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
    if (runner->report->in_text && out->format == &text_format && !runner->sort && !runner->match)
        runner->report = runner->report->in_text(runner->argument);
    json_auto_t *figures UNUSED = out->figures = figures_of(runner);
    int64_t omitted = error_is_set(runner->err) ? 0 : write_rows(runner);
    if (error_is_set(runner->err) || (chosen->is_extra && !out->rows_written))
        return !error_is_set(runner->err);
    json_auto_t *note = note_of(runner, omitted);
    out->note = json_string_value(note);
    const char *remark = out->rows_written ? NULL : remark_on(runner, chosen, omitted);
    if (!error_is_set(runner->err))
        output_end_table(out, omitted, remark);
    return !error_is_set(runner->err);
}

/* Those of the request's scope come last. */
static json_t *caveats_in_scope(const struct workspace *workspace) {
    json_t *list = json_deep_copy(workspace->caveats.list);
    json_array_extend(list, workspace->scoped.caveats);
    return list;
}

static json_t *with_range(json_t *source, const struct scoped *scoped) {
    if (scoped->step_ms)
        json_object_set_new(source, "range",
                            JSON_OBJECT({"from_ms", json_integer(scoped->from_ms)},
                                        {"until_ms", json_integer(scoped->until_ms)},
                                        {"step_ms", json_integer(scoped->step_ms)}));
    return source;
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
        return json_with(with_range(row_of_query(stmt, columns, err), &workspace->scoped),
                         JSON_MEMBERS({"caveats", caveats_in_scope(workspace)}));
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
    if (error_is_set(runner->err))
        return false;
    if (report->reads_objects && !objects_load(objects))
        return error_forward(runner->err, &objects->error);
    if (report->takes_under && runner->request->under && !find_under(runner))
        return false;
    if ((report->reads_results ||
         (report->figures && runner->out->format->is_page && !runner->request->old)) &&
        !results_refresh(runner->workspace, runner->err))
        return false;
    AUTO_STMT sqlite3_stmt *refusal =
        report->refusal_sql ? prepare_report_sql(runner, sqlite3_mprintf("%s", report->refusal_sql))
                            : NULL;
    if (refusal && sql_next(refusal, runner->err))
        error_record(runner->err, ERROR_INPUT, "%s", sql_column_text(refusal, 0));
    if (report->check && !error_is_set(runner->err)) {
        report->check(objects, runner->request, runner->argument);
        error_forward(runner->err, &objects->error);
    }
    return !error_is_set(runner->err);
}

static bool shows_sites(sqlite3 *db, const struct request *request, struct error *err) {
    for (size_t i = 0; i < request->count; i++) {
        const char *name = request->chosen[i].report->name;
        bool is_tree = strcmp(name, "call-tree") == 0;
        enum weight weight = is_tree ? weight_chosen(db, request->calls.weight, err) : WEIGHTS;
        if (strcmp(name, "sites") == 0 || weight == WEIGHT_LIVE || weight == WEIGHT_ALLOCATED)
            return true;
    }
    return false;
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
                            caveats_of_both(json_object_get(old_source, "caveats"),
                                            json_object_get(source, "caveats")));
    out->shows_caveats = true;
    out->shows_sites = shows_sites(workspace->db, request, err);
    json_auto_t *held_rows UNUSED = out->held_rows = json_array();
    for (size_t i = 0; i < request->count && !error_is_set(err); i++)
        get_ready(&runner, &request->chosen[i]);
    if (error_is_set(err))
        return false;
    out->filters = request->filters;
    out->match = request->match;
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
