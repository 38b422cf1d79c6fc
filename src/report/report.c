#include "report/report.h"

#include <stdio.h>
#include <string.h>

const char *const filter_names[FILTER_LIMIT] = {"class", "method", "thread"};

bool report_takes_filter(const struct report *report, enum filter filter) {
    char parameter[16];
    snprintf(parameter, sizeof parameter, ":%s", filter_names[filter]);
    return report->list ? report->filters[filter] : strstr(report->sql, parameter) != NULL;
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

const struct column *report_sort_column(const struct report *report, const char *name) {
    const struct column *column = report->is_list ? NULL : column_named(report->columns, name);
    return column && column_is_data(column) && column->type != COL_FRAMES &&
                   column->type != COL_JSON && column->type != COL_LINES
               ? column
               : NULL;
}
