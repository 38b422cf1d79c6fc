/* A recording cut into intervals of one length, for the timeline and the heat map. */
#pragma once

#include "store/sql.h"

struct intervals {
    int64_t started_ms;        /* since 1970 */
    int64_t from_ms, until_ms; /* as the request's scope has them */
    int64_t finest_ms;         /* the recording's own step */
    int64_t step_ms;           /* a multiple of that */
};

/* The step is the shortest round one that makes no more than `most` intervals. False if the file
 * has no times, and on failure. */
bool intervals_read(struct intervals *intervals, sqlite3 *db, int64_t most, struct error *err);

/* Intervals start on multiples of the step, so the first and the last may be short. */
static inline int64_t interval_at(const struct intervals *intervals, int64_t time_ms) {
    return time_ms / intervals->step_ms - intervals->from_ms / intervals->step_ms;
}

static inline int64_t interval_count(const struct intervals *intervals) {
    return interval_at(intervals, intervals->until_ms - 1) + 1;
}

/* Which is also the end of the one before. */
static inline int64_t interval_start(const struct intervals *intervals, int64_t number) {
    int64_t start = (intervals->from_ms / intervals->step_ms + number) * intervals->step_ms;
    return start < intervals->from_ms    ? intervals->from_ms
           : start > intervals->until_ms ? intervals->until_ms
                                         : start;
}
