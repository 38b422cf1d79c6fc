/* The dialects of text hprof. The expected values can be read off testdata/samples. */
#include "render.h"
#include "tools.h"

static sqlite3 *import_named(const char *name) {
    return import_sample(sample_named(name));
}

static sqlite3 *import_changed(const char *from, const char *to) {
    return import_sample(replaced(sample_named("jvmti.txt"), from, to));
}

TEST(threads_and_traces) {
    AUTO_DB sqlite3 *db = import_named("jvmti.txt");
    ASSERT_ROWS(db, "SELECT format, version, captured_ms FROM source", "text|1.0.1|1700000000000");
    ASSERT_ROWS(db, "SELECT serial, name, group_name, ended FROM thread WHERE serial",
                "200001|main|main|0;200002|say \"hi\", twice|pool|0;200003|brief|main|1");
    ASSERT_ROWS(db, "SELECT * FROM trace", "300000|NULL;300001|200001;300002|200001;300003|200002");
    ASSERT_ROWS(db, "SELECT text FROM stack WHERE trace_serial > 300001",
                "com.shop.Cart.total(Cart.java);com.shop.Shop.main(Shop.java:33);"
                "java.lang.Object.wait(Native Method);com.shop.Caisse.payé(Unknown Source)");
}

TEST(deep_stack_keeps_its_order) {
    char *text = "TRACE 1:\n", *expected = "";
    for (int depth = 0; depth < 19; depth++) {
        text = format("%sA.b(A.java:%d)\n", text, 100 - depth);
        expected = format("%s;%d|%d", expected, depth, 100 - depth);
    }
    AUTO_DB sqlite3 *db = import_sample(sample_of_text(text));
    ASSERT_ROWS(db, "SELECT depth, line FROM stack", expected + 1);
}

TEST(samples_and_sites) {
    AUTO_DB sqlite3 *db = import_named("jvmti.txt");
    ASSERT_ROWS(db, "SELECT * FROM sample", "300000|1;300001|60;300002|30;300003|9");
    ck_assert_str_eq(REPORT_ROWS(db, "method self total", "methods", .method = "Cart"),
                     "com.shop.Cart.price|60|60;com.shop.Cart.total|30|90");
    ck_assert_str_eq(
        REPORT_ROWS(db, "class trace live_bytes live_objects allocated_bytes allocated_objects",
                    "sites"),
        "com.shop.Cart|300001|48|2|2400|100;char[]|300002|32|1|64|2");
}

TEST(later_reports_add_samples_and_replace_sites) {
    AUTO_DB sqlite3 *db = import_changed(
        "CPU SAMPLES END\n", "CPU SAMPLES END\nSITES BEGIN (ordered by live bytes)\n"
                             "1 100.00% 100.00% 24 1 4800 200 300001 com.shop.Cart\nSITES END\n"
                             "CPU SAMPLES BEGIN (total = 5)\n"
                             "1 100.00% 100.00% 5 300001 com.shop.Cart.price\nCPU SAMPLES END\n");
    ASSERT_ROWS(db, "SELECT allocated_objects FROM site", "200");
    ASSERT_ROWS(db, "SELECT samples FROM sample WHERE trace_serial = 300001", "65");
}

TEST(monitor_dump) {
    AUTO_DB sqlite3 *db = import_named("jvmti.txt");
    ASSERT_ROWS(db, "SELECT serial, state FROM thread WHERE state IS NOT NULL",
                "200001|running;200002|blocked");
    ASSERT_ROWS(db, "SELECT * FROM thread_monitor",
                "200001|1|com.shop.Cart|owns;200002|1|com.shop.Cart|enters;"
                "200003|2|java.lang.Object[]|awaits");
}

TEST(monitor_time_of_the_original_agent_is_scaled_back_where_threads_had_that_long) {
    const char *sql = "SELECT class_name, waits, waited_ns FROM monitor ORDER BY 1";
    AUTO_DB sqlite3 *db = import_named("jvmti.txt");
    ASSERT_ROWS(db, sql, "com.shop.Cart|4|1500000000000;java.lang.Object|1|500000000000");
    AUTO_DB sqlite3 *brief = import_changed("23:13:20", "22:13:30");
    ASSERT_ROWS(brief, sql, "com.shop.Cart|4|1500000;java.lang.Object|1|500000");
}

