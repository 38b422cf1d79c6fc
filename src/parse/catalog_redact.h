/* Takes out of a catalog all that is neither a name nor a profile. */
#pragma once

#include "parse/catalog.h"

/* `name_ids` are the strings that the heap uses. */
bool catalog_redact(struct catalog *catalog, const u64_vec *name_ids, struct error *err);
