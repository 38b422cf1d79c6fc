#include "format/extension.h"
#include "report/export/export.h"
#include "samples.h"

#define SECRET "hunter2!"
static const uint64_t secret_number = 0x68756E7465723221; /* the same bytes */

static bool has(struct sample_file file, const char *text) {
    return memmem(file.bytes, file.count, text, strlen(text)) != NULL;
}

static sqlite3 *imported(struct sample_file file, uint32_t snapshot) {
    struct error err = {0};
    sqlite3 *db = import_bytes(file.bytes, file.count,
                               (struct import_options){.snapshot = snapshot}, false, &err);
    REQUIRE_OK(&err);
    return with_virtual_tables(db);
}

static struct sample_file exported(sqlite3 *db, struct export_request request, struct error *err) {
    struct capture capture;
    export_hprof(db, &request, capture_start(&capture), err);
    const char *bytes = capture_end(&capture);
    return (struct sample_file){(const uint8_t *)bytes, capture.size};
}

/* It also requires that the copy has the same objects. */
static struct sample_file redacted(struct sample_file file, uint32_t snapshot, const char *kept) {
    static const char *const questions[] = {
        "SELECT * FROM object ORDER BY id",
        "SELECT * FROM reference ORDER BY 1, 2, 3",
        "SELECT name, objects, bytes, retained_bytes FROM class WHERE objects ORDER BY id",
        "SELECT layout, partial FROM heap, source",
        "SELECT * FROM stack",
        "SELECT * FROM sample",
        "SELECT * FROM site",
        "SELECT DISTINCT name FROM _android_heap ORDER BY 1"};
    struct error err = {0};
    AUTO_DB sqlite3 *before = imported(file, snapshot);
    struct sample_file copy =
        exported(before, (struct export_request){.redacts = true, .kept_fields = kept}, &err);
    REQUIRE_OK(&err);
    AUTO_DB sqlite3 *after = imported(copy, 0);
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        ASSERT_ROWS(after, questions[i], query_rows(before, questions[i]));
    return copy;
}

static void assert_secret_goes(struct sample_file file, const char *kept) {
    ck_assert(has(file, SECRET));
    ck_assert(!has(redacted(file, 0, kept), SECRET));
}

TEST_EACH(every_dialect_comes_back_unchanged, SAMPLES) {
    struct error err = {0};
    struct sample_file file = sample_named(sample_names[_i]);
    AUTO_DB sqlite3 *db = imported(file, 0);

    struct sample_file copy = exported(db, (struct export_request){0}, &err);

    REQUIRE_OK(&err);
    ck_assert_uint_eq(copy.count, file.count);
    ck_assert_mem_eq(copy.bytes, file.bytes, file.count);
}
END_TEST

TEST_EACH(every_dialect_keeps_its_objects_or_is_refused, SAMPLES) {
    struct error err = {0};
    struct sample_file file = sample_named(sample_names[_i]);
    if (_i < BINARY_SAMPLES && strcmp(sample_names[_i], "1.0") != 0) {
        redacted(file, 0, NULL);
        return;
    }
    AUTO_DB sqlite3 *db = imported(file, 0);
    ck_assert_uint_eq(exported(db, (struct export_request){.redacts = true}, &err).count, 0);
    ASSERT_CONTAINS(err.message, "--redact");
}
END_TEST

TEST(values_of_classes_and_records_that_nothing_uses_go) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_utf8(dump, SECRET);
    dump_record(dump, 0x77, "8", VALUES(secret_number));
    dump_root(dump, DUMP_CLASS(dump, "Settings", .statics = {{"key", TYPE_LONG, secret_number}}));
    dump_sub_record(dump, SUB_CLASS, "i4iiiiii4221822",
                    VALUES(dump_id(dump), 0, 0, 0, 0, 0, secret_number, 0, 0, 1, 1, TYPE_LONG,
                           secret_number, 0, 0));
    dump_end_heap(dump);
    writer_bytes(&dump->file, SECRET SECRET, 16);

    assert_secret_goes(sample_of(dump), NULL);
}
END_TEST

