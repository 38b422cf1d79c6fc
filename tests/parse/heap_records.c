/* Heap sub-records and snapshots. Tags are numbers here, so that a wrong constant shows. */
#include "dump.h"

static const unsigned id_sizes[] = {ID_SIZE_4, ID_SIZE_8};

static const struct {
    uint8_t tag;
    const char *widths, *row;
} root_kinds[] = {
    {0xFF, "i", "unknown|NULL|NULL"},
    {0x01, "ii", "jni_global|NULL|NULL"},
    {0x02, "i44", "jni_local|5|2"},
    {0x03, "i44", "java_frame|5|2"},
    {0x04, "i4", "native_stack|5|NULL"},
    {0x05, "i", "sticky_class|NULL|NULL"},
    {0x06, "i4", "thread_block|5|NULL"},
    {0x07, "i", "monitor|NULL|NULL"},
    {0x08, "i44", "thread|5|NULL"},
    {0x89, "i", "interned_string|NULL|NULL"},
    {0x8A, "i", "finalizing|NULL|NULL"},
    {0x8B, "i", "debugger|NULL|NULL"},
    {0x8C, "i", "reference_cleanup|NULL|NULL"},
    {0x8D, "i", "vm_internal|NULL|NULL"},
    {0x8E, "i44", "jni_monitor|5|2"},
};

TEST_EACH(every_kind_of_root_keeps_its_object_alive, 2 * COUNT_OF(root_kinds)) {
    AUTO_DUMP struct dump *dump = dump_new(id_sizes[_i % 2]);
    const char *widths = root_kinds[_i / 2].widths;
    uint64_t held = dump_byte_array(dump, 1);
    dump_sub_record(dump, root_kinds[_i / 2].tag, widths, (uint64_t[]){held, 5, 2}, strlen(widths));
    uint64_t loose = dump_byte_array(dump, 1);

    AUTO_DB sqlite3 *db = dump_import(dump);

    ASSERT_ROWS(db, "SELECT kind, thread_serial, frame_depth FROM root", root_kinds[_i / 2].row);
    ck_assert_str_eq(reachability_of(db, held), "strong");
    ck_assert_str_eq(reachability_of(db, loose), "unreachable");
}

TEST_EACH(class_record_keeps_statics_of_every_type, 2) {
    AUTO_DUMP struct dump *dump = dump_new(id_sizes[_i]);
    DUMP_CLASS(dump, "Config", .constant = 8,
               .statics = {{"z", 4, 1},
                           {"c", 5, 0xFFFE},
                           {"f", 6, 0x3FC00000},
                           {"d", 7, 0xC004000000000000},
                           {"b", 8, 0xFF},
                           {"s", 9, 0xFFFE},
                           {"i", 10, 0xFFFFFFFD},
                           {"j", 11, -4}});
    DUMP_CLASS(dump, "Holder", "long stamp, next", .statics = {{"o", 2, 0xF0000000}, {"n", 2, 0}});
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT name, type, value FROM field WHERE is_static",
                "z|boolean|1;c|char|65534;f|float|1.5;d|double|-2.5;b|byte|-1;s|short|-2;i|int|-3;"
                "j|long|-4;o|object|4026531840;n|object|NULL");
    ASSERT_ROWS(db, "SELECT name, type FROM field WHERE NOT is_static", "stamp|long;next|object");
}

TEST_EACH(constant_pool_may_hold_primitives, 2) {
    AUTO_DUMP struct dump *dump = dump_new(id_sizes[_i]);
    uint64_t cls = DUMP_CLASS(dump, "Pool", .deferred = true), held = dump_byte_array(dump, 1);
    dump_sub_record(dump, 0x20,
                    "i4iiiiii4"
                    "2"
                    "218"
                    "21i"
                    "22",
                    VALUES(cls, 0, 0, 0, 0, 0, 0, 0, 0, 2, 1, 11, -1, 2, 2, held, 0, 0));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_uint_eq(dominator_of(db, held), cls);
}

