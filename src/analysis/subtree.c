#include "analysis/subtree.h"

#include <string.h>

#include "base/sort.h"
#include "objects/graph.h"

enum {
    NEAR_NODES = 2 * CHUNK_VALUES, /* so near that their chunks are likely to be unpacked */
    SMALL_BYTES = 4096,
};

void subtree_free(struct subtree *tree) {
    outline_free(&tree->outline);
    for (size_t i = 0; i < tree->branches.count; i++)
        VEC_FREE(tree->branches.items[i].waiting);
    VEC_FREE(tree->branches);
    map_free(&tree->row_by_step);
    BIG_FREE(tree->namesakes);
    map_free(&tree->class_by_fields);
}

/* False after more objects than there are: a damaged database may lead round in a circle. */
static bool is_possible(struct objects *objects, uint64_t count) {
    return count <= objects->nodes
               ? objects_ok(objects)
               : error_set(&objects->error, ERROR_INPUT,
                           "the database is damaged in its dominator tree; import the dump again");
}

/* Copies of a class in several loaders count as one if their slots name the same fields. */
static uint32_t namesake_of(struct subtree *tree, uint32_t node) {
    struct objects *objects = tree->objects;
    struct object_class *cls = class_of(objects, node);
    if (cls == &objects->nothing)
        return 0;
    if (!tree->namesakes[cls->index]) {
        uint64_t hash = hash_add_text(0, cls->name);
        struct field_list fields = class_fields_of(objects, cls);
        for (uint32_t i = 0; i < fields.count; i++)
            hash = hash_add_text(hash, fields.items[i].name);
        if (map_get(&tree->class_by_fields, hash) == MAP_MISSING &&
            !map_put(&tree->class_by_fields, hash, cls->index, &objects->error))
            return 0;
        tree->namesakes[cls->index] = map_get(&tree->class_by_fields, hash) + 1;
    }
    return tree->namesakes[cls->index] - 1;
}

static bool is_of_classes(const struct subtree *tree, const struct outline_row *row) {
    return row->node && strcmp(tree->objects->classes[row->cls].name, "java.lang.Class") == 0;
}

/* A slot names a field only if it is the same one for all that the parent row stands for. */
static uint16_t via_of(struct subtree *tree, const struct outline_row *parent, uint32_t holder,
                       uint32_t node) {
    static const uint16_t implied[] = {[EDGE_LOCAL] = VIA_LOCAL,
                                       [EDGE_CLASS] = VIA_CLASS,
                                       [EDGE_DEFINED] = VIA_DEFINED,
                                       [EDGE_VALUES] = VIA_VALUES};
    struct objects *objects = tree->objects;
    bool is_of_arrays = objects->classes[parent->cls].is_array;
    if (path_parent_of(objects, node) != holder)
        return VIA_SEVERAL;
    if (is_of_arrays && !parent->period && !class_described_by(objects, node))
        return VIA_ELEMENT;
    struct edge edge = holding_edge(objects, holder, node);
    if (edge.slot == NO_SLOT)
        return implied[edge_kind_of(objects, edge)];
    if (parent->period && (is_of_classes(tree, parent) || namesake_of(tree, holder) != parent->cls))
        return VIA_NESTED;
    if (is_of_arrays)
        return VIA_ELEMENT;
    if (!parent->single && is_of_classes(tree, parent) &&
        (edge.slot >= SLOT_FIRST_STATIC || !class_described_by(objects, holder)))
        return VIA_STATIC;
    return (uint16_t)min_u64(edge.slot, VIA_FAR_SLOT);
}

/* Finds or adds it; 0 on failure. */
static uint32_t row_like(struct subtree *tree, struct outline_row wanted) {
    struct error *err = &tree->objects->error;
    uint64_t step = hash_add(hash_add(0, wanted.parent), (uint64_t)wanted.cls << 16 | wanted.via);
    uint32_t index = wanted.single ? MAP_MISSING : map_get(&tree->row_by_step, step);
    if (index != MAP_MISSING)
        return index;
    if (!VEC_RESERVE(tree->branches, 1, err) ||
        !(index = outline_add_row(&tree->outline, wanted, err)))
        return 0;
    struct branch *parent = &tree->branches.items[wanted.parent];
    tree->branches.items[tree->branches.count++] =
        (struct branch){.sibling_before = parent->last_child};
    parent->last_child = index;
    return wanted.single || map_put(&tree->row_by_step, step, index, err) ? index : 0;
}

