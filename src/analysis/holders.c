#include "analysis/holders.h"

#include "analysis/owners.h"

#define THROUGH_TARGET UINT32_MAX
#define IS_ROOT UINT32_MAX /* in `parents`, where 0 is "not reached" */

void holders_free(struct holders *holders) {
    shapes_free(&holders->shapes);
    VEC_FREE(holders->rows);
    VEC_FREE(holders->trail);
    map_free(&holders->row_by_key);
    BIG_FREE(holders->shape_by_node);
    BIG_FREE(holders->parents);
    BIG_FREE(holders->is_counted);
}

static struct objects *objects_of(const struct holders *holders) {
    return holders->shapes.namer->objects;
}

static bool get_ready(struct holders *holders) {
    struct objects *objects = objects_of(holders);
    return holders->is_counted ||
           (BIG_NEW(holders->shape_by_node, objects->nodes, &objects->error) &&
            BIG_NEW(holders->is_counted, objects->nodes / 8 + 1, &objects->error));
}

static uint32_t parent_of(const struct holders *holders, uint32_t node) {
    uint32_t parent = holders->parents ? holders->parents[node] : 0;
    parent = parent == IS_ROOT ? NO_NODE
             : parent          ? parent
                               : path_parent_of(objects_of(holders), node);
    return parent < objects_of(holders)->nodes ? parent : NO_NODE;
}

static uint32_t shape_to(struct holders *holders, uint32_t node) {
    struct objects *objects = objects_of(holders);
    u32_vec *trail = &holders->trail;
    for (trail->count = 0; node && !holders->shape_by_node[node] && trail->count < objects->nodes;
         node = parent_of(holders, node))
        if (!VEC_PUSH(*trail, &objects->error, node))
            return 0;
    uint32_t shape = holders->shape_by_node[node], alike = 0;
    while (trail->count) {
        uint32_t holder = node;
        node = trail->items[--trail->count];
        alike = class_of(objects, node) == class_of(objects, holder) &&
                        !class_described_by(objects, node)
                    ? alike + 1
                    : 0;
        if (shape != THROUGH_TARGET && alike < 3) /* beyond that, a chain has been seen for one */
            shape = shape_extend(&holders->shapes, shape, holder,
                                 slot_holding(objects, holder, node), node, false);
        holders->shape_by_node[node] = shape;
    }
    return shape;
}

/* An object's bytes go to the first row that holds it. Returns the row, or MAP_MISSING. */
static uint32_t add(struct holders *holders, uint32_t holder, uint32_t slot, uint32_t node,
                    uint32_t group, enum reachability strength) {
    struct objects *objects = objects_of(holders);
    uint32_t shape = strength ? shape_extend(&holders->shapes, shape_to(holders, holder), holder,
                                             slot, node, true)
                              : 0;
    uint64_t key = ((uint64_t)group << 3 | strength) << 32 | shape;
    uint32_t index = map_get(&holders->row_by_key, key);
    if (index == MAP_MISSING) {
        index = (uint32_t)holders->rows.count;
        if (!map_put(&holders->row_by_key, key, index, &objects->error) ||
            !VEC_PUSH(holders->rows, &objects->error,
                      (struct holding){shape, group, node, holder, (uint8_t)strength}))
            return MAP_MISSING;
    }
    holders->rows.items[index].references++;
    if (!(holders->is_counted[node / 8] >> node % 8 & 1))
        holders->rows.items[index].retained_bytes += retained_by(objects, node);
    holders->is_counted[node / 8] |= (uint8_t)(1 << node % 8);
    return index;
}

void add_weaker_path(struct holders *holders, uint32_t node) {
    struct objects *objects = objects_of(holders);
    uint32_t holder = path_parent_of(objects, node);
    if (get_ready(holders) && node < objects->nodes && holder < objects->nodes)
        add(holders, holder, slot_holding(objects, holder, node), node, 1,
            strength_of(objects, node));
}

/* The edges that are no references, as holder << 32 | node, in order. Roots have no holder. */
static const char implied_sql[] =
    "SELECT iif(kind != 'thread', thread.object_id, NULL), root.object_id FROM main.root"
    "  LEFT JOIN main.thread ON serial = thread_serial"
    " UNION SELECT loader_id, id FROM main.class WHERE _index NOT NULL";

