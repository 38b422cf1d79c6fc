#include "analysis/loaders.h"

#include <string.h>

#include "base/sort.h"

enum { MAX_STATE_CHARS = 100 };

struct census {
    struct objects *objects;
    struct loaders *loaders;
    struct map place_by_id;
    struct map place_by_node; /* of those that look left over */
    uint32_t *group_by_class;
};

void loaders_free(struct loaders *loaders) {
    for (size_t i = 0; i < loaders->all.count; i++)
        free(loaders->all.items[i].state);
    VEC_FREE(loaders->all);
    holders_free(&loaders->pins);
}

/* NULL on failure. Valid until the next call. */
static struct loader *loader_with_id(struct census *census, uint64_t id) {
    struct objects *objects = census->objects;
    uint32_t place = map_get(&census->place_by_id, id);
    if (place != MAP_MISSING)
        return &census->loaders->all.items[place];
    if (!PUSH(objects, census->loaders->all, (struct loader){id, id ? node_of(objects, id) : 0}) ||
        !map_put(&census->place_by_id, id, census->loaders->all.count - 1, &objects->error))
        return NULL;
    struct loader *loader = &census->loaders->all.items[census->loaders->all.count - 1];
    loader->retained_bytes = retained_by(objects, loader->node);
    loader->state =
        string_of(objects, role_node(objects, loader->node, ROLE_STOPPABLE_LOADER, FIELD_STATE),
                  MAX_STATE_CHARS);
    loader->is_stopped =
        loader->state &&
        has_word(rule_of(objects, loader->node, ROLE_STOPPABLE_LOADER)->names, loader->state);
    return loader;
}

static uint64_t hash_of_name(const struct object_class *cls) {
    return hash_bytes(cls->name, strlen(cls->name));
}

static void count_classes(struct census *census) {
    struct objects *objects = census->objects;
    CLEANUP(map_free) struct map first_by_name = {0}, repeated = {0};
    for (uint32_t i = 0; i < objects->class_count; i++) {
        const struct object_class *cls = &objects->classes[i];
        uint32_t first = map_get(&first_by_name, hash_of_name(cls));
        if (first == MAP_MISSING || objects->classes[first].loader_id != cls->loader_id)
            map_put(first == MAP_MISSING ? &first_by_name : &repeated, hash_of_name(cls), i,
                    &objects->error);
    }
    for (uint32_t i = 0; i < objects->class_count; i++) {
        const struct object_class *cls = &objects->classes[i];
        struct loader *loader = cls->is_listed ? loader_with_id(census, cls->loader_id) : NULL;
        if (!loader)
            continue;
        loader->classes++;
        loader->last_class = cls->is_array && loader->last_class ? loader->last_class : cls;
        loader->duplicate_classes += map_get(&repeated, hash_of_name(cls)) != MAP_MISSING;
        loader->objects += cls->objects;
        loader->bytes += cls->bytes;
    }
}

/* A loader stands with its classes and their instances: a reference to any keeps them all. */
static uint32_t group_of(void *context, uint32_t node) {
    const struct census *census = context;
    const struct object_class *described = class_described_by(census->objects, node),
                              *cls = described ? described : class_of(census->objects, node);
    if (map_get(&census->place_by_node, node) != MAP_MISSING)
        return node;
    return cls->is_listed ? census->group_by_class[cls->index] : 0;
}

static void find_pins(struct census *census) {
    struct objects *objects = census->objects;
    struct loader *all = census->loaders->all.items;
    struct holders *pins = &census->loaders->pins;
    for (size_t i = 0; i < census->loaders->all.count; i++)
        if (all[i].node && (all[i].duplicate_classes || all[i].is_stopped) &&
            !rule_of(objects, all[i].node, ROLE_BUILT_IN_LOADER))
            map_put(&census->place_by_node, all[i].node, i, &objects->error);
    if (!census->place_by_node.count || !objects_ok(objects) ||
        !BIG_NEW(census->group_by_class, objects->class_count, &objects->error))
        return;
    for (uint32_t i = 0; i < objects->class_count; i++) {
        uint32_t node = objects->classes[i].loader_id
                            ? all[map_get(&census->place_by_id, objects->classes[i].loader_id)].node
                            : NO_NODE;
        census->group_by_class[i] = map_get(&census->place_by_node, node) == MAP_MISSING ? 0 : node;
    }
    find_holders_of_groups(pins, group_of, census);
    for (size_t i = pins->rows.count; i-- > 0;) {
        struct loader *loader = &all[map_get(&census->place_by_node, pins->rows.items[i].group)];
        loader->pins = &pins->rows.items[i];
        loader->pin_count++;
        loader->pin_references += loader->pins->references;
        loader->pinned_bytes += loader->pins->retained_bytes;
    }
}

static int by_suspicion(const void *left, const void *right) {
    const struct loader *a = left, *b = right;
    int order = compare_u64(!a->pins, !b->pins);
    order = order ? order : compare_u64(a->state && !a->is_stopped, b->state && !b->is_stopped);
    order = order ? order : compare_u64(b->pinned_bytes, a->pinned_bytes);
    order = order ? order : compare_u64(b->retained_bytes, a->retained_bytes);
    order = order ? order : compare_u64(!a->node, !b->node);
    order = order ? order : compare_u64(b->classes, a->classes);
    return order ? order : compare_u64(a->id, b->id);
}

void count_loaders(struct loaders *loaders) {
    struct census census = {loaders->pins.shapes.analysis->objects, loaders};
    count_classes(&census);
    map_free(&census.place_by_id);
}

void find_loaders(struct loaders *loaders) {
    struct census census = {loaders->pins.shapes.analysis->objects, loaders};
    count_classes(&census);
    find_pins(&census);
    VEC_SORT(loaders->all, by_suspicion);
    map_free(&census.place_by_id);
    map_free(&census.place_by_node);
    big_free(census.group_by_class);
}

void sort_loaders(struct loaders *loaders) {
    VEC_SORT(loaders->all, by_suspicion);
}
