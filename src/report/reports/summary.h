#pragma once

#include "report/report.h"

extern const struct report summary_report, findings_report;
