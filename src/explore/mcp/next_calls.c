#include "explore/mcp/next_calls.h"

#include <string.h>

#include "report/listing.h"
#include "report/question.h"
#include "report/reports/reports.h"

/* Takes the next word as shell_word quoted it, in place. "" after the last. */
static char *take_word(char **rest) {
    char *word = *rest, *from = word, *to = word;
    for (bool is_quoted = false; *from && (is_quoted || *from != ' '); from++) {
        if (*from == '\'')
            is_quoted = !is_quoted;
        else if (!is_quoted && *from == '\\' && from[1])
            *to++ = *++from;
        else
            *to++ = *from;
    }
    *rest = from + strspn(from, " ");
    *to = '\0';
    return word;
}

static const struct report *report_named(const char *name) {
    for (size_t i = 0; i < file_reports.count; i++)
        if (strcmp(file_reports.reports[i]->name, name) == 0)
            return file_reports.reports[i];
    return NULL;
}

static const struct row_flag *flag_named(const char *name) {
    for (const struct row_flag *flag = row_flags; flag->name; flag++)
        if (flag->kinds & OF_FILE && strcmp(flag->name, name) == 0)
            return flag;
    return NULL;
}

static json_t *flag_as_json(const struct row_flag *flag, const char *value) {
    if (!flag->argument)
        return json_true();
    return strcmp(flag->argument, "N") == 0 ? json_integer(strtoll(value, NULL, 10))
                                            : json_string(value);
}

/* False at the first word that is neither a report nor a flag for rows, such as the file. */
static bool take_flag(char **rest, const char *file, json_t *calls, json_t *flags) {
    char *value = take_word(rest);
    if (strncmp(value, "--", 2) != 0)
        return false;
    const char *name = strsep(&value, "=") + 2;
    const struct report *report = report_named(name);
    const struct row_flag *flag = flag_named(name);
    if (!report && !flag)
        return false;
    if (!value && (report ? report->argument : flag->argument))
        value = take_word(rest);
    if (report)
        json_array_append_new(
            calls, json_pack("{ss ss ss*}", "file", file, "report", name, "argument", value));
    else
        json_object_set_new(flags, name, flag_as_json(flag, value));
    return true;
}

json_t *next_calls(const char *command, const char *file) {
    json_t *calls = json_array();
    json_auto_t *flags = json_object();
    AUTO_FREE char *copy = strdup(command);
    char *rest = copy;
    if (copy && strcmp(take_word(&rest), "hprof-report") == 0)
        while (take_flag(&rest, file, calls, flags))
            continue;
    for (size_t i = 0; i < json_array_size(calls); i++)
        json_object_update(json_array_get(calls, i), flags);
    return calls;
}
