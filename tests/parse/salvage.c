/* Damage to the framing of a heap: what is recovered, what is said, and the repaired copy. */
#include <unistd.h>
#include <zlib.h>

#include "exercise.h"
#include "import/validate.h"
#include "render.h"
#include "tools.h"

/* A list of nodes in three segments, then a fourth with the root, then the end record. */
enum { EACH = 50, NODES = 3 * EACH, NODE_BYTES = 33, LENGTH_AT = 5 };

struct list {
    struct sample_file file;
    size_t segments[4]; /* their offsets; classes have one of their own before these */
};

static struct list build_list(void) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    struct list list;
    uint64_t cls = DUMP_CLASS(dump, "Node", "next"), head = 0;
    uint32_t trace = dump_trace(dump, 0, "Node.make");
    dump_flush_heap(dump, TAG_HEAP_SEGMENT);
    for (size_t i = 0; i < COUNT_OF(list.segments); i++) {
        for (int n = 0; i < 3 && n < EACH; n++) {
            uint64_t next = head;
            head = dump_id(dump);
            dump_sub_record(dump, SUB_INSTANCE, "i4i4i", VALUES(head, trace, cls, ID_SIZE_8, next));
        }
        if (i == 3)
            dump_root(dump, head);
        list.segments[i] = dump->file.bytes.count;
        dump_flush_heap(dump, TAG_HEAP_SEGMENT);
    }
    list.file = sample_of(dump);
    return list;
}

static size_t node_at(const struct list *list, int node) {
    return list->segments[node / EACH] + RECORD_HEADER_BYTES + (size_t)(node % EACH) * NODE_BYTES;
}

/* Both tools find these errors, and that many nodes are in each import and in the repaired copy. */
static sqlite3 *salvage(struct sample_file file, const char *errors, int64_t nodes) {
    AUTO_DB sqlite3 *validated = validate_sample(file);
    ck_assert_str_eq(errors_of(validated), errors);
    AUTO_DB sqlite3 *repaired = import_sample(repair_sample(file));
    ck_assert_int_eq(objects_of(repaired, "Node"), nodes);
    struct error err = {0};
    AUTO_DB sqlite3 *quick =
        import_bytes(file.bytes, file.count, (struct import_options){0}, true, &err);
    REQUIRE_OK(&err);
    ck_assert_int_eq(objects_of(quick, "Node"), nodes);
    sqlite3 *db = import_sample(file);
    ck_assert_str_eq(errors_of(db), errors);
    ck_assert_int_eq(objects_of(db, "Node"), nodes);
    return db;
}

static void assert_lost(sqlite3 *db, size_t offset, size_t bytes) {
    ASSERT_CONTAINS(RENDER(db, "leaks"), "A leak may be in what was lost");
    ASSERT_ROWS(db, "SELECT offset, count, bytes FROM finding WHERE code = 'bytes-lost'",
                format("%zu|1|%zu", offset, bytes));
}

TEST(cut_before_the_roots_gives_a_histogram_and_says_why_no_more) {
    struct list list = build_list();
    AUTO_DB sqlite3 *db = salvage(cut_at(list.file, node_at(&list, 70) + 30), "truncated", 70);
    ASSERT_CONTAINS(query_rows(db, "SELECT message FROM finding"), "lacks 3 bytes");
    ck_assert_str_eq(REPORT_ROWS(db, "objects bytes retained_bytes", "histogram", .class = "Node"),
                     "70|1120|null");
    ASSERT_CONTAINS(RENDER(db, "summary"), "lower bounds");
    ASSERT_CONTAINS(RENDER(db, "summary"), "before its roots");
    ASSERT_CONTAINS(RENDER(db, "histogram"), "before its roots");
    ASSERT_CONTAINS(RENDER(db, "leaks"), "Leaks cannot be looked for");
}

TEST(cut_array_keeps_its_size_and_is_repaired_to_what_is_there) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_array(dump_at(dump, dump_root(dump, 8)), TYPE_LONG, 1000, NULL);
    struct sample_file file = sample_of(dump);
    file.count -= RECORD_HEADER_BYTES + 900 * 8;
    AUTO_DB sqlite3 *db = salvage(file, "truncated", 0);
    ASSERT_CONTAINS(query_rows(db, "SELECT message FROM finding"), "lacks 7200 bytes");
    ck_assert_uint_eq(shallow_bytes(db, 8), 16 + 1000 * 8);
    AUTO_DB sqlite3 *repaired = import_sample(repair_sample(file));
    ck_assert_uint_eq(shallow_bytes(repaired, 8), 16 + 100 * 8);
}

