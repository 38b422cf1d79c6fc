#include "report/reports/reports.h"

static const struct report *const all[] = {
    &summary_report,    &problems_report,  &oom_report,         &leaks_report,
    &dominators_report, &histogram_report, &methods_report,     &callers_report,
    &callees_report,    &call_tree_report, &timeline_report,    &allocated_at_report,
    &cpu_report,        &times_report,     &sites_report,       &states_report,
    &monitors_report,   &threads_report,   &object_report,      &entries_report,
    &instances_report,  &retains_report,   &retained_by_report, &referrers_report,
    &search_report,     &paths_report,     &loaders_report,     &duplicate_classes_report,
    &classes_report,    &stack_report,     &locals_report,      &thread_locals_report,
    &queues_report,     &locks_report,     &jars_report,        &off_heap_report,
    &waste_report,      &android_report,   &machine_report,     &system_report,
    &processes_report,  &findings_report,  &unreachable_report,
};
const struct report_set file_reports = {all, COUNT_OF(all)};
