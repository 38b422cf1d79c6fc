#include "graph.h"

/* More than one range of a parallel loop, and many chunks. */
enum { LARGE = 300000 };

static void assert_objects_match(sqlite3 *db, const struct graph *graph) {
    AUTO_STORE struct store *store = open_store(db);
    for (uint32_t v = 1; v < graph->count; v++) {
        const struct vertex *expected = &graph->vertices[v];
        struct object found = stored_object(store, expected->id);
        REQUIRE(found.reachability == expected->reachability, "vertex %u is %s, not %s", v,
                reachability_name(found.reachability), reachability_name(expected->reachability));
        REQUIRE(found.dominator_id == graph->vertices[expected->dominator].id,
                "vertex %u is not dominated by vertex %u", v, expected->dominator);
        REQUIRE(found.retained_bytes == expected->retained_bytes,
                "vertex %u retains %" PRIu64 ", not %" PRIu64, v, found.retained_bytes,
                expected->retained_bytes);
    }
}

/* Each object counts once, if it or anything above it is of the kind. */
static uint64_t retained_by_kind(const struct graph *graph, uint32_t kind) {
    const struct vertex *all = graph->vertices;
    uint64_t bytes = 0;
    for (uint32_t v = 1; v < graph->count; v++) {
        uint32_t up = v;
        while (up && all[up].kind != kind)
            up = all[up].dominator;
        bytes += up && all[v].reachability ? graph_kinds[all[v].kind].bytes : 0;
    }
    return bytes;
}

static void assert_classes_match(sqlite3 *db, const struct graph *graph) {
    for (uint32_t kind = 0; kind < GRAPH_KINDS; kind++) {
        unsigned objects = 0, reachable = 0;
        for (uint32_t v = 1; v < graph->count; v++) {
            objects += graph->vertices[v].kind == kind;
            reachable += graph->vertices[v].kind == kind && graph->vertices[v].reachability;
        }
        ASSERT_ROWS(
            db,
            format("SELECT total(objects), total(reachable_objects), total(retained_bytes)"
                   " FROM class WHERE name = '%s'",
                   graph_kinds[kind].class_name),
            format("%u.0|%u.0|%" PRIu64 ".0", objects, reachable, retained_by_kind(graph, kind)));
    }
}

/* Rows are grouped and folded, which must neither lose nor repeat a byte. */
static void assert_outline_adds_up(sqlite3 *db) {
    ASSERT_ROWS(db,
                "SELECT rank FROM dominator AS d WHERE retained_bytes != bytes +"
                " (SELECT total(retained_bytes) FROM dominator WHERE parent_rank = d.rank)",
                "");
    ASSERT_ROWS(db, "SELECT sum(bytes), sum(objects + folded_objects) FROM dominator",
                query_rows(db, "SELECT sum(reachable_bytes), sum(reachable_objects) FROM class"));
}

TEST_EACH(random_graphs_match_the_definition, 120) {
    struct graph graph = graph_random(_i, 3 + 3 * _i);
    graph_solve(&graph);
    AUTO_DUMP struct dump *dump = graph_dump(&graph);
    AUTO_DB sqlite3 *db = dump_import(dump);
    assert_objects_match(db, &graph);
    assert_classes_match(db, &graph);
    assert_outline_adds_up(db);
}

TEST_EACH(graphs_of_several_chunks_match_an_iterative_algorithm, 4) {
    struct graph graph = graph_random(_i, 40000);
    graph_solve(&graph);
    AUTO_DUMP struct dump *dump = graph_dump(&graph);
    AUTO_DB sqlite3 *db = dump_import_with(dump, (struct import_options){.jobs = 1 + _i});
    assert_objects_match(db, &graph);
    assert_classes_match(db, &graph);
}

static void assert_same_column(sqlite3 *db, sqlite3 *other_db, enum column_id column) {
    AUTO_STORE struct store *store = open_store(db);
    AUTO_STORE struct store *other = open_store(other_db);
    for (int64_t node = query_int(db, "SELECT objects FROM heap"); node > 0; node--)
        REQUIRE(stored_value(store, column, node) == stored_value(other, column, node),
                "column %d differs at node %" PRId64, column, node);
}

TEST(any_number_of_jobs_gives_the_same_result) {
    static const enum column_id columns[] = {COLUMN_ID,          COLUMN_CLASS,     COLUMN_SIZE,
                                             COLUMN_PATH_PARENT, COLUMN_DOMINATOR, COLUMN_RETAINED,
                                             COLUMN_REACHABILITY};
    static const char *const tables[] = {"heap", "class", "reachability", "dominator"};
    struct graph graph = graph_random(15, LARGE);
    AUTO_DUMP struct dump *dump = graph_dump(&graph);
    AUTO_DB sqlite3 *one = dump_import_with(dump, (struct import_options){.jobs = 1});
    AUTO_DB sqlite3 *several = dump_import_with(dump, (struct import_options){.jobs = 4});
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        assert_same_column(one, several, columns[i]);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const char *sql = format("SELECT * FROM %s", tables[i]);
        ck_assert_msg(strcmp(query_rows(one, sql), query_rows(several, sql)) == 0, "%s", sql);
    }
}

/* A ring that is linked both ways overflows a recursive algorithm, and makes a careless one
 * quadratic. Each link can be reached from either side, so the first dominates them all. */
TEST_EACH(very_long_chain_takes_neither_stack_nor_time, 2) {
    enum { LINKS = 1000000, LINK_BYTES = 24 };
    bool is_ring = _i;
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t link = DUMP_CLASS(dump, "Link", "next, previous");
    uint64_t step = dump->id_step = LINK_BYTES, first = dump->next_id;
    uint64_t last = first + (LINKS - 1) * step;
    for (uint64_t id = first; id <= last; id += step)
        dump_instance(
            dump, link,
            VALUES(id < last ? id + step : first, id > first ? id - step : (is_ring ? last : 0)));
    dump_root(dump, first);

    AUTO_DB sqlite3 *db = dump_import(dump);

    ck_assert_uint_eq(dominator_of(db, last), is_ring ? first : last - step);
    ck_assert_uint_eq(retained_bytes(db, first + step), (is_ring ? 1 : LINKS - 1) * LINK_BYTES);
    ck_assert_int_eq(query_int(db, "SELECT retained_bytes FROM class WHERE name = 'Link'"),
                     LINKS * LINK_BYTES);
}
