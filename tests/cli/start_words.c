#include "cli/start_words.h"

#include "test.h"

static const char block[] =
    "\3\0\0\0/usr/bin/java\0\0\0java\0-Xmx1g\0Main\0HOME=/x\0A=b\0\0ptr_munge=";

static char *words_in(size_t size, enum process_words which) {
    char *copy = memcpy(NEW_ARRAY(char, size), block, size);
    size = start_words_keep(copy, size, which);
    for (size_t i = 0; i < size; i++)
        copy[i] = (char)(copy[i] ? copy[i] : '|');
    return size ? copy : "";
}

TEST(arguments_and_environment) {
    ck_assert_str_eq(words_in(sizeof block, PROCESS_ARGUMENTS), "java|-Xmx1g|Main|");
    ck_assert_str_eq(words_in(sizeof block, PROCESS_ENVIRONMENT), "HOME=/x|A=b|");
}

TEST_EACH(a_cut_block_gives_what_it_has, sizeof block) {
    const char *arguments = words_in((size_t)_i, PROCESS_ARGUMENTS),
               *environment = words_in((size_t)_i, PROCESS_ENVIRONMENT);
    ck_assert(strncmp(arguments, "java|-Xmx1g|Main|", strlen(arguments)) == 0);
    ck_assert(strncmp(environment, "HOME=/x|A=b|", strlen(environment)) == 0);
}
