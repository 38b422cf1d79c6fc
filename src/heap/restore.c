#include "heap/restore.h"

#include "base/pattern.h"
#include "heap/edges.h"

/* A guess at a holder blurs what else is retained, which a few small objects are not worth. */
enum { LEAST_BYTES = 1 << 20 };

/* What the JVM holds through its own tables and through the other fields of a Class. */
#define HELD_BY_THE_JVM                                                                            \
    "java.lang.String|java.lang.Class*|java.lang.Module*|java.lang.invoke.*|java.lang.ref.*|"      \
    "java.lang.reflect.*|sun.reflect.*|jdk.internal.*"
#define LASTING_LOADERS "jdk.internal.loader.ClassLoaders$*|sun.misc.Launcher$*"

enum trait {
    IS_SHORT_LIVED = 1,
    IS_VALUE_MAP = 2,
    IS_STACK = 4,
    MAY_BE_LOCAL = 8,
    MAY_UNLOAD = 16
};

struct restorer {
    struct heap *heap;
    uint8_t *traits; /* by class */
    uint8_t *seen;   /* a bit for each node */
    u32_vec pending;
    uint32_t met_class; /* the first class object that may unload which the walk came across */
    bool has_garbage, has_stacks;
    struct error *err;
};

static uint8_t traits_of(const struct heap *heap, const struct heap_class *cls) {
    uint32_t loader = NO_NODE;
    for (uint64_t i = edges_start(heap, cls->node);
         cls->node && i < edges_start(heap, (size_t)cls->node + 1); i++)
        loader = heap->edge_via.items[i] == SLOT_LOADER ? heap->targets[i] : loader;
    bool may_unload = loader && !any_glob_matches(LASTING_LOADERS, node_class(heap, loader)->name);
    bool may_be_local =
        cls->element_type != TYPE_INT && !any_glob_matches(HELD_BY_THE_JVM, cls->name);
    return (any_glob_matches(SHORT_LIVED_CLASSES, cls->name) ? IS_SHORT_LIVED : 0) |
           (strcmp(cls->name, CLASS_VALUE_MAP) == 0 ? IS_VALUE_MAP : 0) |
           (strcmp(cls->name, STACK_CHUNK) == 0 ? IS_STACK : 0) |
           (may_be_local ? MAY_BE_LOCAL : 0) | (may_unload ? MAY_UNLOAD : 0);
}

static bool has_trait(const struct restorer *restorer, uint32_t node, enum trait trait) {
    return restorer->traits[restorer->heap->class_of.items[node]] & trait;
}

static bool is_unreachable(const struct restorer *restorer, uint32_t node) {
    return restorer->heap->reachability[node] == REACH_UNREACHABLE;
}

static bool visit(void *context, uint32_t from UNUSED, uint32_t to, uint16_t via UNUSED,
                  uint8_t strength) {
    struct restorer *restorer = context;
    const struct heap *heap = restorer->heap;
    const struct heap_class *described = node_described_class(heap, to);
    const struct heap_class *cls = described ? described : node_class(heap, to);
    if (strength != REACH_STRONG)
        return true;
    if (!restorer->met_class && restorer->traits[cls - heap->classes.all.items] & MAY_UNLOAD)
        restorer->met_class = cls->node;
    if (!is_unreachable(restorer, to) || bit_at(restorer->seen, to))
        return true;
    set_bit(restorer->seen, to);
    return VEC_PUSH(restorer->pending, restorer->err, to);
}

/* The bytes that a node leads to and nothing has led to yet. */
static uint64_t walk_from(struct restorer *restorer, uint32_t head) {
    uint64_t bytes = 0;
    restorer->met_class = NO_NODE;
    bool ok = visit(restorer, NO_NODE, head, 0, REACH_STRONG);
    while (ok && restorer->pending.count) {
        uint32_t node = restorer->pending.items[--restorer->pending.count];
        bytes += node_bytes(restorer->heap, node);
        ok = for_each_edge(restorer->heap, node, visit, restorer);
    }
    return bytes;
}

/* The file does not say whose map it is. One that leads to a class that may unload is taken for
 * that class's, so that it pins no loader by our guess. If that class has no other holder and yet
 * outlived a collection, the map is what pins it. Any other belongs to a class that stays. */
static void restore_value_map(struct restorer *restorer, uint32_t map) {
    uint64_t bytes = walk_from(restorer, map);
    uint32_t holder = restorer->met_class;
    if (holder && is_unreachable(restorer, holder) && !restorer->has_garbage)
        holder = NO_NODE;
    if (!holder || !is_unreachable(restorer, holder))
        (void)VEC_PUSH(restorer->heap->restored, restorer->err,
                       (struct restored){holder, map, bytes, "class_value"});
}

/* Forgets those from `first` on if they explain little. */
static void keep_if_large(struct heap *heap, size_t first) {
    uint64_t bytes = 0;
    for (size_t i = first; i < heap->restored.count; i++)
        bytes += heap->restored.items[i].bytes;
    if (bytes < LEAST_BYTES)
        heap->restored.count = first;
}

/* A short-lived object shows garbage only if nothing refers to it: a leak may hold one too. */
static void find_holders(struct restorer *restorer, const uint8_t *is_held) {
    struct heap *heap = restorer->heap;
    for (uint32_t node = 1; node < heap->first_class_node; node++) {
        if (is_unreachable(restorer, node))
            restorer->has_garbage |=
                has_trait(restorer, node, IS_SHORT_LIVED) && !bit_at(is_held, node);
        else
            restorer->has_stacks |= has_trait(restorer, node, IS_STACK);
    }
    for (uint32_t node = 1; node < heap->first_class_node; node++)
        if (is_unreachable(restorer, node) && has_trait(restorer, node, IS_VALUE_MAP))
            restore_value_map(restorer, node);
    keep_if_large(heap, 0);
    if (!restorer->has_stacks || restorer->has_garbage)
        return;
    size_t first = heap->restored.count;
    for (uint32_t node = 1; node < heap->first_class_node; node++)
        if (is_unreachable(restorer, node) && !bit_at(is_held, node) &&
            has_trait(restorer, node, MAY_BE_LOCAL))
            (void)VEC_PUSH(
                heap->restored, restorer->err,
                (struct restored){NO_NODE, node, walk_from(restorer, node), "virtual_frame"});
    keep_if_large(heap, first);
}

static bool has_much_to_explain(const struct heap *heap) {
    uint64_t bytes = 0;
    for (size_t node = 1; node < heap->nodes; node++)
        if (heap->reachability[node] == REACH_UNREACHABLE)
            bytes += node_bytes(heap, node);
    return bytes >= LEAST_BYTES + heap->filler.bytes;
}

bool heap_restore(struct heap *heap, const uint8_t *is_held, struct error *err) {
    if (heap->options.like_mat || error_is_set(&heap->scan->damage) || !heap->roots.count ||
        !has_much_to_explain(heap))
        return true;
    struct restorer restorer = {heap, .err = err};
    if (BIG_NEW(restorer.traits, heap->classes.all.count, err) &&
        BIG_NEW(restorer.seen, heap->nodes / 8 + 1, err)) {
        for (size_t i = 0; i < heap->classes.all.count; i++)
            restorer.traits[i] =
                i == REPEATS_CLASS ? 0 : traits_of(heap, &heap->classes.all.items[i]);
        find_holders(&restorer, is_held);
    }
    big_free(restorer.traits);
    big_free(restorer.seen);
    VEC_FREE(restorer.pending);
    return !error_is_set(err) && heap_link_restored(heap, err);
}
