#include "objects/graph.h"

#include <stdio.h>

#include "base/sort.h"
#include "store/versions.h"

enum { FEW = 16 };

enum edge_kind edge_kind_of(struct objects *objects, struct edge edge) {
    if (!edge.holder || edge.slot != NO_SLOT)
        return edge.holder ? EDGE_REFERENCE : EDGE_ROOT;
    const struct object_class *described = class_described_by(objects, edge.node);
    if (described && described == class_of(objects, edge.holder))
        return EDGE_CLASS;
    if (!described && class_described_by(objects, edge.holder))
        return EDGE_VALUES;
    return described && described->loader_id == id_of(objects, edge.holder) ? EDGE_DEFINED
                                                                            : EDGE_LOCAL;
}

const struct object_field *edge_field(struct objects *objects, struct edge edge) {
    if (edge.slot == NO_SLOT)
        return NULL;
    struct field_list fields = fields_in(objects, edge.holder);
    uint32_t index = edge.slot - (class_described_by(objects, edge.holder) ? SLOT_FIRST_STATIC : 0);
    return index < fields.count ? &fields.items[index] : NULL;
}

const char *edge_name(struct objects *objects, struct edge edge, char buffer[static 16]) {
    static const char *const names[] = {[EDGE_LOCAL] = "<local>",
                                        [EDGE_CLASS] = "<class>",
                                        [EDGE_DEFINED] = "<defined>",
                                        [EDGE_VALUES] = "<class values>"};
    const struct object_field *field = edge_field(objects, edge);
    if (field || edge.slot == NO_SLOT)
        return field ? field->name : names[edge_kind_of(objects, edge)];
    if (edge.slot < SLOT_FIRST_STATIC && class_described_by(objects, edge.holder))
        return class_slot_name(edge.slot);
    snprintf(buffer, 16, "[%u]", edge.slot);
    return buffer;
}

/* It searches from whichever end has fewer references. */
struct edge edge_between(struct objects *objects, uint32_t holder, uint32_t node) {
    struct span from = references_from(objects, holder);
    if (from.end - from.next > FEW) {
        struct span to = referrers_of(objects, node);
        for (uint64_t end = to.end; to.next < end && objects_ok(objects);) {
            uint64_t middle = to.next + (end - to.next) / 2;
            if (stored(objects, COLUMN_REFERRER, middle) < from.next)
                to.next = middle + 1;
            else
                end = middle;
        }
        from.next = to.next < to.end ? stored(objects, COLUMN_REFERRER, to.next) : from.end;
    } else {
        while (from.next < from.end && reference_target(objects, from.next) != node)
            from.next++;
    }
    return (struct edge){holder, node,
                         from.next < from.end ? reference_slot(objects, from.next) : NO_SLOT};
}

/* A Reference may hold one object twice: as its referent, and more strongly in another field. */
struct edge holding_edge(struct objects *objects, uint32_t holder, uint32_t node) {
    struct edge edge = edge_between(objects, holder, node);
    enum reachability strength = edge_strength(objects, edge);
    if (strength == REACH_STRONG || strength <= strength_of(objects, node))
        return edge;
    for (struct span span = references_from(objects, holder);
         span.next < span.end && objects_ok(objects); span.next++)
        if (reference_target(objects, span.next) == node &&
            reference_slot(objects, span.next) != edge.slot)
            return (struct edge){holder, node, reference_slot(objects, span.next)};
    return (struct edge){holder, node, NO_SLOT};
}

/* An array's slots ascend, so a long one is searched by halves. */
bool find_slot(struct objects *objects, uint32_t node, uint32_t slot, uint64_t *position) {
    struct span span = references_from(objects, node);
    while (span.end - span.next > FEW && class_of(objects, node)->is_array && objects_ok(objects)) {
        uint64_t middle = span.next + (span.end - span.next) / 2;
        *(reference_slot(objects, middle) <= slot ? &span.next : &span.end) = middle;
    }
    for (*position = span.next; *position < span.end && objects_ok(objects); ++*position)
        if (reference_slot(objects, *position) == slot)
            return true;
    return false;
}

