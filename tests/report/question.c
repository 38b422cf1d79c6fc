/* Flags by name, and the command line that they come back as. */
#include "report/question.h"
#include "render.h"

static char *command_of(const struct question *question, const char *const *files) {
    json_auto_t *command = question_command(question, files, (const char *[]){"--like-mat", NULL});
    return format("%s", json_string_value(command));
}

TEST(flags_by_name_make_the_request_of_the_command_line) {
    const char *flags[][2] = {{"histogram", NULL}, {"top", "7"},     {"sort", "bytes:asc"},
                              {"class", "-a b'"},  {"offset", "14"}, {"values", "false"}};
    struct question question = {&file_reports};
    struct request request;
    struct error err = {0};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        question_set(&question, flags[i][0], flags[i][1], &err);
    question_request(&question, &request, &err);
    REQUIRE_OK(&err);
    ck_assert(request.count == 1 && request.chosen[0].report == &histogram_report);
    ck_assert(request.limit == 7 && request.offset == 14 && request.direction == ASCENDING);
    ck_assert_str_eq(request.sort, "bytes");
    ck_assert_str_eq(command_of(&question, (const char *[]){"-x.hprof", NULL}),
                     "hprof-report --histogram --top 7 --sort 'bytes:asc' --class='-a b'\\'''"
                     " --offset 14 --like-mat -- -x.hprof");
}

TEST(sql_and_comparisons_have_their_own_tools) {
    ck_assert_str_eq(command_of(&(struct question){.sql = "SELECT 1"}, (const char *[]){"a", NULL}),
                     "hprof-query --like-mat a 'SELECT 1'");
    ck_assert_str_eq(
        command_of(&(struct question){&diff_reports}, (const char *[]){"a", "b", NULL}),
        "hprof-diff --like-mat a b");
}

static const char *const wrong[][3] = {
    {"nothing", "", "no report or flag named 'nothing'"},
    {"object", "", "--object needs ID|CLASS"},
    {"histogram", "yes", "--histogram takes no value"},
    {"top", "-1", "--top takes a whole number"},
    {"sort", "colour", "cannot sort by 'colour'"},
};

TEST_EACH(a_wrong_flag_is_named, COUNT_OF(wrong)) {
    struct question question = {&file_reports};
    struct error err = {0};
    ck_assert(!question_set(&question, wrong[_i][0], wrong[_i][1], &err) ||
              !question_request(&question, &(struct request){0}, &err));
    ASSERT_CONTAINS(err.message, wrong[_i][2]);
}
