/* Hashes that are the same in every run of a program, as stable_name's names are. */
#pragma once

#include "analysis/links.h"

/* Both accept NULL. */
static inline uint64_t stable_hash(struct objects *objects, const char *name) {
    AUTO_FREE char *stable = name ? stable_name(name, &objects->error) : NULL;
    return stable ? hash_add_text(0, stable) : 0;
}

static inline uint64_t stable_link_hash(struct objects *objects, const struct link *link) {
    return link ? hash_add(hash_add(link->kind + 1u, stable_hash(objects, link->name)),
                           stable_hash(objects, link->declared_by))
                : 0;
}
