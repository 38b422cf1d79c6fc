/* What every test file needs. A test registers itself, in a suite named after its file, so
 * `CK_RUN_SUITE=heap/sizes build/tests/unit` runs one file. Each test has a process of its own. */
#pragma once

#include <check.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

void test_register(const char *file, const TTest *test, int runs);

/* The body runs `runs` times, with `_i` counting from 0: a table's row, or a seed. */
#define TEST_EACH(name, runs)                                                                      \
    static const TTest *name;                                                                      \
    __attribute__((constructor)) static void register_##name(void) {                               \
        test_register(__FILE__, name, (int)(runs));                                                \
    }                                                                                              \
    START_TEST(name)
#define TEST(name) TEST_EACH(name, 1)

/* Costs nothing while it holds. ck_assert writes to a file each time, too slow for long loops. */
#define REQUIRE(condition, ...) ((condition) ? (void)0 : (void)ck_abort_msg(__VA_ARGS__))
#define REQUIRE_OK(err) REQUIRE(!error_is_set(err), "%s", (err)->message)

#define ASSERT_CONTAINS(text, part) assert_contains(text, part, true, __FILE__, __LINE__)
#define ASSERT_LACKS(text, part) assert_contains(text, part, false, __FILE__, __LINE__)
void assert_contains(const char *text, const char *part, bool wanted, const char *file, int line);

/* Results of these last until the test ends, so that tests need no cleanup code. */
void *keep(void *allocated);
char *format(const char *pattern, ...) PRINTF_LIKE(1, 2);
#define NEW_ARRAY(type, count) ((type *)keep(calloc((count) + 1, sizeof(type))))
void free_kept(void);

/* Collects what is written to `file`. It must not move between the two calls. */
struct capture {
    FILE *file;
    char *text;
    size_t size;
};
FILE *capture_start(struct capture *capture);
char *capture_end(struct capture *capture);

/* The same sequence on every machine. Any seed will do for `state`. */
uint64_t random_next(uint64_t *state);
uint32_t random_below(uint64_t *state, uint32_t limit);

/* The tests on a folder of real files with known answers. */
Suite *corpus_suite(const char *folder);
TCase *test_case_new(const char *name);
