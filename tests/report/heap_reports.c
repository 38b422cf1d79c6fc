#include "dump.h"
#include "render.h"

enum { ITEMS = 1000, LINKS = 5000 };

/* A Shop (24 bytes) with an array of Items (16 each, and 24 for a label) and a list of Links (16
 * each). One more Item is garbage. */
static sqlite3 *import_shop(void) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t items[ITEMS], list = 0;
    for (size_t i = 0; i < ITEMS; i++)
        items[i] = dump_object(dump, "shop/Item", "label", dump_byte_array(dump, 8));
    for (size_t i = 0; i < LINKS; i++)
        list = dump_object(dump, "shop/Link", "next", list);
    dump_object(dump, "shop/Item", "label", 0);
    uint64_t base = DUMP_CLASS(dump, "shop/Base", "history");
    uint64_t cls = DUMP_CLASS(dump, "shop/Shop", "int size, stock", .super = base);
    uint64_t stock = dump_object_array(dump, items, ITEMS);
    uint64_t shop = dump_instance(dump_at(dump, 0xF00000008), cls, VALUES(0, stock, list));
    DUMP_CLASS(dump, "shop/Main", .statics = {{"COUNT", TYPE_INT, 1}, {"SHOP", TYPE_OBJECT, shop}});
    return dump_import(dump);
}

TEST(histogram_counts_garbage_and_retains_no_byte_twice) {
    AUTO_DB sqlite3 *db = import_shop();
    ck_assert_str_eq(
        REPORT_ROWS(db, "class objects bytes reachable_objects retained_bytes", "histogram",
                    .class = "shop."),
        "shop.Link|5000|80000|5000|80000;shop.Item|1001|16016|1000|40000;shop.Shop|1|24|1|124040");
    ck_assert_str_eq(REPORT_ROWS(db, "objects", "histogram", .class = "java.lang.Class"), "8");
    ck_assert_int_eq(REPORT_OMITTED(db, "histogram", .top = 2), 4);
}

TEST(histogram_breaks_ties_by_name_and_keeps_namesakes_apart) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    static const char *const names[] = {"tie/B", "tie/C", "tie/A", "tie/B"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        dump_instance(dump, DUMP_CLASS(dump, names[i]), NULL, 0);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(REPORT_ROWS(db, "class", "histogram", .class = "tie"),
                     "tie.A;tie.B;tie.B;tie.C");
}

TEST(dominators_name_fields_group_siblings_and_fold_chains) {
    AUTO_DB sqlite3 *db = import_shop();
    ck_assert_str_eq(
        REPORT_ROWS(db, "depth field class objects folded_objects", "dominators", .top = 6),
        "0|null|java.lang.Class|1|0;1|SHOP|shop.Shop|1|0;2|history|shop.Link|1|4999;"
        "2|stock|java.lang.Object[]|1|0;3|[]|shop.Item|1000|0;4|label|byte[]|1000|0");
    ASSERT_CONTAINS(REPORT_ROWS(db, "id class bytes retained_bytes", "dominators"),
                    ";0xf00000008|shop.Shop|24|124040;");
    ck_assert_int_eq(REPORT_OMITTED(db, "dominators", .top = 6), 1);
    ASSERT_CONTAINS(RENDER(db, "dominators"), "      history shop.Link (+4,999 chained)\n");
}

TEST(dominators_of_a_class_come_with_the_rows_above_them) {
    AUTO_DB sqlite3 *db = import_shop();
    ck_assert_str_eq(REPORT_ROWS(db, "class_object class", "dominators", .class = "Item"),
                     "shop.Main|java.lang.Class;null|shop.Shop;null|java.lang.Object[];"
                     "null|shop.Item");
    ASSERT_CONTAINS(RENDER(db, "dominators", .class = "Tiny"), "No rows.");
}

