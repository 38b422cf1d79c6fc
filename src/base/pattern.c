#include "base/pattern.h"

#include <fnmatch.h>
#include <string.h>

static bool glob_matches(const char *pattern, const char *text) {
    AUTO_FREE char *glob = calloc(2 * strlen(pattern) + 1, 1);
    if (!glob)
        return false;
    for (char *out = glob; *pattern; *out++ = *pattern++)
        if (*pattern == '[' || *pattern == '\\')
            *out++ = '\\';
    return fnmatch(glob, text, 0) == 0;
}

bool pattern_matches(const char *pattern, const char *text) {
    return strpbrk(pattern, "*?") ? glob_matches(pattern, text) : strstr(text, pattern) != NULL;
}

bool any_glob_matches(const char *patterns, const char *text) {
    AUTO_FREE char *copy = strdup(patterns);
    for (char *rest = copy; rest;)
        if (glob_matches(strsep(&rest, "|"), text))
            return true;
    return false;
}
