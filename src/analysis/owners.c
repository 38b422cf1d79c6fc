#include "analysis/owners.h"

#include <string.h>

#include "analysis/search.h"

enum { MAX_KEY_DEPTH = 2, MAX_DISTANCE = 10, MOST_FIELDS_OF_A_WRAPPER = 3 };
enum { SKETCHED_NODES = 64, LONG_STRETCH = 16 };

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
    if (!holder || !node)
        return false;
    return class_described_by(objects, holder) ||
           (cls != class_of(objects, node) &&
            (!is_plumbing(objects, cls) || class_is(objects, cls, ROLE_THREAD) ||
             class_is(objects, cls, ROLE_THREAD_LOCAL_ENTRY)));
}

/* `depth` counts the ThreadLocals that were passed through, since one may be held by another. */
static const struct link *find_best(struct analysis *analysis, uint32_t node, struct route *route,
                                    unsigned depth);

/* There may be millions of ThreadLocals. Once their searches have cost much, the rest are short. */
static const struct link *search_for_key(struct analysis *analysis, uint32_t key, unsigned depth) {
    enum { THOROUGH_REFERRERS = 500000 };
    AUTO_ROUTE struct route route = {.is_sketch = true};
    uint64_t before = analysis->referrers_seen, spent = analysis->referrers_seen_for_keys;
    bool was_hasty = analysis->is_hasty;
    analysis->is_hasty = spent > THOROUGH_REFERRERS;
    const struct link *owner = find_best(analysis, key, &route, depth);
    analysis->is_hasty = was_hasty;
    analysis->referrers_seen_for_keys = spent + analysis->referrers_seen - before;
    return owner;
}

const struct link *owner_of_thread_local(struct analysis *analysis, uint32_t key) {
    return search_for_key(analysis, key, 0);
}

