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

#define R8(rest) "# {\"id\":\"com.android.tools.r8." rest "}\n"
// clang-format off
static const char r8_mapping[] =
    R8("mapping\",\"version\":\"2.2\"")
    "shop.Cart$$ExternalSyntheticOutline0 -> o:\n"
    "# {\"id\":\"sourceFile\",\"fileName\":\"R8$$SyntheticClass\"}\n"
    R8("synthesized\"")
    "    1:2:int m():0:1 -> m\n"
    R8("outline\"")
    "    3:3:int m():2:2 -> m\n"
    "shop.Cart$$ExternalSyntheticLambda0 -> l:\n"
    "# {\"id\":\"sourceFile\",\"fileName\":\"R8$$SyntheticClass\"}\n"
    R8("synthesized\"")
    "    1:1:void shop.Cart.lambda$pay$0():30:30 -> run\n"
    "    1:1:void run():0 -> run\n"
    R8("synthesized\"")
    "    2:2:void run():0:0 -> run\n"
    "shop.Cart -> c:\n"
    "# {\"id\":\"sourceFile\",\"fileName\":\"Cart.kt\"}\n"
    "    shop.Size size -> f\n"
    R8("residualsignature\",\"signature\":\"I\"")
    "    8:8:int total():71:71 -> t\n"
    "    9:9:int shop.Tax.rate():5:5 -> t\n"
    "    9:9:int total():72 -> t\n"
    "    20:20:int total():0:0 -> t\n"
    R8("outlineCallsite\",\"positions\":{\"1\":8,\"2\":9,\"3\":8},\"outline\":\"Lo;m()I\"")
    "    1:1:void access$0():0:0 -> b\n"
    "# {'id':'com.android.tools.r8.synthesized'}\n"
    "    2:2:void access$0():0:0 -> b\n"
    "    1:1:void put(long):40:40 -> p\n"
    "    0:65535:void only():33:33 -> s\n"
    "    1:1:void resize(shop.Size):50:50 -> p\n"
    R8("residualsignature\",\"signature\":\"(I)V\"")
    "    2:2:void resize(shop.Size):51:51 -> p\n";
// clang-format on

static const char *const r8_stacks[][2] = {
    {"o.m(S:1)\nc.t(S:20)", "shop.Cart.total(Cart.kt:71)"},
    {"o.m(S:2)\nc.t(S:20)", "shop.Tax.rate(Tax.java:5);shop.Cart.total(Cart.kt:72)"},
    {"x.Y.z(Y.java:4)\no.m(S:3)\nc.t(S:20)", "x.Y.z(Y.java:4);shop.Cart.total(Cart.kt:71)"},
    {"c.t(S:8)\nc.b(S:2)\nl.run(S:2)\nl.run(S:1)",
     "shop.Cart.total(Cart.kt:71);shop.Cart.lambda$pay$0(Cart.kt:30)"},
    {"l.run(S:2)", "shop.Cart$$ExternalSyntheticLambda0.run(Cart.kt)"}, /* all that there is */
    {"c.s(S:Unknown line)", "shop.Cart.only(Cart.kt:33)"},
};

static sqlite3 *import_stack(const char *frames, struct sample_file mapping) {
    return import_mapped(sample_of_text(format("TRACE 1:\n%s\nCPU SAMPLES BEGIN (total = 1)\n"
                                               "1 100.00%% 100.00%% 1 1 a.a\nCPU SAMPLES END\n",
                                               frames)),
                         mapping);
}

TEST_EACH(outlines_and_synthesized_frames, COUNT_OF(r8_stacks)) {
    AUTO_DB sqlite3 *db = import_stack(r8_stacks[_i][0], sample_of_text(r8_mapping));
    ASSERT_ROWS(db, "SELECT text FROM stack", r8_stacks[_i][1]);
}

TEST(comments_newer_than_the_stated_version_mean_nothing) {
    AUTO_DB sqlite3 *db =
        import_stack("c.t(S:8)\nc.b(S:2)", replaced(sample_of_text(r8_mapping), "2.2", "0.0"));
    ASSERT_ROWS(db, "SELECT count(*) FROM stack", "2");
}

/* Trace 900 of thread 1 has a frame of class `cls` for each name and line. */
static void dump_frames(struct dump *dump, uint64_t cls, const char *names, const uint64_t *lines,
                        size_t count) {
    ck_assert_uint_eq(count, 4);
    for (size_t i = 0; i < count; i++)
        dump_record(dump, TAG_FRAME, "iiii44",
                    VALUES(900 + i, dump_utf8(dump, format("%c", names[i])),
                           dump_utf8(dump, "(I)V"), 0, dump_class_serial(dump, cls), lines[i]));
    dump_record(dump, TAG_TRACE, "444iiii", VALUES(900, 1, 4, 900, 901, 902, 903));
    dump_thread_root(dump, dump_instance(dump, cls, NULL, 0), 1, 900);
}

static sqlite3 *import_r8(struct dump *dump) {
    const byte_vec *bytes = dump_bytes(dump);
    return import_mapped((struct sample_file){bytes->items, bytes->count},
                         sample_of_text(r8_mapping));
}

TEST(residual_signatures_tell_members_apart) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_frames(dump, DUMP_CLASS(dump, "c", "int f"), "pppp", VALUES(1, 2, 0, 1));
    AUTO_DB sqlite3 *db = import_r8(dump);
    ASSERT_ROWS(
        db, "SELECT text FROM stack WHERE depth < 3",
        "shop.Cart.resize(Cart.kt:50);shop.Cart.resize(Cart.kt:51);shop.Cart.resize(Cart.kt)");
    ASSERT_ROWS(db, "SELECT signature FROM method", "(Lshop/Size;)V");
    ASSERT_ROWS(db, "SELECT name FROM field", "size");
}

TEST(locals_stay_with_their_frames) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_frames(dump, DUMP_CLASS(dump, "c"), "bbts", VALUES(1, 2, 9, 1));
    dump_sub_record(dump, SUB_ROOT_JAVA_FRAME, "i44", VALUES(dump_byte_array(dump, 1), 1, 3));
    AUTO_DB sqlite3 *db = import_r8(dump);
    ASSERT_ROWS(db, "SELECT text FROM stack, root WHERE depth = frame_depth",
                "shop.Cart.only(Cart.kt:33)");
}

TEST(overlong_line_is_named) {
    struct error err = {0};
    ck_assert_ptr_null(try_mapping(sample_named("obfuscated"),
                                   sample_of_text(format("a -> b:\n# %02000000d\n", 0)), &err));
    ASSERT_CONTAINS(err.message, "line 2 is longer than 1 MiB");
}
