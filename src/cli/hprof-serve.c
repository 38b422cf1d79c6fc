#include <signal.h>
#include <unistd.h>

#include "base/os.h"
#include "cli/open.h"
#include "explore/web/server.h"

static struct site site;
static struct server *server;
static char address[64];

static void print_address(void) {
    if (isatty(STDOUT_FILENO) && isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr); /* the progress bar */
    puts(address);
    fflush(stdout);
}

static void announce(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, print_address);
}

/* A file that is no good mostly fails before this, and then no address is printed. */
static void *announce_soon(void *unused UNUSED) {
    sleep(1);
    announce();
    return NULL;
}

static _Noreturn void fail_to_load(const struct error *err) {
    if (site.has_visitors)
        sleep(2); /* so that an open page learns why */
    server_stop(server);
    cli_fail(NULL, err);
}

static void warn_about(const struct pinned *pinned) {
    struct error err = {0};
    AUTO_WORKSPACE struct workspace *workspace = pinned_workspace(pinned, cli_listener, &err);
    if (!workspace)
        fail_to_load(&err);
    tell_about_source(workspace);
}

int main(int argc, char **argv) {
    cli_start("hprof-serve");
    signal(SIGPIPE, SIG_IGN);
    os_share_heap();
    struct command command = {
        .usage = "[FLAG...] [FILE]\n       hprof-serve [FLAG...] OLD NEW",
        .about =
            "Serves an explorer for your browser, on this machine only, and prints its address.\n"
            "FILE is a database, or a dump, which is imported first. With no FILE it takes\n"
            "$HPROF_DB, or else the newest database in the current folder. With two, it explores\n"
            "NEW and compares it with OLD. Ctrl-C ends it.",
        .examples = "  hprof-serve dump.hprof\n"
                    "  hprof-serve before.hprof after.hprof\n"
                    "  ssh -t -L 7070:127.0.0.1:7070 server hprof-serve --port 7070 dump.hprof\n"};
    const char *port = NULL;
    struct import_flags import_flags = {0};
    command_add(&command, (struct flag){.help = "Flags"});
    command_add(&command,
                (struct flag){"port", "N", "listen on this port (default: a free one)", &port});
    add_label_flag(&command, &import_flags);
    command_add(&command, (struct flag){.help = "Importing a dump"});
    add_import_flags(&command, &import_flags);
    int operands = command_parse(&command, argc, argv);
    if (operands > 2)
        cli_usage_error("name one file, or the old and then the new; see --help");
    if (operands == 2 && is_stream(argv[0]))
        cli_usage_error(
            "the old dump cannot come from a pipe; import it first with hprof-import -o");
    uint16_t port_number = port ? (uint16_t)flag_number("port", port, 0, UINT16_MAX) : 0;
    AUTO_OPTIONS struct import_options options = import_options_from(&import_flags);
    AUTO_FREE char *found = operands ? NULL : default_input();
    const char *file = operands ? argv[operands - 1] : found;
    check_input(file);

    struct error err = {0};
    if (!site_start(&site, file, operands == 2 ? argv[0] : NULL,
                    flags_for_same_answers(&import_flags), &err) ||
        !(server = server_start(&site, port_number, &err)))
        cli_fail(NULL, &err);
    snprintf(address, sizeof address, "http://127.0.0.1:%u/%s/", server_port(server), site.token);
    options.progress = progress_also_heard_by(options.progress, site_hear_progress, &site);
    pthread_t announcer;
    if (pthread_create(&announcer, NULL, announce_soon, NULL) == 0)
        pthread_detach(announcer);
    bool is_loaded = site_load(&site, &options, &err);
    progress_clear(options.progress);
    if (!is_loaded)
        fail_to_load(&err);
    announce();
    if (site.old_pinned)
        warn_about(site.old_pinned);
    warn_about(site.pinned);
    if (isatty(STDERR_FILENO))
        cli_say("open that address in a browser; Ctrl-C ends this");
    for (;;) /* a signal ends the process, and with it all work */
        pause();
}
