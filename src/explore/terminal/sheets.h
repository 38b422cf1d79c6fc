/* Text to read, parts of which lead somewhere: a row in full, a menu, the help. A sheet is a JSON
 * list of items {"label", "text", "link"}, of which only the text is needed. One with "is_line" is
 * a frame, a step or the like, and one with "is_command" is there to be copied. */
#pragma once

#include "explore/terminal/canvas.h"
#include "explore/terminal/links.h"

/* A column of a view, for the functions that take a report's. It borrows from `column`. */
struct column column_in_view(const json_t *column);

/* Takes `link`. Both it and `label` may be NULL. */
void sheet_add(json_t *items, const char *label, const char *text, json_t *link);
/* What text shows below a row: its sentences, lines and stack. */
json_t *sheet_of_story(const json_t *columns, const json_t *row);
/* All that a row has. */
json_t *sheet_of_row(const json_t *columns, const json_t *row);
/* Takes the items. */
json_t *link_to_sheet(const char *title, json_t *items);

/* Breaks the items into lines {"item", "label", "indent", "text"} for a canvas. With `most` above 0
 * it is a preview, which stops soon after so many, and leaves each frame or step on one line. */
json_t *sheet_lines(const json_t *items, const struct canvas *canvas, size_t most);
