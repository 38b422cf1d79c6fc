/* The binary dialects, Dalvik's snapshots, and files that only get mistaken for hprof. */
#include "render.h"
#include "tools.h"

#define HISTOGRAM                                                                                  \
    "SELECT name, objects, bytes FROM class WHERE objects AND name != 'java.lang.Class' ORDER BY 1"

TEST_EACH(healthy_sample_has_no_warnings, SAMPLES) {
    AUTO_DB sqlite3 *imported = import_sample(sample_named(sample_names[_i]));
    AUTO_DB sqlite3 *validated = validate_sample(sample_named(sample_names[_i]));
    ck_assert_str_eq(warnings_of(imported), "");
    ck_assert_str_eq(warnings_of(validated), "");
}

TEST_EACH(repair_of_a_healthy_sample_changes_no_result, BINARY_SAMPLES) {
    const char *queries[] = {HISTOGRAM, "SELECT * FROM sample", "SELECT * FROM site",
                             "SELECT trace_serial, text FROM stack",
                             "SELECT name, ended FROM thread WHERE name IS NOT NULL"};
    struct sample_file file = sample_named(sample_names[_i]);
    AUTO_DB sqlite3 *before = import_sample(file);
    AUTO_DB sqlite3 *after = import_sample(repair_sample(file));
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        ASSERT_ROWS(after, queries[i], query_rows(before, queries[i]));
}

/* With 4-byte ids a header has 8 bytes, and an array's 12. */
TEST(version_1_0) {
    AUTO_DB sqlite3 *db = import_sample(sample_named("1.0"));
    ASSERT_ROWS(db, "SELECT version, captured_ms FROM source", "1.0|1700000000000");
    ASSERT_ROWS(db, HISTOGRAM, "Node|1|16;Node[]|1|16;char[]|1|24");
    ASSERT_ROWS(db, "SELECT name, type FROM field", "data|object;size|int");
    ck_assert_uint_eq(retained_bytes(db, 0x3318), 56);
}

TEST(jvmpi_arrays_name_their_element) {
    AUTO_DB sqlite3 *db = import_sample(sample_named("jvmpi"));
    ASSERT_ROWS(db, HISTOGRAM, "Node|1|8;Node[]|1|16;Node[][]|1|16");
}

/* The characters lie in the string, so their array has no header. */
TEST(art) {
    AUTO_DB sqlite3 *db = import_sample(sample_named("art"));
    ASSERT_ROWS(db, "SELECT layout FROM heap", "art");
    ck_assert_uint_eq(retained_bytes(db, 0x1000), 16 + 8);
    ck_assert_uint_eq(retained_bytes(db, 0x2000), 16 + 16 + 8);
    ck_assert_uint_eq(shallow_bytes(db, 0x3000), 12 + 5 * 4);
    ck_assert_str_eq(reachability_of(db, 0x3000), "unreachable");
}

TEST(graalvm_class_objects_take_room_once) {
    AUTO_DB sqlite3 *db = import_sample(sample_named("graalvm"));
    ASSERT_ROWS(db, "SELECT layout, bytes FROM heap", "graalvm|304");
    ck_assert_str_eq(reachability_of(db, 0x4000), "strong");
}

TEST(dalvik_profiler_keys_classes_by_serial) {
    AUTO_DB sqlite3 *db = import_sample(sample_named("dalvik-profiler"));
    ASSERT_ROWS(db, "SELECT text FROM stack",
                "a.Queue.poll(Native Method);a.Looper.loop(SourceFile:110)");
    ck_assert_str_eq(REPORT_ROWS(db, "samples thread", "cpu"), "6|main");
}

TEST(dalvik_snapshot_feeds_methods_and_states) {
    AUTO_DB sqlite3 *db = import_sample(sample_named("dalvik-snapshot"));
    ck_assert_str_eq(REPORT_ROWS(db, "method self total", "methods"),
                     "a.View.draw|276|292;int[].clone|9|9");
    ck_assert_str_eq(REPORT_ROWS(db,
                                 "event_running_caller event_running_leaf event_suspended_caller "
                                 "event_suspended_leaf other_running_caller other_running_leaf "
                                 "other_suspended_caller other_suspended_leaf",
                                 "states"),
                     "1|258|3|4|5|6|7|8;0|0|0|0|0|9|0|0");
}

