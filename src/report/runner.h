/* What the three files that run reports share. run.c takes the reports in turn and says what goes
 * with their rows, rows.c chooses and writes one page of rows, and report_sql.c runs their SQL. */
#pragma once

#include "report/leaders.h"
#include "report/match.h"
#include "report/workspace.h"

struct runner {
    struct workspace *workspace;
    const struct request *request;
    struct output *out;
    struct error *err;
    sqlite3_stmt *frames;
    json_t *said; /* the notes so far, as keys */

    /* The report in hand. */
    const struct report *report;
    const char *argument;
    const struct column *sort; /* or NULL */
    bool ascends;
    const char *match; /* or NULL */
    int64_t offset, limit;
    struct leaders *leaders; /* that choose its rows in place of the limit, or NULL */
    uint32_t under;

    /* What writing its rows found. */
    int64_t unmatched;
    bool has_cut_values;       /* among the unmatched rows */
    json_t *listed_note;       /* what its listing had to say, or NULL */
    const char *listed_remark; /* likewise, of having no rows */
};

/* rows.c. Writes one page, and returns how many rows there are besides. */
int64_t write_rows(struct runner *runner);

/* report_sql.c. These take `sql`, which is SQLite's to free, and bind the parameters that report.h
 * names. */
sqlite3_stmt *prepare_report_sql(const struct runner *runner, char *sql);
int64_t read_report_count(const struct runner *runner, char *sql);
/* The query for the report's rows in their order: those of the page, or else all of them. */
char *rows_sql(const struct runner *runner, bool is_paged);
