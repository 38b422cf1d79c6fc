#include "objects/values.h"

#include "dump.h"

static struct value field_of(struct dump *dump, uint64_t id, const char *path, char **text) {
    struct error err = {0};
    AUTO_DB sqlite3 *db = dump_import(dump);
    AUTO_OBJECTS struct objects *objects = objects_open(db, NULL, &err);
    REQUIRE_OK(&err);
    struct value value = value_at(objects, node_of(objects, id), path);
    if (text)
        *text = keep(string_of(objects, value.node, 100));
    REQUIRE_OK(&objects->error);
    return value;
}

static const char *text_of(struct dump *dump, uint64_t string) {
    char *text = NULL;
    field_of(dump, dump_object(dump, "Holder", "text", string), "text", &text);
    return text;
}

TEST_EACH(paths_follow_own_and_inherited_fields, 2) {
    AUTO_DUMP struct dump *dump = dump_new(_i ? ID_SIZE_8 : ID_SIZE_4);
    uint64_t base = DUMP_CLASS(dump, "Base", "int size, long stamp");
    uint64_t derived = DUMP_CLASS(dump, "Derived", "next, short size", .super = base);
    uint64_t tail = dump_instance(dump, derived, VALUES(0, 1, 2, 3));
    uint64_t head = dump_instance(dump, derived, VALUES(tail, 4, 5, 6));
    ck_assert_uint_eq(field_of(dump, head, "size", NULL).bits, 4);
    ck_assert_uint_eq(field_of(dump, head, "next.stamp", NULL).bits, 3);
    ck_assert_uint_eq(field_of(dump, head, "next.stamp", NULL).type, TYPE_LONG);
    ck_assert_uint_eq(field_of(dump, head, "next.next.size", NULL).type, 0);
    ck_assert_uint_eq(field_of(dump, head, "size.size", NULL).type, 0);
    ck_assert_uint_eq(field_of(dump, head, "absent", NULL).type, 0);
}

static const struct {
    const char *fields;
    uint64_t second, third;
    uint8_t type;
    uint32_t length;
    const char *data, *text;
} strings[] = {
    {"value, int offset, int count", 1, 2, TYPE_CHAR, 4, "\0a\0b\0c\0d", "bc"}, /* JDK 6, Dalvik */
    {"value, int hash, int hash32", 1, 1, TYPE_CHAR, 2, "\0a\x65\xE5", "a日"},  /* JDK 7, 8 */
    {"value, byte coder, int hash", 0, 1, TYPE_BYTE, 2, "a\xE9", "aé"},         /* JDK 9 on */
    {"value, byte coder, int hash", 1, 1, TYPE_BYTE, 4, "a\0\xE5\x65", "a日"},
    {"value, int count, int hash", 2, 1, TYPE_BYTE, 2, "ab", "ab"}, /* ART */
};

TEST_EACH(strings_of_every_generation_are_decoded, COUNT_OF(strings)) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t cls = DUMP_CLASS(dump, "java/lang/String", strings[_i].fields);
    uint64_t value = dump_array(dump, strings[_i].type, strings[_i].length, strings[_i].data);
    uint64_t string =
        dump_instance(dump, cls, VALUES(value, strings[_i].second, strings[_i].third));
    ck_assert_str_eq(text_of(dump, string), strings[_i].text);
}

TEST(utf16_follows_the_byte_order_of_the_machine_that_dumped) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    DUMP_CLASS(dump, "jdk/internal/misc/UnsafeConstants",
               .statics = {{"BIG_ENDIAN", TYPE_BOOLEAN, 1}});
    uint64_t cls = DUMP_CLASS(dump, "java/lang/String", "value, byte coder");
    uint64_t value = dump_array(dump, TYPE_BYTE, 2, "\x65\xE5");
    ck_assert_str_eq(text_of(dump, dump_instance(dump, cls, VALUES(value, 1))), "日");
}
