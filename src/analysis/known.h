/* What the rules know of a pile in some library: see "known-leak" in docs/rules.md. */
#pragma once

#include "analysis/paths.h"

struct known {
    const struct rule *rule; /* NULL if none fits */
    const char *name;        /* of the cache, table or meter; or NULL */
    int64_t items;           /* if the rule knows better than the collection; or -1 */
    const char *tag;         /* for a series: the key that has most values, or NULL */
    uint64_t tag_values;
};

/* `path` leads to the structure, and `inner` and `main_class` are things in it, or nothing. */
struct known recognise(struct analysis *analysis, const struct path *path, uint32_t inner,
                       const char *main_class);