static const char *refusal_of(const void *bytes, size_t count) {
    struct error err = {0};
    ck_assert_ptr_null(import_bytes(bytes, count, (struct import_options){0}, false, &err));
    ck_assert_int_eq(err.kind, ERROR_INPUT);
    return format("%s", err.message);
}

TEST(dalvik_snapshot_must_end_at_its_last_byte) {
    struct sample_file file = sample_named("dalvik-snapshot");
    ASSERT_CONTAINS(refusal_of(file.bytes, file.count - 1), "not an hprof file");
    ASSERT_CONTAINS(refusal_of(file.bytes, file.count + 1), "not an hprof file");
}

#define BYTES(text) text, sizeof(text) - 1
static const struct {
    const char *bytes;
    size_t count;
    const char *kind, *reader;
} foreign[] = {
    {BYTES("FLR\0\0\2\0\1"), "JFR recording", "Mission Control"},
    {BYTES("\0\22portable heap dump\0\0\0\6"), "PHD", "MAT"},
    {BYTES("\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\4\0\76\0"), "core dump", "jhsdb"},
    {BYTES("4711:\n2023-11-14 22:13:20\nFull thread dump OpenJDK:\n"), "thread dump", "editor"},
    {BYTES("4711:\n num #instances #bytes class name\n"), "histogram", "GC.heap_dump"},
    {BYTES("> JAVA PROFILE 1.0.1, created\n"), "text in front", "cut that off"},
    {BYTES("SkFWQSBQUk9GSUxFIDEuMC4y\n"), "base64", "base64 -d"},
    {BYTES("JAVA PROF"), "cut short", "header"},
    {BYTES("\0\0\0\0\0\0\0\0\0"), "zeros", "header is lost"},
    {BYTES("*version\n3\n"), "method trace", "Android Studio"},
    {BYTES("\xFF\xFEJ\0A\0V\0A\0"), "UTF-16", "iconv"},
    {BYTES("\r\n\r\n<!DOCTYPE html>"), "HTML", "error page"},
    {BYTES("version https://git-lfs.github.com/spec/v1\n"), "LFS", "git lfs pull"},
};

TEST_EACH(foreign_file_is_named_with_what_reads_it, COUNT_OF(foreign)) {
    const char *message = refusal_of(foreign[_i].bytes, foreign[_i].count);
    ASSERT_CONTAINS(message, foreign[_i].kind);
    ASSERT_CONTAINS(message, foreign[_i].reader);
}

static struct dump *art_dump(const char *version, const char *object_fields) {
    struct dump *dump = dump_new_empty(version, ID_SIZE_4);
    DUMP_CLASS(dump, "java.lang.Object", object_fields, .instance_size = 8);
    return dump;
}

#define SHADOWS "shadow$_klass_, int shadow$_monitor_"

static uint64_t art_class(struct dump *dump, const char *name, const char *fields, uint32_t size) {
    return DUMP_CLASS(dump, name, fields, .super = dump->classes.items[0].id,
                      .instance_size = size);
}

TEST(art_array_elements_are_no_fields) {
    AUTO_DUMP struct dump *dump = art_dump("1.0.3", SHADOWS);
    uint64_t cls = art_class(dump, "java.lang.Object[]", NULL, 0), item = dump_byte_array(dump, 1);
    dump_sub_record(dump, SUB_OBJECT_ARRAY, "i44iiii", VALUES(0x800, 0, 3, cls, item, item, item));
    dump_root(dump, 0x800);
    AUTO_DB sqlite3 *db = with_virtual_tables(dump_import(dump));
    ASSERT_ROWS(db, "SELECT field FROM reference WHERE from_id = 0x800", "[0];[1];[2]");
    ASSERT_LACKS(RENDER(db, "object", "json", "0x800"), "shadow");
    ASSERT_LACKS(RENDER(db, "dominators", "json"), "shadow");
}

