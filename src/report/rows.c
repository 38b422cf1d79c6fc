/* Chooses one page of a report's rows, from its query or its listing, and writes them. */
#include "report/listing.h"
#include "report/runner.h"

enum { MAX_SKIPPED_ROWS = 10000 }; /* that a sorted listing holds in order to reach its page */

/* A native frame is nobody's application. */
#define FRAME_TIER " tier(iif(class_name = '<' || source_file || '>', '', class_name)) "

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
        runner->frames = sql_prepare(runner->workspace->db,
                                     "SELECT text, iif(depth >= ?3," FRAME_TIER
                                     ", 0) FROM stack WHERE trace_serial = ?1"
                                     " ORDER BY iif(?2," FRAME_TIER ", 0), depth",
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

/* The page learns what the dropped rows held from a figure. */
static void write_leaders(struct runner *runner) {
    struct leaders *leaders = runner->leaders;
    leaders_finish(leaders, runner->err);
    for (size_t i = 0; i < json_array_size(leaders->rows) && !output_has_failed(runner->out); i++)
        write_row(runner, json_array_get(leaders->rows, i));
    if (leaders->dropped)
        json_array_append_new(runner->out->figures, json_pack("{ss sI sO}", "kind", "cut", "first",
                                                              (json_int_t)leaders->first_rows,
                                                              "ranges", leaders->ranges));
}

/* The offset plus the limit. */
static int64_t page_end_of(const struct runner *runner) {
    bool has_end = runner->limit && !runner->leaders && runner->limit < INT64_MAX - runner->offset;
    return has_end ? runner->offset + runner->limit : INT64_MAX;
}

/* Writes the rows from `first` to `end` of those that pass `match`, and returns how many do. */
static int64_t write_results(struct runner *runner, sqlite3_stmt *rows, struct match *match,
                             int64_t first, int64_t end) {
    const struct column *columns = runner->report->columns;
    int64_t count = 0;
    while (!output_has_failed(runner->out) && !error_is_set(runner->err) &&
           sql_next(rows, runner->err)) {
        json_auto_t *row = row_of_query(rows, columns, runner->err);
        if ((match && !match_row(match, columns, row, runner->err)) || count++ < first ||
            count > end)
            continue;
        if (runner->leaders)
            leaders_add(runner->leaders, json_incref(row), runner->err);
        else
            write_row(runner, row);
    }
    return count;
}

/* These two write one page, and return how many rows there are besides. `match` may be NULL. */
static int64_t write_queried_rows(struct runner *runner, struct match *match) {
    const struct report *report = runner->report;
    bool is_paged = !match && !runner->leaders;
    AUTO_STMT sqlite3_stmt *rows = prepare_report_sql(runner, rows_sql(runner, is_paged));
    if (error_is_set(runner->err))
        return 0;
    output_begin_table(runner->out, report);
    int64_t total = match ? write_results(runner, rows, match, runner->offset, page_end_of(runner))
                          : write_results(runner, rows, NULL, 0, INT64_MAX);
    if (runner->leaders)
        write_leaders(runner);
    if (is_paged && (runner->offset || (total && total == runner->limit)))
        total =
            read_report_count(runner, sqlite3_mprintf("SELECT count(*) FROM (%s)", report->sql));
    if (report->unlisted_sql)
        total += read_report_count(runner, sqlite3_mprintf("%s", report->unlisted_sql));
    return total - (int64_t)runner->out->rows_written;
}

/* Lets go of each row at once, since text and HTML hold copies until the table ends. */
static void write_listing(struct listing *listing) {
    struct runner *runner = listing->writer;
    if (!listing->has_written)
        output_begin_table(runner->out, runner->report);
    listing->has_written = true;
    for (size_t i = 0; i < json_array_size(listing->rows) && !output_has_failed(runner->out); i++) {
        write_row(runner, json_array_get(listing->rows, i));
        json_array_set_new(listing->rows, i, json_null());
    }
    json_array_clear(listing->rows);
}

static int64_t write_listed_rows(struct runner *runner, struct match *match) {
    struct objects *objects = runner->workspace->objects;
    int64_t end = page_end_of(runner);
    bool makes_all = runner->sort || match;
    bool streams = !runner->sort && !runner->out->format->for_people;
    AUTO_ANALYSIS(analysis, objects);
    struct listing listing = {objects,
                              &analysis,
                              runner->request,
                              runner->report,
                              runner->argument,
                              runner->out->format->for_people,
                              runner->out->brief,
                              json_array(),
                              .first = makes_all ? 0 : runner->offset,
                              .end = makes_all ? INT64_MAX : end,
                              .sort = runner->sort,
                              .ascends = runner->ascends,
                              .page_end = match ? INT64_MAX : end,
                              .leaders = runner->leaders,
                              .match = match,
                              .kept_first = runner->offset,
                              .kept_end = end,
                              .workspace = runner->workspace,
                              .is_text = runner->out->format == &text_format,
                              .under = runner->report->takes_under ? runner->under : NO_NODE,
                              .write_early = streams ? write_listing : NULL,
                              .writer = runner};
    CLEANUP(map_free) struct map places = {0};
    bool can_list = !runner->report->sql || objects_load(objects);
    if (can_list && runner->sort && runner->offset > MAX_SKIPPED_ROWS) {
        listing_find_page(&listing, &places);
        listing.only_places = &places;
    }
    if (can_list)
        runner->report->list(&listing);
    runner->out->has_uncounted_rows = listing.has_uncounted_rows;
    runner->listed_note = listing_note(&listing);
    runner->listed_remark = listing.remark;
    if (runner->sort)
        listing_sort(&listing, listing.only_places ? 0 : runner->offset);
    if (objects_ok(objects))
        write_listing(&listing);
    json_decref(listing.rows);
    if (!objects_ok(objects))
        return error_forward(runner->err, &objects->error);
    if (runner->leaders)
        write_leaders(runner);
    return listing.total - listing.unmatched - (int64_t)runner->out->rows_written;
}

/* A page's reader sorts it, so it gets the rows that lead in any column. That takes making them
 * all, which is too slow for the reports that may have a row for each object. */
static bool wants_leaders(const struct runner *runner) {
    const struct request *request = runner->request;
    const struct report *report = runner->report;
    return runner->out->format->is_page && request->is_default_limit && !runner->sort &&
           !request->offset && !report->tree_order &&
           (!report->reads_objects || report->in_page || request->old);
}

static bool is_listed(const struct runner *runner) {
    const struct report *report = runner->report;
    if (!report->sql || (report->takes_under && runner->under))
        return true;
    struct request asked = *runner->request;
    if (runner->match) { /* it needs every row, in order */
        asked.limit = 0;
        asked.sort = runner->sort ? runner->sort->name : NULL;
    }
    return report->needs_list && report->needs_list(runner->workspace->db, &asked, runner->err);
}

int64_t write_rows(struct runner *runner) {
    const struct request *request = runner->request;
    CLEANUP(match_free)
    struct match match = {runner->workspace->db,
                          (request->withholds_paths ? NEEDS_GRAPH : 0) |
                              (request->hides_values ? IS_VALUE : 0),
                          runner->workspace->objects};
    if (runner->match && !match_start(&match, runner->match, runner->err))
        return 0;
    runner->out->has_uncounted_rows = false;
    runner->listed_remark = NULL;
    CLEANUP(leaders_free)
    struct leaders leaders = leaders_new(runner->report->columns, (size_t)runner->limit);
    runner->leaders = wants_leaders(runner) ? &leaders : NULL;
    int64_t omitted = (is_listed(runner) ? write_listed_rows : write_queried_rows)(
        runner, runner->match ? &match : NULL);
    runner->leaders = NULL;
    runner->unmatched = match.rejected;
    runner->has_cut_values = match.has_cut_values;
    return omitted;
}
