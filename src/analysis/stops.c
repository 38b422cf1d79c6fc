#include "analysis/stops.h"

#include "analysis/search.h"

enum { MAX_SEARCHES = 300, MERGES_TRIED = 3 };

void stops_free(struct stops *stops) {
    shapes_free(&stops->shapes);
    VEC_FREE(stops->all);
    VEC_FREE(stops->trail);
    BIG_FREE(stops->by_node);
    map_free(&stops->better_parent);
    map_free(&stops->tried);
}

static uint32_t parent_of(struct stops *stops, uint32_t node) {
    uint32_t better = map_get(&stops->better_parent, node);
    return better != MAP_MISSING ? better : path_parent_of(stops->shapes.analysis->objects, node);
}

static enum verdict judge_lasting(struct search *search, struct edge edge,
                                  unsigned distance UNUSED) {
    return is_passing(search->analysis, edge.holder) ? GO_ON : FOUND;
}

/* Makes the way that a search found the path of its start. Nodes that have their stop keep it. */
static void take_way(struct stops *stops, const struct search *search, uint32_t place) {
    struct error *err = &search->analysis->objects->error;
    for (const struct searched *found = search->found.items; place; place = found[place].towards) {
        uint32_t node = found[found[place].towards].node;
        map_put(&stops->tried, node, 0, err);
        if (!stops->by_node[node])
            map_put(&stops->better_parent, node, found[place].node, err);
    }
}

/* True if the node has a better path from now on. */
static bool improve(struct stops *stops, uint32_t node, bool is_local) {
    struct analysis *analysis = stops->shapes.analysis;
    struct error *err = &analysis->objects->error;
    if (stops->tried.count >= MAX_SEARCHES || map_get(&stops->tried, node) != MAP_MISSING ||
        !map_put(&stops->tried, node, 0, err))
        return false;
    AUTO_SEARCH struct search search = search_from(analysis, node);
    struct frame_name frame = {0};
    uint32_t place = search_back(&search, (struct judge){judge_lasting});
    if (!place && is_local && (place = best_local(&search, &frame)) == MAP_MISSING)
        return false;
    if (place && frame.thread) {
        uint32_t local = search.found.items[place].node;
        map_put(&stops->tried, local, 0, err);
        if (!stops->by_node[local] && !is_passing(analysis, frame.thread))
            map_put(&stops->better_parent, local, frame.thread, err);
    }
    take_way(stops, &search, place);
    return place != 0;
}

/* The trail runs up from the node. Tries the local at its top, and the first few objects below that
 * which have other holders too. */
static bool improve_trail(struct stops *stops, uint32_t above) {
    struct objects *objects = stops->shapes.analysis->objects;
    unsigned merges = MERGES_TRIED;
    for (size_t i = stops->trail.count; i-- > 0; above = stops->trail.items[i]) {
        uint32_t node = stops->trail.items[i];
        bool is_local = is_local_edge(objects, above, node);
        merges = is_local ? 0 : merges;
        if ((is_local ||
             (merges < MERGES_TRIED && dominator_above(objects, node) != above && ++merges)) &&
            improve(stops, node, is_local))
            return true;
    }
    return false;
}

/* Fills the trail, and returns the node above it: one that has its stop, or NO_NODE. */
static uint32_t climb(struct stops *stops, uint32_t node) {
    struct objects *objects = stops->shapes.analysis->objects;
    for (stops->trail.count = 0; node && !stops->by_node[node] &&
                                 stops->trail.count < objects->nodes &&
                                 PUSH(objects, stops->trail, node);)
        node = parent_of(stops, node);
    return node;
}

/* A shape that is no longer than the one before has stayed in a collection or gone round a chain.
 */
static uint32_t step_to(struct stops *stops, uint32_t stop, uint32_t shape, uint32_t node) {
    struct step step = step_of_shape(&stops->shapes, shape);
    uint32_t at = stop;
    while (stops->all.items[at].depth > step.place)
        at = stops->all.items[at].parent;
    if (at && stops->all.items[at].shape == shape && step.link->kind != LINK_LOADER_ROOT) {
        stops->all.items[at].rounds++;
        return at;
    }
    if (stops->all.items[at].depth == step.place)
        at = stops->all.items[at].parent;
    return PUSH(stops->shapes.analysis->objects, stops->all,
                (struct stop){at, node, shape, step.place, step.link})
               ? (uint32_t)stops->all.count - 1
               : 0;
}

uint32_t stop_of(struct stops *stops, uint32_t node) {
    struct objects *objects = stops->shapes.analysis->objects;
    if (!stops->by_node && !(BIG_NEW(stops->by_node, objects->nodes, &objects->error) &&
                             PUSH(objects, stops->all, (struct stop){0})))
        return 0;
    uint32_t holder = climb(stops, node);
    while (objects_ok(objects) && improve_trail(stops, holder))
        holder = climb(stops, node);
    uint32_t stop = stops->by_node[holder];
    for (unsigned alike = 0; stops->trail.count; holder = node) {
        node = stops->trail.items[--stops->trail.count];
        uint32_t shape =
            shape_pass(&stops->shapes, stops->all.items[stop].shape, holder, node, &alike);
        if (!objects_ok(objects))
            return 0;
        stops->by_node[node] = stop = step_to(stops, stop, shape, node);
    }
    return stop;
}
