/* The server's addresses, guards and workspaces, with no socket. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "exercise_web.h"
#include "import/place.h"
#include "tools.h"

#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT -1 UNION ALL SELECT i - 1 FROM n) "
#define COUNT_ITEMS "api/query?format=csv&sql=SELECT+objects+FROM+class+WHERE+name='Item'"
#define HOSTILE "<script>\033[2J"

static struct site site;
static char folder[] = "/tmp/hprof-web-XXXXXX";

static void save_database(const char *path, int items) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    for (int i = 0; i < items; i++)
        dump_root(dump, dump_object(dump, "Item", "text", dump_string(dump, "secret")));
    dump_root(dump, dump_object(dump, HOSTILE, "field", 0));
    struct sample_file sample = sample_of(dump);
    FILE *file = fopen("dump", "we");
    ck_assert(fwrite(sample.bytes, sample.count, 1, file) == 1 && fclose(file) == 0);
    struct error err = {0};
    keep(import_to_name("dump", &(struct import_options){0}, path, true, &err));
    REQUIRE_OK(&err);
    unlink("dump");
}

static void prepare_site(void) {
    struct error err = {0};
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    save_database("old.db", 3);
    save_database("new.db", 7);
    ck_assert(site_start(&site, "new.db", "old.db", NULL, &err));
}

static void load_site(void) {
    struct error err = {0};
    site_load(&site, &(struct import_options){0}, &err);
    REQUIRE_OK(&err);
}

static void open_site(void) {
    prepare_site();
    load_site();
}

/* Nothing else may be in the folder. */
static void close_site(void) {
    site_end(&site);
    unlink("old.db");
    unlink("new.db");
    ck_assert(chdir("/") == 0 && rmdir(folder) == 0);
}

/* "200 the body", to free. */
static char *reply_to(struct web_request request) {
    struct web_reply reply = {0};
    web_answer(&site, &request, &reply);
    char *text = allocate_text(&(struct error){0}, "%u %s", reply.status,
                               reply.body.bytes ? reply.body.bytes : "");
    spool_empty(&reply.body);
    return text;
}

static char *target_of(const char *address) {
    return format("/%s/%s", site.token, address);
}

static char *get(const char *address) {
    return keep(reply_to((struct web_request){"GET", target_of(address), "localhost"}));
}

static char *post(const char *address, const char *sql) {
    return keep(
        reply_to((struct web_request){"POST", target_of(address), "localhost", sql, strlen(sql)}));
}

TEST(only_loopback_hosts_are_served) {
    static const char *const good[] = {"localhost", "LOCALHOST:1", "127.0.0.1:65535", "[::1]",
                                       "[::1]:80"};
    static const char *const bad[] = {NULL,
                                      "",
                                      "example.invalid",
                                      "localhost.example.invalid",
                                      "127.0.0.11",
                                      "127.0.0.1:80@example.invalid",
                                      "localhost:80x",
                                      "[::1]x",
                                      "::1"};
    open_site();
    for (size_t i = 0; i < COUNT_OF(good); i++)
        ASSERT_CONTAINS(
            keep(reply_to((struct web_request){"GET", target_of("api/status"), good[i]})),
            "200 {\"ready\":true");
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ASSERT_CONTAINS(
            keep(reply_to((struct web_request){"GET", target_of("api/status"), bad[i]})),
            "403 {\"error\":\"the host");
    close_site();
}

TEST(every_character_of_the_token_counts) {
    open_site();
    for (size_t i = 0; i <= TOKEN_CHARS + 1; i++) {
        char *changed = target_of("api/status"), *cut = target_of("");
        changed[i] ^= 1;
        cut[min_u64(i, TOKEN_CHARS)] = '\0';
        ASSERT_CONTAINS(keep(reply_to((struct web_request){"GET", changed, "localhost"})), "403 ");
        ASSERT_CONTAINS(keep(reply_to((struct web_request){"GET", cut, "localhost"})), "403 ");
    }
    struct site other;
    ck_assert(site_start(&other, "new.db", NULL, NULL, &(struct error){0}));
    ck_assert_str_ne(other.token, site.token);
    close_site();
}

