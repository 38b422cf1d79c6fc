#include "report/report.h"

#include <stdio.h>
#include <string.h>

#include "report/heap_reports.h"
#include "report/profile_reports.h"
#include "report/summary.h"
#include "report/system_reports.h"

const struct report *const reports[] = {
    &summary_report,   &dominators_report, &histogram_report, &threads_report, &object_report,
    &methods_report,   &callers_report,    &callees_report,   &cpu_report,     &times_report,
    &sites_report,     &states_report,     &monitors_report,  &machine_report, &system_report,
    &processes_report, &findings_report,
};
const size_t report_count = COUNT_OF(reports);

const char *const filter_names[FILTER_LIMIT] = {"class", "method", "thread"};

bool report_takes_filter(const struct report *report, enum filter filter) {
    char parameter[16];
    snprintf(parameter, sizeof parameter, ":%s", filter_names[filter]);
    return strstr(report->sql, parameter) != NULL;
}

const struct column *report_sort_column(const struct report *report, const char *name) {
    for (const struct column *column = report->columns; column->type && !report->is_list; column++)
        if (strcmp(column->name, name) == 0 && column_is_data(column) &&
            column->type != COL_FRAMES && column->type != COL_JSON)
            return column;
    return NULL;
}
