/* What the reports that list single objects have in common. */
#pragma once

#include "report/listing.h"

/* Fails in the objects' error unless the text is an object's id. */
uint32_t node_or_refuse(struct objects *objects, const char *text);
/* The id in the text, or that of the largest class of that name. False if it is neither. */
bool id_named(struct objects *objects, const char *text, uint64_t *id);

/* NULL for NULL. */
json_t *json_text_in(struct objects *objects, sqlite3_stmt *row, int column);
/* NULL for NO_NODE, and where the dump has no roots. */
json_t *json_retained(struct objects *objects, uint32_t node);
/* To three places, as queries give it; NULL of nothing. */
json_t *json_percent(uint64_t part, uint64_t whole);
uint64_t live_bytes_of(struct objects *objects);

/* Gives a row what says which object it is: `id`, `class`, `class_object`, `thread`, `items` and
 * `application`; with --values `value` too. */
json_t *with_object(json_t *row, const struct listing *listing, uint32_t node);
/* Gives a row `label`, from those and `holder`: "java.util.HashMap (3 items)" and so on. */
json_t *with_label(json_t *row);
/* Whether its class, or the class that it stands for, passes --class. */
bool passes_class_filter(const struct listing *listing, uint32_t node);
/* The owner of the node in words, if that is only a few steps up its path; or NULL. */
json_t *near_holder_of(struct analysis *analysis, uint32_t node);
