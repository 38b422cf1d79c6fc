/* A problem as a row of the table `problem`. */
#pragma once

#include "analysis/problems.h"
#include "report/wording.h"

/* Its keys are the table's columns. The caller owns it. */
json_t *problem_as_json(struct analysis *analysis, const struct diagnosis *diagnosis,
                        const struct problem *problem);

/* "heap", "metaspace", "direct" or "threads"; NULL for MEMORY_NONE. */
const char *memory_name(enum memory memory);
/* The flags of the report that tells more about a suspect. */
json_t *flags_after_suspect(struct objects *objects, const struct suspect *suspect);
