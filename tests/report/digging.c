/* --retains, --retained-by and --referrers against the naive answers for random heaps, and the
 * memos behind them and behind --entries. */
#include <inttypes.h>

#include "graph.h"
#include "render.h"

#define ASK(report, argument, ...)                                                                 \
    (struct request) {                                                                             \
        {{&report##_report, argument}}, 1, .set = &file_reports, __VA_ARGS__                       \
    }

static struct workspace *workspace_from(struct dump *dump) {
    struct error err = {0};
    struct workspace *workspace = workspace_of(dump_import(dump), NULL, &err);
    REQUIRE_OK(&err);
    return workspace;
}

static json_t *rows_of(struct workspace *workspace, struct request request) {
    struct error err = {0};
    json_t *rows = workspace_rows(workspace, &request, &err);
    REQUIRE_OK(&err);
    return rows;
}

static const char *text_at(const json_t *row, const char *key) {
    return json_string_value(json_object_get(row, key));
}

static int64_t integer_at(const json_t *row, const char *key) {
    return json_integer_value(json_object_get(row, key));
}

static const char *hex(uint64_t id) {
    return format("0x%" PRIx64, id);
}

struct heap_under_test {
    struct graph graph;
    struct workspace *workspace;
};

static void close_heap(struct heap_under_test *heap) {
    workspace_close(heap->workspace);
}

static struct heap_under_test random_heap(int seed) {
    struct graph graph = graph_random((uint64_t)seed, 200);
    graph_solve(&graph);
    AUTO_DUMP struct dump *dump = graph_dump(&graph);
    return (struct heap_under_test){graph, workspace_from(dump)};
}

/* 0 for a class, and for a row without an id. */
static uint32_t vertex_of(const struct graph *graph, const json_t *row) {
    for (uint32_t v = 1; v < graph->count && text_at(row, "id"); v++)
        if (graph->vertices[v].id == strtoull(text_at(row, "id"), NULL, 16))
            return v;
    return 0;
}

static bool flag_at(const json_t *row, const char *key) {
    return json_is_true(json_object_get(row, key));
}

enum { UNSEEN, LISTED, FOLDED };

/* Marks the row's objects, which must have the sizes of the naive answer. */
static void mark_members(const struct heap_under_test *heap, const json_t *row, uint8_t *marks) {
    bool is_folded = flag_at(row, "folded");
    json_auto_t *members = is_folded || integer_at(row, "objects") > 1
                               ? rows_of(heap->workspace, ASK(retains, text_at(row, "open")))
                               : json_pack("[O]", row);
    int64_t sum = 0, before = INT64_MAX;
    ck_assert_int_eq(json_array_size(members), integer_at(row, "objects"));
    for (size_t i = 0; i < json_array_size(members); i++) {
        const json_t *member = json_array_get(members, i);
        uint32_t v = vertex_of(&heap->graph, member);
        int64_t retained = integer_at(member, "retained_bytes");
        REQUIRE(retained <= before, "not the largest first");
        before = retained;
        sum += is_folded ? integer_at(member, "bytes") : retained;
        REQUIRE(!v || (!marks[v] && (uint64_t)retained == heap->graph.vertices[v].retained_bytes),
                "vertex %u comes twice, or has another size", v);
        marks[v] = is_folded ? FOLDED : LISTED;
    }
    ck_assert_int_eq(sum, integer_at(row, "retained_bytes"));
}

TEST_EACH(a_level_has_the_children_of_the_node_and_of_what_it_folds, 9) {
    CLEANUP(close_heap) struct heap_under_test heap = random_heap(_i);
    const struct vertex *vertices = heap.graph.vertices;
    for (uint32_t top = 0; top < heap.graph.count; top++) {
        if (top && !vertices[top].reachability)
            continue;
        json_auto_t *rows =
            rows_of(heap.workspace, ASK(retains, top ? hex(vertices[top].id) : "heap"));
        uint8_t marks[256] = {0};
        for (size_t i = 0; i < json_array_size(rows); i++)
            mark_members(&heap, json_array_get(rows, i), marks);
        for (uint32_t v = 1; v < heap.graph.count; v++) {
            uint32_t above = vertices[v].dominator;
            bool belongs =
                vertices[v].reachability && (above == top || (above && marks[above] == FOLDED));
            REQUIRE(belongs == (marks[v] != UNSEEN), "vertex %u under %u", v, top);
        }
    }
}

TEST_EACH(the_breadcrumb_is_the_naive_dominators, 6) {
    CLEANUP(close_heap) struct heap_under_test heap = random_heap(_i);
    const struct vertex *vertices = heap.graph.vertices;
    for (uint32_t start = 1; start < heap.graph.count; start++) {
        if (!vertices[start].reachability)
            continue;
        json_auto_t *rows = rows_of(heap.workspace, ASK(retained_by, hex(vertices[start].id)));
        uint32_t v = start;
        for (size_t i = json_array_size(rows); i-- > 0; v = vertices[v].dominator) {
            for (int64_t more = integer_at(json_array_get(rows, i), "objects"); more > 1; more--)
                v = vertices[v].dominator;
            REQUIRE(v && vertex_of(&heap.graph, json_array_get(rows, i)) == v, "of %u", start);
        }
        ck_assert_uint_eq(v, 0);
    }
}

static enum reachability strength_at(const json_t *row, const char *key) {
    enum reachability strength = REACH_UNREACHABLE;
    while (text_at(row, key) && strcmp(reachability_name(strength), text_at(row, key)) != 0)
        strength++;
    return strength;
}

TEST_EACH(the_referrers_are_every_reference_and_root_with_a_best_one_first, 6) {
    CLEANUP(close_heap) struct heap_under_test heap = random_heap(_i);
    const struct vertex *vertices = heap.graph.vertices;
    for (uint32_t v = 1; v < heap.graph.count; v++) {
        json_auto_t *rows = rows_of(heap.workspace, ASK(referrers, hex(vertices[v].id)));
        int counts[256] = {vertices[v].is_root}, listed[256] = {0};
        for (uint32_t from = 1; from < heap.graph.count; from++)
            for (uint32_t slot = 0; slot < graph_kinds[vertices[from].kind].slots; slot++)
                counts[from] += vertices[from].to[slot] == v;
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const json_t *row = json_array_get(rows, i);
            listed[vertex_of(&heap.graph, row)]++;
            REQUIRE(flag_at(row, "on_path") == (!i && vertices[v].reachability), "of %u", v);
            if (flag_at(row, "on_path"))
                ck_assert_uint_eq(
                    max_u64(strength_at(row, "reachability"), strength_at(row, "strength")),
                    vertices[v].reachability);
        }
        ck_assert_mem_eq(listed, counts, sizeof counts);
    }
}

enum { LINKS = 3000 };

/* A LinkedList of arrays that get smaller, and a chain through two classes. All refer to one. */
struct crowd {
    struct workspace *workspace;
    uint64_t list, chain, popular, items[LINKS];
};

static void close_crowd(struct crowd *crowd) {
    workspace_close(crowd->workspace);
}

static void plant_crowd(struct crowd *crowd) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t node = DUMP_CLASS(dump, "java/util/LinkedList$Node", "item, next"),
             link = DUMP_CLASS(dump, "Link", "next, shared"), first = 0;
    crowd->popular = dump_root(dump, dump_byte_array(dump, 1));
    for (uint32_t i = LINKS; i-- > 0;) {
        crowd->items[i] = dump_byte_array(dump, (LINKS - i) / 100 * 8);
        first = dump_instance(dump, node, VALUES(crowd->items[i], first));
        crowd->chain = dump_instance(
            dump, link, VALUES(dump_object(dump, "Box", "content", crowd->chain), crowd->popular));
    }
    dump_root(dump, crowd->chain);
    crowd->list = dump_root(
        dump, dump_instance(dump, DUMP_CLASS(dump, "java/util/LinkedList", "int size, first, last"),
                            VALUES(LINKS, first)));
    crowd->workspace = workspace_from(dump);
}

