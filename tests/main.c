/* With no argument, runs the unit suites. With a folder, runs the corpus suite on it. */
#include "test.h"

enum { TIMEOUT_SECONDS = 120 }; /* catches a hang, yet leaves room for sanitizers */

static SRunner *unit_runner;

TCase *test_case_new(const char *name) {
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(tests, NULL, free_kept);
    return tests;
}

/* "tests/heap/sizes.c" gives "heap/sizes". */
static const char *suite_name(const char *file) {
    static char names[16384];
    static size_t used;
    const char *start = strchr(file, '/') + 1;
    char *name = names + used;
    snprintf(name, sizeof names - used, "%.*s", (int)strcspn(start, "."), start);
    used += strlen(name) + 1;
    return name;
}

/* A file's constructors run one after another. */
void test_register(const char *file, const TTest *test, int runs) {
    static const char *current_file = "";
    static TCase *tests;
    if (!unit_runner)
        unit_runner = srunner_create(NULL);
    if (strcmp(file, current_file) != 0) {
        const char *name = suite_name(file);
        Suite *suite = suite_create(name);
        tests = test_case_new(name);
        suite_add_tcase(suite, tests);
        srunner_add_suite(unit_runner, suite);
        current_file = file;
    }
    tcase_add_loop_test(tests, test, 0, runs);
}

int main(int argc, char **argv) {
    if (argc > 2) {
        fprintf(stderr, "usage: %s [CORPUS_FOLDER]\n", argv[0]);
        return 2;
    }
    SRunner *runner = argc == 2 ? srunner_create(corpus_suite(argv[1])) : unit_runner;
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? 0 : 1;
}