static const struct link *owner_of_key(struct analysis *analysis, uint32_t key, unsigned depth) {
    if (strength_of(analysis->objects, key) != REACH_STRONG)
        return link_like(analysis, (struct link){LINK_STALE_ENTRY});
    uint64_t place = (uint64_t)depth << 32 | key;
    uint32_t number = map_get(&analysis->owner_by_key, place);
    if (number == MAP_MISSING) {
        number = number_of_link(search_for_key(analysis, key, depth + 1));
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

/* The same for the edge that leads to the route's node at that index, from 1. */
static const struct link *owner_at(struct analysis *analysis, const struct route *route,
                                   size_t index, unsigned depth) {
    return may_own(analysis->objects, route->nodes.items[index - 1], route->nodes.items[index])
               ? owner_by_edge(analysis, edge_of_route(analysis->objects, route, index), depth)
               : NULL;
}

static const struct link *last_owner(struct analysis *analysis, const struct route *route,
                                     unsigned depth) {
    const struct link *owner = NULL;
    for (size_t i = route->nodes.count; !owner && i-- > 1;)
        owner = owner_at(analysis, route, i, depth);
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

/* An inner class's `this$0` says nothing about why the outer object is wanted. */
static bool is_applications(const struct link *link) {
    return link_owns(link) && link->tier == TIER_APPLICATION &&
           (link->kind == LINK_LOCAL || strncmp(link->name, "this$", 5) != 0);
}

static bool is_static(const struct link *link) {
    return link && link->kind == LINK_STATIC;
}

/* A context holds everything, so whoever holds that is not to blame for one thing in it. */
static bool ends_blame(struct objects *objects, uint32_t node) {
    return rule_of(objects, node, ROLE_CONTEXT) || rule_of(objects, node, ROLE_BUILT_IN_LOADER);
}

/* The application's last link on the route, unless that is far off or beyond a context. */
static const struct link *near_owner(struct analysis *analysis, const struct route *route,
                                     unsigned depth) {
    struct objects *objects = analysis->objects;
    const uint32_t *nodes = route->nodes.items;
    unsigned distance = 0;
    for (size_t i = route->nodes.count; i-- > 1 && distance < MAX_DISTANCE;) {
        const struct link *link = owner_at(analysis, route, i, depth);
        if (is_applications(link) ||
            (link && rule_of(objects, nodes[i - 1], ROLE_THREAD_LOCAL_ENTRY)))
            return link;
        if (ends_blame(objects, nodes[i - 1]) || is_static(link))
            break;
        distance += nodes[i - 1] && nodes[i] && counts_as_distance(objects, nodes[i - 1], nodes[i]);
    }
    return NULL;
}

static bool is_wrapper(struct objects *objects, uint32_t node) {
    struct field_list fields = class_fields_of(objects, class_of(objects, node));
    unsigned references = 0;
    for (uint32_t i = 0; i < fields.count; i++)
        references += fields.items[i].type == TYPE_OBJECT;
    return references <= MOST_FIELDS_OF_A_WRAPPER;
}

/* The last owner, or the field that holds the small wrappers round it, which has the better name.
 */
static const struct link *library_owner(struct analysis *analysis, const struct route *route,
                                        unsigned depth) {
    struct objects *objects = analysis->objects;
    const struct link *owner = NULL;
    for (size_t i = route->nodes.count; i-- > 1;) {
        uint32_t holder = route->nodes.items[i - 1];
        const struct link *link = owner_at(analysis, route, i, depth);
        if (owner && (!link || link->kind == LINK_LOCAL))
            break;
        owner = link;
        if (owner && (owner->kind != LINK_FIELD || !is_wrapper(objects, holder)))
            break;
    }
    return owner;
}

/* Threads and classes hold too much to say anything about one thing. A loader that the program made
 * may be in a field, but has a crowd of other referrers. */
static bool ends_search(struct objects *objects, struct edge edge, unsigned distance) {
    return distance >= MAX_DISTANCE || rule_of(objects, edge.node, ROLE_LOADER) ||
           rule_of(objects, edge.holder, ROLE_THREAD) ||
           rule_of(objects, edge.holder, ROLE_THREAD_LOCAL_ENTRY) ||
           class_described_by(objects, edge.holder);
}

static enum verdict judge_holder(struct search *search, struct edge edge, unsigned distance) {
    struct analysis *analysis = search->analysis;
    struct objects *objects = analysis->objects;
    if (may_own(objects, edge.holder, edge.node) && is_applications(link_of_edge(analysis, edge)))
        return FOUND;
    return ends_blame(objects, edge.holder) || ends_search(objects, edge, distance) ? PASS_OVER
                                                                                    : GO_ON;
}

/* Whether the edge to a node on its stored path can neither be an owner nor end the blame. */
static bool is_quiet(struct objects *objects, uint32_t node) {
    uint32_t holder = path_parent_of(objects, node);
    return holder && !may_own(objects, holder, node) && !ends_blame(objects, holder);
}

/* The first node, from this one up, whose edge is not quiet. It remembers every few on the way. */
static uint32_t top_of_stretch(struct analysis *analysis, uint32_t node) {
    struct objects *objects = analysis->objects;
    u32_vec trail = {0};
    uint32_t top = MAP_MISSING;
    for (uint64_t steps = 0; top == MAP_MISSING; steps++, node = path_parent_of(objects, node)) {
        top = map_get(&analysis->top_of_stretch, node);
        if (top == MAP_MISSING && (steps >= objects->nodes || !is_quiet(objects, node)))
            top = node;
        if (top == MAP_MISSING && steps % LONG_STRETCH == LONG_STRETCH - 1)
            (void)PUSH(objects, trail, node);
    }
    for (size_t i = 0; i < trail.count; i++)
        map_put(&analysis->top_of_stretch, trail.items[i], top, &objects->error);
    VEC_FREE(trail);
    return top;
}

/* The end of the stored path, with NO_NODE for the rest of each long stretch of quiet edges. That
 * is enough to name an owner, and takes the same time at any depth. */
static void sketch_route(struct analysis *analysis, uint32_t node, u32_vec *nodes) {
    struct objects *objects = analysis->objects;
    for (unsigned quiet = 0;
         node && nodes->count < SKETCHED_NODES && PUSH(objects, *nodes, node);) {
        quiet = is_quiet(objects, node) ? quiet + 1 : 0;
        if (quiet >= LONG_STRETCH && PUSH(objects, *nodes, NO_NODE))
            node = top_of_stretch(analysis, node);
        else
            node = path_parent_of(objects, node);
    }
    reverse_route(nodes, 0);
}

static void route_through(struct search *search, uint32_t place, struct route *route) {
    struct objects *objects = search->analysis->objects;
    u32_vec *nodes = &route->nodes;
    nodes->count = 0;
    if (!objects_ok(objects))
        return;
    if (route->is_sketch)
        sketch_route(search->analysis, search->found.items[place].node, nodes);
    else
        append_route(objects, search->found.items[place].node, nodes);
    while (place &&
           PUSH(objects, *nodes, search->found.items[search->found.items[place].towards].node))
        place = search->found.items[place].towards;
    uint32_t holder = nodes->count > 1 ? nodes->items[nodes->count - 2] : NO_NODE;
    route->last_slot = edge_between(objects, holder, search->found.items[0].node).slot;
}

/* What a context or a library's static keeps will outlive any frame that has it in hand. */
static enum verdict judge_keeper(struct search *search, struct edge edge, unsigned distance) {
    struct objects *objects = search->analysis->objects;
    struct object_class *described = class_described_by(objects, edge.holder);
    if (rule_of(objects, edge.holder, ROLE_CONTEXT) ||
        (described && !is_plumbing(objects, described) &&
         is_static(link_of_edge(search->analysis, edge))))
        return FOUND;
    return ends_search(objects, edge, distance) ? PASS_OVER : GO_ON;
}

/* Leads the route through a frame of the application, unless something keeps the node for longer.
 */
static void route_by_local(struct search *search, struct route *route) {
    struct analysis *analysis = search->analysis;
    struct frame_name frame = {0};
    uint32_t local = best_local(search, &frame);
    if (local == MAP_MISSING || frame.tier != TIER_APPLICATION)
        return;
    AUTO_SEARCH struct search keepers = search_from(analysis, search->found.items[0].node);
    uint32_t keeper = search_back(&keepers, (struct judge){judge_keeper, .goes_by_field = true});
    if (keeper) {
        route_through(&keepers, keeper, route);
        return;
    }
    route_through(search, local, route);
    start_at_local(analysis->objects, &route->nodes, search->found.items[local].node, frame.thread);
    route->last_slot = local ? route->last_slot : NO_SLOT;
}

/* In turn: a field of the application, on the stored path or on another; a library's thread-local;
 * a frame of the application; and a library's field. */
static const struct link *find_best(struct analysis *analysis, uint32_t node, struct route *route,
                                    unsigned depth) {
    AUTO_SEARCH struct search search = search_from(analysis, node);
    route_through(&search, 0, route);
    const struct link *owner = near_owner(analysis, route, depth);
    bool is_lasting = owner && owner->kind != LINK_LOCAL;
    if (is_lasting && (owner->tier == TIER_APPLICATION || owner->kind == LINK_STALE_ENTRY))
        return owner;
    uint32_t found = search_back(&search, (struct judge){judge_holder, .goes_by_field = true});
    if (found)
        route_through(&search, found, route);
    else if (is_lasting)
        return owner;
    else if (owner || !is_static(last_owner(analysis, route, depth)))
        route_by_local(&search, route);
    owner = near_owner(analysis, route, depth);
    return owner ? owner : library_owner(analysis, route, depth);
}

static enum verdict judge_lasting(struct search *search, struct edge edge, unsigned distance) {
    if (distance > MAX_DISTANCE || is_local_edge(search->analysis->objects, edge.holder, edge.node))
        return PASS_OVER;
    return is_passing(search->analysis, edge.holder) ? GO_ON : FOUND;
}

/* Gives the route another beginning, if it starts at a local and the owner's object has a way to a
 * root that lasts. */
static void make_lasting(struct analysis *analysis, struct route *route, const struct link *owner) {
    struct objects *objects = analysis->objects;
    size_t owned = route->nodes.count;
    if (!owner || owner->kind != LINK_FIELD || owned < 3 ||
        !is_local_edge(objects, route->nodes.items[0], route->nodes.items[1]))
        return;
    while (--owned > 1 &&
           !(may_own(objects, route->nodes.items[owned - 1], route->nodes.items[owned]) &&
             link_of_edge(analysis, edge_of_route(objects, route, owned)) == owner))
        continue;
    AUTO_SEARCH struct search search = search_from(analysis, route->nodes.items[owned - 1]);
    uint32_t found = owned > 1 ? search_back(&search, (struct judge){judge_lasting}) : 0;
    if (!found)
        return;
    struct route lasting = {0};
    route_through(&search, found, &lasting);
    while (owned < route->nodes.count && PUSH(objects, lasting.nodes, route->nodes.items[owned]))
        owned++;
    VEC_FREE(route->nodes);
    route->nodes = lasting.nodes;
}

const struct link *best_owner_of(struct analysis *analysis, uint32_t node, struct route *route) {
    AUTO_ROUTE struct route own = {.is_sketch = true};
    const struct link *owner = find_best(analysis, node, route ? route : &own, 0);
    if (route)
        make_lasting(analysis, route, owner);
    return owner;
}
