/* Paging, cancelling, and that no request or other workspace changes an answer. */
#include <inttypes.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "graph.h"
#include "import/place.h"
#include "objects/objects.h"
#include "render.h"
#include "sql/virtual.h"

static sqlite3 *random_heap(uint64_t seed) {
    struct graph graph = graph_random(seed, 300);
    AUTO_DUMP struct dump *dump = graph_dump(&graph);
    for (uint32_t i = 1; i <= 9; i++) {
        uint64_t text = dump_string(dump, "twice"),
                 loader = dump_object(dump, "Loader", "text", text);
        DUMP_CLASS(dump, format("app/Owner%u", i % 5), .loader = dump_root(dump, loader),
                   .statics = {{"DATA", TYPE_OBJECT, dump_byte_array(dump, 5000000 + i / 2)}});
    }
    return dump_import_with(dump, (struct import_options){.jobs = 3});
}

static struct workspace *open_random_heap(uint64_t seed) {
    struct error err = {0};
    struct workspace *workspace = workspace_of(random_heap(seed), NULL, &err);
    REQUIRE_OK(&err);
    return workspace;
}

static void save_random_heap(uint64_t seed, const char *path) {
    struct error err = {0};
    AUTO_WORKSPACE struct workspace *source = open_random_heap(seed);
    FILE *file = fopen(path, "we");
    ck_assert(workspace_export(source, export_hprof, &(struct export_request){0}, file, &err) &&
              fclose(file) == 0);
}

