/* Draws any report's rows, one on each line, by the columns of its view. */
#pragma once

#include "explore/terminal/place.h"

/* The headings go on line `y`, and `count` rows from the place's `top` below them. */
void table_draw(const struct place *place, struct canvas *canvas, int y, int count);
/* The texts of a row that a table may have had to shorten, on one line. */
json_t *table_row_text(const struct place *place, const json_t *row);
