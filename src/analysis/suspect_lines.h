/* Finds the line that allocated most of each suspect. */
#pragma once

#include "analysis/piles.h"
#include "analysis/suspects.h"

enum { MAX_SUSPECTS = 20 };

/* A sample's `pile` is the number of its suspect. Visits every object. */
void find_allocating_lines(struct analysis *analysis, const sample_vec *samples,
                           suspect_vec *suspects);