static const char *const answers[][2] = {
    {COUNT_ITEMS, "200 objects\n7\n"},
    {"api/query?csv&sql=SELECT%20'a%2Bb%26%zz'+AS+x", "200 x\na+b&%zz\n"},
    {"api/diff/classes?class=Item&format=ndjson", "\"old_objects\":"},
    {"api/view/report/instances?argument=Item&top=2",
     "\"command\":\"hprof-report --instances Item --top 2 new.db\""},
    {"api/view/diff/classes", "\"command\":\"hprof-diff --classes old.db new.db\""},
    {"api/view/report/histogram?figures=1", "\"figures\":["},
    {"api/view/report/histogram", "<script>\\u001B[2J"},
    {"api/about", "\"name\":\"histogram\""},
    {"api/schema?format=csv", "200 table,column,meaning\n"},
    {"api/report/instances", "400 {\"error\":\"--instances needs CLASS"},
    {"api/report/histogram?top=x", "400 "},
    {"api/report/histogram?top=1&top=2", "given twice"},
    {"api/report/histogram?class=a%00", "400 {\"error\":\"the address holds a NUL"},
    {"api/report/histogram?%ff", "400 {\"error\":\"there is no report or flag named"},
    {"api/report/histogram?sql=SELECT+1", "400 "},
    {"api/report/nothing", "404 {\"error\":\"there is no report 'nothing'"},
    {"api/query", "400 {\"error\":\"give the SQL"},
    {"../new.db", "404 "},
    {"%2e%2e/new.db", "404 "},
    {"api/app.js", "404 "},
};

TEST(addresses_give_their_answers) {
    open_site();
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        ASSERT_CONTAINS(get(answers[i][0]), answers[i][1]);
    ASSERT_CONTAINS(post("api/query?format=csv", "SELECT 1 + 1 AS x"), "200 x\n2\n");
    ASSERT_CONTAINS(post("api/report/histogram", "SELECT 1"), "405 ");
    close_site();
}

TEST(no_flag_that_names_a_file_gets_through) {
    static const char *const flags[] = {"o",      "output", "rules", "mapping", "temp-dir",
                                        "member", "file",   "label", "quick"};
    open_site();
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        ASSERT_CONTAINS(get(format("api/report/histogram?%s=old.db", flags[i])), "400 ");
    close_site();
}

static const char *const refused_sql[][2] = {
    {"ATTACH 'old.db' AS other", "only SQL that reads"},
    {"VACUUM INTO 'copy.db'", "only SQL that reads"},
    {"PRAGMA temp_store_directory = '.'", "only SQL that reads"},
    {"PRAGMA cell_size_check = 1", "only SQL that reads"},
    {"PRAGMA hard_heap_limit = 1", "only SQL that reads"},
    {"EXPLAIN PRAGMA case_sensitive_like = 1", "only SQL that reads"},
    {"SELECT 1; PRAGMA case_sensitive_like = 1", "one SQL statement"},
    {"SELECT * FROM pragma_optimize", "only SQL that reads"},
    {"CREATE TEMP VIEW class AS SELECT 1", "only SQL that reads"},
    {"SELECT load_extension('./absent.so')", "not authorized"},
    {"SELECT fts3_tokenizer('simple')", "fts3_tokenizer"},
    {"SELECT * FROM sqlite_stmt", "sqlite_stmt"},
    {"SELECT length(zeroblob(900000000) || 'a')", "a value is too big"},
    {"SELECT zeroblob(20000000)", "the rows take more than"},
};

TEST(sql_reaches_no_file_and_changes_no_later_answer) {
    open_site();
    for (size_t i = 0; i < COUNT_OF(refused_sql); i++) {
        char *reply = post(i % 2 ? "api/query" : "api/view/query", refused_sql[i][0]);
        ASSERT_CONTAINS(reply, "400 {\"error\"");
        ASSERT_CONTAINS(reply, refused_sql[i][1]);
    }
    ASSERT_CONTAINS(
        post("api/query?csv", "SELECT 'a' LIKE 'A' AS x, * FROM pragma_cell_size_check"),
        "\n1,0\n");
    close_site();
}