uint32_t target_in_slot(struct objects *objects, uint32_t node, uint32_t slot) {
    uint64_t position;
    return find_slot(objects, node, slot, &position) ? reference_target(objects, position)
                                                     : NO_NODE;
}

uint32_t reference_holder(struct objects *objects, uint64_t position) {
    uint64_t below = store_count_up_to(objects->store, COLUMN_REFERENCE_START, objects->nodes,
                                       position, &objects->error);
    return below ? (uint32_t)(below - 1) : NO_NODE;
}

bool next_referrer(struct objects *objects, struct span *span, struct edge *edge) {
    if (span->next >= span->end)
        return false;
    uint64_t position = stored(objects, COLUMN_REFERRER, span->next++);
    edge->holder = reference_holder(objects, position);
    edge->slot = reference_slot(objects, position);
    return objects_ok(objects);
}

void reverse_route(u32_vec *route, size_t start) {
    for (size_t low = start, high = route->count; low + 1 < high; low++, high--) {
        uint32_t first = route->items[low];
        route->items[low] = route->items[high - 1];
        route->items[high - 1] = first;
    }
}

void append_route(struct objects *objects, uint32_t node, u32_vec *route) {
    size_t start = route->count;
    while (node && route->count - start < objects->nodes && PUSH(objects, *route, node))
        node = path_parent_of(objects, node);
    reverse_route(route, start);
}

/* A long climb leaves its answer at every few nodes, for as long as the questions are about the
 * same `above`. So asking about each node of a chain takes little time. */
bool dominates(struct objects *objects, uint32_t above, uint32_t node) {
    uint64_t most = retained_by(objects, above);
    uint32_t answer = MAP_MISSING;
    u32_vec trail = {0};
    if (objects->asked_above != above)
        map_free(&objects->is_below);
    objects->asked_above = above;
    for (uint64_t steps = 1;
         node && node != above && retained_by(objects, node) <= most && steps <= objects->nodes &&
         (answer = map_get(&objects->is_below, node)) == MAP_MISSING;
         steps++, node = dominator_above(objects, node))
        if (steps % FEW == 0)
            (void)PUSH(objects, trail, node);
    bool is_below = answer == MAP_MISSING ? node == above : answer;
    for (size_t i = 0; i < trail.count && objects_ok(objects); i++)
        map_put(&objects->is_below, trail.items[i], is_below, &objects->error);
    VEC_FREE(trail);
    return is_below;
}

static uint32_t node_in_column(struct objects *objects, sqlite3_stmt *row, int column, bool is_id) {
    uint64_t value = sql_column_u64(row, column);
    return value && is_id ? node_of(objects, value) : value < objects->nodes ? (uint32_t)value : 0;
}

bool graph_read(struct objects *objects, struct graph *graph) {
    const struct version *version = version_of(objects->db, &objects->error);
    if (!version || !BIG_NEW(graph->by_class, objects->class_count, &objects->error))
        return false;
    FOR_EACH_ROW (row, objects, version->implied_sql, SQL_NULL)
        (void)PUSH(objects, graph->implied,
                   (uint64_t)node_in_column(objects, row, 0, version->implies_by_id) << 32 |
                       node_in_column(objects, row, 1, version->implies_by_id));
    sort_by_bits(&graph->implied, 0, 64, &objects->error);
    for (size_t i = graph->implied.count; i-- > 0;) {
        uint32_t holder = (uint32_t)(graph->implied.items[i] >> 32);
        const struct object_class *cls = class_of(objects, holder);
        map_put(&graph->first_implied, holder, i, &objects->error);
        if (cls->is_listed)
            graph->by_class[cls->index].has_implied = true;
    }
    FOR_EACH_CLASS (cls, objects) {
        uint32_t node = node_of(objects, cls->id);
        bool is_root = strength_of(objects, node) && !path_parent_of(objects, node);
        graph->by_class[cls->index].class_node = is_root ? NO_NODE : node;
    }
    return objects_ok(objects);
}

void graph_free(struct graph *graph) {
    VEC_FREE(graph->implied);
    map_free(&graph->first_implied);
    BIG_FREE(graph->by_class);
}
