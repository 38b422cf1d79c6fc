#include "report/request.h"

#include <string.h>

#include "report/output/output.h"
#include "report/stacks.h"
#include "report/time_text.h"
#include "sql/vtab.h"

#define NOT_QUICK "--%s%s needs a full import, so it cannot be --quick"

static void list_sort_columns(const struct report *report, char *names, size_t size) {
    for (const struct column *column = report->columns; column->type; column++) {
        char entry[64];
        snprintf(entry, sizeof entry, " %s,", column->name);
        if (report_sort_column(report, column->name) && !strstr(names, entry))
            strncat(names, entry, size - strlen(names) - 1);
    }
}

/* With --quick, a column that needs the graph would be ignored in silence. */
static bool check_sort(const struct request *request, struct error *err) {
    char names[1024] = "";
    bool is_known = false;
    for (size_t i = 0; i < (request->count ? request->count : request->set->count); i++) {
        const struct report *report =
            request->count ? request->chosen[i].report : request->set->reports[i];
        const struct column *column = report_sort_column(report, request->sort);
        if (column && (!request->is_quick || (report->is_quick && !(column->flags & NEEDS_GRAPH))))
            return true;
        is_known |= column != NULL;
        list_sort_columns(report, names, sizeof names);
    }
    if (is_known)
        return error_set(err, ERROR_INPUT, NOT_QUICK, "sort ", request->sort);
    if (!names[0])
        return error_set(err, ERROR_INPUT, "--sort needs a report with rows");
    return error_set(err, ERROR_INPUT, "cannot sort by '%s'; the columns are%.*s", request->sort,
                     (int)strlen(names) - 1, names);
}

static bool check_filter(const struct request *request, enum filter filter, struct error *err) {
    bool is_taken = !request->count;
    for (size_t i = 0; i < request->count; i++)
        is_taken |= report_takes_filter(request->chosen[i].report, filter);
    if (!is_taken)
        return error_set(err, ERROR_INPUT, "--%s does not apply to --%s", filter_names[filter],
                         request->chosen[0].report->name);
    return !request->is_quick || filter == FILTER_CLASS ||
           error_set(err, ERROR_INPUT, NOT_QUICK, "", filter_names[filter]);
}

/* With NULL, whether there is no filter. */
static bool takes_filters(const struct request *request, const struct report *report) {
    for (enum filter filter = 0; filter < FILTER_LIMIT; filter++)
        if (request->filters[filter] && !(report && report_takes_filter(report, filter)))
            return false;
    return !request->under || (report && report->takes_under);
}

static bool check_under(const struct request *request, struct error *err) {
    uint64_t id;
    if (!id_in_text(request->under, &id))
        return error_set(err, ERROR_INPUT, "--under takes an object's id, not '%s'",
                         request->under);
    if (request->is_quick)
        return error_set(err, ERROR_INPUT, NOT_QUICK, "", "under");
    for (size_t i = 0; i < (request->count ? request->count : request->set->count); i++)
        if (request->count ? request->chosen[i].report->takes_under
                           : takes_filters(request, request->set->reports[i]))
            return true;
    return request->count
               ? error_set(err, ERROR_INPUT, "--under does not apply to --%s",
                           request->chosen[0].report->name)
               : error_set(err, ERROR_INPUT, "no report takes both --under and that filter");
}

static bool check_goes_with(const struct request *request, const char *flag, const char *report,
                            struct error *err) {
    for (size_t i = 0; i < request->count; i++)
        if (strcmp(request->chosen[i].report->name, report) == 0)
            return true;
    return error_set(err, ERROR_INPUT, "--%s applies only to --%s", flag, report);
}

static bool check_tree_choice(const struct request *request, struct error *err) {
    struct tree_choice calls = request->calls;
    const char *flag = calls.weight         ? "weight"
                       : calls.focus        ? "focus"
                       : calls.is_inverted  ? "inverted"
                       : calls.is_by_thread ? "by-thread"
                                            : NULL;
    if (flag && !check_goes_with(request, flag, "call-tree", err))
        return false;
    return !calls.weight || weight_named(calls.weight) != WEIGHTS ||
           error_set(err, ERROR_INPUT, "--weight takes " WEIGHT_NAMES ", not '%s'", calls.weight);
}

static bool check_values(const struct request *request, struct error *err) {
    for (size_t i = 0; i < request->count; i++)
        if (request->chosen[i].report->takes_values)
            return true;
    return error_set(err, ERROR_INPUT,
                     "--values applies only to --locals, --stack, --retains, --retained-by, "
                     "--referrers and --search");
}

