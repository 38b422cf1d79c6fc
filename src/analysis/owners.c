#include "analysis/owners.h"

#include <string.h>

#include "format/application.h"

enum { MAX_SEARCHED = 4000, MAX_FOLLOWED = 500, MAX_REFERRERS = 1000000, MAX_KEY_DEPTH = 2 };

struct owner {
    uint32_t name;
    bool is_application_field;
};

/* A link between two objects of one class only continues a chain. */
static const struct object_field *owning_field(struct namer *namer, uint32_t holder, uint32_t slot,
                                               uint32_t node) {
    struct objects *objects = namer->objects;
    const struct object_field *field =
        slot == NO_SLOT ? NULL : field_in_slot(objects, holder, slot);
    if (!field || field->name[0] == '<')
        return NULL;
    if (class_described_by(objects, holder))
        return field;
    return (facts_of_class(namer, (struct object_class *)field->owner).traits & IS_APPLICATION) &&
                   class_of(objects, holder) != class_of(objects, node)
               ? field
               : NULL;
}

static struct owner find_holder(struct namer *namer, uint32_t node, u32_vec *route, int depth);

/* The owner that this one step sets, with no name if it leaves the holder's. */
static struct owner owner_by_step(struct namer *namer, uint32_t holder, uint32_t node, int depth) {
    struct objects *objects = namer->objects;
    unsigned traits = traits_of(namer, holder);
    if ((traits & IS_THREAD_LOCAL_ENTRY) && depth < MAX_KEY_DEPTH) {
        uint32_t key = node_at(objects, holder, "referent");
        if (key == node)
            return (struct owner){0};
        return strength_of(objects, key) == REACH_STRONG
                   ? find_holder(namer, key, NULL, depth + 1)
                   : (struct owner){name_printf(namer, "a stale thread-local entry")};
    }
    if (!(traits & (IS_APPLICATION | IS_CLASS | IS_THREAD)) ||
        class_of(objects, holder) == class_of(objects, node))
        return (struct owner){0};
    uint32_t slot = slot_holding(objects, holder, node);
    const struct object_field *field = owning_field(namer, holder, slot, node);
    if (field)
        return (struct owner){name_of_field(namer, field),
                              is_application_class(field->owner->name)};
    bool is_local = slot == NO_SLOT && (traits & IS_THREAD) && !class_described_by(objects, node);
    return (struct owner){is_local ? name_of_root(namer, node, true) : 0};
}

uint32_t owner_of(struct namer *namer, uint32_t node) {
    struct objects *objects = namer->objects;
    if (!namer->owners && !BIG_NEW(namer->owners, objects->nodes, &objects->error))
        return 0;
    uint32_t owner = 0;
    for (namer->trail.count = 0;
         !owner && node && node < objects->nodes && namer->trail.count < objects->nodes;) {
        if (namer->owners[node]) {
            owner = namer->owners[node] - 1;
            break;
        }
        uint32_t holder = path_parent_of(objects, node);
        if (!VEC_PUSH(namer->trail, &objects->error, node))
            return 0;
        owner = holder ? owner_by_step(namer, holder, node, 0).name : 0;
        node = holder;
    }
    for (size_t i = 0; i < namer->trail.count; i++)
        namer->owners[namer->trail.items[i]] = owner + 1;
    return owner;
}

bool dominates(struct objects *objects, uint32_t above, uint32_t node) {
    uint64_t most = retained_by(objects, above);
    for (uint64_t steps = 0;
         node && node != above && retained_by(objects, node) <= most && steps < objects->nodes;
         steps++)
        node = dominator_above(objects, node);
    return node == above;
}

struct searched {
    uint32_t node, towards; /* the place in the search of what it holds */
};

typedef VEC(struct searched) search_vec;

static bool is_owning_step(struct namer *namer, uint32_t holder, uint32_t slot, uint32_t node) {
    const struct object_field *field = owning_field(namer, holder, slot, node);
    return field && is_application_class(field->owner->name) &&
           strncmp(field->name, "this$", 5) != 0;
}

/* Goes back from the node through the platform's own objects, breadth first. Returns the place of
 * the first holder that has an owning field, or 0. A crowd of referrers, such as a scheduler's
 * tasks, is looked through for such a field, but only its first few are followed. */
static size_t search_back(struct namer *namer, uint32_t start, search_vec *search) {
    struct objects *objects = namer->objects;
    CLEANUP(map_free) struct map seen = {0};
    uint64_t budget = MAX_REFERRERS;
    (void)VEC_PUSH(*search, &objects->error, (struct searched){start});
    for (uint32_t at = 0; at < search->count && search->count < MAX_SEARCHED && objects_ok(objects);
         at++) {
        uint32_t node = search->items[at].node;
        if (at &&
            (traits_of(namer, node) & (IS_THREAD | IS_LOADER | IS_CLASS | IS_THREAD_LOCAL_ENTRY)))
            continue;
        struct span span = list_of(objects, COLUMN_REFERRER_START, node);
        for (uint64_t crowd = span.next + MAX_FOLLOWED; span.next < span.end && budget;
             span.next++, budget--) {
            uint64_t position = stored(objects, COLUMN_REFERRER, span.next);
            uint32_t holder = reference_holder(objects, position),
                     slot = reference_slot(objects, position);
            bool is_owning = is_owning_step(namer, holder, slot, node);
            if ((span.next >= crowd && !is_owning) || holder == start ||
                map_get(&seen, holder) != MAP_MISSING ||
                strength_of(objects, holder) != REACH_STRONG ||
                strength_of_slot(namer, holder, slot) != REACH_STRONG ||
                dominates(objects, start, holder))
                continue;
            if (!map_put(&seen, holder, 0, &objects->error) ||
                !VEC_PUSH(*search, &objects->error, (struct searched){holder, at}))
                return 0;
            if (is_owning)
                return search->count - 1;
        }
    }
    return 0;
}

static void append_stored_path(struct objects *objects, uint32_t node, u32_vec *route) {
    size_t start = route->count;
    for (;
         node && route->count - start < objects->nodes && VEC_PUSH(*route, &objects->error, node);)
        node = path_parent_of(objects, node);
    for (size_t low = start, high = route->count; low + 1 < high; low++, high--) {
        uint32_t first = route->items[low];
        route->items[low] = route->items[high - 1];
        route->items[high - 1] = first;
    }
}

static struct owner owner_on_route(struct namer *namer, const u32_vec *route, int depth) {
    struct owner owner = {0};
    for (size_t i = route->count; !owner.name && i-- > 1;)
        owner = owner_by_step(namer, route->items[i - 1], route->items[i], depth);
    return owner;
}

/* The shortest path often runs through a thread's locals, where a field would say more. */
static struct owner find_holder(struct namer *namer, uint32_t node, u32_vec *route, int depth) {
    u32_vec own = {0};
    search_vec search = {0};
    route = route ? route : &own;
    route->count = 0;
    append_stored_path(namer->objects, node, route);
    struct owner owner = owner_on_route(namer, route, depth);
    size_t found = owner.is_application_field ? 0 : search_back(namer, node, &search);
    if (found) {
        route->count = 0;
        append_stored_path(namer->objects, search.items[found].node, route);
        while (found && VEC_PUSH(*route, &namer->objects->error,
                                 search.items[search.items[found].towards].node))
            found = search.items[found].towards;
        owner = owner_on_route(namer, route, depth);
    }
    VEC_FREE(own);
    VEC_FREE(search);
    return owner;
}

uint32_t holder_of(struct namer *namer, uint32_t node, u32_vec *route) {
    return find_holder(namer, node, route, 0).name;
}
