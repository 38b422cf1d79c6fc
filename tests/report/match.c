/* --match and --sort look at every row, wherever a report's rows come from. */
#include "dump.h"
#include "explore/view.h"
#include "render.h"
#include "report/listing.h"

enum { ITEMS = 60 };

struct sample {
    sqlite3 *db;
    const char *array;
};

/* Item N is the string "item-N", and has a class of its own and a stack. The last ones are the
 * smallest, so they are on no first page. */
static struct sample import_sample(void) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t items[ITEMS], samples[2 * ITEMS];
    for (size_t i = 0; i < ITEMS; i++) {
        items[i] = dump_string(dump, format("item-%zu", i));
        dump_root(dump, dump_object(dump, format("Part%zu", i), "load",
                                    dump_byte_array(dump, (uint32_t)(8 * (ITEMS - i)))));
        samples[2 * i] = ITEMS - i;
        samples[2 * i + 1] = dump_trace(dump, 0, format("Leaf.run Mid%zu.call ΟΔΟΣ.main", i));
    }
    uint64_t array = dump_root(dump, dump_object_array(dump, items, ITEMS));
    dump_end_heap(dump);
    dump_samples(dump, samples, COUNT_OF(samples));
    return (struct sample){dump_import(dump), format("0x%" PRIx64, array)};
}

static json_t *table_of(sqlite3 *db, struct request request, enum view_style style) {
    struct error err = {0};
    request.count = 1;
    request.set = &file_reports;
    json_auto_t *view = view_of(workspace_on(db), &request, style, &err);
    REQUIRE_OK(&err);
    return json_incref(json_array_get(json_object_get(view, "tables"), 0));
}

static const char *cells_of(const json_t *table, const char *key) {
    const json_t *rows = json_object_get(table, "rows");
    const char *cells = "";
    for (size_t i = 0; i < json_array_size(rows); i++)
        cells = format("%s%s;", cells, row_values(json_array_get(rows, i), key));
    return cells;
}

/* Each finds items 5 and 50 to 59. */
static const struct {
    const struct report *report;
    const char *argument; /* "" for the array */
    const char *words, *key, *page, *sorted_page;
} cases[] = {
    {&histogram_report, NULL, "pArT5", "class", "Part50;Part51;", "Part58;Part57;"},
    {&dominators_report, NULL, "part5", "class", "Part50;Part51;", "Part58;Part57;"},
    {&cpu_report, NULL, "leaf mid5", "samples", "10;9;", "10;9;"},
    {&methods_report, NULL, ".CALL mid5", "method", "Mid50.call;Mid51.call;",
     "Mid58.call;Mid57.call;"},
    {&entries_report, "", "item-5", "value", "item-50;item-51;", "item-58;item-57;"},
    {&instances_report, "java.lang.String", "item-5", "value", "item-50;item-51;",
     "item-58;item-57;"},
    {&object_report, "", "element item-5", "text", "item-50;item-51;", "item-58;item-57;"},
};

TEST_EACH(rows_are_chosen_before_they_are_sorted_and_paged, 2 * COUNT_OF(cases)) {
    struct sample sample = import_sample();
    AUTO_DB sqlite3 *db = sample.db;
    const __typeof__(*cases) *asked = &cases[_i / 2];
    enum view_style style = _i % 2 ? VIEW_DATA : VIEW_PEOPLE;
    struct request request = {
        {{asked->report, asked->argument && !asked->argument[0] ? sample.array : asked->argument}},
        .match = asked->words,
        .offset = 1,
        .limit = 2};
    json_auto_t *page = table_of(db, request, style);
    ck_assert_str_eq(cells_of(page, asked->key), asked->page);
    ck_assert_str_eq(row_values(page, "omitted is_tree"), "9|false");
    if (style == VIEW_PEOPLE)
        ASSERT_CONTAINS(text_at(page, "note"), format("match \"%s\": 11 of ", asked->words));

    request.sort = asked->key;
    request.direction = DESCENDING;
    json_auto_t *sorted = table_of(db, request, style);
    ck_assert_str_eq(cells_of(sorted, asked->key), asked->sorted_page);
    ck_assert_int_eq(integer_at(sorted, "omitted"), 9);
}

