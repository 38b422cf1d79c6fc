#include "analysis/holders.h"

#include "base/pattern.h"
#include "base/sort.h"

#define THROUGH_TARGET UINT32_MAX /* in `shape_by_node`: its path needs the object in question */
#define IS_ROOT UINT32_MAX        /* in `parents`, where 0 is "not reached" */

void holders_free(struct holders *holders) {
    shapes_free(&holders->shapes);
    VEC_FREE(holders->rows);
    VEC_FREE(holders->trail);
    VEC_FREE(holders->node_by_shape);
    map_free(&holders->row_by_key);
    BIG_FREE(holders->shape_by_node);
    BIG_FREE(holders->parents);
    BIG_FREE(holders->is_counted);
}

static struct objects *objects_of(const struct holders *holders) {
    return holders->shapes.analysis->objects;
}

static bool get_ready(struct holders *holders) {
    struct objects *objects = objects_of(holders);
    return BIG_NEW(holders->shape_by_node, objects->nodes, &objects->error) &&
           BIG_NEW(holders->is_counted, objects->nodes / 8 + 1, &objects->error);
}

/* By the walk where that reached the node, and else by the stored path. */
static uint32_t parent_of(const struct holders *holders, uint32_t node) {
    uint32_t parent = holders->parents ? holders->parents[node] : 0;
    return parent == IS_ROOT ? NO_NODE
           : parent          ? parent
                             : path_parent_of(objects_of(holders), node);
}

/* Returns the shape, which was just made for that node if it is new. */
static uint32_t noted(struct holders *holders, uint32_t shape, uint32_t node) {
    while (holders->node_by_shape.count < shape &&
           PUSH(objects_of(holders), holders->node_by_shape, node))
        continue;
    return shape;
}

/* Goes up to a node whose shape is known, and then down again. */
static uint32_t shape_to(struct holders *holders, uint32_t node) {
    struct objects *objects = objects_of(holders);
    u32_vec *trail = &holders->trail;
    for (trail->count = 0; node && !holders->shape_by_node[node] && trail->count < objects->nodes;
         node = parent_of(holders, node))
        if (!PUSH(objects, *trail, node))
            return 0;
    uint32_t shape = holders->shape_by_node[node];
    for (unsigned alike = 0; trail->count && objects_ok(objects);) {
        uint32_t holder = node;
        node = trail->items[--trail->count];
        if (shape != THROUGH_TARGET)
            shape = noted(holders, shape_pass(&holders->shapes, shape, holder, node, &alike), node);
        holders->shape_by_node[node] = shape;
    }
    return objects_ok(objects) ? shape : 0;
}

void path_of_holding(struct holders *holders, const struct holding *holding, struct path *path) {
    struct objects *objects = objects_of(holders);
    AUTO_ROUTE struct route route = {.last_slot = holding->example.slot};
    for (uint32_t node = holding->strength ? holding->example.node : NO_NODE;
         node && route.nodes.count <= objects->nodes && PUSH(objects, route.nodes, node);)
        node = route.nodes.count == 1                 ? holding->example.holder
               : has_waypoint(&holders->shapes, node) ? NO_NODE
                                                      : parent_of(holders, node);
    reverse_route(&route.nodes, 0);
    path_along(&holders->shapes, &route, path);
}

/* An object's bytes go to the first row that holds it. Returns the row, or MAP_MISSING. */
static uint32_t add(struct holders *holders, struct edge edge, uint32_t group,
                    enum reachability strength) {
    struct objects *objects = objects_of(holders);
    uint32_t shape =
        strength ? shape_extend(&holders->shapes, shape_to(holders, edge.holder), edge, true) : 0;
    noted(holders, shape, edge.node);
    uint64_t key = hash_add((uint64_t)group << 32 | shape, strength);
    uint32_t index = map_get(&holders->row_by_key, key);
    if (index == MAP_MISSING) {
        index = (uint32_t)holders->rows.count;
        if (!map_put(&holders->row_by_key, key, index, &objects->error) ||
            !PUSH(objects, holders->rows, (struct holding){shape, group, edge, (uint8_t)strength}))
            return MAP_MISSING;
    }
    holders->rows.items[index].references++;
    if (!(holders->is_counted[edge.node / 8] >> edge.node % 8 & 1))
        holders->rows.items[index].retained_bytes += retained_by(objects, edge.node);
    holders->is_counted[edge.node / 8] |= (uint8_t)(1 << edge.node % 8);
    return index;
}

