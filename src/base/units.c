#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>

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
