#pragma once

#include "base/common.h"

/* A pattern with `*` or `?` must match the whole text; any other may match anywhere in it. Nothing
 * else is special, so "byte[]" and "Map$Entry" mean what they say. One that starts with `=` also
 * matches the text that is exactly its rest. It keeps its plain meaning too, as in release 1.0.0.
 */
bool pattern_matches(const char *pattern, const char *text);
/* The same for a filter that may not be set, and a name that may be missing. */
static inline bool filter_passes(const char *pattern, const char *text) {
    return !pattern || (text && pattern_matches(pattern, text));
}
/* Whether one of several patterns, parted by `|`, matches the whole text. `=` is as above. */
bool any_glob_matches(const char *patterns, const char *text);
/* The same for the name of a class, with dots. `:` parts patterns too, and a slash is a dot. One
 * with no `*` or `?` is a class with its nested classes, or a package with those below it. */
bool any_class_pattern_matches(const char *patterns, const char *name);