/* For a node that is not strongly reachable. */
static void add_stored_path(struct holders *holders, uint32_t node) {
    struct objects *objects = objects_of(holders);
    add(holders, edge_between(objects, path_parent_of(objects, node), node), 1,
        strength_of(objects, node));
}

static int by_importance(const void *left, const void *right) {
    const struct holding *a = left, *b = right;
    int order = compare_u64(a->group, b->group);
    order = order ? order : compare_u64(a->strength != REACH_STRONG, b->strength != REACH_STRONG);
    order = order ? order : compare_u64(b->retained_bytes, a->retained_bytes);
    order = order ? order : compare_u64(b->references, a->references);
    return order ? order
                 : compare_u64((uint64_t)a->shape << 3 | a->strength,
                               (uint64_t)b->shape << 3 | b->strength);
}

/* A reference into a group. */
struct entrance {
    uint32_t holder, node, row;
};

/* A breadth-first walk from the roots, which stops at the set. */
struct walk {
    struct holders *holders;
    group_fn *group_of;
    void *context;
    bool enters_groups;
    uint32_t group; /* that it has entered, or 0 */
    VEC(struct entrance) entrances;
    u32_vec queue;
    struct graph graph;
};

static ALWAYS_INLINE void follow(void *context, uint32_t holder, uint32_t node, uint64_t position) {
    struct walk *walk = context;
    struct holders *holders = walk->holders;
    struct objects *objects = objects_of(holders);
    if (!node || (holders->parents[node] && !walk->group))
        return;
    uint32_t group = walk->group_of(walk->context, node);
    if (group && group != walk->group) {
        uint32_t slot =
            position == NO_POSITION_OF_EDGE ? NO_SLOT : reference_slot(objects, position);
        uint32_t row = add(holders, (struct edge){holder, node, slot}, group, REACH_STRONG);
        if (walk->enters_groups && row != MAP_MISSING)
            (void)PUSH(objects, walk->entrances, (struct entrance){holder, node, row});
    } else if (!holders->parents[node]) {
        holders->parents[node] = holder ? holder : IS_ROOT;
        walk->queue.items[walk->queue.count++] = node;
    }
}

static void drain(struct walk *walk) {
    struct objects *objects = objects_of(walk->holders);
    for (size_t head = 0; head < walk->queue.count && objects_ok(objects); head++)
        for_each_strong_edge(objects, &walk->graph, walk->queue.items[head], follow, walk);
}

static void enter_groups(struct walk *walk) {
    struct holders *holders = walk->holders;
    struct objects *objects = objects_of(holders);
    u64_vec bytes = {0}; /* by row */
    for (size_t i = 0; i < walk->entrances.count && objects_ok(objects); i++) {
        struct entrance entrance = walk->entrances.items[i];
        while (bytes.count <= entrance.row && PUSH(objects, bytes, 0))
            continue;
        walk->queue.count = 0;
        walk->group = holders->rows.items[entrance.row].group;
        follow(walk, entrance.holder, entrance.node, NO_POSITION_OF_EDGE);
        drain(walk);
        for (size_t at = 0; at < walk->queue.count && objects_ok(objects); at++)
            bytes.items[entrance.row] += bytes_of(objects, walk->queue.items[at]);
    }
    for (size_t row = 0; row < bytes.count; row++)
        holders->rows.items[row].retained_bytes = bytes.items[row];
    VEC_FREE(bytes);
}

static bool walk_graph(struct walk walk) {
    struct holders *holders = walk.holders;
    struct objects *objects = objects_of(holders);
    if (graph_read(objects, &walk.graph) && get_ready(holders) &&
        BIG_NEW(holders->parents, objects->nodes, &objects->error) &&
        VEC_RESERVE(walk.queue, objects->nodes + 1, &objects->error))
        walk.queue.items[walk.queue.count++] = NO_NODE;
    drain(&walk);
    for (uint32_t node = 1; node < objects->nodes && objects_ok(objects); node++)
        if (!holders->parents[node] && strength_of(objects, node) == REACH_STRONG)
            holders->freed_bytes += bytes_of(objects, node);
    enter_groups(&walk);
    VEC_FREE(walk.entrances);
    VEC_FREE(walk.queue);
    graph_free(&walk.graph);
    return objects_ok(objects);
}

