#include "report/report.h"

#include <stdio.h>
#include <string.h>

#include "report/reports/heap.h"
#include "report/reports/leaks.h"
#include "report/reports/profile.h"
#include "report/reports/summary.h"
#include "report/reports/system.h"

static const struct report *const all[] = {
    &summary_report,    &oom_report,           &leaks_report,
    &dominators_report, &histogram_report,     &methods_report,
    &callers_report,    &callees_report,       &cpu_report,
    &times_report,      &sites_report,         &states_report,
    &monitors_report,   &threads_report,       &object_report,
    &paths_report,      &loaders_report,       &duplicate_classes_report,
    &locals_report,     &thread_locals_report, &queues_report,
    &off_heap_report,   &waste_report,         &android_report,
    &machine_report,    &system_report,        &processes_report,
    &findings_report,
};
const struct report_set file_reports = {all, COUNT_OF(all)};

const char *const filter_names[FILTER_LIMIT] = {"class", "method", "thread"};

bool report_takes_filter(const struct report *report, enum filter filter) {
    char parameter[16];
    snprintf(parameter, sizeof parameter, ":%s", filter_names[filter]);
    return strstr(report->sql, parameter) != NULL;
}

const struct column *report_sort_column(const struct report *report, const char *name) {
    for (const struct column *column = report->columns; column->type && !report->is_list; column++)
        if (strcmp(column->name, name) == 0 && column_is_data(column) &&
            column->type != COL_FRAMES && column->type != COL_JSON && column->type != COL_LINES)
            return column;
    return NULL;
}
