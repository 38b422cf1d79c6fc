/* Real files against answers from other readers. The folder holds the dumps, expected/totals.json,
 * and expected/NAME.SNAPSHOT.mat.tsv.gz for the objects that Eclipse MAT finds in NAME.*. */
#include <ctype.h>
#include <glob.h>
#include <jansson.h>
#include <limits.h>
#include <zlib.h>

#include "format/tags.h"
#include "import/import.h"
#include "render.h"
#include "tools.h"

static const char *corpus;
static glob_t dumps, mat_listings;

static const char *base_name(const char *path) {
    return strrchr(path, '/') + 1;
}

static bool is_sample(const char *path) {
    return strcmp(base_name(path), "README.md") != 0 && strcmp(base_name(path), "expected") != 0;
}

static sqlite3 *import_whole(const char *path, struct import_options options, bool quick) {
    struct error err = {0};
    options.is_quick = quick;
    sqlite3 *db = import_temporary(path, &options, &err);
    REQUIRE(db, "%s: %s", path, err.message);
    ASSERT_ROWS(db, "SELECT damage, unknown_records FROM source", "NULL|0");
    return db;
}

static int64_t count_class_lines(const char *path) {
    int64_t count = 0;
    for (const char *at = (const char *)sample_at(path).bytes; *at; at++)
        count += at[0] == '\n' && strncmp(at, "\nCLS ", 5) == 0;
    return count;
}

static int64_t count_instances_and_arrays(sqlite3 *db) {
    if (query_int(db, "SELECT format = 'text' FROM source"))
        return query_int(db, "SELECT objects FROM heap") -
               count_class_lines(query_rows(db, "SELECT file FROM source"));
    AUTO_STORE struct store *store = open_store(db);
    struct error err = {0};
    int64_t count = 0;
    for (int64_t node = query_int(db, "SELECT objects FROM heap"); node > 0; node--) {
        uint8_t tag = 0;
        store_read_input(store, stored_value(store, COLUMN_OFFSET, node), &tag, 1, &err);
        count += tag != SUB_CLASS;
    }
    REQUIRE_OK(&err);
    return count;
}

static int64_t measure(sqlite3 *db, const char *total) {
    static const char *const queries[][2] = {
        {"site_rows", "SELECT count(*) FROM site"},
        {"site_live_bytes", "SELECT sum(live_bytes) FROM site"},
        {"site_allocated_objects", "SELECT sum(allocated_objects) FROM site"},
        {"cpu_samples", "SELECT sum(samples) FROM sample"},
        {"calls", "SELECT sum(calls) FROM timing"},
    };
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        if (strcmp(total, queries[i][0]) == 0)
            return query_int(db, queries[i][1]);
    ck_assert_str_eq(total, "instances_and_arrays");
    return count_instances_and_arrays(db);
}

START_TEST(corpus_has_files) {
    ck_assert_msg(dumps.gl_pathc && mat_listings.gl_pathc, "%s holds no corpus", corpus);
}

START_TEST(totals_match) {
    const char *path = dumps.gl_pathv[_i], *name;
    json_auto_t *all = json_load_file(format("%s/expected/totals.json", corpus), 0, NULL);
    json_t *totals = json_object_get(all, base_name(path)), *expected;
    ck_assert_msg(totals, "no totals for %s", path);
    AUTO_DB sqlite3 *db = import_whole(path, (struct import_options){0}, false);
    json_object_foreach (totals, name, expected) {
        long long found = measure(db, name);
        ck_assert_msg(found == json_integer_value(expected), "%s is %lld, not %lld", name, found,
                      json_integer_value(expected));
    }
}

static struct sample_file spoilt(struct sample_file file) {
    struct capture text;
    fputs("\xEF\xBB\xBF[INFO] starting\r\n", capture_start(&text));
    for (const char *at = (const char *)file.bytes; *at; at++) {
        bool is_decimal_mark = at[0] == '.' && isdigit(at[1]) && isdigit(at[2]) && at[3] == '%';
        if (*at == '\n')
            fputs("\r\n\r\n", text.file);
        else
            fputc(is_decimal_mark ? ',' : *at == '\t' ? ' ' : *at, text.file);
    }
    return sample_of_text(capture_end(&text));
}

START_TEST(has_no_errors_or_warnings) {
    AUTO_DB sqlite3 *validated = validate_sample(sample_at(dumps.gl_pathv[_i]));
    AUTO_DB sqlite3 *imported = import_whole(dumps.gl_pathv[_i], (struct import_options){0}, false);
    const char *sql = "SELECT code, count FROM finding";
    ck_assert_str_eq(warnings_of(validated), "");
    ASSERT_ROWS(imported, sql, query_rows(validated, sql));
}

