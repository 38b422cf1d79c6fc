#include <regex.h>
#include <string.h>
#include <unistd.h>

#include "base/os.h"
#include "cli/choose.h"
#include "cli/open.h"
#include "cli/print.h"
#include "report/query.h"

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
    const char *schema = NULL, *top = NULL, *sort = NULL;
    struct output_flags output_flags = {0};
    struct import_flags import_flags = {0};
    command_add(&command, (struct flag){.help = "Flags"});
    command_add(&command,
                (struct flag){"schema", NULL, "explain every table, column and function", &schema});
    command_add(&command,
                (struct flag){"top", "N",
                              "print only so many rows (20 without N), and count the rest", &top,
                              .is_argument = is_digits});
    command_add(&command, (struct flag){"sort", "COLUMN",
                                        "order by a column; :asc or :desc may follow", &sort});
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
    struct import_options options = import_options_from(&import_flags);
    struct report_request request = {.limit = top ? row_limit(top) : 0};
    AUTO_FREE char *sort_column = sort ? strdup(sort) : NULL;
    request.direction = sort_column ? take_direction(sort_column) : NATURAL;
    request.sort = sort_column;

    const char *file = operands ? argv[0] : "";
    AUTO_FREE char *typed =
        schema || (operands == 2 && strcmp(argv[1], "-") != 0) ? NULL : read_sql(file);
    if (!schema)
        warn_of_quoted_ids(typed ? typed : argv[1]);
    AUTO_DB sqlite3 *db = schema ? NULL : open_input(file, &options);
    progress_free(options.progress);
    out.file = open_output(output_flags.path, file);
    out.width = schema ? os_terminal_columns(fileno(out.file))
                       : 0; /* a value that was asked for is shown whole */
    struct error err = {0};
    if (schema ? !query_schema(&request, &out, &err)
               : !query_run(db, typed ? typed : argv[1], &request, &out, &err))
        cli_fail(schema ? NULL : file, &err);
    cli_close_output(out.file, output_flags.path ? output_flags.path : "the rows");
    return schema ? STATUS_DONE : (int)tell_about_source(db);
}
