/* Steps are real edges, and a name's spelling changes nothing but that name. */
#include "graph.h"
#include "render.h"

static uint64_t id_in(const json_t *object, const char *key) {
    return strtoull(row_values(object, key), NULL, 16);
}

static const struct vertex *vertex_with(const struct graph *graph, uint64_t id) {
    for (uint32_t i = 1; i < graph->count; i++)
        if (graph->vertices[i].id == id)
            return &graph->vertices[i];
    ck_abort_msg("there is no object %" PRIx64, id);
}

/* Whether some path has exactly so many objects between the two. */
static bool leads_to(const struct graph *graph, const struct vertex *from, const struct vertex *to,
                     int64_t between) {
    bool *now = NEW_ARRAY(bool, graph->count);
    now[from - graph->vertices] = true;
    for (; between >= 0; between--) {
        bool *next = NEW_ARRAY(bool, graph->count);
        for (uint32_t i = 1; i < graph->count; i++)
            for (int slot = 0; now[i] && slot < GRAPH_SLOTS; slot++)
                next[graph->vertices[i].to[slot]] = true;
        now = next;
    }
    return now[to - graph->vertices];
}

TEST_EACH(steps_lead_from_a_root_to_the_object, 12) {
    struct graph graph = graph_random(_i, 120);
    AUTO_DUMP struct dump *dump = graph_dump(&graph);
    AUTO_DB sqlite3 *db = dump_import(dump);
    json_auto_t *document = RENDER_JSON(db, "paths", .argument = "Three|Heavy");
    json_t *rows = json_object_get(json_object_get(document, "paths"), "rows"), *row, *step;
    size_t index, depth, checked = 0;
    json_array_foreach (rows, index, row) {
        const struct vertex *before = NULL;
        json_t *steps = json_object_get(row, "steps"), *lines = json_object_get(row, "path");
        ck_assert_uint_eq(json_array_size(lines), min_u64(json_array_size(steps), 41));
        json_array_foreach (steps, depth, step) {
            const struct vertex *vertex = vertex_with(&graph, id_in(step, "id"));
            int64_t folded = json_integer_value(json_object_get(step, "folded"));
            REQUIRE(before ? leads_to(&graph, before, vertex, folded) : vertex->is_root,
                    "step %zu of row %zu is no edge", depth, index);
            before = vertex;
            checked++;
        }
        ck_assert(!before || before->id == id_in(row, "id"));
    }
    ck_assert_uint_gt(checked, 0);
}

static uint64_t dump_list(struct dump *dump, const char *item_class, uint64_t super) {
    uint64_t cls = DUMP_CLASS(dump, item_class, "data", .super = super), items[20];
    for (size_t i = 0; i < COUNT_OF(items); i++)
        items[i] = dump_instance(dump, cls, VALUES(dump_byte_array(dump, 300000)));
    return dump_instance(dump, DUMP_CLASS(dump, "java/util/ArrayList", "elementData, int size"),
                         VALUES(dump_object_array(dump, items, COUNT_OF(items)), COUNT_OF(items)));
}

static const char *const awkward[] = {"\x1F", "\n", "\",\"", " → "};

TEST_EACH(no_character_in_a_name_splits_a_step, COUNT_OF(awkward)) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    const char *name = format("A%sB", awkward[_i]);
    dump_root(dump, dump_object(dump, name, "list", dump_list(dump, "Item", 0)));
    AUTO_DB sqlite3 *db = dump_import(dump);
    json_auto_t *document = RENDER_JSON(db, "leaks");
    const json_t *row =
        json_array_get(json_object_get(json_object_get(document, "leaks"), "rows"), 0);
    const json_t *steps = json_object_get(row, "steps"), *lines = json_object_get(row, "path");
    ck_assert_uint_eq(json_array_size(lines), 2);
    ck_assert_str_eq(json_string_value(json_array_get(lines, 1)),
                     format("%s.list → java.util.ArrayList", name));
    ck_assert_str_eq(row_values(json_array_get(steps, 0), "class field kind"),
                     format("%s|null|root", name));
    ck_assert_str_eq(row_values(json_array_get(steps, 1), "class field declared_by"),
                     format("java.util.ArrayList|list|%s", name));
    ck_assert_str_eq(row_values(json_object_get(row, "held_by"), "kind declared_by field"),
                     format("field|%s|list", name));
    ck_assert_str_eq(row_values(json_array_get(json_object_get(row, "content_classes"), 0),
                                "class objects bytes"),
                     "byte[]|20|6000320");
}

TEST_EACH(a_class_loader_is_known_by_its_ancestor_and_not_its_name, 2) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t loader = DUMP_CLASS(dump, "java/lang/ClassLoader");
    uint64_t list =
        _i ? dump_list(dump, "app/Plugin", loader) : dump_list(dump, "app/ImageLoader", 0);
    DUMP_CLASS(dump, "app/Main", .statics = {{"ALL", TYPE_OBJECT, list}});
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_CONTAINS(REPORT_ROWS(db, "next", "leaks"),
                    _i ? "hprof-report --loaders" : "hprof-report --entries 0x");
}

static const char *const array_classes[] = {"[Lb;", "[Lint/Box;", "[Lz;"};

TEST_EACH(an_array_of_an_obfuscated_class_is_folded_like_any_other, COUNT_OF(array_classes)) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t item = dump_byte_array(dump, 10), array = dump_id(dump);
    dump_sub_record(dump, SUB_OBJECT_ARRAY, "i44ii",
                    VALUES(array, 0, 1, DUMP_CLASS(dump, array_classes[_i]), item));
    dump_root(dump,
              dump_instance(dump, DUMP_CLASS(dump, "java/util/ArrayList", "elementData, int size"),
                            VALUES(array, 1)));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(REPORT_ROWS(db, "path", "paths", .argument = "byte[]"),
                     "[\"root (unknown) → java.util.ArrayList\",\"[…] → byte[]\"]");
}
