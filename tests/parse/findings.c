/* A file for each kind of finding, which validating and importing must both report. */
#include "parse/findings.h"
#include "render.h"
#include "tools.h"

enum { MISSING = 0x7770 };

/* These add a fault to a healthy dump, and return its offset; 0 where it has no single place. */
typedef uint64_t fault_fn(struct dump *dump);

static uint64_t record(struct dump *dump, uint8_t tag, const char *widths, const uint64_t *values,
                       size_t count) {
    uint64_t offset = dump->file.bytes.count;
    dump_record(dump, tag, widths, values, count);
    return offset;
}

/* Of the sub-record that comes next, if no record is added after it. */
static uint64_t heap_offset(const struct dump *dump) {
    return dump->file.bytes.count + RECORD_HEADER_BYTES + dump->heap.bytes.count;
}

static uint32_t node_serial(struct dump *dump) {
    return dump_class_serial(dump, dump_class_named(dump, "Node", NULL));
}

/* The frame gets 5 samples. A NULL is a string that does not exist. */
static uint64_t sampled_frame(struct dump *dump, uint32_t cls, const char *name,
                              const char *signature, const char *source, int32_t line) {
    const char *texts[] = {name, signature, source};
    uint64_t ids[COUNT_OF(texts)];
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        ids[i] = texts[i] ? dump_utf8(dump, texts[i]) : MISSING;
    uint64_t offset =
        record(dump, TAG_FRAME, "iiii44", VALUES(1, ids[0], ids[1], ids[2], cls, (uint32_t)line));
    dump_record(dump, TAG_TRACE, "444i", VALUES(9, 0, 1, 1));
    dump_samples(dump, VALUES(5, 9));
    return offset;
}

static uint64_t frame_class(struct dump *dump) {
    return sampled_frame(dump, MISSING, "run", "()V", "N.java", 1);
}

static uint64_t frame_name(struct dump *dump) {
    return sampled_frame(dump, node_serial(dump), NULL, "()V", "N.java", 1);
}

static uint64_t frame_signature(struct dump *dump) {
    return sampled_frame(dump, node_serial(dump), "run", NULL, "N.java", 1);
}

static uint64_t frame_source(struct dump *dump) {
    return sampled_frame(dump, node_serial(dump), "run", "()V", NULL, 1);
}

static uint64_t method_name(struct dump *dump) {
    return sampled_frame(dump, node_serial(dump), "a;b", "()V", "N.java", 1);
}

static uint64_t descriptor(struct dump *dump) {
    return sampled_frame(dump, node_serial(dump), "run", "(Q)V", "N.java", 1);
}

static uint64_t frame_line(struct dump *dump) {
    return sampled_frame(dump, node_serial(dump), "run", "()V", "N.java", -4);
}

static uint64_t trace_frame(struct dump *dump) {
    dump_samples(dump, VALUES(5, 9));
    return record(dump, TAG_TRACE, "444i", VALUES(9, 0, 1, MISSING));
}

static uint64_t trace_thread(struct dump *dump) {
    return record(dump, TAG_TRACE, "444", VALUES(9, MISSING, 0));
}

static uint64_t unnamed_thread(struct dump *dump) {
    dump_record(dump, TAG_CONTROL_SETTINGS, "42", VALUES(0, 4));
    return trace_thread(dump);
}

static uint64_t class_name(struct dump *dump) {
    return record(dump, TAG_LOAD_CLASS, "4i4i", VALUES(99, 8, 0, MISSING));
}

static uint64_t sample_trace(struct dump *dump) {
    return record(dump, TAG_CPU_SAMPLES, "4444", VALUES(5, 1, 5, MISSING));
}

static uint64_t total_too_small(struct dump *dump) {
    return record(dump, TAG_CPU_SAMPLES, "4444", VALUES(4, 1, 5, 0));
}

static uint64_t total_too_large(struct dump *dump) {
    return record(dump, TAG_CPU_SAMPLES, "4444", VALUES(6, 1, 5, 0));
}

static uint64_t site(struct dump *dump, uint8_t kind, uint32_t cls, uint32_t trace,
                     uint64_t total) {
    return record(dump, TAG_ALLOC_SITES, "24448841444444",
                  VALUES(0, 0, 16, 1, total, 1, 1, kind, cls, trace, 16, 1, 16, 1));
}

