/* The caveats that need no JVM. tests/e2e/cli_caveats.sh and jvm_caveats.sh have the others. */
#include "dump.h"
#include "render.h"
#include "report/listing.h"

/* Each as "code: message". */
static char *caveats_of(sqlite3 *db) {
    json_auto_t *answer = RENDER_JSON(db, "summary");
    const json_t *list = json_object_get(json_object_get(answer, "source"), "caveats");
    char *all = format("%s", "");
    for (size_t i = 0; i < json_array_size(list); i++)
        all = format("%s%s: %s", all, text_at(json_array_get(list, i), "code"),
                     text_at(json_array_get(list, i), "message"));
    return all;
}

static void assert_caveat(sqlite3 *db, const char *start) {
    const char *all = caveats_of(db);
    ck_assert_msg(*start ? strncmp(all, start, strlen(start)) == 0 : !*all, "they are: %s", all);
}

/* 1000 samples of 1 ms, and what the agent would have noted. */
static sqlite3 *recording_with(const char *sql) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_root(dump, dump_byte_array(dump, 1));
    dump_samples(dump, VALUES(1000, dump_trace(dump, dump_start_thread(dump, "main"), "A.run")));
    sqlite3 *db = dump_import(dump);
    struct error err = {0};
    ck_assert_msg(
        sql_exec(db, "REPLACE INTO property VALUES ('cpu', 'samples'), ('interval_ns', 1000000)",
                 &err) &&
            sql_exec(db, sql, &err),
        "%s", err.message);
    return db;
}

TEST_EACH(stacks_are_lost_from_a_twentieth_on, 2) {
    AUTO_DB sqlite3 *db = recording_with(format(
        "REPLACE INTO property VALUES ('failed_walks', 30), ('dropped_samples', %d)", 19 + _i));
    assert_caveat(db, _i ? "lost-stacks: 5% of the samples" : "");
}

TEST_EACH(cpu_is_unsampled_below_a_half, 2) {
    AUTO_DB sqlite3 *db = recording_with(
        format("INSERT INTO system_reading SELECT *%s FROM (VALUES (0, 0, 0), (9000, %de9, 1e9))",
               ", 0, 0, 0, 0, 0, 0, 0, 0" /* the other columns */, _i ? 3 : 1));
    assert_caveat(db, _i ? "unsampled-cpu: The samples cover 25% of" : "");
}

TEST_EACH(objects_are_missing_if_many_references_dangle, 2) {
    enum { REFERENCES = 4000 };
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t ids[REFERENCES];
    for (int i = 0; i < REFERENCES; i++)
        ids[i] = i < (_i ? 3000 : 30) ? dump_id(dump) : dump_byte_array(dump, 1);
    dump_root(dump, dump_object_array(dump, ids, REFERENCES));
    AUTO_DB sqlite3 *db = dump_import(dump);
    assert_caveat(db, _i ? "objects-missing: 75% of the references" : "");
}

TEST(class_that_may_unload_holds_the_class_values_that_lead_to_it) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t loader = dump_root(dump, dump_object(dump, "PluginLoader", "parent", 0));
    uint64_t plugin = DUMP_CLASS(dump, "Plugin", "state", .loader = loader);
    uint64_t state = dump_byte_array(dump, 1000);
    uint64_t value = dump_instance(dump, plugin, VALUES(state));
    uint64_t map = dump_object(dump, "java/lang/ClassValue$ClassValueMap", "table", value);
    dump_root(dump, dump_reference(dump, "Weak", value));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_uint_eq(dominator_of(db, map), plugin);
    ck_assert_uint_eq(dominator_of(db, value), map);
    ck_assert_str_eq(reachability_of(db, state), "strong");
    ck_assert_ptr_nonnull(strstr(RENDER(db, "paths", .argument = "Plugin"), "<class values>"));
    ck_assert_ptr_nonnull(strstr(RENDER(db, "dominators"), "<class values>"));
    assert_caveat(db, "");
}

/* The JDK's tables refer weakly to many a class, which would not have saved it from a collection.
 */
TEST_EACH(class_values_pin_a_weakly_held_class_unless_there_is_garbage, 2) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t loader = dump_object(dump, "PluginLoader", "parent", 0);
    uint64_t plugin = DUMP_CLASS(dump, "Plugin", "state", .loader = loader);
    uint64_t value = dump_instance(dump, plugin, VALUES(0));
    dump_object(dump, "java/lang/ClassValue$ClassValueMap", "table", value);
    dump_root(dump, dump_reference(dump, "Weak", plugin));
    if (_i)
        dump_object(dump, "java/lang/StringBuilder", "value", 0);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(reachability_of(db, value), _i ? "unreachable" : "strong");
    ck_assert_str_eq(reachability_of(db, loader), _i ? "weak" : "strong");
}
