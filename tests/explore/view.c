/* An answer as one JSON value. */
#include "explore/view.h"
#include "dump.h"
#include "render.h"
#include "report/listing.h"

static json_t *table_of(struct request request) {
    AUTO_DUMP struct dump *dump = dump_new(8);
    dump_root(dump, dump_object(dump, "Cache", "entry", dump_byte_array(dump, 1000)));
    struct error err = {0};
    AUTO_WORKSPACE struct workspace *workspace = workspace_of(dump_import(dump), NULL, &err);
    json_auto_t *view = view_of(workspace, &request, VIEW_PEOPLE, &err);
    REQUIRE_OK(&err);
    return json_incref(json_array_get(json_object_get(view, "tables"), 0));
}

TEST(a_table_has_its_rows_and_says_where_its_columns_lead) {
    json_auto_t *table =
        table_of((struct request){{{&histogram_report}}, 1, .set = &file_reports, .limit = 1});
    ck_assert_str_eq(row_values(json_array_get(json_object_get(table, "rows"), 0), "class"),
                     "byte[]");
    ck_assert_int_gt(integer_at(table, "omitted"), 0);
    char *columns = keep(json_dumps(json_object_get(table, "columns"), JSON_COMPACT));
    ASSERT_CONTAINS(columns, "\"type\":\"name\",\"heading\":\"Class\",\"names\":\"class\"");
}

TEST(sql_gives_a_table_too) {
    json_auto_t *table =
        table_of((struct request){.sql = "VALUES (1), (2), (3)", .offset = 1, .limit = 1});
    ck_assert_str_eq(row_values(table, "rows offset omitted"), "[{\"column1\":2}]|1|2");
}

static const char *sort_key_of(const struct report *report, const char *name) {
    json_auto_t *columns = view_columns(report, VIEW_PEOPLE);
    for (size_t i = 0; i < json_array_size(columns); i++)
        if (strcmp(text_at(json_array_get(columns, i), "name"), name) == 0)
            return row_values(json_array_get(columns, i), "sort_key is_sortable");
    return NULL;
}

TEST(a_column_for_people_is_sorted_by_its_data) {
    ck_assert_str_eq(sort_key_of(&problems_report, "shown_bytes"), "bytes|true");
    ck_assert_str_eq(sort_key_of(&problems_report, "story"), "null|false");
    ck_assert_str_eq(sort_key_of(&sites_report, "live_error"), "live_error_percent|true");
    ck_assert_str_eq(sort_key_of(&system_report, "time"), "time_ms|true");
    ck_assert_str_eq(sort_key_of(&dominators_report, "label"), "class|true");
    ck_assert_str_eq(sort_key_of(&summary_report, "objects"), "null|false");
}

TEST(every_amount_and_name_that_people_see_can_be_sorted_by) {
    const struct report_set *sets[] = {&file_reports, &diff_reports};
    for (size_t set = 0; set < COUNT_OF(sets); set++)
        for (size_t i = 0; i < sets[set]->count; i++) {
            const struct report *report = sets[set]->reports[i];
            for (const struct column *column = report->columns; column->type; column++)
                REQUIRE(report->is_list || !column->heading || column_is_detail(column) ||
                            (column_is_text(column) && column->type != COL_NAME) ||
                            report_sort_key(report, column),
                        "--%s cannot be sorted by %s", report->name, column->name);
        }
}