TEST(what_no_class_explains_goes_even_if_every_field_is_kept) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t small = DUMP_CLASS(dump, "Small", "long size");
    dump_sub_record(dump, SUB_INSTANCE, "i4i48",
                    VALUES(dump_id(dump), 0, 0x7770, 8, secret_number));
    dump_sub_record(dump, SUB_INSTANCE, "i4i488",
                    VALUES(dump_id(dump), 0, small, 16, 1, secret_number));
    dump_root(dump, dump_object(dump, "Holder", "dangling", secret_number));
    dump_object_array(dump, VALUES(secret_number));
    dump_root(dump, secret_number);

    assert_secret_goes(sample_of(dump), "*");
}
END_TEST

TEST(only_the_chosen_snapshot_is_written) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    for (int snapshot = 1; snapshot <= 2; snapshot++) {
        uint64_t cls = DUMP_CLASS(dump, snapshot == 1 ? "Old" : "New", "long value");
        dump_root(dump, dump_instance(dump, cls, VALUES(snapshot == 1 ? secret_number : 5)));
        dump_end_heap(dump);
    }
    ck_assert(!has(redacted(sample_of(dump), 0, "*.value"), SECRET));
    ck_assert(has(redacted(sample_of(dump), 1, "*.value"), SECRET));
}
END_TEST

TEST(a_kept_substring_gives_away_no_more_of_its_array) {
    static const char chars[] = SECRET "\0o\0k" SECRET;
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t string = DUMP_CLASS(dump, "java/lang/String", "value, int offset, int count");
    uint64_t text =
        dump_instance(dump, string, VALUES(dump_array(dump, TYPE_CHAR, 10, chars), 4, 2));
    dump_root(dump, dump_object(dump, "Order", "status", text));

    struct sample_file copy = redacted(sample_of(dump), 0, "Order.status");

    AUTO_DB sqlite3 *db = imported(copy, 0);
    ASSERT_ROWS(db, "SELECT string(status) FROM \"Order\"", "ok");
    ck_assert(!has(copy, "hu") && !has(copy, "2!"));
}
END_TEST

TEST(a_thread_can_keep_its_name_and_not_a_field_that_is_called_so) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t thread = DUMP_CLASS(dump, "java/lang/Thread", "name");
    uint64_t worker = DUMP_CLASS(dump, "Worker", "name", .super = thread);
    uint64_t own = dump_string(dump, SECRET), name = dump_string(dump, "pool-7");
    dump_thread_root(dump, dump_instance(dump, worker, VALUES(own, name)), 1, 0);

    assert_secret_goes(sample_of(dump), "java.lang.Thread.name");
    ck_assert(has(redacted(sample_of(dump), 0, "java.lang.Thread.name"), "pool-7"));
}
END_TEST

TEST(a_thread_loses_its_name_unless_the_jvm_gave_it) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t thread = DUMP_CLASS(dump, "java/lang/Thread", "name");
    dump_thread_root(dump, dump_instance(dump, thread, VALUES(dump_string(dump, "main"))), 1, 0);
    dump_thread_root(dump, dump_instance(dump, thread, VALUES(dump_string(dump, "main" SECRET))), 2,
                     0);

    assert_secret_goes(sample_of(dump), NULL);
    AUTO_DB sqlite3 *db = imported(redacted(sample_of(dump), 0, NULL), 0);
    ASSERT_ROWS(db, "SELECT group_concat(name) FROM thread", "main,<thread 2>");
}
END_TEST

