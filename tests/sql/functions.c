/* The SQL functions and the class tables, on planted values. */
#include "dump.h"
#include "render.h"

#define ASSERT_OF(db, id, sql, expected)                                                           \
    ASSERT_ROWS(db, format("WITH it(x) AS (VALUES (%" PRIu64 ")) %s", id, sql), expected)

static sqlite3 *import(struct dump *dump) {
    return with_virtual_tables(dump_import(dump));
}

static const char *failure_of(sqlite3 *db, const char *sql) {
    ck_assert_int_ne(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    return sqlite3_errmsg(db);
}

TEST_EACH(fields_of_every_type, 2) {
    AUTO_DUMP struct dump *dump = dump_new(_i ? ID_SIZE_4 : ID_SIZE_8);
    uint64_t base = DUMP_CLASS(dump, "Base", "long j, none");
    uint64_t all = DUMP_CLASS(
        dump, "All", "boolean z, char c, float f, double d, byte b, short s, int i", .super = base);
    uint64_t id = dump_instance(dump, all,
                                VALUES(1, 0xFFFF, 0x3FC00000, 0xC004000000000000, 0xFF, 0xFFFE,
                                       0xFFFFFFFD, (uint64_t)INT64_MIN));
    AUTO_DB sqlite3 *db = import(dump);
    ASSERT_ROWS(db, "SELECT z, c, f, d, b, s, i, j, none FROM \"All\"",
                "1|65535|1.5|-2.5|-1|-2|-3|-9223372036854775808|NULL");
    ASSERT_OF(db, id, "SELECT fields.* FROM it, fields(x) WHERE name = 'f' OR declared_by = 'Base'",
              "f|float|1.5|All;j|long|-9223372036854775808|Base;none|object|NULL|Base");
    ASSERT_OF(db, id, "SELECT class_name(x), field(x, 's'), field(printf('0x%x', x), 'i') FROM it",
              "All|-2|-3");
    ASSERT_ROWS(db, "SELECT count(*), class_name(class_id) FROM instances('Base')", "1|All");
    ASSERT_ROWS(db, "SELECT count(*) FROM Base", "0");
    ASSERT_CONTAINS(failure_of(db, "SELECT * FROM fields"), "fields needs an argument");
}

TEST(a_field_that_no_class_has_is_refused_with_those_that_there_are) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t cls = DUMP_CLASS(dump, "Customer", "email, int age");
    uint64_t order = dump_object(dump, "Order", "buyer", dump_instance(dump, cls, VALUES(0, 30)));
    AUTO_DB sqlite3 *db = import(dump);
    ck_assert_str_eq(failure_of(db, "SELECT field(id, 'buyer.emial') FROM instances('Order')"),
                     "no class has a field named emial; Customer has email, age");
    ck_assert_str_eq(failure_of(db, "SELECT field(id, 'byer[0].age') FROM instances('Order')"),
                     "no class has a field named byer; Order has buyer");
    ASSERT_OF(db, order, "SELECT field(x, 'age'), field(x, 'buyer.email.age') FROM it",
              "NULL|NULL");
    ASSERT_ROWS(db, "SELECT sum(field(id, 'age')) FROM object", "30");
}

TEST(paths_statics_and_elements) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t shorts = dump_array(dump, TYPE_SHORT, 2, "\0\7\xFF\xFF");
    uint64_t box = dump_object(
        dump, "Box", "in", dump_object_array(dump, VALUES(0, shorts, dump_string(dump, "deep"))));
    uint64_t app = DUMP_CLASS(dump, "App", "",
                              .statics = {{"BOX", TYPE_OBJECT, box}, {"N", TYPE_INT, 0xFFFFFFFF}});
    uint64_t big = dump_byte_array(dump, 600000);
    AUTO_DB sqlite3 *db = import(dump);
    ASSERT_OF(
        db, app,
        "SELECT string(field(x, 'BOX.in[2]')), field(x, 'BOX.in[1][1]'), field(x, 'N'), class_name(x) FROM it",
        "deep|-1|-1|App");
    ASSERT_OF(
        db, box,
        "SELECT column1 FROM it, (VALUES (''), ('.'), ('in.'), ('in[0]'), ('in[0].a'), ('N'), ('in[3]'), ('in[-1]'),"
        " ('in[1'), ('in[]'), ('in[1]x'), ('[0]'), (NULL)) WHERE field(x, column1) NOT NULL",
        "");
    ASSERT_ROWS(db, "SELECT * FROM (SELECT name, type, value = -1 FROM statics('App'))",
                "BOX|object|0;N|int|1");
    ASSERT_OF(db, shorts, "SELECT position, value, length_of(x) FROM it, elements(x)",
              "0|7|2;1|-1|2");
    ASSERT_OF(db, big, "SELECT count(value), max(position) FROM it, elements(x)", "600000|599999");
    ASSERT_OF(db, box,
              "SELECT string(x), length_of(x), string(1), class_name(1), field(NULL, 'a') FROM it",
              "NULL|NULL|NULL|NULL|NULL");
}