TEST_EACH(primitive_arrays_of_every_type_are_named_and_sized, 2) {
    static const uint8_t widths[] = {1, 2, 4, 8, 1, 2, 4, 8};
    AUTO_DUMP struct dump *dump = dump_new(id_sizes[_i]);
    for (unsigned i = 0; i < COUNT_OF(widths); i++) {
        dump_sub_record(dump, 0x23, "i441", VALUES(dump_id(dump), 0, 16, 4 + i));
        writer_bytes(&dump->heap, (uint8_t[128]){0}, 16 * widths[i]);
    }
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT name, bytes FROM class WHERE name LIKE '%[]' ORDER BY name",
                "boolean[]|32;byte[]|32;char[]|48;double[]|144;float[]|80;int[]|80;long[]|144;"
                "short[]|48");
}

TEST(android_marks_heaps_and_arrays_without_data) {
    AUTO_DUMP struct dump *dump = dump_new_empty("1.0.3", ID_SIZE_4);
    uint64_t pixels = dump_id(dump);
    DUMP_CLASS(dump, "java.lang.Object", .instance_size = 8);
    dump_sub_record(dump, 0xFE, "4i", VALUES('Z', dump_utf8(dump, "zygote")));
    dump_sub_record(dump, 0xC3, "i441", VALUES(pixels, 0, 1000, 10));
    dump_sub_record(dump, 0x90, "i", VALUES(pixels));

    AUTO_DB sqlite3 *db = dump_import(dump);

    ck_assert_uint_eq(shallow_bytes(db, pixels), 16 + 4000);
    ck_assert_str_eq(reachability_of(db, pixels), "unreachable");
    ASSERT_ROWS(db, "SELECT name FROM _android_heap", "zygote;NULL"); /* ends with its segment */
}

static const struct {
    unsigned id_size;
    uint64_t first, step;
} id_schemes[] = {
    {4, 0x50000001, 1},                 /* the agent's table indexes */
    {4, 0xFFFF0000, 24},                /* would be negative if sign-extended */
    {4, 0x41000001, 1003},              /* unaligned, as Dalvik has some */
    {8, 0x40000000000, 0x10000200008},  /* sparse, as ZGC's */
    {8, 0xFFFFFFFFFFFFFF00, -0x100010}, /* descending from the very top */
    {8, 1, 0x9E3779B97F4A7C15},         /* all over the range */
};

TEST_EACH(ids_need_not_be_dense_aligned_or_addresses, COUNT_OF(id_schemes)) {
    AUTO_DUMP struct dump *dump = dump_new_empty("1.0.2", id_schemes[_i].id_size);
    dump->next_id = id_schemes[_i].first;
    dump->id_step = id_schemes[_i].step;
    uint64_t chain[200] = {0};
    for (size_t i = 1; i < COUNT_OF(chain); i++)
        chain[i] = dump_object(dump, "Link", "next", chain[i - 1]);
    dump_root(dump, chain[199]);

    AUTO_DB sqlite3 *db = dump_import(dump);

    AUTO_STORE struct store *store = open_store(db);
    for (size_t i = 1; i < 199; i++) {
        ck_assert_uint_eq(stored_object(store, chain[i]).dominator_id, chain[i + 1]);
        ck_assert_uint_eq(stored_object(store, chain[i]).retained_bytes, 16 * i);
    }
    ck_assert_uint_eq(store_find_node(store, dump_id(dump), &(struct error){0}), NO_NODE);
}

static const char *const record_orders[] = {"BDi", "BiD", "DBi", "DiB", "iBD", "iDB"};

TEST_EACH(instance_class_and_superclass_come_in_any_order, COUNT_OF(record_orders)) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t base = DUMP_CLASS(dump, "Base", "long stamp, inherited", .deferred = true);
    uint64_t derived = DUMP_CLASS(dump, "Derived", "own", .super = base, .deferred = true);
    uint64_t small = dump_byte_array(dump, 8), large = dump_byte_array(dump, 80);
    uint64_t decoy = dump_byte_array(dump, 800), instance = 0;
    for (const char *record = record_orders[_i]; *record; record++) {
        if (*record == 'i')
            instance = dump_root(dump, dump_instance(dump, derived, VALUES(small, decoy, large)));
        else
            dump_class_record(dump, *record == 'B' ? base : derived);
        dump_flush_heap(dump, 0x1C);
    }

    AUTO_DB sqlite3 *db = dump_import(dump);

    ck_assert_uint_eq(shallow_bytes(db, instance), 32);
    ck_assert_uint_eq(retained_bytes(db, instance), 32 + 24 + 96);
    ck_assert_str_eq(reachability_of(db, decoy), "unreachable");
}

