#include "report/report.h"

#include <stdio.h>
#include <string.h>

const char *const filter_names[FILTER_LIMIT] = {"class", "method", "thread"};

bool report_takes_filter(const struct report *report, enum filter filter) {
    char parameter[16];
    snprintf(parameter, sizeof parameter, ":%s", filter_names[filter]);
    return report->list ? report->filters[filter] : strstr(report->sql, parameter) != NULL;
}

bool is_jvm_marker(const char *method) {
    return strcmp(method, "<gc>") == 0 || strcmp(method, "<jit>") == 0 ||
           strcmp(method, "<vm>") == 0;
}

bool report_is_present(sqlite3 *db, const struct report *report, struct error *err) {
    int64_t present = 1;
    return !report->present_sql ||
           (sql_read_int(db, report->present_sql, &present, err) && present);
}

const struct column *column_named(const struct column *columns, const char *name) {
    while (columns->type && strcmp(columns->name, name) != 0)
        columns++;
    return columns->type ? columns : NULL;
}

/* The data that a column for people puts into words, or NULL. It goes by their names. */
static const struct column *source_of(const struct report *report, const struct column *column) {
    static const char prefix[] = "shown_", *const suffixes[] = {"_percent", "_ms", "_bytes"};
    if (strncmp(column->name, prefix, strlen(prefix)) == 0)
        return column_named(report->columns, column->name + strlen(prefix));
    const struct column *source =
        strcmp(column->name, "label") == 0 ? column_named(report->columns, "class") : NULL;
    for (size_t i = 0; i < COUNT_OF(suffixes) && !source; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s%s", column->name, suffixes[i]);
        source = column_named(report->columns, name);
    }
    return source;
}

/* An amount that only people see has no other key to be sorted by. */
const struct column *report_sort_column(const struct report *report, const char *name) {
    const struct column *column = report->is_list ? NULL : column_named(report->columns, name);
    if (!column || column->type == COL_FRAMES || column->type == COL_JSON ||
        column->type == COL_LINES)
        return NULL;
    return column_is_data(column) || !(column_is_text(column) || source_of(report, column)) ? column
                                                                                            : NULL;
}

const char *report_sort_key(const struct report *report, const struct column *column) {
    const struct column *source = column_is_data(column) ? NULL : source_of(report, column);
    const struct column *key = report_sort_column(report, (source ? source : column)->name);
    return key ? key->name : NULL;
}
