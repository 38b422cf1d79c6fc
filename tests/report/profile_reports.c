#include "dump.h"
#include "render.h"

/* 100 samples, so that counts and percentages agree. `walk` recurs, directly and through `visit`.
 */
static sqlite3 *import_profile(void) {
    AUTO_DUMP struct dump *dump = dump_new_empty("1.0.1", ID_SIZE_4);
    uint32_t boss = dump_start_thread(dump, "boss"), worker = dump_start_thread(dump, "worker-1");
    uint32_t deep = dump_trace(dump, boss, "a/Tree.walk a/Tree.walk a/Tree.walk App.main");
    uint32_t mutual = dump_trace(dump, boss, "Db.read a/Tree.walk Job.visit a/Tree.walk App.main");
    uint32_t job = dump_trace(dump, worker, "Db.read Job.run");
    uint32_t idle = dump_trace(dump, worker, "Job.run"), empty = dump_trace(dump, 0, "");
    dump_samples(dump, VALUES(5, empty, 20, job, 20, mutual, 15, idle, 40, deep));
    uint32_t bytes = dump_class_serial(dump, DUMP_CLASS(dump, "byte[]", .deferred = true));
    uint32_t row = dump_class_serial(dump, DUMP_CLASS(dump, "a.Row", .deferred = true));
    dump_sites(dump,
               VALUES(0, row, deep, 48, 2, 9600, 400, TYPE_BYTE, bytes, job, 800, 1, 1600, 2));
    return dump_import(dump);
}

TEST(cpu_has_a_row_for_each_trace_and_ties_go_by_trace) {
    AUTO_DB sqlite3 *db = import_profile();
    ck_assert_str_eq(REPORT_ROWS(db, "samples percent method thread", "cpu"),
                     "40|40.0|a.Tree.walk|boss;20|20.0|Db.read|boss;20|20.0|Db.read|worker-1;"
                     "15|15.0|Job.run|worker-1;5|5.0|<empty trace>|null");
    ck_assert_str_eq(REPORT_ROWS(db, "frames", "cpu", .thread = "worker", .top = 1),
                     "[\"Db.read(App.java:7)\",\"Job.run(App.java:7)\"]");
}

TEST(methods_count_recursion_once) {
    AUTO_DB sqlite3 *db = import_profile();
    ck_assert_str_eq(REPORT_ROWS(db, "method self total", "methods"),
                     "a.Tree.walk|40|60;Db.read|40|40;Job.run|15|35;<empty trace>|5|5;"
                     "App.main|0|60;Job.visit|0|20");
}

TEST(callers_and_callees_count_each_stack_once) {
    AUTO_DB sqlite3 *db = import_profile();
    ck_assert_str_eq(REPORT_ROWS(db, "caller samples", "callers", .argument = "Tree.walk"),
                     "App.main|60;a.Tree.walk|40;Job.visit|20");
    ck_assert_str_eq(REPORT_ROWS(db, "callee samples", "callees", .argument = "Tree.walk"),
                     "a.Tree.walk|40;Db.read|20;Job.visit|20");
    ck_assert_str_eq(REPORT_ROWS(db, "caller", "callers", .argument = "App.main"), "");
    ck_assert_str_eq(REPORT_ROWS(db, "caller", "callers", .argument = "read", .thread = "worker"),
                     "Job.run");
}

TEST(filters_pick_stacks_and_combine) {
    AUTO_DB sqlite3 *db = import_profile();
    ck_assert_str_eq(REPORT_ROWS(db, "samples", "cpu", .method = "App.main"), "40;20");
    ck_assert_str_eq(REPORT_ROWS(db, "samples", "cpu", .class = "Job"), "20;20;15");
    ck_assert_str_eq(REPORT_ROWS(db, "percent", "cpu", .class = "Job", .thread = "boss"), "20.0");
    ck_assert_str_eq(REPORT_ROWS(db, "method self total", "methods", .thread = "worker-?"),
                     "Db.read|20|20;Job.run|15|35");
    ck_assert_str_eq(REPORT_ROWS(db, "method total", "methods", .class = "Job"),
                     "Job.run|35;Job.visit|20");
}

TEST(sorting_comes_before_the_limit_and_ties_keep_the_usual_order) {
    AUTO_DB sqlite3 *db = import_profile();
    ck_assert_str_eq(REPORT_ROWS(db, "method", "methods", .sort = "total", .top = 3),
                     "a.Tree.walk;App.main;Db.read");
    ck_assert_str_eq(REPORT_ROWS(db, "method", "methods", .sort = "method", .top = 2),
                     "<empty trace>;App.main");
    ck_assert_str_eq(
        REPORT_ROWS(db, "method", "methods", .sort = "self", .direction = ASCENDING, .top = 2),
        "App.main;Job.visit");
}

TEST(omitted_counts_the_rows_that_match_but_are_not_shown) {
    AUTO_DB sqlite3 *db = import_profile();
    ck_assert_int_eq(REPORT_OMITTED(db, "methods"), 0);
    ck_assert_int_eq(REPORT_OMITTED(db, "methods", .top = 2), 4);
    ck_assert_int_eq(REPORT_OMITTED(db, "methods", .top = 6), 0);
    ck_assert_int_eq(REPORT_OMITTED(db, "methods", .top = 7), 0);
    ck_assert_int_eq(REPORT_OMITTED(db, "methods", .top = 1, .class = "Job"), 1);
    ASSERT_CONTAINS(RENDER(db, "methods", "text", .top = 2), "4 more rows");
    ASSERT_CONTAINS(RENDER(db, "methods", "html", .top = 2), "Rows omitted: 4");
}

TEST(sites_show_live_and_allocated) {
    AUTO_DB sqlite3 *db = import_profile();
    ck_assert_str_eq(
        REPORT_ROWS(db, "class live_bytes live_objects allocated_bytes allocated_objects", "sites"),
        "byte[]|800|1|1600|2;a.Row|48|2|9600|400");
    ck_assert_str_eq(REPORT_ROWS(db, "class", "sites", .sort = "allocated_bytes"), "a.Row;byte[]");
    ck_assert_str_eq(REPORT_ROWS(db, "class", "sites", .method = "main"), "a.Row");
    ck_assert_str_eq(REPORT_ROWS(db, "class", "sites", .thread = "worker"), "byte[]");
    ck_assert_str_eq(REPORT_ROWS(db, "frames", "sites", .class = "byte[]"),
                     "[\"Db.read(App.java:7)\",\"Job.run(App.java:7)\"]");
}

TEST(threads_and_summary_sum_the_samples) {
    AUTO_DB sqlite3 *db = import_profile();
    ck_assert_str_eq(REPORT_ROWS(db, "name samples", "threads"), "boss|60;worker-1|35");
    ck_assert_str_eq(REPORT_ROWS(db, "samples allocated_bytes heap_bytes", "summary"),
                     "100|11200|null");
}

TEST(heap_reports_on_a_profile_say_that_there_is_no_heap) {
    AUTO_DB sqlite3 *db = import_profile();
    ASSERT_CONTAINS(RENDER(db, "histogram"), "no heap dump");
    ck_assert_int_eq(REPORT_OMITTED(db, "dominators"), 0);
    ck_assert_str_eq(RENDER(db, "cpu", .thread = "nobody"), "No rows.\n");
}
