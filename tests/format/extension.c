#include "format/extension.h"

#include "test.h"

static char *text_of(struct extension_lines *lines) {
    char *text = format("%.*s", (int)lines->text.bytes.count, (char *)lines->text.bytes.items);
    extension_lines_free(lines);
    return text;
}

TEST(rows_of_one_kind_share_a_line) {
    struct extension_lines lines = {0};
    extension_row(&lines, "a", "il", 1, UINT64_MAX);
    extension_row(&lines, "a", "ss", "", "5% b,;\n");
    extension_row(&lines, "b", "i", 2);
    ck_assert_str_eq(text_of(&lines),
                     "HPROF-TOOLKIT 1 a;1,18446744073709551615;,5%25%20b%2C%3B%0A\n"
                     "HPROF-TOOLKIT 1 b;2\n");
}

TEST(any_text_comes_back_from_lines_that_fit_a_symbol) {
    char value[EXTENSION_MAX_TEXT + 100] = "";
    for (size_t i = 0; i < sizeof value - 1; i++)
        value[i] = (char)(1 + i % 255);
    struct extension_lines lines = {0};
    for (unsigned i = 0; i < 100; i++)
        extension_row(&lines, "kind", "is", i, value);
    value[EXTENSION_MAX_TEXT] = '\0';
    unsigned rows = 0;
    for (char *rest = text_of(&lines); *rest;) {
        char *line = strsep(&rest, "\n");
        ck_assert_uint_lt(strlen(line), 65536);
        struct extension_reader reader;
        ck_assert(extension_open(&reader, line));
        while (extension_next_row(&reader)) {
            ck_assert_str_eq(reader.fields[0], format("%u", rows));
            ck_assert(reader.field_count == 2 && strcmp(reader.fields[1], value) == 0);
            rows++;
        }
    }
    ck_assert_uint_eq(rows, 100);
}

TEST(reader_takes_only_its_version_and_bears_odd_rows) {
    struct extension_reader reader;
    ck_assert(!extension_open(&reader, format("HPROF-TOOLKIT 10 a;1")));
    ck_assert(
        extension_open(&reader, format("HPROF-TOOLKIT 1 a;%%,%%4,%%zz;,,,,,,,,,,,,,,,,,,,,")));
    ck_assert(extension_next_row(&reader));
    ck_assert_str_eq(format("%s %s %s", reader.fields[0], reader.fields[1], reader.fields[2]),
                     "% %4 %zz");
    ck_assert(extension_next_row(&reader) && reader.field_count == EXTENSION_MAX_FIELDS);
    ck_assert(!extension_next_row(&reader));
}