/* Stored blocks, so that a cut in the gzip is one at a known place in the dump. */
TEST(cut_gzip) {
    enum { GZIP_HEADERS = 10 + 5 };
    struct list list = build_list();
    uint8_t *packed = NEW_ARRAY(uint8_t, 2 * list.file.count);
    z_stream stream = {.next_in = (uint8_t *)list.file.bytes,
                       .avail_in = list.file.count,
                       .next_out = packed,
                       .avail_out = 2 * list.file.count};
    ck_assert_int_eq(deflateInit2(&stream, 0, Z_DEFLATED, 15 + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    ck_assert_int_eq(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    struct sample_file file = {packed, GZIP_HEADERS + node_at(&list, 120) + 1};
    sqlite3_close(salvage(file, "container-damaged;truncated", 120));
}

/* Never filled in, on a sub-record's boundary, and inside one. */
static const uint32_t short_lengths[] = {0, 10 * NODE_BYTES, 10 * NODE_BYTES + 7,
                                         EACH *NODE_BYTES - 1};

TEST_EACH(length_that_is_too_short_loses_nothing, COUNT_OF(short_lengths)) {
    struct list list = build_list();
    AUTO_DB sqlite3 *db =
        salvage(with_u32(list.file, list.segments[1] + LENGTH_AT, short_lengths[_i]),
                "length-wrong", NODES);
    ASSERT_ROWS(db, "SELECT offset FROM finding", format("%zu", list.segments[1]));
    ASSERT_ROWS(db, "SELECT retained_bytes FROM class WHERE name = 'Node'",
                format("%d", 16 * NODES));
}

static const uint32_t long_lengths[] = {EACH * NODE_BYTES + 40, 0x80000000, UINT32_MAX};

TEST_EACH(length_that_is_too_long_loses_nothing, COUNT_OF(long_lengths)) {
    struct list list = build_list();
    sqlite3_close(salvage(with_u32(list.file, list.segments[1] + LENGTH_AT, long_lengths[_i]),
                          "segment-short", NODES));
}

TEST(snapshot_after_a_damaged_one_can_be_chosen) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t cls = DUMP_CLASS(dump, "Node", "next");
    size_t first = dump->file.bytes.count;
    dump_end_heap(dump);
    dump_root(dump, dump_instance(dump, cls, VALUES(0)));
    sqlite3_close(
        salvage(with_u32(sample_of(dump), first + LENGTH_AT, 1 << 20), "segment-short", 1));
}

TEST(empty_segments_are_healthy) {
    struct list list = build_list();
    const uint8_t empty[2 * RECORD_HEADER_BYTES] = {TAG_HEAP_SEGMENT, [RECORD_HEADER_BYTES] =
                                                                          TAG_HEAP_SEGMENT};
    sqlite3_close(salvage(spliced(list.file, list.segments[1], 0, empty, sizeof empty), "", NODES));
}

TEST_EACH(garbled_bytes_lose_only_their_objects, 3) {
    struct list list = build_list();
    uint8_t junk[10 * NODE_BYTES];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof junk; i++)
        junk[i] = _i == 0 ? 0 : _i == 1 ? 0x55 : (uint8_t)random_next(&seed);
    junk[0] &= 0x55;
    AUTO_DB sqlite3 *db =
        salvage(spliced(list.file, node_at(&list, 60), sizeof junk, junk, sizeof junk),
                "bytes-lost", NODES - 10);
    assert_lost(db, node_at(&list, 60), sizeof junk);
    ASSERT_CONTAINS(RENDER(db, "summary"), "too small");
}

TEST(missing_bytes_lose_only_their_objects) {
    struct list list = build_list();
    AUTO_DB sqlite3 *db = salvage(spliced(list.file, node_at(&list, 60), 5 * NODE_BYTES + 3, "", 0),
                                  "bytes-lost", NODES - 6);
    assert_lost(db, node_at(&list, 60), NODE_BYTES - 3);
}

TEST(lost_segment_header_loses_no_object) {
    struct list list = build_list();
    uint8_t zeros[RECORD_HEADER_BYTES] = {0};
    sqlite3_close(salvage(spliced(list.file, list.segments[1], sizeof zeros, zeros, sizeof zeros),
                          "bytes-lost", NODES));
}

TEST(illegal_element_type) {
    struct list list = build_list();
    const uint8_t array[NODE_BYTES] = {SUB_PRIMITIVE_ARRAY, [8] = 8, [16] = 15, [17] = 99};
    AUTO_DB sqlite3 *db =
        salvage(spliced(list.file, node_at(&list, 60), NODE_BYTES, array, NODE_BYTES), "bytes-lost",
                NODES - 1);
    assert_lost(db, node_at(&list, 60), NODE_BYTES);
}

TEST(garbled_length_of_an_object_does_not_swallow_the_rest) {
    struct list list = build_list();
    sqlite3_close(
        salvage(with_u32(list.file, node_at(&list, 60) + 21, 1 << 20), "bytes-lost", NODES - 1));
}

TEST(garbled_length_that_fits_its_segment_swallows_nothing_either) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t cls = DUMP_CLASS(dump, "Node", "next");
    dump_sub_record(dump, SUB_PRIMITIVE_ARRAY, "i441", VALUES(8, 0x5000ABCD, 4200, TYPE_BYTE));
    for (int i = 0; i < NODES; i++)
        dump_instance(dump, cls, VALUES(0));
    dump_root(dump, cls);
    sqlite3_close(salvage(sample_of(dump), "bytes-lost", NODES));
}