/* A report that a range does not narrow would seem to be about it. */
static bool check_scope(const struct request *request, struct error *err) {
    bool takes_native = !request->count;
    for (size_t i = 0; i < request->count; i++) {
        const struct report *report = request->chosen[i].report;
        takes_native |= report->takes_native;
        if (request_has_range(request) && !report->takes_range)
            return error_set(err, ERROR_INPUT, "--from and --until do not apply to --%s: %s",
                             report->name,
                             strcmp(report->name, "times") == 0 ? NO_TIMES_OF_CALLS
                                                                : "what it shows has no time");
    }
    if (request->scope.shows_native && !takes_native)
        return error_set(err, ERROR_INPUT, "--native does not apply to --%s, only to CPU samples",
                         request->chosen[0].report->name);
    if (request->is_quick && (request_has_range(request) || request->scope.shows_native))
        return error_set(err, ERROR_INPUT, NOT_QUICK, "",
                         request->scope.from    ? "from"
                         : request->scope.until ? "until"
                                                : "native");
    if (request->under && request_has_range(request))
        return error_set(err, ERROR_INPUT,
                         "--under is about a heap dump, which --from and --until do not narrow");
    return scope_check(request->scope, "", err) && scope_check(request->old_scope, "old-", err);
}

static bool check_step(const struct request *request, struct error *err) {
    double ms;
    return check_goes_with(request, "step", "timeline", err) &&
           ((parse_duration(request->step, &ms) && ms > 0) ||
            error_set(err, ERROR_INPUT, "--step takes a time such as 250ms or 2s, not '%s'",
                      request->step));
}

bool request_check(const struct request *request, struct error *err) {
    if (!check_tree_choice(request, err) || !check_scope(request, err) ||
        (request->step && !check_step(request, err)))
        return false;
    if ((request->group_by && !check_goes_with(request, "group-by", "instances", err)) ||
        (request->shows_values && !check_values(request, err)))
        return false;
    for (size_t i = 0; i < request->count; i++)
        if (request->is_quick && !request->chosen[i].report->is_quick)
            return error_set(err, ERROR_INPUT, NOT_QUICK, "", request->chosen[i].report->name);
    for (enum filter filter = 0; filter < FILTER_LIMIT; filter++)
        if (request->filters[filter] && !check_filter(request, filter, err))
            return false;
    return (!request->under || check_under(request, err)) &&
           (!request->sort || check_sort(request, err));
}

static bool is_urgent(sqlite3 *db, const struct report *report, struct error *err) {
    int64_t urgent = 0;
    return report->urgent_sql && sql_read_int(db, report->urgent_sql, &urgent, err) && urgent;
}

static void choose_suitable(struct request *request, sqlite3 *db, struct output *out,
                            struct error *err) {
    bool is_page = out->format->is_page, overview = request->wants_overview &&
                                                    takes_filters(request, NULL) &&
                                                    !request->match && !is_page;
    out->brief =
        overview && out->format == &text_format && !request->old; /* to fit on one screen */
    for (size_t i = 0; i < request->set->count; i++) {
        const struct report *report = request->set->reports[i];
        bool is_extra = report->in_page && is_page, urgent = is_urgent(db, report, err);
        bool suits =
            !(report->rests_on_paths && request->withholds_paths && out->format->for_people) &&
            !(report->yields_to_problems && out->brief) && !report->argument &&
            (!report->reads_objects || is_extra || urgent || request->old) &&
            (report->in_overview || urgent || !overview) &&
            (report->is_quick || !request->is_quick) &&
            (report->takes_range || !request_has_range(request)) &&
            (!report->usual_rows || is_page) && takes_filters(request, report);
        if (request->under ? suits : i == 0 || (suits && report_is_present(db, report, err)))
            request->chosen[request->count++] = (struct chosen_report){report, NULL, is_extra};
    }
    if (!out->brief)
        return;
    out->frames = 1;
    if (request->is_default_limit && request->count > 2)
        request->limit /= (int64_t)request->count - 1;
}

static bool is_chosen(const struct request *request, const struct report *report) {
    for (size_t i = 0; i < request->count; i++)
        if (request->chosen[i].report == report)
            return true;
    return false;
}

bool request_complete(struct request *request, sqlite3 *db, struct output *out, struct error *err) {
    if (!request->count)
        choose_suitable(request, db, out, err);
    for (size_t i = 0; i < request->count && out->format->names_tables; i++) {
        const struct report *report = request->chosen[i].report;
        for (size_t c = 0; c < COUNT_OF(report->companions) && report->companions[c]; c++)
            if (!is_chosen(request, report->companions[c]) &&
                report_is_present(db, report->companions[c], err))
                request_choose(request, report->companions[c], NULL);
    }
    return !error_is_set(err);
}
