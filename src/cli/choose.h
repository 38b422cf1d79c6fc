/* Turns hprof-report's flags into a request. These exit on wrong usage. */
#pragma once

#include "cli/flags.h"
#include "report/run.h"

struct report_flags {
    struct report_set set;
    const char *reports[MAX_CHOSEN_REPORTS]; /* in the order of the set */
    const char *filters[FILTER_LIMIT];
    const char *top, *sort, *quick;
};

void add_report_flags(struct command *command, struct report_flags *flags);
/* The reports that were named. Checks all it can, so that no import is wasted on a typing error. */
struct report_request request_from(const struct report_flags *flags);
/* Where none was named, adds those that suit the file. True if that makes the overview. */
bool choose_default_reports(sqlite3 *db, const struct report_flags *flags,
                            const struct output_format *format, struct report_request *request);
/* Adds the reports that go with the chosen ones, where the file has data for them. */
void choose_companions(sqlite3 *db, struct report_request *request);

/* Cuts :asc or :desc off the value of --sort. */
enum direction take_direction(char *column);
/* `top` is the value of --top, or NULL. */
int64_t row_limit(const char *top);
