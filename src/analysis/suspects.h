/* The places where memory piles up. Each is a separate subtree of the dominator tree, so no two
 * overlap. */
#pragma once

#include "analysis/paths.h"
#include "analysis/tally.h"

enum { MAX_CONTENTS = 5 };

enum suspect_kind { SUSPECT_PLAIN, SUSPECT_LOADERS, SUSPECT_THREAD_LOCAL, SUSPECT_QUEUE };

struct suspect {
    enum suspect_kind kind;
    uint32_t node; /* the object, or the largest in a group of one class */
    uint64_t objects, retained_bytes;
    int64_t items; /* if it is a collection that knows its size; or -1 */
    struct path path;
    struct share contents[MAX_CONTENTS]; /* its main classes; `objects` is 0 after the last */
    const char *allocated_at;            /* the frame that allocated most of it, or NULL */
    uint32_t trace;                      /* a stack with that frame */

    uint32_t row, parent_node; /* in the stored tree */
};

typedef VEC(struct suspect) suspect_vec;

void find_suspects(struct analysis *analysis, suspect_vec *suspects);
void suspects_free(suspect_vec *suspects);
