/* What the reports on profiles share. */
#pragma once

#include "report/listing.h"

#define HAS_SAMPLES "SELECT EXISTS (SELECT 1 FROM sample)"
#define OR_METHOD_COUNTS " OR EXISTS (SELECT 1 FROM method_count)"
#define NO_SAMPLES "This file holds no CPU samples. For a profile from cpu=times, use --times."

/* What to know of each kind of profile, as a `note_sql`. */
extern const char sample_notes[], running_notes[], times_notes[], allocation_notes[],
    monitor_notes[], timeline_notes[];

/* In percent and to three places, as queries give it; NULL of a whole that is 0. */
static inline json_t *json_share(int64_t part, double whole) {
    return whole > 0 ? json_real(__builtin_floor(1e5 * (double)part / whole + 0.5) / 1e3) : NULL;
}
