/* What is stored for later lookups, against the graph that was planted. */
#include "graph.h"

/* Enough for several chunks of every column. */
enum { OBJECTS = 40000 };

struct planted {
    struct graph graph;
    sqlite3 *db;
    struct store *store;
    uint32_t *node_of;   /* by vertex */
    uint32_t *vertex_of; /* by node; 0 for a class object */
};

static struct planted plant(uint64_t seed) {
    struct planted planted = {.graph = graph_random(seed, OBJECTS)};
    AUTO_DUMP struct dump *dump = graph_dump(&planted.graph);
    planted.db = dump_import_with(dump, (struct import_options){.jobs = 2});
    planted.store = open_store(planted.db);
    planted.node_of = NEW_ARRAY(uint32_t, OBJECTS + 1);
    planted.vertex_of = NEW_ARRAY(uint32_t, query_int(planted.db, "SELECT objects FROM heap") + 1);
    for (uint32_t v = 1; v <= OBJECTS; v++) {
        planted.node_of[v] = stored_object(planted.store, planted.graph.vertices[v].id).node;
        planted.vertex_of[planted.node_of[v]] = v;
    }
    return planted;
}

static void planted_free(struct planted *planted) {
    store_close(planted->store);
    sqlite3_close(planted->db);
}
#define AUTO_PLANTED CLEANUP(planted_free)

struct list {
    uint64_t start, end;
};

static struct list list_of(struct store *store, enum column_id starts, uint64_t key) {
    return (struct list){stored_value(store, starts, key), stored_value(store, starts, key + 1)};
}

TEST(references_are_stored_with_their_slots) {
    AUTO_PLANTED struct planted planted = plant(1);
    for (uint32_t v = 1; v <= OBJECTS; v++) {
        struct list list = list_of(planted.store, COLUMN_REFERENCE_START, planted.node_of[v]);
        uint32_t to[GRAPH_SLOTS] = {0};
        for (uint64_t i = list.start; i < list.end; i++) {
            uint64_t slot = stored_value(planted.store, COLUMN_REFERENCE_SLOT, i);
            REQUIRE(slot < GRAPH_SLOTS && !to[slot], "vertex %u has a stray slot", v);
            to[slot] = planted.vertex_of[stored_value(planted.store, COLUMN_REFERENCE_TARGET, i)];
            REQUIRE(to[slot], "vertex %u has a stray reference", v);
        }
        REQUIRE(memcmp(to, planted.graph.vertices[v].to, sizeof to) == 0, "vertex %u differs", v);
    }
}

static bool lists_referrer(const struct planted *planted, uint32_t target, uint32_t holder,
                           uint32_t slot) {
    struct store *store = planted->store;
    struct list referrers = list_of(store, COLUMN_REFERRER_START, planted->node_of[target]);
    struct list references = list_of(store, COLUMN_REFERENCE_START, planted->node_of[holder]);
    for (uint64_t i = referrers.start; i < referrers.end; i++) {
        uint64_t at = stored_value(store, COLUMN_REFERRER, i);
        if (at >= references.start && at < references.end &&
            stored_value(store, COLUMN_REFERENCE_SLOT, at) == slot)
            return true;
    }
    return false;
}

TEST(referrers_are_exactly_the_references_reversed) {
    AUTO_PLANTED struct planted planted = plant(1);
    uint32_t *holders = NEW_ARRAY(uint32_t, OBJECTS + 1);
    for (uint32_t v = 1; v <= OBJECTS; v++) {
        for (uint32_t slot = 0; slot < GRAPH_SLOTS; slot++) {
            uint32_t to = planted.graph.vertices[v].to[slot];
            holders[to]++;
            REQUIRE(!to || lists_referrer(&planted, to, v, slot), "%u lacks referrer %u", to, v);
        }
    }
    for (uint32_t v = 1; v <= OBJECTS; v++) {
        struct list list = list_of(planted.store, COLUMN_REFERRER_START, planted.node_of[v]);
        REQUIRE(list.end - list.start == holders[v], "vertex %u has a stray referrer", v);
    }
}

/* Every node is listed once, under its own value in `keys`. */
static void assert_inverse(const struct planted *planted, enum column_id keys,
                           enum column_id starts, enum column_id items) {
    uint64_t nodes = query_int(planted->db, "SELECT objects + 1 FROM heap");
    bool *seen = NEW_ARRAY(bool, nodes);
    for (uint64_t key = 0, listed = 0; listed < nodes; key++) {
        struct list list = list_of(planted->store, starts, key);
        for (uint64_t i = list.start; i < list.end; i++, listed++) {
            uint64_t node = stored_value(planted->store, items, i);
            REQUIRE(node < nodes && !seen[node] && stored_value(planted->store, keys, node) == key,
                    "node %" PRIu64 " is wrongly listed under %" PRIu64, node, key);
            seen[node] = true;
        }
    }
}

TEST(objects_can_be_listed_by_class_and_by_dominator) {
    AUTO_PLANTED struct planted planted = plant(3);
    assert_inverse(&planted, COLUMN_CLASS, COLUMN_INSTANCE_START, COLUMN_INSTANCE);
    assert_inverse(&planted, COLUMN_DOMINATOR, COLUMN_DOMINATED_START, COLUMN_DOMINATED);
}

TEST(slot_of_an_element_is_its_index_however_large) {
    enum { LENGTH = 200000 };
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t *elements = NEW_ARRAY(uint64_t, LENGTH);
    elements[LENGTH - 1] = dump_byte_array(dump, 1);
    uint64_t array = dump_root(dump, dump_object_array(dump, elements, LENGTH));
    AUTO_DB sqlite3 *db = dump_import(dump);
    AUTO_STORE struct store *store = open_store(db);
    struct list list = list_of(store, COLUMN_REFERENCE_START, stored_object(store, array).node);
    ck_assert_uint_eq(list.end - list.start, 1);
    ck_assert_uint_eq(stored_value(store, COLUMN_REFERENCE_SLOT, list.start), LENGTH - 1);
    ASSERT_ROWS(db, "SELECT field FROM dominator WHERE depth = 1", "[]");
}

TEST(damaged_chunk_is_an_error_and_no_wrong_answer) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    AUTO_DB sqlite3 *db = dump_import(dump);
    query_rows(db, "UPDATE _chunk SET data = substr(data, 1, length(data) - 1)");
    AUTO_STORE struct store *store = open_store(db);
    struct error err = {0};
    ck_assert_uint_eq(store_value(store, COLUMN_ID, 1, &err), 0);
    ASSERT_CONTAINS(err.message, "damaged");
}
