/* testdata/samples/shop.map on the sample that was built for it. */
#include "exercise.h"
#include "render.h"
#include "tools.h"

static sqlite3 *try_mapping(struct sample_file dump, struct sample_file mapping,
                            struct error *err) {
    AUTO_MEMORY_FILE struct memory_file file = memory_file_new(mapping.bytes, mapping.count);
    return import_bytes(dump.bytes, dump.count, (struct import_options){.mapping = file.path},
                        false, err);
}

static sqlite3 *import_mapped(struct sample_file dump, struct sample_file mapping) {
    struct error err = {0};
    sqlite3 *db = try_mapping(dump, mapping, &err);
    REQUIRE_OK(&err);
    return db;
}

static sqlite3 *import_shop(void) {
    return import_mapped(sample_named("obfuscated"), sample_named("shop.map"));
}

TEST(classes_arrays_and_fields) {
    AUTO_DB sqlite3 *db = import_shop();
    ASSERT_ROWS(db, "SELECT name FROM class WHERE objects ORDER BY 1",
                "com.shop.Cart;com.shop.Item;com.shop.Item[];java.lang.Class");
    ASSERT_ROWS(db, "SELECT name, type FROM field ORDER BY 1",
                "EMPTY|object;count|int;items|object;name|object");
    ASSERT_CONTAINS(REPORT_ROWS(db, "field class", "dominators"), "items|com.shop.Item[]");
}

static const char *const stacks[] = {
    "com.shop.Cart.total(Basket.kt:21)",
    ("com.shop.Item.price(Item.java:42);com.shop.Cart.sum(Basket.kt:30);"
     "com.shop.Cart.total(Basket.kt:24)"),
    "com.shop.Cart.add(Basket.kt)",        /* by its descriptor */
    "com.shop.Cart.add|remove(Basket.kt)", /* it has none */
    "com.shop.Cart.clear(Basket.kt:72)",
    "com.shop.Cart.kept(Basket.kt:9)",
};

TEST_EACH(methods_and_lines, COUNT_OF(stacks)) {
    AUTO_DB sqlite3 *db = import_shop();
    ASSERT_ROWS(db, format("SELECT text FROM stack WHERE trace_serial = %d", _i + 1), stacks[_i]);
}

TEST(samples_follow_inlined_methods) {
    AUTO_DB sqlite3 *db = import_shop();
    ck_assert_str_eq(REPORT_ROWS(db, "method self total", "methods"),
                     "com.shop.Item.price|4|4;com.shop.Cart.total|3|7;com.shop.Cart.sum|0|4");
    ASSERT_ROWS(db, "SELECT signature FROM method WHERE name = 'add'", "(Lcom/shop/Item;)V");
}

TEST(text_profile_and_a_mapping_with_crlf) {
    AUTO_DB sqlite3 *db = import_mapped(
        sample_of_text("TRACE 1:\n\ta.c.a(SourceFile:3)\n"
                       "MONITOR DUMP BEGIN\nMONITOR La/b;\nowner: thread 1\nMONITOR DUMP END\n"
                       "MONITOR TIME BEGIN (total = 1 ms)\n1 100.00% 100.00% 1 1 a.a (Java)\n"
                       "MONITOR TIME END\nSITES BEGIN (ordered by live bytes)\n"
                       "1 100.00% 100.00% 24 1 24 1 1 a.b[]\nSITES END\n"),
        replaced(sample_named("shop.map"), "\n", "\r\n"));
    ASSERT_ROWS(db, "SELECT text FROM stack", "com.shop.Item$Tag.print(Item.java:3)");
    ASSERT_ROWS(db, "SELECT class_name FROM site", "com.shop.Item[]");
    ASSERT_ROWS(db, "SELECT class_name FROM monitor", "com.shop.Cart");
    ASSERT_ROWS(db, "SELECT class_name FROM thread_monitor", "com.shop.Item");
}

TEST(sites_and_monitors_of_our_agent) {
    AUTO_DB sqlite3 *db =
        import_mapped(replaced(sample_named("ours.txt"), "[B", "[Lcom/shop/Cart%3B"),
                      sample_of_text("real.Basket -> com.shop.Cart:\n"));
    ASSERT_ROWS(db, "SELECT class_name FROM site", "real.Basket[]");
    ASSERT_ROWS(db, "SELECT class_name FROM monitor", "real.Basket");
}

static const char *const wrong[][2] = {
    {"", "has no line like"},
    {"com.shop.Cart -> a.a:\n    int count\n", "line 2 is not"},
    {"com.shop.Cart -> a.a:\n    void add(int -> a\n", "line 2 is not"},
    {"com.shop.Cart -> x.y:\n", "of the same build"},
};

TEST_EACH(wrong_mapping_is_refused, COUNT_OF(wrong)) {
    struct error err = {0};
    ck_assert_ptr_null(try_mapping(sample_named("obfuscated"), sample_of_text(wrong[_i][0]), &err));
    ck_assert_int_eq(err.kind, ERROR_INPUT);
    ASSERT_CONTAINS(err.message, wrong[_i][1]);
}
