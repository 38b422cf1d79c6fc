#include "analysis/paths.h"

#include <string.h>

enum { MAX_PERIOD = 8, LONG_ENOUGH_FOR_A_CHAIN = 3, WAYPOINT_EVERY = 128 };

/* The last step of a shape. It has no padding, since it is compared as bytes. */
struct key {
    uint32_t before, length; /* the shape without it, and how many steps there are with it */
    uint32_t link, is_collection;
    uint32_t name[2]; /* a hash of what the object is */
};

void shapes_free(struct shapes *shapes) {
    interner_free(&shapes->keys);
    VEC_FREE(shapes->is_chain);
    BIG_FREE(shapes->name_by_class);
    VEC_FREE(shapes->waypoints);
    VEC_FREE(shapes->saved_steps);
    map_free(&shapes->waypoint_by_node);
}

static struct key key_of(const struct shapes *shapes, uint32_t shape) {
    return shape ? *(const struct key *)interner_key(&shapes->keys, shape - 1) : (struct key){0};
}

struct step step_of_shape(const struct shapes *shapes, uint32_t shape) {
    struct key key = key_of(shapes, shape);
    return (struct step){link_numbered(shapes->analysis, key.link), .shape = shape, key.length};
}

uint32_t shape_before(const struct shapes *shapes, uint32_t shape, const struct link **link) {
    *link = link_numbered(shapes->analysis, key_of(shapes, shape).link);
    return key_of(shapes, shape).before;
}

/* By name, so that the copies of a class in several loaders are alike. */
static struct key new_key(struct shapes *shapes, uint32_t before, const struct link *link,
                          uint32_t node) {
    struct objects *objects = shapes->analysis->objects;
    const struct object_class *described = class_described_by(objects, node),
                              *cls = described ? described : class_of(objects, node);
    struct key key = {before, key_of(shapes, before).length + 1, number_of_link(link)};
    if (!cls->is_listed || (!shapes->name_by_class &&
                            !BIG_NEW(shapes->name_by_class, objects->class_count, &objects->error)))
        return key;
    uint64_t *hash = &shapes->name_by_class[cls->index];
    *hash = *hash ? *hash : hash_bytes(cls->name, strlen(cls->name));
    memcpy(key.name, hash, sizeof key.name);
    key.name[0] += described != NULL;
    return key;
}

static uint32_t shape_with(struct shapes *shapes, struct key key) {
    struct error *err = &shapes->analysis->objects->error;
    if (!VEC_RESERVE(shapes->is_chain, 1, err))
        return 0;
    uint32_t shape = interner_add(&shapes->keys, &key, sizeof key, err) + 1;
    shapes->is_chain.count = shapes->keys.keys.count;
    return shape;
}

/* The shape that ended with the same step a few steps ago, or 0. A collection inside another of its
 * kind is no chain, unless an owner leads to it. */
static uint32_t repeated_shape(struct shapes *shapes, struct key key, bool owns) {
    uint32_t shape = key.before;
    for (int i = 0; shape && i < (key.is_collection && !owns ? 1 : MAX_PERIOD); i++) {
        struct key earlier = key_of(shapes, shape);
        if (earlier.link == key.link && memcmp(earlier.name, key.name, sizeof key.name) == 0) {
            shapes->is_chain.items[shape - 1] = true;
            return shape;
        }
        shape = earlier.before;
    }
    return 0;
}

/* How a collection, or a part of one, holds an item by a field. NULL where the field only links its
 * insides. */
static const struct link *item_link(struct analysis *analysis, uint32_t holder, const char *field) {
    const struct rule *rule = rule_of(analysis->objects, holder, ROLE_PART);
    rule = rule ? rule : rule_of(analysis->objects, holder, ROLE_COLLECTION);
    static const enum meaning meanings[] = {FIELD_ITEM, FIELD_SECOND_ITEM, FIELD_KEY, FIELD_VALUE};
    static const enum link_kind kinds[] = {LINK_ITEM, LINK_ITEM, LINK_KEY, LINK_VALUE};
    for (size_t i = 0; rule && i < COUNT_OF(meanings); i++)
        if (has_word(rule->fields[meanings[i]], field))
            return link_like(analysis, (struct link){kinds[i]});
    return NULL;
}

static bool is_permanent_class(struct objects *objects, uint32_t node) {
    const struct object_class *described = class_described_by(objects, node);
    return described && described->loader_id &&
           rule_of(objects, node_of(objects, described->loader_id), ROLE_BUILT_IN_LOADER);
}

uint32_t shape_extend(struct shapes *shapes, uint32_t shape, struct edge edge, bool is_last) {
    struct analysis *analysis = shapes->analysis;
    struct objects *objects = analysis->objects;
    if (!is_last && is_permanent_class(objects, edge.node))
        return shape_with(
            shapes,
            new_key(shapes, 0, link_like(analysis, (struct link){LINK_LOADER_ROOT}), edge.node));
    const struct link *link = link_of_edge(analysis, edge), *item = NULL;
    struct object_class *cls = class_of(objects, edge.node);
    bool is_collection = class_is(objects, cls, ROLE_COLLECTION), owns = link_owns(link);
    if (link && key_of(shapes, shape).is_collection && edge.slot != NO_SLOT && !owns) {
        item = link->kind == LINK_ITEM ? link : item_link(analysis, edge.holder, link->name);
        bool stays_inside = item ? item == link && !cls->is_array && is_part(objects, cls)
                                 : is_collection || is_part(objects, cls);
        if (stays_inside && !is_last)
            return shape;
    }
    struct key key = new_key(shapes, shape, item ? item : link, edge.node);
    key.is_collection = is_collection || (cls->is_array && is_part(objects, cls));
    uint32_t repeated = item ? 0 : repeated_shape(shapes, key, owns);
    return repeated ? repeated : shape_with(shapes, key);
}

