/* --paths of a class, as text. */
#include "dump.h"
#include "render.h"

static uint64_t dump_session(struct dump *dump) {
    return dump_object(dump, "app/Session", "int number", 0); /* 16 bytes */
}

/* Three sessions behind lambdas of three classes, one in a field, and one that is garbage. */
static sqlite3 *import_shop(void) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t lambdas[3];
    for (int i = 0; i < 3; i++)
        lambdas[i] = dump_object(dump, format("app/Shop$$Lambda$%d+0x7f%d", i, i), "arg$1",
                                 dump_session(dump));
    uint64_t listeners = dump_object_array(dump, lambdas, 3), current = dump_session(dump);
    uint64_t cls = DUMP_CLASS(dump, "app/Shop", "current, listeners");
    dump_root(dump, dump_instance(dump, cls, VALUES(current, listeners)));
    dump_session(dump);
    return dump_import(dump);
}

TEST(shared_steps_are_printed_once_and_generated_names_fold) {
    AUTO_DB sqlite3 *db = import_shop();
    ck_assert_str_eq(
        RENDER(db, "paths", .argument = "app.Session"),
        "Strength     References  Retained  Path\n"
        "strong                4      64 B  root (unknown) → app.Shop\n"
        "                      3      48 B  ├ app.Shop.listeners → java.lang.Object[]\n"
        "                                   │ […] → app.Shop$$Lambda\n"
        "                                   │ app.Shop$$Lambda.arg$1 → app.Session\n"
        "                      1      16 B  └ app.Shop.current → app.Session\n"
        "unreachable           1            (nothing holds them)\n"
        "Cutting every strong path frees 64 B.\n");
    ck_assert_str_eq(REPORT_ROWS(db, "references", "paths", .argument = "app.Session"),
                     "1;1;1;1;1");
}

TEST(a_page_counts_paths_and_a_branch_counts_those_left_out) {
    AUTO_DB sqlite3 *db = import_shop();
    const char *page = RENDER(db, "paths", .argument = "app.Session", .top = 1, .offset = 1);
    ASSERT_CONTAINS(page, "4      64 B  root (unknown) → app.Shop\n"
                          "         1      16 B  └ app.Shop.current → app.Session\n"
                          "… 2 other rows\n");
}

/* A path for each class behind one long chain: the rows times the chain would be 2 * 10^8 steps. */
TEST(many_paths_through_a_long_chain_take_no_longer_than_the_chain) {
    enum { LINKS = 100000, CLASSES = 2000 };
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t holders[CLASSES], link = DUMP_CLASS(dump, "app/Link", "next");
    for (int i = 0; i < CLASSES; i++)
        holders[i] = dump_object(dump, format("app/Holder%d", i), "session", dump_session(dump));
    uint64_t list = dump_object_array(dump, holders, CLASSES);
    for (int i = 0; i < LINKS; i++)
        list = dump_instance(dump, link, VALUES(list));
    dump_root(dump, list);
    AUTO_DB sqlite3 *db = dump_import(dump);
    const char *text = RENDER(db, "paths", .argument = "app.Session");
    ASSERT_CONTAINS(text, "app.Link.next → app.Link (a chain)\n");
    ASSERT_CONTAINS(text, "app.Holder1999.session → app.Session\n");
}
