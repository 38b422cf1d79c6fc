/* Top-level records. Tags are numbers here, so that a wrong constant in the source shows. */
#include "dump.h"

static const struct {
    const char *version;
    unsigned id_size;
} dialects[] = {{"1.0.1", 4}, {"1.0.1", 8}, {"1.0.2", 4}, {"1.0.2", 8}, {"1.0.3", 4}};

/* As the agent starts a file: with its settings. */
static struct dump *new_profile(int dialect) {
    struct dump *dump = dump_new_empty(dialects[dialect].version, dialects[dialect].id_size);
    dump_record(dump, 0x0E, "42", VALUES(2, 4));
    return dump;
}

TEST_EACH(header_is_recorded, COUNT_OF(dialects)) {
    AUTO_DUMP struct dump *dump = new_profile(_i);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT version, id_size, captured_ms, dump_bytes, snapshots FROM source",
                format("%s|%u|1700000000000|46|0", dialects[_i].version, dialects[_i].id_size));
}

TEST_EACH(frames_and_traces_become_stacks, COUNT_OF(dialects)) {
    AUTO_DUMP struct dump *dump = new_profile(_i);
    uint64_t total = dump_utf8(dump, "total"), signature = dump_utf8(dump, "(I)J");
    uint64_t source = dump_utf8(dump, "Cart.java");
    dump_record(dump, 0x02, "4i4i", VALUES(9, 0x80, 0, dump_utf8(dump, "com/shop/Cart")));
    dump_record(dump, 0x04, "iiii44", VALUES(1, total, signature, source, 9, 42));
    dump_record(dump, 0x04, "iiii44", VALUES(2, total, signature, source, 9, -3));
    dump_record(dump, 0x04, "iiii44", VALUES(3, total, signature, source, 9, -1));
    dump_record(dump, 0x04, "iiii44", VALUES(4, total, signature, 0, 9, 0));
    dump_record(dump, 0x05, "444iiii", VALUES(300, 200, 4, 2, 1, 3, 4));
    dump_record(dump, 0x03, "4", VALUES(9)); /* unloading does not take the name away */

    AUTO_DB sqlite3 *db = dump_import(dump);

    ASSERT_ROWS(db, "SELECT serial, thread_serial FROM trace", "300|200");
    ASSERT_ROWS(db, "SELECT DISTINCT class_id, signature FROM method", "128|(I)J");
    ASSERT_ROWS(db, "SELECT text FROM stack ORDER BY depth",
                "com.shop.Cart.total(Native Method);com.shop.Cart.total(Cart.java:42);"
                "com.shop.Cart.total(Cart.java);com.shop.Cart.total(Unknown Source)");
}

/* There are more methods than the import remembers, and each differs from others in one part. */
TEST(repeated_frames_find_their_own_method) {
    enum { NAMES = 3000, METHODS = 8 * NAMES };
    AUTO_DUMP struct dump *dump = new_profile(0);
    uint64_t texts[NAMES];
    for (size_t i = 0; i < NAMES; i++)
        texts[i] = dump_utf8(dump, format("%zu", i));
    uint64_t signatures[] = {dump_utf8(dump, "()V"), dump_utf8(dump, "()I")};
    dump_record(dump, 0x02, "4i4i", VALUES(1, 0x80, 0, dump_utf8(dump, "A")));
    dump_record(dump, 0x02, "4i4i", VALUES(2, 0x88, 0, dump_utf8(dump, "B")));
    for (size_t i = 0; i < (size_t)2 * METHODS; i++)
        dump_record(
            dump, 0x04, "iiii44",
            VALUES(i, texts[i / 16], signatures[i / 8 % 2], texts[i / 4 % 2], 1 + i / 2 % 2, 7));

    AUTO_DB sqlite3 *db = dump_import(dump);

    ck_assert_int_eq(query_int(db, "SELECT count(*) FROM method"), METHODS);
    ck_assert_int_eq(query_int(db, "SELECT count(*) FROM frame JOIN method ON method.id = method_id"
                                   " WHERE name * 16 + (signature = '()I') * 8 + source_file * 4 +"
                                   "  (class_name = 'B') * 2 = frame.id / 2 * 2"),
                     (int64_t)2 * METHODS);
}

TEST_EACH(threads_start_and_end, COUNT_OF(dialects)) {
    AUTO_DUMP struct dump *dump = new_profile(_i);
    uint64_t name = dump_utf8(dump, "worker"), group = dump_utf8(dump, "pool");
    dump_record(dump, 0x0A, "4i4iii",
                VALUES(1, 0xF0000008, 30, name, group, dump_utf8(dump, "vm")));
    dump_record(dump, 0x0A, "4i4iii", VALUES(2, 0, 31, name, 0, 0));
    dump_record(dump, 0x0B, "4", VALUES(2));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db,
                "SELECT serial, name, group_name, parent_group_name, object_id, trace_serial, ended"
                " FROM thread",
                "1|worker|pool|vm|4026531848|30|0;2|worker|NULL|NULL|NULL|31|1");
}

