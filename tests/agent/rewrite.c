/* The rewriter on class files of one method. tests/e2e/jvm_rewrite.sh has what needs a JVM. */
#include "agent/rewrite/method.h"
#include "test.h"

enum { NOP = 0, ACONST_NULL = 1, ICONST_0 = 3, ASTORE_0 = 75, POP = 87, T_INT = 10 };
enum { FULL = 255, TOP = 0, INTEGER = 1, LONG = 4, THIS = 6, OBJECT = 7, UNINITIALIZED = 8 };

/* The constants of every sample. */
enum { NAME = 1, CLASS, BASE_NAME, BASE, INIT, VOID, INIT_VOID, OWN_INIT, BASE_INIT };
enum { METHOD_NAME = BASE_INIT + 1, DESCRIPTOR, CODE, ATTRIBUTE, CONSTANTS };

struct bytes {
    const uint8_t *bytes;
    size_t size;
};

#define BYTES(...) ((struct bytes){(uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})})
#define U16(value) (uint8_t)((value) >> 8), (uint8_t)(value)
#define NEW_ARRAY_AND_POP ICONST_0, OP_NEWARRAY, T_INT, POP
#define SUPER OP_ALOAD_0, OP_INVOKESPECIAL, U16(BASE_INIT)

/* What is zero gets an ordinary value. */
struct sample {
    const char *class_name, *base, *name, *descriptor, *attribute_name;
    unsigned version, max_stack, max_locals, more_constants;
    struct bytes code, handlers, attribute;
};

static struct {
    const char *why;
    uint32_t this_offset;
    int32_t number;
} seen;

static int32_t method_number(void *context UNUSED, const struct rewrite_method *method UNUSED) {
    return seen.number;
}

static int32_t class_number(void *context UNUSED, struct class_text name) {
    return (int32_t)name.size;
}

static void calls_this(void *context UNUSED, const struct rewrite_method *method UNUSED,
                       uint32_t offset) {
    seen.this_offset = offset;
}

static void left_alone(void *context UNUSED, const struct rewrite_method *method UNUSED,
                       const char *why) {
    seen.why = why;
}

#define CALLBACKS .context = NULL, method_number, class_number, calls_this, left_alone
static const struct rewrite_plan ALL = {true, true, true, CALLBACKS};
static const struct rewrite_plan ALLOCATIONS = {false, true, false, CALLBACKS};
static const struct rewrite_plan CONSTRUCTORS = {false, false, true, CALLBACKS};

static void put(struct buffer *out, struct bytes bytes) {
    put_bytes(out, bytes.bytes, bytes.size);
}

static struct bytes finish(struct buffer *out) {
    return (struct bytes){keep(out->bytes), out->size};
}

static struct bytes repeat(struct bytes head, struct bytes part, unsigned count,
                           struct bytes tail) {
    struct buffer out = {0};
    put(&out, head);
    while (count--)
        put(&out, part);
    put(&out, tail);
    return finish(&out);
}

static void put_text(struct buffer *out, const char *text, const char *otherwise) {
    text = text ? text : otherwise;
    put(out, BYTES(CONSTANT_UTF8, U16(strlen(text))));
    put_bytes(out, text, strlen(text));
}

static void put_constants(struct buffer *out, const struct sample *sample) {
    put_u16(out, CONSTANTS + sample->more_constants);
    put_text(out, sample->class_name, "Sample");
    put(out, BYTES(CONSTANT_CLASS, U16(NAME)));
    put_text(out, sample->base, "Base");
    put(out, BYTES(CONSTANT_CLASS, U16(BASE_NAME)));
    put_text(out, NULL, "<init>");
    put_text(out, NULL, "()V");
    put(out, BYTES(CONSTANT_NAME_AND_TYPE, U16(INIT), U16(VOID)));
    put(out, BYTES(CONSTANT_METHOD, U16(CLASS), U16(INIT_VOID)));
    put(out, BYTES(CONSTANT_METHOD, U16(BASE), U16(INIT_VOID)));
    put_text(out, sample->name, "run");
    put_text(out, sample->descriptor, "()V");
    put_text(out, NULL, "Code");
    put_text(out, sample->attribute_name, "StackMapTable");
    for (unsigned i = 0; i < sample->more_constants; i++)
        put_text(out, NULL, "");
}