/* Puts a node that `holder` dominates into the chain of the row `above`, or into a row below that.
 * Returns the row that the node's children go below; 0 if it has none. */
static uint32_t place(struct subtree *tree, uint32_t above, uint32_t holder, uint32_t node) {
    struct objects *objects = tree->objects;
    struct outline_row *parent = &tree->outline.rows.items[above];
    uint32_t cls = namesake_of(tree, node);
    uint64_t bytes = bytes_of(objects, node), retained = retained_by(objects, node);
    struct span children = list_of(objects, COLUMN_DOMINATED_START, node);
    bool has_children = children.next < children.end;
    if (parent->depth == MAX_OUTLINE_DEPTH ||
        (cls == parent->cls && (parent->period || !is_of_classes(tree, parent)))) {
        parent->folded++;
        parent->bytes += bytes;
        return has_children ? above : 0;
    }
    bool is_link = outline_is_in_chain(&tree->outline, parent, cls);
    struct outline_row wanted = {.parent = above, .cls = cls, .node = node};
    wanted.single = !is_link && retained >= tree->single_bytes;
    if (above)
        wanted.via = is_link ? VIA_LINK : via_of(tree, parent, holder, node);
    uint32_t index = row_like(tree, wanted);
    if (!index)
        return 0;
    struct outline_row *row = &tree->outline.rows.items[index];
    struct branch *branch = &tree->branches.items[index];
    row->objects++;
    row->bytes += bytes;
    row->retained_bytes += is_link ? bytes : retained;
    if (retained > branch->most || (retained == branch->most && node < row->node)) {
        branch->most = retained;
        row->node = node;
    }
    return !has_children ? 0 : is_link ? above : index;
}

/* The objects whose children are to be placed, each as node << 32 | row. Those that lie far from
 * their holder wait for the next round, so that each round reads the database in order. */
struct opening {
    struct subtree *tree;
    uint32_t row;
    u64_vec near, far;
};

static void place_children(struct opening *opening, uint32_t above, uint32_t holder) {
    struct subtree *tree = opening->tree;
    struct objects *objects = tree->objects;
    FOR_EACH_NODE (node, objects, COLUMN_DOMINATED_START, holder) {
        uint32_t row = is_possible(objects, ++tree->placed) ? place(tree, above, holder, node) : 0;
        u64_vec *next = llabs((int64_t)node - holder) < NEAR_NODES ? &opening->near : &opening->far;
        if (row && (row == opening->row || retained_by(objects, node) <= tree->eager_bytes))
            (void)PUSH(objects, *next, (uint64_t)node << 32 | row);
        else if (row)
            (void)PUSH(objects, tree->branches.items[row].waiting, node);
    }
}

