/* What one link shows, and where the cursor is in it: a sheet, or a table of which only the rows
 * around the cursor are held. */
#pragma once

#include "explore/terminal/sheets.h"

/* Gives the view that answers some flags, as view_of does; NULL on failure. */
struct asker {
    json_t *(*ask)(void *context, const json_t *flags, struct error *err);
    void *context;
};

struct place {
    json_t *link;
    int64_t cursor, top, total; /* in rows, or in a sheet's lines */

    json_t *view;     /* of the rows in hand; or NULL */
    json_t *failure;  /* the sentence that came instead; or NULL */
    int64_t unlisted; /* rows that the report counts but does not give */
    double largest;   /* amount so far, which a full bar stands for */

    json_t *items, *lines; /* of a sheet; or NULL */
    int lines_width;
};

/* Gets what a screen around that row shows, unless it is in hand, and then puts the cursor there. A
 * refusal becomes the place's `failure`. False if the user cancelled, which leaves what was in
 * hand. */
bool place_load(struct place *place, int64_t row, struct asker asker, const struct canvas *canvas);
/* Lets go of the rows, until they are loaded again. */
void place_unload(struct place *place);
void place_free(struct place *place);

/* These give NULL where there is none. */
const json_t *place_table(const struct place *place);
const json_t *place_columns(const struct place *place);
const json_t *place_row(const struct place *place, int64_t index);
const json_t *place_item(const struct place *place, int64_t line);
/* The key of the amount that bars show. */
const char *place_measure(const struct place *place);

/* The key of the amount to dive by, if the selected row is a branch of a tree of amounts. */
const char *place_dive_key(const struct place *place);

/* Whether the table is sorted by a column of the view. */
bool place_is_sorted_by(const struct place *place, const json_t *column);
/* If not, it has one page, and the other rows are `unlisted`. */
bool place_is_paged(const struct place *place);