static void put_code(struct buffer *out, const struct sample *sample) {
    size_t begin = begin_attribute(out, CODE);
    put_u16(out, sample->max_stack ? sample->max_stack : 3);
    put_u16(out, sample->max_locals ? sample->max_locals : 2);
    put_u32(out, sample->code.size);
    put(out, sample->code);
    put_u16(out, sample->handlers.size / 8);
    put(out, sample->handlers);
    put_u16(out, sample->attribute.size > 0);
    if (sample->attribute.size) {
        put_u16(out, ATTRIBUTE);
        put_u32(out, sample->attribute.size);
        put(out, sample->attribute);
    }
    end_attribute(out, begin);
}

static struct bytes build(struct sample sample) {
    struct buffer out = {0};
    put_u32(&out, CLASS_MAGIC);
    put_u32(&out, sample.version ? sample.version : 52);
    put_constants(&out, &sample);
    put(&out, BYTES(U16(ACC_SUPER), U16(CLASS), U16(BASE), U16(0), U16(0), U16(1)));
    put(&out, BYTES(U16(0), U16(METHOD_NAME), U16(DESCRIPTOR), U16(sample.code.size > 0)));
    if (sample.code.size)
        put_code(&out, &sample);
    put_u16(&out, 0);
    return finish(&out);
}

static struct rewrite_result rewrite(struct bytes file, const struct rewrite_plan *plan) {
    seen.why = NULL;
    struct rewrite_result result = rewrite_class(file.bytes, file.size, plan);
    if (result.bytes)
        keep(result.bytes);
    return result;
}

/* Why the class or its method stayed as it was. */
static const char *outcome(struct sample sample) {
    struct rewrite_result result = rewrite(build(sample), &ALL);
    return result.bytes ? "rewritten" : result.why ? result.why : seen.why ? seen.why : "unchanged";
}

#define ASSERT_OUTCOME(expected, ...)                                                              \
    ck_assert_str_eq(outcome((struct sample){__VA_ARGS__}), expected)

struct code {
    struct class_file file;
    unsigned max_locals, attribute_count;
    struct cursor code, handlers, attribute; /* the first */
};

static struct code rewritten(struct sample sample, const struct rewrite_plan *plan) {
    struct rewrite_result result = rewrite(build(sample), plan);
    struct code code;
    ck_assert_uint_eq(result.methods, 1);
    ck_assert_pstr_eq(class_file_read(&code.file, result.bytes, result.size), NULL);
    keep((void *)code.file.constants);
    struct cursor in = code.file.methods;
    cursor_skip(&in, 2 + 8 + 6 + 2); /* the count, the method, its attribute, and max_stack */
    code.max_locals = cursor_u16(&in);
    code.code = cursor_take(&in, cursor_u32(&in));
    code.handlers = cursor_take(&in, 8 * cursor_u16(&in));
    if ((code.attribute_count = cursor_u16(&in)))
        code.attribute = read_attribute(&code.file, &in).body;
    return code;
}

static const char *hex(const uint8_t *bytes, size_t size) {
    const char *text = "";
    for (size_t i = 0; i < size; i++)
        text = format("%s %02x", text, bytes[i]);
    return text;
}

static void assert_bytes(struct cursor actual, struct bytes expected) {
    ck_assert_str_eq(hex(actual.pos, cursor_left(&actual)), hex(expected.bytes, expected.size));
}

static struct cursor part_of(struct cursor whole, size_t offset, size_t size) {
    cursor_skip(&whole, offset);
    return cursor_take(&whole, size);
}

static unsigned class_index(const struct code *code, const char *name) {
    unsigned index = 1;
    while (!text_is(constant_class(&code->file, index), name))
        ck_assert_uint_lt(++index, code->file.constant_count);
    return index;
}

TEST(versions) {
    struct bytes code = BYTES(OP_RETURN);
    ASSERT_OUTCOME("malformed", .code = code, .version = 44);
    ASSERT_OUTCOME("rewritten", .code = code, .version = 3 << 16 | 45);
    ASSERT_OUTCOME("rewritten", .code = code, .version = 0xFFFFu << 16 | 69);
    ASSERT_OUTCOME("rewritten", .code = code, .version = 70);
    ASSERT_OUTCOME("newer than Java 26", .code = code, .version = 71);
}
END_TEST

