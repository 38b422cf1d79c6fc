/* Turns the ids in roots into nodes, and adds the edges that the file implies. */
#include "heap/heap.h"

#include "base/sort.h"
#include "heap/check.h"

static bool imply(struct heap *heap, uint32_t from, uint32_t to, uint16_t via, struct error *err) {
    if (to == NO_NODE)
        return true;
    struct heap_class *described = node_described_class(heap, to);
    joins_add(&heap->joins, to);
    if (from != NO_NODE)
        node_class(heap, from)->has_implied_edges = true;
    else if (described)
        described->is_root = true;
    return VEC_PUSH(heap->implied, err, (struct implied_edge){from, to, via});
}

/* The agent writes a thread with id 0. Its locals are roots, even where 0 is MAT's boot loader. */
static bool note_thread(struct map *threads, const struct heap *heap,
                        const struct root_record *root, struct error *err) {
    return root->tag != SUB_ROOT_THREAD || root->id == 0 ||
           map_put(threads, root->thread, id_index_node(&heap->index, root->id), err);
}

static bool add_root(struct heap *heap, const struct map *threads, const struct root_record *root,
                     struct error *err) {
    uint32_t node = id_index_node(&heap->index, root->id);
    if (node == NO_NODE)
        report_dangling_root(heap->classes.catalog->findings, root->id, root->offset);
    bool is_local = root->has_thread && root->tag != SUB_ROOT_THREAD;
    uint32_t thread = is_local ? map_get(threads, root->thread) : MAP_MISSING;
    if (thread == MAP_MISSING || thread == NO_NODE)
        return imply(heap, NO_NODE, node, VIA_ROOT, err);
    return imply(heap, thread, node, VIA_LOCAL, err);
}

/* MAT knows a thread only from its own root on; we know them all from the start. */
static bool add_roots(struct heap *heap, struct error *err) {
    CLEANUP(map_free) struct map threads = {0};
    bool like_mat = heap->options.like_mat;
    for (size_t i = 0; i < heap->roots.count && !like_mat; i++)
        if (!note_thread(&threads, heap, &heap->roots.items[i], err))
            return false;
    for (size_t i = 0; i < heap->roots.count; i++)
        if ((like_mat && !note_thread(&threads, heap, &heap->roots.items[i], err)) ||
            !add_root(heap, &threads, &heap->roots.items[i], err))
            return false;
    return true;
}

static uint32_t loader_node(const struct heap *heap, const struct heap_class *cls) {
    return cls->record.loader_id ? id_index_node(&heap->index, cls->record.loader_id) : NO_NODE;
}

/* A class lives as long as its loader. The boot loader never dies, and one that is missing from a
 * cut file has to be taken as alive. */
static bool add_class_holders(struct heap *heap, struct error *err) {
    for (uint32_t node = heap->first_class_node; node < heap->nodes; node++) {
        uint32_t loader = loader_node(heap, node_described_class(heap, node));
        if (!imply(heap, loader, node, loader ? VIA_DEFINED : VIA_ROOT, err))
            return false;
    }
    return true;
}

static bool is_array_class(const struct heap_class *cls) {
    size_t length = strlen(cls->name);
    return length && cls->name[length - 1] == ']';
}

/* MAT takes a loader that is missing for the boot loader, whose id is 0. */
static void link_missing_loaders(struct heap *heap) {
    for (uint64_t i = edges_start(heap, heap->first_class_node); i < heap->reference_count; i++)
        if (edge_via(heap, i) == SLOT_LOADER && heap->targets[i] == NO_NODE)
            joins_add(&heap->joins, heap->targets[i] = id_index_node(&heap->index, 0));
}

static bool add_mat_class_holders(struct heap *heap, struct error *err) {
    bool has_sticky_roots = false, has_boot_classes = false;
    for (size_t i = 0; i < heap->roots.count; i++)
        has_sticky_roots |= heap->roots.items[i].tag == SUB_ROOT_STICKY_CLASS;
    for (uint32_t node = heap->first_class_node; node < heap->nodes; node++) {
        const struct heap_class *cls = node_described_class(heap, node);
        bool is_boot = cls->record.loader_id == 0;
        has_boot_classes |= is_boot && cls->record.offset; /* invented ones do not count */
        if (is_boot && !has_sticky_roots && !is_array_class(cls) &&
            !imply(heap, NO_NODE, node, VIA_ROOT, err))
            return false;
    }
    for (uint32_t node = heap->first_class_node; node < heap->nodes && !has_boot_classes; node++) {
        uint32_t loader = loader_node(heap, node_described_class(heap, node));
        if (loader && !imply(heap, loader, node, VIA_DEFINED, err))
            return false;
    }
    return true;
}

static int compare_implied(const void *left, const void *right) {
    const struct implied_edge *a = left, *b = right;
    int order = compare_u64((uint64_t)a->from << 32 | a->to, (uint64_t)b->from << 32 | b->to);
    return order ? order : compare_u64(a->via, b->via);
}

bool heap_link_restored(struct heap *heap, struct error *err) {
    for (size_t i = 0; i < heap->restored.count; i++) {
        struct implied_edge edge = edge_of_restored(heap->restored.items[i]);
        if (!imply(heap, edge.from, edge.to, edge.via, err))
            return false;
    }
    if (heap->restored.count)
        VEC_SORT(heap->implied, compare_implied);
    return true;
}

bool heap_link(struct heap *heap, struct error *err) {
    progress_phase(heap->progress, "Linking references", PROGRESS_OBJECTS, 0);
    if (heap->dangling_count)
        report_dangling(heap->classes.catalog->findings, heap->dangling_count,
                        heap->reference_count,
                        (struct open_reference){heap->first_dangling_id, NO_POSITION});
    if (!heap_estimate_missing(heap, err))
        return false;
    for (size_t node = heap->first_class_node; node < heap->nodes; node++)
        joins_add(&heap->joins, node); /* its instances hold it */
    if (heap->options.like_mat)
        link_missing_loaders(heap);
    if (!add_roots(heap, err) ||
        !(heap->options.like_mat ? add_mat_class_holders(heap, err) : add_class_holders(heap, err)))
        return false;
    VEC_SORT(heap->implied, compare_implied);
    return true;
}
