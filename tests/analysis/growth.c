/* hprof-diff --owners, on heaps that differ in one planted way. */
#include <unistd.h>

#include "dump.h"
#include "graph.h"
#include "render.h"

static sqlite3 *on_disk(sqlite3 *db, const char *path) {
    query_rows(db, format("VACUUM INTO '%s'", path));
    sqlite3_close(db);
    ck_assert_int_eq(sqlite3_open(path, &db), SQLITE_OK);
    return db;
}

/* Takes both dumps. The caller owns the rows. */
static json_t *owners_of(struct dump *before, struct dump *after) {
    AUTO_DUMP struct dump *old_dump = before;
    AUTO_DUMP struct dump *new_dump = after;
    struct error err = {0};
    char path[] = "/tmp/hprof-growth-XXXXXX";
    close(mkstemp(path));
    AUTO_WORKSPACE struct workspace *old =
        workspace_of(on_disk(dump_import(old_dump), path), NULL, &err);
    AUTO_WORKSPACE struct workspace *workspace = workspace_of(dump_import(new_dump), NULL, &err);
    struct request request = {.set = &diff_reports, .old = old};
    request_choose(&request, &owner_growth_report, NULL);
    json_t *rows = NULL;
    if (old && workspace)
        rows = workspace_rows(workspace, &request, &err);
    unlink(path);
    REQUIRE(rows, "%s", err.message);
    return rows;
}

static const char *growth_between(struct dump *before, struct dump *after) {
    json_auto_t *rows = owners_of(before, after);
    const char *text = "";
    for (size_t i = 0; i < json_array_size(rows); i++)
        text = format("%s%s%s", text, i ? ";" : "",
                      row_values(json_array_get(rows, i), "owner growth_bytes"));
    return text;
}

#define KEEP(dump, name, id) DUMP_CLASS(dump, name, .statics = {{"KEPT", TYPE_OBJECT, id}})

/* A session is 16 bytes, and its data 16 more than `bytes`. The array is 416. */
static uint64_t dump_sessions(struct dump *dump, size_t count, uint32_t bytes) {
    uint64_t sessions[100] = {0};
    dump_class_named(dump, "app/Session", "data");
    for (size_t i = 0; i < count; i++)
        sessions[i] = dump_object(dump, "app/Session", "data", dump_byte_array(dump, bytes));
    return dump_object_array(dump, sessions, COUNT_OF(sessions));
}

static struct dump *server_with(size_t sessions, uint32_t bytes) {
    struct dump *dump = dump_new(ID_SIZE_8);
    KEEP(dump, "app/Main",
         dump_object(dump, "app/Server", "sessions", dump_sessions(dump, sessions, bytes)));
    KEEP(dump, "app/Large", dump_byte_array(dump, 1 << 20));
    return dump;
}

TEST(more_objects_count_for_the_field_that_holds_them_however_small) {
    ck_assert_str_eq(growth_between(server_with(10, 8), server_with(20, 8)),
                     "app.Main.KEPT → app.Server.sessions|400");
    ck_assert_str_eq(growth_between(server_with(0, 8), server_with(20, 8)),
                     "app.Main.KEPT → app.Server.sessions|800");
}

TEST(larger_objects_count_for_their_own_field) {
    ck_assert_str_eq(growth_between(server_with(10, 8), server_with(10, 88)),
                     "app.Main.KEPT → app.Server.sessions → app.Session.data|800");
}

/* Each bit of `holders` is one of two statics, or a thread's local. */
static struct dump *shared_by(unsigned holders) {
    struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t server = dump_object(dump, "app/Server", "sessions", dump_sessions(dump, 50, 8));
    KEEP(dump, "app/First", holders & 1 ? server : 0);
    KEEP(dump, "app/Second", holders & 2 ? server : 0);
    dump_thread_root(dump, dump_object(dump, "java/lang/Thread", "name", 0), 1, 0);
    if (holders & 4)
        dump_local(dump, server, 1);
    return dump;
}

TEST_EACH(one_more_or_less_holder_changes_nothing, 5) {
    static const unsigned holders[][2] = {{1, 3}, {2, 3}, {1, 5}, {4, 6}, {2, 7}};
    ck_assert_str_eq(growth_between(shared_by(holders[_i][0]), shared_by(holders[_i][1])), "");
    ck_assert_str_eq(growth_between(shared_by(holders[_i][1]), shared_by(holders[_i][0])), "");
}

static struct dump *rooted(const char *class_name) {
    struct dump *dump = dump_new(ID_SIZE_8);
    dump_root(dump, dump_object(dump, class_name, "h", dump_byte_array(dump, 1000)));
    return dump;
}

TEST(a_proxy_with_another_number_is_the_same_owner) {
    ck_assert_str_eq(growth_between(rooted("jdk/proxy1/$Proxy3"), rooted("jdk/proxy2/$Proxy14")),
                     "");
}

static struct dump *thread_local_of(uint32_t bytes) {
    struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t key = dump_object(dump, "java/lang/ThreadLocal", "int hash", 1),
             cls = DUMP_CLASS(dump, "java/lang/ThreadLocal$ThreadLocalMap$Entry", "value",
                              .super = dump_reference_class(dump, "Weak")),
             entry = dump_instance(dump, cls, VALUES(dump_byte_array(dump, bytes), key)),
             map = dump_object(dump, "java/lang/ThreadLocal$ThreadLocalMap", "table",
                               dump_object_array(dump, VALUES(entry)));
    dump_thread_root(dump, dump_object(dump, "java/lang/Thread", "threadLocals", map), 1, 0);
    KEEP(dump, "app/Context", key);
    return dump;
}

TEST(a_thread_local_is_named_by_its_field) {
    ck_assert_str_eq(growth_between(thread_local_of(8), thread_local_of(808)),
                     "app.Context.KEPT|800");
}

static int64_t reachable_bytes(struct graph *graph) {
    int64_t bytes = 0;
    graph_solve(graph);
    for (uint32_t v = 1; v < graph->count; v++)
        bytes += graph->vertices[v].reachability ? graph_kinds[graph->vertices[v].kind].bytes : 0;
    return bytes;
}

TEST_EACH(the_rows_add_up_to_the_growth_of_random_heaps, 15) {
    struct graph before = graph_random(_i, 600), after = graph_random(_i + 1, 900);
    json_auto_t *rows = owners_of(graph_dump(&before), graph_dump(&after));
    int64_t growth = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        growth += json_integer_value(json_object_get(json_array_get(rows, i), "growth_bytes"));
    ck_assert_int_eq(growth, reachable_bytes(&after) - reachable_bytes(&before));
}

TEST(a_narrow_terminal_shows_the_end_of_an_owner) {
    json_auto_t *rows = json_array();
    json_auto_t *row =
        json_pack("{sisisiss}", "growth_bytes", 1, "old_bytes", 1, "new_bytes", 2, "owner",
                  "com.shop.Application.INSTANCE → com.shop.Application.checkoutService → "
                  "com.shop.CheckoutService.abandonedShoppingCarts");
    struct capture text;
    struct output out = {&text_format, capture_start(&text), .width = 80, .held_rows = rows};
    output_begin_table(&out, &owner_growth_report);
    text_format.row(&out, row);
    output_end_table(&out, 0, NULL);
    ASSERT_CONTAINS(capture_end(&text), "  … → c.s.CheckoutService.abandonedShoppingCarts\n");
}
