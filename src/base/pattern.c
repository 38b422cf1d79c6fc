#include "base/pattern.h"

#include <string.h>

static const char *after_character(const char *text) {
    do
        text++;
    while ((*text & 0xC0) == 0x80);
    return text;
}

/* Not fnmatch, where `?` is one byte unless the locale is UTF-8. After a mismatch, the last `*`
 * takes one more character. */
static bool glob_matches(const char *pattern, const char *text) {
    for (const char *star = NULL, *star_end = NULL; *text;) {
        if (*pattern == '*') {
            star = pattern++;
            star_end = text;
        } else if (*pattern == '?' || *pattern == *text) {
            text = *pattern++ == '?' ? after_character(text) : text + 1;
        } else if (star) {
            pattern = star + 1;
            text = star_end = after_character(star_end);
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

bool pattern_matches(const char *pattern, const char *text) {
    if (pattern[0] == '=' && strcmp(pattern + 1, text) == 0)
        return true;
    return strpbrk(pattern, "*?") ? glob_matches(pattern, text) : strstr(text, pattern) != NULL;
}

bool any_glob_matches(const char *patterns, const char *text) {
    if (patterns[0] == '=')
        return strcmp(patterns + 1, text) == 0 || glob_matches(patterns, text);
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