TEST(what_needs_no_probes_is_unchanged) {
    struct bytes code = BYTES(OP_RETURN);
    ASSERT_OUTCOME("unchanged", .name = "withoutCode");
    ASSERT_OUTCOME("unchanged", .code = code, .class_name = "java/lang/Object", .name = "<init>");
    ASSERT_OUTCOME("unchanged", .code = code, .class_name = PROBE_CLASS);
    ASSERT_OUTCOME("rewritten", .code = code, .base = PROBE_CLASS);
    ASSERT_OUTCOME("unchanged", .code = BYTES(OP_INVOKESTATIC, U16(BASE_INIT), OP_RETURN),
                   .base = PROBE_CLASS);
    ASSERT_OUTCOME("unchanged", .code = code, .name = "finalize");
    ASSERT_OUTCOME("rewritten", .code = BYTES(NOP, OP_RETURN), .name = "finalize");
    struct rewrite_result result = rewrite(build((struct sample){.code = code}), &ALLOCATIONS);
    ck_assert(!result.bytes && !result.why && !seen.why);
}
END_TEST

TEST(limits) {
    struct bytes code = BYTES(OP_RETURN), nop = BYTES(NOP);
    enum { PROBES = 8 + 5 + 6 };
    ASSERT_OUTCOME("rewritten", .code = repeat(nop, nop, UINT16_MAX - PROBES - 2, code));
    ASSERT_OUTCOME("too much code", .code = repeat(nop, nop, UINT16_MAX - PROBES - 1, code));
    ASSERT_OUTCOME("rewritten", .code = code, .max_locals = 65533, .max_stack = 65532);
    ASSERT_OUTCOME("too many locals", .code = code, .max_locals = 65534);
    ASSERT_OUTCOME("too deep a stack", .code = code, .max_stack = 65533);
    enum { ADDED = 2 + 3 * 4 + 1 + 2 };
    ASSERT_OUTCOME("rewritten", .code = code, .more_constants = UINT16_MAX - CONSTANTS - ADDED);
    for (unsigned room = 0; room < ADDED; room++)
        ASSERT_OUTCOME("too many constants", .code = code,
                       .more_constants = UINT16_MAX - CONSTANTS - room);
    struct bytes row = BYTES(U16(0), U16(1), U16(0), U16(0));
    ASSERT_OUTCOME("too many handlers", .code = code, .handlers = repeat(row, row, 65533, row));
    seen.number = -1;
    ASSERT_OUTCOME("no number for it", .code = code);
}
END_TEST

TEST(work_is_bounded) {
    struct bytes chop_and_append = BYTES(250, U16(0), 252, U16(0), INTEGER);
    ASSERT_OUTCOME("too complex", .code = repeat(BYTES(NOP), BYTES(NOP), 2000, BYTES(OP_RETURN)),
                   .max_locals = 65000,
                   .attribute = repeat(BYTES(U16(2001)), chop_and_append, 1000, BYTES(0)));
    ASSERT_OUTCOME("too complex",
                   .code = repeat(BYTES(OP_NEW, U16(BASE)), BYTES(OP_DUP), 2000, BYTES(OP_RETURN)));
}
END_TEST

TEST(unsafe_constructors_are_left_alone) {
    ASSERT_OUTCOME("this is not in local 0", .name = "<init>",
                   .code = BYTES(OP_ALOAD_0, ACONST_NULL, ASTORE_0, OP_INVOKESPECIAL,
                                 U16(BASE_INIT), OP_RETURN));
    ASSERT_OUTCOME("this is not in local 0", .name = "<init>",
                   .code = BYTES(OP_ALOAD_0, ASTORE_0 + 1, OP_ALOAD_0 + 1, OP_INVOKESPECIAL,
                                 U16(BASE_INIT), OP_RETURN),
                   .attribute = BYTES(U16(1), FULL, U16(2), U16(2), TOP, THIS, U16(0)));
    ASSERT_OUTCOME("handler around super()", .name = "<init>",
                   .code = BYTES(SUPER, OP_RETURN, OP_ATHROW),
                   .handlers = BYTES(U16(0), U16(4), U16(5), U16(0)));
    ASSERT_OUTCOME("uninitialized object in a subroutine", .name = "<init>", .version = 49,
                   .code = BYTES(OP_JSR, U16(8), SUPER, OP_RETURN, ASTORE_0 + 1, OP_RET, 1));
    ASSERT_OUTCOME("far branch before a constructor", .name = "<init>",
                   .code = repeat(BYTES(ICONST_0, OP_IFEQ, U16(20003)), BYTES(NEW_ARRAY_AND_POP),
                                  5000, BYTES(SUPER, OP_RETURN)));
}
END_TEST

