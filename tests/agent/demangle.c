#include "agent/native/demangle.h"
#include "test.h"

/* The names are those of `c++filt -p`, less what is in brackets. */
static const struct {
    const char *symbol, *name;
} names[] = {
    {"deflate", "deflate"},
    {"_Z4workv", "work"},
    {"_ZL4workPv.cold", "work"},
    {"_ZNK4shop4Cart5totalEv", "shop::Cart::total"},
    {"_ZN4shop4CartC2ERKS0_", "shop::Cart::Cart"},
    {"_ZN4shop4CartD0Ev", "shop::Cart::~Cart"},
    {"_ZN4shop4CartixEm", "shop::Cart::operator[]"},
    {"_ZN4shop4CartcvbEv", "shop::Cart::operator cast"},
    {"_Znwm@plt", "operator new@plt"},
    {"_ZThn16_N4shop4Cart3addEi", "shop::Cart::add"},
    {"_ZN12_GLOBAL__N_14Cart4nameB5cxx11Ev", "Cart::name"},
    {"_ZNSt6vectorIN4shop4ItemESaIS1_EE9push_backERKS1_", "std::vector::push_back"},
    {"_ZN5TableILm42ELN4shop4KindE3EPFviEA10_cE4findEv", "Table::find"},
    {"_ZN4CallIXadL_ZN4Cart3addEiEEE3runEv", "Call::run"},
    {"_ZZN4Cart4sortEvENKUliiE0_clEii", "Cart::sort::{lambda}::operator()"},
    {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
    {"_ZN4shop99Cart", "_ZN4shop99Cart"},
};

TEST_EACH(gives_the_name_with_its_scopes, COUNT_OF(names)) {
    char name[100];
    demangle(names[_i].symbol, name, sizeof name);
    ck_assert_str_eq(name, names[_i].name);
}
END_TEST

TEST(stays_within_a_damaged_symbol_and_a_small_name) {
    uint64_t seed = 1;
    for (int round = 0; round < 50000; round++) {
        const char *symbol = names[random_below(&seed, COUNT_OF(names))].symbol;
        AUTO_FREE char *damaged = strndup(symbol, 1 + random_below(&seed, 60));
        damaged[random_below(&seed, (uint32_t)strlen(damaged))] =
            "ZNEILSTUDC19_"[random_below(&seed, 13)];
        size_t size = 1 + random_below(&seed, 30);
        AUTO_FREE char *name = malloc(size);
        demangle(damaged, name, size);
        REQUIRE(strlen(name) < size, "%s", damaged);
    }
}
END_TEST

TEST_EACH(gives_up_on_endless_nesting, 3) {
    char *symbol = NEW_ARRAY(char, 1000000), name[8];
    memset(stpcpy(symbol, "_ZZ1fI"), "ZIL"[_i], 999000);
    demangle(symbol, name, sizeof name);
    ck_assert_int_eq(strncmp(name, symbol, 7), 0);
}
END_TEST
