#include "report/workspace.h"
#include "samples.h"

static char *exported(exporter *write, sqlite3 *db, struct export_request request) {
    struct capture capture;
    struct error err = {0};
    workspace_export(workspace_on(db), write, &request, capture_start(&capture), &err);
    REQUIRE_OK(&err);
    return capture_end(&capture);
}

static const char *const awkward_names[][2] = {
    {"a;b\nc\r\x1B[0m", "a_b_c__[0m"},
    {"Worker 12", "Worker_12"},
    {"pool 1 of 2.5 ", "pool 1 of_2.5_"},
    {"# one", "_ one"},
    {" x", "_x"},
    {"é\xC2\x85\xE2\x80\xA8線 池", "é__線 池"},
};

TEST_EACH(no_name_breaks_a_folded_line, COUNT_OF(awkward_names)) {
    AUTO_DUMP struct dump *dump = dump_new_empty("1.0.1", ID_SIZE_4);
    uint32_t trace = dump_trace(dump, dump_start_thread(dump, awkward_names[_i][0]), "");
    dump_samples(dump, VALUES(7, trace));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(exported(export_collapsed, db, (struct export_request){0}),
                     format("%s;<empty trace> 7\n", awkward_names[_i][1]));
}

/* Headers take 12 bytes, references 4, and arrays start at 16. */
static sqlite3 *import_cache(void) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t entry = dump_object(dump, "Entry", "data", dump_byte_array(dump, 1000));
    dump_root(dump, dump_object(dump, "Cache", "first", entry));
    dump_root(dump, dump_byte_array(dump, 200));
    dump_byte_array(dump, 5000); /* garbage */
    return dump_import(dump);
}

TEST(a_dominator_weighs_what_its_children_leave) {
    AUTO_DB sqlite3 *db = import_cache();
    char *text = exported(export_collapsed, db, (struct export_request){0});
    ASSERT_CONTAINS(text, "Cache 16\nCache;first Entry 16\nCache;first Entry;data byte[] 1016\n");
    ASSERT_CONTAINS(text, "\nbyte[] 216\n");
    ASSERT_LACKS(text, "5016");
    ck_assert_str_eq(
        exported(export_collapsed, db, (struct export_request){.filters[FILTER_CLASS] = "Entr?"}),
        "Cache;first Entry 16\nCache;first Entry;data byte[] 1016\nclass Entry 16\n");
}

TEST(dominators_that_were_left_out_still_count) {
    AUTO_DB sqlite3 *db = import_cache();
    struct error err = {0};
    ck_assert(sql_exec(db, "DELETE FROM dominator WHERE retained_bytes IN (1016, 216)", &err));
    char *text = exported(export_collapsed, db, (struct export_request){0});
    ASSERT_CONTAINS(text, "Cache;first Entry 1032\n");
    ASSERT_CONTAINS(text, "<smaller objects> 216\n");
}

static const char *const kept_by_text[] = {
    "SELECT * FROM sample",
    "SELECT * FROM timing",
    "SELECT * FROM monitor",
    "SELECT * FROM sample_state",
    "SELECT * FROM method_samples",
    "SELECT class_name, trace_serial, live_bytes, live_objects, allocated_bytes, allocated_objects FROM site ORDER BY 1, 2",
    "SELECT trace_serial, depth, thread, method, line FROM sample_stack ORDER BY 1, 2",
};

TEST_EACH(text_reads_back_as_the_same_profile, TEXT_SAMPLES) {
    struct error err = {0};
    struct sample_file file = sample_named(sample_names[FIRST_TEXT_SAMPLE + _i]);
    AUTO_DB sqlite3 *db =
        import_bytes(file.bytes, file.count, (struct import_options){0}, false, &err);
    REQUIRE_OK(&err);
    char *text = exported(export_text, db, (struct export_request){0});
    AUTO_DB sqlite3 *again =
        import_bytes(text, strlen(text), (struct import_options){0}, false, &err);
    REQUIRE_OK(&err);
    ASSERT_ROWS(again, "SELECT code FROM finding WHERE severity != 'note'", "");
    for (size_t i = 0; i < COUNT_OF(kept_by_text); i++)
        ASSERT_ROWS(again, kept_by_text[i], query_rows(db, kept_by_text[i]));
}

TEST(text_keeps_apart_the_sites_of_two_classes_with_one_name) {
    AUTO_DUMP struct dump *dump = dump_new_empty("1.0.1", ID_SIZE_4);
    uint32_t trace = dump_trace(dump, 0, "App.main");
    uint32_t one = dump_class_serial(dump, DUMP_CLASS(dump, "Row", .deferred = true));
    uint32_t other = dump_class_serial(dump, DUMP_CLASS(dump, "Row", .deferred = true));
    dump_sites(dump, VALUES(0, one, trace, 48, 2, 48, 2, 0, other, trace, 16, 1, 16, 1));
    AUTO_DB sqlite3 *db = dump_import(dump);
    char *text = exported(export_text, db, (struct export_request){0});
    ASSERT_CONTAINS(text, "   1 75.00% 75.00%         48    2");
    ASSERT_CONTAINS(text, "   2 25.00% 100.00%         16    1");
    ASSERT_LACKS(text, "HPROF-TOOLKIT");
}
