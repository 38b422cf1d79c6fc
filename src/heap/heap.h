/* One snapshot as arrays indexed by node. It is filled in stages, in the order of the functions
 * below. Memory is the scarce thing, so each array says how long it is needed: a stage frees what
 * only it reads, and the caller frees the rest once it has stored them. */
#pragma once

#include "base/int_stream.h"
#include "base/pool.h"
#include "base/progress.h"
#include "heap/id_index.h"
#include "heap/sizes.h"
#include "parse/scan.h"

/* How one object holds another, in 16 bits: a slot below VIA_FAR_SLOT, or one of these. */
enum via {
    VIA_FAR_SLOT = 0xFFF0, /* that slot or a later one */
    VIA_ROOT,
    VIA_LOCAL,   /* a thread holds what its frames refer to */
    VIA_DEFINED, /* a loader holds its classes */
    VIA_CLASS,   /* an object holds its class */
    VIA_ELEMENT, /* any element of an array */
    VIA_STATIC,  /* any member of any class object */
    VIA_SEVERAL, /* a dominator that has no reference of its own to the object */
    VIA_NESTED,  /* in the outline: held by a folded object of another class than its row */
    VIA_LINK,    /* in the outline: a part of the chain that its parent row folds */
    VIA_VALUES,  /* a class holds its ClassValue entries */
};

/* An edge that is no reference in the file. The roots are the edges from NO_NODE. */
struct implied_edge {
    uint32_t from, to;
    uint16_t via;
};

/* An object whose holder the JVM does not write: see restore.h. */
struct restored {
    uint32_t holder, node; /* NO_NODE holds a root */
    uint64_t bytes;        /* that it makes reachable */
    const char *kind;
};

static inline struct implied_edge edge_of_restored(struct restored restored) {
    return (struct implied_edge){restored.holder, restored.node,
                                 restored.holder ? VIA_VALUES : VIA_ROOT};
}

struct android_heap {
    uint64_t offset, name_id; /* records from this offset on belong to it */
};

/* Values that only the database needs, passed on while the file is read. */
struct heap_streams {
    struct int_stream *ids, *offsets, *traces; /* for each node, node 0 too */
    struct int_stream *slots;                  /* for each reference */
};

/* Starts zeroed but for the first group. */
struct heap {
    const struct scan *scan; /* the scan that will visit it */
    struct size_options options;
    struct heap_streams streams;
    struct pool *pool;
    struct progress *progress; /* for the thread that runs the stages */

    struct classes classes;
    struct size_evidence evidence;
    struct sizing sizing;
    VEC(struct root_record) roots;
    VEC(struct android_heap) android_heaps;
    VEC(struct implied_edge) implied; /* sorted */
    VEC(struct restored) restored;
    byte_vec waiting;        /* instances that came before their class */
    u32_vec described_class; /* for each class object, from `first_class_node` on */
    size_t nodes;            /* node 0 included */
    uint32_t first_class_node;
    uint64_t reference_count, dangling_count;
    struct map missing_blocks; /* of addresses, during heap_link */
    u64_vec missing_ids;       /* one that dangles in each of those */
    uint64_t missing_bytes;    /* what a damaged file lacks at least */

    u64_vec ids; /* until heap_index */
    struct id_index index;
    u32_vec class_of;
    u32_vec size; /* in SIZE_UNITs; until heap_size, the length for the class's size rule */

    /* The references of node n are those from edges_start(n) up to edges_start(n + 1). */
    u32_vec edge_starts;    /* the low 32 bits */
    u32_vec edge_carries;   /* the nodes at which those wrap around */
    u64_vec target_ids;     /* until heap_link */
    uint32_t *targets;      /* NO_NODE where a reference dangles */
    VEC(uint16_t) edge_via; /* until heap_dominate */

    uint8_t *reachability;
    uint32_t *path_parent; /* the holder on a shortest path of the best strength */
    uint16_t *via; /* how that holder holds it; after heap_dominate, how its dominator does */

    uint32_t *dominator; /* NO_NODE at the top of the tree, and for the unreachable */
    u32_vec order;       /* node 0, then the reachable nodes, each after its dominator */
    uint64_t *retained;  /* bytes; 0 for the unreachable */
    struct class_totals by_reachability[REACH_LIMIT]; /* objects and bytes only */
    struct class_totals filler; /* the same, of the int[] that nothing refers to */
};

extern const struct heap_visitor heap_visitor;

/* After a scan that found a snapshot: adds the last nodes. The streams are complete then. */
bool heap_finish_reading(struct heap *heap, struct error *err);
bool heap_index(struct heap *heap, struct error *err);
bool heap_size(struct heap *heap, struct error *err);
/* Turns ids into nodes, and works out the roots and the implied edges. The last user of `index`. */
bool heap_link(struct heap *heap, struct error *err);
bool heap_reach(struct heap *heap, struct error *err);

/* Steps of those two. The first takes a range of references that have just got their targets. */
bool heap_note_dangling(struct heap *heap, size_t first, size_t end, struct error *err);
bool heap_estimate_missing(struct heap *heap, struct error *err);
bool heap_link_restored(struct heap *heap, struct error *err);

/* Dominators take two steps, so that the caller can free the edges in between. */
struct spanning_tree;
struct spanning_tree *heap_span(struct heap *heap, struct error *err);
/* Frees `tree`, whatever the result. */
bool heap_dominate(struct heap *heap, struct spanning_tree *tree, struct error *err);
void spanning_tree_free(struct spanning_tree *tree); /* accepts NULL */

bool heap_retain(struct heap *heap, struct error *err);
/* Fills in the totals by class and by reachability. Writes nothing else, so it may run beside
 * readers of the arrays. */
bool heap_total(struct heap *heap, struct error *err);
void heap_free(struct heap *heap); /* accepts any stage */

static inline uint64_t edges_start(const struct heap *heap, size_t node) {
    uint64_t carries = 0;
    while (UNLIKELY(carries < heap->edge_carries.count) &&
           heap->edge_carries.items[carries] <= node)
        carries++;
    return carries << 32 | heap->edge_starts.items[node];
}

/* For a walk along `order`, which jumps about the arrays but says early where to. A place beyond
 * either end gives node 0. */
enum { PREFETCH_AHEAD = 24 };
static inline uint32_t node_in_order(const struct heap *heap, size_t place) {
    return heap->order.items[place < heap->order.count ? place : 0];
}

static inline struct heap_class *node_class(const struct heap *heap, size_t node) {
    return &heap->classes.all.items[heap->class_of.items[node]];
}

static inline uint64_t node_bytes(const struct heap *heap, size_t node) {
    return (uint64_t)heap->size.items[node] * SIZE_UNIT;
}

/* The class that a class object stands for; NULL for any other object. */
static inline struct heap_class *node_described_class(const struct heap *heap, size_t node) {
    if (node < heap->first_class_node)
        return NULL;
    return &heap->classes.all.items[heap->described_class.items[node - heap->first_class_node]];
}
