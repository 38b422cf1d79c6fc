/* Every report. all.c lists them in the order of the help. */
#pragma once

#include "report/report.h"

extern const struct report_set file_reports;
/* What changed between two databases. Their queries have the old one attached as `old`. */
extern const struct report_set diff_reports;

extern const struct report summary_report, findings_report, unreachable_report, problems_report,
    locks_report, jars_report;
extern const struct report dominators_report, object_report, histogram_report;
extern const struct report entries_report, instances_report;
extern const struct report retains_report, retained_by_report, referrers_report, search_report;
extern const struct report classes_report, stack_report;
extern const struct report oom_report, leaks_report, paths_report, loaders_report,
    duplicate_classes_report;
extern const struct report locals_report, thread_locals_report, queues_report;
extern const struct report off_heap_report, waste_report, android_report;
extern const struct report threads_report, methods_report, callers_report, callees_report,
    cpu_report, sites_report, times_report, states_report, monitors_report;
extern const struct report call_tree_report, timeline_report, allocated_at_report;
extern const struct report machine_report, system_report, processes_report;
extern const struct report owner_growth_report;
/* Then what seems to have shrunk may only be lost. */
#define NEW_IS_PARTIAL "SELECT partial FROM main.source"

/* For a `refusal_sql`: that the argument names no class, and what may have been meant. */
// clang-format off
#define NO_SUCH_CLASS \
    " 'no class is named ' || :argument || coalesce((SELECT '; try ' || name FROM class" \
    "   WHERE is_named('*.' || :argument || '|*$' || :argument, name) ORDER BY bytes DESC, name), '; give its name in full') "
// clang-format on

/* A query for each method's calls and times in the database `db`. `picking` may join and filter
 * `r`, its rows of `timing`. cpu=old has only the time of a call with its callees, so a method's
 * own is what those leave. */
// clang-format off
#define METHOD_TIMES(db, picking) \
    "SELECT method, class_name, sum(is_leaf * calls) AS calls," \
    "  max(sum(coalesce(is_leaf * self_ns, (is_leaf - is_caller) * total_ns)), 0) AS self_ns," \
    "  sum(coalesce(iif(self_ns IS NULL, is_leaf > is_caller, is_leaf) * total_ns, self_ns)) AS total_ns " \
    "FROM (SELECT coalesce(method, '<empty trace>') AS method, class_name, calls, self_ns, total_ns," \
    "        coalesce(min(depth), 0) = 0 AS is_leaf, max(depth) > 0 AS is_caller" \
    "      FROM " db ".timing AS r LEFT JOIN " db ".stack ON stack.trace_serial = r.trace_serial" \
    "        AND (depth = 0 OR self_ns IS NULL OR total_ns IS NULL) " /* with both, the leaf says all */ \
           picking " GROUP BY r.trace_serial, method) " \
    "GROUP BY method"
// clang-format on