static uint64_t site_trace(struct dump *dump) {
    return site(dump, 0, node_serial(dump), MISSING, 16);
}

static uint64_t site_class(struct dump *dump) {
    return site(dump, 0, MISSING, 0, 16);
}

static uint64_t site_array(struct dump *dump) {
    return site(dump, TYPE_OBJECT, MISSING, 0, 16);
}

static uint64_t site_wrapped(struct dump *dump) {
    return site(dump, 0, node_serial(dump), 0, 16 + ((uint64_t)1 << 32));
}

static uint64_t short_record(struct dump *dump) {
    return record(dump, TAG_LOAD_CLASS, "4", VALUES(1));
}

static uint64_t unknown_record(struct dump *dump) {
    return record(dump, 0x77, "4", VALUES(1));
}

static uint64_t trailing(struct dump *dump) {
    uint64_t offset = dump_bytes(dump)->count;
    writer_printf(&dump->file, "Heap dump file created\n");
    return offset;
}

static uint64_t no_end(struct dump *dump) {
    dump_flush_heap(dump, TAG_HEAP_SEGMENT);
    dump->in_segments = false;
    return dump->file.bytes.count;
}

static uint64_t duplicate_id(struct dump *dump) {
    uint64_t id = dump_byte_array(dump, 1), offset = heap_offset(dump);
    dump_byte_array(dump_at(dump, id), 2);
    return offset;
}

static uint64_t instance_size(struct dump *dump) {
    uint64_t offset = heap_offset(dump), cls = dump_class_named(dump, "Node", NULL);
    dump_sub_record(dump, SUB_INSTANCE, "i4i42", VALUES(8, 0, cls, 2, 0));
    return offset;
}

static uint64_t super_cycle(struct dump *dump) {
    DUMP_CLASS(dump_at(dump, 8), "Hen", .super = 16);
    DUMP_CLASS(dump_at(dump, 16), "Egg", .super = 8);
    return 0;
}

static uint64_t class_again(struct dump *dump) {
    uint64_t cls = DUMP_CLASS(dump, "Twice"), offset = heap_offset(dump);
    dump_class_record(dump, cls);
    return offset;
}

static uint64_t class_conflict(struct dump *dump) {
    uint64_t cls = DUMP_CLASS(dump, "Twice", "int size");
    dump->classes.items[dump->classes.count - 1].field_types[0] = TYPE_LONG;
    dump_class_record(dump, cls);
    return 0;
}

static uint64_t thread_again(struct dump *dump) {
    uint64_t id = dump_thread_root(dump, dump_byte_array(dump, 1), 1, 0),
             offset = heap_offset(dump);
    dump_thread_root(dump, id, 2, 0);
    return offset;
}

static uint64_t class_missing(struct dump *dump) {
    uint64_t offset = heap_offset(dump);
    dump_sub_record(dump, SUB_INSTANCE, "i4i44", VALUES(8, 0, MISSING, 4, 0));
    return offset;
}

static uint64_t dangling(struct dump *dump) {
    dump_object(dump, "Node", NULL, MISSING);
    return 0;
}

static uint64_t dangling_root(struct dump *dump) {
    uint64_t offset = heap_offset(dump);
    dump_root(dump, MISSING);
    return offset;
}

static uint64_t region_missing(struct dump *dump) {
    for (uint64_t i = 1; i <= 3000; i++)
        dump_object(dump, "Node", NULL, 8 * i);
    return 0;
}

static uint64_t erased(struct dump *dump) {
    for (int i = 0; i < 300; i++)
        dump_byte_array(dump, 12);
    return 0;
}

static uint64_t no_roots(struct dump *dump) {
    dump->heap.bytes.count -= 1 + ID_SIZE_8;
    return 0;
}

