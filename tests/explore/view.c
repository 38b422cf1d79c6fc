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
