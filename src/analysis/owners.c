#include "analysis/owners.h"

#include <string.h>

enum { MAX_SEARCHED = 4000, MAX_FOLLOWED = 500, MAX_REFERRERS = 1000000, MAX_KEY_DEPTH = 2 };

struct edge edge_of_route(struct objects *objects, const struct route *route, size_t index) {
    uint32_t holder = index ? route->nodes.items[index - 1] : NO_NODE,
             node = route->nodes.items[index];
    return index + 1 < route->nodes.count ? edge_between(objects, holder, node)
                                          : (struct edge){holder, node, route->last_slot};
}

/* Rules out most holders before their edge is looked up, which takes longer. A field between two
 * objects of one class only continues a chain. */
static bool may_own(struct objects *objects, uint32_t holder, uint32_t node) {
    struct object_class *cls = class_of(objects, holder);
    return class_described_by(objects, holder) ||
           (cls != class_of(objects, node) &&
            (is_application(objects, cls) || class_is(objects, cls, ROLE_THREAD) ||
             class_is(objects, cls, ROLE_THREAD_LOCAL_ENTRY)));
}

/* `depth` counts the ThreadLocals that were passed through, since one may be held by another. */
static const struct link *find_best(struct analysis *analysis, uint32_t node, struct route *route,
                                    unsigned depth);

static const struct link *owner_of_key(struct analysis *analysis, uint32_t key, unsigned depth) {
    if (strength_of(analysis->objects, key) != REACH_STRONG)
        return link_like(analysis, (struct link){LINK_STALE_ENTRY});
    uint64_t place = (uint64_t)depth << 32 | key;
    uint32_t number = map_get(&analysis->owner_by_key, place);
    if (number == MAP_MISSING) {
        AUTO_ROUTE struct route route = {0};
        number = number_of_link(find_best(analysis, key, &route, depth + 1));
        map_put(&analysis->owner_by_key, place, number, &analysis->objects->error);
    }
    return link_numbered(analysis, number);
}

/* The owner that this one edge makes; NULL if the node has its holder's. */
static const struct link *owner_by_edge(struct analysis *analysis, struct edge edge,
                                        unsigned depth) {
    struct value key =
        role_value(analysis->objects, edge.holder, ROLE_THREAD_LOCAL_ENTRY, FIELD_KEY);
    if (key.type)
        return key.node == edge.node || depth == MAX_KEY_DEPTH
                   ? NULL
                   : owner_of_key(analysis, key.node, depth);
    const struct link *link = link_of_edge(analysis, edge);
    return link_owns(link) ? link : NULL;
}

static const struct link *last_owner(struct analysis *analysis, const struct route *route,
                                     unsigned depth) {
    const struct link *owner = NULL;
    for (size_t i = route->nodes.count; !owner && i-- > 1;)
        if (may_own(analysis->objects, route->nodes.items[i - 1], route->nodes.items[i]))
            owner = owner_by_edge(analysis, edge_of_route(analysis->objects, route, i), depth);
    return owner;
}

const struct link *owner_on_route(struct analysis *analysis, const struct route *route) {
    return last_owner(analysis, route, 0);
}

/* Goes up until it meets an owner or a node that it knows, and remembers the nodes on the way. */
const struct link *owner_of(struct analysis *analysis, uint32_t node) {
    struct objects *objects = analysis->objects;
    if (!analysis->owners && !BIG_NEW(analysis->owners, objects->nodes, &objects->error))
        return NULL;
    const struct link *owner = NULL;
    u32_vec *trail = &analysis->trail;
    for (trail->count = 0; !owner && node && !analysis->owners[node] &&
                           trail->count < objects->nodes && PUSH(objects, *trail, node);) {
        uint32_t holder = path_parent_of(objects, node);
        if (may_own(objects, holder, node))
            owner = owner_by_edge(analysis, edge_between(objects, holder, node), 0);
        node = holder;
    }
    if (!owner && node && analysis->owners[node])
        owner = link_numbered(analysis, analysis->owners[node] - 1);
    for (size_t i = 0; i < trail->count; i++)
        analysis->owners[trail->items[i]] = number_of_link(owner) + 1;
    return owner;
}

