#include "cli/choose.h"

#include <string.h>

#include "cli/cli.h"
#include "report/reports/reports.h"

enum { DEFAULT_ROWS = 20 };
#define TOP_HELP "rows of each report (default 20, or 200 in HTML; 0 for all)"

void add_offset_flag(struct command *command, struct report_flags *flags) {
    command_add(command,
                (struct flag){"offset", "N", "skip so many rows first, to get the next page",
                              &flags->offset});
}

static void add_value_flags(struct command *command, struct report_flags *flags) {
    command_add(command, (struct flag){"group-by", "FIELD.PATH",
                                       "with --instances: a row for each value of this field",
                                       &flags->group_by, .once = true});
    command_add(command,
                (struct flag){"values", NULL, "with --locals: show strings and other values",
                              &flags->values});
}

void add_report_flags(struct command *command, struct report_flags *flags) {
    bool is_of_one_file = flags->set == &file_reports;
    command_add(command, (struct flag){
                             .help = "Reports (with none, the quick ones that there is data for)"});
    for (size_t i = 0; i < flags->set->count; i++)
        command_add(command,
                    (struct flag){flags->set->reports[i]->name, flags->set->reports[i]->argument,
                                  flags->set->reports[i]->help, &flags->reports[i],
                                  .once = flags->set->reports[i]->argument != NULL});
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
        {"under", "ID", "only what this object retains; with no report named, its tree and classes",
         &flags->under, .once = true},
        {"quick", NULL,
         "--histogram straight from a dump: one pass, little memory, no database, no "
         "retained sizes",
         &flags->quick},
    };
    /* The last three are for one file. */
    for (size_t i = 0; i < COUNT_OF(table) - (is_of_one_file ? 0 : 3); i++)
        command_add(command, table[i]);
    add_offset_flag(command, flags);
    if (is_of_one_file)
        add_value_flags(command, flags);
}

static bool strip_suffix(char *text, const char *suffix) {
    char *colon = strrchr(text, ':');
    if (!colon || strcmp(colon, suffix) != 0)
        return false;
    *colon = '\0';
    return true;
}

struct request request_from(struct report_flags *flags) {
    bool has_limit = flags->top && flags->top[0];
    struct request request = {
        .set = flags->set,
        .limit = has_limit ? flag_number("top", flags->top, 0, INT64_MAX) : DEFAULT_ROWS,
        .offset = flags->offset ? flag_number("offset", flags->offset, 0, INT64_MAX) : 0,
        .under = flags->under,
        .group_by = flags->group_by,
        .shows_values = flags->values != NULL,
        .is_default_limit = !has_limit,
        .wants_overview = flags->top != NULL,
        .is_quick = flags->quick != NULL};
    memcpy((void *)request.filters, (const void *)flags->filters, sizeof request.filters);
    if (flags->sort) {
        snprintf(flags->sort_column, sizeof flags->sort_column, "%s", flags->sort);
        request.sort = flags->sort_column;
        request.direction = strip_suffix(flags->sort_column, ":asc")    ? ASCENDING
                            : strip_suffix(flags->sort_column, ":desc") ? DESCENDING
                                                                        : NATURAL;
    }
    for (size_t i = 0; flags->set && i < flags->set->count; i++)
        if (flags->reports[i])
            request_choose(&request, flags->set->reports[i], flags->reports[i]);
    struct error err = {0};
    if (flags->set && !request_check(&request, &err))
        cli_fail(NULL, &err);
    return request;
}
