/* The import keeps most values in a byte or two. These are the ones that need more. */
#include "dump.h"
#include "questions.h"

/* A text dump whose one root is the object 1. */
static FILE *start_heap(struct capture *text) {
    FILE *out = capture_start(text);
    fputs("JAVA PROFILE 1.0.1, created Mon Jan  1 00:00:00 2024\n\n--------\n\n"
          "HEAP DUMP BEGIN (0 objects, 0 bytes)\nROOT 1 (kind=<unknown>)\n",
          out);
    return out;
}

TEST(retained_sizes_pass_32_gibibytes) {
    enum { LINKS = 40 };
    struct capture text;
    FILE *out = start_heap(&text);
    fputs("CLS 999 (name=Link, trace=0)\n", out);
    for (int i = 1; i <= LINKS; i++)
        fprintf(out, "OBJ %x (sz=2000000000, trace=0, class=Link@999)\n\tnext\t%x\n", i,
                i % LINKS + 1);
    fputs("HEAP DUMP END\n", out);

    AUTO_DB sqlite3 *db = import_text(capture_end(&text));

    for (uint64_t i = 1; i <= LINKS; i++)
        ck_assert_uint_eq(retained_bytes(db, i), (LINKS + 1 - i) * 2000000000);
    ASSERT_ROWS(db, "SELECT bytes, retained_bytes FROM class WHERE name = 'Link'",
                "80000000000|80000000000");
}

TEST(fields_beyond_the_255th_keep_their_names) {
    enum { FIELDS = 300 };
    struct capture text;
    FILE *out = start_heap(&text);
    fputs("CLS 9991 (name=Wide, trace=0)\nCLS 9992 (name=Part, trace=0)\n"
          "OBJ 1 (sz=1216, trace=0, class=Wide@9991)\n",
          out);
    for (int i = 0; i < FIELDS; i++)
        fprintf(out, "\tf%d\t%x\n", i, 0x1000 + i);
    for (int i = 0; i < FIELDS; i++) /* every other one is a join, by holding itself */
        fprintf(out, "OBJ %x (sz=%d, trace=0, class=Part@9992)\n\tself\t%x\n", 0x1000 + i,
                8 * (i + 2), i % 2 ? 0x1000 + i : 0);
    fputs("HEAP DUMP END\n", out);

    AUTO_DB sqlite3 *db = import_text(capture_end(&text));

    ck_assert_int_eq(
        query_int(db, "SELECT count(*) FROM dominator WHERE field = 'f' || (id - 4096)"), FIELDS);
}

/* Past the array, references start more than 16 bits from their block's, and so does its length. */
TEST(objects_after_a_long_array_keep_their_references) {
    enum { LENGTH = 70000, AFTER = 2500 };
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t *elements = NEW_ARRAY(uint64_t, LENGTH), shared = dump_byte_array(dump, 600000);
    for (size_t i = 0; i < LENGTH; i++)
        elements[i] = shared;
    uint64_t array = dump_object_array(dump, elements, LENGTH), last = array;
    for (int i = 0; i < AFTER; i++)
        last = dump_object(dump, "Link", "next", last);
    dump_root(dump, last);

    AUTO_DB sqlite3 *db = dump_import(dump);

    ck_assert_uint_eq(retained_bytes(db, array), 16 + 4 * LENGTH + 16 + 600000);
    ck_assert_uint_eq(retained_bytes(db, last), retained_bytes(db, array) + 16 * (uint64_t)AFTER);
}
