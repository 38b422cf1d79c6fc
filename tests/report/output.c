/* The output formats: their shape, and what they make of hostile names. */
#include "base/terminal.h"
#include "dump.h"
#include "render.h"

#define ALL_REPORTS "summary dominators histogram threads methods callers callees cpu sites"

static const char *const formats[] = {"text", "json", "ndjson", "csv", "html"};

/* Has rows for every report. `name`, without spaces or dots, names a class, a field, a method and a
 * thread. */
static struct dump *dump_named(const char *name) {
    struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t cls = DUMP_CLASS(dump, name, name);
    dump_root(dump, dump_instance(dump, cls, VALUES(dump_string(dump, "hunter2"))));
    uint32_t trace =
        dump_trace(dump, dump_start_thread(dump, name), format("%s.%s App.main", name, name));
    dump_sites(dump, VALUES(0, dump_class_serial(dump, cls), trace, 16, 1, 1572864, 98304));
    dump_samples(dump, VALUES(1234, trace));
    return dump;
}

static sqlite3 *import_named(const char *name) {
    AUTO_DUMP struct dump *dump = dump_named(name);
    return dump_import(dump);
}

/* Scripts outside the project rely on these. */
static const char *const promised_keys[][2] = {
    {"cpu", "samples percent trace method frames"},
    {"methods", "method self total"},
    {"sites", "class trace live_bytes live_objects allocated_bytes allocated_objects frames"},
    {"histogram", "class objects bytes reachable_objects retained_bytes"},
    {"dominators", "id class bytes retained_bytes"},
};

TEST_EACH(json_rows_have_the_promised_keys, COUNT_OF(promised_keys)) {
    AUTO_DB sqlite3 *db = import_named("Cart");
    const char *rows = REPORT_ROWS(db, promised_keys[_i][1], promised_keys[_i][0]);
    ASSERT_CONTAINS(rows, "Cart");
    ASSERT_LACKS(rows, "null");
}

TEST(json_has_a_version_a_source_and_a_key_for_each_report) {
    AUTO_DB sqlite3 *db = import_named("Cart");
    json_auto_t *document = RENDER_JSON(db, "sites dominators");
    int version, partial, omitted, allocated;
    const char *file, *id;
    ck_assert_int_eq(json_unpack(document,
                                 "{s:i, s:{s:s, s:b}, s:{s:[{s:i}], s:i}, s:{s:[{s:s}]}!}",
                                 "format_version", &version, "source", "file", &file, "partial",
                                 &partial, "sites", "rows", "allocated_bytes", &allocated,
                                 "omitted", &omitted, "dominators", "rows", "id", &id),
                     0);
    ck_assert_str_eq(format("%d %d %d %d %.2s", version, partial, omitted, allocated, id),
                     "1 0 0 1572864 0x");
}

TEST(ndjson_and_csv_are_the_rows_alone) {
    AUTO_DB sqlite3 *db = import_named("Cart");
    ck_assert_str_eq(RENDER(db, "methods", "csv"),
                     "self,self_percent,total,total_percent,method,self_kinds\n"
                     "1234,100.0,1234,100.0,Cart.Cart,\n"
                     "0,0.0,1234,100.0,App.main,\n");
    char *lines = RENDER(db, "methods", "ndjson");
    json_auto_t *document = RENDER_JSON(db, "methods");
    const json_t *rows = json_object_get(json_object_get(document, "methods"), "rows");
    for (size_t i = 0; i < 2; i++) {
        json_auto_t *row = json_loads(strsep(&lines, "\n"), 0, NULL);
        ck_assert(json_equal(row, json_array_get(rows, i)));
    }
    ck_assert_str_eq(lines, "");
}

TEST(text_is_aligned_and_in_human_units) {
    AUTO_DB sqlite3 *db = import_named("Cart");
    ck_assert_str_eq(RENDER(db, "methods"), " Self   Share  Total   Share  Method\n"
                                            "1,234  100.0%  1,234  100.0%  Cart.Cart\n"
                                            "    0    0.0%  1,234  100.0%  App.main\n");
    ASSERT_CONTAINS(RENDER(db, "sites"), "1.5 MiB");
    ASSERT_CONTAINS(RENDER(db, "cpu", .frames = 1), "at Cart.Cart(App.java:7)\n      at App.main(");
}

