/* Runs the SQL of a report. */
#include <string.h>

#include "report/runner.h"

static void bind(const struct runner *runner, sqlite3_stmt *stmt, int index) {
    const struct request *request = runner->request;
    const char *name = sqlite3_bind_parameter_name(stmt, index) + 1, *text = runner->argument;
    bool may_merge_rows = !(request->sort || runner->match || request->offset);
    for (int filter = 0; filter < FILTER_LIMIT; filter++)
        text = strcmp(name, filter_names[filter]) == 0 ? request->filters[filter] : text;
    if (strcmp(name, "rows") == 0)
        sqlite3_bind_int64(stmt, index, may_merge_rows ? runner->limit : 0);
    else if (strcmp(name, "people") == 0)
        sqlite3_bind_int(stmt, index, runner->out->format->for_people);
    else if (strcmp(name, "values") == 0)
        sqlite3_bind_int(stmt, index, request->shows_values);
    else if (strcmp(name, "withheld") == 0)
        sqlite3_bind_int(stmt, index, request->withholds_paths);
    else if (strcmp(name, "matching") == 0)
        sqlite3_bind_int(stmt, index, runner->match != NULL);
    else if (strcmp(name, "native") == 0)
        sqlite3_bind_int(stmt, index, request->scope.shows_native);
    else if (strcmp(name, "brief") == 0)
        sqlite3_bind_int(stmt, index, runner->out->brief);
    else
        sqlite3_bind_text(stmt, index, text, -1, SQLITE_STATIC);
}

sqlite3_stmt *prepare_report_sql(const struct runner *runner, char *sql) {
    sqlite3_stmt *stmt = sql ? sql_prepare(runner->workspace->db, sql, runner->err) : NULL;
    sqlite3_free(sql);
    if (!stmt)
        error_no_memory(runner->err);
    for (int i = 1; i <= sqlite3_bind_parameter_count(stmt); i++)
        bind(runner, stmt, i);
    return stmt;
}

int64_t read_report_count(const struct runner *runner, char *sql) {
    AUTO_STMT sqlite3_stmt *stmt = prepare_report_sql(runner, sql);
    return stmt && sql_next(stmt, runner->err) ? sqlite3_column_int64(stmt, 0) : 0;
}

/* A share is sorted as it is shown, rounded, so that pages are in the order of the whole. */
char *rows_sql(const struct runner *runner, bool is_paged) {
    const struct report *report = runner->report;
    sqlite3_str *order = sqlite3_str_new(NULL), *sql = sqlite3_str_new(NULL);
    if (runner->sort)
        sqlite3_str_appendf(order,
                            runner->sort->type == COL_PERCENT ? "round(\"%w\", 3) %s NULLS LAST, "
                                                              : "\"%w\" %s NULLS LAST, ",
                            runner->sort->name, runner->ascends ? "ASC" : "DESC");
    sqlite3_str_appendall(order, report->order);
    for (const struct column *column = report->columns; column->type; column++)
        sqlite3_str_appendf(
            sql, column->type == COL_PERCENT ? "%sround(\"%w\", 3) AS \"%w\"" : "%s\"%w\"",
            column == report->columns ? "SELECT " : ", ", column->name, column->name);
    sqlite3_str_appendf(sql,
                        " FROM (SELECT * FROM (%s) ORDER BY %s LIMIT %lld OFFSET %lld) ORDER BY %s",
                        report->sql, sqlite3_str_value(order),
                        is_paged && runner->limit ? (long long)runner->limit : -1,
                        is_paged ? (long long)runner->offset : 0,
                        runner->out->is_tree ? report->tree_order : sqlite3_str_value(order));
    sqlite3_free(sqlite3_str_finish(order));
    return sqlite3_str_finish(sql);
}