#define OF(report, ...)                                                                            \
    { {{&report##_report, "*"}}, 1, .set = &file_reports, __VA_ARGS__ }

static const struct request requests[] = {
    OF(histogram),
    OF(histogram, .sort = "class"),
    OF(dominators, .sort = "objects"),
    OF(paths),
    OF(paths, .sort = "references", .direction = ASCENDING),
    OF(loaders, .sort = "id"),
    OF(waste, .sort = "holder"),
    {.sql = "SELECT \"@id\", a FROM three"},
    {.sql = "SELECT * FROM object", .sort = "bytes"},
    {.sql = "SELECT name FROM class WHERE name LIKE 'APP.%'"},
    {.sql = "SELECT name FROM pragma_table_info('Three')"},
};

static json_t *table_of(struct workspace *workspace, struct request request) {
    json_auto_t *document = json_loads(ask(workspace, request, "json"), 0, NULL);
    return json_incref(
        json_object_get(document, request.sql ? "query" : request.chosen[0].report->name));
}

TEST_EACH(pages_add_up_to_the_whole, COUNT_OF(requests)) {
    AUTO_WORKSPACE struct workspace *workspace = open_random_heap(1);
    struct request request = requests[_i];
    json_auto_t *whole = table_of(workspace, request), *pages = json_array();
    int64_t count = (int64_t)json_array_size(json_object_get(whole, "rows"));
    ck_assert_int_gt(count, 2);
    request.limit = count / 3 + 1;
    for (; request.offset < count + request.limit; request.offset += request.limit) {
        json_auto_t *page = table_of(workspace, request);
        json_t *rows = json_object_get(page, "rows");
        ck_assert_int_le(json_array_size(rows), request.limit);
        ck_assert_int_eq(
            json_array_size(rows) + json_integer_value(json_object_get(page, "omitted")), count);
        json_array_extend(pages, rows);
    }
    ck_assert(json_equal(pages, json_object_get(whole, "rows")));
}

static struct error failure_of(struct workspace *workspace, struct request request) {
    struct error err = {0};
    struct capture text;
    workspace_run(workspace, &request, &(struct output){&json_format, capture_start(&text)}, &err);
    capture_end(&text);
    return err;
}

static const char *const refused[] = {"PRAGMA case_sensitive_like = 1",
                                      "PRAGMA reverse_unordered_selects = 1",
                                      "PRAGMA query_only = 1",
                                      "CREATE TEMP TABLE class (name)",
                                      "ATTACH ':memory:' AS old",
                                      "BEGIN",
                                      "SELECT field(id, 'absent') FROM object",
                                      "SELECT * FROM absent"};

TEST(an_answer_is_the_same_whatever_was_asked_before) {
    AUTO_WORKSPACE struct workspace *used = open_random_heap(2);
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        ck_assert_int_eq(failure_of(used, (struct request){.sql = refused[i]}).kind, ERROR_INPUT);
    for (size_t i = COUNT_OF(requests); i-- > 0;) {
        AUTO_WORKSPACE struct workspace *fresh = open_random_heap(2);
        json_auto_t *expected = table_of(fresh, requests[i]), *actual = table_of(used, requests[i]);
        REQUIRE(json_equal(actual, expected), "request %zu has another answer", i);
    }
}

/* Cancels from within SQLite, so that it happens at each stage of a request in turn. */
struct fuse {
    atomic_bool cancelled;
    int rows_left;
};

static int burn(unsigned event UNUSED, void *context, void *stmt UNUSED, void *more UNUSED) {
    struct fuse *fuse = context;
    fuse->cancelled = fuse->rows_left-- <= 0;
    return 0;
}

TEST_EACH(a_cancelled_request_leaves_nothing_behind, COUNT_OF(requests)) {
    AUTO_WORKSPACE struct workspace *fresh = open_random_heap(3), *workspace = open_random_heap(3);
    json_auto_t *expected = table_of(fresh, requests[_i]);
    query_rows(workspace->db, "UPDATE heap SET _rules = 0"); /* so that the results are made anew */
    struct request request = requests[_i];
    struct error err = {ERROR_CANCELLED};
    for (int rows = 0; err.kind == ERROR_CANCELLED; rows += 1 + rows / 4) {
        struct fuse fuse = {rows == 0, rows};
        request.cancelled = &fuse.cancelled;
        sqlite3_trace_v2(workspace->db, SQLITE_TRACE_ROW, burn, &fuse);
        err = failure_of(workspace, request);
        sqlite3_trace_v2(workspace->db, 0, NULL, NULL);
        REQUIRE(rows || err.kind == ERROR_CANCELLED, "it ran although it was cancelled");
    }
    REQUIRE_OK(&err);
    json_auto_t *actual = table_of(workspace, requests[_i]);
    ck_assert(json_equal(actual, expected));
}

static void *cancel_soon(void *cancelled) {
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    *(atomic_bool *)cancelled = true;
    return NULL;
}

TEST(another_thread_ends_an_endless_query) {
    AUTO_WORKSPACE struct workspace *workspace = open_random_heap(4);
    atomic_bool cancelled = false;
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, cancel_soon, &cancelled), 0);
    struct error err = failure_of(
        workspace,
        (struct request){
            .sql =
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n",
            .cancelled = &cancelled});
    pthread_join(other, NULL);
    ck_assert_int_eq(err.kind, ERROR_CANCELLED);
    ASSERT_CONTAINS(ask(workspace, (struct request){.sql = "SELECT 6 * 7"}, "csv"), "42");
}

TEST(opening_reads_no_class) {
    AUTO_WORKSPACE struct workspace *workspace = open_random_heap(5);
    ask(workspace, (struct request){.sql = "SELECT count(*) FROM class"}, "text");
    ask(workspace, (struct request){.set = &file_reports, .wants_overview = true}, "text");
    ck_assert(!workspace->objects->is_loaded);
}

/* Only what is safe on any thread: no assertions, and none of the tests' own allocations. */
struct asker {
    pthread_t thread;
    const char *dump;
    const struct import_options *options;
    char *text;
    struct error err;
};

static void *open_and_ask_all(void *context) {
    struct asker *asker = context;
    AUTO_WORKSPACE struct workspace *workspace =
        workspace_open(asker->dump, asker->options, &asker->err);
    size_t size;
    FILE *file = open_memstream(&asker->text, &size);
    for (size_t i = 0; workspace && i < COUNT_OF(requests); i++)
        workspace_run(workspace, &requests[i], &(struct output){&csv_format, file}, &asker->err);
    if (workspace)
        workspace_run(workspace, &(struct request){.set = &file_reports},
                      &(struct output){&html_format, file}, &asker->err);
    fclose(file);
    return NULL;
}

/* Each imports too, with a pool of its own, and all share one set of rules. */
TEST(workspaces_on_several_threads_answer_as_one_alone_does) {
    char folder[] = "/tmp/hprof-test-XXXXXX";
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    struct error err = {0};
    save_random_heap(6, "dump.hprof");
    AUTO_KNOWLEDGE struct knowledge *knowledge = knowledge_new(&err);
    struct import_options options = {.jobs = 3, .knowledge = knowledge};
    struct asker askers[4], alone = {.dump = "dump.hprof", &options};
    for (size_t i = 0; i < COUNT_OF(askers); i++) {
        askers[i] = alone;
        ck_assert_int_eq(pthread_create(&askers[i].thread, NULL, open_and_ask_all, &askers[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(askers); i++)
        pthread_join(askers[i].thread, NULL);
    open_and_ask_all(&alone);
    ASSERT_CONTAINS(keep(alone.text), "app.Owner3.DATA");
    for (size_t i = 0; i < COUNT_OF(askers); i++) {
        REQUIRE_OK(&askers[i].err);
        REQUIRE(strcmp(keep(askers[i].text), alone.text) == 0, "thread %zu has other answers", i);
    }
    ck_assert(unlink("dump.hprof") == 0 && unlink("dump.hprof.db") == 0 && rmdir(folder) == 0);
}

static size_t tables_added(const struct objects *objects) {
    size_t count = 0;
    for (uint32_t i = 0; i < objects->class_count; i++)
        count += objects->classes[i].has_table[0] + objects->classes[i].has_table[1];
    return count;
}

static const struct {
    const char *sql, *answer;
    size_t tables;
} table_needs[] = {
    {"PRAGMA table_info(class)", "loader_id", 0},
    {"SELECT 'table_info module_list' AS words", "module_list", 0},
    {"PRAGMA table_info(\"Loader\")", "text", 1},
    {"SELECT c.name FROM class, pragma_table_xinfo(class.name) c WHERE class.name = 'Loader'",
     "@bytes", 1},
    {"SELECT count(*) FROM Loader, pragma_table_info('Load' || 'er')", "18", 1},
    {"SELECT count(*) * 11 FROM temp.\"Loader\"", "99", 1},
};

TEST_EACH(sql_adds_only_the_tables_that_it_needs, COUNT_OF(table_needs)) {
    AUTO_WORKSPACE struct workspace *workspace = open_random_heap(7);
    ASSERT_CONTAINS(ask(workspace, (struct request){.sql = table_needs[_i].sql}, "csv"),
                    table_needs[_i].answer);
    ck_assert_uint_eq(tables_added(workspace->objects), table_needs[_i].tables);
    ASSERT_CONTAINS(
        ask(workspace, (struct request){.sql = "SELECT name FROM pragma_module_list"}, "csv"),
        "app.Owner3@0x");
}

TEST(among_very_many_classes_each_keeps_a_table) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t empty[] = {DUMP_CLASS(dump, "app/Twin", "a"), DUMP_CLASS(dump, "app/twin", "b")},
             used = DUMP_CLASS(dump, "app/Used", "int n");
    dump_root(dump, dump_instance(dump, used, VALUES(7)));
    for (int i = 0; i < 20000; i++)
        DUMP_CLASS(dump, format("app/C%d", i), "c");
    struct error err = {0};
    AUTO_WORKSPACE struct workspace *workspace =
        workspace_of(dump_import_with(dump, (struct import_options){.jobs = 1}), NULL, &err);
    ck_assert(workspace && register_class_tables(workspace->objects));
    ck_assert_uint_lt(tables_added(workspace->objects), 20100);
    ASSERT_ROWS(workspace->db, "SELECT count(c) FROM \"app.C19999\"", "0");
    ASSERT_ROWS(workspace->db, format("SELECT n FROM \"app.Used@0x%" PRIx64 "\"", used), "7");
    ASSERT_ROWS(workspace->db,
                format("SELECT count(a || b) FROM \"app.Twin@0x%" PRIx64 "\", \"app.twin@0x%" PRIx64
                       "\"",
                       empty[0], empty[1]),
                "0");
}

TEST(a_second_argument_is_refused) {
    AUTO_WORKSPACE struct workspace *workspace = open_random_heap(7);
    struct error err = failure_of(workspace, (struct request){.sql = "SELECT * FROM items(1, 1)"});
    ASSERT_CONTAINS(err.message, "too many arguments on items()");
    ASSERT_ROWS(workspace->db,
                "SELECT name FROM fields((SELECT id FROM instances('Loader'))) WHERE rowid = 1",
                "text");
}

/* While an import stores its results, another runs from start to end and takes its name. */
static const char *rival_dump;

static bool let_rival_win(sqlite3 *db UNUSED, const struct import_options *options UNUSED,
                          struct error *err) {
    AUTO_DB sqlite3 *rival = open_or_import(rival_dump, &(struct import_options){.jobs = 1}, err);
    return rival != NULL;
}

TEST_EACH(an_import_that_loses_its_name_still_gives_its_own_dump, 2) {
    char folder[] = "/tmp/hprof-test-XXXXXX";
    ck_assert(mkdtemp(folder) && chdir(folder) == 0 && mkdir("a", 0700) == 0 &&
              mkdir("b", 0700) == 0);
    save_random_heap(8, "a/heap");
    save_random_heap(9, "b/heap");
    rival_dump = _i ? "b/heap" : "a/heap";
    struct error err = {0};
    AUTO_DB sqlite3 *db = open_or_import(
        "a/heap", &(struct import_options){.jobs = 1, .add_results = let_rival_win}, &err);
    REQUIRE_OK(&err);
    ASSERT_ROWS(db, "SELECT file FROM source", "a/heap");
    ck_assert(import_is_current(rival_dump, &(struct import_options){0}, "heap.db"));
    ck_assert_int_eq(unlink("heap.2.db") == 0, _i);
    ck_assert(unlink("heap.db") == 0 && unlink("a/heap") == 0 && unlink("b/heap") == 0 &&
              rmdir("a") == 0 && rmdir("b") == 0 && rmdir(folder) == 0);
}

/* A stream that cancels the work when it is first written to. */
struct tripwire {
    atomic_bool cancelled;
    size_t bytes;
};

static bool trip(void *context, const char *bytes UNUSED, size_t count) {
    struct tripwire *wire = context;
    wire->cancelled = true;
    wire->bytes += count;
    return true;
}

TEST_EACH(a_cancelled_export_ends_early, 3) {
    AUTO_WORKSPACE struct workspace *workspace = open_random_heap(10);
    struct tripwire wires[2] = {0}; /* the second is not watched */
    for (int i = 0; i < 2; i++) {
        struct error err = {0};
        struct export_request request = {
            .redacts = _i == 1, .temp_dir = "/tmp", .cancelled = i ? NULL : &wires[0].cancelled};
        FILE *out = os_open_writer((struct os_writer){trip, NULL, &wires[i]});
        workspace_export(workspace, _i == 2 ? export_sqlite : export_hprof, &request, out, &err);
        fclose(out);
        ck_assert_int_eq(err.kind, i ? ERROR_NONE : ERROR_CANCELLED);
    }
    ck_assert_uint_lt(wires[0].bytes, wires[1].bytes / 2);
}

TEST_EACH(a_cancelled_import_leaves_no_file, 2) {
    char folder[] = "/tmp/hprof-test-XXXXXX";
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    save_random_heap(11, "heap");
    struct error err = {0};
    atomic_bool cancelled = true;
    ck_assert(!workspace_open(
        "heap", &(struct import_options){.is_quick = _i, .cancelled = &cancelled}, &err));
    ck_assert_int_eq(err.kind, ERROR_CANCELLED);
    ck_assert(unlink("heap") == 0 && rmdir(folder) == 0);
}
