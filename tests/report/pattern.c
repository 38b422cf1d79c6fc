#include "base/pattern.h"

#include "test.h"

static const struct {
    const char *pattern, *text;
    bool matches;
} cases[] = {
    {"Map$Entry", "java.util.Map$Entry[]", true},
    {"map", "java.util.Map", false},
    {"a.c", "abc", false},
    {"byte[]", "byte[][]", true},
    {"java.*", "java.util.Map", true},
    {"util.*", "java.util.Map", false},
    {"*Map", "java.util.Map$Entry", false},
    {"*[]", "int[]", true},
    {"*[ab]", "a", false},
    {"*/0x*", "a.W$$Lambda/0x10", true},
    {"a\\*", "a\\b", true},
    {"caf?", "café", true},
    {"caf?", "caf", false},
    {"caf??", "café", false},
    {"*??", "語", false},
    {"*本?", "日本語", true},
    {"*ab*abc", "aabababc", true},
    {"a*b", "a*cb", true},
    {"a**", "a", true},
    {"*", "", true},
    {"=Cart.add", "Cart.add", true},
    {"=Cart.add", "Cart.addAll", false},
    {"=Cart.add", "MyCart.add", false},
    {"=a*?|b", "a*?|b", true},
    {"=a*", "ab", false},
    {"==", "=", true},
    {"=", "", true},
    {"=", "main", false},
    {"*=80*", "port=8080", true},
    {"=8080", "port=8080", true},
    {"=a*", "=ab", true},
};

TEST_EACH(only_star_and_question_mark_are_special, COUNT_OF(cases)) {
    ck_assert_int_eq(pattern_matches(cases[_i].pattern, cases[_i].text), cases[_i].matches);
}

TEST(a_class_pattern_is_a_package_or_a_class_or_a_glob) {
    ck_assert(any_class_pattern_matches("com.shop", "com.shop.db.Cart"));
    ck_assert(any_class_pattern_matches("org.x:com/shop/", "com.shop.Cart"));
    ck_assert(any_class_pattern_matches("a.Cart", "a.Cart$Item"));
    ck_assert(any_class_pattern_matches("x|*Item", "a.Cart$Item"));
    ck_assert(!any_class_pattern_matches("com.shop", "com.shopping.Cart"));
    ck_assert(!any_class_pattern_matches("Cart||", "a.Cart"));
}

TEST(an_exact_name_is_not_split) {
    ck_assert(any_glob_matches("=a|b", "a|b"));
    ck_assert(!any_glob_matches("=a|b", "b"));
}
