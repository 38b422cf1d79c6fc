#include "base/terminal.h"

#include "test.h"

static const struct {
    const char *text, *shown;
    int width;
} texts[] = {
    {"plain", "plain", 5},
    {"\x1B[2J", "\\u001B[2J", 9},
    {"a\nb\x7F", "a\\u000Ab\\u007F", 14},
    {"\xC2\x9B", "\\u009B", 6},     /* the one-character control sequence introducer */
    {"\xE2\x80\xAE", "\\u202E", 6}, /* right-to-left override */
    {"\xFFx\xE6\x97", "\\xFFx\\xE6\\x97", 13},
    {"日本", "日本", 4},
    {"e\xCC\x81", "e\xCC\x81", 1}, /* a combining accent */
};

TEST_EACH(text_is_escaped_and_measured_in_columns, COUNT_OF(texts)) {
    struct capture out;
    terminal_print(capture_start(&out), texts[_i].text);
    ck_assert_str_eq(capture_end(&out), texts[_i].shown);
    ck_assert_int_eq(terminal_width(texts[_i].text), texts[_i].width);
}

TEST(long_text_loses_its_middle) {
    struct capture out;
    ck_assert_int_eq(terminal_print_within(capture_start(&out), "abcdefghijklmnop", 10), 10);
    ck_assert_str_eq(capture_end(&out), "abc…klmnop");
}

TEST(shortened_text_never_exceeds_its_width) {
    for (int width = -1; width < 30; width++) {
        struct capture out;
        int used = terminal_print_within(capture_start(&out), "日本\x1B語のテキスト\xFF", width);
        ck_assert_int_eq(terminal_width(capture_end(&out)), used);
        ck_assert_int_le(used, width < 0 ? 0 : width);
    }
}
