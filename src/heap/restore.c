#include "heap/restore.h"

#include "base/pattern.h"
#include "heap/edges.h"

/* What the JVM holds through its own tables and through the other fields of a Class. */
#define HELD_BY_THE_JVM                                                                            \
    "java.lang.String|java.lang.Class*|java.lang.Module*|java.lang.invoke.*|java.lang.ref.*|"      \
    "java.lang.Thread|java.lang.reflect.*|sun.reflect.*|jdk.internal.*"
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
        loader = edge_via(heap, i) == SLOT_LOADER ? heap->targets[i] : loader;
    bool may_unload = loader && !any_glob_matches(LASTING_LOADERS, node_class(heap, loader)->name);
    bool may_be_local =
        cls->element_type != TYPE_INT && !any_glob_matches(HELD_BY_THE_JVM, cls->name);
    return (any_glob_matches(SHORT_LIVED_CLASSES, cls->name) ? IS_SHORT_LIVED : 0) |
           (strcmp(cls->name, CLASS_VALUE_MAP) == 0 ? IS_VALUE_MAP : 0) |
           (strcmp(cls->name, STACK_CHUNK) == 0 ? IS_STACK : 0) |
           (may_be_local ? MAY_BE_LOCAL : 0) | (may_unload ? MAY_UNLOAD : 0);
}

static bool has_trait(const struct restorer *restorer, uint32_t node, enum trait trait) {
    return restorer->traits[node_class_index(restorer->heap, node)] & trait;
}

static bool is_unreachable(const struct restorer *restorer, uint32_t node) {
    return restorer->heap->reachability[node] == REACH_UNREACHABLE;
}

static bool visit(void *context, struct edge edge) {
    uint32_t to = edge.to;
    struct restorer *restorer = context;
    const struct heap *heap = restorer->heap;
    const struct heap_class *described = node_described_class(heap, to);
    const struct heap_class *cls = described ? described : node_class(heap, to);
    if (edge.strength != REACH_STRONG)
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
    bool ok = visit(restorer, (struct edge){NO_NODE, head, REACH_STRONG});
    while (ok && restorer->pending.count) {
        uint32_t node = restorer->pending.items[--restorer->pending.count];
        bytes += node_bytes(restorer->heap, node);
        ok = for_each_edge(restorer->heap, node, visit, restorer);
    }
    return bytes;
}

static bool outlives_collection(const struct heap *heap, uint32_t node) {
    enum reachability strength = heap->reachability[node];
    return strength == REACH_STRONG || strength == REACH_SOFT || strength == REACH_FINALIZER;
}

/* The file does not say whose map it is. One that leads to a class that may unload is taken for
 * that class's, so that it pins no loader by our guess. If a collection would have freed that class
 * and yet did not, the map is what pins it; with garbage about, that cannot be told, and
 * report/hidden.h takes over. Any other belongs to a class that stays. */
static void restore_value_map(struct restorer *restorer, uint32_t map) {
    uint64_t bytes = walk_from(restorer, map);
    uint32_t holder = restorer->met_class;
    if (holder && !outlives_collection(restorer->heap, holder)) {
        if (restorer->has_garbage)
            return;
        holder = NO_NODE;
    }
    (void)VEC_PUSH(restorer->heap->restored, restorer->err,
                   (struct restored){holder, map, bytes, ROOT_CLASS_VALUE});
}

static bool is_unexplained(const struct restorer *restorer, uint32_t node) {
    return is_unreachable(restorer, node) && !bit_at(restorer->seen, node);
}

static void restore_local(struct restorer *restorer, uint32_t node) {
    uint64_t bytes = walk_from(restorer, node);
    if (has_trait(restorer, node, MAY_BE_LOCAL))
        (void)VEC_PUSH(restorer->heap->restored, restorer->err,
                       (struct restored){NO_NODE, node, bytes, ROOT_VIRTUAL_FRAME});
}

/* What is left hangs from circles of references. Of the nodes that a first round of walks starts
 * from, none leads to a later one, so a round in reverse starts only in the topmost circles. */
static void restore_circles(struct restorer *restorer) {
    const struct heap *heap = restorer->heap;
    AUTO_BIG uint8_t *seen_before = NULL;
    u32_vec starts = {0};
    if (!BIG_NEW(seen_before, heap->nodes / 8 + 1, restorer->err))
        return;
    memcpy(seen_before, restorer->seen, heap->nodes / 8 + 1);
    for (uint32_t node = 1; node < heap->first_class_node; node++)
        if (is_unexplained(restorer, node) && VEC_PUSH(starts, restorer->err, node))
            walk_from(restorer, node);
    memcpy(restorer->seen, seen_before, heap->nodes / 8 + 1);
    for (size_t i = starts.count; i-- > 0;)
        if (is_unexplained(restorer, starts.items[i]))
            restore_local(restorer, starts.items[i]);
    VEC_FREE(starts);
}

/* The JVM's own objects are walked last, so that they take no bytes from a local. */
static void restore_locals(struct restorer *restorer, const uint8_t *is_held) {
    for (int round = 0; round < 2; round++)
        for (uint32_t node = 1; node < restorer->heap->first_class_node; node++)
            if (is_unexplained(restorer, node) && !bit_at(is_held, node) &&
                (round || has_trait(restorer, node, MAY_BE_LOCAL)))
                restore_local(restorer, node);
    restore_circles(restorer);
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
    if (restorer->has_stacks && !restorer->has_garbage)
        restore_locals(restorer, is_held);
}

static bool may_hide_holders(const struct heap *heap) {
    for (size_t i = 0; i < heap->classes.all.count; i++) {
        const char *name = heap->classes.all.items[i].name;
        if (i != REPEATS_CLASS &&
            (strcmp(name, CLASS_VALUE_MAP) == 0 || strcmp(name, STACK_CHUNK) == 0))
            return true;
    }
    return false;
}

bool heap_restore(struct heap *heap, const uint8_t *is_held, struct error *err) {
    if (heap->options.like_mat || error_is_set(&heap->scan->damage) || !heap->roots.count ||
        !may_hide_holders(heap))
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
