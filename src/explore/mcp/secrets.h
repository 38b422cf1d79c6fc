/* What a server that was started without --values keeps to itself. */
#pragma once

#include "report/question.h"

#define ASK_FOR_VALUES "Only the user can allow that, by starting hprof-mcp with --values."

/* By IS_VALUE, or by a key that holds a value in every report that has it. */
bool column_is_secret(const struct column *column);
bool cell_is_secret(const struct report *report, const struct column *column, const json_t *row);
/* Whether the flag is good for nothing but to ask about values. */
bool flag_is_secret(const struct row_flag *flag);
/* Refuses a question in which a value could decide the choice or the order of the rows. */
bool check_keeps_secrets(struct question *question, const struct request *request,
                         struct error *err);
