#include "report/stacks.h"
#include "samples.h"

struct seen {
    FILE *file;
    int visits_left;
};

static bool describe(void *context, const struct weighted_stack *stack, struct error *err UNUSED) {
    struct seen *seen = context;
    fprintf(seen->file, "%" PRId64 " %s %s:", stack->weight, stack->thread ? stack->thread : "-",
            stack->class_name ? stack->class_name : "-");
    for (size_t i = 0; i < stack->depth; i++)
        fprintf(seen->file, " %s", stack->frames[i]->method);
    fputc(';', seen->file);
    return --seen->visits_left != 0;
}

static char *stacks_of(sqlite3 *db, int kind, const char *const *filters, int most) {
    struct capture capture;
    struct error err = {0};
    struct seen seen = {capture_start(&capture), most};
    ck_assert(stacks_each(db, &profile_kinds[kind], filters, describe, &seen, &err));
    return capture_end(&capture);
}

#define STACKS(db, kind, ...) stacks_of(db, kind, (const char *[FILTER_LIMIT]){__VA_ARGS__}, -1)

static sqlite3 *import_profile(void) {
    AUTO_DUMP struct dump *dump = dump_new_empty("1.0.1", ID_SIZE_4);
    uint32_t read = dump_trace(dump, dump_start_thread(dump, "boss"), "Db.read App.main");
    uint32_t job = dump_trace(dump, 0, "Job.run"), empty = dump_trace(dump, 0, "");
    dump_samples(dump, VALUES(5, empty, 20, job, 40, read));
    uint32_t row = dump_class_serial(dump, DUMP_CLASS(dump, "Row", .deferred = true));
    dump_sites(dump, VALUES(0, row, read, 48, 2, 9600, 400, 0, row, job, 0, 0, 24, 1));
    return dump_import(dump);
}

static sqlite3 *import_sample(const char *name) {
    struct error err = {0};
    struct sample_file file = sample_named(name);
    sqlite3 *db = import_bytes(file.bytes, file.count, (struct import_options){0}, false, &err);
    REQUIRE_OK(&err);
    return db;
}

TEST(each_kind_weighs_its_own_column_and_leaves_out_what_weighs_nothing) {
    AUTO_DB sqlite3 *db = import_profile();
    ck_assert_str_eq(STACKS(db, PROFILE_CPU, NULL),
                     "40 boss -: Db.read App.main;20 - -: Job.run;5 - -:;");
    ck_assert_str_eq(STACKS(db, PROFILE_ALLOCATED, NULL),
                     "9600 boss Row: Db.read App.main;24 - Row: Job.run;");
    ck_assert_str_eq(STACKS(db, PROFILE_ALLOCATED_OBJECTS, NULL),
                     "400 boss Row: Db.read App.main;1 - Row: Job.run;");
    ck_assert_str_eq(STACKS(db, PROFILE_LIVE, NULL), "48 boss Row: Db.read App.main;");
    ck_assert_str_eq(STACKS(db, PROFILE_LIVE_OBJECTS, NULL), "2 boss Row: Db.read App.main;");
    struct error err = {0};
    ck_assert(profile_is_present(db, &profile_kinds[PROFILE_CPU], &err));
    ck_assert(!profile_is_present(db, &profile_kinds[PROFILE_WALL], &err));
    REQUIRE_OK(&err);
}

TEST(cpu_of_a_wall_profile_is_its_running_samples) {
    AUTO_DB sqlite3 *db = import_sample("ours.txt");
    ck_assert_str_eq(STACKS(db, PROFILE_WALL, NULL), "4 main -: com.shop.Cart.total;");
    ck_assert_str_eq(STACKS(db, PROFILE_CPU, NULL), "3 main -: com.shop.Cart.total;");
    ck_assert_str_eq(STACKS(db, PROFILE_MONITORS, NULL),
                     "1500000 main com.shop.Cart: com.shop.Cart.total;");
}

TEST(times_are_self_times) {
    AUTO_DB sqlite3 *db = import_sample("jvmpi.txt");
    ck_assert_str_eq(STACKS(db, PROFILE_TIMES, NULL),
                     "350000000 - -: Chess.move Chess.main;50000000 - -: Chess.main;");
    ck_assert_str_eq(STACKS(db, PROFILE_CALLS, NULL),
                     "5000 - -: Chess.move Chess.main;1 - -: Chess.main;");
}

TEST(a_class_filter_is_about_what_was_allocated_or_else_about_any_frame) {
    AUTO_DB sqlite3 *db = import_profile();
    ck_assert_str_eq(STACKS(db, PROFILE_CPU, [FILTER_CLASS] = "App"),
                     "40 boss -: Db.read App.main;");
    ck_assert_str_eq(STACKS(db, PROFILE_LIVE, [FILTER_CLASS] = "App"), "");
    ck_assert_str_eq(STACKS(db, PROFILE_ALLOCATED, [FILTER_CLASS] = "Row", [FILTER_METHOD] = "run"),
                     "24 - Row: Job.run;");
    ck_assert_str_eq(STACKS(db, PROFILE_CPU, [FILTER_THREAD] = "*"),
                     "40 boss -: Db.read App.main;");
}

TEST(a_visitor_can_stop_the_walk) {
    AUTO_DB sqlite3 *db = import_profile();
    ck_assert_str_eq(stacks_of(db, PROFILE_CPU, (const char *[FILTER_LIMIT]){NULL}, 1),
                     "40 boss -: Db.read App.main;");
}
