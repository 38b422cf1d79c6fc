#include "cli/choose.h"

#include <string.h>

#include "cli/cli.h"
#include "report/reports/heap.h"

enum { DEFAULT_ROWS = 20 };
#define TOP_HELP "rows of each report (default 20, or 200 in HTML; 0 for all)"

void add_report_flags(struct command *command, struct report_flags *flags) {
    bool is_of_one_file = flags->set.reports == file_reports.reports;
    command_add(command, (struct flag){
                             .help = "Reports (with none, the quick ones that there is data for)"});
    for (size_t i = 0; i < flags->set.count; i++)
        command_add(command,
                    (struct flag){flags->set.reports[i]->name, flags->set.reports[i]->argument,
                                  flags->set.reports[i]->help, &flags->reports[i],
                                  .once = flags->set.reports[i]->argument != NULL});
    const struct flag table[] = {
        {.help = "Rows (a PATTERN matches anywhere in a name, or all of it if it has * or ?)"},
        {"top", "N",
         is_of_one_file ? TOP_HELP "; with no report named, a one-screen overview" : TOP_HELP,
         &flags->top, .is_argument = is_digits},
        {"sort", "COLUMN", "order by a JSON key; :asc or :desc may follow", &flags->sort},
        {"class", "PATTERN", "only these classes", &flags->filters[FILTER_CLASS], .once = true},
        {"method", "PATTERN", "only these methods, or the stacks that have them",
         &flags->filters[FILTER_METHOD], .once = true},
        {"thread", "PATTERN", "only these threads", &flags->filters[FILTER_THREAD], .once = true},
        {"quick", NULL,
         "--histogram straight from a dump: one pass, little memory, no database, no "
         "retained sizes",
         &flags->quick},
    };
    /* The last two are for one file. */
    for (size_t i = 0; i < COUNT_OF(table) - (is_of_one_file ? 0 : 2); i++)
        command_add(command, table[i]);
}

static void choose(struct report_request *request, const struct report *report,
                   const char *argument) {
    request->chosen[request->count].report = report;
    request->chosen[request->count++].argument = argument;
}

static bool strip_suffix(char *text, const char *suffix) {
    char *colon = strrchr(text, ':');
    if (!colon || strcmp(colon, suffix) != 0)
        return false;
    *colon = '\0';
    return true;
}

enum direction take_direction(char *column) {
    return strip_suffix(column, ":asc")    ? ASCENDING
           : strip_suffix(column, ":desc") ? DESCENDING
                                           : NATURAL;
}

int64_t row_limit(const char *top) {
    return top && top[0] ? flag_number("top", top, 0, INT64_MAX) : DEFAULT_ROWS;
}

static void list_sort_columns(const struct report *report, char *names, size_t size) {
    for (const struct column *column = report->columns; column->type; column++) {
        char entry[64];
        snprintf(entry, sizeof entry, " %s,", column->name);
        if (report_sort_column(report, column->name) && !strstr(names, entry))
            strncat(names, entry, size - strlen(names) - 1);
    }
}

static void set_sort(struct report_request *request, const struct report_flags *flags) {
    const char *text = flags->sort;
    char name[64], names[1024] = "";
    snprintf(name, sizeof name, "%s", text);
    request->direction = take_direction(name);
    for (size_t i = 0; i < (request->count ? request->count : flags->set.count); i++) {
        const struct report *report =
            request->count ? request->chosen[i].report : flags->set.reports[i];
        const struct column *column = report_sort_column(report, name);
        if (column) {
            request->sort = column->name;
            return;
        }
        list_sort_columns(report, names, sizeof names);
    }
    if (!names[0])
        cli_usage_error("--sort needs a report with rows");
    cli_usage_error("cannot sort by '%s'; the columns are%.*s", text, (int)strlen(names) - 1,
                    names);
}

static void check_filter(const struct report_request *request, enum filter filter) {
    for (size_t i = 0; i < request->count; i++)
        if (report_takes_filter(request->chosen[i].report, filter))
            return;
    if (request->count)
        cli_usage_error("--%s does not apply to --%s", filter_names[filter],
                        request->chosen[0].report->name);
}

/* What needs the graph or the stacks would be ignored in silence. */
static void check_quick(const struct report_request *request) {
    for (enum filter filter = 0; filter < FILTER_LIMIT; filter++)
        if (request->filters[filter] && filter != FILTER_CLASS)
            cli_usage_error("--%s needs a full import, so it cannot be --quick",
                            filter_names[filter]);
    const struct column *sort =
        request->sort ? report_sort_column(&histogram_report, request->sort) : NULL;
    if (request->sort && (!sort || sort->flags & NEEDS_GRAPH))
        cli_usage_error("--sort %s needs a full import, so it cannot be --quick", request->sort);
}

struct report_request request_from(const struct report_flags *flags) {
    struct report_request request = {.limit = row_limit(flags->top), .may_show_more = !flags->top};
    for (size_t i = 0; i < flags->set.count; i++) {
        if (!flags->reports[i])
            continue;
        if (flags->quick && !flags->set.reports[i]->is_quick)
            cli_usage_error("--%s needs a full import, so it cannot be --quick",
                            flags->set.reports[i]->name);
        choose(&request, flags->set.reports[i], flags->reports[i]);
    }
    for (enum filter filter = 0; filter < FILTER_LIMIT; filter++) {
        request.filters[filter] = flags->filters[filter];
        if (flags->filters[filter])
            check_filter(&request, filter);
    }
    if (flags->sort)
        set_sort(&request, flags);
    if (flags->quick)
        check_quick(&request);
    return request;
}

static bool has_filter(const struct report_request *request) {
    for (enum filter filter = 0; filter < FILTER_LIMIT; filter++)
        if (request->filters[filter])
            return true;
    return false;
}

static bool takes_filters(const struct report_request *request, const struct report *report) {
    for (enum filter filter = 0; filter < FILTER_LIMIT; filter++)
        if (request->filters[filter] && !report_takes_filter(report, filter))
            return false;
    return true;
}

bool choose_default_reports(sqlite3 *db, const struct report_flags *flags,
                            const struct output_format *format, struct report_request *request) {
    if (request->count)
        return false;
    bool overview = flags->top && !has_filter(request) && !format->is_page;
    struct error err = {0};
    for (size_t i = 0; i < flags->set.count; i++) {
        const struct report *report = flags->set.reports[i];
        bool is_extra = report->in_page && format->is_page;
        bool suits = !report->argument && (!report->reads_objects || is_extra) &&
                     (report->in_overview || !overview) && (report->is_quick || !flags->quick) &&
                     takes_filters(request, report);
        if (i == 0 || (suits && report_is_present(db, report, &err)))
            request->chosen[request->count++] = (struct chosen_report){report, NULL, is_extra};
    }
    if (error_is_set(&err))
        cli_fail(sqlite3_db_filename(db, "main"), &err);
    return overview;
}

static bool is_chosen(const struct report_request *request, const struct report *report) {
    for (size_t i = 0; i < request->count; i++)
        if (request->chosen[i].report == report)
            return true;
    return false;
}

void choose_companions(sqlite3 *db, struct report_request *request) {
    for (size_t i = 0; i < request->count; i++) {
        const struct report *report = request->chosen[i].report;
        for (size_t c = 0; c < COUNT_OF(report->companions) && report->companions[c]; c++)
            if (!is_chosen(request, report->companions[c]) &&
                report_is_present(db, report->companions[c], &(struct error){0}))
                choose(request, report->companions[c], NULL);
    }
}