static const char *keys_of(struct workspace *workspace, const char *keys, struct request request) {
    json_auto_t *rows = rows_of(workspace, request);
    const char *text = "";
    for (size_t i = 0; i < json_array_size(rows); i++)
        text = format("%s%s%s", text, i ? ";" : "", row_values(json_array_get(rows, i), keys));
    return text;
}

TEST(long_lists_and_chains_open_in_one_step) {
    CLEANUP(close_crowd) struct crowd crowd = {0};
    plant_crowd(&crowd);
    ck_assert_str_eq(keys_of(crowd.workspace, "field class objects", ASK(retains, hex(crowd.list))),
                     "[]|byte[]|3000;<insides>|java.util.LinkedList$Node|3000");
    ck_assert_str_eq(
        keys_of(crowd.workspace, "field class objects", ASK(retains, hex(crowd.chain))),
        "<chain>|Link|2999;<chain>|Box|3000");
    ck_assert_str_eq(
        keys_of(crowd.workspace, "field objects", ASK(retained_by, hex(crowd.items[LINKS - 1]))),
        "<root>|1;<insides>|3000;[]|1");
    ck_assert_str_eq(keys_of(crowd.workspace, "id",
                             ASK(retains, hex(crowd.list), .filters = {[FILTER_CLASS] = "byte[]"},
                                 .sort = "bytes", .direction = ASCENDING, .limit = 1)),
                     hex(crowd.items[LINKS - 1]));
}

