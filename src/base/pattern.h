#pragma once

#include "base/common.h"

/* A pattern with `*` or `?` must match the whole text; any other may match anywhere in it. Nothing
 * else is special, so "byte[]" and "Map$Entry" mean what they say. */
bool pattern_matches(const char *pattern, const char *text);
/* Whether one of several patterns, parted by `|`, matches the whole text. */
bool any_glob_matches(const char *patterns, const char *text);
