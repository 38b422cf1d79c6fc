#include "cli/open.h"

#include <string.h>
#include <unistd.h>

#include "base/os.h"
#include "base/units.h"
#include "heap/layout.h"
#include "report/results.h"
#include "store/database.h"
#include "store/labels.h"

enum { MAX_JOBS = 1024 };

void add_reading_flags(struct command *command, struct import_flags *flags) {
    command_add(command,
                (struct flag){"snapshot", "N", "take the file's Nth heap snapshot, not its last",
                              &flags->snapshot});
    command_add(command,
                (struct flag){"member", "NAME", "which dump to take from an archive with several",
                              &flags->member});
}

void add_import_flags(struct command *command, struct import_flags *flags) {
    add_reading_flags(command, flags);
    const struct flag table[] = {
        {"like-mat", NULL, "use Eclipse MAT's graph and sizes, to compare with it",
         &flags->like_mat},
        {"layout", "NAME",
         "override the object layout: compressed, compact, no-compressed-oops, uncompressed, "
         "32-bit and more",
         &flags->layout,
         .choices = "compressed|no-compressed-oops|no-compressed-classes|uncompressed|compact|"
                    "compact-no-compressed-oops|32-bit|dalvik|art|graalvm"},
        {"mapping", "FILE", "undo obfuscation with this R8 or ProGuard mapping", &flags->mapping},
        {"rules", "FILE", "add these rules on collections and libraries; can be repeated",
         flags->rules, .repeats = MAX_RULE_FILES},
        {"app", "PATTERN",
         "the packages, classes or jars that are your own code, such as com.shop; * and | may be used",
         &flags->app, .adds_up = true},
        {"strict", NULL, "refuse a file with errors, with status 1, and salvage nothing",
         &flags->strict},
        {"memory-limit", "SIZE",
         "use temporary files beyond this, such as 512M (default: 3/4 of what is available)",
         &flags->memory_limit},
        {"temp-dir", "DIR", "where those go (default: beside the database)", &flags->temp_dir},
        {"jobs", "N", "threads to use (default: every CPU)", &flags->jobs, 'j'},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++)
        command_add(command, table[i]);
}

void add_label_flag(struct command *command, struct import_flags *flags) {
    command_add(command, (struct flag){"label", "KEY=VALUE",
                                       "use this label, not the stored ones; can be repeated",
                                       flags->labels, .repeats = MAX_LABELS});
}

static struct knowledge *read_rules(const char *const *paths, const char *app) {
    struct error err = {0};
    struct knowledge *knowledge = knowledge_new(&err);
    while (knowledge && *paths && knowledge_add_file(knowledge, *paths, &err))
        paths++;
    if (knowledge && app)
        knowledge_set_application(knowledge, app);
    if (!error_is_set(&err))
        return knowledge;
    knowledge_free(knowledge);
    cli_fail(NULL, &err);
}

struct import_options import_options_from(const struct import_flags *flags) {
    struct import_options options = {.like_mat = flags->like_mat != NULL,
                                     .layout = flags->layout,
                                     .member = flags->member,
                                     .mapping = flags->mapping,
                                     .labels = flags->labels[0] ? flags->labels : NULL,
                                     .strict = flags->strict != NULL,
                                     .listener = cli_listener,
                                     .add_results = results_store};
    struct error err = {0};
    if (!labels_check(flags->labels, &err))
        cli_fail(NULL, &err);
    if (flags->layout && !layout_parse(flags->layout, &(struct layout){0}, &err))
        cli_fail(NULL, &err);
    if (flags->snapshot)
        options.snapshot = (uint32_t)flag_number("snapshot", flags->snapshot, 1, UINT32_MAX);
    if (flags->jobs)
        options.jobs = (int)flag_number("jobs", flags->jobs, 1, MAX_JOBS);
    if (flags->memory_limit && (!units_parse_bytes(flags->memory_limit, &options.memory_limit) ||
                                options.memory_limit < LEAST_MEMORY_BYTES))
        cli_usage_error("--memory-limit takes a size of at least 64M, such as 512M or 4G, not '%s'",
                        flags->memory_limit);
    int probe = flags->temp_dir ? os_nameless_file(options.temp_dir = flags->temp_dir) : 0;
    if (probe < 0 && !error_errno(&err, "cannot make temporary files in %s", flags->temp_dir))
        cli_fail(NULL, &err);
    if (flags->temp_dir)
        close(probe);
    options.knowledge = flags->rules[0] || flags->app ? read_rules(flags->rules, flags->app) : NULL;
    options.progress = progress_new();
    return options;
}

void import_options_free(struct import_options *options) {
    progress_free(options->progress);
    knowledge_free((struct knowledge *)options->knowledge);
}

const char *const *flags_for_same_answers(const struct import_flags *flags) {
    const char *const pairs[][2] = {{"--layout", flags->layout},
                                    {"--snapshot", flags->snapshot},
                                    {"--member", flags->member},
                                    {"--mapping", flags->mapping},
                                    {"--app", flags->app}};
    static const char *words[2 * (COUNT_OF(pairs) + MAX_RULE_FILES) + 2];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(pairs) + MAX_RULE_FILES; i++) {
        words[count] = i < COUNT_OF(pairs) ? pairs[i][0] : "--rules";
        words[count + 1] = i < COUNT_OF(pairs) ? pairs[i][1] : flags->rules[i - COUNT_OF(pairs)];
        count += words[count + 1] ? 2 : 0;
    }
    words[count] = flags->like_mat ? "--like-mat" : NULL;
    words[count + 1] = NULL;
    return words;
}

void check_input(const char *file) {
    if (strcmp(file, "-") == 0 && isatty(STDIN_FILENO))
        cli_usage_error("stdin is a terminal; pipe a dump into it, or name a file");
}

char *default_input(void) {
    struct error err = {0};
    const char *setting = getenv("HPROF_DB");
    bool is_set = setting && setting[0];
    char *path = is_set ? allocate_text(&err, "%s", setting) : database_find_newest(&err);
    if (error_is_set(&err))
        cli_fail(NULL, &err);
    if (!path)
        cli_usage_error("there is no database in this folder; name a dump or a database, or run "
                        "hprof-import first");
    cli_say("using %s%s", path, is_set ? " from $HPROF_DB" : "");
    return path;
}

struct workspace *open_input(const char *file, const struct import_options *options) {
    struct error err = {0};
    check_input(file);
    struct workspace *workspace = workspace_open(file, options, &err);
    if (!workspace)
        cli_fail(file, &err);
    return workspace;
}

enum exit_status tell_about_source(struct workspace *workspace) {
    struct error err = {0};
    bool is_partial = workspace_tell(workspace, cli_listener, &err);
    if (error_is_set(&err))
        cli_fail(NULL, &err);
    return is_partial ? STATUS_PARTIAL : STATUS_DONE;
}
