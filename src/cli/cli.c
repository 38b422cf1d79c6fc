#include "cli/cli.h"

#include <jansson.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/terminal.h"
#include "db/draft.h"

static const char *tool_name;

static void on_fatal_signal(int number) {
    draft_remove_sigsafe();
    raise(number); /* the default action is back, so the parent sees the signal */
}

/* Jansson would leave out a row or a frame that it cannot hold, and the report would look whole. */
static void *allocate_or_exit(size_t bytes) {
    void *memory = malloc(bytes);
    if (memory)
        return memory;
    struct error err = {0};
    error_no_memory(&err);
    cli_fail(NULL, &err);
}

void cli_start(const char *tool) {
    tool_name = tool;
    json_set_alloc_funcs(allocate_or_exit, free);
    terminal_init();
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
    struct sigaction clean_up = {.sa_handler = on_fatal_signal, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction before;
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN) /* nohup */
            sigaction(fatal[i], &clean_up, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* a file size limit then fails the write, like a full disk */
}

const char *cli_tool(void) {
    return tool_name;
}

static void say(const char *format, va_list args) {
    char message[4096];
    vsnprintf(message, sizeof message, format, args);
    fprintf(stderr, "%s: ", tool_name);
    terminal_print(stderr, message);
    fputc('\n', stderr);
}

void cli_say(const char *format, ...) {
    va_list args;
    va_start(args, format);
    say(format, args);
    va_end(args);
}

void cli_fail(const char *subject, const struct error *err) {
    cli_say("%s%s%s", subject ? subject : "", subject ? ": " : "", err->message);
    exit(err->kind == ERROR_RESOURCES ? STATUS_RESOURCES
         : err->kind == ERROR_DAMAGED ? STATUS_CHECK_FAILED
                                      : STATUS_USAGE);
}

void cli_usage_error(const char *format, ...) {
    va_list args;
    va_start(args, format);
    say(format, args);
    va_end(args);
    exit(STATUS_USAGE);
}

void cli_close_output(FILE *file, const char *name) {
    bool failed = ferror(file);
    if (fclose(file) == 0 && !failed)
        return;
    struct error err = {0};
    error_errno(&err, "cannot write %s", name);
    cli_fail(NULL, &err);
}

bool cli_same_file(const char *a, const char *b) {
    struct stat first, second;
    bool is_stdin = a[0] == '-' && !a[1];
    return (is_stdin ? fstat(STDIN_FILENO, &first) : stat(a, &first)) == 0 &&
           stat(b, &second) == 0 && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
