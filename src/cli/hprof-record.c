#include <string.h>

#include "cli/flags.h"
#include "cli/record.h"
#include "format/agent_options.h"

static bool is_one_of(const char *word, const char *a, const char *b) {
    return word && (strcmp(word, a) == 0 || strcmp(word, b) == 0);
}

static bool is_yes_or_no(const char *word) {
    return is_one_of(word, "y", "n");
}

static void add_agent_flags(struct command *command, const char **values) {
    command_add(
        command,
        (struct flag){
            .help =
                "The agent's options (with none of the first five, --cpu samples --heap sites)"});
    for (size_t i = 0; i < agent_option_count; i++) {
        const struct agent_option *option = &agent_option_table[i];
        if (option->help)
            command_add(command,
                        (struct flag){option->name, option->values, option->help, &values[i],
                                      (char)(strcmp(option->name, "duration") == 0 ? 'd' : 0),
                                      option->kind == OPTION_SWITCH ? is_yes_or_no : NULL,
                                      .adds_up = option->kind == OPTION_LIST});
    }
}

/* Returns the request's options, to free. */
static char *take_options(const char **values, bool begins, struct record_request *request) {
    AUTO_FREE char *all = strdup("");
    char *options = strdup("");
    bool names_data = false;
    for (size_t i = 0; i < agent_option_count; i++) {
        const char *name = agent_option_table[i].name,
                   *value = values[i] && !values[i][0] ? "y" : values[i];
        if (!value)
            continue;
        names_data |= (is_one_of(name, "cpu", "heap") || is_one_of(name, "monitor", "oom") ||
                       strcmp(name, "exact") == 0) &&
                      strcmp(value, "n") != 0;
        append_option(&all, name, value);
        if (is_one_of(name, "file", "duration"))
            *(name[0] == 'f' ? &request->file : &request->duration) = value;
        else
            append_option(&options, name, value);
    }
    struct error err = {0};
    struct agent_options parsed;
    if (!agent_options_parse(all, &parsed, &err))
        cli_usage_error("--%s", err.message);
    request->to_socket = parsed.net[0];
    if (begins && !names_data) {
        append_option(&options, "cpu", "samples");
        append_option(&options, "heap", "sites");
        append_option(&options, "probes", "n"); /* they would distort the CPU samples */
    }
    return options;
}

static void take_verb(struct record_request *request, char **words, int count) {
    if (count == 0)
        return;
    bool picks = is_one_of(words[0], "enable", "disable");
    if (!picks && strcmp(words[0], "start") != 0 && !is_one_of(words[0], "dump", "stop"))
        cli_usage_error("with -p, say start, dump, stop, enable GLOB or disable GLOB, not '%s'",
                        words[0]);
    if (count != 1 + picks || (picks && !words[1][0]))
        cli_usage_error(
            picks ? "%s takes one pattern of thread names" : "%s takes nothing after it", words[0]);
    request->verb = words[0];
    request->globs = picks ? words[1] : NULL;
}

int main(int argc, char **argv) {
    cli_start("hprof-record");
    const char *pid = NULL, *output = NULL, *values[MAX_FLAGS] = {0};
    struct command command = {
        .usage = "[FLAG...] -- COMMAND...\n"
                 "       hprof-record [FLAG...] -p PID [start|dump|stop|enable GLOB|disable GLOB]",
        .about =
            "Records a Java program into an hprof file. With -p it attaches to a running JVM:\n"
            "for -d SECONDS, until Ctrl-C, or from start to stop. dump writes the results so\n"
            "far, or with no recording a heap dump. enable and disable pick threads by name.",
        .examples = "  hprof-record -- java -jar app.jar && hprof-report --top java.hprof\n"
                    "  hprof-record --heap all --oom -o app.hprof -- java -jar app.jar\n"
                    "  hprof-record --cpu times --include com.shop -- java -jar app.jar\n"
                    "  hprof-record --cpu wall --monitor -p 4711 -d 30\n",
        .statuses = "that of COMMAND; or 0 done, 2 wrong usage or the JVM refused.",
        .takes_flags_after_operand = &pid,
        .operand_choices = "start|dump|stop|enable|disable"};
    command_add(&command, (struct flag){.help = "Flags"});
    command_add(&command, (struct flag){"pid", "PID", "the JVM to attach to", &pid, 'p'});
    command_add(&command, (struct flag){"output", "FILE", "the same as --file", &output, 'o'});
    add_agent_flags(&command, values);
    int count = command_parse(&command, argc, argv);
    argv[count] = NULL;
    for (size_t i = 0; output && i < agent_option_count; i++)
        if (strcmp(agent_option_table[i].name, "file") == 0)
            values[i] = output;

    struct record_request request = {0};
    if (pid)
        take_verb(&request, argv, count);
    else if (count == 0 || strcmp(argv[0], "start") == 0 || is_one_of(argv[0], "dump", "stop"))
        cli_usage_error("give a command to run, or first -p PID; see --help");
    else if (count > 1 && strcmp(argv[1], "--") == 0)
        cli_usage_error("'%s' is no flag's value: switches take y or n, and --threads takes names",
                        argv[0]);
    AUTO_FREE char *options =
        take_options(values, !request.verb || strcmp(request.verb, "start") == 0, &request);
    request.options = options;
    if (!pid)
        record_command(&request, argv);
    record_process(&request, (int)flag_number("pid", pid, 1, INT32_MAX));
    return STATUS_DONE;
}