TEST(repeated_class_record_counts_once) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_class_record(dump, DUMP_CLASS(dump, "Twice", "next"));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT objects, (SELECT count(*) FROM field) FROM heap", "3|1");
}

TEST(links_to_nothing_are_counted_and_are_no_damage) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t orphan = dump_id(dump);
    dump_sub_record(dump, 0x21, "i4i48", VALUES(orphan, 0, 0xABC0, 8, 0));
    dump_root(dump, dump_object_array(dump, VALUES(dump_id(dump), 0, orphan, dump_id(dump))));
    dump_root(dump, dump_id(dump));
    dump_root(dump, 0);

    AUTO_DB sqlite3 *db = dump_import(dump);

    ck_assert_int_eq(query_int(db, "SELECT dangling_references FROM heap"), 2);
    ck_assert_str_eq(query_class_name(db, orphan), "<unknown class 0xabc0>");
    ck_assert_str_eq(reachability_of(db, orphan), "strong");
}

TEST(class_that_is_its_own_ancestor_does_not_hang) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t egg = dump_id(dump), hen = DUMP_CLASS(dump, "Hen", "int age", .super = egg);
    DUMP_CLASS(dump_at(dump, egg), "Egg", .super = hen);
    dump_sub_record(dump, 0x21, "i4i44", VALUES(dump_id(dump), 0, hen, 4, 0));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT objects, bytes, super_id FROM class WHERE name = 'Hen'", "1|16|NULL");
}

/* hprof-conv leaves them. */
TEST(empty_segments_are_valid) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_4);
    for (int i = 0; i < 3; i++) {
        dump_byte_array(dump, 1);
        dump_flush_heap(dump, 0x1C);
        dump_flush_heap(dump, 0x1C);
    }
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT snapshots, objects FROM source, class WHERE name = 'byte[]'", "1|3");
}

/* Ids repeat between snapshots, as the agent's do. Snapshot n has n arrays of 8n bytes, but for the
 * first, which is large enough to have been stored in part by the time that it is replaced. */
static struct dump *three_snapshots(uint8_t tag) {
    struct dump *dump = dump_new_empty("1.0.1", ID_SIZE_4);
    for (uint32_t snapshot = 1; snapshot <= 3; snapshot++) {
        dump->next_id = 0x50000001;
        dump->id_step = 1;
        for (uint32_t i = 0; i < (snapshot == 1 ? 40000 : snapshot); i++)
            dump_byte_array(dump, 8 * snapshot);
        dump_root(dump, 0x50000000 + snapshot);
        dump_flush_heap(dump, tag);
        dump_end_heap(dump);
    }
    return dump;
}

TEST_EACH(last_snapshot_is_analysed_unless_another_is_chosen, 2) {
    static const char *const expected[] = {"3|3|3|120|1", "3|1|40000|960000|1", "3|2|2|64|1",
                                           "3|3|3|120|1"};
    AUTO_DUMP struct dump *dump = three_snapshots(_i ? 0x1C : 0x0C);
    for (uint32_t chosen = 0; chosen <= 3; chosen++) {
        AUTO_DB sqlite3 *db = dump_import_with(dump, (struct import_options){.snapshot = chosen});
        ASSERT_ROWS(db,
                    "SELECT snapshots, snapshot, objects, bytes, (SELECT count(*) FROM root)"
                    " FROM source, heap",
                    expected[chosen]);
        uint32_t snapshot = chosen ? chosen : 3;
        ck_assert_uint_eq(retained_bytes(db, 0x50000000 + snapshot), 16 + 8 * snapshot);
    }
}

TEST(snapshot_that_the_file_lacks_is_refused) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    const byte_vec *file = dump_bytes(dump);
    struct error err = {0};
    struct import_options options = {.snapshot = 2};
    ck_assert_ptr_null(import_bytes(file->items, file->count, options, false, &err));
    ck_assert_int_eq(err.kind, ERROR_INPUT);
    ASSERT_CONTAINS(err.message, "no snapshot 2");
}
