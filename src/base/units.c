#include "base/units.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct short_text units_bytes(int64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    struct short_text out;
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1023.95 || value <= -1023.95; unit++) /* above that, it would print 1024.0 */
        value /= 1024;
    snprintf(out.text, sizeof out.text, "%.*f %s", unit ? 1 : 0, value, units[unit]);
    return out;
}

struct short_text units_count(int64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    struct short_text out = {{0}};
    for (int from = 0, to = 0; from < length; from++) {
        out.text[to++] = digits[from];
        int left = length - from - 1;
        if (left && left % 3 == 0 && digits[from] != '-')
            out.text[to++] = ',';
    }
    return out;
}

struct short_text units_duration(int64_t ns) {
    static const char *const names[] = {"µs", "ms", "s"};
    struct short_text out;
    snprintf(out.text, sizeof out.text, ns ? "%lld ns" : "0", (long long)ns);
    uint64_t tenth = 100, span = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
    for (size_t i = 0; i < COUNT_OF(names) && span >= tenth * 10 - tenth / 2000;
         i++, tenth *= 1000) {
        unsigned long long tenths = span / tenth + (span % tenth >= tenth / 2);
        snprintf(out.text, sizeof out.text, "%s%llu.%llu %s", ns < 0 ? "-" : "", tenths / 10,
                 tenths % 10, names[i]);
    }
    return out;
}

bool units_parse_bytes(const char *text, uint64_t *bytes) {
    static const char letters[] = "KMGT";
    char *end;
    double number = strtod(text, &end);
    end += *end == ' ';
    const char *letter = *end ? strchr(letters, toupper((unsigned char)*end)) : NULL;
    for (const char *power = letters; letter && power <= letter; power++)
        number *= 1024;
    end += letter ? 1 + (end[1] == 'i') : 0;
    bool is_size =
        isdigit((unsigned char)text[0]) && number < 1e18 && (!*end || strcasecmp(end, "b") == 0);
    *bytes = is_size ? (uint64_t)number : 0;
    return is_size;
}

bool units_parse_flag(const char *name, const char *text, int64_t least, int64_t most,
                      int64_t *number, struct error *err) {
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return (text[0] >= '0' && text[0] <= '9' && !*end && !errno && *number >= least &&
            *number <= most) ||
           error_set(err, ERROR_INPUT, "--%s takes a whole number from %lld to %lld, not '%s'",
                     name, (long long)least, (long long)most, text);
}
