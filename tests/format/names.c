#include "format/names.h"

#include "test.h"

#define BAD "\xEF\xBF\xBD" /* U+FFFD */
#define GRIN "\xF0\x9F\x98\x80"

static const char *const encodings[][2] = {
    {"", ""},
    {"café 日本", "café 日本"},
    {"\xED\xA0\xBD\xED\xB8\x80", GRIN}, /* modified UTF-8: two surrogates */
    {GRIN, GRIN},                       /* standard UTF-8, as Dalvik's profiler writes */
    {"x\xC0\x80y", "x" BAD "y"},        /* modified UTF-8's NUL */
    {"\xED\xA0\xBDx", BAD "x"},         /* a surrogate alone */
    {"\xED\xB8\x80\xED\xA0\xBD", BAD BAD},
    {"\xC1\xBC", BAD},         /* an overlong '|' */
    {"\xF4\x90\x80\x80", BAD}, /* beyond U+10FFFF */
    {"x\xE6\x97", "x" BAD},
    {"\xE6x", BAD "x"},
    {"\x80\xFF", BAD BAD},
};

TEST_EACH(names_become_valid_utf8, COUNT_OF(encodings)) {
    const char *raw = encodings[_i][0];
    AUTO_FREE char *text = text_from_utf8((const uint8_t *)raw, strlen(raw), &(struct error){0});
    ck_assert_str_eq(text, encodings[_i][1]);
}

static const char *decode_chars(const char *bytes, size_t count, enum char_encoding encoding) {
    return keep(text_from_chars((const uint8_t *)bytes, count, encoding, &(struct error){0}));
}

TEST(string_contents_decode_in_each_encoding) {
    ck_assert_str_eq(decode_chars("\xE9\0x", 3, LATIN1), "é" BAD "x");
    ck_assert_str_eq(decode_chars("\0x\xD8\x3D\xDE\x00", 6, UTF16_BIG), "x" GRIN);
    ck_assert_str_eq(decode_chars("x\0\x3D\xD8\x00\xDE", 6, UTF16_LITTLE), "x" GRIN);
    ck_assert_str_eq(decode_chars("\0x\x65", 3, UTF16_BIG), "x" BAD);
}

static const char *const class_names[][2] = {
    /* HotSpot */
    {"java/util/HashMap$Node", "java.util.HashMap$Node"},
    {"[Ljava/lang/Object;", "java.lang.Object[]"},
    {"[[Ljava/lang/String;", "java.lang.String[][]"},
    {"[Z", "boolean[]"},
    {"[C", "char[]"},
    {"[F", "float[]"},
    {"[D", "double[]"},
    {"[B", "byte[]"},
    {"[S", "short[]"},
    {"[[[I", "int[][][]"},
    {"[J", "long[]"},
    {"W$$Lambda$1", "W$$Lambda$1"},
    {"a/W$$Lambda$1+0x00007fc618001820", "a.W$$Lambda$1/0x00007fc618001820"},
    {"[La/W$$Lambda+0x0000000066041210;", "a.W$$Lambda/0x0000000066041210[]"},
    /* The agent and Android */
    {"java.lang.String[][]", "java.lang.String[][]"},
    {"int[]", "int[]"},
    {"W$$Lambda$1.471910020", "W$$Lambda$1.471910020"},
    {"[Ljava.lang.String;", "java.lang.String[]"},
    /* Classes that only look like descriptors, and descriptors that are malformed */
    {"I", "I"},
    {"[LI;", "I[]"},
    {"", ""},
    {"[", "["},
    {"[Q", "[Q"},
    {"[L;", "[L;"},
    {"[Lcut", "[Lcut"},
};

TEST_EACH(class_names_are_spelled_as_in_source, COUNT_OF(class_names)) {
    AUTO_FREE char *name = class_name_to_source(class_names[_i][0], &(struct error){0});
    ck_assert_str_eq(name, class_names[_i][1]);
}

static const char *const generated_names[][2] = {
    {"a.W$$Lambda$12/0x00007fc618001820.run", "a.W$$Lambda.run"},
    {"W$$Lambda$1.471910020.arg$1 → W$$Lambda/0x10[]", "W$$Lambda.arg$1 → W$$Lambda[]"},
    {"java.lang.invoke.LambdaForm$MH/0x0000a1", "java.lang.invoke.LambdaForm$MH"},
    {"jdk.proxy2.$Proxy17.m3", "jdk.proxy.$Proxy.m3"},
    {"sun.reflect.GeneratedMethodAccessor41", "sun.reflect.GeneratedMethodAccessor"},
    {"a.Cart$$EnhancerBySpringCGLIB$$e3a1f0.total", "a.Cart$$EnhancerBySpringCGLIB$$.total"},
    {"a.Cart$HibernateProxy$Zx81bQ", "a.Cart$HibernateProxy$"},
    {"a.Cart_$$_jvstb3c_1", "a.Cart_$$_jvst"},
    {"class Script12$_run_closure1", "class Script$_run_closure1"},
    /* What people number themselves */
    {"a.Cart$1", "a.Cart$1"},
    {"a.Http2$ProxyFactory", "a.Http2$ProxyFactory"},
    {"a.EcmaScript6", "a.EcmaScript6"},
};

TEST_EACH(generated_names_lose_their_numbers, COUNT_OF(generated_names)) {
    AUTO_FREE char *name = stable_name(generated_names[_i][0], &(struct error){0});
    ck_assert_str_eq(name, generated_names[_i][1]);
}