TEST(a_warning_comes_with_each_view_that_it_is_about) {
    open_site();
    for (int i = 0; i < 2; i++)
        ASSERT_CONTAINS(post("api/view/query", "SELECT * FROM Item, entries(text)"),
                        "\"warnings\":[\"java.lang.String cannot be decoded");
    ASSERT_CONTAINS(post("api/view/query", "SELECT * FROM Item"), "\"warnings\":[]");
    close_site();
}

TEST(a_view_refuses_what_it_cannot_hold) {
    open_site();
    ASSERT_CONTAINS(post("api/view/query", ENDLESS "SELECT i FROM n LIMIT 20001"),
                    "400 {\"error\":\"a view holds at most");
    ASSERT_CONTAINS(post("api/view/query?offset=1", ENDLESS "SELECT i FROM n LIMIT 20001"),
                    "{\"i\":-20001}]");
    ASSERT_CONTAINS(post("api/view/query", ENDLESS "SELECT zeroblob(1000000) FROM n"),
                    "400 {\"error\":\"the rows take");
    close_site();
}

TEST(a_spool_moves_to_a_file_and_has_an_end) {
    enum { PART = 1 << 20 };
    struct error err = {0};
    struct spool spool = {"/tmp", 10 * PART};
    char *part = NEW_ARRAY(char, PART), letter = 0;
    FILE *file = spool_open(&spool, &err);
    for (int i = 0; i <= 10; i++)
        fwrite(memset(part, 'a' + i, PART), 1, PART, file);
    ck_assert(!spool_close(&spool, file, &err) && spool.has_file && !spool.bytes);
    ASSERT_CONTAINS(err.message, "larger than 10");
    for (int i = 0; i < 10; i++)
        ck_assert(pread(spool.fd, &letter, 1, (off_t)i * PART) == 1 && letter == 'a' + i);
    spool_empty(&spool);
}

TEST(new_workspaces_read_the_database_that_was_replaced_or_deleted) {
    open_site();
    ck_assert(rename("old.db", "new.db") == 0);
    ck_assert_str_eq(get(COUNT_ITEMS), "200 objects\n7\n");
    ck_assert(unlink("new.db") == 0);
    ASSERT_CONTAINS(get("api/diff/classes?class=Item&csv"), ",3,7,Item");
    close_site();
}

TEST(a_database_that_was_overwritten_is_refused_but_not_one_that_was_touched) {
    open_site();
    ck_assert(utimensat(AT_FDCWD, "new.db", (struct timespec[]){{1}, {1}}, 0) == 0);
    ck_assert_str_eq(get(COUNT_ITEMS), "200 objects\n7\n");
    struct sample_file other = sample_at("old.db");
    FILE *file = fopen("new.db", "we");
    ck_assert(fwrite(other.bytes, other.count, 1, file) == 1 && fclose(file) == 0);
    ASSERT_CONTAINS(get(COUNT_ITEMS), "500 {\"error\":\"the database was overwritten");
    close_site();
}

/* A request on a thread of its own. */
struct visitor {
    pthread_t thread;
    struct web_request request;
    atomic_bool cancelled;
    char *reply;
};

static void *visit(void *context) {
    struct visitor *visitor = context;
    visitor->reply = reply_to(visitor->request);
    return NULL;
}

static void send_off(struct visitor *visitor, const char *address) {
    *visitor = (struct visitor){
        .request = {"GET", target_of(address), "localhost", .cancelled = &visitor->cancelled}};
    ck_assert(pthread_create(&visitor->thread, NULL, visit, visitor) == 0);
}

static char *reply_of(struct visitor *visitor) {
    pthread_join(visitor->thread, NULL);
    return keep(visitor->reply);
}

TEST(requests_wait_for_the_import_but_its_status_does_not) {
    struct visitor patient, impatient;
    prepare_site();
    send_off(&patient, COUNT_ITEMS);
    send_off(&impatient, COUNT_ITEMS);
    site_hear_progress(&site, "Reading", 5, 9);
    ck_assert_str_eq(
        get("api/status"),
        "200 {\"ready\":false,\"error\":null,\"file\":\"new.db\",\"old_file\":\"old.db\","
        "\"import\":{\"phase\":\"Reading\",\"done\":5,\"total\":9}}\n");
    impatient.cancelled = true;
    ASSERT_CONTAINS(reply_of(&impatient), "503 {\"error\":\"cancelled");
    load_site();
    ck_assert_str_eq(reply_of(&patient), "200 objects\n7\n");
    close_site();
}

