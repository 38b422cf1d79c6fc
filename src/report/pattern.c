#include "report/pattern.h"

#include <fnmatch.h>
#include <string.h>

bool pattern_matches(const char *pattern, const char *text) {
    if (!strpbrk(pattern, "*?"))
        return strstr(text, pattern) != NULL;
    AUTO_FREE char *glob = calloc(2 * strlen(pattern) + 1, 1);
    if (!glob)
        return false;
    for (char *out = glob; *pattern; *out++ = *pattern++)
        if (*pattern == '[' || *pattern == '\\')
            *out++ = '\\';
    return fnmatch(glob, text, 0) == 0;
}
