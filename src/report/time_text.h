/* Times in a recording, as people write and read them. */
#pragma once

#include "base/units.h"

struct given_time {
    enum {
        AFTER_START, /* "3.5s", "1m30s", "250ms", "3,5"; a bare number is seconds */
        BEFORE_END,  /* "-10s" */
        OF_DAY,      /* "14:03:07.5", local unless "Z" or "+01:00" follows */
        ON_DATE,     /* "2026-01-31T14:03:07Z" */
    } base;
    double ms; /* for the last two, since midnight or 1970 on that zone's clock */
    bool has_zone;
    int zone_minutes;
};

/* False unless the text is a length of time, as for AFTER_START. */
bool parse_duration(const char *text, double *ms);
/* `flag` is for the error. */
bool parse_time(const char *flag, const char *text, struct given_time *time, struct error *err);
/* How long after the start of a recording it is; maybe negative. A time of day is the one that is
 * nearest to the recording. */
double time_in_recording(struct given_time time, int64_t started_ms, int64_t length_ms);

/* "7.25s", exactly, and as the flags take it. */
struct short_text seconds_text(int64_t ms);
/* "14:03:07Z" */
struct short_text clock_text(int64_t ms_since_1970);