TEST(dominators_group_the_copies_of_a_class_that_have_the_same_fields) {
    enum { COPIES = 400 };
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t plugins[COPIES], cls = 0;
    for (size_t i = 0; i < COPIES; i++) {
        uint64_t base = DUMP_CLASS(dump, "Base", i < 100 ? "old" : "state");
        uint64_t state = dump_byte_array(dump, i + 1 < COPIES ? 1000 : 1008);
        cls = DUMP_CLASS(dump, "Plugin", .super = base);
        plugins[i] = dump_instance(dump, cls, VALUES(state));
    }
    dump_root(dump, dump_object_array(dump, plugins, COPIES));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(REPORT_ROWS(db, "field class objects", "dominators", .top = 5),
                     "null|java.lang.Object[]|1;[]|Plugin|300;state|byte[]|300;"
                     "[]|Plugin|100;old|byte[]|100");
    ASSERT_ROWS(db, "SELECT id, class_id FROM dominator WHERE rank = 2",
                format("%" PRIu64 "|%" PRIu64, plugins[COPIES - 1], cls));
}

TEST(loaders_below_a_group_of_classes_are_no_statics) {
    enum { LOADERS = 400 };
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    for (size_t i = 0; i < LOADERS; i++) {
        uint64_t loader = dump_object(dump, "Loader", "parent", 0);
        dump_root(dump, dump_instance(dump, DUMP_CLASS(dump, "Plugin", .loader = loader), NULL, 0));
    }
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(REPORT_ROWS(db, "field class objects", "dominators", .top = 3),
                     "null|Plugin|400;<class>|java.lang.Class|400;<loader>|Loader|400");
}

/* A page of a B-tree, with 2 branches at each level, and 5,000 bytes in each leaf. */
static uint64_t dump_page(struct dump *dump, int levels) {
    if (!levels)
        return dump_object(dump, "Leaf", "row", dump_byte_array(dump, 5000));
    uint64_t left = dump_object(dump, "Branch", "page", dump_page(dump, levels - 1));
    uint64_t right = dump_object(dump, "Branch", "page", dump_page(dump, levels - 1));
    return dump_object(dump, "Page", "children", dump_object_array(dump, VALUES(left, right)));
}

TEST(what_a_deep_tree_holds_keeps_its_class) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_root(dump, dump_page(dump, 10));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(
        db,
        "SELECT name, sum(d.objects + folded_objects) FROM dominator AS d JOIN class ON class.id = class_id"
        " WHERE name IN ('Branch', 'Leaf', 'Page') GROUP BY name",
        "Branch|2046;Leaf|1024;Page|1023");
    ASSERT_ROWS(db,
                "SELECT rank FROM dominator AS d WHERE retained_bytes != bytes +"
                " (SELECT total(retained_bytes) FROM dominator WHERE parent_rank = d.rank)",
                "");
    ASSERT_CONTAINS(query_rows(db, "SELECT contents FROM suspect"), "1,024 byte[] (4.9 MiB)");
}

TEST(chain_through_several_classes_is_folded_too) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t list = 0;
    for (size_t i = 0; i < LINKS; i++)
        list = dump_object(dump, i % 2 ? "Node" : "Box", "next", list);
    dump_root(dump, list);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_int_lt(query_int(db, "SELECT max(depth) FROM dominator"), 10);
    ck_assert_str_eq(REPORT_ROWS(db, "retained_bytes", "dominators", .top = 1), "80000");
}

TEST(dominator_without_a_reference_of_its_own_names_no_field) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t shared = dump_byte_array(dump, 1000);
    uint64_t left = dump_object(dump, "Side", "data", shared);
    uint64_t right = dump_object(dump, "Side", "data", shared);
    dump_root(dump, dump_instance(dump, DUMP_CLASS(dump, "Top", "l, r"), VALUES(left, right)));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(REPORT_ROWS(db, "field class", "dominators", .top = 2),
                     "null|Top;<shared>|byte[]");
}

