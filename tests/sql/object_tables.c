/* `object`, `reference` and `path`, against a planted graph and against a full scan. */
#include "graph.h"
#include "sql/virtual.h"

enum { OBJECTS = 20000 }; /* more than one chunk */

static void insert_vertex(sqlite3_stmt *object, sqlite3_stmt *edge, struct graph graph,
                          uint32_t v) {
    struct error err = {0};
    const struct vertex *vertex = &graph.vertices[v];
    const struct graph_kind *kind = &graph_kinds[vertex->kind];
    SQL_FIND(object, &err, sql_int(vertex->id), sql_text(kind->class_name), sql_int(kind->bytes),
             sql_int(vertex->retained_bytes), sql_id(graph.vertices[vertex->dominator].id),
             sql_text(reachability_name(vertex->reachability)));
    for (uint32_t slot = 0; slot < GRAPH_SLOTS; slot++) {
        static const char *const names[][GRAPH_SLOTS] = {
            {"a", "b", "c"}, {"[0]", "[1]", "[2]", "[3]"}, {"referent", "queue"}};
        if (vertex->to[slot])
            SQL_FIND(edge, &err, sql_int(vertex->id), sql_int(graph.vertices[vertex->to[slot]].id),
                     sql_text(names[(vertex->kind > 2) + (vertex->kind > 3)][slot]));
    }
    REQUIRE_OK(&err);
}

/* The tables `planted` and `edge` hold the answers. */
static sqlite3 *plant(uint64_t seed, uint32_t objects) {
    struct graph graph = graph_random(seed, objects);
    graph_solve(&graph);
    AUTO_DUMP struct dump *dump = graph_dump(&graph);
    sqlite3 *db = with_virtual_tables(dump_import(dump));
    struct error err = {0};
    query_rows(db,
               "CREATE TEMP TABLE planted (id INTEGER PRIMARY KEY, class, bytes, retained_bytes,"
               " dominator_id INTEGER, reachability)");
    query_rows(db, "CREATE TEMP TABLE edge (from_id INTEGER, to_id INTEGER, field)");
    AUTO_STMT sqlite3_stmt *object =
        sql_prepare(db, "INSERT INTO planted VALUES (?,?,?,?,?,?)", &err);
    AUTO_STMT sqlite3_stmt *edge = sql_prepare(db, "INSERT INTO edge VALUES (?,?,?)", &err);
    query_rows(db, "BEGIN");
    for (uint32_t v = 1; v < graph.count; v++)
        insert_vertex(object, edge, graph, v);
    query_rows(db, "COMMIT");
    return db;
}

static void assert_same_rows(sqlite3 *db, const char *actual, const char *expected) {
    char *rows = query_rows(db, format("%s ORDER BY 1, 2, 3", expected));
    REQUIRE(rows[0], "no rows from %s", expected);
    REQUIRE(strcmp(query_rows(db, format("%s ORDER BY 1, 2, 3", actual)), rows) == 0,
            "%s differs from %s", actual, expected);
}

#define SELECT_OBJECTS                                                                             \
    "SELECT o.id, class_name(o.class_id), o.bytes, o.retained_bytes, o.dominator_id, o.reachability FROM "
#define NOT_CLASSES "class_name(o.class_id) != 'java.lang.Class'"

