/* Shallow sizes. Each expected number is worked out by hand from the layout's header, reference
 * width and first array element, and rounded up to the alignment. */
#include "dump.h"

enum { EMPTY, AN_INT, TWO_REFERENCES, MIXED, BYTES_0, BYTES_4, INTS_3, LONGS_2, OBJECTS_3, SHAPES };

static const struct known_layout {
    const char *option;
    unsigned id_size, header, reference, array_base;
    unsigned bytes[SHAPES];
} layouts[] = {
    {"32-bit", 4, 8, 4, 12, {8, 16, 16, 24, 16, 16, 24, 32, 24}},
    {"compressed", 8, 12, 4, 16, {16, 16, 24, 32, 16, 24, 32, 32, 32}},
    {"uncompressed", 8, 16, 8, 24, {16, 24, 32, 40, 24, 32, 40, 40, 48}},
    {"no-compressed-oops", 8, 12, 8, 16, {16, 16, 32, 32, 16, 24, 32, 32, 40}},
    {"no-compressed-classes", 8, 16, 4, 24, {16, 24, 24, 32, 24, 32, 40, 40, 40}},
    {"no-compressed-classes,array=20", 8, 16, 4, 20, {16, 24, 24, 32, 24, 24, 32, 40, 32}},
    {"compact", 8, 8, 4, 12, {8, 16, 16, 24, 16, 16, 24, 32, 24}},
    {"compact-no-compressed-oops", 8, 8, 8, 12, {8, 16, 24, 32, 16, 16, 24, 32, 40}},
};

static const struct shape {
    const char *class_name, *fields;
    uint8_t element_type;
    uint32_t length;
} shapes[SHAPES] = {
    [EMPTY] = {"Empty"},
    [AN_INT] = {"Counter", "int count"},
    [TWO_REFERENCES] = {"Pair", "left, right"},
    [MIXED] = {"Mixed", "long stamp, byte flag, next"},
    [BYTES_0] = {.element_type = TYPE_BYTE, 0},
    [BYTES_4] = {.element_type = TYPE_BYTE, 4},
    [INTS_3] = {.element_type = TYPE_INT, 3},
    [LONGS_2] = {.element_type = TYPE_LONG, 2},
    [OBJECTS_3] = {.element_type = TYPE_OBJECT, 3},
};

static uint64_t dump_shape(struct dump *dump, const struct shape *shape) {
    if (shape->class_name)
        return dump_instance(dump, dump_class_named(dump, shape->class_name, shape->fields), NULL,
                             0);
    if (shape->element_type == TYPE_OBJECT)
        return dump_object_array(dump, NEW_ARRAY(uint64_t, shape->length), shape->length);
    return dump_array(dump, shape->element_type, shape->length, NULL);
}

static void dump_shapes(struct dump *dump, uint64_t ids[SHAPES]) {
    for (size_t i = 0; i < SHAPES; i++)
        ids[i] = dump_shape(dump, &shapes[i]);
}

/* JDK 25 has widened the offsets to long. */
static void dump_constants(struct dump *dump, const char *unsafe,
                           const struct known_layout *layout) {
    uint8_t type = layout->header == 8 ? TYPE_LONG : TYPE_INT;
    DUMP_CLASS(dump, unsafe,
               .statics = {{"ARRAY_BYTE_BASE_OFFSET", type, layout->array_base},
                           {"ARRAY_OBJECT_INDEX_SCALE", TYPE_INT, layout->reference}});
}

static void assert_layout(sqlite3 *db, const struct known_layout *layout, const char *basis,
                          const uint64_t ids[SHAPES]) {
    ASSERT_ROWS(
        db, "SELECT layout_basis, header_bytes, reference_bytes, array_base_bytes FROM heap",
        format("%s|%u|%u|%u", basis, layout->header, layout->reference, layout->array_base));
    for (size_t i = 0; i < SHAPES; i++)
        ck_assert_msg(shallow_bytes(db, ids[i]) == layout->bytes[i], "%s: shape %zu takes %" PRIu64,
                      layout->option, i, shallow_bytes(db, ids[i]));
}

TEST_EACH(layout_is_read_from_the_constants_of_unsafe, 2 * COUNT_OF(layouts)) {
    const struct known_layout *layout = &layouts[_i / 2];
    AUTO_DUMP struct dump *dump = dump_new(layout->id_size);
    uint64_t ids[SHAPES];
    dump_constants(dump, _i % 2 ? "sun/misc/Unsafe" : "jdk/internal/misc/Unsafe", layout);
    dump_shapes(dump, ids);
    AUTO_DB sqlite3 *db = dump_import(dump);
    assert_layout(db, layout, "constants", ids);
}

TEST_EACH(layout_is_otherwise_inferred_from_addresses, COUNT_OF(layouts)) {
    AUTO_DUMP struct dump *dump = dump_new(layouts[_i].id_size);
    uint64_t ids[SHAPES], address = 0x8000000;
    for (size_t i = 0; i < 20 * SHAPES; i++) {
        ids[i % SHAPES] = dump_shape(dump_at(dump, address), &shapes[i % SHAPES]);
        address += layouts[_i].bytes[i % SHAPES] + (i % 13 ? 0 : 48); /* with some holes */
    }
    AUTO_DB sqlite3 *db = dump_import(dump);
    assert_layout(db, &layouts[_i], "addresses", ids);
}

TEST_EACH(option_overrides_what_the_dump_says, COUNT_OF(layouts)) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    uint64_t ids[SHAPES];
    dump_constants(dump, "sun/misc/Unsafe", &layouts[2]);
    dump_shapes(dump, ids);
    AUTO_DB sqlite3 *db =
        dump_import_with(dump, (struct import_options){.layout = layouts[_i].option});
    assert_layout(db, &layouts[_i], "option", ids);
}

