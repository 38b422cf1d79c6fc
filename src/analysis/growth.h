/* What grew between two dumps, by the chain of fields that owns it. Each byte counts in one row. */
#pragma once

#include "analysis/claims.h"

enum { OLD_DUMP, NEW_DUMP, DUMPS };

struct growth {
    const struct claims *claims; /* of a dump that has its chain */
    uint32_t chain;
    int64_t bytes[DUMPS];
};

typedef VEC(struct growth) growth_vec;

/* Gives the rows that changed, in no order. A field has one if what it holds changed in size. If
 * there are only more or fewer such fields, that counts for the chain that holds their objects. */
bool compare_claims(const struct claims claims[DUMPS], growth_vec *rows, struct error *err);

static inline int64_t growth_of(const struct growth *row) {
    return row->bytes[NEW_DUMP] - row->bytes[OLD_DUMP];
}
