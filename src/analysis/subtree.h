/* What one object retains, from the whole dominator tree. Its outline has the rows that
 * heap/outline.h describes, but they are made only as they are opened. */
#pragma once

#include "base/queue.h"
#include "heap/outline.h"
#include "objects/objects.h"

/* What a row has besides its outline_row. */
struct branch {
    u32_vec waiting; /* its objects whose children have no rows yet; none once it is open */
    uint32_t last_child, sibling_before; /* rows, or 0 */
    uint64_t most;                       /* that one of its objects retains */
};

/* It starts zeroed but for `objects`. Row 0 only holds the top rows. */
struct subtree {
    struct objects *objects;
    struct outline outline; /* a row's `cls` may be another loader's copy of its node's class */
    VEC(struct branch) branches;
    /* Opening goes all the way down from an object that retains no more. That saves passes over the
     * database where the rows below will be wanted too, and changes no row. */
    uint64_t eager_bytes;
    uint64_t placed; /* the objects that were looked at */

    uint64_t single_bytes;
    uint32_t *namesakes; /* by class: 1 plus the one that stands for it, once that is known */
    struct map class_by_fields, row_by_step;
};

void subtree_free(struct subtree *tree);
#define AUTO_SUBTREE(name, heap) CLEANUP(subtree_free) struct subtree name = {heap}

/* Opens row 0. Below it is the node's row, or for NO_NODE the top of the whole tree. `live_bytes`
 * are those of all reachable objects. */
bool subtree_start(struct subtree *tree, uint32_t node, uint64_t live_bytes);
/* Puts the rows below a row in `children`, largest first, and completes its `folded` and `bytes`.
 * Its parent must have been opened. It takes time in proportion to the objects in those rows and in
 * the chain that it folds. `children` may be NULL. */
void subtree_open(struct subtree *tree, uint32_t row, u32_vec *children);
/* How its parent holds a row: a field or a stand-in for one; NULL if neither. */
const char *subtree_field(struct subtree *tree, uint32_t row);

/* Goes through a subtree's rows from the largest down, so a parent comes before its children. It
 * starts zeroed but for `tree`. */
struct descent {
    struct subtree *tree;
    u32_vec rows; /* those so far, which are open */
    struct queue waiting;
    u32_vec children;
};

/* Adds a row to `rows`; false if there are no more. */
bool descend(struct descent *descent);
void descent_free(struct descent *descent);

struct class_total {
    uint64_t objects, bytes;
    uint64_t retained_bytes; /* with no byte counted twice */
};

/* Of the node and all that it retains, by the index of the class; for big_free. NULL on failure. */
struct class_total *class_totals_under(struct objects *objects, uint32_t node);