static const struct {
    fault_fn *add;
    const char *finding; /* code, severity and count */
    const char *frame;   /* that keeps the 5 samples */
} faults[] = {
    {frame_class, "frame-class-missing|error|1", "<unknown class>.run(N.java:1)"},
    {frame_name, "frame-name-missing|error|1", "Node.<unknown method>(N.java:1)"},
    {frame_signature, "frame-signature-missing|error|1", "Node.<invalid method run>(N.java:1)"},
    {frame_source, "frame-source-missing|error|1", "Node.run(Unknown Source)"},
    {method_name, "method-name-malformed|error|1", "Node.<invalid method a;b>(N.java:1)"},
    {descriptor, "method-descriptor-malformed|error|1", "Node.<invalid method run>(N.java:1)"},
    {frame_line, "frame-line-illegal|error|1", "Node.run(N.java)"},
    {trace_frame, "trace-frame-missing|error|1",
     "<unknown class>.<unknown method>(Unknown Source)"},
    {trace_thread, "trace-thread-missing|error|1"},
    {unnamed_thread, "thread-unnamed|note|1"},
    {class_name, "class-name-missing|error|1"},
    {sample_trace, "sample-trace-missing|error|1"},
    {total_too_small, "total-wrong|error|1"},
    {total_too_large, "rows-cut-off|note|1"},
    {site_trace, "site-trace-missing|error|1"},
    {site_class, "site-class-missing|error|1"},
    {site_array, "array-class-unnamed|note|1"},
    {site_wrapped, "site-count-wrapped|warning|1"},
    {short_record, "record-too-short|error|1"},
    {unknown_record, "unknown-record|warning|1"},
    {trailing, "trailing-bytes|warning|1"},
    {no_end, "end-record-missing|error|1"},
    {duplicate_id, "duplicate-id|error|1"},
    {instance_size, "instance-size-wrong|error|1"},
    {super_cycle, "superclass-cycle|error|2"},
    {class_again, "class-repeated|note|1"},
    {class_conflict, "class-conflict|warning|1"},
    {thread_again, "thread-repeated|note|1"},
    {class_missing, "class-not-dumped|note|1"},
    {dangling, "dangling-reference|note|1"},
    {dangling_root, "dangling-root|note|1"},
    {region_missing, "region-missing|warning|3000;dangling-reference|note|3000"},
    {erased, "values-erased|warning|300"},
    {no_roots, "roots-missing|warning|1"},
};

static struct sample_file with_fault(fault_fn *add, uint64_t *offset) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_root(dump, dump_object(dump, "Node", "next", 0));
    *offset = add(dump);
    return sample_of(dump);
}

TEST_EACH(fault_is_found_and_placed, COUNT_OF(faults)) {
    uint64_t offset;
    struct sample_file file = with_fault(faults[_i].add, &offset);
    for (int imports = 0; imports < 2; imports++) {
        AUTO_DB sqlite3 *db = imports ? import_sample(file) : validate_sample(file);
        ASSERT_ROWS(db, "SELECT code, severity, count FROM finding", faults[_i].finding);
        if (offset && !(imports && faults[_i].add == duplicate_id)) /* it keeps no offsets */
            ASSERT_ROWS(db, "SELECT offset, line FROM finding", format("%" PRIu64 "|NULL", offset));
        if (imports && faults[_i].frame)
            ASSERT_ROWS(db, "SELECT samples, text FROM sample JOIN stack USING (trace_serial)",
                        format("5|%s", faults[_i].frame));
    }
}

TEST_EACH(fault_is_repaired_without_loss, COUNT_OF(faults)) {
    const char *sql = "SELECT (SELECT sum(objects) FROM class WHERE name != 'java.lang.Class'),"
                      " (SELECT sum(samples) FROM sample), (SELECT sum(live_bytes) FROM site)";
    struct sample_file file = with_fault(faults[_i].add, &(uint64_t){0});
    AUTO_DB sqlite3 *before = import_sample(file);
    AUTO_DB sqlite3 *after = import_sample(repair_sample(file));
    ASSERT_ROWS(after, sql, query_rows(before, sql));
}

TEST_EACH(strict_refuses_errors_only, COUNT_OF(faults)) {
    struct sample_file file = with_fault(faults[_i].add, &(uint64_t){0});
    struct error err = {0};
    AUTO_DB sqlite3 *db UNUSED =
        import_bytes(file.bytes, file.count, (struct import_options){.strict = true}, false, &err);
    ck_assert_int_eq(err.kind, strstr(faults[_i].finding, "|error|") ? ERROR_DAMAGED : ERROR_NONE);
}