TEST(malformed_code_is_left_alone) {
    struct bytes codes[] = {
        BYTES(OPCODE_COUNT),
        BYTES(OP_SIPUSH, 0),
        BYTES(OP_WIDE),
        BYTES(OP_WIDE, NOP, 0, 0, OP_RETURN),
        BYTES(OP_GOTO, U16(1)),
        BYTES(OP_GOTO, U16(3)),
        BYTES(OP_GOTO, U16(-1)),
        BYTES(OP_LOOKUPSWITCH, 0, 0, 0, U16(0), U16(0), U16(0x7FFF), U16(-1)),
        BYTES(OP_TABLESWITCH, 0, 0, 0, U16(0), U16(0), U16(0), U16(9), U16(0), U16(0)),
        BYTES(OP_NEW, U16(BASE)),
        BYTES(OP_NEW, U16(BASE), POP, POP, OP_RETURN),
        BYTES(OP_NEW, U16(BASE), OP_ALOAD_0 + 2, OP_INVOKESPECIAL, U16(BASE_INIT), OP_RETURN),
        BYTES(OP_NEW, U16(BASE), OP_GOTO, U16(-3)),
        BYTES(OP_NEW, U16(BASE), OP_INVOKESPECIAL, U16(NAME), OP_RETURN),
    };
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        ASSERT_OUTCOME("malformed", .code = codes[i]);
    struct bytes frames[] = {
        BYTES(U16(1), 1),
        BYTES(U16(1), 128, U16(0)),
        BYTES(U16(1), 248, U16(0)),
        BYTES(U16(1), 252, U16(0), LONG),
        BYTES(U16(1), 64, UNINITIALIZED, U16(9)),
        BYTES(U16(2), 0),
    };
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        ASSERT_OUTCOME("malformed", .code = BYTES(OP_RETURN), .attribute = frames[i]);
}
END_TEST

TEST(every_truncation_is_malformed) {
    struct bytes file = build((struct sample){.code = BYTES(OP_RETURN)});
    ck_assert(text_is(rewrite_class_name(file.bytes, file.size), "Sample"));
    ck_assert_uint_eq(rewrite_class_name(file.bytes, 40).size, 0);
    for (size_t size = 0; size < file.size; size++) {
        uint8_t *copy = memcpy(keep(malloc(size + !size)), file.bytes, size);
        struct rewrite_result result = rewrite((struct bytes){copy, size}, &ALL);
        ck_assert_ptr_null(result.bytes);
        ck_assert_pstr_eq(result.why, "malformed");
    }
}
END_TEST

/* enter is at 0, delegate at 9, the call at 17, delegated at 20, and the handlers at 38 and 44. */
TEST(a_constructor_has_a_handler_on_each_side_of_super) {
    struct code code =
        rewritten((struct sample){.name = "<init>", .code = BYTES(SUPER, OP_RETURN)}, &ALL);
    unsigned throwable = class_index(&code, "java/lang/Throwable");
    ck_assert_uint_eq(code.max_locals, 4);
    assert_bytes(code.handlers,
                 BYTES(U16(8), U16(17), U16(38), U16(0), U16(20), U16(38), U16(44), U16(0)));
    assert_bytes(code.attribute, BYTES(U16(2), FULL, U16(38), U16(3), THIS, TOP, LONG, U16(1),
                                       OBJECT, U16(throwable), FULL, U16(5), U16(3), TOP, TOP, LONG,
                                       U16(1), OBJECT, U16(throwable)));
}
END_TEST