TEST(an_object_is_sorted_beyond_its_first_page) {
    struct sample sample = import_sample();
    AUTO_DB sqlite3 *db = sample.db;
    json_auto_t *table = table_of(
        db,
        (struct request){
            {{&object_report, sample.array}}, .sort = "text", .direction = DESCENDING, .limit = 1},
        VIEW_DATA);
    ck_assert_str_eq(cells_of(table, "text"), "item-9;");
}

static int64_t count_of(sqlite3 *db, struct request request) {
    json_auto_t *table = table_of(db, request, VIEW_PEOPLE);
    return (int64_t)json_array_size(json_object_get(table, "rows")) + integer_at(table, "omitted");
}

TEST(words_are_found_in_any_script_and_as_people_see_them) {
    AUTO_DB sqlite3 *db = import_sample().db;
    ck_assert_int_eq(count_of(db, (struct request){{{&cpu_report}}, .match = "οδος"}), ITEMS);
    ck_assert_int_eq(count_of(db, (struct request){{{&cpu_report}}, .match = "App.java:7)"}),
                     ITEMS);
    ck_assert_int_eq(count_of(db, (struct request){{{&cpu_report}}, .match = "mid5 mid6"}), 0);
    ck_assert_int_eq(count_of(db, (struct request){{{&methods_report}}, .match = "1,830"}), 2);
    ck_assert_int_eq(count_of(db, (struct request){{{&methods_report}}, .match = "\xff*"}), 0);
}

TEST(values_that_are_hidden_cannot_be_found) {
    struct sample sample = import_sample();
    AUTO_DB sqlite3 *db = sample.db;
    struct request request = {{{&entries_report, sample.array}}, .match = "item-7"};
    ck_assert_int_eq(count_of(db, request), 1);
    request.hides_values = true;
    ck_assert_int_eq(count_of(db, request), 0);
}

TEST(no_match_gives_no_all_clear) {
    AUTO_DB sqlite3 *db = import_sample().db;
    const struct report *reports[] = {&leaks_report, &problems_report, &locks_report,
                                      &histogram_report, &summary_report};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        json_auto_t *table =
            table_of(db, (struct request){{{reports[i]}}, .match = "zebra"}, VIEW_PEOPLE);
        ASSERT_CONTAINS(text_at(table, "remark"), "--match, which says nothing of the rest");
    }
}

TEST(a_page_says_that_it_is_narrowed_and_keeps_its_summary) {
    AUTO_DB sqlite3 *db = import_sample().db;
    const char *page =
        ask(workspace_on(db), (struct request){.set = &file_reports, .match = "<b>", .limit = 5},
            "html");
    ASSERT_CONTAINS(page, "Narrowed by <code>--match &#60;b&#62;</code>");
    ASSERT_CONTAINS(page, "More about the file");
}

/* Item N is the number 7N modulo a prime, so each number occurs once. */
TEST_EACH(a_sorted_page_that_is_far_down_has_the_right_rows, 2) {
    enum { PRIME = 12007 };
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t *items = NEW_ARRAY(uint64_t, PRIME);
    for (size_t i = 0; i < PRIME; i++)
        items[i] = dump_string(dump, format("%s%05zu", i ? "kept" : "a", 7 * i % PRIME));
    uint64_t array = dump_root(dump, dump_object_array(dump, items, PRIME));
    AUTO_DB sqlite3 *db = dump_import(dump);
    json_auto_t *table = table_of(db,
                                  (struct request){{{&entries_report, format("%" PRIu64, array)}},
                                                   .match = _i ? "kept" : NULL,
                                                   .sort = "value",
                                                   .offset = 11000,
                                                   .limit = 2},
                                  VIEW_PEOPLE);
    ck_assert_str_eq(cells_of(table, "value"),
                     _i ? "kept11001;kept11002;" : "kept11000;kept11001;");
    ck_assert_int_eq(integer_at(table, "omitted"), PRIME - 2 - _i);
}
