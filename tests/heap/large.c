/* Above BIG_DROP_ITEMS, the import works in steps and gives back memory behind itself. */
#include "dump.h"
#include "test.h"

enum { LINKS = BIG_DROP_ITEMS + 600000, LINK_BYTES = 24 };
static const uint64_t FIRST_ID = 0x40000000, FAR_ID = 0x7000000000, MISSING_ID = 0x30000000;

static uint64_t link_id(uint64_t i) {
    return FIRST_ID + i * LINK_BYTES;
}

static void add_link(struct dump *dump, uint64_t id, uint64_t cls, uint64_t next, uint64_t other) {
    dump_sub_record(dump, SUB_INSTANCE, "i4i4ii", VALUES(id, 0, cls, 16, next, other));
}

/* A chain in which each link also holds the one after next, so that the first dominates them all.
 * Two references near the end dangle, and the last link lies far from the others. */
static struct dump *braid(bool has_repeat) {
    struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t cls = DUMP_CLASS(dump, "Link", "next, other");
    dump_root(dump, link_id(0));
    for (uint64_t i = 0; i < LINKS - 2; i++)
        add_link(dump, link_id(i), cls, link_id(i + 1), link_id(i + 2));
    add_link(dump, link_id(LINKS - 2), cls, link_id(LINKS - 1), MISSING_ID);
    add_link(dump, link_id(LINKS - 1), cls, FAR_ID, MISSING_ID + LINK_BYTES);
    add_link(dump, FAR_ID, cls, 0, 0);
    if (has_repeat)
        add_link(dump, link_id(LINKS - 9), cls, 0, 0);
    return dump;
}

TEST_EACH(large_heap_keeps_its_answers, 2) {
    bool has_repeat = _i;
    AUTO_DUMP struct dump *dump = braid(has_repeat);
    const byte_vec *file = dump_bytes(dump);
    struct error err = {0};

    AUTO_DB sqlite3 *db = import_bytes(file->items, file->count,
                                       (struct import_options){.jobs = _i ? 8 : 1}, false, &err);

    REQUIRE(db, "%s", err.message);
    ASSERT_ROWS(db, "SELECT objects, retained_bytes FROM class WHERE name = 'Link'",
                format("%d|%d", LINKS + 1, (LINKS + 1) * LINK_BYTES));
    for (uint64_t i = 1; i < LINKS - 1; i += 99991)
        ck_assert_uint_eq(dominator_of(db, link_id(i)), link_id(0));
    ck_assert_uint_eq(dominator_of(db, FAR_ID), link_id(LINKS - 1));
    ASSERT_ROWS(db,
                "SELECT count, instr(message, '0x30000000 ') > 0 FROM finding"
                " WHERE code = 'dangling-reference'",
                "2|1");
    ASSERT_ROWS(db, "SELECT count FROM finding WHERE code = 'duplicate-id'", has_repeat ? "1" : "");
}