TEST(calls_of_this_are_reported) {
    struct sample sample = {.name = "<init>",
                            .code = BYTES(OP_ALOAD_0, OP_INVOKESPECIAL, U16(OWN_INIT), OP_RETURN)};
    rewritten(sample, &ALL);
    ck_assert_uint_eq(seen.this_offset, 17);
    ck_assert_ptr_null(rewrite(build(sample), &CONSTRUCTORS).bytes);
    ck_assert_uint_eq(seen.this_offset, 1);
}
END_TEST

TEST(frames_follow_their_new) {
    struct code code =
        rewritten((struct sample){.descriptor = "(LBase;[I)V",
                                  .max_locals = 3,
                                  .code = BYTES(NEW_ARRAY_AND_POP, OP_NEW, U16(BASE), OP_RETURN),
                                  .attribute = BYTES(U16(1), 64 + 7, UNINITIALIZED, U16(4))},
                  &ALLOCATIONS);
    assert_bytes(code.attribute,
                 BYTES(U16(1), FULL, U16(11), U16(3), OBJECT, U16(CLASS), OBJECT, U16(BASE), OBJECT,
                       U16(class_index(&code, "[I")), U16(1), UNINITIALIZED, U16(8)));
}
END_TEST

TEST(a_probe_belongs_to_the_instruction_before_it) {
    struct code code =
        rewritten((struct sample){.code = BYTES(ICONST_0, OP_NEWARRAY, T_INT, OP_GOTO, U16(0)),
                                  .handlers = BYTES(U16(1), U16(3), U16(3), U16(BASE)),
                                  .attribute_name = "LineNumberTable",
                                  .attribute = BYTES(U16(2), U16(0), U16(41), U16(3), U16(42))},
                  &ALLOCATIONS);
    assert_bytes(part_of(code.code, 7, 3), BYTES(OP_GOTO, U16(0)));
    assert_bytes(code.handlers, BYTES(U16(1), U16(7), U16(7), U16(BASE)));
    assert_bytes(code.attribute, BYTES(U16(2), U16(0), U16(41), U16(7), U16(42)));
}
END_TEST

TEST_EACH(variables_keep_their_code, 2) {
#define VARIABLE(start, size) U16(start), U16(size), U16(NAME), U16(VOID), U16(1)
    struct code code = rewritten(
        (struct sample){.code = BYTES(NEW_ARRAY_AND_POP, OP_RETURN),
                        .attribute_name = _i ? "LocalVariableTable" : "LocalVariableTypeTable",
                        .attribute = BYTES(U16(2), VARIABLE(0, 5), VARIABLE(1, 3))},
        &ALL);
    assert_bytes(code.attribute, BYTES(U16(2), VARIABLE(0, 22), VARIABLE(9, 7)));
}
END_TEST

TEST(type_annotations_are_dropped) {
    struct sample sample = {.code = BYTES(NEW_ARRAY_AND_POP, OP_RETURN),
                            .attribute_name = "RuntimeVisibleTypeAnnotations",
                            .attribute = BYTES(U16(0))};
    ck_assert_uint_eq(rewritten(sample, &ALLOCATIONS).attribute_count, 0);
}
END_TEST

/* With its probes the branch spans 32,763 bytes and the nops. */
TEST_EACH(a_branch_widens_only_beyond_16_bits, 2) {
    unsigned nops = 4 + _i;
    struct bytes tail = repeat((struct bytes){0}, BYTES(NOP), nops, BYTES(OP_RETURN));
    struct bytes head = BYTES(OP_GOTO, U16(3 + 4 * 4095 + nops));
    struct code code = rewritten(
        (struct sample){.code = repeat(head, BYTES(NEW_ARRAY_AND_POP), 4095, tail)}, &ALLOCATIONS);
    assert_bytes(part_of(code.code, 0, _i ? 5 : 3),
                 _i ? BYTES(OP_GOTO_W, U16(0), U16(32770)) : BYTES(OP_GOTO, U16(32767)));
}
END_TEST

TEST(the_probe_class_is_never_rewritten) {
    struct bytes file;
    file.bytes = keep(probe_class_file(&file.size));
    ck_assert(text_is(rewrite_class_name(file.bytes, file.size), PROBE_CLASS));
    struct rewrite_result result = rewrite(file, &ALL);
    ck_assert(!result.bytes && !result.why && !seen.why);
}
END_TEST
