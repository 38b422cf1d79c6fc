#pragma once

#include "report/report.h"

extern const struct report dominators_report, object_report, histogram_report;
