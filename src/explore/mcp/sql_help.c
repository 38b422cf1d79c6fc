#include "explore/mcp/sql_help.h"

#include <string.h>

#include "report/listing.h"
#include "report/query.h"

struct helper {
    struct output out;
    const char *table;
    json_t *help;
};

/* A table's own row comes before those of its columns. */
static void take_row(struct output *out, json_t *row) {
    const struct helper *helper = (struct helper *)out;
    const char *table = text_at(row, "table"), *column = text_at(row, "column");
    json_t *meaning = json_object_get(row, "meaning");
    if (helper->table && strcasecmp(helper->table, table) != 0)
        return;
    if (!column)
        json_object_set_new(helper->help, table,
                            JSON_OBJECT({"meaning", json_incref(meaning)},
                                        {"columns", helper->table ? json_object() : json_array()}));
    json_t *columns = json_object_get(json_object_get(helper->help, table), "columns");
    if (column && helper->table)
        json_object_set(columns, column, meaning);
    else if (column)
        json_array_append_new(columns, json_string(column));
}

json_t *sql_help(const char *table, struct error *err) {
    json_auto_t *help = json_object();
    struct output_format format = {.name = "schema", .row = take_row};
    struct helper helper = {{&format}, table, help};
    if (query_schema(&(struct request){0}, &helper.out, err) && !json_object_size(help))
        error_record(err, ERROR_INPUT,
                     "the schema has no table '%.200s'; leave out `table` to list them. The table "
                     "of a Java class is explained under CLASS",
                     table);
    return error_is_set(err) ? NULL : json_pack("{sO}", "schema", help);
}
