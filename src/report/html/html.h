/* The parts of the HTML writer. All text from a file goes through markup.c. */
#pragma once

#include "report/figures/tree.h"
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

/* --- stacks.c --- */

/* Adds the stack to `stacks`, which start zeroed. With NULL, it is all written as text. */
void html_stack(const struct output *out, const json_t *frames, struct tree *stacks);
/* {"names", "nodes"}: a node is two numbers, how far back its caller is and its name. */
void html_stack_data(const struct output *out, const struct tree *stacks);

/* --- figure.c --- */

void html_figures(const struct output *out);