TEST(every_way_to_an_object_gives_what_was_planted) {
    AUTO_DB sqlite3 *db = plant(3, OBJECTS);
    static const char *const ways[] = {
        SELECT_OBJECTS "object o WHERE " NOT_CLASSES,
        SELECT_OBJECTS "planted CROSS JOIN object o USING (id)",
        SELECT_OBJECTS "class CROSS JOIN object o ON class_id = class.id WHERE " NOT_CLASSES,
        SELECT_OBJECTS
        "planted p CROSS JOIN object o ON o.dominator_id = p.id UNION ALL " SELECT_OBJECTS
        "object o WHERE dominator_id IS NULL AND " NOT_CLASSES,
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        assert_same_rows(db, ways[i], "SELECT * FROM planted");
    assert_same_rows(
        db,
        "SELECT id, bytes, retained_bytes, reachability FROM instances('java.lang.ref.Reference')",
        "SELECT id, bytes, retained_bytes, reachability FROM planted WHERE class GLOB '*Reference'");
    assert_same_rows(
        db, "SELECT i.id, i.bytes, 0 FROM planted p CROSS JOIN instances('One') i USING (id)",
        "SELECT id, bytes, 0 FROM planted WHERE class = 'One'");
}

TEST(every_way_to_a_reference_gives_what_was_planted) {
    AUTO_DB sqlite3 *db = plant(1, OBJECTS);
    static const char *const ways[] = {
        "SELECT * FROM reference WHERE +from_id IN (SELECT id FROM planted)",
        "SELECT r.* FROM planted CROSS JOIN reference r ON from_id = id",
        "SELECT r.* FROM planted CROSS JOIN reference r ON to_id = id",
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        assert_same_rows(db, ways[i], "SELECT * FROM edge");
}

/* A plus sign hides a column from the planner. */
TEST(indexes_agree_with_a_scan) {
    AUTO_DB sqlite3 *db = plant(5, 300);
    static const char *const queries[] = {
        "SELECT class_id, count(*), sum(bytes) FROM object GROUP BY ^class_id",
        "SELECT class_id FROM object ORDER BY ^class_id DESC",
        "SELECT count(*), sum(id) FROM object WHERE ^id IN (SELECT id FROM class)",
        "SELECT count(*) FROM object WHERE ^id IN (0, -1, NULL, 'x', 0.5, 9e18)",
        "SELECT count(*) FROM object WHERE ^dominator_id = 0 OR ^class_id = 0",
        "SELECT count(*) FROM planted p, reference WHERE ^from_id = p.id OR ^to_id = p.id",
        "SELECT count(*) FROM planted p, object o WHERE ^o.id = p.id OR ^o.dominator_id = p.id",
        "SELECT count(*), sum(\"@id\") FROM planted LEFT JOIN Three ON ^b = id",
        "SELECT count(*) FROM planted, Heavy WHERE ^a = id OR ^b = id OR ^c = id",
        "SELECT count(*) FROM Three WHERE ^b IN (SELECT id FROM planted) OR ^a IN (0, NULL)",
        "SELECT count(*) FROM edge, instances('One') WHERE ^id = from_id OR ^id = to_id",
        "SELECT count(*) FROM planted LEFT JOIN object o ON ^o.id = planted.id WHERE ^o.dominator_id IS NULL",
    };
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        char *indexed = format("%s", queries[i]), *scanned = format("%s", queries[i]);
        for (char *mark; (mark = strchr(indexed, '^')); *mark = ' ')
            scanned[mark - indexed] = '+';
        REQUIRE(strcmp(query_rows(db, indexed), query_rows(db, scanned)) == 0, "%s", indexed);
    }
}

TEST(paths_lead_from_a_root_along_planted_references) {
    AUTO_DB sqlite3 *db = plant(1, 300);
    query_rows(db,
               "CREATE TEMP TABLE step AS SELECT p.id AS goal, path.* FROM planted p, path(p.id)");
    assert_same_rows(db, "SELECT goal, id, max(depth) >= 0 FROM step GROUP BY goal",
                     "SELECT id, id, 1 FROM planted WHERE reachability != 'unreachable'");
    ASSERT_ROWS(db, "SELECT * FROM step WHERE depth = 0 AND id NOT IN (SELECT object_id FROM root)",
                "");
    ASSERT_ROWS(db,
                "SELECT a.id, b.id, b.field FROM step a JOIN step b ON b.goal = a.goal AND"
                " b.depth = a.depth + 1 EXCEPT SELECT * FROM edge",
                "");
}

/* What follows "INDEX n:" in each step of the plan. */
static char *plan_of(sqlite3 *db, const char *sql) {
    char *steps = "", *rows = query_rows(db, format("EXPLAIN QUERY PLAN SELECT * FROM %s", sql));
    for (char *row; (row = strsep(&rows, ";"));)
        if (strstr(row, "VIRTUAL TABLE"))
            steps = format("%s%s;", steps, strchr(row, ':') + 1);
    return steps;
}

TEST(joins_use_the_indexes) {
    AUTO_DB sqlite3 *db = plant(1, 3000);
    static const char *const plans[][2] = {
        {"object o JOIN reference ON from_id = o.id WHERE to_id = 5", "by to_id;by id;"},
        {"object a JOIN reference ON to_id = a.id JOIN object b ON b.id = from_id WHERE b.id = 5",
         "by id;by from_id;by id;"},
        {"object a JOIN object b ON a.dominator_id = b.id WHERE b.id = 5",
         "by id;by dominator_id;"},
        {"object JOIN class ON class.id = class_id WHERE name = 'One'", "by class_id;"},
        {"object WHERE dominator_id IS NULL", "top of the tree;"},
        {"object GROUP BY class_id", "class by class;"},
        {"Three JOIN One ON One.a = Three.\"@id\"", "its instances;by id;"},
        {"Three CROSS JOIN One ON One.a = Three.\"@id\"", "its instances;by field;"},
        {"reference JOIN One ON to_id = \"@id\" WHERE field = 'b'", "its instances;by to_id;"},
        {"instances('One') a JOIN reference ON from_id = a.id JOIN instances('Three') b ON b.id = to_id",
         ";by from_id;by id;"},
    };
    for (size_t i = 0; i < COUNT_OF(plans); i++)
        ck_assert_str_eq(plan_of(db, plans[i][0]), plans[i][1]);
}
