#include <string.h>

#include "analysis/loaders.h"
#include "analysis/tally.h"

/* How many make a group. A server runs a few applications with the same libraries. */
enum { REPEATING = 5, ANY_KIND = 200, LOOKED_AT = 32, NEAR_STEPS = 64 };
enum { MORE_CLASSES, MORE_REPEATING };

void loader_groups_free(loader_group_vec *groups) {
    for (size_t i = 0; i < groups->count; i++)
        path_free(&groups->items[i].path);
    VEC_FREE(*groups);
}

/* Its `class_name` is NULL for a loader that is meant to live. */
static struct share key_of(struct objects *objects, const struct loader *loader) {
    bool is_meant = strength_of(objects, loader->node) != REACH_STRONG ||
                    (loader->state && !loader->is_stopped) ||
                    rule_of(objects, loader->node, ROLE_BUILT_IN_LOADER) ||
                    rule_of(objects, loader->node, ROLE_BASELINE);
    return (struct share){loader->is_stopped, NULL,
                          is_meant ? NULL : class_of(objects, loader->node)->name};
}

/* The first object on the loader's path that is a loader of the group, or one of their classes, or
 * an instance of one. */
static uint32_t entrance_to(struct objects *objects, uint32_t loader, const struct map *members,
                            uint64_t most_steps) {
    uint32_t entrance = loader;
    for (uint64_t steps = 0; loader && steps < most_steps;
         steps++, loader = path_parent_of(objects, loader)) {
        const struct object_class *described = class_described_by(objects, loader),
                                  *cls = described ? described : class_of(objects, loader);
        if (map_get(members, cls->loader_id) != MAP_MISSING ||
            (rule_of(objects, loader, ROLE_LOADER) &&
             map_get(members, id_of(objects, loader)) != MAP_MISSING))
            entrance = loader;
    }
    return entrance;
}

uint32_t loader_entrance(struct objects *objects, uint32_t loader) {
    CLEANUP(map_free) struct map members = {0};
    map_put(&members, id_of(objects, loader), 0, &objects->error);
    return entrance_to(objects, loader, &members, NEAR_STEPS);
}

static void add_group(struct analysis *analysis, const struct loaders *loaders,
                      const struct share *share, loader_group_vec *groups) {
    struct objects *objects = analysis->objects;
    struct loader_group group = {
        share->example, share->objects, share->more[MORE_CLASSES], share->bytes, "", share->kind};
    CLEANUP(map_free) struct map members = {0};
    AUTO_TALLY struct tally owners = {0};
    u32_vec nodes = {0};
    for (const struct loader *loader = loaders->all.items;
         loader < loaders->all.items + loaders->all.count; loader++) {
        struct share key = key_of(objects, loader);
        if (key.class_name && key.kind == share->kind &&
            strcmp(key.class_name, share->class_name) == 0 &&
            map_put(&members, loader->id, 0, &objects->error) && PUSH(objects, nodes, loader->node))
            group.class_name = loader->last_class->name;
    }
    size_t looked_at = min_u64(nodes.count, LOOKED_AT);
    for (size_t i = 0; i < looked_at; i++) {
        uint32_t entrance = entrance_to(objects, nodes.items[i * nodes.count / looked_at], &members,
                                        objects->nodes);
        share_consider(tally_add(objects, &owners,
                                 (struct share){0, best_owner_of(analysis, entrance, NULL)}, 1),
                       entrance, 0);
    }
    tally_sort_by_bytes(&owners);
    VEC_FREE(nodes);
    if (!owners.shares.count || !looked_at)
        return;
    group.percent_held = (unsigned)(100 * owners.shares.items->objects / looked_at);
    path_to(analysis, owners.shares.items->example, &group.path);
    if (!PUSH(objects, *groups, group))
        path_free(&group.path);
}

void find_loader_groups(struct analysis *analysis, loader_group_vec *groups) {
    struct objects *objects = analysis->objects;
    CLEANUP(loaders_free) struct loaders loaders = {{{analysis}}};
    AUTO_TALLY struct tally tally = {0};
    count_loaders(&loaders);
    for (size_t i = 0; i < loaders.all.count && objects_ok(objects); i++) {
        const struct loader *loader = &loaders.all.items[i];
        struct share *share =
            tally_add(objects, &tally, key_of(objects, loader), loader->retained_bytes);
        share->more[MORE_CLASSES] += loader->classes;
        share->more[MORE_REPEATING] += 2 * loader->duplicate_classes > loader->classes;
        share_consider(share, loader->node, loader->retained_bytes);
    }
    for (size_t i = 0; i < tally.shares.count && objects_ok(objects); i++) {
        const struct share *share = &tally.shares.items[i];
        if (share->class_name &&
            (share->kind || share->more[MORE_REPEATING] >= REPEATING || share->objects >= ANY_KIND))
            add_group(analysis, &loaders, share, groups);
    }
}

static struct share kind_of_loader(struct analysis *analysis, const struct loader *loader) {
    struct objects *objects = analysis->objects;
    uint32_t strength = strength_of(objects, loader->node);
    return (struct share){2 * strength + loader->is_stopped,
                          strength == REACH_STRONG
                              ? owner_of(analysis, loader_entrance(objects, loader->node))
                              : NULL,
                          loader->node ? class_of(objects, loader->node)->name : NULL};
}

static void fold_into(struct loader *sum, const struct loader *loader) {
    sum->folded++;
    sum->classes += loader->classes;
    sum->duplicate_classes += loader->duplicate_classes;
    sum->objects += loader->objects;
    sum->bytes += loader->bytes;
    sum->retained_bytes += loader->retained_bytes;
    sum->pinned_bytes += loader->pinned_bytes;
    sum->pin_references += loader->pin_references;
    free(loader->state);
}

void fold_loaders(struct loaders *loaders) {
    enum { MANY = 10, MORE_PLACE = 0 }; /* a share's bytes are its loaders */
    struct analysis *analysis = loaders->pins.shapes.analysis;
    AUTO_TALLY struct tally kinds = {0};
    struct loader *all = loaders->all.items;
    size_t kept = 0;
    for (size_t i = 0; i < loaders->all.count; i++)
        tally_add(analysis->objects, &kinds, kind_of_loader(analysis, &all[i]), 1);
    for (size_t i = 0; i < loaders->all.count; i++) {
        struct share *kind =
            tally_add(analysis->objects, &kinds, kind_of_loader(analysis, &all[i]), 0);
        if (kind->bytes >= MANY && kind->more[MORE_PLACE] && all[i].node) {
            fold_into(&all[kind->more[MORE_PLACE] - 1], &all[i]);
        } else {
            all[kept++] = all[i];
            kind->more[MORE_PLACE] = kept;
        }
    }
    loaders->all.count = kept;
    sort_loaders(loaders);
}
