/* --under, against the naive dominators of random heaps and against the import's own outline. */
#include "analysis/subtree.h"
#include "graph.h"
#include "render.h"

#define TREE_KEYS "depth field class objects folded_objects bytes retained_bytes percent"

static bool is_under(const struct graph *graph, uint32_t v, uint32_t top) {
    while (v && v != top)
        v = graph->vertices[v].dominator;
    return v == top;
}

static bool is_outermost(const struct graph *graph, uint32_t v, uint32_t top) {
    for (uint32_t up = v; up != top;)
        if (graph->vertices[up = graph->vertices[up].dominator].kind == graph->vertices[v].kind)
            return false;
    return true;
}

static struct class_total naive_total(const struct graph *graph, uint32_t top, uint32_t kind) {
    struct class_total total = {0};
    for (uint32_t v = 1; v < graph->count; v++) {
        if (graph->vertices[v].kind != kind || !is_under(graph, v, top))
            continue;
        total.objects++;
        total.bytes += graph_kinds[kind].bytes;
        total.retained_bytes += is_outermost(graph, v, top) ? graph->vertices[v].retained_bytes : 0;
    }
    return total;
}

static json_t *rows_of(const json_t *document, const char *report) {
    return json_object_get(json_object_get(document, report), "rows");
}

static uint64_t number_at(const json_t *row, const char *key) {
    return (uint64_t)json_integer_value(json_object_get(row, key));
}

static uint64_t objects_in_tree(const json_t *rows, const char *class_name) {
    uint64_t objects = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (strcmp(row_values(row, "class"), class_name) == 0)
            objects += number_at(row, "objects") + number_at(row, "folded_objects");
    }
    return objects;
}

TEST_EACH(what_is_under_an_object_is_what_the_naive_dominators_say, 30) {
    struct graph graph = graph_random(_i, 300);
    graph_solve(&graph);
    AUTO_DUMP struct dump *dump = graph_dump(&graph);
    AUTO_DB sqlite3 *db = dump_import(dump);
    for (uint32_t top = 1; top < graph.count; top++) {
        const struct vertex *vertex = &graph.vertices[top];
        if (!vertex->reachability || (top > 1 && vertex->retained_bytes < 400 && top % 16))
            continue;
        const char *id = format("%" PRIu64, vertex->id);
        json_auto_t *document = RENDER_JSON(db, "dominators", .under = id);
        const json_t *rows = rows_of(document, "dominators");
        ck_assert_str_eq(REPORT_ROWS(db, "id " TREE_KEYS, "dominators", .under = id, .top = 1000),
                         REPORT_ROWS(db, "id " TREE_KEYS, "dominators", .under = id));
        ck_assert_uint_eq(number_at(json_array_get(rows, 0), "retained_bytes"),
                          vertex->retained_bytes);
        for (uint32_t kind = 0; kind < GRAPH_KINDS; kind++) {
            struct class_total total = naive_total(&graph, top, kind);
            const char *name = graph_kinds[kind].class_name;
            ck_assert_uint_eq(objects_in_tree(rows, name), total.objects);
            ck_assert_str_eq(REPORT_ROWS(db, "objects bytes retained_bytes", "histogram",
                                         .under = id, .class = name),
                             total.objects
                                 ? format("%" PRIu64 "|%" PRIu64 "|%" PRIu64, total.objects,
                                          total.bytes, total.retained_bytes)
                                 : "");
        }
    }
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Rows of equal size may come in either order. */
static char **sorted_rows(char *text, size_t count) {
    char **rows = NEW_ARRAY(char *, count);
    for (size_t i = 0; i < count; i++)
        REQUIRE((rows[i] = strsep(&text, ";")), "there are only %zu rows", i);
    REQUIRE(!text, "there are more than %zu rows", count);
    qsort((void *)rows, count, sizeof *rows, by_text);
    return rows;
}

TEST_EACH(rows_that_the_database_left_out_are_made_as_the_import_made_them, 30) {
    struct graph graph = graph_random(_i, 3000);
    AUTO_DUMP struct dump *dump = graph_dump(&graph);
    AUTO_DB sqlite3 *db = dump_import(dump);
    size_t count = (size_t)query_int(db, "SELECT count(*) FROM dominator");
    char **stored = sorted_rows(REPORT_ROWS(db, TREE_KEYS, "dominators"), count);
    const char *least = REPORT_ROWS(db, "bytes", "dominators", .sort = "bytes",
                                    .direction = ASCENDING, .top = 5, .offset = 3);
    int64_t heavy = REPORT_OMITTED(db, "dominators", .class = "Heavy", .top = 1);

    query_rows(db, "DELETE FROM dominator WHERE rank > 1");

    char **made = sorted_rows(REPORT_ROWS(db, TREE_KEYS, "dominators", .class = "*"), count);
    for (size_t i = 0; i < count; i++)
        ck_assert_str_eq(made[i], stored[i]);
    ck_assert_str_eq(REPORT_ROWS(db, "bytes", "dominators", .sort = "bytes", .direction = ASCENDING,
                                 .top = 5, .offset = 3),
                     least);
    ck_assert_int_eq(REPORT_OMITTED(db, "dominators", .class = "Heavy", .top = 1), heavy);
}

enum { SHOP_ID = 0x7000008, ITEMS = 2000 };

/* A shop with an array of items, each with a label of this length, and with a small sign. */
static sqlite3 *import_shop(uint32_t label_bytes) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t items[ITEMS];
    for (size_t i = 0; i < ITEMS; i++)
        items[i] = dump_object(dump, "Item", "label", dump_byte_array(dump, label_bytes));
    uint64_t stock = dump_object_array(dump, items, ITEMS),
             sign = dump_object(dump, "Sign", "text", dump_byte_array(dump, 8)),
             cls = DUMP_CLASS(dump, "Shop", "sign, stock");
    dump_root(dump, dump_instance(dump_at(dump, SHOP_ID), cls, VALUES(sign, stock)));
    return dump_import(dump);
}

