/* Every virtual table answers as a plain copy of it does, whatever plan SQLite picks. */
#include "graph.h"

/* For a function, `copy` has its argument as the last column. `rowid` is hidden in those. */
static const struct table {
    const char *name, *columns, *argument, *copy;
} tables[] = {
#define OF_EACH(name, columns, argument, over)                                                     \
    {                                                                                              \
        name, columns " " argument, argument,                                                      \
            "SELECT f.*, o.id AS " argument " FROM " over " AS o, " name "(o.id) AS f"             \
    }
    {"object", "id class_id bytes retained_bytes dominator_id reachability trace_serial"},
    {"reference", "from_id to_id field"},
    {"Three", "\"@id\" a b c"},
    {"\"java.util.ArrayList\"", "\"@id\" elementData size"},
    OF_EACH("instances", "id class_id bytes retained_bytes reachability", "_class", "class"),
    OF_EACH("statics", "name type value class_id", "_class", "class"),
    OF_EACH("fields", "name type value declared_by", "_id", "object"),
    OF_EACH("elements", "position value", "_id", "object"),
    OF_EACH("items", "position id", "_id", "object"),
    OF_EACH("entries", "key value", "_id", "object"),
    OF_EACH("path", "depth id class field", "_id", "object"),
};

static sqlite3 *heap_of_everything(uint64_t seed) {
    struct graph graph = graph_random(seed, 40);
    AUTO_DUMP struct dump *dump = graph_dump(&graph);
    uint64_t list = DUMP_CLASS(dump, "java/util/ArrayList", "elementData, int size");
    uint64_t map = DUMP_CLASS(dump, "android/util/ArrayMap", "mArray, int mSize");
    for (uint32_t i = 1; i <= 3; i++) {
        uint64_t a = graph.vertices[i].id, b = graph.vertices[i + 1].id;
        uint64_t array = dump_object_array(dump, VALUES(a, b, 0, a));
        dump_root(dump, dump_instance(dump, list, VALUES(array, 4)));
        dump_root(dump, dump_instance(dump, map, VALUES(array, 2)));
        DUMP_CLASS(dump, "Holder",
                   .statics = {{"A", TYPE_OBJECT, dump_byte_array(dump, 5)}, {"N", TYPE_INT, 0}});
    }
    return with_virtual_tables(dump_import(dump));
}

struct asker {
    sqlite3 *db;
    const struct table *table;
    char *columns[8];
    uint32_t column_count;
    uint64_t seed;
};

/* A value that the column has. */
static const char *some_value(struct asker *asker, const char *column) {
    uint32_t rows = query_int(asker->db, "SELECT count(*) FROM plain");
    return query_rows(asker->db, format("SELECT quote(%s) FROM plain LIMIT 1 OFFSET %u", column,
                                        random_below(&asker->seed, rows)));
}

static const char *some_term(struct asker *asker) {
    static const char *const forms[] = {
        "%s = %s",  "%s = %s",       "%s >= %s", "%s != %s",
        "%s IS %s", "%s IN (%s, 0)", "%s < %s",  "(%s IS NULL OR 0 = %s)"};
    const char *column = asker->columns[random_below(&asker->seed, asker->column_count)];
    return format(forms[random_below(&asker->seed, COUNT_OF(forms))], column,
                  some_value(asker, column));
}

/* Each side of an OR gives a function its argument. */
static const char *some_condition(struct asker *asker) {
    const char *argument = asker->table->argument, *all = "";
    for (uint32_t sides = 1 + random_below(&asker->seed, 3); sides; sides--) {
        const char *side = some_term(asker);
        if (argument)
            side = format("%s = %s AND %s", argument, some_value(asker, argument), side);
        else if (random_below(&asker->seed, 2))
            side = format("%s AND %s", side, some_term(asker));
        all = format("%s%s(%s)", all, all[0] ? " OR " : "", side);
    }
    return all;
}

TEST_EACH(random_queries_agree_with_a_plain_copy, 2 * COUNT_OF(tables)) {
    AUTO_DB sqlite3 *db = heap_of_everything(_i);
    struct asker asker = {db, &tables[_i / 2], .seed = _i};
    const char *name = asker.table->name, *list = "";
    for (char *rest = format("%s", asker.table->columns); rest; asker.column_count++) {
        asker.columns[asker.column_count] = strsep(&rest, " ");
        list = format("%s%s%s", list, list[0] ? ", " : "", asker.columns[asker.column_count]);
    }
    query_rows(db,
               format("CREATE TEMP TABLE plain AS %s",
                      asker.table->copy ? asker.table->copy : format("SELECT * FROM %s", name)));
    int with_rows = 0;
    for (int i = 0; i < 150; i++) {
        const char *first = asker.columns[random_below(&asker.seed, asker.column_count)];
        const char *rest = format("WHERE %s ORDER BY %s %s, %s", some_condition(&asker), first,
                                  i % 2 ? "DESC" : "", list);
        const char *expected = query_rows(db, format("SELECT %s FROM plain %s", list, rest)),
                   *actual = query_rows(db, format("SELECT %s FROM %s %s", list, name, rest));
        REQUIRE(strcmp(actual, expected) == 0, "%s %s gave %.500s, not %.500s", name, rest, actual,
                expected);
        with_rows += expected[0] != '\0';
    }
    ck_assert_int_gt(with_rows, 50);
}

TEST(rows_of_two_arguments_are_told_apart_and_keep_their_numbers) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t a = dump_byte_array(dump, 500), b = dump_byte_array(dump, 500);
    AUTO_DB sqlite3 *db = with_virtual_tables(dump_import(dump));
    ASSERT_ROWS(db,
                format("SELECT count(*), min(rowid), max(rowid) FROM elements WHERE (_id = %" PRIu64
                       " AND value = 0) OR (_id = %" PRIu64 " AND position >= 0)",
                       a, b),
                "1000|1|500");
}