TEST(pages_are_right_in_any_order) {
    CLEANUP(close_crowd) struct crowd crowd = {0};
    plant_crowd(&crowd);
    static const int64_t offsets[] = {500, 2, 300, LINKS - 1, 1500};
    json_auto_t *referrers = rows_of(crowd.workspace, ASK(referrers, hex(crowd.popular)));
    ck_assert_int_eq(json_array_size(referrers), LINKS + 1);
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        struct request page = ASK(entries, hex(crowd.list), .offset = offsets[i], .limit = 1);
        ck_assert_str_eq(keys_of(crowd.workspace, "position id", page),
                         format("%" PRId64 "|%s", offsets[i], hex(crowd.items[offsets[i]])));
        ASSERT_CONTAINS(ask(crowd.workspace, page, "text"), "2,999 other rows");
        page = ASK(referrers, hex(crowd.popular), .offset = offsets[i], .limit = 1);
        ck_assert_str_eq(keys_of(crowd.workspace, "id", page),
                         text_at(json_array_get(referrers, (size_t)offsets[i]), "id"));
        ASSERT_CONTAINS(ask(crowd.workspace, page, "text"), "3,000 other rows");
    }
}

/* Cancels when SQLite has given so many rows, most of which are chunks. */
struct fuse {
    atomic_bool cancelled;
    int rows_left;
};

static int burn(unsigned event UNUSED, void *context, void *stmt UNUSED, void *more UNUSED) {
    struct fuse *fuse = context;
    fuse->cancelled = fuse->rows_left-- <= 0;
    return 0;
}

TEST_EACH(cancelled_work_leaves_no_memo, 3) {
    CLEANUP(close_crowd) struct crowd fresh = {0}, crowd = {0};
    plant_crowd(&fresh);
    plant_crowd(&crowd);
    struct request request =
        (struct request[]){ASK(retains, hex(crowd.list)), ASK(object, hex(crowd.chain)),
                           ASK(entries, hex(crowd.list), .offset = LINKS - 9, .limit = 5)}[_i];
    struct error err = {ERROR_CANCELLED};
    for (int rows = 0; err.kind == ERROR_CANCELLED; rows++) {
        struct fuse fuse = {false, rows};
        struct request doomed = request;
        doomed.cancelled = &fuse.cancelled;
        err = (struct error){0};
        sqlite3_trace_v2(crowd.workspace->db, SQLITE_TRACE_ROW, burn, &fuse);
        json_decref(workspace_rows(crowd.workspace, &doomed, &err));
        sqlite3_trace_v2(crowd.workspace->db, 0, NULL, NULL);
    }
    ck_assert_str_eq(ask(crowd.workspace, request, "csv"), ask(fresh.workspace, request, "csv"));
}
