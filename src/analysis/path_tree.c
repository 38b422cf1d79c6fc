#include "analysis/path_tree.h"

#include "analysis/stable.h"

struct merger {
    struct holders *holders;
    struct objects *objects;
    fork_vec *forks;
    struct map fork_by_shape, fork_by_step;
    u32_vec trail;
};

static uint32_t fork_like(struct merger *merger, struct fork wanted) {
    struct objects *objects = merger->objects;
    const struct object_class *described = class_described_by(objects, wanted.node),
                              *cls = described ? described : class_of(objects, wanted.node);
    uint64_t step = hash_add(hash_add(wanted.strength, wanted.parent), described != NULL);
    step = hash_add(step, stable_link_hash(objects, wanted.link));
    step = hash_add(step, stable_hash(objects, wanted.node ? cls->name : NULL));
    uint32_t index = map_get(&merger->fork_by_step, step);
    if (index == MAP_MISSING) {
        index = (uint32_t)merger->forks->count;
        if (!PUSH(objects, *merger->forks, wanted) ||
            !map_put(&merger->fork_by_step, step, index, &objects->error))
            return 0;
    }
    merger->forks->items[index].is_chain |= wanted.is_chain;
    return index;
}

/* Goes up to a shape that has its fork, and then down again. */
static uint32_t fork_of(struct merger *merger, uint32_t shape, uint8_t strength) {
    struct holders *holders = merger->holders;
    uint64_t tag = (uint64_t)strength << 32;
    const struct link *link;
    while (shape && map_get(&merger->fork_by_shape, tag | shape) == MAP_MISSING &&
           PUSH(merger->objects, merger->trail, shape))
        shape = shape_before(&holders->shapes, shape, &link);
    uint32_t fork = shape ? map_get(&merger->fork_by_shape, tag | shape) : 0;
    while (merger->trail.count && objects_ok(merger->objects)) {
        shape = merger->trail.items[--merger->trail.count];
        shape_before(&holders->shapes, shape, &link);
        fork =
            fork_like(merger, (struct fork){fork, link, holders->node_by_shape.items[shape - 1],
                                            strength, holders->shapes.is_chain.items[shape - 1]});
        map_put(&merger->fork_by_shape, tag | shape, fork, &merger->objects->error);
    }
    return objects_ok(merger->objects) ? fork : 0;
}

void merge_paths(struct holders *holders, fork_vec *forks) {
    struct objects *objects = holders->shapes.analysis->objects;
    struct merger merger = {holders, objects, forks};
    (void)PUSH(objects, *forks, (struct fork){0});
    for (size_t i = 0; i < holders->rows.count && objects_ok(objects); i++) {
        const struct holding *row = &holders->rows.items[i];
        uint32_t end = row->shape ? fork_of(&merger, row->shape, row->strength)
                                  : fork_like(&merger, (struct fork){0});
        forks->items[end].own_references += row->references;
        forks->items[end].own_bytes += row->retained_bytes;
    }
    for (size_t i = forks->count; i-- > 1;) {
        struct fork *fork = &forks->items[i], *parent = &forks->items[fork->parent];
        parent->references += fork->references += fork->own_references;
        parent->retained_bytes += fork->retained_bytes += fork->own_bytes;
    }
    map_free(&merger.fork_by_shape);
    map_free(&merger.fork_by_step);
    VEC_FREE(merger.trail);
}