/* Binary files are repaired, and text is spoilt as mail and editors do. */
START_TEST(rewritten_file_gives_the_same) {
    const char *sql =
        "SELECT (SELECT sum(samples * trace_serial) FROM sample),"
        " (SELECT total(calls + self_ns) FROM timing), (SELECT sum(live_bytes) FROM site),"
        " (SELECT count(*) FROM stack), (SELECT group_concat(name) FROM thread),"
        " (SELECT sum(objects) || ' ' || sum(bytes) || ' ' || sum(reachable_bytes)"
        "  FROM class WHERE name != 'java.lang.Class')";
    struct sample_file file = sample_at(dumps.gl_pathv[_i]);
    AUTO_DB sqlite3 *before = import_sample(file);
    bool is_binary = query_int(before, "SELECT format = 'binary' FROM source");
    AUTO_DB sqlite3 *after = import_sample(is_binary ? repair_sample(file) : spoilt(file));
    ck_assert_str_eq(warnings_of(after), "");
    ASSERT_ROWS(after, sql, query_rows(before, sql));
}

/* Sizes may differ: the few that are measured from address gaps need the ids in order. */
START_TEST(quick_import_counts_the_same_objects) {
    const char *sql = "SELECT name, objects FROM class WHERE objects ORDER BY id";
    AUTO_DB sqlite3 *full = import_whole(dumps.gl_pathv[_i], (struct import_options){0}, false);
    AUTO_DB sqlite3 *quick = import_whole(dumps.gl_pathv[_i], (struct import_options){0}, true);
    ck_assert(strcmp(query_rows(quick, sql), query_rows(full, sql)) == 0);
}

static void assert_tables_agree(sqlite3 *db) {
    char *totals = query_rows(db, "SELECT id, objects, bytes FROM class WHERE objects ORDER BY id");
    const char *sql = "SELECT class_id, count(*), sum(bytes) FROM object GROUP BY %sclass_id";
    ck_assert(strcmp(query_rows(db, format(sql, "")), totals) == 0);
    ck_assert(strcmp(query_rows(db, format(sql, "+")), totals) == 0);
}

/* Android's dumps have the collections and strings that no JDK here makes. */
START_TEST(objects_can_be_queried) {
    AUTO_DB sqlite3 *db =
        with_virtual_tables(import_whole(dumps.gl_pathv[_i], (struct import_options){0}, false));
    assert_tables_agree(db);
    ASSERT_ROWS(db,
                "SELECT m.id FROM class c CROSS JOIN instances(c.id) m"
                " WHERE c.name = 'java.util.HashMap' AND reachability = 'strong'"
                " AND length_of(m.id) != (SELECT count(*) FROM entries(m.id))",
                "");
}

/* The figures are from the file's own lines. */
START_TEST(text_heap_dump_can_be_queried) {
    char *path = format("%s/text-jvmpi-2003-heapdump-sites.hprof.txt", corpus);
    AUTO_DB sqlite3 *db =
        with_virtual_tables(import_whole(path, (struct import_options){0}, false));
    assert_tables_agree(db);
    ASSERT_ROWS(db, "SELECT count(*) FROM object WHERE id NOT IN (SELECT id FROM class)", "13145");
    ASSERT_ROWS(
        db,
        "SELECT printf('%x', value), \"@bytes\" FROM \"java.lang.String\" WHERE \"@id\" = 0x6aee60",
        "6aef40|24");
    ASSERT_ROWS(db, "SELECT field FROM reference WHERE from_id = 0x6aec50 AND to_id = 0x6ae320",
                "threads");
    ASSERT_ROWS(db, "SELECT field(0x6aec50, 'name') = 0x6bd3f0, string(0x6aee60)", "1|NULL");
}

static sqlite3 *import_like_mat(const char *listing) {
    const char *name = base_name(listing);
    size_t length = strcspn(name, ".");
    struct import_options options = {.like_mat = true,
                                     .snapshot = strtoul(name + length + 1, NULL, 10)};
    for (size_t i = 0; i < dumps.gl_pathc; i++)
        if (strncmp(base_name(dumps.gl_pathv[i]), name, length + 1) == 0)
            return import_whole(dumps.gl_pathv[i], options, false);
    ck_abort_msg("no dump for %s", listing);
}