uint32_t shape_pass(struct shapes *shapes, uint32_t shape, uint32_t holder, uint32_t node,
                    unsigned *alike) {
    struct objects *objects = shapes->analysis->objects;
    bool continues =
        class_of(objects, node) == class_of(objects, holder) && !class_described_by(objects, node);
    *alike = continues ? *alike + 1 : 0;
    if (*alike < LONG_ENOUGH_FOR_A_CHAIN)
        return shape_extend(shapes, shape, edge_between(objects, holder, node), false);
    if (shape && class_of(objects, node)->is_array) /* shape_extend takes no item for a chain */
        shapes->is_chain.items[shape - 1] = true;
    return shape;
}

/* `stretch` is the route from the waypoint before. A path of very many steps is not worth a copy.
 */
static void leave_waypoint(struct shapes *shapes, struct waypoint *at, struct route stretch,
                           const struct path *path) {
    struct objects *objects = shapes->analysis->objects;
    const uint32_t *last = &stretch.nodes.items[stretch.nodes.count - 1];
    stretch.last_slot = edge_between(objects, last[-1], *last).slot;
    const struct link *owner = owner_on_route(shapes->analysis, &stretch);
    at->owner = owner ? owner : at->owner;
    at->first_step = shapes->saved_steps.count;
    if (at->known > WAYPOINT_EVERY)
        return;
    for (uint32_t i = 0; i < at->known; i++)
        (void)PUSH(objects, shapes->saved_steps, path->steps.items[i]);
    if (objects_ok(objects) && PUSH(objects, shapes->waypoints, *at))
        map_put(&shapes->waypoint_by_node, *last, shapes->waypoints.count - 1, &objects->error);
}

/* Gives the path the steps that it had at the node's waypoint; none if there is none. */
static struct waypoint resume(struct shapes *shapes, uint32_t node, struct path *path) {
    uint32_t index = map_get(&shapes->waypoint_by_node, node);
    struct waypoint at =
        index == MAP_MISSING ? (struct waypoint){0} : shapes->waypoints.items[index];
    path->steps.count = 0;
    for (uint32_t i = 0; i < at.known; i++)
        (void)PUSH(shapes->analysis->objects, path->steps,
                   shapes->saved_steps.items[at.first_step + i]);
    return at;
}

/* A step keeps the first object that reached it, but the last step has the route's own end. Going
 * round a chain shortens the path, and the steps beyond its end are used again. */
void path_along(struct shapes *shapes, const struct route *route, struct path *path) {
    struct analysis *analysis = shapes->analysis;
    struct objects *objects = analysis->objects;
    uint32_t *nodes = route->nodes.items;
    struct waypoint at = resume(shapes, route->nodes.count > 1 ? nodes[0] : NO_NODE, path);
    uint32_t start = at.place;
    for (uint32_t i = start != 0; i < route->nodes.count && objects_ok(objects); i++) {
        bool is_last = i + 1 == route->nodes.count;
        at.place = start + i;
        at.shape =
            is_last ? shape_extend(shapes, at.shape, edge_of_route(objects, route, i), true)
                    : shape_pass(shapes, at.shape, i ? nodes[i - 1] : NO_NODE, nodes[i], &at.alike);
        struct key key = key_of(shapes, at.shape);
        if (!at.shape || !VEC_RESERVE(path->steps, 1, &objects->error))
            return;
        struct step *step = &path->steps.items[(path->steps.count = key.length) - 1];
        if (is_last || key.length > at.known || step->shape != at.shape) {
            *step = (struct step){link_numbered(analysis, key.link), nodes[i], .shape = at.shape,
                                  at.place};
            at.known = key.length;
        }
        if (i && i % WAYPOINT_EVERY == 0 && !is_last)
            leave_waypoint(shapes, &at,
                           (struct route){{nodes + i - WAYPOINT_EVERY, WAYPOINT_EVERY + 1}}, path);
    }
    for (struct step *step = path->steps.items;
         step && step < path->steps.items + path->steps.count; step++) {
        step->folded = step == path->steps.items ? 0 : step->place - step[-1].place - 1;
        step->is_chain = shapes->is_chain.items[step->shape - 1];
    }
    path->steps.count = objects_ok(objects) ? path->steps.count : 0;
    path->owner = owner_on_route(analysis, route);
    path->owner = path->owner ? path->owner : at.owner;
}

void path_to(struct analysis *analysis, uint32_t node, struct path *path) {
    CLEANUP(shapes_free) struct shapes shapes = {analysis};
    AUTO_ROUTE struct route route = {0};
    const struct link *owner = best_owner_of(analysis, node, &route);
    path_along(&shapes, &route, path);
    path->owner = owner;
}
