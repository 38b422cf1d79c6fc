/* Files that are cut, garbled or not hprof at all. */
#include "dump.h"

enum { HEADER_BYTES = 31 };

static sqlite3 *try_import(const void *bytes, size_t count, struct error *err) {
    return import_bytes(bytes, count, (struct import_options){.jobs = 1}, false, err);
}

static sqlite3 *import_partial(const byte_vec *file, size_t count) {
    struct error err = {0};
    sqlite3 *db = try_import(file->items, count, &err);
    REQUIRE(db, "%zu bytes were refused: %s", count, err.message);
    REQUIRE(query_int(db, "SELECT partial FROM source"), "%zu bytes passed as whole", count);
    return db;
}

static struct dump *small_dump(unsigned id_size) {
    struct dump *dump = dump_new_empty("1.0.2", id_size);
    uint64_t name = dump_array(dump, TYPE_CHAR, 2, "\0h\0i");
    uint64_t cls = DUMP_CLASS(dump, "T", "name", .statics = {{"s", TYPE_OBJECT, name}});
    uint64_t thread = dump_instance(dump, cls, VALUES(name));
    dump_thread_root(dump, thread, 1, dump_trace(dump, 1, "T.run"));
    dump_flush_heap(dump, TAG_HEAP_SEGMENT);
    dump_local(dump, dump_id(dump), 1);
    dump_sub_record(dump, SUB_OBJECT_ARRAY, "i44iii", VALUES(dump_id(dump), 0, 2, 8, name, thread));
    return dump;
}

TEST_EACH(dump_cut_anywhere_is_partial_or_refused, 2) {
    AUTO_DUMP struct dump *dump = small_dump(_i ? ID_SIZE_8 : ID_SIZE_4);
    const byte_vec *file = dump_bytes(dump);
    for (size_t cut = 0; cut < strlen(HPROF_MAGIC); cut++) {
        struct error err = {0};
        ck_assert_ptr_null(try_import(file->items, cut, &err));
        ck_assert_int_eq(err.kind, ERROR_INPUT);
    }
    int64_t objects = 0;
    for (size_t cut = strlen(HPROF_MAGIC); cut < file->count; cut++) {
        AUTO_DB sqlite3 *db = import_partial(file, cut);
        ASSERT_CONTAINS(query_rows(db, "SELECT damage FROM source"), format("offset %zu,", cut));
        int64_t salvaged = query_int(db, "SELECT coalesce(sum(objects), 0) FROM class");
        ck_assert_int_ge(salvaged, objects);
        objects = salvaged;
    }
    ck_assert_int_eq(objects, 4);
}

TEST(dump_with_any_byte_garbled_is_imported_or_refused) {
    AUTO_DUMP struct dump *dump = small_dump(ID_SIZE_4);
    const byte_vec *file = dump_bytes(dump);
    uint64_t seed = 1;
    for (size_t at = 0; at < file->count; at++) {
        uint8_t original = file->items[at];
        file->items[at] ^= 1 + random_below(&seed, 255);
        struct error err = {0};
        AUTO_DB sqlite3 *db = try_import(file->items, file->count, &err);
        REQUIRE(db || (at < HEADER_BYTES && err.kind == ERROR_INPUT), "at %zu: %s", at,
                err.message);
        file->items[at] = original;
    }
}

TEST(array_that_is_cut_counts_in_full_without_being_allocated) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t giant = dump_root(dump, dump_id(dump));
    dump_sub_record(dump, SUB_PRIMITIVE_ARRAY, "i4418", VALUES(giant, 0, INT32_MAX, TYPE_LONG, 0));
    const byte_vec *file = dump_bytes(dump);
    AUTO_DB sqlite3 *db = import_partial(file, file->count - RECORD_HEADER_BYTES);
    ck_assert_uint_eq(retained_bytes(db, giant), 16 + 8 * (uint64_t)INT32_MAX);
}

TEST(segment_whose_length_was_never_written_is_still_read) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_byte_array(dump, 100);
    dump_record(dump, TAG_HEAP_SEGMENT, "", NULL, 0);
    writer_bytes(&dump->file, dump->heap.bytes.items, dump->heap.bytes.count);
    AUTO_DB sqlite3 *db = import_partial(&dump->file.bytes, dump->file.bytes.count);
    ASSERT_ROWS(db, "SELECT objects FROM class WHERE name = 'byte[]'", "1");
}

TEST_EACH(illegal_sub_record_keeps_what_came_before, 2) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t before = dump_root(dump, dump_byte_array(dump, 8));
    size_t offset = dump->file.bytes.count + RECORD_HEADER_BYTES + dump->heap.bytes.count;
    dump_sub_record(dump, _i ? SUB_PRIMITIVE_ARRAY : 0x55, "i441", VALUES(8, 0, 0, 3));
    const byte_vec *file = dump_bytes(dump);
    AUTO_DB sqlite3 *db = import_partial(file, file->count);
    ASSERT_CONTAINS(query_rows(db, "SELECT damage FROM source"), format("offset %zu,", offset));
    ck_assert_uint_eq(retained_bytes(db, before), 24);
}

TEST(row_count_beyond_its_record_loses_that_record_only) {
    AUTO_DUMP struct dump *dump = dump_new_empty("1.0.1", ID_SIZE_4);
    dump_record(dump, TAG_CPU_SAMPLES, "4444", VALUES(1, UINT32_MAX, 1, 1));
    dump_samples(dump, VALUES(9, 2));
    const byte_vec *file = dump_bytes(dump);
    AUTO_DB sqlite3 *db = import_partial(file, file->count);
    ASSERT_ROWS(db, "SELECT trace_serial, samples FROM sample", "2|9");
}

#define BYTES(text) text, sizeof(text) - 1
static const struct {
    const char *bytes;
    size_t count;
    const char *reason;
} foreign_files[] = {
    {BYTES(""), "empty"},
    {BYTES("<html><body>404</body></html>"), "HTML"},
    {BYTES("some log line\n"), "not an hprof file"},
    {BYTES("JAVA PROFILE 9.9.9\0\0\0\0\4\0\0\0\0\0\0\0\0"), "version"},
    {BYTES("JAVA PROFILE 1.0.2\0\0\0\0\5\0\0\0\0\0\0\0\0"), "id size"},
};

TEST_EACH(foreign_file_is_refused_with_a_reason, COUNT_OF(foreign_files)) {
    struct error err = {0};
    ck_assert_ptr_null(try_import(foreign_files[_i].bytes, foreign_files[_i].count, &err));
    ck_assert_int_eq(err.kind, ERROR_INPUT);
    ASSERT_CONTAINS(err.message, foreign_files[_i].reason);
}