static int by_value(const void *left, const void *right) {
    return compare_u64(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void open_row(struct subtree *tree, uint32_t row) {
    struct objects *objects = tree->objects;
    struct opening opening = {tree, row};
    u32_vec *waiting = &tree->branches.items[row].waiting;
    for (size_t i = 0; i < waiting->count; i++)
        (void)PUSH(objects, opening.far, (uint64_t)waiting->items[i] << 32 | row);
    VEC_FREE(*waiting);
    while (opening.far.count && objects_ok(objects)) {
        u64_vec round = opening.far;
        opening.far = opening.near;
        opening.near = round;
        VEC_SORT(opening.near, by_value);
        while (opening.near.count && objects_ok(objects)) {
            uint64_t next = opening.near.items[--opening.near.count];
            place_children(&opening, (uint32_t)next, (uint32_t)(next >> 32));
        }
    }
    VEC_FREE(opening.near);
    VEC_FREE(opening.far);
}

static void place_at_top(struct subtree *tree, uint32_t node) {
    uint32_t row = place(tree, 0, NO_NODE, node);
    if (row)
        (void)PUSH(tree->objects, tree->branches.items[row].waiting, node);
}

bool subtree_start(struct subtree *tree, uint32_t node, uint64_t live_bytes) {
    struct objects *objects = tree->objects;
    if (!BIG_NEW(tree->namesakes, objects->class_count, &objects->error) ||
        !PUSH(objects, tree->outline.rows, (struct outline_row){.cls = NO_CLASS}) ||
        !PUSH(objects, tree->branches, (struct branch){0}))
        return false;
    if (node) /* before there is a `single_bytes`, so that it is a row of its own */
        place_at_top(tree, node);
    tree->single_bytes = live_bytes / SINGLE_SHARE + 1;
    if (!node)
        FOR_EACH_NODE (top, objects, COLUMN_DOMINATED_START, NO_NODE)
            if (strength_of(objects, top) != REACH_UNREACHABLE)
                place_at_top(tree, top);
    return objects_ok(objects);
}

/* A parent comes before its children, and there are no ties. */
static struct queued by_size(const struct subtree *tree, uint32_t index) {
    const struct outline_row *row = &tree->outline.rows.items[index];
    return (struct queued){~row->retained_bytes, (uint64_t)row->depth << 32 | row->node, index};
}

void subtree_open(struct subtree *tree, uint32_t row, u32_vec *children) {
    open_row(tree, row);
    if (!children)
        return;
    CLEANUP(queue_free) struct queue sorted = {0};
    for (uint32_t child = tree->branches.items[row].last_child; child;
         child = tree->branches.items[child].sibling_before)
        queue_push(&sorted, by_size(tree, child), &tree->objects->error);
    for (children->count = 0;
         sorted.heap.count && PUSH(tree->objects, *children, queue_pop(&sorted));)
        continue;
}

const char *subtree_field(struct subtree *tree, uint32_t index) {
    const struct outline_row *row = &tree->outline.rows.items[index],
                             *parent = &tree->outline.rows.items[row->parent];
    if (!row->parent || row->via == VIA_FAR_SLOT)
        return NULL;
    bool is_in_class = class_described_by(tree->objects, parent->node) ||
                       (is_of_classes(tree, parent) && !parent->single);
    const char *fixed = outline_fixed_name(row->via, is_in_class);
    const struct object_field *field =
        fixed ? NULL : edge_field(tree->objects, (struct edge){parent->node, row->node, row->via});
    return field ? field->name : fixed;
}

/* Once much of the heap has been read, each further level would read all those chunks again. */
static void wait_below(struct descent *descent, uint32_t row) {
    struct subtree *tree = descent->tree;
    if (tree->placed > tree->objects->nodes / 16)
        tree->eager_bytes = max_u64(tree->eager_bytes, SMALL_BYTES);
    subtree_open(tree, row, &descent->children);
    for (size_t i = 0; i < descent->children.count; i++)
        queue_push(&descent->waiting, by_size(tree, descent->children.items[i]),
                   &tree->objects->error);
}

bool descend(struct descent *descent) {
    struct objects *objects = descent->tree->objects;
    if (!descent->rows.count && objects_ok(objects))
        wait_below(descent, 0);
    if (!descent->waiting.heap.count || !objects_ok(objects))
        return false;
    uint32_t row = queue_pop(&descent->waiting);
    wait_below(descent, row);
    return PUSH(objects, descent->rows, row) && objects_ok(objects);
}

void descent_free(struct descent *descent) {
    VEC_FREE(descent->rows);
    VEC_FREE(descent->children);
    queue_free(&descent->waiting);
}

/* An object whose children are being counted. */
struct visit {
    struct span children;
    uint32_t cls;
};

/* A class retains what its outermost instances do. `open` counts those on the way down. */
struct class_total *class_totals_under(struct objects *objects, uint32_t node) {
    struct class_total *totals = big_new(objects->class_count, sizeof *totals, &objects->error);
    AUTO_BIG uint32_t *open = big_new(objects->class_count, sizeof *open, &objects->error);
    VEC(struct visit) way = {0};
    for (uint64_t count = 0; totals && open && node && is_possible(objects, ++count);) {
        uint32_t cls = class_of(objects, node)->index;
        totals[cls].objects++;
        totals[cls].bytes += bytes_of(objects, node);
        totals[cls].retained_bytes += open[cls]++ ? 0 : retained_by(objects, node);
        (void)PUSH(objects, way,
                   (struct visit){list_of(objects, COLUMN_DOMINATED_START, node), cls});
        while (way.count &&
               !next_node(objects, COLUMN_DOMINATED, &way.items[way.count - 1].children, &node))
            open[way.items[--way.count].cls]--;
        node = way.count ? node : NO_NODE;
    }
    VEC_FREE(way);
    if (!objects_ok(objects))
        BIG_FREE(totals);
    return totals;
}