TEST(thread_records_lose_their_names_unless_those_are_kept) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t name = dump_utf8(dump, "GET " SECRET), group = dump_utf8(dump, "tenant " SECRET);
    dump_record(dump, TAG_START_THREAD, "4i4iii", VALUES(7, 0, 0, name, group, group));
    static const char line[] = EXTENSION_MAGIC "1 thread;7,42,0,0,0,above" SECRET;
    dump_record(dump, TAG_CONTROL_SETTINGS, "42", VALUES(0, 0));
    writer_begin(&dump->file, TAG_UTF8);
    writer_id(&dump->file, AGENT_ID_MARK + 1);
    writer_bytes(&dump->file, line, sizeof line - 1);
    writer_end(&dump->file);
    const char *sql = "SELECT printf('%d %s %s %s', java_id, name, group_name, parent_group_name)"
                      " FROM thread";

    assert_secret_goes(sample_of(dump), NULL);
    AUTO_DB sqlite3 *named = imported(redacted(sample_of(dump), 0, "java.lang.Thread.name"), 0);
    ASSERT_ROWS(named, sql, "42 GET " SECRET " <redacted> <redacted>");
    AUTO_DB sqlite3 *grouped = imported(redacted(sample_of(dump), 0, "*Group.name"), 0);
    ASSERT_ROWS(grouped, sql, "42 <thread 7> tenant " SECRET " above" SECRET);
}
END_TEST

TEST(a_name_with_a_garbled_length_does_not_carry_the_next_record) {
    static const char name[] = "Cart\1\0\0\0\0\0\0\0\20\0\0\0\0\0\0\0\7" SECRET;
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    writer_begin(&dump->file, TAG_UTF8);
    writer_id(&dump->file, 0x7770);
    writer_bytes(&dump->file, name, sizeof name - 1);
    writer_end(&dump->file);
    dump_record(dump, TAG_LOAD_CLASS, "4i4i", VALUES(999, 0x8880, 0, 0x7770));

    assert_secret_goes(sample_of(dump), NULL);
}
END_TEST

/* The cut falls in an array that fits in a segment, or in one that has its own. */
TEST_EACH(a_damaged_dump_stays_partial, 2) {
    enum { LOST_BYTES = 64 };
    uint32_t length = _i ? 3 << 20 : 1024;
    char *data = NEW_ARRAY(char, length);
    for (uint32_t i = 0; i < length; i++)
        data[i] = SECRET[i % 8];
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_root(dump, dump_array(dump, TYPE_BYTE, length, data));
    dump_flush_heap(dump, TAG_HEAP_SEGMENT);
    writer_bytes(&dump->file, data + 1, LOST_BYTES);
    for (int i = 0; i < 20; i++)
        dump_root(dump, dump_object(dump, "Holder", "next", 0));
    dump_array(dump, TYPE_BYTE, length, data);
    struct sample_file file = sample_of(dump);
    file.count -= length / 2;

    assert_secret_goes(file, NULL);
}
END_TEST

TEST(data_that_passes_for_a_record_in_a_damaged_dump_goes) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t lost_name = dump_utf8(dump, SECRET);
    writer_bytes(&dump->file, (uint8_t[32]){0}, 32);
    dump_record(dump, TAG_LOAD_CLASS, "4i4i", VALUES(999, 0x8880, 0, lost_name));
    for (int i = 0; i < 20; i++)
        dump_root(dump, dump_object(dump, format("Holder%d", i), "next", 0));
    dump_sub_record(dump, SUB_INSTANCE, "i4i4", VALUES(secret_number, 0, 0x6E00, 0));
    dump_sub_record(dump, SUB_PRIMITIVE_ARRAY, "i441",
                    VALUES(secret_number, 0x6C617469, 0, TYPE_BYTE));
    dump_sub_record(dump, SUB_ROOT_THREAD, "i8", VALUES(0x6E00, secret_number));
    dump_sub_record(dump, SUB_CLASS, "i4iiiiii4222",
                    VALUES(0x7F00, 0, 0, secret_number, 0, 0, 0, 0, 0, 0, 0, 0));
    struct error err = {0};
    AUTO_DB sqlite3 *db = imported(sample_of(dump), 0);

    struct sample_file copy = exported(db, (struct export_request){.redacts = true}, &err);

    REQUIRE_OK(&err);
    ck_assert(has(copy, "Holder19") && !has(copy, SECRET));
}
END_TEST
