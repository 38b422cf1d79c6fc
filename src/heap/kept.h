/* The values that a redacted dump keeps. It starts zeroed. */
#pragma once

#include "heap/id_set.h"
#include "parse/write/catalog_redact.h"

/* Bytes of an instance's or an array's data; for a static, `start` is its position. */
struct kept_range {
    uint64_t start, end;
    uint32_t next; /* of the same id, or MAP_MISSING */
};

struct kept {
    struct id_set objects; /* all of whose values stay */
    /* Each gives the first of a list in `ranges`: by the id of a class, or else of an array. */
    struct map fields, statics, array_parts;
    VEC(struct kept_range) ranges;
    struct kept_names names; /* in thread records */
};

/* `lists` is one of the three maps. */
static inline bool kept_add(struct kept *kept, struct map *lists, uint64_t id, uint64_t start,
                            uint64_t end, struct error *err) {
    return VEC_PUSH(kept->ranges, err, (struct kept_range){start, end, map_get(lists, id)}) &&
           map_put(lists, id, kept->ranges.count - 1, err);
}

static inline void kept_free(struct kept *kept) {
    id_set_free(&kept->objects);
    map_free(&kept->fields);
    map_free(&kept->statics);
    map_free(&kept->array_parts);
    VEC_FREE(kept->ranges);
}
