#pragma once

#include "report/report.h"

extern const struct report oom_report, leaks_report, paths_report, loaders_report,
    duplicate_classes_report, locals_report, thread_locals_report, queues_report, off_heap_report,
    waste_report, android_report;
