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

static bool class_pattern_matches(char *pattern, const char *name) {
    for (char *slash; (slash = strchr(pattern, '/'));)
        *slash = '.';
    if (strpbrk(pattern, "*?"))
        return glob_matches(pattern, name);
    size_t length = strlen(pattern);
    return length && strncmp(pattern, name, length) == 0 &&
           (pattern[length - 1] == '.' || !name[length] || strchr(".$", name[length]));
}

bool any_class_pattern_matches(const char *patterns, const char *name) {
    AUTO_FREE char *copy = strdup(patterns);
    for (char *rest = copy; rest;)
        if (class_pattern_matches(strsep(&rest, "|: "), name))
            return true;
    return false;
}
