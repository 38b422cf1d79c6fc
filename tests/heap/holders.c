/* What keeps an object alive, and how strongly. */
#include "dump.h"

TEST(object_shared_by_two_roots_is_retained_by_neither) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t payload = dump_byte_array(dump, 1000);
    uint64_t cache = dump_root(dump, dump_object(dump, "Cache", "entry", payload));
    uint64_t request = dump_root(dump, dump_object(dump, "Request", "body", payload));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_uint_eq(retained_bytes(db, cache), 16);
    ck_assert_uint_eq(retained_bytes(db, request), 16);
    ck_assert_uint_eq(dominator_of(db, payload), 0);
}

/* From the strongest to the weakest. */
static const char *const kinds[][2] = {
    {"Soft", "soft"}, {"Weak", "weak"}, {"Final", "finalizer"}, {"Phantom", "phantom"}};

TEST_EACH(path_is_as_weak_as_its_weakest_link_and_the_best_path_counts, 16) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    int first = _i / 4, second = _i % 4;
    uint64_t in_series = dump_byte_array(dump, 1), in_parallel = dump_byte_array(dump, 1);
    uint64_t inner = dump_reference(dump, kinds[second][0], in_series);
    dump_root(dump, dump_reference(dump, kinds[first][0], inner));
    dump_root(dump, dump_reference(dump, kinds[first][0], in_parallel));
    dump_root(dump, dump_reference(dump, kinds[second][0], in_parallel));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(reachability_of(db, in_series), kinds[max_u64(first, second)][1]);
    ck_assert_str_eq(reachability_of(db, in_parallel), kinds[min_u64(first, second)][1]);
}

TEST_EACH(referent_does_not_hold_what_has_a_stronger_path, COUNT_OF(kinds)) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t payload = dump_byte_array(dump, 1000);
    uint64_t owner = dump_root(dump, dump_object(dump, "Owner", "payload", payload));
    uint64_t watcher = dump_object(dump, "Watcher", "payload", payload);
    dump_root(dump, dump_reference(dump, kinds[_i][0], payload));
    uint64_t reference = dump_root(dump, dump_reference(dump, kinds[_i][0], watcher));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_uint_eq(retained_bytes(db, owner), 16 + 1016);
    ck_assert_uint_eq(retained_bytes(db, reference), 24 + 16);
}

TEST(only_the_referent_of_reference_itself_is_weak) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t weak = dump_reference_class(dump, "Weak");
    uint64_t entry = DUMP_CLASS(dump, "Entry", "int hash, referent", .super = weak);
    uint64_t own = dump_byte_array(dump, 1), key = dump_byte_array(dump, 1);
    uint64_t queue = dump_byte_array(dump, 1), namesake = dump_byte_array(dump, 1);
    dump_root(dump, dump_instance(dump, entry, VALUES(0, own, key, queue)));
    dump_root(dump, dump_object(dump, "app/WeakReference", "referent", namesake));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_str_eq(reachability_of(db, key), "weak");
    ck_assert_str_eq(reachability_of(db, own), "strong");
    ck_assert_str_eq(reachability_of(db, queue), "strong");
    ck_assert_str_eq(reachability_of(db, namesake), "strong");
}

TEST(garbage_neither_retains_nor_shares) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t payload = dump_byte_array(dump, 8);
    uint64_t owner = dump_root(dump, dump_object(dump, "Owner", "payload", payload));
    uint64_t garbage = dump_object(dump, "Owner", "payload", payload);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_uint_eq(dominator_of(db, payload), owner);
    ck_assert_uint_eq(retained_bytes(db, garbage), 0);
    ASSERT_ROWS(db, "SELECT objects, bytes FROM reachability WHERE name = 'unreachable'", "1|16");
}

TEST(thread_holds_its_locals_wherever_its_root_comes) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_local(dump, dump_byte_array(dump, 8), 1);
    uint64_t thread = dump_thread_root(dump, dump_object(dump, "Worker", "task", 0), 1, 0);
    dump_sub_record(dump, SUB_ROOT_JNI_LOCAL, "i44", VALUES(dump_byte_array(dump, 16), 1, 0));
    dump_sub_record(dump, SUB_ROOT_NATIVE_STACK, "i4", VALUES(dump_byte_array(dump, 32), 1));
    dump_sub_record(dump, SUB_ROOT_THREAD_BLOCK, "i4", VALUES(dump_byte_array(dump, 64), 1));
    dump_thread_root(dump, dump_object(dump, "Worker", "task", 0), 2, 0);
    uint64_t shared = dump_local(dump, dump_local(dump, dump_byte_array(dump, 8), 1), 2);

    AUTO_DB sqlite3 *db = dump_import(dump);

    ck_assert_uint_eq(retained_bytes(db, thread), 16 + 24 + 32 + 48 + 80);
    ck_assert_uint_eq(dominator_of(db, shared), 0);
    ASSERT_ROWS(db, "SELECT serial, retained_bytes FROM thread", "1|200;2|16");
}