/* The primitive arrays gain a header of 16 bytes. */
TEST(heap) {
    AUTO_DB sqlite3 *db = import_named("jvmti.txt");
    ASSERT_ROWS(
        db,
        "SELECT name, objects, bytes FROM class WHERE objects AND name != 'java.lang.Class' ORDER BY 1",
        "char[]|1|32;com.shop.Cart|2|48;int[]|1|24;java.lang.Object[]|1|32;java.lang.Thread|1|104");
    ck_assert_uint_eq(retained_bytes(db, 0x50000020), 24 + 32 + 32 + 24);
    ck_assert_uint_eq(dominator_of(db, 0x50000020), 0x50000010);
    ck_assert_uint_eq(dominator_of(db, 0x50000024), 0x50000003);
    ASSERT_CONTAINS(REPORT_ROWS(db, "field class", "dominators"), "items|java.lang.Object[]");
    ASSERT_ROWS(db,
                "SELECT kind, thread_serial, frame_depth FROM root WHERE object_id = 0x50000020",
                "java_frame|200001|1");
}

static const char *const keywords[] = {"BEGIN", "BEGIN_ARRAY", "END", "TRACE", "count", "OBJ"};

TEST_EACH(field_may_be_named_like_a_keyword, COUNT_OF(keywords)) {
    struct sample_file file = replaced(sample_named("jvmti.txt"), "EMPTY", keywords[_i]);
    AUTO_DB sqlite3 *db = import_sample(replaced(replaced(file, "items", keywords[_i]), "\t", " "));
    ck_assert_str_eq(warnings_of(db), "");
    ck_assert_uint_eq(dominator_of(db, 0x50000024), 0x50000003);
    ck_assert_uint_eq(dominator_of(db, 0x50000021), 0x50000020);
}

TEST(log_line_does_not_end_a_trace) {
    AUTO_DB sqlite3 *db =
        import_changed("(Cart.java:11)\n", "(Cart.java:11)\ncounting: TX BEGIN\n");
    ASSERT_ROWS(db, "SELECT count(*) FROM stack WHERE trace_serial = 300001", "3");
}

TEST(weak_referent_is_not_retained) {
    AUTO_DB sqlite3 *db = import_sample(sample_of_text(
        "HEAP DUMP BEGIN (2 objects, 48 bytes)\nROOT 10 (kind=<unknown>)\n"
        "CLS 1 (name=java.lang.ref.Reference, trace=0)\n"
        "CLS 2 (name=java.lang.ref.WeakReference, trace=0)\n\tsuper\t\t1\n"
        "OBJ 10 (sz=32, trace=0, class=java.lang.ref.WeakReference@2)\n\tqueue\t10\n\treferent\t11\n"
        "ARR 11 (sz=16, trace=0, nelems=0, elem type=int[])\nHEAP DUMP END\n"));
    ck_assert_str_eq(reachability_of(db, 0x11), "weak");
}

TEST_EACH(snapshot_can_be_chosen, 2) {
    struct sample_file file = replaced(sample_named("jvmti.txt"), "HEAP DUMP END\n",
                                       "HEAP DUMP END\nHEAP DUMP BEGIN (1 objects, 24 bytes)\n"
                                       "OBJ 20 (sz=24, trace=0, class=com.shop.Cart@50000003)\n"
                                       "HEAP DUMP END\n");
    struct error err = {0};
    AUTO_DB sqlite3 *db = import_bytes(file.bytes, file.count,
                                       (struct import_options){.snapshot = _i + 1}, false, &err);
    REQUIRE_OK(&err);
    ck_assert_str_eq(errors_of(db), "");
    ck_assert_int_eq(objects_of(db, "com.shop.Cart"), 2 - _i);
}