/* From JDK 19, the group and the daemon flag are in a holder. */
static uint64_t dump_thread(struct dump *dump, const char *name, bool has_holder) {
    uint64_t group = dump_object(dump, "java/lang/ThreadGroup", "name", dump_string(dump, "pool"));
    uint64_t text = dump_string(dump, name);
    if (!has_holder)
        return dump_instance(
            dump, dump_class_named(dump, "java/lang/Thread", "name, group, boolean daemon"),
            VALUES(text, group, 1));
    uint64_t holder = dump_instance(dump, dump_class_named(dump, "Holder", "group, boolean daemon"),
                                    VALUES(group, 1));
    return dump_instance(dump, dump_class_named(dump, "java/lang/Thread", "name, holder"),
                         VALUES(text, holder));
}

TEST_EACH(threads_take_their_names_from_the_heap, 2) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_thread_root(dump, dump_thread(dump, "idle", _i), 1, dump_trace(dump, 1, ""));
    dump_thread_root(dump, dump_thread(dump, "caf\xE9", _i), 2, dump_trace(dump, 2, "Job.run"));
    dump_local(dump, dump_byte_array(dump, 1000), 2);

    AUTO_DB sqlite3 *db = dump_import(dump);

    ck_assert_str_eq(REPORT_ROWS(db, "name group daemon frames", "threads"),
                     "café|pool|true|[\"Job.run(App.java:7)\"];idle|pool|true|[]");
    /* The thread, its holder, its group, two strings of 24 + 24, and the local. */
    ck_assert_str_eq(REPORT_ROWS(db, "retained_bytes", "threads", .method = "run"),
                     format("%d", 24 + (_i ? 24 : 0) + 16 + 2 * 48 + 1016));
    ck_assert_str_eq(REPORT_ROWS(db, "serial", "threads", .thread = "idle"), "1");
}

/* There are more classes than places for fields that were looked up. */
TEST(threads_of_many_classes_each_get_their_own_name) {
    enum { THREADS = 3000 };
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    for (uint32_t i = 1; i <= THREADS; i++) {
        uint64_t name = dump_string(dump, format("%u", i));
        uint64_t cls = DUMP_CLASS(dump, "Worker", i % 2 ? "name, task" : "task, name");
        dump_thread_root(dump, dump_instance(dump, cls, VALUES(i % 2 ? name : 0, i % 2 ? 0 : name)),
                         i, 0);
    }
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_int_eq(query_int(db, "SELECT count(*) FROM thread WHERE name + 0 = serial"), THREADS);
}

static int64_t summary_value(sqlite3 *db, const char *key) {
    return strtoll(REPORT_ROWS(db, key, "summary"), NULL, 10);
}

TEST(summary_reconciles_the_file_with_each_kind_of_reachability) {
    AUTO_DUMP struct dump *dump = dump_new_empty("1.0.2", ID_SIZE_8);
    static const char *const kinds[] = {"Soft", "Weak", "Final", "Phantom"};
    size_t root_bytes = 0;
    for (uint32_t i = 0; i < COUNT_OF(kinds); i++, root_bytes += 9)
        dump_root(dump, dump_reference(dump, kinds[i], dump_byte_array(dump, 8 << i)));
    dump_byte_array(dump, 1000);
    size_t record_bytes = dump->heap.bytes.count - root_bytes;

    AUTO_DB sqlite3 *db = dump_import(dump);

    ck_assert_str_eq(
        REPORT_ROWS(db, "soft_bytes weak_bytes finalizer_bytes phantom_bytes unreachable_bytes",
                    "summary"),
        "24|32|48|80|1016");
    int64_t heap = summary_value(db, "heap_bytes"), file = (int64_t)dump->file.bytes.count;
    ck_assert_int_eq(heap, summary_value(db, "strong_bytes") + 1200);
    ck_assert_int_eq(summary_value(db, "dump_bytes"), file);
    ck_assert_int_eq(summary_value(db, "metadata_bytes"), file - record_bytes);
    ck_assert_int_eq(summary_value(db, "encoding_bytes"), (int64_t)record_bytes - heap);
    ck_assert_str_eq(REPORT_ROWS(db, "objects strong_objects roots captured_at", "summary"),
                     "14|9|4|2023-11-14T22:13:20Z");
    ASSERT_CONTAINS(RENDER(db, "summary"), "compressed, assumed");
}