/* The last 9 bytes of the junk look like the header of another snapshot. */
TEST_EACH(junk_does_not_start_another_snapshot, 2) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t cls = DUMP_CLASS(dump, "Node", "next");
    for (int i = 0; i < NODES; i++) {
        dump_root(dump, dump_instance(dump, cls, VALUES(0)));
        if (i == 20)
            dump_sub_record(dump, 0x55, "144", VALUES(TAG_HEAP_DUMP, 0, 100));
        if (_i && i % EACH == 0)
            dump_flush_heap(dump, TAG_HEAP_SEGMENT);
    }
    dump_flush_heap(dump, _i ? TAG_HEAP_SEGMENT : TAG_HEAP_DUMP);
    sqlite3_close(salvage(sample_of(dump), "bytes-lost", NODES));
}

TEST(each_lost_range_is_listed) {
    struct list list = build_list();
    struct sample_file file =
        with_u32(with_u32(list.file, node_at(&list, 10), 0), node_at(&list, 110), 0);
    AUTO_DB sqlite3 *db = salvage(file, "bytes-lost;bytes-lost", NODES - 2);
    ASSERT_ROWS(db, "SELECT lost_bytes FROM source", format("%d", 2 * NODE_BYTES));
}

TEST(hundreds_of_thousands_of_tiny_segments) {
    enum { SEGMENTS = 200000 };
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_4);
    uint64_t cls = DUMP_CLASS(dump, "Node", "next"), head = 0;
    dump->id_step = 16;
    for (int i = 0; i < SEGMENTS; i++) {
        head = dump_instance(dump, cls, VALUES(head));
        dump_flush_heap(dump, TAG_HEAP_SEGMENT);
    }
    dump_root(dump, head);
    sqlite3_close(salvage(sample_of(dump), "", SEGMENTS));
}

TEST(instance_before_its_class_and_class_before_its_superclass) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t base = DUMP_CLASS(dump, "Base", "data", .deferred = true);
    uint64_t cls = DUMP_CLASS(dump, "Node", "int size", .super = base, .deferred = true);
    uint64_t node = dump_root(dump, dump_instance(dump, cls, VALUES(1, dump_byte_array(dump, 8))));
    dump_class_record(dump, cls);
    dump_class_record(dump, base);
    AUTO_DB sqlite3 *db = salvage(sample_of(dump), "", 1);
    AUTO_DB sqlite3 *repaired = import_sample(repair_sample(sample_of(dump)));
    ck_assert_uint_eq(retained_bytes(db, node), 24 + 24);
    ck_assert_uint_eq(retained_bytes(repaired, node), 24 + 24);
}

TEST(loader_keeps_classes_that_are_no_roots) {
    AUTO_DUMP struct dump *dump = dump_new_empty("1.0.3", ID_SIZE_4);
    uint64_t loader = dump_root(dump, dump_object(dump, "Loader", "parent", 0));
    uint64_t node = dump_object(dump, "Node", "next", 0);
    DUMP_CLASS(dump, "App", .loader = loader, .statics = {{"ALL", TYPE_OBJECT, node}});
    AUTO_DB sqlite3 *db = salvage(sample_of(dump), "", 1);
    ck_assert_str_eq(reachability_of(db, node), "strong");
}