/* The agent writes a thread with id 0, which is also the id of MAT's boot loader. */
TEST_EACH(locals_of_a_thread_without_an_object_are_roots, 2) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_thread_root(dump, 0, 1, 0);
    dump_thread_root(dump, dump_id(dump), 2, 0);
    uint64_t locals[3];
    for (uint32_t i = 0; i < 3; i++)
        locals[i] = dump_local(dump, dump_byte_array(dump, 8), i + 1);
    AUTO_DB sqlite3 *db = dump_import_with(dump, (struct import_options){.like_mat = _i});
    for (size_t i = 0; i < 3; i++) {
        ck_assert_str_eq(reachability_of(db, locals[i]), "strong");
        ck_assert_uint_eq(query_object(db, locals[i]).dominator_node, NO_NODE);
    }
}

struct plugin {
    uint64_t loader, cls, cache;
};

static struct plugin dump_plugin(struct dump *dump) {
    struct plugin plugin = {.loader = dump_object(dump, "Loader", "parent", 0),
                            .cache = dump_byte_array(dump, 1000)};
    plugin.cls = DUMP_CLASS(dump, "Plugin", .loader = plugin.loader,
                            .statics = {{"CACHE", TYPE_OBJECT, plugin.cache}});
    return plugin;
}

TEST(loader_holds_its_classes_and_they_die_with_it) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    struct plugin live = dump_plugin(dump), dead = dump_plugin(dump);
    dump_root(dump, live.loader);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_uint_eq(dominator_of(db, live.cls), live.loader);
    ck_assert_uint_eq(dominator_of(db, live.cache), live.cls);
    ck_assert_str_eq(reachability_of(db, dead.cache), "unreachable");
    ASSERT_ROWS(db, "SELECT loader_id FROM class WHERE name = 'Plugin'",
                format("%" PRIu64 ";%" PRIu64, live.loader, dead.loader));
}

TEST(one_instance_holds_its_class_and_so_the_loader) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    struct plugin plugin = dump_plugin(dump);
    uint64_t instance = dump_root(dump, dump_instance(dump, plugin.cls, NULL, 0));
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_uint_eq(dominator_of(db, plugin.cls), instance);
    ck_assert_uint_eq(dominator_of(db, plugin.loader), plugin.cls);
}

TEST_EACH(class_holds_signers_domain_and_constants_but_not_for_mat, 2) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t held[] = {dump_byte_array(dump, 1), dump_byte_array(dump, 1),
                       dump_byte_array(dump, 1)};
    DUMP_CLASS(dump, "Signed", .signers = held[0], .domain = held[1], .constant = held[2]);
    AUTO_DB sqlite3 *db = dump_import_with(dump, (struct import_options){.like_mat = _i});
    for (size_t i = 0; i < COUNT_OF(held); i++)
        ck_assert_str_eq(reachability_of(db, held[i]), _i ? "unreachable" : "strong");
}

TEST(mat_counts_weak_references_and_has_no_edge_from_loader_to_class) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    struct plugin plugin = dump_plugin(dump);
    dump_root(dump, dump_object(dump, "Owner", "loader", plugin.loader));
    dump_root(dump, dump_reference(dump, "Weak", plugin.loader));
    AUTO_DB sqlite3 *db = dump_import_with(dump, (struct import_options){.like_mat = true});
    ck_assert_uint_eq(query_object(db, plugin.loader).dominator_node, NO_NODE);
    ck_assert_str_eq(reachability_of(db, plugin.cls), "unreachable");
}

TEST(mat_takes_a_loader_that_is_missing_for_the_boot_loader) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t stray = DUMP_CLASS(dump, "Stray", .loader = dump_id(dump));
    AUTO_DB sqlite3 *db = dump_import_with(dump, (struct import_options){.like_mat = true});
    AUTO_STORE struct store *store = open_store(db);
    uint64_t first = stored_value(store, COLUMN_REFERENCE_START, stored_object(store, stray).node);
    ck_assert_uint_eq(stored_value(store, COLUMN_REFERENCE_SLOT, first + 1), SLOT_LOADER);
    ck_assert_uint_eq(stored_value(store, COLUMN_REFERENCE_TARGET, first + 1),
                      stored_object(store, 0).node);
}
