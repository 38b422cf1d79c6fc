/* What other reports share with --paths. */
#pragma once

#include <jansson.h>

#include "analysis/holders.h"

/* What a holding is, with its path. */
json_t *holding_as_json(struct holders *holders, const struct holding *holding);
