#include <regex.h>
#include <string.h>
#include <unistd.h>

#include "cli/choose.h"
#include "cli/open.h"
#include "cli/print.h"

static char *read_sql(const char *file) {
    if (strcmp(file, "-") == 0)
        cli_usage_error("the dump and the SQL cannot both come from stdin");
    if (isatty(STDIN_FILENO))
        cli_say("type the SQL, and end it with Ctrl-D");
    char *sql = NULL;
    size_t size = 0;
    if (getdelim(&sql, &size, '\0', stdin) < 0)
        cli_usage_error("give the SQL after the file, or on stdin");
    return sql;
}

/* JSON has ids as strings, which people paste. To SQLite, such a string equals no number. */
static void warn_of_quoted_ids(const char *sql) {
    regex_t quoted;
    if (regcomp(&quoted, "(=| in *\\()[[:space:]]*'0x[[:xdigit:]]+'", REG_EXTENDED | REG_ICASE))
        return;
    if (regexec(&quoted, sql, 0, NULL, 0) == 0)
        cli_say("ids are numbers, so write 0x... without quotes, or rows may be missed");
    regfree(&quoted);
}

int main(int argc, char **argv) {
    cli_start("hprof-query");
    struct command command = {
        .usage = "[FLAG...] FILE [SQL]\n       hprof-query --schema",
        .about = "Runs one read-only SQLite statement on FILE: a database, or a dump, which is\n"
                 "imported first. With no SQL, it is read from stdin.",
        .examples =
            "  hprof-query dump.hprof 'SELECT string(email) FROM \"com.shop.Customer\" LIMIT 5'\n"
            "  hprof-query dump.hprof 'SELECT * FROM path(0x7f001230)'\n"
            "  hprof-query --format csv dump.hprof.db <question.sql\n"};
    const char *schema = NULL;
    struct question question = {0};
    struct output_flags output_flags = {0};
    struct import_flags import_flags = {0};
    command_add(&command, (struct flag){.help = "Flags"});
    command_add(&command,
                (struct flag){"schema", NULL, "explain every table, column and function", &schema});
    add_question_flags(&command, &question);
    add_output_flags(&command, &output_flags, false);
    add_label_flag(&command, &import_flags);
    command_add(&command, (struct flag){.help = "Importing a dump"});
    add_import_flags(&command, &import_flags);
    int operands = command_parse(&command, argc, argv);
    if (operands > (schema ? 1 : 2) || (operands == 0 && !schema))
        cli_usage_error("name a file, and give the SQL in one pair of quotes; see --help");
    if (operands == 2 && strchr(argv[0], ' ') && access(argv[0], F_OK) != 0 &&
        access(argv[1], F_OK) == 0)
        cli_usage_error("name the file first, and then give the SQL");
    struct output out = output_from(&output_flags);
    AUTO_OPTIONS struct import_options options = import_options_from(&import_flags);
    struct request request = request_from(&question);
    if (schema) {
        print_reports(NULL, &request, &out, output_flags.path, operands ? argv[0] : "");
        return STATUS_DONE;
    }
    AUTO_FREE char *typed = operands == 2 && strcmp(argv[1], "-") != 0 ? NULL : read_sql(argv[0]);
    warn_of_quoted_ids(request.sql = typed ? typed : argv[1]);
    AUTO_WORKSPACE struct workspace *workspace = open_input(argv[0], &options);
    print_reports(workspace, &request, &out, output_flags.path, argv[0]);
    return (int)tell_about_source(workspace);
}
