/* The parts of the HTML writer. All text from a file goes through markup.c. */
#pragma once

#include "report/output/output.h"

/* --- markup.c --- */

/* Safe between tags and in a quoted attribute. Accepts NULL. */
void html_text(const struct output *out, const char *text);
/* `open` and `close` are markup. Writes nothing if `text` is NULL. */
void html_element(const struct output *out, const char *open, const char *text, const char *close);
/* A script element that holds data. */
void html_data(const struct output *out, const json_t *data);

/* --- table.c --- */

/* Writes the held rows, after the table's opening if they are its first, and releases them. */
void html_rows(struct output *out);
void html_end_rows(const struct output *out);
/* The one held row, as headings and values. */
void html_list(const struct output *out);

/* --- figure.c --- */

void html_figures(const struct output *out);