TEST(a_row_is_opened_without_a_look_further_down) {
    AUTO_DB sqlite3 *db = import_shop(8);
    AUTO_OBJECTS struct objects *objects = objects_open(db, NULL, &(struct error){0});
    AUTO_SUBTREE(tree, objects);
    ck_assert(subtree_start(&tree, node_of(objects, SHOP_ID), 1 << 30));
    u32_vec children = {0};
    subtree_open(&tree, 1, &children);
    ck_assert_uint_eq(children.count, 2);
    ck_assert_str_eq(subtree_field(&tree, children.items[0]), "stock");
    VEC_FREE(children);
    ck_assert_uint_eq(tree.placed, 2);
}

TEST(pages_and_filters_under_an_object) {
    AUTO_DB sqlite3 *db = import_shop(8);
    const char *id = "0x7000008";
    ck_assert_str_eq(REPORT_ROWS(db, "depth field", "dominators", .under = id),
                     "0|null;1|stock;2|[];3|label;1|sign;2|text");
    ck_assert_str_eq(REPORT_ROWS(db, "field", "dominators", .under = id, .offset = 3, .top = 2),
                     "label;sign");
    ck_assert_int_eq(REPORT_OMITTED(db, "dominators", .under = id, .top = 1), 5);
    ck_assert_str_eq(REPORT_ROWS(db, "class", "dominators", .under = id, .class = "Sign"),
                     "Shop;Sign");
    ck_assert_str_eq(REPORT_ROWS(db, "field", "dominators", .under = id, .sort = "retained_bytes",
                                 .direction = ASCENDING, .top = 1),
                     "text");
    ASSERT_CONTAINS(RENDER(db, "dominators histogram", "html", .under = id), "text byte[]");
}

TEST(rows_that_were_not_counted_are_owned_up_to) {
    AUTO_DB sqlite3 *db = import_shop(4000);
    ASSERT_CONTAINS(RENDER(db, "dominators", .under = "0x7000008", .top = 1),
                    "… at least 2 more rows");
    ASSERT_CONTAINS(RENDER(db, "dominators", "json", .under = "0x7000008", .top = 1),
                    "\"omitted_is_minimum\": true");
}

TEST(under_is_refused_where_it_would_be_ignored) {
    struct request request = {.set = &file_reports, .under = "0x10"};
    struct error err = {0};
    ck_assert(request_check(&request, &err));
    request_choose(&request, &threads_report, NULL);
    ck_assert(!request_check(&request, &err));
    ck_assert_str_eq(err.message, "--under does not apply to --threads");
}
