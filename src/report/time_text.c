#include "report/time_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define DAY_MS 86400e3
#define LONGEST_MS 1e14

static bool take(const char **text, const char *word) {
    bool is_next = strncmp(*text, word, strlen(word)) == 0;
    *text += is_next ? strlen(word) : 0;
    return is_next;
}

/* With a decimal point or a decimal comma, in any locale. */
static bool take_decimal(const char **text, double *number) {
    const char *at = *text;
    double unit = 1;
    for (*number = 0; isdigit((uint8_t)*at); at++)
        *number = *number * 10 + (*at - '0');
    if ((*at == '.' || *at == ',') && isdigit((uint8_t)at[1]))
        for (at++; isdigit((uint8_t)*at); at++)
            *number += (*at - '0') * (unit /= 10);
    bool has_digits = at != *text;
    *text = at;
    return has_digits;
}

bool parse_duration(const char *text, double *ms) {
    static const struct {
        const char *name;
        double ms;
    } units[] = {{"us", 1e-3}, {"µs", 1e-3}, {"ms", 1},    {"min", 60e3},
                 {"m", 60e3},  {"s", 1e3},   {"h", 3600e3}};
    *ms = 0;
    for (bool is_first = true; is_first || *text; is_first = false) {
        double number;
        if (!take_decimal(&text, &number))
            return false;
        take(&text, " ");
        size_t unit = 0;
        while (unit < COUNT_OF(units) && !take(&text, units[unit].name))
            unit++;
        if (unit == COUNT_OF(units) && (*text || !is_first))
            return false;
        *ms += number * (unit == COUNT_OF(units) ? 1e3 : units[unit].ms);
    }
    return *ms < LONGEST_MS;
}

static bool take_digits(const char **text, int most_digits, int most, int *number) {
    const char *start = *text;
    for (*number = 0; isdigit((uint8_t) * *text) && *text - start < most_digits; ++*text)
        *number = *number * 10 + (**text - '0');
    return *text != start && *number <= most;
}

static bool take_date(const char **text, double *ms) {
    const char *at = *text;
    int year, month, day;
    if (!(take_digits(&at, 4, 9999, &year) && take(&at, "-") && take_digits(&at, 2, 12, &month) &&
          take(&at, "-") && take_digits(&at, 2, 31, &day) && (take(&at, "T") || take(&at, " "))))
        return false;
    *ms = 1e3 *
          (double)timegm(&(struct tm){.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day});
    *text = at;
    return month && day;
}

static bool parse_zone(const char *text, struct given_time *time) {
    take(&text, " ");
    time->has_zone = *text != '\0';
    if (!*text || strcmp(text, "Z") == 0 || strcmp(text, "UTC") == 0)
        return true;
    int sign = take(&text, "-") ? -1 : take(&text, "+"), hours, minutes = 0;
    if (!sign || !take_digits(&text, 2, 23, &hours))
        return false;
    if ((take(&text, ":") || *text) && !take_digits(&text, 2, 59, &minutes))
        return false;
    time->zone_minutes = sign * (hours * 60 + minutes);
    return !*text;
}

static bool parse_clock(const char *text, struct given_time *time) {
    int hours, minutes;
    double seconds = 0;
    time->base = take_date(&text, &time->ms) ? ON_DATE : OF_DAY;
    if (!take_digits(&text, 2, 23, &hours) || !take(&text, ":") ||
        !take_digits(&text, 2, 59, &minutes) ||
        (take(&text, ":") && (!take_decimal(&text, &seconds) || seconds >= 61)))
        return false;
    time->ms += 1e3 * ((hours * 60 + minutes) * 60 + seconds);
    return parse_zone(text, time);
}

bool parse_time(const char *flag, const char *text, struct given_time *time, struct error *err) {
    bool is_from_end = text[0] == '-';
    *time = (struct given_time){is_from_end ? BEFORE_END : AFTER_START};
    return (strchr(text, ':') ? parse_clock(text, time)
                              : parse_duration(text + is_from_end, &time->ms)) ||
           error_set(
               err, ERROR_INPUT,
               "--%s takes a time from the start such as 3.5s, 250ms or 1m30s, one before the "
               "end such as -10s, or a clock time such as 14:03:07; not '%s'",
               flag, text);
}

double time_in_recording(struct given_time time, int64_t started_ms, int64_t length_ms) {
    if (time.base == AFTER_START || time.base == BEFORE_END)
        return time.base == AFTER_START ? time.ms : (double)length_ms - time.ms;
    struct tm local = {0};
    tzset();
    localtime_r(&(time_t){started_ms / 1000}, &local);
    double zone_ms = time.has_zone ? 60e3 * time.zone_minutes : 1e3 * (double)local.tm_gmtoff;
    double ms = time.ms - zone_ms - (double)started_ms;
    if (time.base == ON_DATE)
        return ms;
    ms -= DAY_MS * __builtin_floor(ms / DAY_MS);
    return ms - (double)length_ms > DAY_MS - ms ? ms - DAY_MS : ms;
}

struct short_text seconds_text(int64_t ms) {
    struct short_text out;
    size_t end = (size_t)snprintf(out.text, sizeof out.text, "%" PRId64 ".%03d", ms / 1000,
                                  (int)(ms % 1000));
    while (out.text[end - 1] == '0')
        end--;
    end -= out.text[end - 1] == '.';
    snprintf(out.text + end, sizeof out.text - end, "s");
    return out;
}

struct short_text clock_text(int64_t ms_since_1970) {
    struct short_text out;
    int seconds = (int)(ms_since_1970 / 1000 % 86400);
    snprintf(out.text, sizeof out.text, "%02d:%02d:%02dZ", seconds / 3600, seconds / 60 % 60,
             seconds % 60);
    return out;
}