void find_holders_of_groups(struct holders *holders, group_fn *group_of, void *context) {
    walk_graph((struct walk){holders, group_of, context, .enters_groups = true});
    VEC_SORT(holders->rows, by_importance);
}

struct chosen_classes {
    struct objects *objects;
    uint8_t *is_chosen;
};

static uint32_t is_of_chosen_class(void *context, uint32_t node) {
    const struct chosen_classes *chosen = context;
    const struct object_class *cls = class_of(chosen->objects, node);
    return cls->is_listed && chosen->is_chosen[cls->index];
}

void find_holders_of_class(struct holders *holders, const char *globs) {
    struct objects *objects = objects_of(holders);
    AUTO_BIG uint8_t *is_chosen = big_new(objects->class_count, 1, &objects->error);
    bool any = false;
    FOR_EACH_CLASS (cls, objects)
        for (const struct object_class *ancestor = cls; ancestor; ancestor = ancestor->super)
            any |= is_chosen[cls->index] |= any_glob_matches(globs, ancestor->name);
    if (!any || !walk_graph((struct walk){holders, is_of_chosen_class,
                                          &(struct chosen_classes){objects, is_chosen}}))
        return;
    FOR_EACH_CLASS (cls, objects)
        if (is_chosen[cls->index])
            FOR_EACH_NODE (node, objects, COLUMN_INSTANCE_START, cls->index)
                if (strength_of(objects, node) != REACH_STRONG)
                    add_stored_path(holders, node);
    VEC_SORT(holders->rows, by_importance);
}

static uint32_t is_the_node(void *context, uint32_t node) {
    return node == *(uint32_t *)context;
}

/* False if the stored path to the holder leads through the node, and there is another path. */
static bool add_unless_through(struct holders *holders, struct edge edge,
                               enum reachability strength) {
    if (shape_to(holders, edge.holder) == THROUGH_TARGET)
        return dominates(objects_of(holders), edge.node, edge.holder);
    add(holders, edge, 1, strength);
    return true;
}

/* These two are false where only a walk of the whole graph can tell the path to some holder. */
static bool add_referrers(struct holders *holders, uint32_t node, bool strong_ones) {
    struct objects *objects = objects_of(holders);
    struct span span = referrers_of(objects, node);
    for (struct edge edge = {.node = node}; next_referrer(objects, &span, &edge);) {
        enum reachability own = strength_of(objects, edge.holder),
                          strength = (enum reachability)max_u64(own, edge_strength(objects, edge));
        if (own != REACH_UNREACHABLE && (strength == REACH_STRONG) == strong_ones &&
            !add_unless_through(holders, edge, strength) && strong_ones)
            return false;
    }
    return true;
}

static bool add_implied_holders(struct holders *holders, uint32_t node) {
    CLEANUP(graph_free) struct graph graph = {0};
    bool is_whole = graph_read(objects_of(holders), &graph);
    for (size_t i = 0; is_whole && i < graph.implied.count; i++) {
        struct edge edge = {(uint32_t)(graph.implied.items[i] >> 32), node, NO_SLOT};
        if ((uint32_t)graph.implied.items[i] == node)
            is_whole = add_unless_through(holders, edge, REACH_STRONG);
    }
    return is_whole;
}

/* A class is held by its instances too, which only the walk follows. */
void find_holders_of_node(struct holders *holders, uint32_t node) {
    struct objects *objects = objects_of(holders);
    if (!get_ready(holders))
        return;
    holders->shape_by_node[node] = THROUGH_TARGET;
    if (class_described_by(objects, node) || !add_implied_holders(holders, node) ||
        !add_referrers(holders, node, true)) {
        holders_free(holders);
        if (!walk_graph((struct walk){holders, is_the_node, &node}))
            return;
        holders->shape_by_node[node] = THROUGH_TARGET;
    }
    add_referrers(holders, node, false);
    holders->freed_bytes = retained_by(objects, node);
    if (!holders->rows.count && strength_of(objects, node) == REACH_UNREACHABLE)
        add_stored_path(holders, node);
    VEC_SORT(holders->rows, by_importance);
}