TEST(art_internal_objects_hold_but_take_no_room) {
    AUTO_DUMP struct dump *dump = art_dump("1.0.3", SHADOWS);
    uint64_t cls = art_class(dump, "java.lang.Object[]", NULL, 0), item = dump_byte_array(dump, 4);
    uint64_t loader = art_class(dump, "java.lang.ClassLoader", "runtimeInternalObjects", 8);
    dump_root(dump, dump_instance(dump_at(dump, 0x800), loader, VALUES(0x804)));
    dump_sub_record(dump, SUB_OBJECT_ARRAY, "i44ii", VALUES(0x804, 0, 1, cls, item));
    dump_sub_record(dump, SUB_OBJECT_ARRAY, "i44ii", VALUES(0x808, 0, 1, cls, 0));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_uint_eq(retained_bytes(db, 0x800), 8 + 16);
    ASSERT_ROWS(db, "SELECT name, bytes FROM class WHERE name GLOB '*[]]' AND objects ORDER BY 1",
                "byte[]|16;java.lang.Object[]|16");
    ASSERT_ROWS(db, "SELECT count(*) FROM class WHERE name GLOB '<*'", "0");
    ASSERT_ROWS(db, "SELECT layout, layout_basis FROM heap", "art|dialect");
}

/* ART states the size 0 for Class, and Object's two fields are the header. */
TEST(art_class_object_has_one_header) {
    AUTO_DUMP struct dump *dump = art_dump("1.0.3", SHADOWS);
    uint64_t cls = art_class(dump, "java.lang.Class", "name, int status, long methods", 0);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_uint_eq(shallow_bytes(db, cls), 8 + 4 + 4 + 8);
}

TEST_EACH(line_minus_2_is_native_on_android_alone, 3) {
    AUTO_DUMP struct dump *dump =
        _i == 2 ? dump_new(ID_SIZE_4) : art_dump(_i ? "1.0.2" : "1.0.3", SHADOWS);
    dump_record(
        dump, TAG_FRAME, "iiii44",
        VALUES(900, dump_utf8(dump, "wait"), 0, 0, dump->classes.items[0].serial, (uint32_t)-2));
    dump_record(dump, TAG_TRACE, "444i", VALUES(900, 0, 1, 900));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT text GLOB '*(Native Method)' FROM stack", _i == 2 ? "0" : "1");
}

static const struct {
    unsigned id_size, instance, reference, array_base;
    const char *found;
} packed[] = {
    {4, 24, 4, 16, "dalvik|dialect"},    {4, 16, 4, 12, "art|addresses"},
    {8, 16, 8, 16, "graalvm|dialect"},   {8, 16, 8, 12, "graalvm|addresses"},
    {8, 16, 4, 12, "graalvm|addresses"}, {8, 16, 4, 8, "graalvm|addresses"},
    {8, 8, 4, 8, "graalvm|assumed"},
};

/* Objects lie end to end. Early ART gives Object no fields, as Dalvik does. */
TEST_EACH(addresses_overrule_the_dialect, COUNT_OF(packed)) {
    bool is_android = packed[_i].id_size == 4;
    AUTO_DUMP struct dump *dump =
        dump_new_empty(is_android ? "1.0.3" : "1.0.2", packed[_i].id_size);
    DUMP_CLASS(dump, is_android ? "java.lang.Object" : "java/lang/Object", .instance_size = 8);
    uint64_t pair = art_class(dump, "Pair", "long both", 16), address = 0x800;
    for (uint32_t length = 0; length < 12; length++) {
        dump_instance(dump_at(dump, address), pair, NULL, 0);
        address += packed[_i].instance;
        dump_object_array(dump_at(dump, address), (uint64_t[12]){0}, length);
        address += round_up(packed[_i].array_base + length * packed[_i].reference, 8);
        dump_byte_array(dump_at(dump, address), length);
        address += round_up(packed[_i].array_base + length, 8);
    }
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT layout, layout_basis FROM heap", packed[_i].found);
    if (!strstr(packed[_i].found, "assumed"))
        ck_assert_int_eq(
            query_int(db, "SELECT sum(bytes) FROM class WHERE name != 'java.lang.Class'"),
            address - 0x800);
}

TEST(graalvm_methods_have_empty_signatures) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_record(dump, TAG_FRAME, "iiii44",
                VALUES(900, dump_utf8(dump, "wait"), dump_utf8(dump, ""), 0,
                       dump->classes.items[0].serial, 3));
    dump_record(dump, TAG_TRACE, "444i", VALUES(900, 0, 1, 900));
    dump_root(dump, dump_byte_array(dump, 1));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ASSERT_ROWS(db, "SELECT method FROM stack", "java.lang.Object.wait");
    ck_assert_str_eq(warnings_of(db), "");
}