TEST(long_path_comes_whole) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t last = dump_object(dump, "Link", "next", 0), first = last;
    for (int i = 0; i < 2500; i++)
        first = dump_object(dump, "Link", "next", first);
    dump_root(dump, first);
    AUTO_DB sqlite3 *db = import(dump);
    ASSERT_OF(db, last,
              "SELECT count(DISTINCT id), sum(field = 'next'), max(depth), id = x FROM it, path(x)",
              "2501|2500|2500|1");
}

/* JDK 6 shares a char[] between strings; Android has a count, and a byte[] with no coder. */
TEST(strings_of_older_and_other_vms) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_4);
    uint64_t string = DUMP_CLASS(dump, "java/lang/String", "value, int offset, int count");
    dump_instance(dump, string, VALUES(dump_array(dump, TYPE_CHAR, 4, "\0a\0b\x03\xA9\0d"), 1, 2));
    dump_instance(dump, string, VALUES(dump_array(dump, TYPE_BYTE, 3, "a\0\xE9"), 0, 3));
    dump_instance(dump, string, VALUES(dump_array(dump, TYPE_CHAR, 1, "\0a"), 9, 9));
    dump_instance(dump, string, VALUES(0));
    AUTO_DB sqlite3 *db = import(dump);
    ASSERT_ROWS(db, "SELECT string(\"@id\") FROM \"java.lang.String\"", "bΩ;a\uFFFDé;;NULL");
}

TEST(strings_of_a_big_endian_machine) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    DUMP_CLASS(dump, "java/lang/StringUTF16", "", .statics = {{"HI_BYTE_SHIFT", TYPE_INT, 8}});
    uint64_t string = DUMP_CLASS(dump, "java/lang/String", "value, byte coder");
    uint64_t id =
        dump_instance(dump, string, VALUES(dump_array(dump, TYPE_BYTE, 2, "\x03\xA9"), 1));
    AUTO_DB sqlite3 *db = import(dump);
    ASSERT_OF(db, id, "SELECT string(x) FROM it", "Ω");
}

TEST(collections_of_android) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_4);
    uint64_t array = dump_object_array(
        dump, VALUES(dump_string(dump, "a"), dump_string(dump, "b"), dump_string(dump, "c"), 0));
    uint64_t map = dump_instance(
        dump, DUMP_CLASS(dump, "android/util/ArrayMap", "mArray, int mSize"), VALUES(array, 1));
    uint64_t set = dump_instance(
        dump, DUMP_CLASS(dump, "android/util/ArraySet", "mArray, int mSize"), VALUES(array, 3));
    uint64_t sparse = dump_instance(
        dump, DUMP_CLASS(dump, "android/util/SparseArray", "mValues, int mSize"), VALUES(array, 2));
    AUTO_DB sqlite3 *db = import(dump);
    ASSERT_OF(db, map, "SELECT string(key), string(value) FROM it, entries(x)", "a|b");
    ASSERT_OF(db, set, "SELECT string(id) FROM it, items(x)", "a;b;c");
    ASSERT_OF(db, sparse, "SELECT string(id) FROM it, items(x)", "a;b");
}

TEST(an_entry_counts_although_the_dump_lacks_its_key_or_value) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t node =
        DUMP_CLASS(dump, "java/util/concurrent/ConcurrentHashMap$Node", "key, val, next");
    uint64_t a = dump_string(dump, "a"), lost = dump_id(dump);
    uint64_t table = dump_object_array(dump, VALUES(dump_instance(dump, node, VALUES(a, lost)),
                                                    dump_instance(dump, node, VALUES(0, 0)),
                                                    dump_instance(dump, node, VALUES(lost, a))));
    uint64_t map = dump_object(dump, "java/util/concurrent/ConcurrentHashMap", "table", table);
    AUTO_DB sqlite3 *db = import(dump);
    ASSERT_OF(db, map, "SELECT string(key), string(value) FROM it, entries(x)", "a|NULL;NULL|a");
}

TEST(collection_with_a_cycle_ends) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t link = DUMP_CLASS(dump, "Link", "next, prev, left, right"), a = dump_id(dump);
    uint64_t b = dump_instance(dump, link, VALUES(a, a, a, a));
    dump_instance(dump_at(dump, a), link, VALUES(b, b, b, b));
    dump_object(dump, "java/util/LinkedList", "first", a);
    dump_object(dump, "java/util/TreeMap", "root", a);
    dump_object(dump, "java/util/concurrent/ConcurrentLinkedDeque", "head", a);
    AUTO_DB sqlite3 *db = import(dump);
    ck_assert_int_lt(query_int(db, "SELECT count(*) FROM object, items(object.id)"), 200);
}

TEST(shadowed_fields_are_qualified) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t base = DUMP_CLASS(dump, "p/Base", "int n");
    uint64_t id = dump_instance(dump, DUMP_CLASS(dump, "p/Sub", "int n, int N", .super = base),
                                VALUES(1, 2, 3));
    AUTO_DB sqlite3 *db = import(dump);
    ASSERT_ROWS(db, "SELECT name FROM pragma_table_info('p.Sub')", "@id;n;p.Sub.N#1;p.Base.n");
    ASSERT_ROWS(db, "SELECT *, \"@bytes\" FROM \"P.SUB\"", format("%" PRIu64 "|1|2|3|24", id));
    ASSERT_OF(db, id, "SELECT field(x, 'n'), field(x, 'N') FROM it", "1|2");
}

