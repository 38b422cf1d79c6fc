/* What other reports share with --paths. */
#pragma once

#include <jansson.h>

#include "analysis/holders.h"
#include "report/report.h"

#define NO_INSTANCES "It has no instances."

/* What text shows in place of the rows for a class. */
extern const struct report path_tree_report;

/* What a holding is, with its path. */
json_t *holding_as_json(struct holders *holders, const struct holding *holding);

/* Sets the listing's note if no strong path was found, but the dump may hide one. */
void note_hidden_holders(struct listing *listing, const struct holders *holders);
