/* An R8 or ProGuard mapping, which gives classes, fields, methods and lines their names back. */
#pragma once

#include "parse/catalog.h"

struct mapping;

/* The file may be packed as a dump may. NULL on failure. */
struct mapping *mapping_read(const char *path, struct error *err);
void mapping_free(struct mapping *mapping); /* accepts NULL */

/* Renames the classes and frames. A frame becomes several where methods were inlined, and leaves
 * its traces if the compiler made it up. Returns how many classes the mapping knows. */
size_t mapping_apply(struct mapping *mapping, struct catalog *catalog, struct error *err);
/* The true name for one spelled as in Java source, to free; NULL if it has none. Accepts NULLs. */
char *mapping_class(const struct mapping *mapping, const char *name, struct error *err);
/* After mapping_apply: the string with a field's true name, which may be `name_id` itself. */
uint64_t mapping_field(const struct mapping *mapping, struct catalog *catalog, uint64_t class_id,
                       uint64_t name_id, uint8_t type, struct error *err);
/* After mapping_apply: where the frame that was at `depth` in a trace is now, or else its caller.
 */
uint32_t mapping_depth(const struct mapping *mapping, uint32_t trace, uint32_t depth);
