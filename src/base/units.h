/* Numbers as people read them. The same in every locale. */
#pragma once

#include "base/error.h"

/* Returned by value, so that `units_bytes(n).text` can go straight into a printf. */
struct short_text {
    char text[40];
};

/* "512", "64k", "256M", "1.5GiB": powers of 1024 whatever the spelling. False if it is no size. */
bool units_parse_bytes(const char *text, uint64_t *bytes);
/* The value of the flag `name`, which must be a whole number within the bounds. */
bool units_parse_flag(const char *name, const char *text, int64_t least, int64_t most,
                      int64_t *number, struct error *err);

struct short_text units_bytes(int64_t bytes); /* "512 B", "1.5 MiB" */
struct short_text units_duration(int64_t ns); /* "250 ns", "1.5 ms", "12.0 s" */
struct short_text units_count(int64_t count); /* "1,234,567" */