/* The same name from two loaders, and names that differ only in case. */
TEST_EACH(ambiguous_name_lists_the_choices, 2) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    const char *other = _i ? "twin" : "Twin";
    uint64_t loader = dump_object(dump, "Loader", "parent", 0);
    uint64_t a = DUMP_CLASS(dump, "Twin", "int a"),
             b = DUMP_CLASS(dump, other, "int b", .loader = loader);
    dump_instance(dump, a, VALUES(1));
    dump_instance(dump, b, VALUES(2));
    AUTO_DB sqlite3 *db = import(dump);
    char *first = format("Twin@0x%" PRIx64, a), *second = format("%s@0x%" PRIx64, other, b);
    ASSERT_CONTAINS(failure_of(db, "SELECT * FROM Twin"), format("\"%s\", \"%s\"", first, second));
    ASSERT_ROWS(db, format("SELECT a, b FROM \"%s\", \"%s\"", first, second), "1|2");
    ASSERT_ROWS(db, "SELECT count(*) FROM instances('Twin')", _i ? "1" : "2");
    ASSERT_ROWS(db, format("SELECT field(id, 'b') FROM instances('%s')", second), "2");
}

TEST(class_gives_way_to_a_table_of_ours) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t cls = DUMP_CLASS(dump, "Object", "int n");
    dump_instance(dump, cls, VALUES(7));
    AUTO_DB sqlite3 *db = import(dump);
    ASSERT_ROWS(db, "SELECT count(bytes) > 1 FROM Object", "1");
    ASSERT_ROWS(db, format("SELECT n FROM \"Object@0x%" PRIx64 "\"", cls), "7");
}

TEST(views_join_samples_to_methods) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint32_t thread = dump_start_thread(dump, "main");
    uint32_t deep = dump_trace(dump, thread, "A.leaf A.main A.main"),
             flat = dump_trace(dump, thread, "A.main");
    dump_samples(dump, VALUES(5, deep, 2, flat));
    dump_sites(dump, VALUES(TYPE_BYTE, 0, flat, 16, 1, 48, 3));
    AUTO_DB sqlite3 *db = import(dump);
    ASSERT_ROWS(db, "SELECT * FROM method_samples ORDER BY 1", "A.leaf|5|5;A.main|2|7");
    ASSERT_ROWS(db, "SELECT samples, thread, text FROM sample_stack WHERE depth = 0 ORDER BY 1",
                "2|main|A.main(App.java:7);5|main|A.leaf(App.java:7)");
    ASSERT_ROWS(db, "SELECT class_name, live_bytes, allocated_bytes, method FROM site_stack",
                "byte[]|16|48|A.main");
    ASSERT_ROWS(db, "SELECT count(*) FROM object UNION ALL SELECT count(*) FROM reference", "2;1");
}

TEST(what_was_deleted_from_a_sparse_array_is_no_item) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_4);
    uint64_t deleted = dump_instance(dump, dump_class_named(dump, "java/lang/Object", ""), NULL, 0);
    uint64_t cls =
        DUMP_CLASS(dump, "android/util/SparseArray", "mValues, int mSize, boolean mGarbage",
                   .statics = {{"DELETED", TYPE_OBJECT, deleted}});
    uint64_t values = dump_object_array(dump, VALUES(deleted, dump_string(dump, "a"), 0));
    uint64_t sparse = dump_instance(dump, cls, VALUES(values, 2, 1));
    AUTO_DB sqlite3 *db = import(dump);
    ASSERT_OF(db, sparse, "SELECT string(id), length_of(x) FROM it, items(x)", "a|1");
}

TEST(object_report_shows_values_holders_and_what_is_retained) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t user = DUMP_CLASS(dump, "User", "name, friend, int age");
    uint64_t id = dump_instance(dump, user, VALUES(dump_string(dump, "Ada"), 0, 36));
    dump_root(dump, dump_object(dump, "Session", "user", id));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(
        REPORT_ROWS(db, "section name class retained_bytes value", "object",
                    .argument = format("0x%" PRIx64, id)),
        "object|strong|User|72|null;field|name|java.lang.String|48|Ada;field|friend|null|null|null;"
        "field|age|null|null|36;holder|user|Session|88|null;dominator|null|Session|88|null;"
        "retains|null|java.lang.String|48|Ada");
}

TEST(object_report_counts_what_it_leaves_out) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t array = dump_root(
        dump,
        dump_object_array(dump, VALUES(dump_byte_array(dump, 1), dump_byte_array(dump, 100), 0)));
    char *argument = format("%" PRIu64, array);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(
        REPORT_ROWS(db, "section name bytes", "object", .argument = argument, .top = 1),
        "object|strong|32;element|[0]|24;root|unknown|null;retains|null|120");
    ck_assert_int_eq(REPORT_OMITTED(db, "object", .argument = argument, .top = 1), 3);
}