TEST(unreferenced_int_arrays_are_shown_as_filler) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_root(dump, dump_array(dump, TYPE_INT, 10, NULL));
    dump_array(dump, TYPE_INT, 1000, NULL);
    AUTO_DB sqlite3 *db = salvage(sample_of(dump), "", 0);
    ck_assert_str_eq(REPORT_ROWS(db, "filler_objects filler_bytes", "summary"), "1|4016");
    ASSERT_CONTAINS(RENDER(db, "summary"), "filler");
}

TEST(stripped_arrays_keep_their_sizes_and_the_summary_says_so) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    for (int i = 0; i < 300; i++)
        dump_sub_record(dump, SUB_ARRAY_WITHOUT_DATA, "i441",
                        VALUES(dump_root(dump, dump_id(dump)), 0, 8, TYPE_CHAR));
    AUTO_DB sqlite3 *db = salvage(sample_of(dump), "", 0);
    ASSERT_ROWS(db, "SELECT bytes FROM class WHERE name = 'char[]'", "9600");
    ASSERT_CONTAINS(RENDER(db, "summary"), "sanitiser");
}

TEST(string_of_unknown_shape_costs_only_a_name) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t name = dump_object(dump, "java/lang/String", "long rope", 5);
    uint64_t thread = dump_object(dump, "java/lang/Thread", "name", name);
    dump_thread_root(dump, thread, 1, dump_trace(dump, 1, "Node.run"));
    AUTO_DB sqlite3 *db = salvage(sample_of(dump), "", 0);
    ASSERT_ROWS(db, "SELECT name, retained_bytes FROM thread", "NULL|40");
}

/* One record of more than 4 GiB, most of it a hole in the file: an array as long as a JVM lets it
 * be, and a node after it. */
TEST(wrapped_length_and_clipped_array) {
    const uint64_t longs = 536870909;
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t cls = DUMP_CLASS(dump, "Node", "next");
    dump_sub_record(dump, SUB_PRIMITIVE_ARRAY, "i441", VALUES(8, 0, longs, TYPE_LONG));
    size_t start = dump->file.bytes.count, before = dump->heap.bytes.count;
    dump_root(dump, dump_instance(dump, cls, VALUES(8)));
    size_t after = dump->heap.bytes.count - before;
    dump_flush_heap(dump, TAG_HEAP_DUMP);
    struct sample_file ends =
        with_u32(sample_of(dump), start + LENGTH_AT, (uint32_t)(before + 8 * longs + after));
    size_t hole = ends.count - after;
    AUTO_MEMORY_FILE struct memory_file file = memory_file_new(ends.bytes, hole);
    ck_assert_int_eq(pwrite(file.fd, ends.bytes + hole, after, (off_t)(hole + 8 * longs)), after);
    struct error err = {0};
    AUTO_DB sqlite3 *db =
        import_temporary(file.path, &(struct import_options){.is_quick = true}, &err);
    REQUIRE_OK(&err);
    ck_assert_str_eq(warnings_of(db), "length-wrong;"
                                      "array-clipped");
    ASSERT_ROWS(db, "SELECT partial FROM source", "0");
    ASSERT_ROWS(db, "SELECT name, bytes FROM class WHERE name IN ('Node', 'long[]') ORDER BY 1",
                "Node|16;long[]|4294967288");
}

TEST(after_damage_a_false_heap_record_does_not_replace_the_heap) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t cls = DUMP_CLASS(dump, "Node", "next");
    dump_root(dump, cls);
    for (int n = 0; n < NODES; n++)
        dump_sub_record(dump, SUB_INSTANCE, "i4i4i", VALUES(dump_id(dump), 0, cls, ID_SIZE_8, 0));
    dump_flush_heap(dump, TAG_HEAP_DUMP);
    uint8_t *first = dump->file.bytes.items + dump->file.bytes.count - (size_t)NODES * NODE_BYTES;
    memset(first + (size_t)10 * NODE_BYTES, 0, NODE_BYTES);
    first[(size_t)100 * NODE_BYTES] = TAG_HEAP_DUMP;
    AUTO_DB sqlite3 *db = import_sample(sample_of(dump));
    ASSERT_ROWS(db, "SELECT snapshots FROM source", "1");
    ck_assert_int_eq(objects_of(db, "Node"), NODES - 2);
}
