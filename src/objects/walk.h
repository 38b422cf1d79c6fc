/* One walk through one collection: what all the decoders share. */
#pragma once

#include "objects/collections.h"

struct walk {
    struct objects *objects;
    uint32_t collection;
    const struct rule *rule;
    entry_fn *visit;
    void *context;
    uint32_t gap, null_item, overflow; /* the markers that the rule names, or NO_NODE */
    uint64_t steps; /* that are left: a dump that was taken during a change can have a cycle */
    uint64_t room;  /* for more entries; 0 once the visitor has had enough */
};

/* A field of the collection itself. */
static inline struct value own(const struct walk *walk, enum meaning meaning) {
    return role_value(walk->objects, walk->collection, ROLE_COLLECTION, meaning);
}

/* A field of one of its parts. */
static inline struct value in_part(const struct walk *walk, uint32_t part, enum meaning meaning) {
    return value_meaning(walk->objects, part, walk->rule, meaning);
}

static inline bool has_room(const struct walk *walk) {
    return walk->room && objects_ok(walk->objects);
}

static inline bool goes_on(struct walk *walk) {
    return has_room(walk) && walk->steps && walk->steps--;
}

static inline bool is_marker(struct value value, uint32_t marker) {
    return marker && value.node == marker;
}

/* Not null; a number always is. */
static inline bool is_something(struct value value) {
    return value.node || value.type > TYPE_OBJECT;
}

static inline void add(struct walk *walk, struct value key, struct value value) {
    if (!has_room(walk) || is_marker(key, walk->gap))
        return;
    key.node = is_marker(key, walk->null_item) ? NO_NODE : key.node;
    walk->room = walk->visit(walk->context, entry_of(key, value)) ? walk->room - 1 : 0;
}

static inline void add_item(struct walk *walk, struct value item) {
    add(walk, item, (struct value){0});
}
