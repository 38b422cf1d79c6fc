/* A request in words: the flags of a command line. The tools, the web server, the terminal browser
 * and MCP all ask in these, so what one can ask, the others can. It borrows every text. */
#pragma once

#include "report/request.h"

struct question {
    const struct report_set *set; /* NULL for SQL */
    /* The values of the flags: NULL if one is not given, and "" if it takes none. */
    const char *reports[MAX_CHOSEN_REPORTS]; /* in the order of the set */
    const char *filters[FILTER_LIMIT];
    const char *top, *offset, *sort, *quick, *under, *group_by, *values;
    const char *match, *weight, *inverted, *by_thread, *focus;
    const char *from, *until, *old_from, *old_until, *native, *step;
    const char *sql;

    char sort_column[256]; /* for the request to borrow */
};

enum question_kind { OF_FILE = 1, OF_DIFF = 2, OF_SQL = 4 };
enum { DEFAULT_ROWS = 20 };

/* A flag that chooses rows. */
struct row_flag {
    const char *name, *argument, *help; /* `argument` is NULL if it takes none */
    size_t place;                       /* of its value in a question */
    unsigned kinds;                     /* the questions that take it */
    bool once;                          /* on a command line, it cannot be given twice */
};
extern const struct row_flag row_flags[]; /* the last has no name */

/* Where the flag's value goes; NULL if this kind of question does not take it. */
const char **question_place(struct question *question, const struct row_flag *flag);
/* Gives a flag its value. `name` is a report or a row flag, without dashes. A flag that takes no
 * argument accepts NULL, "", "1" and "true", and is left out for "0" and "false". */
bool question_set(struct question *question, const char *name, const char *value,
                  struct error *err);

/* Checks all that it can without the file. The request borrows from the question. */
bool question_request(struct question *question, struct request *request, struct error *err);

/* The command line that asks the same, as a JSON string. `files` ends with NULL, and has the old
 * file first in a comparison; `file_flags` are as in a request. */
json_t *question_command(const struct question *question, const char *const *files,
                         const char *const *file_flags);
