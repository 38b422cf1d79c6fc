/* Objects and bytes for each class, in one pass and without an array for each object. */
#pragma once

#include "heap/sizes.h"
#include "parse/scan.h"

struct class_tally;

/* Starts zeroed but for `scan`, the scan that will visit it. */
struct census {
    const struct scan *scan;
    struct classes classes;
    struct sizing sizing;
    struct size_evidence evidence;
    VEC(struct class_tally) tallies;
    uint64_t last_id; /* of the object before, whose gap is known once the next arrives */
    uint32_t last_class, last_length;
};

extern const struct heap_visitor census_visitor;

/* Sets `sizing`, and `objects` and `bytes` in each class's totals. Needs a snapshot. */
bool census_finish(struct census *census, const struct size_options *options, struct error *err);
void census_free(struct census *census);
