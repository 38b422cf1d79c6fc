/* What changed between two databases. The old one is attached as `old`. */
#pragma once

#include "report/report.h"

extern const struct report growth_summary_report, owner_growth_report, class_growth_report,
    method_growth_report, time_growth_report, site_growth_report;
extern const struct report_set diff_reports;

/* The live bytes of the old and of the new: of the heap, or else of the allocation sites. */
extern const char live_bytes_sql[];