TEST(jvmpi_names_the_elements_of_arrays) {
    AUTO_DB sqlite3 *db = import_named("jvmpi.txt");
    ASSERT_ROWS(
        db,
        "SELECT name, objects, bytes FROM class WHERE objects AND name != 'java.lang.Class' ORDER BY 1",
        "Chess|1|16;Chess[]|1|16;char[]|1|32;char[][]|1|24");
    ck_assert_uint_eq(retained_bytes(db, 0x7b00), 88);
    ASSERT_ROWS(db, "SELECT class_name FROM site", "char[];char[][]");
}

TEST(jvmpi_raw_monitors) {
    AUTO_DB sqlite3 *db = import_named("jvmpi.txt");
    ASSERT_ROWS(db, "SELECT class_name, waits, waited_ns FROM monitor", "\"Heap lock\"|3|1000000");
    ASSERT_ROWS(db, "SELECT class_name, relation FROM thread_monitor", "\"Heap lock\"|owns");
}

TEST(times_are_shares_of_the_total) {
    AUTO_DB sqlite3 *db = import_named("jvmpi.txt");
    ck_assert_str_eq(REPORT_ROWS(db, "method calls self_ns total_ns", "times"),
                     "Chess.move|5000|350000000|350000000;Chess.main|1|50000000|400000000");
}

TEST(dalvik_has_no_header_and_spells_frames_as_java_does) {
    AUTO_DB sqlite3 *db = import_named("dalvik.txt");
    ASSERT_ROWS(db, "SELECT object_id, name FROM thread", "1084231|main");
    ASSERT_ROWS(db, "SELECT * FROM sample", "300001|6;300002|2");
    ASSERT_ROWS(
        db, "SELECT text FROM stack",
        "android.os.MessageQueue.poll(Native Method);android.os.Looper.loop(Looper.java:110);"
        "com.shop.View.draw(View.java);com.shop.View$1.run(Unknown Source)");
}

TEST(old_profile_has_times_with_callees) {
    AUTO_DB sqlite3 *db = import_named("old.txt");
    ASSERT_ROWS(db, "SELECT format FROM source", "cpu=old");
    ck_assert_str_eq(REPORT_ROWS(db, "method calls self_ns total_ns", "times"),
                     "Chess.move|10|50000000|80000000;Chess.score|55|34000000|34000000;"
                     "Chess.main|1|16000000|100000000");
    ck_assert_str_eq(REPORT_ROWS(db, "caller calls total_ns", "callers", .argument = "score"),
                     "Chess.move|50|30000000;Chess.main|5|4000000");
}

TEST(oldest_profile_has_cut_columns_and_more_tables) {
    AUTO_DB sqlite3 *db = import_named("oldest.txt");
    ck_assert_str_eq(REPORT_ROWS(db, "method calls self_ns", "times"),
                     "games.Chess.parse|1|7000000;java.lang.String.length|7|2000000");
}

TEST(our_own_lines_replace_the_rounded_tables) {
    AUTO_DB sqlite3 *db = import_named("ours.txt");
    ASSERT_ROWS(db, "SELECT class_name, waits, waited_ns FROM monitor", "com.shop.Cart|2|1500000");
    ASSERT_ROWS(db, "SELECT class_name, live_bytes FROM site", "byte[]|6000000000");
}

/* Each is a change that must make no difference, to a sample that has `from`. */
static const struct {
    const char *from, *to, *above;
} variants[] = {
    {"\n", "\r\n"},
    {"\n", "\r"},
    {"\n", "\r\r\n"},
    {"\n", "\n\n \n"},
    {"\n", "  \n"},
    {"\n\t", "\n"},
    {"\t", " "},
    {"\t", "        "},
    {".00%", ",00%"},
    {".50%", ",50%"},
    {"\n", "\n", "\xEF\xBB\xBF"},
    {"\n", "\n", "\n\n"},
    {"\n", "\n", "Picked up JAVA_TOOL_OPTIONS: -Xmx1g\n[INFO] 3 tests, counting\n"},
    {"\n", "\r\n", "\xEF\xBB\xBF<main> \x1B[32mstarted\x1B[0m\r\n"},
};