TEST_EACH(layout_without_evidence_is_the_usual_one_and_says_so, 2) {
    AUTO_DUMP struct dump *dump = dump_new(layouts[_i].id_size);
    uint64_t ids[SHAPES];
    dump_shapes(dump, ids);
    AUTO_DB sqlite3 *db = dump_import(dump);
    assert_layout(db, &layouts[_i], "assumed", ids);
}

TEST(agent_has_short_ids_that_are_no_addresses_on_a_64_bit_jvm) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_4);
    uint64_t ids[SHAPES];
    dump->next_id = 0x50000001;
    dump->id_step = 1;
    dump_constants(dump, "sun.misc.Unsafe", &layouts[2]);
    dump_shapes(dump, ids);
    AUTO_DB sqlite3 *db = dump_import(dump);
    assert_layout(db, &layouts[2], "constants", ids);
}

TEST(alignment_comes_from_the_ids) {
    AUTO_DUMP struct dump *dump = dump_new_empty("1.0.2", ID_SIZE_8);
    uint64_t ids[SHAPES];
    dump->id_step = 4096 + 16;
    dump_constants(dump, "jdk/internal/misc/Unsafe", &layouts[1]);
    dump_shapes(dump, ids);
    AUTO_DB sqlite3 *db = dump_import(dump);
    struct known_layout aligned = {"align=16", 8, 12, 4, 16, {16, 16, 32, 32, 16, 32, 32, 32, 32}};
    assert_layout(db, &aligned, "constants", ids);
}

TEST_EACH(only_newer_jvms_fill_the_holes_of_a_superclass, 2) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_constants(dump, _i ? "jdk/internal/misc/Unsafe" : "sun/misc/Unsafe", &layouts[1]);
    if (_i)
        DUMP_CLASS(dump, "jdk/internal/loader/NativeLibraries"); /* since JDK 15 */
    uint64_t parent = DUMP_CLASS(dump, "Parent", "long stamp");
    uint64_t child =
        dump_instance(dump, DUMP_CLASS(dump, "Child", "int count", .super = parent), NULL, 0);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_uint_eq(shallow_bytes(db, child), _i ? 24 : 32);
}

TEST(contended_padding_shows_in_the_smallest_gap) {
    AUTO_DUMP struct dump *dump = dump_new(ID_SIZE_8);
    dump_constants(dump, "jdk/internal/misc/Unsafe", &layouts[1]);
    uint64_t thread = DUMP_CLASS(dump, "java/lang/Thread", "name, long threadLocalRandomSeed");
    uint64_t before_hole = dump_instance(dump_at(dump, 0x8000000), thread, NULL, 0);
    dump_instance(dump_at(dump, before_hole + 1000), thread, NULL, 0);
    dump_byte_array(dump_at(dump, before_hole + 1000 + 288), 0);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_uint_eq(shallow_bytes(db, before_hole), 288);
}

TEST(dalvik_adds_a_word_to_the_recorded_size) {
    AUTO_DUMP struct dump *dump = dump_new_empty("1.0.3", ID_SIZE_4);
    DUMP_CLASS(dump, "java.lang.Object", .instance_size = 8);
    uint64_t pair = DUMP_CLASS(dump, "Pair", "left, right", .instance_size = 16);
    uint64_t instance = dump_instance(dump, pair, NULL, 0), array = dump_byte_array(dump, 4);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_uint_eq(shallow_bytes(db, instance), 24);
    ck_assert_uint_eq(shallow_bytes(db, array), 24);
}

TEST(art_charges_no_header_for_the_characters_inside_a_string) {
    AUTO_DUMP struct dump *dump = dump_new_empty("1.0.3", ID_SIZE_4);
    DUMP_CLASS(dump, "java.lang.Object", "shadow$_klass_, int shadow$_monitor_",
               .instance_size = 8);
    uint64_t cls = DUMP_CLASS(dump, "java.lang.String", "value, int count", .instance_size = 16);
    uint64_t string = dump_root(dump, dump_id(dump));
    dump_instance(dump_at(dump, string), cls, VALUES(string + 16, 24));
    dump_byte_array(dump_at(dump, string + 16), 24);
    uint64_t array = dump_byte_array(dump, 4);
    AUTO_DB sqlite3 *db = dump_import(dump);
    ck_assert_uint_eq(retained_bytes(db, string), 16 + 24);
    ck_assert_uint_eq(shallow_bytes(db, array), 12 + 4);
}

TEST_EACH(quick_import_sums_arrays_of_any_length_exactly, COUNT_OF(layouts)) {
    AUTO_DUMP struct dump *dump = dump_new(layouts[_i].id_size);
    dump_constants(dump, "jdk/internal/misc/Unsafe", &layouts[_i]);
    uint64_t seed = _i, expected = 0;
    for (int i = 0; i < 300; i++) {
        uint32_t length = random_below(&seed, 1500);
        dump_array(dump, TYPE_CHAR, length, NULL);
        expected += (layouts[_i].array_base + 2 * length + 7) / 8 * 8;
    }
    const byte_vec *file = dump_bytes(dump);
    struct error err = {0};
    AUTO_DB sqlite3 *db =
        import_bytes(file->items, file->count, (struct import_options){0}, true, &err);
    REQUIRE_OK(&err);
    ASSERT_ROWS(db, "SELECT objects, bytes, retained_bytes FROM class WHERE name = 'char[]'",
                format("300|%" PRIu64 "|NULL", expected));
}