/* A line is: address, shallow size, retained size, dominator or "root", class. */
static void check_mat_line(struct store *store, const char *line) {
    struct object object = stored_object(store, strtoull(line, NULL, 16));
    char dominator[24] = "root", ours[96];
    if (object.dominator_node != NO_NODE)
        snprintf(dominator, sizeof dominator, "0x%" PRIx64, object.dominator_id);
    int length = snprintf(ours, sizeof ours, "0x%" PRIx64 "\t%" PRIu64 "\t%" PRIu64 "\t%s\t",
                          object.id, object.bytes, object.retained_bytes, dominator);
    REQUIRE(object.reachability != REACH_UNREACHABLE, "we do not reach %s", line);
    REQUIRE(strncmp(line, ours, length) == 0, "\n ours: %s\n  MAT: %s", ours, line);
}

START_TEST(every_object_matches_mat) {
    AUTO_DB sqlite3 *db = import_like_mat(mat_listings.gl_pathv[_i]);
    AUTO_STORE struct store *store = open_store(db);
    gzFile listing = gzopen(mat_listings.gl_pathv[_i], "rb");
    char line[4096];
    ck_assert(listing && gzgets(listing, line, sizeof line)); /* the heading */
    int64_t objects = 0;
    for (; gzgets(listing, line, sizeof line); objects++)
        check_mat_line(store, line);
    gzclose(listing);
    ck_assert_int_eq(query_int(db, "SELECT sum(reachable_objects) FROM class"), objects);
}

START_TEST(android_heaps_hold_every_object) {
    AUTO_DB sqlite3 *db = import_whole(dumps.gl_pathv[_i], (struct import_options){0}, false);
    ck_assert_str_eq(REPORT_ROWS(db, "section name", "android"), "heap|zygote;heap|app");
    json_auto_t *report = RENDER_JSON(db, "android");
    json_t *rows = json_object_get(json_object_get(report, "android"), "rows"), *row;
    int64_t objects = 0, bytes = 0;
    size_t index;
    json_array_foreach (rows, index, row) {
        objects += json_integer_value(json_object_get(row, "objects"));
        bytes += json_integer_value(json_object_get(row, "bytes"));
    }
    ck_assert_int_eq(objects, query_int(db, "SELECT objects FROM heap"));
    ck_assert_int_eq(bytes, query_int(db, "SELECT sum(bytes) FROM class"));
}

/* Their JDK classes are older than any that the other tests meet. */
START_TEST(holder_reports_run) {
    AUTO_DB sqlite3 *db = import_whole(dumps.gl_pathv[_i], (struct import_options){0}, false);
    RENDER(db, "threads locals thread-locals queues off-heap waste android");
    if (query_int(db, "SELECT count(*) FROM heap"))
        ck_assert_str_eq(REPORT_ROWS(db, "id", "queues"), "");
}

static void find_files(const char *pattern, glob_t *found) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", corpus, pattern);
    glob(path, 0, NULL, found);
}

/* A case for each file, so that a failure names it. */
static TCase *add_case(Suite *suite, const char *name) {
    TCase *tests = test_case_new(name);
    suite_add_tcase(suite, tests);
    return tests;
}

Suite *corpus_suite(const char *folder) {
    corpus = folder;
    find_files("*", &dumps);
    find_files("expected/*.mat.tsv.gz", &mat_listings);
    Suite *suite = suite_create("corpus");
    tcase_add_test(add_case(suite, "folder"), corpus_has_files);
    tcase_add_test(add_case(suite, "text-heap"), text_heap_dump_can_be_queried);
    for (int i = 0; i < (int)dumps.gl_pathc; i++) {
        if (!is_sample(dumps.gl_pathv[i]))
            continue;
        TCase *tests = add_case(suite, base_name(dumps.gl_pathv[i]));
        tcase_add_loop_test(tests, totals_match, i, i + 1);
        tcase_add_loop_test(tests, has_no_errors_or_warnings, i, i + 1);
        tcase_add_loop_test(tests, rewritten_file_gives_the_same, i, i + 1);
        tcase_add_loop_test(tests, quick_import_counts_the_same_objects, i, i + 1);
        tcase_add_loop_test(tests, objects_can_be_queried, i, i + 1);
        tcase_add_loop_test(tests, holder_reports_run, i, i + 1);
        if (strstr(base_name(dumps.gl_pathv[i]), "dalvik"))
            tcase_add_loop_test(tests, android_heaps_hold_every_object, i, i + 1);
    }
    for (int i = 0; i < (int)mat_listings.gl_pathc; i++)
        tcase_add_loop_test(add_case(suite, base_name(mat_listings.gl_pathv[i])),
                            every_object_matches_mat, i, i + 1);
    return suite;
}
