#include "base/units.h"

#include "test.h"

static const struct {
    int64_t value;
    const char *as_bytes, *as_count;
} numbers[] = {
    {0, "0 B", "0"},
    {999, "999 B", "999"},
    {1023, "1023 B", "1,023"},
    {1024, "1.0 KiB", "1,024"},
    {1048575, "1.0 MiB", "1,048,575"},
    {1572864, "1.5 MiB", "1,572,864"},
    {5368709120, "5.0 GiB", "5,368,709,120"},
    {-100, "-100 B", "-100"},
    {-153600, "-150.0 KiB", "-153,600"},
    {INT64_MAX, "8.0 EiB", "9,223,372,036,854,775,807"},
    {INT64_MIN, "-8.0 EiB", "-9,223,372,036,854,775,808"},
};

TEST_EACH(numbers_are_written_for_people, COUNT_OF(numbers)) {
    struct short_text bytes = units_bytes(numbers[_i].value);
    struct short_text count = units_count(numbers[_i].value);
    ck_assert_str_eq(bytes.text, numbers[_i].as_bytes);
    ck_assert_str_eq(count.text, numbers[_i].as_count);
}

static const struct {
    int64_t ns;
    const char *text;
} durations[] = {
    {0, "0"},
    {999, "999 ns"},
    {1000, "1.0 µs"},
    {999949, "999.9 µs"},
    {999950, "1.0 ms"},
    {1550000, "1.6 ms"},
    {999950000, "1.0 s"},
    {INT64_MAX, "9223372036.9 s"},
    {-999, "-999 ns"},
    {-1550000, "-1.6 ms"},
    {INT64_MIN, "-9223372036.9 s"},
};

TEST_EACH(durations_take_the_unit_that_they_round_to, COUNT_OF(durations)) {
    struct short_text shown = units_duration(durations[_i].ns);
    ck_assert_str_eq(shown.text, durations[_i].text);
}