TEST(class_with_the_id_of_an_object_is_a_duplicate) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    DUMP_CLASS(dump_at(dump, dump_root(dump, dump_byte_array(dump, 1))), "Twin");
    AUTO_DB sqlite3 *validated = validate_sample(sample_of(dump));
    AUTO_DB sqlite3 *imported = import_sample(sample_of(dump));
    ck_assert_str_eq(errors_of(validated), "duplicate-id");
    ck_assert_str_eq(errors_of(imported), "duplicate-id");
    repair_sample(sample_of(dump));
}

#define HEADER "JAVA PROFILE 1.0.1, created Tue Nov 14 22:13:20 2023\n--------\n"
#define SAMPLES_OF(row) "CPU SAMPLES BEGIN (total = 5)\n" row "\nCPU SAMPLES END\n"
#define PROFILE HEADER "TRACE 1:\n\tA.b(A.java:1)\n" SAMPLES_OF("1 100.00% 100.00% 5 1 A.b")

/* Code, severity and line. */
static const char *const texts[][2] = {
    {PROFILE, ""},
    {HEADER, "no-data|note|2"},
    {"starting\n" PROFILE, "leading-text|note|1"},
    {"TRACE 1:\nA.b(A.java:1)\nCPU SAMPLES BEGIN (total = 9)\n3 100% 100% 9 1 A.b\nCPU SAMPLES END\n",
     "rows-missing|error|4"},
    {"HEAP DUMP BEGIN (5000 objects, 9 bytes)\nHEAP DUMP END\n",
     "rows-cut-off|note|1;roots-missing|warning|NULL"},
    {PROFILE "HPROF-TOOLKIT 1 state;1,1,running\n", "extension-row-malformed|warning|NULL"},
    {PROFILE "done\n", "stray-line|note|8"},
    {PROFILE "done", "stray-line|note|8"},
    {PROFILE "SIT", "truncated|error|8"},
    {PROFILE "HPROF-TOOLKIT 1 state;1,1,running,3", "truncated|error|8"},
    {"count callee caller time\n5 A.b()V A.c", "truncated|error|2"},
    {PROFILE PROFILE, "second-header|error|8"},
    {PROFILE "TRACE 2:\n", "truncated|error|8"},
    {PROFILE "SITES BEGIN (ordered by live bytes)\n" SAMPLES_OF("1 100.00% 100.00% 5 1 A.b"),
     "truncated|error|9"},
    {PROFILE SAMPLES_OF("1 100.00% 100.00% 5 2 A.c"), "sample-trace-missing|error|9"},
    {PROFILE SAMPLES_OF("1 100.00% 100.00% 6 1 A.b"), "total-wrong|error|8"},
    {PROFILE SAMPLES_OF("1 100.00% 1#0.00% 5 1 A.b"),
     "line-unreadable|error|9;rows-cut-off|note|8"},
    {HEADER "THREAD START (obj=1, id = 1, name=\"a\", group=\"b\")\n"
            "MONITOR TIME BEGIN (total = 1 ms) Tue Nov 14 23:13:20 2023\nMONITOR TIME END\n",
     "monitor-time-scaled|note|4"},
};

TEST_EACH(fault_in_text_has_a_line, COUNT_OF(texts)) {
    AUTO_DB sqlite3 *validated = validate_sample(sample_of_text(texts[_i][0]));
    AUTO_DB sqlite3 *imported = import_sample(sample_of_text(texts[_i][0]));
    ASSERT_ROWS(validated, "SELECT code, severity, line FROM finding", texts[_i][1]);
    ASSERT_ROWS(imported, "SELECT code, severity, line FROM finding", texts[_i][1]);
}

TEST(every_code_is_tested_and_documented) {
    const char *salvage = (const char *)sample_at("tests/parse/salvage.c").bytes;
    const char *own = (const char *)sample_at(__FILE__).bytes;
    const char *manual = (const char *)sample_at("docs/formats.md").bytes;
    for (size_t i = 0; i < FINDING_LIMIT; i++) {
        const char *code = finding_types[i].code, *quoted = format("\"%s", code);
        REQUIRE(strstr(own, quoted) || strstr(salvage, quoted), "%s has no test", code);
        REQUIRE(strstr(manual, format("`%s`", code)), "%s is not in the manual", code);
    }
}