static int compare_edges(const void *a, const void *b) {
    return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void read_implied_edges(struct objects *objects, u64_vec *edges) {
    AUTO_STMT sqlite3_stmt *rows = sql_prepare(objects->db, implied_sql, &objects->error);
    while (rows && sql_next(rows, &objects->error)) {
        uint64_t holder =
            sql_column_u64(rows, 0) ? node_of(objects, sql_column_u64(rows, 0)) : NO_NODE;
        uint32_t node = node_of(objects, sql_column_u64(rows, 1));
        if (node)
            (void)VEC_PUSH(*edges, &objects->error, holder << 32 | node);
    }
    if (edges->count)
        qsort(edges->items, edges->count, sizeof *edges->items, compare_edges);
}

/* A reference into a group. */
struct entrance {
    uint32_t holder, node, row;
};

struct walk {
    struct holders *holders;
    group_fn *group_of;
    void *context;
    bool enters_groups;
    uint32_t group; /* that it has entered, or 0 */
    VEC(struct entrance) entries;
    u32_vec queue;
    u64_vec implied;
    struct map first_implied;
    uint32_t *class_nodes; /* by class; those of the boot loader are roots anyway */
};

static ALWAYS_INLINE void follow(struct walk *walk, uint32_t holder, uint64_t position,
                                 uint32_t node) {
    struct holders *holders = walk->holders;
    struct objects *objects = objects_of(holders);
    if (!node || node >= objects->nodes || (holders->parents[node] && !walk->group))
        return;
    uint32_t group = walk->group_of(walk->context, node);
    if (group && group != walk->group) {
        uint32_t slot = position == UINT64_MAX ? NO_SLOT : reference_slot(objects, position),
                 row = add(holders, holder, slot, node, group, REACH_STRONG);
        if (walk->enters_groups && row != MAP_MISSING)
            (void)VEC_PUSH(walk->entries, &objects->error, (struct entrance){holder, node, row});
        return;
    }
    if (holders->parents[node])
        return;
    holders->parents[node] = holder ? holder : IS_ROOT;
    walk->queue.items[walk->queue.count++] = node;
}

static void follow_implied(struct walk *walk, uint32_t holder) {
    for (size_t i = map_get(&walk->first_implied, holder);
         i < walk->implied.count && walk->implied.items[i] >> 32 == holder; i++)
        follow(walk, holder, UINT64_MAX, (uint32_t)walk->implied.items[i]);
}

static void follow_all(struct walk *walk, uint32_t holder) {
    struct namer *namer = walk->holders->shapes.namer;
    struct objects *objects = namer->objects;
    struct object_class *cls = class_of(objects, holder);
    struct class_facts facts = facts_of_class(namer, cls);
    for (struct span span = references_from(objects, holder);
         span.next < span.end && objects_ok(objects); span.next++)
        if (facts.referent_slot == NO_SLOT ||
            reference_slot(objects, span.next) != facts.referent_slot)
            follow(walk, holder, span.next, reference_target(objects, span.next));
    if (facts.traits & (IS_THREAD | IS_LOADER))
        follow_implied(walk, holder);
    if (cls->is_listed)
        follow(walk, holder, UINT64_MAX, walk->class_nodes[cls->index]);
}

static bool start_walk(struct walk *walk) {
    struct objects *objects = objects_of(walk->holders);
    struct error *err = &objects->error;
    read_implied_edges(objects, &walk->implied);
    for (size_t i = walk->implied.count; i-- > 0;)
        map_put(&walk->first_implied, walk->implied.items[i] >> 32, i, err);
    if (!get_ready(walk->holders) || !BIG_NEW(walk->holders->parents, objects->nodes, err) ||
        !VEC_RESERVE(walk->queue, objects->nodes, err) ||
        !BIG_NEW(walk->class_nodes, objects->class_count, err))
        return false;
    for (uint32_t i = 0; i < objects->class_count; i++)
        if (objects->classes[i].loader_id && objects->classes[i].objects)
            walk->class_nodes[i] = node_of(objects, objects->classes[i].id);
    return objects_ok(objects);
}

static void drain(struct walk *walk) {
    for (size_t head = 0; head < walk->queue.count && objects_ok(objects_of(walk->holders)); head++)
        follow_all(walk, walk->queue.items[head]);
}

static void enter_groups(struct walk *walk) {
    struct holders *holders = walk->holders;
    struct objects *objects = objects_of(holders);
    u64_vec bytes = {0}; /* by row */
    for (size_t i = 0; i < walk->entries.count && objects_ok(objects); i++) {
        struct entrance entry = walk->entries.items[i];
        while (bytes.count <= entry.row && VEC_PUSH(bytes, &objects->error, 0))
            continue;
        walk->queue.count = 0;
        walk->group = holders->rows.items[entry.row].group;
        follow(walk, entry.holder, UINT64_MAX, entry.node);
        drain(walk);
        for (size_t at = 0; at < walk->queue.count && objects_ok(objects); at++)
            bytes.items[entry.row] += bytes_of(objects, walk->queue.items[at]);
    }
    for (size_t row = 0; row < bytes.count; row++)
        holders->rows.items[row].retained_bytes = bytes.items[row];
    VEC_FREE(bytes);
}

static void walk_graph(struct walk walk) {
    struct holders *holders = walk.holders;
    struct objects *objects = objects_of(holders);
    if (start_walk(&walk))
        follow_implied(&walk, NO_NODE);
    drain(&walk);
    holders->freed_bytes = 0;
    for (uint32_t node = 1; node < objects->nodes && objects_ok(objects); node++)
        if (!holders->parents[node] && strength_of(objects, node) == REACH_STRONG)
            holders->freed_bytes += bytes_of(objects, node);
    enter_groups(&walk);
    VEC_FREE(walk.entries);
    VEC_FREE(walk.queue);
    VEC_FREE(walk.implied);
    map_free(&walk.first_implied);
    big_free(walk.class_nodes);
}

void find_holders_of_set(struct holders *holders, group_fn *group_of, void *context) {
    walk_graph((struct walk){holders, group_of, context});
}

void find_holders_of_groups(struct holders *holders, group_fn *group_of, void *context) {
    walk_graph((struct walk){holders, group_of, context, .enters_groups = true});
}

static uint32_t is_the_node(void *context, uint32_t node) {
    return node == *(uint32_t *)context;
}

/* False where only a walk of the whole graph can tell the path to some holder. */
static bool add_referrers(struct holders *holders, uint32_t node, bool strong_ones) {
    struct namer *namer = holders->shapes.namer;
    struct objects *objects = namer->objects;
    for (struct span span = list_of(objects, COLUMN_REFERRER_START, node);
         span.next < span.end && objects_ok(objects); span.next++) {
        uint64_t position = stored(objects, COLUMN_REFERRER, span.next);
        uint32_t holder = reference_holder(objects, position),
                 slot = reference_slot(objects, position);
        enum reachability own = strength_of(objects, holder),
                          edge = strength_of_slot(namer, holder, slot);
        enum reachability strength = own > edge ? own : edge;
        if (own == REACH_UNREACHABLE || (strength == REACH_STRONG) != strong_ones)
            continue;
        if (shape_to(holders, holder) != THROUGH_TARGET)
            add(holders, holder, slot, node, 1, strength);
        else if (strong_ones && !dominates(objects, node, holder))
            return false;
    }
    return true;
}

static void add_roots(struct holders *holders, uint32_t node) {
    struct objects *objects = objects_of(holders);
    AUTO_STMT sqlite3_stmt *rows =
        sql_prepare(objects->db,
                    "SELECT DISTINCT iif(kind != 'thread', thread.object_id, NULL) FROM main.root"
                    " LEFT JOIN main.thread ON serial = thread_serial WHERE root.object_id = ?",
                    &objects->error);
    for (bool more = SQL_FIND(rows, &objects->error, sql_int(id_of(objects, node))); more;
         more = sql_next(rows, &objects->error)) {
        uint32_t thread =
            sql_column_u64(rows, 0) ? node_of(objects, sql_column_u64(rows, 0)) : NO_NODE;
        if (shape_to(holders, thread) != THROUGH_TARGET)
            add(holders, thread, NO_SLOT, node, 1, REACH_STRONG);
    }
}

/* A class is held by its instances too, which only the walk follows. */
void find_holders_of_node(struct holders *holders, uint32_t node) {
    struct objects *objects = objects_of(holders);
    if (!get_ready(holders))
        return;
    holders->shape_by_node[node] = THROUGH_TARGET;
    add_roots(holders, node);
    if (class_described_by(objects, node) || !add_referrers(holders, node, true)) {
        struct namer *namer = holders->shapes.namer;
        holders_free(holders);
        *holders = (struct holders){.shapes.namer = namer};
        find_holders_of_set(holders, is_the_node, &node);
        if (!objects_ok(objects))
            return;
        holders->shape_by_node[node] = THROUGH_TARGET;
    }
    add_referrers(holders, node, false);
    holders->freed_bytes = retained_by(objects, node);
    if (!holders->rows.count && strength_of(objects, node) == REACH_UNREACHABLE)
        add_weaker_path(holders, node);
}
