#pragma once

#include "report/report.h"

extern const struct report machine_report, system_report, processes_report;