TEST_EACH(repeated_cpu_samples_add_up, COUNT_OF(dialects)) {
    AUTO_DUMP struct dump *dump = new_profile(_i);
    dump_record(dump, 0x0D, "444444", VALUES(4000000003, 2, 4000000000, 10, 3, 11));
    dump_record(dump, 0x0D, "444444", VALUES(4000000005, 2, 5, 12, 4000000000, 10));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT trace_serial, samples FROM sample", "10|8000000000;11|3;12|5");
}

TEST_EACH(last_table_of_sites_wins, COUNT_OF(dialects)) {
    AUTO_DUMP struct dump *dump = new_profile(_i);
    uint32_t cart = dump_class_serial(dump, DUMP_CLASS(dump, "Cart", .deferred = true));
    dump_sites(dump, VALUES(0, cart, 10, 1, 1, 1, 1, 0, cart, 11, 1, 1, 1, 1));
    /* The cutoff is garbage and the row has wrapped, as the agent writes them. */
    dump_record(dump, 0x06,
                "2444884"
                "1444444",
                VALUES(0, 0xEB1C432D, 50, 3, 4718592720, 9, 1, 0, cart, 12, 48, 2, 423625424, 7));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db,
                "SELECT class_name, trace_serial, live_bytes, live_objects, allocated_bytes,"
                " allocated_objects FROM site",
                "Cart|12|48|2|423625424|7");
    ASSERT_ROWS(db, "SELECT * FROM site_total", "50|3|4718592720|9");
}

TEST_EACH(heap_summary_and_unknown_records_are_passed_over, COUNT_OF(dialects)) {
    AUTO_DUMP struct dump *dump = new_profile(_i);
    dump_record(dump, 0x07, "4488", VALUES(1, 2, 3, 4));
    dump_record(dump, 0x10, "", NULL, 0);
    dump_record(dump, 0xE0, "8", VALUES(0x0D0D0D0D0D0D0D0D));
    dump_samples(dump, VALUES(6, 1));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT unknown_records, samples FROM source, sample", "2|6");
}

TEST(records_may_precede_what_they_name) {
    AUTO_DUMP struct dump *dump = new_profile(0);
    dump_record(dump, 0x05, "444i", VALUES(1, 0, 1, 1));
    dump_record(dump, 0x04, "iiii44", VALUES(1, 2, 0, 0, 1, 0));
    dump_record(dump, 0x02, "4i4i", VALUES(1, 1, 0, 1));
    dump_record(dump, 0x01, "i1", VALUES(1, 'A'));
    dump_record(dump, 0x01, "i1", VALUES(2, 'b'));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT method FROM stack", "A.b");
}

TEST(undefined_frames_and_classes_keep_their_place) {
    AUTO_DUMP struct dump *dump = new_profile(0);
    dump_record(dump, 0x04, "iiii44", VALUES(1, dump_utf8(dump, "run"), 0, 0, 99, 0));
    dump_record(dump, 0x05, "444ii", VALUES(1, 0, 2, 77, 1));
    dump_sites(dump, VALUES(10, 99, 1, 8, 1, 8, 1, 2, 99, 1, 8, 1, 8, 1));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT method FROM stack ORDER BY depth",
                "<unknown class>.<unknown method>;<unknown class>.run");
    ASSERT_ROWS(db, "SELECT class_name FROM site", "int[];<unknown class>[]");
}

TEST(repeated_load_class_is_one_class_with_several_serials) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t ints = DUMP_CLASS(dump, "[I");
    dump_record(dump, 0x02, "4i4i", VALUES(900, ints, 0, dump_utf8(dump, "[I")));
    dump_array(dump, TYPE_INT, 1, NULL);
    dump_sites(dump,
               VALUES(10, dump_class_serial(dump, ints), 1, 8, 1, 8, 1, 10, 900, 2, 8, 1, 8, 1));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT id, objects FROM class WHERE name = 'int[]'",
                format("%" PRIu64 "|1", ints));
    ck_assert_int_eq(query_int(db, "SELECT count(*) FROM site JOIN class ON id = class_id"), 2);
}

/* Dalvik's sampling profiler writes them so. */
TEST(classes_that_all_have_id_0_stay_apart) {
    AUTO_DUMP struct dump *dump = new_profile(2);
    dump_record(dump, 0x02, "4i4i", VALUES(1, 0, 0, dump_utf8(dump, "A")));
    dump_record(dump, 0x02, "4i4i", VALUES(2, 0, 0, dump_utf8(dump, "B")));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT name FROM class WHERE id < 0 ORDER BY name", "A;B");
}

TEST(names_are_stored_as_valid_utf8) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_object(dump, "a/\xED\xA0\xBD\xED\xB8\x80", "f\xC0\x80", 0);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT class.name, field.name FROM class JOIN field ON class_id = id",
                "a.\xF0\x9F\x98\x80|f\xEF\xBF\xBD");
}