static char *all_results(struct sample_file file) {
    AUTO_DB sqlite3 *db = import_sample(file);
    ck_assert_str_eq(warnings_of(db), "");
    return format("%s%s%s",
                  RENDER(db, "histogram dominators threads cpu times sites states monitors", "csv"),
                  query_rows(db, "SELECT format, version, captured_ms FROM source"),
                  query_rows(db, "SELECT * FROM stack"));
}

TEST_EACH(variants_change_nothing, TEXT_SAMPLES) {
    struct sample_file file = sample_named(sample_names[FIRST_TEXT_SAMPLE + _i]);
    const char *expected = all_results(file);
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        if (!strstr((const char *)file.bytes, variants[i].from))
            continue;
        const char *above = variants[i].above ? variants[i].above : "";
        struct sample_file changed = replaced(file, variants[i].from, variants[i].to);
        REQUIRE(strcmp(all_results(spliced(changed, 0, 0, above, strlen(above))), expected) == 0,
                "variant %zu differs", i);
    }
    REQUIRE(strcmp(all_results(cut_at(file, file.count - 1)), expected) == 0,
            "the last line break matters");
}

TEST_EACH(every_variant_applies_to_some_sample, COUNT_OF(variants)) {
    int samples = 0;
    for (int i = 0; i < TEXT_SAMPLES; i++) {
        struct sample_file file = sample_named(sample_names[FIRST_TEXT_SAMPLE + i]);
        samples += strstr((const char *)file.bytes, variants[_i].from) != NULL;
    }
    ck_assert_int_gt(samples, 0);
}

TEST(cut_table_keeps_its_whole_rows) {
    struct sample_file file = sample_named("jvmti.txt");
    const char *text = (const char *)file.bytes;
    AUTO_DB sqlite3 *db = import_sample(cut_at(file, strstr(text, "30 300002") - text + 5));
    ck_assert_str_eq(errors_of(db), "truncated");
    ASSERT_ROWS(db, "SELECT * FROM sample", "300001|60");
}

TEST(garbled_object_does_not_give_its_references_to_the_one_before) {
    AUTO_DB sqlite3 *db = import_changed("OBJ 50000020 (sz=24", "OBJ 50000020 (s?=24");
    ck_assert_str_eq(errors_of(db), "line-unreadable");
    ck_assert_str_eq(reachability_of(db, 0x50000021), "unreachable");
}

static const char *const mailed_frames[] = {
    "\u00A0\u00A0com.shop.warehouse.inventory.reconciliation.nightly.batch.Stock.count(Native\u00A0Method)",
    "com.shop.warehouse.inventory.reconciliation.nightly.batch.Stock.count(Native\nMethod)",
    "com.shop.warehouse.inventory.reconciliation.nightly.batch.Stock.count(Nat\nive Method)",
    "com.shop.warehouse.inventory.reconciliation.nightly.batch.Sto\nck.count(Native\nMethod)",
    "\tat log.Line.here(Line.java:1)\ncom.shop.warehouse.inventory.reconciliation.nightly.batch.Stock.count(Native Method)",
};

TEST(mail_and_logs_do_not_change_the_leaf) {
    for (size_t i = 0; i < COUNT_OF(mailed_frames); i++) {
        AUTO_DB sqlite3 *db = import_sample(
            sample_of_text(format("TRACE 1:\n%s\nA.b(A.java:1)\n", mailed_frames[i])));
        ASSERT_ROWS(
            db, "SELECT text FROM stack",
            "com.shop.warehouse.inventory.reconciliation.nightly.batch.Stock.count(Native Method);A.b(A.java:1)");
    }
}

TEST(frame_that_breaks_off_keeps_its_place) {
    AUTO_DB sqlite3 *db = import_sample(sample_of_text("TRACE 1:\nA.c(A.ja\nA.b(A.java:1)\n"));
    ASSERT_ROWS(db, "SELECT depth FROM stack WHERE method = 'A.b'", "1");
    ASSERT_ROWS(db, "SELECT line FROM finding WHERE code = 'line-unreadable'", "2");
}
