/* The parts of hprof-mcp, and a short run of its fuzzer. tests/e2e/cli_mcp.sh tries the whole. */
#include <unistd.h>

#include "exercise.h"
#include "explore/mcp/next_calls.h"
#include "explore/mcp/secrets.h"
#include "explore/mcp/shorten.h"
#include "explore/mcp_exercise.h"
#include "import/place.h"
#include "report/reports/reports.h"
#include "samples.h"
#include "test.h"

static const char *text_of(json_t *value) {
    const char *text = keep(json_dumps(value, COMPACT_JSON));
    json_decref(value);
    return text;
}

TEST(a_command_becomes_a_call_for_each_report) {
    ck_assert_str_eq(
        text_of(next_calls(
            "hprof-report --threads --locals --thread 'it'\\''s --a b' --top 3 --app x f", "f")),
        "[{\"file\":\"f\",\"report\":\"threads\",\"thread\":\"it's --a b\",\"top\":3},"
        "{\"file\":\"f\",\"report\":\"locals\",\"thread\":\"it's --a b\",\"top\":3}]");
    ck_assert_str_eq(text_of(next_calls("hprof-report --paths=-a -- --locks", "f")),
                     "[{\"file\":\"f\",\"report\":\"paths\",\"argument\":\"-a\"}]");
}

TEST(a_long_list_keeps_both_ends) {
    json_auto_t *list = json_array();
    for (int i = 0; i < 1000; i++)
        json_array_append_new(list, json_integer(i));
    ck_assert_str_eq(text_of(shortened(list, 35)), "[0,1,\"…[cut: 996 items]\",998,999]");
}

/* --match goes by the flag alone. */
TEST(a_column_with_the_key_of_a_value_is_marked_as_one) {
    for (size_t i = 0; i < file_reports.count; i++)
        for (const struct column *column = file_reports.reports[i]->columns; column->type; column++)
            REQUIRE(!column_is_secret(column) || column->flags & IS_VALUE, "%s of --%s",
                    column->name, file_reports.reports[i]->name);
}

/* A byte changes, or a word takes the place of another, which often leaves the JSON whole. */
static size_t mutate(char *text, size_t size, uint64_t *seed) {
    static const char *const words[] = {
        "null", "-1",   "1e99",        "9223372036854775807", "[]",     "{}",
        "true", "\"\"", "\"\\u0000\"", "\"object\"",          "\"/..\""};
    size_t at = random_below(seed, (uint32_t)size);
    char *value = memchr(text + at, ':', size - at);
    if (!value || random_below(seed, 4) == 0) {
        text[at] = (char)random_next(seed);
        return size;
    }
    const char *word = words[random_below(seed, COUNT_OF(words))];
    value++;
    char *end = value + strcspn(value, ",}");
    memmove(value + strlen(word), end, (size_t)(text + size + 1 - end));
    memcpy(value, word, strlen(word)); // NOLINT(bugprone-not-null-terminated-result)
    return size + strlen(word) - (size_t)(end - value);
}

TEST(any_lines_get_sound_answers) {
    char folder[] = "/tmp/hprof-mcp-XXXXXX";
    struct error err = {0};
    struct sample_file dump = sample_named("obfuscated"), lines = sample_named("mcp.ndjson");
    AUTO_MEMORY_FILE struct memory_file file = memory_file_new(dump.bytes, dump.count);
    ck_assert(mkdtemp(folder));
    const char *database = keep(import_to_name(file.path, &(struct import_options){0},
                                               format("%s/a.db", folder), false, &err));
    REQUIRE_OK(&err);
    ck_assert_int_eq(exercise_mcp(folder, lines.bytes, lines.count), 7);
    for (uint64_t round = 0, seed = 1; round < 100; round++) {
        char text[4096] = "";
        size_t size = lines.count;
        memcpy(text, lines.bytes, size);
        for (int i = 0; i < 6; i++)
            size = mutate(text, size, &seed);
        REQUIRE(exercise_mcp(folder, text, size) > 0, "%s", text);
    }
    ck_assert(unlink(database) == 0 && rmdir(folder) == 0);
}