TEST(a_failed_import_is_told_to_those_who_wait) {
    struct visitor visitor;
    prepare_site();
    send_off(&visitor, COUNT_ITEMS);
    unlink("new.db");
    ck_assert(!site_load(&site, &(struct import_options){0}, &(struct error){0}));
    ASSERT_CONTAINS(reply_of(&visitor), "500 {\"error\":\"new.db: ");
    ASSERT_CONTAINS(get("api/status"), "\"ready\":false,\"error\":\"new.db: ");
    close_site();
}

TEST(requests_at_once_get_their_own_answers_beside_endless_ones) {
    enum { SLOW = 4, QUICK = 2 * MAX_DESKS, KINDS = 8 };
    struct visitor slow[SLOW], quick[QUICK];
    const char *expected[KINDS];
    open_site();
    for (size_t i = 0; i < KINDS; i++)
        expected[i] = get(answers[i][0]);
    for (size_t i = 0; i < SLOW; i++)
        send_off(&slow[i], "api/query?sql=" ENDLESS "SELECT max(i) FROM n");
    for (size_t i = 0; i < QUICK; i++)
        send_off(&quick[i], answers[i % KINDS][0]);
    for (size_t i = 0; i < QUICK; i++) {
        desks_tidy(site.desks);
        REQUIRE(strcmp(reply_of(&quick[i]), expected[i % KINDS]) == 0, "%.300s", quick[i].reply);
    }
    for (size_t i = 0; i < SLOW; i++) {
        slow[i].cancelled = true;
        ASSERT_CONTAINS(reply_of(&slow[i]), "cancelled");
    }
    close_site();
}

TEST(the_last_desk_is_lent_first_and_too_many_loans_are_refused) {
    struct error err = {0};
    struct desk *lent[MAX_DESKS];
    open_site();
    for (size_t i = 0; i < MAX_DESKS; i++)
        ck_assert_ptr_nonnull(lent[i] = desks_borrow(site.desks, false, NULL, &err));
    ASSERT_CONTAINS(get(COUNT_ITEMS), "503 {\"error\":\"32 slow requests");
    desks_return(site.desks, lent[3]);
    desks_return(site.desks, lent[5]);
    ck_assert_ptr_eq(desks_borrow(site.desks, false, NULL, &err), lent[5]);
    desks_return(site.desks, lent[5]);
    for (; lent[3]->workspace; usleep(10000))
        desks_tidy(site.desks);
    ck_assert_ptr_nonnull(lent[4]->workspace);
    close_site();
}

static struct sample_file mutated(struct sample_file text, struct sample_file other,
                                  uint64_t *state) {
    static const char odd[] = "%&=?/+\n\0\377'\"*|:-9";
    size_t at = random_below(state, text.count + 1), from = random_below(state, other.count);
    size_t removed = min_u64(random_below(state, 4), text.count - at);
    return random_below(state, 2)
               ? spliced(text, at, removed, &odd[random_below(state, sizeof odd)], 1)
               : spliced(text, at, removed, other.bytes + from, min_u64(other.count - from, 24));
}

TEST_EACH(any_request_gets_a_sound_reply, 2) {
    struct sample_file seeds[128];
    uint32_t count = 0;
    uint64_t state = (uint64_t)_i;
    for (char *seed; (seed = web_seed(count)); count++)
        seeds[count] = sample_of_text(keep(seed));
    open_site();
    for (uint32_t i = 0; i < 12 * count; i++) {
        struct sample_file text = seeds[i % count];
        for (uint32_t change = 0; change < i / count % 4; change++)
            text = mutated(text, seeds[random_below(&state, count)], &state);
        struct error err = {0};
        REQUIRE(exercise_web(&site, text.bytes, text.count, &err), "%.*s: %s", (int)text.count,
                text.bytes, err.message);
    }
    ck_assert_str_eq(get(COUNT_ITEMS), "200 objects\n7\n");
    close_site();
}
