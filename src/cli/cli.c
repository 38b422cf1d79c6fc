#include "cli/cli.h"

#include <fcntl.h>
#include <jansson.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/terminal.h"
#include "cli/busy.h"
#include "store/draft.h"

enum { MAX_LINKS = 40 };

static const char *tool_name;
static struct draft output_draft = {.fd = -1};
static char *output_path; /* the name that the draft will take */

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
    busy_wipe();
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

static void hear(void *context UNUSED, const char *message) {
    cli_say("%s", message);
}

const struct listener cli_listener = {hear};

void cli_fail(const char *subject, const struct error *err) {
    busy_stop();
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

/* The regular file that `path` leads to, or would make; to free. NULL for anything else, and for a
 * name of an open descriptor, such as /dev/stdout, whose owner would not see a new file. */
static char *regular_target(const char *path, struct error *err) {
    struct stat status, descriptors;
    bool has_descriptors = stat("/dev/fd", &descriptors) == 0;
    char *name = allocate_text(err, "%s", path);
    for (int links = 0; name && links < MAX_LINKS; links++) {
        if (lstat(name, &status) != 0 || S_ISREG(status.st_mode))
            return name;
        char target[PATH_MAX] = "";
        if ((has_descriptors && status.st_dev == descriptors.st_dev) ||
            readlink(name, target, sizeof target - 1) < 0)
            break;
        AUTO_FREE char *link = name;
        name = target[0] == '/' ? allocate_text(err, "%s", target)
                                : allocate_text(err, "%s/%s", dirname(link), target);
    }
    free(name);
    return NULL;
}

static void discard_output(void) {
    draft_discard(&output_draft);
    free(output_path);
    output_path = NULL;
}

/* What writing in place would have left. */
static mode_t usual_mode(const char *path) {
    struct stat status;
    mode_t mask = umask(0);
    umask(mask);
    return stat(path, &status) == 0 ? status.st_mode & 0777 : 0666 & ~mask;
}

/* -1 on failure. A report may be written in place where its folder takes no new file. */
static int open_descriptor(const char *path, bool is_private, struct error *err) {
    output_path = regular_target(path, err);
    if (error_is_set(err) || (access(path, F_OK) == 0 && access(path, W_OK) != 0))
        return -1;
    if (output_path && draft_create(&output_draft, output_path, err)) {
        atexit(discard_output);
        if (!is_private)
            fchmod(output_draft.fd, usual_mode(output_path));
        return dup(output_draft.fd);
    }
    if (output_path && (is_private || err->kind == ERROR_RESOURCES))
        return -1;
    *err = (struct error){0};
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, is_private ? 0600 : 0666);
}

/* A reader that has had enough ends us quietly, whatever our parent did with the signal. */
static void end_with_reader(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGPIPE);
    signal(SIGPIPE, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

FILE *cli_open_output(const char *path, bool is_private) {
    struct error err = {0};
    FILE *file = stdout;
    if (path && strcmp(path, "-") != 0 && strcmp(path, "/dev/stdout") != 0) {
        int fd = open_descriptor(path, is_private, &err);
        file = fd < 0 ? NULL : fdopen(fd, "w");
    }
    if (!file && !error_errno(&err, "cannot write %s", path))
        cli_fail(NULL, &err);
    if (!output_draft.path)
        end_with_reader();
    return file;
}

const char *cli_output_draft(void) {
    return output_draft.path;
}

void cli_close_output(FILE *file, const char *name) {
    struct error err = {0};
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        error_record_errno(&err, "cannot write %s", name);
    else if (output_draft.path)
        draft_publish(&output_draft, output_path, true, &err);
    discard_output();
    busy_stop();
    if (error_is_set(&err))
        cli_fail(NULL, &err);
}
