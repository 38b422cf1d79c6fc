#include <string.h>

#include "base/units.h"
#include "cli/choose.h"
#include "cli/open.h"
#include "cli/print.h"
#include "report/reports/diff.h"

struct gate {
    bool is_percent;
    double limit;
};

static struct gate gate_from(const char *text) {
    char *end;
    uint64_t bytes;
    double percent = strtod(text, &end);
    if (text[0] >= '0' && text[0] <= '9' && strcmp(end, "%") == 0)
        return (struct gate){true, percent};
    if (!units_parse_bytes(text, &bytes))
        cli_usage_error(
            "--fail-on-growth takes a size such as 10M or a share such as 5%%, not '%s'", text);
    return (struct gate){false, (double)bytes};
}

/* Says so if it has. */
static bool has_grown_too_much(sqlite3 *db, struct gate gate, const char *text) {
    struct error err = {0};
    AUTO_STMT sqlite3_stmt *live = sql_prepare(db, live_bytes_sql, &err);
    if (!live || !sql_next(live, &err))
        cli_fail(NULL, &err);
    if (sqlite3_column_type(live, 0) == SQLITE_NULL)
        cli_usage_error(
            "--fail-on-growth needs two heap dumps, or two profiles with allocation sites");
    int64_t before = sqlite3_column_int64(live, 0), growth = sqlite3_column_int64(live, 1) - before;
    if ((double)growth <= (gate.is_percent ? gate.limit / 100 * (double)before : gate.limit))
        return false;
    cli_say("the live heap grew by %s, from %s, which is more than %s", units_bytes(growth).text,
            units_bytes(before).text, text);
    return true;
}

static void attach_as_old(sqlite3 *db, sqlite3 *old) {
    struct error err = {0};
    AUTO_STMT sqlite3_stmt *attach = sql_prepare(db, "ATTACH ? AS old", &err);
    if (!SQL_RUN(attach, &err, sql_text(sqlite3_db_filename(old, "main"))))
        cli_fail(sqlite3_db_filename(old, "main"), &err);
}

/* The objects of each file can be read only on its own connection. */
static void copy_lifted(sqlite3 *db, sqlite3 *from) {
    struct error err = {0};
    int64_t has_heap = 0;
    sql_read_int(from, "SELECT count(*) FROM main.heap", &has_heap, &err);
    AUTO_STMT sqlite3_stmt *insert =
        sql_prepare(db, "INSERT INTO temp.lifted VALUES (?,?,?)", &err);
    AUTO_STMT sqlite3_stmt *rows = has_heap && insert && register_object_readers(from, &err)
                                       ? sql_prepare(from, "SELECT rank, owner FROM _lifted", &err)
                                       : NULL;
    while (rows && sql_next(rows, &err))
        SQL_FIND(insert, &err, sql_int(from == db), sql_int(sql_column_u64(rows, 0)),
                 sql_text(sql_column_text(rows, 1)));
    if (error_is_set(&err))
        cli_fail(sqlite3_db_filename(from, "main"), &err);
}

static void name_lifted(sqlite3 *db, sqlite3 *old) {
    struct error err = {0};
    if (!sql_exec(db, "CREATE TEMP TABLE lifted (is_new, rank, owner, PRIMARY KEY (is_new, rank))",
                  &err))
        cli_fail(NULL, &err);
    copy_lifted(db, old);
    copy_lifted(db, db);
}

int main(int argc, char **argv) {
    cli_start("hprof-diff");
    struct command command = {
        .usage = "[--REPORT...] [FLAG...] OLD NEW",
        .about =
            "Shows what grew between two heap dumps or profiles. Each is a database, or a\ndump, which is imported first.",
        .examples = "  hprof-diff before.hprof after.hprof\n"
                    "  hprof-diff --fail-on-growth 5% --json a/heap.hprof b/heap.hprof\n"};
    const char *limit = NULL;
    struct report_flags report_flags = {.set = diff_reports};
    struct output_flags output_flags = {0};
    struct import_flags import_flags = {0};
    add_report_flags(&command, &report_flags);
    command_add(&command,
                (struct flag){"fail-on-growth", "SIZE|PERCENT",
                              "exit with 1 if the live heap grew by more, such as 10M or 5%",
                              &limit});
    add_output_flags(&command, &output_flags, false);
    add_label_flag(&command, &import_flags);
    command_add(&command, (struct flag){.help = "Importing a dump"});
    add_import_flags(&command, &import_flags);
    if (command_parse(&command, argc, argv) != 2)
        cli_usage_error("name two files, the old and then the new; see --help");
    if (is_stream(argv[0]))
        cli_usage_error(
            "the old dump cannot come from a pipe; import it first with hprof-import -o");
    struct gate gate = limit ? gate_from(limit) : (struct gate){0};
    struct report_request request = request_from(&report_flags);
    struct output out = output_from(&output_flags);
    struct import_options options = import_options_from(&import_flags);

    AUTO_DB sqlite3 *old = open_input(argv[0], &options);
    AUTO_DB sqlite3 *db = open_input(argv[1], &options);
    progress_free(options.progress);
    attach_as_old(db, old);
    name_lifted(db, old);
    request.old = old;
    choose_default_reports(db, &report_flags, out.format, &request);
    bool failed = limit && has_grown_too_much(db, gate, limit);
    print_reports(db, &request, &out, output_flags.path, argv[1]);
    enum exit_status old_status = tell_about_source(old), status = tell_about_source(db);
    return (int)(failed ? STATUS_CHECK_FAILED : status ? status : old_status);
}