TEST(text_fits_the_terminal) {
    AUTO_DB sqlite3 *db =
        import_named("com/example/日本語/AVeryLongNameThatGoesOnAndOn\x1B$AndOnAndOn");
    for (int width = 40; width <= 160; width += 3) {
        char *rest = RENDER(db, ALL_REPORTS, .argument = "a", .width = width);
        for (const char *line; (line = strsep(&rest, "\n"));)
            REQUIRE(terminal_width(line) <= width, "wider than %d: %s", width, line);
    }
}

TEST_EACH(no_format_lets_a_name_control_the_terminal, COUNT_OF(formats)) {
    static const char *const controls[] = {"\r",   "\nX",      "\x1B",        "\x7F",
                                           "\xFF", "\xC2\x9B", "\xE2\x80\xAE"};
    AUTO_DB sqlite3 *db = import_named("Evil\x1B[2J\r\nX\x7F\xFF\xC2\x9B\xE2\x80\xAE");
    const char *text = RENDER(db, ALL_REPORTS, formats[_i], .argument = "*");
    ASSERT_CONTAINS(text, "Evil\\u001B[2J");
    size_t first = strcmp(formats[_i], "csv") == 0 ? 2 : 0; /* CSV keeps line breaks, in quotes */
    for (size_t i = first; i < COUNT_OF(controls); i++)
        ck_assert_msg(!strstr(text, controls[i]), "%s passes control %zu", formats[_i], i);
}

TEST(json_gives_a_name_back_exactly) {
    const char *name = "a\"b\\c\x1B\x7F\xC2\x9B\xC2\xA0\xE2\x80\xAE\xE2\x80\xA6\xE2\x81\xA6日";
    AUTO_DB sqlite3 *db = import_named(name);
    ck_assert_str_eq(REPORT_ROWS(db, "name", "threads"), name);
}

TEST(html_escapes_markup_everywhere) {
    AUTO_DB sqlite3 *db = import_named("<script>\"'&");
    const char *page = RENDER(db, ALL_REPORTS, "html", .argument = "*");
    ASSERT_LACKS(page, "<script>\"");
    ASSERT_LACKS(page, "<script>\\\"");
    ASSERT_CONTAINS(page, "\\u003Cscript>\\\"'&");
    ASSERT_CONTAINS(page, "&#60;script&#62;&#34;&#39;&#38;");
}

static const char *const csv_cells[][2] = {
    {"plain", "plain"},
    {"a,b", "\"a,b\""},
    {"say \"hi\"", "\"say \"\"hi\"\"\""},
    {"a\nb", "\"a\nb\""},
    {"=1+2", "'=1+2"},
    {"@cmd", "'@cmd"},
    {"-1,2", "\"'-1,2\""},
    {"+1", "'+1"},
    {"\t=1", "\"'\t=1\""},
    {"\r=1", "\"'\r=1\""},
    {"\x1B[2J", "\\u001B[2J"},
};

TEST_EACH(csv_quotes_cells_and_disarms_formulas, COUNT_OF(csv_cells)) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_start_thread(dump, csv_cells[_i][0]);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_CONTAINS(RENDER(db, "threads", "csv"), format(",main,%s,false,", csv_cells[_i][1]));
}

TEST_EACH(no_report_shows_the_content_of_a_string, COUNT_OF(formats)) {
    AUTO_DB sqlite3 *db = import_named("Cart");
    const char *text = RENDER(db, ALL_REPORTS, formats[_i], .argument = "*");
    ASSERT_CONTAINS(text, "java.lang.String");
    ASSERT_LACKS(text, "hunter2");
}

TEST_EACH(every_report_on_a_cut_dump_says_that_it_is_partial, COUNT_OF(formats)) {
    static const char *const marks[] = {"are partial", "\"partial\": true", "\"partial\": true",
                                        ",partial\n", "are partial"};
    AUTO_DUMP struct dump *dump = dump_named("Cart");
    const byte_vec *file = dump_bytes(dump);
    struct error err = {0};
    AUTO_DB sqlite3 *cut =
        import_bytes(file->items, file->count - 1, (struct import_options){0}, false, &err);
    REQUIRE_OK(&err);
    AUTO_DB sqlite3 *whole = dump_import(dump);
    for (char *rest = format(ALL_REPORTS); rest;) {
        const char *report = strsep(&rest, " ");
        ASSERT_CONTAINS(RENDER(cut, report, formats[_i], .argument = "*"), marks[_i]);
        ASSERT_LACKS(RENDER(whole, report, formats[_i], .argument = "*"), marks[_i]);
    }
}
