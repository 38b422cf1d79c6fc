#pragma once

#include "report/report.h"

extern const struct report threads_report, methods_report, callers_report, callees_report,
    cpu_report, sites_report, times_report, states_report, monitors_report;
