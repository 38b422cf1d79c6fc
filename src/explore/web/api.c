#include "explore/web/api.h"

#include "report/listing.h"
#include "report/reports/reports.h"

enum { MOST_VIEW_ROWS = 20000 }; /* a view is built in memory */

struct loan {
    struct desks *desks;
    struct desk *desk; /* NULL if the loan failed */
};

static void end_loan(struct loan *loan) {
    desks_return(loan->desks, loan->desk);
}
#define AUTO_LOAN CLEANUP(end_loan)

static struct loan borrow(struct site *site, bool with_old, const atomic_bool *cancelled,
                          struct error *err) {
    struct desks *desks = site_await(site, cancelled, err);
    return (struct loan){desks, desks ? desks_borrow(desks, with_old, cancelled, err) : NULL};
}

/* Makes the request as the question's own tool would, and borrows a desk for it. */
static struct loan prepare(struct site *site, struct question *question, struct request *request,
                           const atomic_bool *cancelled, struct error *err) {
    bool is_diff = question->set == &diff_reports;
    if (is_diff && !site->old_file)
        error_record(err, ERROR_INPUT, "there is nothing to compare with; run hprof-serve OLD NEW");
    if (!question->set && !question->sql)
        error_record(err, ERROR_INPUT, "give the SQL as sql=, or as the body of a POST");
    if (error_is_set(err) || !question_request(question, request, err))
        return (struct loan){0};
    struct loan loan = borrow(site, is_diff, cancelled, err);
    request->cancelled = cancelled;
    request->limits_memory = true;
    request->old = is_diff && loan.desk ? loan.desk->old : NULL;
    if (question->set == &file_reports) {
        request->file = site->is_stream ? NULL : site->file;
        request->file_flags = site->file_flags;
    }
    return loan;
}

bool api_rows(struct site *site, struct question *question, struct output *out,
              const atomic_bool *cancelled, struct error *err) {
    struct request request;
    AUTO_LOAN struct loan loan = prepare(site, question, &request, cancelled, err);
    return loan.desk && workspace_run(loan.desk->workspace, &request, out, err);
}

static bool has_more_rows(const json_t *view) {
    const json_t *tables = json_object_get(view, "tables");
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *table = json_array_get(tables, i);
        if (json_array_size(json_object_get(table, "rows")) >= MOST_VIEW_ROWS &&
            json_integer_value(json_object_get(table, "omitted")) >
                json_integer_value(json_object_get(table, "offset")))
            return true;
    }
    return false;
}

static json_t *command_of(const struct site *site, const struct question *question) {
    const char *files[] = {site->old_file, site->is_stream ? "-" : site->file, NULL};
    return question_command(question, files + (question->set != &diff_reports), site->file_flags);
}

json_t *api_view(struct site *site, struct question *question, enum view_style style,
                 const atomic_bool *cancelled, struct error *err) {
    struct request request;
    AUTO_LOAN struct loan loan = prepare(site, question, &request, cancelled, err);
    if (!loan.desk)
        return NULL;
    bool wants_too_many = !request.limit || request.limit > MOST_VIEW_ROWS;
    if (wants_too_many)
        request.limit = MOST_VIEW_ROWS;
    json_auto_t *view = view_of(loan.desk->workspace, &request, style, err);
    if (view && wants_too_many && has_more_rows(view))
        error_record(err, ERROR_INPUT,
                     "a view holds at most %d rows; page through them with top and offset",
                     MOST_VIEW_ROWS);
    if (error_is_set(err))
        return NULL;
    json_array_extend(json_object_get(view, "warnings"), loan.desk->warnings);
    return json_with(json_incref(view), JSON_MEMBERS({"command", command_of(site, question)}));
}

static json_t *about_report(const struct report *report, bool is_present) {
    json_t *filters = json_array();
    for (enum filter filter = 0; filter < FILTER_LIMIT; filter++)
        if (report_takes_filter(report, filter))
            json_array_append_new(filters, json_string(filter_names[filter]));
    return JSON_OBJECT(
        {"name", json_string(report->name)}, {"title", json_string(report->title)},
        {"help", json_string(report->help)}, {"argument", json_string(report->argument)},
        {"filters", filters}, {"takes_under", json_boolean(report->takes_under)},
        {"takes_range", json_boolean(report->takes_range)},
        {"takes_native", json_boolean(report->takes_native)},
        {"has_figures", json_boolean(report->figures)}, {"is_present", json_boolean(is_present)},
        {"columns", view_columns(report, VIEW_PEOPLE)});
}

static json_t *about_set(const struct report_set *set, const struct desk *desk, struct error *err) {
    struct request request = {.old = set == &diff_reports ? desk->old : NULL};
    json_t *list = json_array();
    for (size_t i = 0; i < set->count; i++) {
        bool is_present = (set != &diff_reports || desk->old) &&
                          workspace_has(desk->workspace, &request, set->reports[i], err);
        json_array_append_new(list, about_report(set->reports[i], is_present));
    }
    return list;
}

json_t *api_about(struct site *site, const atomic_bool *cancelled, struct error *err) {
    AUTO_LOAN struct loan loan = borrow(site, site->old_file != NULL, cancelled, err);
    json_auto_t *about =
        !loan.desk ? NULL
                   : JSON_OBJECT({"version", json_string(TOOLKIT_VERSION)},
                                 {"reports", about_set(&file_reports, loan.desk, err)},
                                 {"diff_reports", about_set(&diff_reports, loan.desk, err)});
    return error_is_set(err) ? NULL : json_incref(about);
}