struct searched {
    uint32_t node, towards; /* the place in the search of what it holds */
};

typedef VEC(struct searched) search_vec;

/* An inner class's `this$0` says nothing about why the outer object is wanted. */
static bool is_application_field(struct analysis *analysis, struct edge edge) {
    const struct link *link =
        may_own(analysis->objects, edge.holder, edge.node) ? link_of_edge(analysis, edge) : NULL;
    return link_owns(link) && link->is_application && strncmp(link->name, "this$", 5) != 0;
}

static bool ends_search(struct objects *objects, uint32_t node) {
    return rule_of(objects, node, ROLE_THREAD) || rule_of(objects, node, ROLE_LOADER) ||
           rule_of(objects, node, ROLE_THREAD_LOCAL_ENTRY) || class_described_by(objects, node);
}

/* Goes back from the node through plumbing, breadth first. Returns the place of the first holder
 * that has an application's field, or 0. A crowd of referrers, such as a scheduler's tasks, is
 * looked through for such a field, but only its first few are followed further. */
static size_t search_back(struct analysis *analysis, uint32_t start, search_vec *search) {
    struct objects *objects = analysis->objects;
    CLEANUP(map_free) struct map seen = {0};
    uint64_t budget = MAX_REFERRERS;
    (void)PUSH(objects, *search, (struct searched){start});
    for (uint32_t at = 0; at < search->count && search->count < MAX_SEARCHED; at++) {
        struct edge edge = {.node = search->items[at].node};
        if (at && ends_search(objects, edge.node))
            continue;
        struct span span = referrers_of(objects, edge.node);
        for (unsigned count = 0; budget && next_referrer(objects, &span, &edge);
             count++, budget--) {
            bool is_found = is_application_field(analysis, edge);
            if ((count >= MAX_FOLLOWED && !is_found) || edge.holder == start ||
                map_get(&seen, edge.holder) != MAP_MISSING ||
                strength_of(objects, edge.holder) != REACH_STRONG ||
                edge_strength(objects, edge) != REACH_STRONG ||
                dominates(objects, start, edge.holder))
                continue;
            if (!map_put(&seen, edge.holder, 0, &objects->error) ||
                !PUSH(objects, *search, (struct searched){edge.holder, at}))
                return 0;
            if (is_found)
                return search->count - 1;
        }
    }
    return 0;
}

/* The stored path to the node at `place`, and on from there to where the search began. */
static void route_through(struct objects *objects, const struct searched *search, size_t place,
                          struct route *route) {
    u32_vec *nodes = &route->nodes;
    nodes->count = 0;
    append_route(objects, search[place].node, nodes);
    while (place && PUSH(objects, *nodes, search[search[place].towards].node))
        place = search[place].towards;
    uint32_t holder = nodes->count > 1 ? nodes->items[nodes->count - 2] : NO_NODE;
    route->last_slot = edge_between(objects, holder, search[0].node).slot;
}

/* The shortest path often runs through a thread's locals, where a field would say more. */
static const struct link *find_best(struct analysis *analysis, uint32_t node, struct route *route,
                                    unsigned depth) {
    route_through(analysis->objects, &(struct searched){node}, 0, route);
    const struct link *owner = last_owner(analysis, route, depth);
    search_vec search = {0};
    size_t found = owner && owner->is_application ? 0 : search_back(analysis, node, &search);
    if (found) {
        route_through(analysis->objects, search.items, found, route);
        owner = last_owner(analysis, route, depth);
    }
    VEC_FREE(search);
    return owner;
}

const struct link *best_owner_of(struct analysis *analysis, uint32_t node, struct route *route) {
    AUTO_ROUTE struct route own = {0};
    return find_best(analysis, node, route ? route : &own, 0);
}
