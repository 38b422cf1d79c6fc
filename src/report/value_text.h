/* Objects and values as people write them. The rules say which fields make up a date and the like.
 */
#pragma once

#include "objects/values.h"

enum { SHOWN_CHARS = 200 }; /* of a string, in a report */

/* "true", "null", a string's text, "RED", "2024-02-29", "3 items" and so on. A longer string ends
 * in "…". NULL for an object that is not one value, and where the file has no values. */
json_t *value_text(struct objects *objects, struct value value, uint32_t max_chars);
/* The same, but any other object shows its first fields: "{id=7, name=Ada}". */
json_t *value_summary(struct objects *objects, struct value value);

static inline struct value value_of_node(uint32_t node) {
    return (struct value){TYPE_OBJECT, .node = node};
}
